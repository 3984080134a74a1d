// A fingerprint is a digest of a source file and of the local files that it brings in. It holds no paths, so the
// same source has the same fingerprint on every machine.
import { readFileSync, statSync } from "node:fs";
import { sha256 } from "../core/digest.ts";
import { attempt, causeOf, SolvepoolError } from "../core/errors.ts";
import { MIB } from "../core/units.ts";
import { isSurelyCode, sourcesOf } from "./sources.ts";

const LARGEST_HASHED = 256 * MIB;

/** Files that are read again as a run goes on, each as it was when it was fingerprinted. */
export type Code = Record<string, { stamp: string; content: string }>;

/** What planning finds out about a part, beside what goes into the plan. */
export interface Remarks {
  code?: Code;
  /** The files of a compiled program, which are not read again. */
  sources?: Code;
  warnings?: string[];
}

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = sha256();
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}

export function stampOfFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : "";
}

export function digestFile(path: string): string {
  return digest(statSync(path).size > LARGEST_HASHED ? stampOfFile(path) : readFileSync(path));
}

/** By path, as `sha256sum` prints them. A file that is too large, or may only be run, has none. */
export function sha256OfEach(paths: string[]): Record<string, string> {
  const sumOf = (path: string): string | undefined =>
    statSync(path).size > LARGEST_HASHED ? undefined : sha256().update(readFileSync(path)).digest("hex");
  const sums = [...new Set(paths)].map((path) => [path, attempt(() => sumOf(path))]);
  return Object.fromEntries(sums.filter(([, sum]) => sum));
}

/** Unlike a modification time, it cannot be set back. */
export function changeStampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

export function noteCode(path: string, code: Code): string {
  code[path] ??= { stamp: changeStampOf(path), content: digestFile(path) };
  return code[path].content;
}

/** Adds to `code` the files that are code, rather than data. */
export async function fingerprintOf(entry: string, code: Code = {}, pythonPath?: string[]): Promise<string> {
  try {
    const digests = (await sourcesOf(entry, pythonPath)).map((path) =>
      isSurelyCode(path) ? noteCode(path, code) : digestFile(path),
    );
    return digest(digests[0], ...digests.slice(1).sort());
  } catch (error) {
    throw new SolvepoolError(`cannot read ${entry}: ${causeOf(error)}`);
  }
}
