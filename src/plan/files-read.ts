// What compilers say that they have read.
import { basename, delimiter, join, relative, resolve, sep } from "node:path";
import { isFile } from "../core/files.ts";

export const C_SEARCH_PATHS = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

/** The files that rules in Makefile form depend on. */
export function prerequisites(rules: string, cwd: string): string[] {
  const lines = rules.replaceAll("\\\n", " ").matchAll(/^(?!#).*?: (.*)$/gm);
  const names = [...lines].flatMap(([, line]) => line.match(/(\\[ #]|\S)+/g) ?? []);
  return names.map((name) => resolve(cwd, name.replace(/\\([ #])|\$(\$)/g, "$1$2")));
}

/** From a linker's trace, whose lines are such as `k.o`, `libk.a(k.o)`, `(libk.a)k.o` or `-lk (./libk.so)`. */
export function linked(trace: string, cwd: string): string[] {
  const names = trace.split("\n").flatMap((line) => (line.includes(": ") ? [] : [line, ...line.split(/ ?[()]/)]));
  return names.map((name) => resolve(cwd, name)).filter(isFile);
}

/** Where a new file would be found in place of one that was read. */
export function rivals(read: string[], words: string[], cwd: string, env: Record<string, string>): string[] {
  const flagged = words.flatMap((word, at) => {
    const rest = /^-(?:I|L|iquote|isystem)(.*)/.exec(word)?.[1];
    return rest === undefined ? [] : rest || (words[at + 1] ?? "");
  });
  const listed = C_SEARCH_PATHS.flatMap((name) => (env[name] ? env[name].split(delimiter) : []));
  const folders = [...flagged, ...listed].map((folder) => resolve(cwd, folder));
  const names = read.flatMap((path) => [
    basename(path),
    join(basename(resolve(path, "..")), basename(path)),
    ...folders.filter((folder) => path.startsWith(folder + sep)).map((folder) => relative(folder, path)),
  ]);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).filter((path) => !isFile(path));
}
