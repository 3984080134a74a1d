// Which files under a folder are instances.
import { createRequire } from "node:module";
import { innerName } from "../../core/archives.ts";
import { decodeSavedText } from "../../core/bytes.ts";
import { below, readHead } from "../../engine/sources/file.ts";
import { startsLikeBuiltin } from "../../problems/index.ts";

/** Tests a file by its name, by its path below the folder that was named, and by its whole path. */
export type Matcher = (name: string, inner: string, path: string) => boolean;

export function matcherOf(globs: string[] | undefined, decompress = false): Matcher | undefined {
  if (!globs?.length) return undefined;
  const picomatch = createRequire(import.meta.url)("picomatch") as typeof import("picomatch");
  const matches = picomatch(
    globs.map((glob) => glob.replace(/\/+$/, "")),
    { dot: true },
  );
  const fits = (path: string): boolean => matches(path) || (decompress && matches(innerName(path)));
  return (name, inner, path) => fits(name) || fits(inner) || fits(path);
}

/** Of a problem that is not built in, all that can be expected is a number at the start. */
export function startsLikeInstance(cwd: string, path: string, builtin: boolean): boolean {
  const head = readHead(below(cwd, path));
  return builtin ? startsLikeBuiltin(head) : /^\s*[+-]?\d+(\.\d+)?(\s|$)/.test(decodeSavedText(head));
}
