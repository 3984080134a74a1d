// Which files under a folder are instances.
import { createRequire } from "node:module";
import { innerName } from "../../core/archives.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";
import { below, readHead } from "../../engine/sources/file.ts";
import { startsLikeBuiltin } from "../../problems/index.ts";

/** Tests a file by its name, by its path below the folder that was named, and by its whole path. */
export type Matcher = (name: string, inner: string, path: string) => boolean;

const LINE_BREAKS = "\n\r\u2028\u2029";
/** Noncharacters, which no name is meant to hold. */
const STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3";

function swapper(from: string, to: string): (text: string) => string {
  const any = new RegExp(`[${from}]`, "g");
  return (text) => text.replace(any, (character) => to[from.indexOf(character)]);
}

/** The wildcards of the glob libraries do not match a line break, so they are shown names without any. */
export const hideBreaks = swapper(LINE_BREAKS, STAND_INS);
export const restoreBreaks = swapper(STAND_INS, LINE_BREAKS);

export function matcherOf(globs: string[] | undefined, decompress = false): Matcher | undefined {
  if (!globs?.length) return undefined;
  const picomatch = createRequire(import.meta.url)("picomatch") as typeof import("picomatch");
  const matches = picomatch(
    globs.map((glob) => hideBreaks(glob).replace(/\/+$/, "")),
    { dot: true },
  );
  const fits = (path: string): boolean =>
    matches(hideBreaks(path)) || (decompress && matches(hideBreaks(innerName(path))));
  return (name, inner, path) => fits(name) || fits(inner) || fits(path);
}

/** Of a problem that is not built in, all that can be expected is a number at the start. */
export function startsLikeInstance(cwd: string, path: string, builtin: boolean): boolean {
  const head = readHead(below(cwd, path));
  return builtin ? startsLikeBuiltin(head) : /^\s*[+-]?\d+(\.\d+)?(\s|$)/.test(decodeSavedText(head));
}
