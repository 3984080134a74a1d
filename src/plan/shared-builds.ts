// The builds that a run under `--slurm` hands to its jobs. A job takes one as it is, while its file is in the cache. So
// the nodes need no compiler, and an edit to a source does not reach a job that still waits in the queue.

import { existsSync } from "node:fs";
import { isUsersFile } from "../core/paths.ts";
import { isBuildProduct, useInCache } from "./cache.ts";
import type { Program } from "./read-set.ts";

/** A program, or one of solvepool's own helpers. */
type Build = Partial<Program> & { target?: string };

export type SharedBuilds = [key: string, build: Omit<Build, "reads">, files: [path: string, state: string][]][];

/** The copies of a run with revisions. `entries` has their names in the cache by commit, and today's under "". */
export interface SharedCopies {
  slot: number;
  entries: Record<string, string>;
}

const made = new Map<string, Build>();
let given = new Map<string, Build>();

const listProducts = ({ target, command }: Build): string[] =>
  (target ? [target] : (command?.words ?? [])).filter(isBuildProduct);

/** `recipe` has all that tells the build from others of the run. */
export async function shareBuild<Made extends Build>(recipe: unknown[], make: () => Promise<Made>): Promise<Made> {
  const key = JSON.stringify(recipe);
  const taken = given.get(key);
  const products = taken ? listProducts(taken) : [];
  if (products.length > 0 && products.every((path) => existsSync(useInCache(path)))) return taken as Made;
  const build = await make();
  made.set(key, build);
  return build;
}

/** The builds of this process. Each keeps only the user's own files as its read set, since a node has another system. */
export function listSharedBuilds(project: string): SharedBuilds {
  return [...made]
    .filter(([, build]) => listProducts(build).length > 0)
    .map(([key, { reads, ...build }]) => [
      key,
      build,
      [...(reads?.files ?? [])].filter(([path]) => isUsersFile(project, path)),
    ]);
}

export function takeSharedBuilds(builds: SharedBuilds): void {
  const withReads = ([key, build, files]: SharedBuilds[0]): [string, Build] => [
    key,
    { ...build, reads: { files: new Map(files), programs: [], listed: [], isWhole: build.builtDigest === undefined } },
  ];
  given = new Map(builds.map(withReads));
}
