// One side's copy of the working tree, and what paths and commands mean there.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { isWithin, originalPath, pathAndAncestors } from "../../core/paths.ts";
import { escapeRegExp } from "../../core/words.ts";
import { type Command, rewriteCommand } from "../../engine/protocol.ts";
import type { StampedFile } from "../read-set.ts";
import type { Repository, WorkingTree } from "./repository.ts";

/** What all sides of a run are made from. All paths are absolute. */
export interface CopySetup {
  repository: Repository;
  tree: WorkingTree;
  /** Where the solvers run. */
  cwd: string;
  /** The paths of `--keep`, of which every side gets today's version. */
  kept: string[];
  /** The folders of installed packages. */
  packages: string[];
  build: { line: string; cwd: string; signal: AbortSignal | undefined } | undefined;
}

/** What the builds in one copy have read and written. It is stored in the copy's state file. */
export interface BuildTrail {
  isObserved: boolean;
  /** The paths in the copy that were read or asked about. */
  inside: string[];
  /** The paths in the copy that were opened or found missing. */
  opened: string[];
  /** The folders in the copy that were listed. */
  listed: string[];
  /** The files outside the copy that the builds depend on. */
  outside: StampedFile[];
  /** The files outside the copy that the builds wrote. */
  written: string[];
  /** When the last build began and ended. */
  during: [number, number];
}

/** Resolves links in a path's folders. The file may be missing, and is not followed, as revisions differ in it. */
export function withRealFolder(path: string): string {
  const folder = dirname(path);
  return folder === path
    ? path
    : join(existsSync(folder) ? realpathSync(folder) : withRealFolder(folder), basename(path));
}

/** Variables that name the user's places, of which no revision has a version. They are never redirected into a copy. */
const UNMOVED_VARIABLES = /^(HOME|TMPDIR|OLDPWD|PWD|_|XDG_\w+)$/;

const PRELOAD = /--(require|import|(experimental-)?loader)[ =]("[^"]*"|\S+)/g;

/** A pattern for the paths into `root` in a text. A shell's paths start from `$PWD`, which may lead through a link. */
function pathsInto(root: string): RegExp {
  const aliases = pathAndAncestors(process.env.PWD ?? root).filter(
    (path) => attempt(() => realpathSync(path)) === root,
  );
  const spellings = [root, ...aliases].map(escapeRegExp);
  return new RegExp(`(?<=(?<![\\w./-])(?:-\\w+|//)?)(?:${spellings.join("|")})(/[^\\s:;,'"]*|(?![^\\s:;,'"]))`, "g");
}

/** Whether `--keep` covers a path, which may be in a copy or in the working tree. */
export const isKept = ({ kept }: CopySetup, path: string): boolean =>
  kept.some((keptPath) => isWithin(keptPath, originalPath(path)));

export class Copy {
  /** The repository's root in the working tree. */
  readonly original: string;
  /** The repository's root in this copy. */
  readonly root: string;
  trail: BuildTrail | undefined;
  /** The files and folders that builds have made here. */
  made = new Set<string>();
  /** Both versions of each file that differs between the commit and the working tree, by file size. */
  versions = new Map<number | undefined, string[]>();
  /** For each folder of packages, the first lock file that differs from the working tree's, if any does. */
  readonly locks = new Map<string, string[]>();
  private readonly treePaths: RegExp;

  constructor(
    readonly setup: CopySetup,
    /** Stands for the file system's root, so that what a build puts beside the repository stays with this side. */
    readonly folder: string,
  ) {
    this.original = setup.repository.root;
    this.root = folder + this.original;
    this.treePaths = pathsInto(this.original);
  }

  /** Names a path for a message, as the user would write it. */
  displayName(path: string): string {
    const name = relative(this.setup.cwd, originalPath(path));
    return name.startsWith("../../../") ? originalPath(path) : name;
  }

  /**
   * Redirects the inherited variables that lead into the working tree, for a command that runs in `cwd` of this copy.
   * `isWriting` is for a build, which may create the paths.
   */
  envIn(cwd: string, isWriting = false): Record<string, string> {
    const changed = Object.entries(process.env).flatMap(([name, value = ""]) => {
      // A preload that the copy lacks is dropped. Otherwise Node would load the working tree's, such as Yarn's
      // `.pnp.cjs`.
      const isLacking = (words: string): boolean =>
        words.includes(this.original) && this.redirectPaths(words) === words;
      const kept =
        isWriting && name === "NODE_OPTIONS"
          ? value.replace(PRELOAD, (words) => (isLacking(words) ? "" : words))
          : value;
      const moved = UNMOVED_VARIABLES.test(name)
        ? value
        : this.redirectPaths(kept, isWriting && !/PATH$|OPTIONS$/.test(name));
      return moved === value ? [] : [[name, moved]];
    });
    return { ...Object.fromEntries(changed.sort()), PWD: cwd };
  }

  /** Maps a working tree's path into this copy. Undefined for one outside the tree, unless the copy has it too. */
  locate(given: string): string | undefined {
    const path = originalPath(given);
    const inner = [path, withRealFolder(path)].find((spelling) => isWithin(this.original, spelling));
    if (inner) return this.folder + inner;
    return existsSync(this.folder + path) && !pathAndAncestors(this.original).includes(path)
      ? this.folder + path
      : undefined;
  }

  /** Maps a working directory into this copy, creating it if need be. One outside the tree stays as it is. */
  workingFolder(folder: string): string {
    const place = this.locate(realpathSync(folder)) ?? folder;
    makeFolder(place);
    return place;
  }

  /** Rewrites a command that was written for `cwd`, so that it runs on this copy's files. */
  adaptCommand(command: Command, cwd: string): Command {
    const moved = (word: string): string => {
      const [, key = "", name] = /^([^=/]*=|@)?(.*)$/s.exec(word) ?? [];
      const place = this.locate(resolve(cwd, name));
      // A relative path that leaves the working tree would lead elsewhere from the copy, so it is made absolute.
      if (place === undefined && name.startsWith("../") && existsSync(resolve(cwd, name)))
        return key + resolve(cwd, name);
      const isLeaving = isAbsolute(name) || name.startsWith("../");
      return place !== undefined && isLeaving && existsSync(place) ? key + place : this.redirectPaths(word);
    };
    const { words, env } = rewriteCommand(command, moved);
    return { ...command, words, env: { ...this.envIn(command.cwd), ...env } };
  }

  /** Strips this copy's folder from a message, so that the message names the user's files. */
  stripCopyPaths(text: string): string {
    return text.replaceAll(`${this.root}/`, "").replaceAll(this.folder, "");
  }

  /**
   * Redirects the working tree's paths in a text into this copy. A path that the copy lacks, such as ignored data,
   * stays as it is unless `isWriting`.
   */
  redirectPaths(text: string, isWriting = false): string {
    return text.replace(this.treePaths, (whole, inner) =>
      isWriting || existsSync(this.root + inner) ? this.root + inner : whole,
    );
  }
}
