// A revision's copy of the working tree, and what paths and commands mean there.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { type Command, rewritten } from "../../engine/protocol.ts";
import type { ReadSet } from "../read-set.ts";

/** Those by which a compiler or an interpreter finds files, or that decide what it makes of them. */
const TOOL_VARIABLE = /PATH$|(?<!^M|^MAKE)FLAGS$|^(CC|CXX|RUSTC|GO|JAVAC|PYTHON|LDLIBS|PERL5LIB|RUBYLIB|NODE_ENV)$/;

export const toolVariables = (): [name: string, value: string][] =>
  Object.entries(process.env).flatMap(([name, value = ""]) => (TOOL_VARIABLE.test(name) ? [[name, value]] : []));

/** The file may be missing. Where it is itself a link, that is not followed, since a revision has its own. */
function withRealFolder(path: string): string {
  const folder = dirname(path);
  return folder === path
    ? path
    : join(existsSync(folder) ? realpathSync(folder) : withRealFolder(folder), basename(path));
}

/** The user's own places, which no revision has a version of. */
const STAYING = /^(HOME|TMPDIR|OLDPWD|PWD|_|XDG_\w+)$/;

/** A shell's paths start from `$PWD`, which may lead through a link. */
function spellingsOf(root: string): string[] {
  const { PWD = root } = process.env;
  const ancestors = PWD.split("/").map((_, last, steps) => steps.slice(0, last + 1).join("/"));
  return [...new Set([root, ...ancestors.filter((path) => path !== "" && attempt(() => realpathSync(path)) === root)])];
}

export class Copy {
  private readonly spellings: string[];

  constructor(
    /** The working tree's root, and the copy's. */
    private readonly original: string,
    readonly root: string,
    /** What `--build` read in it. */
    readonly built?: ReadSet,
  ) {
    this.spellings = spellingsOf(original);
  }

  /** The inherited variables that lead into the working tree, as they are for a command that runs in `cwd` here. */
  envIn(cwd: string, isWriting = false): Record<string, string> {
    const changed = Object.entries(process.env).flatMap(([name, value = ""]) => {
      const isPath = TOOL_VARIABLE.test(name) || this.spellings.some((root) => value.startsWith(root));
      const own = isPath && !STAYING.test(name) ? this.withOwnPaths(value, isWriting && !name.endsWith("PATH")) : value;
      return own === value ? [] : [[name, own]];
    });
    return { ...Object.fromEntries(changed.sort()), PWD: cwd };
  }

  /** Where a path of the working tree would be. Undefined for one outside it. */
  pathOf(given: string): string | undefined {
    const path = [given, withRealFolder(given)].find((own) => isWithin(this.original, own));
    return path && join(this.root, relative(this.original, path));
  }

  /** The folder may be younger than the revision. One outside the working tree stays as it is. */
  workingFolder(folder: string): string {
    const own = this.pathOf(realpathSync(folder)) ?? folder;
    makeFolder(own);
    return own;
  }

  /** For a command that was written for `cwd`, and is to run in the copy of that. */
  adapted(command: Command, cwd: string): Command {
    const moved = (word: string): string => {
      const [, key = "", name] = /^([^=/]*=|@)?(.*)$/s.exec(word) ?? [];
      const own = this.pathOf(resolve(cwd, name));
      // A relative path that leaves the working tree would leave the copy for another place.
      if (own === undefined && name.startsWith("../") && existsSync(resolve(cwd, name)))
        return key + resolve(cwd, name);
      const isLeaving = isAbsolute(name) || name.startsWith("../");
      return own !== undefined && isLeaving && existsSync(own) ? key + own : this.withOwnPaths(word);
    };
    const { words, env } = rewritten(command, moved);
    return { ...command, words, env: { ...this.envIn(command.cwd), ...env } };
  }

  /** For a message, which is to name the user's files. */
  withoutOwnPaths(text: string): string {
    return text.replaceAll(`${this.root}/`, "");
  }

  /** What the revision lacks, such as data that git ignores, stays the working tree's, unless it may be written to. */
  withOwnPaths(text: string, isWriting = false): string {
    const literal = (path: string): string => path.replace(/[^\w/]/g, "\\$&");
    const paths = new RegExp(`(?:${this.spellings.map(literal).join("|")})(/[^\\s:;,'"]*|(?![^\\s:;,'"]))`, "g");
    return text.replace(paths, (whole, inner) =>
      isWriting || existsSync(this.root + inner) ? this.root + inner : whole,
    );
  }
}
