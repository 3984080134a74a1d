import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryTo } from "../core/errors.ts";

export type Contents = string | Uint8Array | Iterable<string | Uint8Array>;

export const draftOf = (path: string, writer = ""): string => join(dirname(path), `.${basename(path)}${writer}.draft`);

/** The file appears whole or not at all, whenever the process dies or the disk fills. */
export function writeWhole(path: string, contents: Contents, draft = draftOf(path)): void {
  const writing = <T>(step: () => T): T => tryTo(`write ${path}`, step);
  const file = writing(() => openSync(draft, "w"));
  try {
    const parts = typeof contents === "string" || contents instanceof Uint8Array ? [contents] : contents;
    for (const part of parts) writing(() => writeFileSync(file, part));
    writing(() => renameSync(draft, path));
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}
