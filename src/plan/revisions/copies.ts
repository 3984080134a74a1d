// Unpacks and builds each commit that a run needs, once.

import { readlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { digest } from "../../core/digest.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { textOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { said, someOf } from "../../core/words.ts";
import { writeWhole } from "../../journal/output-files.ts";
import { runBuildLine } from "../build-step.ts";
import { revisionsFolder, useInCache } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { GIT_VARIABLES } from "../git-state.ts";
import { LANGUAGES } from "../languages.ts";
import { findProgram, stampOfProgram } from "../programs.ts";
import { readSetOf } from "../read-set.ts";
import { useEntry } from "./cache.ts";
import { Copy, toolVariables } from "./copy.ts";
import {
  addLinks,
  hasEditableInstall,
  isPackage,
  type Link,
  LOCK_FILES,
  linksFor,
  linksWrittenSince,
} from "./packages.ts";
import type { Commit, Repository } from "./repository.ts";

/** `--build`, and the folder that it runs in. */
interface BuildLine {
  line: string;
  cwd: string;
  signal: AbortSignal | undefined;
}

/** All that is known to decide what it makes. The working tree is built as things are now, and a revision must be too. */
function circumstancesOf({ line, cwd }: BuildLine): string[] {
  const tools = Object.values(LANGUAGES).flatMap((language) => language?.tools ?? []);
  return [
    ...[line, cwd],
    ...toolVariables()
      .flatMap(([name, value]) => (name === "PATH" ? [] : `${name}=${value}`))
      .sort(),
    ...[...line.matchAll(/\$\{?(\w+)/g)].map(([, name]) => process.env[name] ?? ""),
    ...[...new Set(tools)].flatMap((name) => findProgram(name, cwd) ?? []).map(stampOfProgram),
  ];
}

/** Beside a copy's tree. */
const BUILD_READS = "build-reads.json";

export class Copies {
  private readonly copies = new Map<string, Promise<Copy>>();
  private readonly links = new Map<string, Link[]>();
  private readonly releases: (() => void)[] = [];
  /** For each lock file, the revisions in which it differs. */
  private readonly otherLocks = new Map<string, string[]>();
  /** The working directory and those above it, from the root. */
  private readonly homes: string[];
  private readonly lockFiles: string[];
  /** Before the working tree was built. */
  private readonly openedAt = Date.now();
  private trackedLocks: Promise<string[]> | undefined;

  constructor(
    private readonly repository: Repository,
    cwd: string,
    private readonly build: BuildLine | undefined,
  ) {
    const steps = relative(repository.root, cwd).split("/").filter(Boolean);
    this.homes = ["", ...steps.map((_, last) => steps.slice(0, last + 1).join("/"))];
    this.lockFiles = this.homes.flatMap((folder) => LOCK_FILES.map((name) => join(folder, name)));
  }

  get warnings(): string[] {
    return said(
      ...[...this.otherLocks].map(
        ([file, names]) => `${file} differs at ${someOf(names)}, but the packages in use are the working tree's`,
      ),
      this.homes.some((folder) => hasEditableInstall(this.repository.root, folder)) &&
        "Python's environment has an editable install, so each revision imports that package from the working tree",
    );
  }

  /** Rejects with a BuildError where `--build` fails. */
  of(commit: Commit): Promise<Copy> {
    return getOrAdd(this.copies, commit.commit, () => this.make(commit));
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.copies.values());
    for (const release of this.releases.splice(0)) release();
  }

  private async make({ name, commit }: Commit): Promise<Copy> {
    const { repository, build } = this;
    const { root } = repository;
    const { folders, submodules } = await repository.treeOf(commit);
    const links = [...new Set([...folders, ...this.homes])].flatMap((folder) =>
      getOrAdd(this.links, folder, () => linksFor(root, folder)),
    );
    const locks = this.lockFiles.map((file) => textOf(join(root, file)));
    const contents = [root, commit, ...submodules.map(({ path }) => path), ...links.flat()];
    const key = digest(...contents, ...(build ? [...circumstancesOf(build), ...locks] : []));
    const { tree, release } = await useEntry(useInCache(join(revisionsFolder(), key)), async (folder) => {
      await repository.unpack(commit, folder);
      for (const own of submodules) await own.repository.unpack(own.commit, join(folder, own.path));
      if (build) await this.buildIn(folder, build, links);
      else addLinks(folder, links, []);
    });
    this.releases.push(release);
    this.trackedLocks ??= repository.tracked(this.lockFiles);
    const tracked = await this.trackedLocks;
    // As after `npm ci` in a build.
    const hasOwnPackages = links.length > 0 && !links.some(([path]) => attempt(() => readlinkSync(join(tree, path))));
    for (const [at, file] of hasOwnPackages ? [] : this.lockFiles.entries()) {
      const own = textOf(join(tree, file));
      if (own !== locks[at] && (own !== "" || tracked.includes(file)))
        getOrAdd(this.otherLocks, file, () => []).push(name);
    }
    const stored = attempt(() => JSON.parse(textOf(join(tree, "..", BUILD_READS))));
    return new Copy(root, tree, build && { ...readSetOf([]), ...stored, files: new Map(stored?.files) });
  }

  /** A build that writes to installed packages must not do so through a link. The working tree's has shown which. */
  private async buildIn(folder: string, { line, cwd, signal }: BuildLine, links: Link[]): Promise<void> {
    const written = linksWrittenSince(links, this.openedAt);
    // A Python environment cannot be copied, so there the build must make its own.
    const unshared = written.filter((link) => !isPackage(link));
    addLinks(
      folder,
      links.filter((link) => !unshared.includes(link)),
      written,
    );
    const [copy, began] = [new Copy(this.repository.root, folder), Date.now()];
    const home = copy.workingFolder(cwd);
    // A build that asks git must not find a repository above the cache.
    const env = { ...copy.envIn(home, true), ...GIT_VARIABLES, GIT_CEILING_DIRECTORIES: dirname(folder) };
    const trace = await newTrace();
    const step = { cwd: home, env, trace, abort: signal };
    const failure = await runBuildLine(copy.withOwnPaths(line, true), step).catch((error: Error) => error);
    const { files, ...reads } = trace.take((path) => isWithin(folder, path));
    writeWhole(join(folder, "..", BUILD_READS), JSON.stringify({ ...reads, files: [...files] }));
    const [harmed] = linksWrittenSince(links, began);
    if (harmed)
      throw new SolvepoolError(
        `--build has changed the working tree's ${harmed[1]}, which the revisions share; install or build that again`,
      );
    if (!failure) return;
    const hints = unshared.map(
      ([path]) => `--build writes to ${path}, so a revision does not get the working tree's, and must make its own`,
    );
    throw Object.assign(failure, { message: [copy.withoutOwnPaths(failure.message), ...hints].join("\n") });
  }
}
