// The set of instances that the parts of a merged run were cut from: whether it is the same for all, how the merged run
// numbers it, and which shards of it are lacking.

import { SolvepoolError } from "../../core/errors.ts";
import { getOrAdd, groupBy, range } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { compact, counted, formatThousands, listed, listedBriefly } from "../../core/words.ts";
import { baseSolverLabel } from "../../engine/protocol.ts";
import { describeShards } from "../../journal/job-journals.ts";
import { partsDifferError } from "../../plan/part-checker.ts";
import { digestNames, sampledPlaces } from "../../plan/shard.ts";
import { placeInSet, shardSize } from "../../record/entries.ts";
import type { Part } from "./parts.ts";

type Listed = Pick<Part, "folder" | "shard">;

export class InstanceSet {
  /** By place in the set. The instances of a missing shard leave holes. */
  readonly paths: string[] = [];
  private readonly parts: Listed[] = [];
  /** The first two parts that have other paths at one place. */
  private conflict: { folders: string[]; paths: string[] } | undefined;
  private readonly owners: number[] = [];

  add({ folder, shard: given, record: { instances, plan } }: Part): void {
    const { paths, owners, parts } = this;
    const isListed = given.count === 1 && instances.filter(Boolean).length === given.total;
    const root = parts[0]?.shard.root ?? given.root;
    const names = given.names ?? (isListed ? digestNames(instances, plan.cwd, root) : undefined);
    parts.push({ folder, shard: { ...given, names } });
    instances.forEach((path, instance) => {
      const place = placeInSet(given, instance);
      if (paths[place] === undefined) [paths[place], owners[place]] = [path, parts.length - 1];
      else if (paths[place] !== path)
        this.conflict ??= { folders: [parts[owners[place]].folder, folder], paths: [paths[place], path] };
    });
  }

  /** Call this after the last part. */
  requireSame(): void {
    const { parts, conflict } = this;
    const refuse = ([a, b]: string[], difference: string): SolvepoolError =>
      partsDifferError(a, b, `their instances: ${difference}`);
    const findPair = (read: (shard: Listed["shard"]) => unknown): Listed[] | undefined => {
      const [first, ...others] = parts.filter(({ shard }) => read(shard) !== undefined);
      const other = others.find(({ shard }) => `${read(shard)}` !== `${read(first.shard)}`);
      return other && [first, other];
    };
    const folders = (pair: Listed[]): string[] => pair.map(({ folder }) => folder);
    const example =
      conflict &&
      `${conflict.folders[0]} has ${conflict.paths[0]} where ${conflict.folders[1]} has ${conflict.paths[1]}`;
    const bySize = findPair(({ total }) => total);
    if (bySize) {
      const [first, second] = bySize.map(({ shard }) => shard.total);
      const sizes = `the first is of ${counted(first, "instance")}, and the second of ${formatThousands(second)}`;
      throw refuse(folders(bySize), compact(sizes, example).join("; "));
    }
    if (conflict) throw refuse(conflict.folders, `the first has ${conflict.paths.join(" where the second has ")}`);
    const [byName, bySample] = [findPair(({ names }) => names), findPair(({ sample }) => sample)];
    const [one = [], other = []] = bySample?.map(({ shard }) => shard.sample) ?? [];
    const place = sampledPlaces(parts[0].shard.total)[one.findIndex((checksum, at) => checksum !== other[at])];
    const instance = this.paths[place] ?? `number ${place + 1} of the set`;
    if (byName) throw refuse(folders(byName), `their names are not the same${bySample ? `, as for ${instance}` : ""}`);
    if (bySample) throw refuse(folders(bySample), `${instance}, or its reference answer, is not the same`);
  }

  /** Numbers the instances that are known. A place without one gets -1. */
  number(): { instances: string[]; numbers: Int32Array } {
    const instances: string[] = [];
    const numbers = new Int32Array(this.parts[0].shard.total).fill(-1);
    this.paths.forEach((path, place) => {
      numbers[place] = instances.push(path) - 1;
    });
    return { instances, numbers };
  }
}

