// Decides which names in a folder a process depends on, if it listed that folder. All of them would be too many: Python
// and esbuild list each folder that they import from, so a solver would depend on every file beside it.
import { dirname } from "node:path";
import { readTextOrEmpty } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { isWithin } from "../../core/paths.ts";
import { extensionListing } from "./reads.ts";

interface Listed {
  cwd: string;
  folders: string[];
  /** The files that the process found, with their stamps. `opened` has the ones that it opened. */
  found: [path: string, stamp: string][];
  opened: string[];
  /** Whether the process ran esbuild, to translate a module for solvepool. */
  hasTranslated: boolean;
}

const isPython = (path: string): boolean => /\.py3?$/.test(path);
const isInstalled = (path: string): boolean => /\/lib(64)?\/(python|pypy)[\d.]*\//.test(path);

const INSTALLED_MODULE = /\/(?:(?:python|pypy)[\d.]*|(?:site|dist)-packages)\/(\w+)(?:\/__init__)?\.py$/;

const wordsBySource = new Map<string, string[]>();

/**
 * Python searches a folder's names for a module, so no system call shows a module that was missing. It can only have
 * looked for a word on one of the user's `import` lines, or for a module that it found elsewhere.
 */
function pythonListings({ folders, found }: Listed): string[] {
  const sources = found.filter(([path]) => isPython(path));
  const importWords = (path: string): string[] =>
    readTextOrEmpty(path)
      .match(/^.*import(?:\s*\([^)]*|.*)/gm)
      ?.join()
      .match(/\w+/g) ?? [];
  const imported = sources.flatMap(([path, stamp]) =>
    isInstalled(path) ? [] : getOrAdd(wordsBySource, stamp + path, () => importWords(path)),
  );
  const loaded = sources.flatMap(([path]) => INSTALLED_MODULE.exec(path)?.[1] ?? []);
  const listing = (words: string[]): string => `*{${[...new Set(words)].sort()}}`;
  const forInstalled = listing(imported);
  const forUsers = listing([...imported, ...loaded]);
  return sources.length === 0
    ? []
    : folders.map((folder) => `${folder}/${isInstalled(`${folder}/`) ? forInstalled : forUsers}`);
}

export function findListings(listed: Listed): string[] {
  const { cwd, found, opened, hasTranslated } = listed;
  const isImported = (path: string): boolean =>
    isPython(path) || (hasTranslated && /\.([cm]?[jt]sx?|json)$/.test(path));
  const used = new Set(found.map(([path]) => dirname(path)));
  const withCode = new Set(found.filter(([path]) => isImported(path)).map(([path]) => dirname(path)));
  const folders = new Set(listed.folders.filter((folder) => !withCode.has(folder)));
  // A process that opened listed files, as in `cat parts/*.txt`, depends on the names with those extensions.
  const byExtension = opened.filter((path) => folders.has(dirname(path))).map(extensionListing);
  // If it used nothing in a folder below its working directory, any name there may be what it looked for.
  const whole = [...folders].filter(
    (folder) => !hasTranslated && !used.has(folder) && folder !== cwd && isWithin(cwd, folder),
  );
  return [...byExtension, ...whole.map((folder) => `${folder}/*`), ...pythonListings(listed)];
}
