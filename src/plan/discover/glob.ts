import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import type { FileSystemAdapter } from "fast-glob";
import { naturalOrder } from "../../core/natural-order.ts";
import { hideBreaks, restoreBreaks } from "./file-rules.ts";

// Links are followed by hand: fast-glob either drops linked files or loses itself in loops.
const OPTIONS = { onlyFiles: false, followSymbolicLinks: false, suppressErrors: true } as const;

// Loading it takes as long as starting Node, so a plain folder is listed without it.
const library = (): typeof import("fast-glob") => createRequire(import.meta.url)("fast-glob");

export const isGlob = (pattern: string): boolean => pattern !== "" && library().isDynamicPattern(pattern);

/** In order. `onUnreadable` gets the absolute path of each folder that could not be listed. */
export function matchesOf(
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
  const matches = library().sync(hideBreaks(pattern), { ...OPTIONS, cwd, fs });
  for (const [folder, error] of failures) onUnreadable(folder, error);
  return matches.map(restoreBreaks).sort(naturalOrder);
}
