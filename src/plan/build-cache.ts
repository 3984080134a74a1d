// The build cache. An entry is a small JSON file, named by a digest of the command and the sources. It holds the
// build's path, a digest of its content, and its read set. The build is reused while all of those are unchanged.

import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/digest.ts";
import { attempt, tryTo } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { useInCache } from "./cache.ts";
import { planningListeners, type Trace } from "./observer.ts";
import { currentFileState, isUnchanged, type ReadSet, type StampedFile, withStamp } from "./read-set.ts";

export interface Built {
  /** The file or folder that was built, in the cache. */
  target: string;
  /** A digest of all that the target holds. */
  content: string;
  reads: ReadSet;
}

export interface BuildRecipe {
  cache: string;
  /** Everything that decides the build, apart from the files that it reads. */
  command: string[];
  sources: string[];
  trace: Trace;
  /** Whether an unobserved build depends on `sources` alone. Otherwise such a build is repeated for every run. */
  isSelfContained?: boolean;
  /** Builds, and returns the target's path. */
  make(): Promise<string>;
}

type CacheEntry = Omit<Built, "reads"> & Omit<ReadSet, "files"> & { files: StampedFile[] };

function contentDigest(target: string): string {
  const names = isFolder(target) ? readdirSync(target, { recursive: true, encoding: "utf8" }).sort() : [""];
  return digest(
    ...names
      .filter((name) => !name.includes("__pycache__"))
      .flatMap((name) => [name, currentFileState(join(target, name))]),
  );
}

function lookUp(entry: string): Built | undefined {
  const { target, content, files, ...others }: CacheEntry = JSON.parse(readFileSync(entry, "utf8"));
  if (!files.every(isUnchanged) || contentDigest(useInCache(target)) !== content) return undefined;
  const reads = { ...others, files: new Map(files.map(([path, state]) => [path, state])) };
  for (const listener of planningListeners) listener(reads);
  return { target, content, reads };
}

async function build(entry: string, { sources, trace, isSelfContained, make }: BuildRecipe): Promise<Built> {
  const [target, reads] = await trace.record(sources, make);
  const content = contentDigest(target);
  if (!reads.isWhole && !isSelfContained) return { target, content, reads };
  const files = [...reads.files].map(withStamp);
  writeAtomically(entry, JSON.stringify({ ...reads, target, content, files }), randomUUID());
  return { target, content, reads };
}

/** The builds that this process is running, by the path of their entry. */
const underWay = new Map<string, Promise<Built>>();

export async function buildOnce(recipe: BuildRecipe): Promise<Built> {
  const { cache, command, sources } = recipe;
  // The key has the sources' states, so that going back to an earlier version finds its build.
  const key = digest(...command, ...sources.flatMap((path) => [path, currentFileState(path)]));
  const entry = useInCache(join(cache, `${key}.json`));
  const known = attempt(() => lookUp(entry)) ?? underWay.get(entry);
  if (known) return known;
  const building = build(entry, recipe).finally(() => underWay.delete(entry));
  underWay.set(entry, building);
  return building;
}

const EXTENSION = process.platform === "win32" ? ".exe" : "";

/** Stores what `compile` makes under its content's digest. The rename is atomic, as another run may do the same. */
export async function compileInto(cache: string, compile: (target: string) => Promise<void>): Promise<string> {
  const folder = scratchPath(randomUUID());
  const made = join(folder, `target${EXTENSION}`);
  const draft = join(cache, randomUUID());
  tryTo(`create ${folder}`, () => mkdirSync(folder));
  try {
    await compile(made);
    const content = contentDigest(made);
    const target = useInCache(join(cache, content + EXTENSION));
    if (contentDigest(target) === content) return target;
    tryTo(`write ${target}`, () => {
      cpSync(made, draft, { recursive: true });
      if (contentDigest(target) === content) return;
      if (isFolder(target)) rmSync(target, { recursive: true });
      renameSync(draft, target);
    });
    return target;
  } finally {
    for (const path of [folder, draft]) rmSync(path, { recursive: true, force: true });
  }
}
