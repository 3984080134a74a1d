// `--shard`: deals the instances out in turn, in their sorted order. So the shards differ in size by one at most, each
// has its share of every folder, and an instance's place in the whole set follows from its place in its shard.

import { relative, resolve } from "node:path";
import { computeChecksum, digest } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { tryStat } from "../core/files.ts";
import { evenlySpacedIndexes } from "../core/lists.ts";
import { parseShard } from "../core/option-values.ts";
import type { Request } from "../core/options.ts";
import { counted, formatThousands } from "../core/words.ts";
import { readHead } from "../engine/sources/file.ts";
import type { BestValues, Feature, Shard } from "../record/entries.ts";
import type { Discovery } from "./discover/discover.ts";

/** A shard cannot read the whole set, so it looks at the sizes and the first bytes of this many instances. */
const SAMPLED = { instances: 500, bytes: 1 << 16 };

interface ByInstance {
  instances: string[];
  best: BestValues | undefined;
  features: Feature[] | undefined;
}

export type SetDescription = Pick<Shard, "total" | "root" | "names" | "sample">;

/** The places in the whole set that a shard's `sample` is taken from. */
export const sampledPlaces = (total: number): number[] => evenlySpacedIndexes(total, SAMPLED.instances);

export const digestNames = (instances: string[], cwd: string, root: string): string =>
  digest(instances.map((path) => relative(root, resolve(cwd, path))).join("\0"));

export const digestTables = ({ best, features }: Partial<Omit<ByInstance, "instances">>): Shard["tables"] => ({
  best: digest(JSON.stringify(best ?? [])).slice(0, 8),
  features: digest(JSON.stringify(features ?? [])).slice(0, 8),
});

/** What tells one set of instances from another, wherever it lies. */
export function describeSet({ instances, references, root }: Discovery, cwd: string): SetDescription {
  const describeFile = (path: string | undefined): string =>
    path ? `${tryStat(resolve(cwd, path))?.size} ${computeChecksum(readHead(resolve(cwd, path), SAMPLED.bytes))}` : "";
  const sample = sampledPlaces(instances.length).map((place) => {
    const path = instances[place];
    const facts = [relative(root, resolve(cwd, path)), describeFile(path), describeFile(references.get(path))];
    return computeChecksum(Buffer.from(facts.join("\0")));
  });
  return { total: instances.length, root, names: digestNames(instances, cwd, root), sample };
}

export function requireEnoughInstances(flag: string, shards: number, instances: number): void {
  if (shards > instances)
    throw new SolvepoolError(
      `${flag} asks for ${counted(shards, "shard")} of only ${counted(instances, "instance")}; take ${formatThousands(instances)} at most`,
    );
}

export function takeShard(request: Request, found: Discovery, whole: ByInstance): ByInstance & { shard: Shard } {
  const { index, count } = parseShard(`${request.shard}`);
  requireEnoughInstances(`--shard ${request.shard}`, count, whole.instances.length);
  const isTaken = (_: unknown, place: number): boolean => place % count === index - 1;
  return {
    instances: whole.instances.filter(isTaken),
    best: whole.best
      ?.filter((entry) => isTaken(entry, entry[0]))
      .map(([place, ...value]) => [Math.floor(place / count), ...value]),
    features: whole.features?.map(({ name, values }) => ({ name, values: values.filter(isTaken) })),
    shard: { index, count, ...describeSet(found, request.cwd), tables: digestTables(whole) },
  };
}
