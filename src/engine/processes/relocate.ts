// A command for another working directory, in which its words mean what they did.
import { existsSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { type Command, LITERAL } from "../protocol.ts";
import type { FolderEntry } from "./workspace.ts";

/** A word such as `fast` or `0.5` may name a file by chance. It stays, and the new folder gets a link of that name. */
const PLAIN = /^([^./]+|\d+\.\d+)$/;
const INTERPRETER = /^((ba|da|z)?sh|(python|pypy)[\d.]*|node|ruby|perl|php|julia|lua|Rscript)$/;
/** Such as PYTHONPATH, CLASSPATH and PERL5LIB. */
const SEARCH_PATH = /(PATH|^PERL5LIB|^RUBYLIB)$/;

/** A word such as `a.cfg`, `--with=a.cfg` or `lib:.` gets absolute paths. `ownNames` are files of the new folder. */
export function relocated(command: Command, ownNames: (string | undefined)[] = []): Command & { links: FolderEntry[] } {
  const { words, env, cwd } = command;
  const linked = new Set<string>();
  const isThere = (path: string): boolean =>
    path !== "" &&
    !path.includes(LITERAL) &&
    !ownNames.includes(path.replace(/^\.\//, "")) &&
    existsSync(resolve(cwd, path));
  const absolute = (path: string): string => resolve(cwd, path) + (path.endsWith("/") ? "/" : "");
  const moved = (word: string): string => {
    if (isThere(word) && PLAIN.test(word)) linked.add(word);
    if (isThere(word)) return linked.has(word) ? word : absolute(word);
    const [, key, value] = /^([^=\s]+=|@)(.*)$/.exec(word) ?? [];
    if (key) return key + moved(value);
    return word.includes(":") && word.split(":").some(isThere) && !word.includes("://")
      ? word.split(":").map(moved).join(":")
      : word;
  };
  const searched = (list: string): string =>
    list
      .split(delimiter)
      .map((path) => (isThere(path) ? absolute(path) : path))
      .join(delimiter);
  const inherited = Object.entries(process.env).flatMap(([name, value = ""]) =>
    SEARCH_PATH.test(name) && searched(value) !== value ? [[name, searched(value)]] : [],
  );
  const given = Object.entries(env).map(([name, value]) => [name, (SEARCH_PATH.test(name) ? searched : moved)(value)]);
  const variables: Command["env"] = Object.fromEntries([...inherited, ...given]);
  // In `python -m solver` the word is no path, and Python looks for it in the working directory.
  const module = /^(python|pypy)/.test(basename(words[0])) ? words.indexOf("-m") + 1 : 0;
  if (module > 0)
    variables.PYTHONPATH = [cwd, variables.PYTHONPATH ?? process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  // A script finds its neighbours by its own path.
  const scriptAt = INTERPRETER.test(basename(words[0]))
    ? words.findIndex((word, at) => at > 0 && !word.startsWith("-"))
    : -1;
  return {
    ...command,
    env: variables,
    words: words.map((word, at) =>
      at === module ? word : at === scriptAt && isThere(word) ? absolute(word) : moved(word),
    ),
    links: [...linked].map((name) => ({ name, linkTo: resolve(cwd, name) })),
  };
}
