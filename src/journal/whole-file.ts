import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryTo } from "../core/errors.ts";

export type Append = (content: string | Uint8Array) => void;

/** The file appears whole or not at all, whenever the process dies or the disk fills. */
export function writeWhole(path: string, content: string | Uint8Array | ((append: Append) => void)): void {
  const draft = join(dirname(path), `.${basename(path)}.draft`);
  tryTo(`write ${path}`, () => {
    const file = openSync(draft, "w");
    try {
      if (typeof content === "function") content((part) => writeFileSync(file, part));
      else writeFileSync(file, content);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  });
}
