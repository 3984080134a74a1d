// Results gathered by problem and solver, and within those by size and by group.
import { getOrAdd, groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../journal/record.ts";
import { mean, medianOfCounts, quantile, variance } from "../stats/describe.ts";
import type { Statistics } from "./types.ts";

/** The results that agree in problem, solver, size and group. */
export interface Bucket {
  problem: string;
  solver: number;
  n: number | undefined;
  group: string;
  /** In the order of VERDICTS. */
  counts: number[];
  /** Of the successful results, each with its instance. */
  times: number[];
  instances: number[];
}

export class Slice {
  readonly buckets: Bucket[];
  // Several reports ask for these, and each takes a pass over the times.
  private sorted: Float64Array | undefined;
  private sizes: [number | undefined, Slice][] | undefined;
  private groups: [string, Slice][] | undefined;
  private moments: { meanMs: number; stddevMs: number } | undefined;

  constructor(buckets: Bucket[]) {
    this.buckets = buckets;
  }

  /** Of the successful results, ascending. */
  get times(): Float64Array {
    if (!this.sorted) {
      this.sorted = new Float64Array(sum(this.buckets.map(({ times }) => times.length)));
      let at = 0;
      for (const { times } of this.buckets) {
        this.sorted.set(times, at);
        at += times.length;
      }
      // Times are not negative, so their bits are in the same order, and integers are sorted twice as fast.
      new BigUint64Array(this.sorted.buffer).sort();
    }
    return this.sorted;
  }

  get verdicts(): Record<Verdict, number> {
    const counts = VERDICTS.map((verdict, index) => [verdict, sum(this.buckets.map(({ counts }) => counts[index]))]);
    return Object.fromEntries(counts);
  }

  /** The instances of the slowest successes, of a slice that has one solver. */
  slowest(count: number): number[] {
    const fromMs = this.times[Math.max(this.times.length - count, 0)];
    const found: [ms: number, instance: number][] = [];
    for (const { times, instances } of this.buckets) {
      for (let at = 0; at < times.length; at++) if (times[at] >= fromMs) found.push([times[at], instances[at]]);
    }
    return found
      .sort(([a], [b]) => b - a)
      .slice(0, count)
      .map(([, instance]) => instance);
  }

  splitBy<Key>(keyOf: (bucket: Bucket) => Key): [Key, Slice][] {
    const parts = [...groupBy(this.buckets, keyOf)];
    // A slice that does not split keeps its sorted times.
    return parts.map(([key, buckets]) => [key, parts.length === 1 ? this : new Slice(buckets)]);
  }

  bySize(): [number | undefined, Slice][] {
    this.sizes ??= this.splitBy(({ n }) => n).sort(([a = Number.MAX_VALUE], [b = Number.MAX_VALUE]) => a - b);
    return this.sizes;
  }

  byGroup(): [string, Slice][] {
    this.groups ??= this.splitBy(({ group }) => group).sort(([a], [b]) => naturalOrder(a, b));
    return this.groups;
  }

  statistics(timeoutMs: number): Statistics {
    const { times, verdicts } = this;
    const sizes = new Map<number, number>();
    for (const { n, counts } of this.buckets) if (n !== undefined) sizes.set(n, (sizes.get(n) ?? 0) + sum(counts));
    const ordered = [...sizes.keys()].sort((a, b) => a - b);
    const faults = sum(VERDICTS.filter(isSolverFault).map((verdict) => verdicts[verdict]));
    this.moments ??= { meanMs: mean(times), stddevMs: Math.sqrt(variance(times)) };
    const totalMs = times.length > 0 ? this.moments.meanMs * times.length : null;
    const at = (share: number): number | null => (times.length > 0 ? quantile(times, share) : null);
    return {
      instances: sum(Object.values(verdicts)),
      verdicts,
      nMin: ordered[0] ?? null,
      nMedian: ordered.length > 0 ? medianOfCounts(sizes) : null,
      nMax: ordered.at(-1) ?? null,
      totalMs,
      meanMs: totalMs === null ? null : totalMs / times.length,
      stddevMs: times.length > 1 ? this.moments.stddevMs : null,
      minMs: at(0),
      medianMs: at(0.5),
      p95Ms: at(0.95),
      p99Ms: at(0.99),
      maxMs: at(1),
      par2Ms: times.length + faults > 0 ? ((totalMs ?? 0) + 2 * timeoutMs * faults) / (times.length + faults) : null,
    };
  }
}

export interface Series {
  problem: string;
  /** The solver's index and label. */
  index: number;
  solver: string;
  slice: Slice;
}

export class SeriesGatherer {
  private readonly record: RunRecord;
  private readonly buckets = new Map<string, Bucket>();
  /** For each solver, after NO_SOLVER. */
  private readonly recent: (Bucket | undefined)[] = [];

  constructor(record: RunRecord) {
    this.record = record;
  }

  add({ instance, solver, problem, n, verdict, solveMs }: Result): void {
    const group = this.record.groupOf(instance);
    let bucket = this.recent[solver + 1];
    if (!bucket || bucket.n !== n || bucket.problem !== problem || bucket.group !== group) {
      bucket = this.bucketOf(problem, solver, n, group);
    }
    bucket.counts[VERDICTS.indexOf(verdict)]++;
    if (!isSuccess(verdict) || solveMs === undefined) return;
    bucket.times.push(solveMs);
    bucket.instances.push(instance);
  }

  series(): Series[] {
    const rank = (index: number): number => (index < 0 ? Number.MAX_VALUE : index);
    return [...groupBy(this.buckets.values(), ({ solver, problem }) => `${solver}\0${problem}`).values()]
      .map((own) => ({
        problem: own[0].problem,
        index: own[0].solver,
        solver: this.record.labelOf(own[0].solver),
        slice: new Slice(own),
      }))
      .sort((a, b) => naturalOrder(a.problem, b.problem) || rank(a.index) - rank(b.index));
  }

  private bucketOf(problem: string, solver: number, n: number | undefined, group: string): Bucket {
    const create = (): Bucket => ({
      problem,
      solver,
      n,
      group,
      counts: VERDICTS.map(() => 0),
      times: [],
      instances: [],
    });
    const bucket = getOrAdd(this.buckets, `${solver}\0${problem}\0${n}\0${group}`, create);
    this.recent[solver + 1] = bucket;
    return bucket;
  }
}
