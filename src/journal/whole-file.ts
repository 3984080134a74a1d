import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryTo } from "../core/errors.ts";

export type Append = (content: string | Uint8Array) => void;

export const draftOf = (path: string): string => join(dirname(path), `.${basename(path)}.draft`);

/** A file that appears whole or not at all, whenever the process dies or the disk fills. */
export class Draft {
  private readonly path: string;
  private readonly hidden: string;
  private readonly file: number;
  private open = true;

  constructor(path: string) {
    this.path = path;
    this.hidden = draftOf(path);
    this.file = tryTo(`write ${path}`, () => openSync(this.hidden, "w"));
  }

  append(content: string | Uint8Array): void {
    tryTo(`write ${this.path}`, () => writeFileSync(this.file, content));
  }

  commit(): void {
    tryTo(`write ${this.path}`, () => {
      this.close();
      renameSync(this.hidden, this.path);
    });
  }

  discard(): void {
    this.close();
    rmSync(this.hidden, { force: true });
  }

  private close(): void {
    if (!this.open) return;
    this.open = false;
    closeSync(this.file);
  }
}

export function writeWhole(path: string, content: string | Uint8Array | ((append: Append) => void)): void {
  const draft = new Draft(path);
  try {
    if (typeof content === "function") content((part) => draft.append(part));
    else draft.append(content);
    draft.commit();
  } catch (error) {
    draft.discard();
    throw error;
  }
}
