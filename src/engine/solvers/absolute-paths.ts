import { existsSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { type Command, LITERAL } from "../protocol.ts";

/** The command for another working directory: a word such as `a.cfg`, `--with=a.cfg` or `lib:.` keeps its meaning. */
export function withAbsolutePaths(command: Command, ownNames: (string | undefined)[]): Command {
  const { words, env, cwd } = command;
  const isThere = (path: string): boolean =>
    path !== "" &&
    !path.includes(LITERAL) &&
    !ownNames.includes(path.replace(/^\.\//, "")) &&
    existsSync(resolve(cwd, path));
  const absolute = (word: string): string => {
    if (isThere(word)) return resolve(cwd, word) + (word.endsWith("/") ? "/" : "");
    const [, key, value] = /^([^=\s]+=)(.*)$/.exec(word) ?? [];
    if (key) return key + absolute(value);
    return word.includes(":") && word.split(":").every(isThere) ? word.split(":").map(absolute).join(":") : word;
  };
  const variables = Object.entries(env).map(([name, value]) => [name, absolute(value)]);
  // In `python -m solver` the word is no path, and Python looks for it in the working directory.
  const module = /^(python|pypy)/.test(basename(words[0])) ? words.indexOf("-m") + 1 : 0;
  if (module > 0) {
    const others = absolute(env.PYTHONPATH ?? process.env.PYTHONPATH ?? "");
    variables.push(["PYTHONPATH", [cwd, others].filter(Boolean).join(delimiter)]);
  }
  return {
    ...command,
    words: words.map((word, at) => (at === module ? word : absolute(word))),
    env: Object.fromEntries(variables),
  };
}