/** Throws unless two parts' results show the same instance and reference answer. */
export function requireSameContents([a, b]: Result[], folders: string[], path: string): void {
  const differ = (read: (result: Result) => unknown): boolean =>
    read(a) !== undefined && read(b) !== undefined && read(a) !== read(b);
  const refuse = (difference: string): SolvepoolError =>
    partsDifferError(folders[0], folders[1], `their instances: ${difference}`);
  if (differ(({ bytes }) => bytes) || differ(({ notes }) => notes?.digest)) throw refuse(`${path} is not the same`);
  if (differ(({ notes }) => notes?.referenceDigest) || differ(({ notes }) => notes?.referenceStamp?.split(":")[0]))
    throw refuse(`the reference answer of ${path} is not the same`);
  const isVouchedFor = [a, b].every(({ notes }) => notes?.digest !== undefined) || a.verdict === "INVALID";
  if (!isVouchedFor && differ(({ modified }) => modified))
    throw new SolvepoolError(
      `${folders[0]} and ${folders[1]} had different copies of ${path}, and nothing shows that they are the same; run both with --shard 1/1, which keeps a checksum of each instance`,
    );
}

/** Notes which shards each solver has. */
export class Coverage {
  private readonly parts: (Listed & { isFinished: boolean })[] = [];
  /** For each variant's key: its solver, and the parts that have it. */
  private readonly variants = new Map<string, { solver: string; parts: number[] }>();

  add({ folder, shard, record }: Part): void {
    const part = this.parts.push({ folder, shard, isFinished: record.finished }) - 1;
    for (const spec of record.variants)
      getOrAdd(this.variants, spec.key, () => ({ solver: baseSolverLabel(spec), parts: [] })).parts.push(part);
  }

  /** Names the shards that have instances which no finished part has. Undefined if there are none. */
  describeLack(unreadable: string[]): string | undefined {
    const groups = [...groupBy(this.variants.values(), ({ parts }) => `${parts}`).values()];
    const sentences = groups.flatMap((variants) => {
      const parts = variants[0].parts.map((part) => this.parts[part]);
      const { total } = parts[0].shard;
      const places = (shard: Pick<Listed["shard"], "index" | "count">): number[] =>
        range(shardSize({ ...shard, total })).map((instance) => placeInSet(shard, instance));
      // 0 stands for a missing instance, 1 for one of an unfinished part, and 2 for one that is done.
      const states = new Uint8Array(total);
      for (const { shard, isFinished } of parts)
        for (const place of places(shard)) states[place] = Math.max(states[place], isFinished ? 2 : 1);
      const count = Math.max(...parts.map(({ shard }) => shard.count));
      const missing = range(count).flatMap((at) =>
        places({ index: at + 1, count }).some((place) => states[place] === 0) ? `${at + 1}/${count}` : [],
      );
      const unfinished = parts
        .filter(({ shard }) => places(shard).some((place) => states[place] === 1))
        .map(({ folder, shard }) => `${shard.index}/${shard.count} (${folder})`);
      const scope =
        groups.length > 1 ? ` for ${listedBriefly([...new Set(variants.map(({ solver }) => solver))])}` : "";
      const counts = [...new Set(parts.map(({ shard }) => shard.count))];
      const mixed = counts.length > 1 && missing.length > 0 ? [`The parts are shards of ${listed(counts)}.`] : [];
      return Object.entries({ missing, unfinished })
        .flatMap(([state, names]) => (names.length > 0 ? `${describeShards(names, state)}${scope}.` : []))
        .concat(mixed);
    });
    if (unreadable.length > 0) sentences.push(`The journal of ${listedBriefly(unreadable)} has no run.`);
    return sentences.length > 0 ? sentences.join(" ") : undefined;
  }
}
