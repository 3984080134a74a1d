// One side's copy of the working tree, and what paths and commands mean there.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { asPattern } from "../../core/words.ts";
import { type Command, rewritten } from "../../engine/protocol.ts";
import type { StampedFile } from "../read-set.ts";
import type { Repository, WorkingTree } from "./repository.ts";

/** What all sides of a run are made from. Its paths are absolute. */
export interface Ground {
  repository: Repository;
  tree: WorkingTree;
  /** Where the solvers run. */
  cwd: string;
  kept: string[];
  /** The folders of installed packages. */
  packages: string[];
  build: { line: string; cwd: string; signal: AbortSignal | undefined } | undefined;
}

/** What the builds in one copy have done. */
export interface Trail {
  isObserved: boolean;
  /** In the copy: all paths that were asked about, those that were opened or missing, and the listed folders. */
  inside: string[];
  opened: string[];
  listed: string[];
  /** Outside it: what they rest on, and what they wrote. */
  outside: StampedFile[];
  written: string[];
  /** When the last one began and ended. */
  during: [number, number];
}

/** The file may be missing. Where it is itself a link, that is not followed, since a revision has its own. */
export function withRealFolder(path: string): string {
  const folder = dirname(path);
  return folder === path
    ? path
    : join(existsSync(folder) ? realpathSync(folder) : withRealFolder(folder), basename(path));
}

/** The user's own places, which no revision has a version of. */
const STAYING = /^(HOME|TMPDIR|OLDPWD|PWD|_|XDG_\w+)$/;

const PRELOAD = /--(require|import|(experimental-)?loader)[ =]("[^"]*"|\S+)/g;

/** Finds the paths into that folder in a text. A shell's paths start from `$PWD`, which may lead through a link. */
function pathsInto(root: string): RegExp {
  const aliases = ancestorsOf(process.env.PWD ?? root).filter((path) => attempt(() => realpathSync(path)) === root);
  const spellings = [root, ...aliases].map(asPattern);
  return new RegExp(`(?<=(?<![\\w./-])(?:-\\w+|//)?)(?:${spellings.join("|")})(/[^\\s:;,'"]*|(?![^\\s:;,'"]))`, "g");
}

/** For a path in a copy or in the working tree. */
export const isKept = ({ kept }: Ground, path: string): boolean => kept.some((own) => isWithin(own, originalOf(path)));

export class Copy {
  /** The repository's root in the working tree, and here. */
  readonly original: string;
  readonly root: string;
  trail: Trail | undefined;
  /** The files and folders that builds have made here. */
  made = new Set<string>();
  /** The working tree's files that the commit has in another version, and those versions, by their size. */
  versions = new Map<number | undefined, string[]>();
  /** By folder of packages: the lock file that is another in the working tree, if any is. */
  readonly locks = new Map<string, string[]>();
  private readonly paths: RegExp;

  constructor(
    readonly ground: Ground,
    /** It stands for the root of the file system, so what a build puts beside the repository is this side's too. */
    readonly folder: string,
  ) {
    this.original = ground.repository.root;
    [this.root, this.paths] = [folder + this.original, pathsInto(this.original)];
  }

  /** As the user would write it. */
  nameOf(path: string): string {
    const name = relative(this.ground.cwd, originalOf(path));
    return name.startsWith("../../../") ? originalOf(path) : name;
  }

  /** The inherited variables that lead into the working tree, as they are for a command that runs in `cwd` here. */
  envIn(cwd: string, isWriting = false): Record<string, string> {
    const changed = Object.entries(process.env).flatMap(([name, value = ""]) => {
      // Node would load the working tree's file, such as Yarn's `.pnp.cjs`, before the build has made the copy's.
      const isLacking = (words: string): boolean => words.includes(this.original) && this.withOwnPaths(words) === words;
      const kept =
        isWriting && name === "NODE_OPTIONS"
          ? value.replace(PRELOAD, (words) => (isLacking(words) ? "" : words))
          : value;
      const moved = STAYING.test(name) ? value : this.withOwnPaths(kept, isWriting && !/PATH$|OPTIONS$/.test(name));
      return moved === value ? [] : [[name, moved]];
    });
    return { ...Object.fromEntries(changed.sort()), PWD: cwd };
  }

  /** Where a path of the working tree would be. Undefined for one outside it, unless this side has its own. */
  pathOf(given: string): string | undefined {
    const path = originalOf(given);
    const inner = [path, withRealFolder(path)].find((other) => isWithin(this.original, other));
    if (inner) return this.folder + inner;
    return existsSync(this.folder + path) && !ancestorsOf(this.original).includes(path)
      ? this.folder + path
      : undefined;
  }

  /** The folder may be younger than the revision. One outside the working tree stays as it is. */
  workingFolder(folder: string): string {
    const place = this.pathOf(realpathSync(folder)) ?? folder;
    makeFolder(place);
    return place;
  }

  /** For a command that was written for `cwd`, and is to run in the copy of that. */
  adapted(command: Command, cwd: string): Command {
    const moved = (word: string): string => {
      const [, key = "", name] = /^([^=/]*=|@)?(.*)$/s.exec(word) ?? [];
      const place = this.pathOf(resolve(cwd, name));
      // A relative path that leaves the working tree would leave the copy for another place.
      if (place === undefined && name.startsWith("../") && existsSync(resolve(cwd, name)))
        return key + resolve(cwd, name);
      const isLeaving = isAbsolute(name) || name.startsWith("../");
      return place !== undefined && isLeaving && existsSync(place) ? key + place : this.withOwnPaths(word);
    };
    const { words, env } = rewritten(command, moved);
    return { ...command, words, env: { ...this.envIn(command.cwd), ...env } };
  }

  /** For a message, which is to name the user's files. */
  withoutOwnPaths(text: string): string {
    return text.replaceAll(`${this.root}/`, "").replaceAll(this.folder, "");
  }

  /** What the copy lacks, such as data that git ignores, stays the working tree's, unless it may be written to. */
  withOwnPaths(text: string, isWriting = false): string {
    return text.replace(this.paths, (whole, inner) =>
      isWriting || existsSync(this.root + inner) ? this.root + inner : whole,
    );
  }
}
