// Which names of a folder a process rests on, where it has listed that folder. All of them would be too many: Python
// and esbuild list each folder that they import from, so a solver would rest on every file that is put beside it.
import { dirname } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { textOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { listingOf } from "./reads.ts";

export interface Listed {
  cwd: string;
  folders: string[];
  /** The files that it found, with their stamps, and those of them that it opened. */
  found: [path: string, stamp: string][];
  opened: string[];
  /** It ran esbuild, for solvepool. */
  hasTranslated: boolean;
}

const isPython = (path: string): boolean => /\.py3?$/.test(path);
const isInstalled = (path: string): boolean => /\/lib(64)?\/(python|pypy)[\d.]*\//.test(path);

const INSTALLED_MODULE = /\/(?:(?:python|pypy)[\d.]*|(?:site|dist)-packages)\/(\w+)(?:\/__init__)?\.py$/;

const wordsBySource = new Map<string, string[]>();

/**
 * Python looks for a module among a folder's names, so no call shows one that was missing. It can only have looked for a
 * word that the user's code has beside `import`, or else for one that it found elsewhere.
 */
function pythonListings({ folders, found }: Listed): string[] {
  const sources = found.filter(([path]) => isPython(path));
  const wordsIn = (path: string): string[] =>
    textOf(path)
      .match(/^.*import(?:\s*\([^)]*|.*)/gm)
      ?.join()
      .match(/\w+/g) ?? [];
  const imported = sources.flatMap(([path, stamp]) =>
    isInstalled(path) ? [] : getOrAdd(wordsBySource, stamp + path, () => wordsIn(path)),
  );
  const loaded = sources.flatMap(([path]) => INSTALLED_MODULE.exec(path)?.[1] ?? []);
  const listing = (words: string[]): string => `*{${[...new Set(words)].sort()}}`;
  const [forInstalled, forOwn] = [listing(imported), listing([...imported, ...loaded])];
  return sources.length === 0
    ? []
    : folders.map((folder) => `${folder}/${isInstalled(`${folder}/`) ? forInstalled : forOwn}`);
}

export function listingsIn(listed: Listed): string[] {
  const { cwd, found, opened, hasTranslated } = listed;
  const isImported = (path: string): boolean =>
    isPython(path) || (hasTranslated && /\.([cm]?[jt]sx?|json)$/.test(path));
  const [used, withCode] = [found, found.filter(([path]) => isImported(path))].map(
    (files) => new Set(files.map(([path]) => dirname(path))),
  );
  const folders = new Set(listed.folders.filter((folder) => !withCode.has(folder)));
  // As for `cat parts/*.txt`. Where it took nothing from a folder below its own, any name may be what it looked for.
  const byKind = opened.filter((path) => folders.has(dirname(path))).map(listingOf);
  const whole = [...folders].filter(
    (folder) => !hasTranslated && !used.has(folder) && folder !== cwd && isWithin(cwd, folder),
  );
  return [...byKind, ...whole.map((folder) => `${folder}/*`), ...pythonListings(listed)];
}
