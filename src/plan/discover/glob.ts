// Globs, for `--include`, `--exclude` and paths. The libraries are loaded only when a glob is used.

import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import type { FileSystemAdapter } from "fast-glob";
import { withoutArchiveSuffix } from "../../core/archives.ts";
import { naturalOrder } from "../../core/natural-order.ts";

/** Tests a file by its name, by its path below the folder that was named, and by its whole path. */
export type Matcher = (name: string, inner: string, path: string) => boolean;

const LINE_BREAKS = "\n\r\u2028\u2029";
/** Unicode noncharacters, which no name is meant to hold. */
const STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3";

function swapper(from: string, to: string): (text: string) => string {
  const any = new RegExp(`[${from}]`, "g");
  return (text) => text.replace(any, (character) => to[from.indexOf(character)]);
}

/** The wildcards of the glob libraries do not match a line break, so they are shown names without any. */
const hideBreaks = swapper(LINE_BREAKS, STAND_INS);
const restoreBreaks = swapper(STAND_INS, LINE_BREAKS);

export function globMatcher(globs: string[] | undefined): Matcher | undefined {
  if (!globs?.length) return undefined;
  const picomatch = createRequire(import.meta.url)("picomatch") as typeof import("picomatch");
  const matches = picomatch(
    globs.map((glob) => hideBreaks(glob).replace(/\/+$/, "")),
    { dot: true },
  );
  const fits = (path: string): boolean => matches(hideBreaks(path)) || matches(hideBreaks(withoutArchiveSuffix(path)));
  return (name, inner, path) => fits(name) || fits(inner) || fits(path);
}

// Links are followed by hand: fast-glob either drops linked files or loses itself in loops.
const OPTIONS = { onlyFiles: false, followSymbolicLinks: false, suppressErrors: true } as const;

// Loading fast-glob takes as long as starting Node, so a plain folder is listed without it.
const loadFastGlob = (): typeof import("fast-glob") => createRequire(import.meta.url)("fast-glob");

export const isGlob = (pattern: string): boolean => pattern !== "" && loadFastGlob().isDynamicPattern(pattern);

/** Returns the matches in natural order. `onUnreadable` gets the absolute path of each folder that cannot be listed. */
export function expandGlob(
  pattern: string,
  cwd: string,
  onUnreadable: (folder: string, error: unknown) => void,
): string[] {
  const failures: [string, unknown][] = [];
  const list = (shown: string) => {
    const folder = restoreBreaks(shown);
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      return entries.map((entry) => Object.assign(entry, { name: hideBreaks(entry.name) }));
    } catch (error) {
      failures.push([folder, error]);
      return [];
    }
  };
  const fs = { readdirSync: list as unknown as FileSystemAdapter["readdirSync"] };
  const matches = loadFastGlob().sync(hideBreaks(pattern), { ...OPTIONS, cwd, fs });
  for (const [folder, error] of failures) onUnreadable(folder, error);
  return matches.map(restoreBreaks).sort(naturalOrder);
}
