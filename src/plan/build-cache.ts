// Builds once. A small file under a digest of the command says where the build is, what it holds, and what it was made
// from. The build is used again while all of that is true.

import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/digest.ts";
import { attempt, tryTo } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { writeWhole } from "../journal/output-files.ts";
import { useInCache } from "./cache.ts";
import { planningListeners, type Trace } from "./observer.ts";
import { isUnchanged, type ReadSet, type StampedFile, stamped, stateOf } from "./read-set.ts";

export interface Built {
  /** A file or a folder in the cache, and a digest of all that it holds. */
  target: string;
  content: string;
  reads: ReadSet;
}

export interface Recipe {
  cache: string;
  /** All that decides the build, but for the files that it reads. */
  command: string[];
  sources: string[];
  trace: Trace;
  /** Whether a build that was not observed can be taken to rest on its sources alone. Else it is made for every run. */
  isSelfContained?: boolean;
  /** Returns the target. */
  make(): Promise<string>;
}

type Stored = Omit<Built, "reads"> & Omit<ReadSet, "files"> & { files: StampedFile[] };

function contentOf(target: string): string {
  const names = isFolder(target) ? readdirSync(target, { recursive: true, encoding: "utf8" }).sort() : [""];
  return digest(
    ...names.filter((name) => !name.includes("__pycache__")).flatMap((name) => [name, stateOf(join(target, name))]),
  );
}

function lookUp(entry: string): Built | undefined {
  const { target, content, files, ...others }: Stored = JSON.parse(readFileSync(entry, "utf8"));
  if (!files.every(isUnchanged) || contentOf(useInCache(target)) !== content) return undefined;
  const reads = { ...others, files: new Map(files.map(([path, state]) => [path, state])) };
  for (const listener of planningListeners) listener(reads);
  return { target, content, reads };
}

async function build(entry: string, { sources, trace, isSelfContained, make }: Recipe): Promise<Built> {
  const [target, reads] = await trace.of(sources, make);
  const content = contentOf(target);
  if (!reads.isWhole && !isSelfContained) return { target, content, reads };
  const files = [...reads.files].map(stamped);
  writeWhole(entry, JSON.stringify({ ...reads, target, content, files }), randomUUID());
  return { target, content, reads };
}

const underWay = new Map<string, Promise<Built>>();

export async function buildOnce(recipe: Recipe): Promise<Built> {
  const { cache, command, sources } = recipe;
  // With the sources' states, so that going back to an earlier version finds its build.
  const key = digest(...command, ...sources.flatMap((path) => [path, stateOf(path)]));
  const entry = useInCache(join(cache, `${key}.json`));
  const known = attempt(() => lookUp(entry)) ?? underWay.get(entry);
  if (known) return known;
  const building = build(entry, recipe).finally(() => underWay.delete(entry));
  underWay.set(entry, building);
  return building;
}

const EXTENSION = process.platform === "win32" ? ".exe" : "";

/** Keeps what `compile` makes under a digest of itself, whole or not at all, while another run may be doing the same. */
export async function compileInto(cache: string, compile: (target: string) => Promise<void>): Promise<string> {
  const folder = scratchPath(randomUUID());
  const [made, draft] = [join(folder, `target${EXTENSION}`), join(cache, randomUUID())];
  tryTo(`create ${folder}`, () => mkdirSync(folder));
  try {
    await compile(made);
    const content = contentOf(made);
    const target = useInCache(join(cache, content + EXTENSION));
    if (contentOf(target) === content) return target;
    tryTo(`write ${target}`, () => {
      cpSync(made, draft, { recursive: true });
      if (contentOf(target) === content) return;
      if (isFolder(target)) rmSync(target, { recursive: true });
      renameSync(draft, target);
    });
    return target;
  } finally {
    for (const path of [folder, draft]) rmSync(path, { recursive: true, force: true });
  }
}
