// Rewrites a command to run in another working directory, so that its words still name the same files.
import { existsSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { type Command, LITERAL_BRACE_MARK } from "../protocol.ts";
import type { FolderEntry } from "./workspace.ts";

/** A word such as `fast` or `0.5` may name a file only by chance. It is kept, and the new folder gets a link. */
const PLAIN_WORD = /^([^./]+|\d+\.\d+)$/;
const INTERPRETER = /^((ba|da|z)?sh|(python|pypy)[\d.]*|node|ruby|perl|php|julia|lua|Rscript)$/;
/** The variables that hold lists of folders, such as PYTHONPATH, CLASSPATH and PERL5LIB. */
const SEARCH_PATH = /(PATH|^PERL5LIB|^RUBYLIB)$/;

/** The index of the word that an interpreter would take for its script, or -1. */
export const findScript = (words: string[]): number =>
  INTERPRETER.test(basename(words[0])) ? words.findIndex((word, index) => index > 0 && !word.startsWith("-")) : -1;

/** Makes the paths in words such as `a.cfg`, `--with=a.cfg` and `lib:.` absolute, except for `localNames`. */
export function relocateCommand(
  command: Command,
  localNames: (string | undefined)[] = [],
): Command & { links: FolderEntry[] } {
  const { words, env, cwd } = command;
  const linked = new Set<string>();
  const exists = (path: string): boolean =>
    path !== "" &&
    !path.includes(LITERAL_BRACE_MARK) &&
    !localNames.includes(path.replace(/^\.\//, "")) &&
    existsSync(resolve(cwd, path));
  const absolute = (path: string): string => resolve(cwd, path) + (path.endsWith("/") ? "/" : "");
  const relocateWord = (word: string): string => {
    if (exists(word) && PLAIN_WORD.test(word)) linked.add(word);
    if (exists(word)) return linked.has(word) ? word : absolute(word);
    const [, key, value] = /^([^=\s]+=|@)(.*)$/.exec(word) ?? [];
    if (key) return key + relocateWord(value);
    return word.includes(":") && word.split(":").some(exists) && !word.includes("://")
      ? word.split(":").map(relocateWord).join(":")
      : word;
  };
  const relocateSearchPath = (list: string): string =>
    list
      .split(delimiter)
      .map((path) => (exists(path) ? absolute(path) : path))
      .join(delimiter);
  const inherited = Object.entries(process.env).flatMap(([name, value = ""]) =>
    SEARCH_PATH.test(name) && relocateSearchPath(value) !== value ? [[name, relocateSearchPath(value)]] : [],
  );
  const explicit = Object.entries(env).map(([name, value]) => [
    name,
    (SEARCH_PATH.test(name) ? relocateSearchPath : relocateWord)(value),
  ]);
  const variables: Command["env"] = Object.fromEntries([...inherited, ...explicit]);
  // In `python -m solver` the word is no path, and Python looks for it in the working directory.
  const moduleIndex = /^(python|pypy)/.test(basename(words[0])) ? words.indexOf("-m") + 1 : 0;
  if (moduleIndex > 0)
    variables.PYTHONPATH = [cwd, variables.PYTHONPATH ?? process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  // A script always gets its real path, and not a link, since it finds its neighbours by that path.
  const scriptIndex = findScript(words);
  return {
    ...command,
    env: variables,
    words: words.map((word, index) => {
      if (index === moduleIndex) return word;
      return index === scriptIndex && exists(word) ? absolute(word) : relocateWord(word);
    }),
    links: [...linked].map((name) => ({ name, linkTo: resolve(cwd, name) })),
  };
}
