// The start of a merged run: what one invocation would have begun with, had it done the work of all the parts.

import { VERSION } from "../../core/build.generated.ts";
import { groupBy } from "../../core/lists.ts";
import { OPTIONS } from "../../core/option-table.ts";
import { type CommandOptions, flagName, type Request, type SolverChoice, withOverrides } from "../../core/options.ts";
import { baseSolverLabel, type VariantSpec } from "../../engine/protocol.ts";
import { patternOptions, solverChoice } from "../../export/replay.ts";
import { FORMAT_VERSION } from "../../journal/format.ts";
import { partsDifferError } from "../../plan/part-checker.ts";
import { digestTables } from "../../plan/shard.ts";
import type { BestValues, RunStart } from "../../record/entries.ts";

/** A part's start, with the merged run's number for each of its instances. */
export interface PlacedStart {
  folder: string;
  start: RunStart;
  findInstance(instance: number): number | undefined;
}

const distinct = <T>(values: T[]): T[] => [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];

/** The value of the parts that have one. Throws if they differ in it. */
function findShared<Value>(
  parts: PlacedStart[],
  name: string,
  read: (start: RunStart) => Value | undefined,
): Value | undefined {
  const [first, ...others] = parts.filter(({ start }) => read(start) !== undefined);
  const other = others.find(({ start }) => read(start) !== read(first.start));
  if (!other) return first && read(first.start);
  throw partsDifferError(
    first.folder,
    other.folder,
    `${name}: the first has ${read(first.start)}, and the second ${read(other.start)}`,
  );
}

/** The entries of `solvers` that ask for these variants, so that a bare `--resume` runs them all. */
function describeSolvers(variants: VariantSpec[]): SolverChoice[] {
  const today = variants.filter(({ revision }) => !revision);
  return [...groupBy(today, baseSolverLabel)].map(([label, all]) => {
    const [spec] = all;
    const params = Object.keys(spec.params ?? {}).map((name) => [
      name,
      distinct(all.flatMap(({ params }) => params?.[name] ?? [])),
    ]);
    return {
      ...solverChoice(spec),
      ...(spec.kind === "program" && spec.settings),
      ...(spec.patterns && patternOptions(spec.patterns)),
      ...(params.length > 0 && { params: Object.fromEntries(params) }),
      label,
    };
  });
}

/** `variants` is given if the parts have different solvers. */
export function mergeStarts(
  parts: PlacedStart[],
  instances: number,
  variants: VariantSpec[] | undefined,
  { failSlower, failWorse }: CommandOptions<"merge">,
): RunStart {
  const starts = parts.map(({ start }) => start);
  const [first] = starts;
  const gate = (key: "failSlower" | "failWorse"): string | number | undefined =>
    findShared(parts, flagName(OPTIONS[key]), ({ request, settled }) => settled?.[key] ?? request[key]);
  const gates = { failSlower: failSlower ?? gate("failSlower"), failWorse: failWorse ?? gate("failWorse") };
  findShared(parts, "their features", (start) => `the digest ${(start.shard?.tables ?? digestTables(start)).features}`);
  const asWhole = <Options extends Partial<Request>>(options: Options): Options =>
    ({
      ...withOverrides<Partial<Request>>(options, gates),
      ...(variants && { params: undefined }),
      shard: undefined,
    }) as Options;
  const best = new Map<number, BestValues[0]>();
  const features = first.features?.map(({ name }) => ({ name, values: new Array(instances).fill(null) }));
  for (const { start, findInstance } of parts) {
    for (const [own, ...value] of start.best ?? [])
      best.set(findInstance(own) ?? -1, [findInstance(own) ?? -1, ...value]);
    for (const [at, { values }] of start.features?.entries() ?? [])
      for (const [own, value] of values.entries())
        if (features && findInstance(own) !== undefined) features[at].values[findInstance(own) as number] = value;
  }
  best.delete(-1);
  const params = distinct(starts.flatMap((start) => start.plan.params ?? []));
  const assumedSame = distinct(starts.flatMap((start) => start.assumedSame ?? []));
  const commits = distinct(starts.map(({ git }) => [git?.commit, git?.dirty]));
  return {
    ...first,
    format: FORMAT_VERSION,
    version: VERSION,
    startedAt: new Date().toISOString(),
    readFrom: Math.min(...starts.map(({ readFrom = 0 }) => readFrom)),
    earlierCommandLines: distinct(starts.map(({ commandLine }) => commandLine)).filter(({ length }) => length > 0),
    request: {
      ...asWhole(first.request),
      ...(variants && { solvers: describeSolvers(variants) }),
      // A bare `--resume` reads the batch file again, and must then override that file's shard.
      ...(first.settled?.shard && !first.request.shard && { shard: "1/1" }),
    },
    settled: first.settled && asWhole(first.settled),
    plan: { ...first.plan, params: params.length > 0 ? params : undefined },
    instances,
    best: first.best && [...best.values()].sort(([a], [b]) => a - b),
    features,
    git: commits.length === 1 ? first.git : undefined,
    assumedSame: assumedSame.length > 0 ? assumedSame : undefined,
    warnings: distinct(starts.flatMap(({ warnings }) => warnings)),
    shard: undefined,
    submission: undefined,
    resumed: undefined,
  };
}
