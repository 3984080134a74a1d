// Results gathered by problem and solver, and within those by size and by group.
import { getOrAdd, groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, STANDING_METRICS, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../journal/record.ts";
import { ascending, mean, medianOfCounts, penaltyMs, quantile, variance } from "../stats/describe.ts";
import { metricsOf } from "./columns.ts";
import type { MetricStatistics, Statistics } from "./types.ts";

/** The results that agree in problem, solver, size and group. */
export interface Bucket {
  problem: string;
  solver: number;
  n: number | undefined;
  group: string;
  /** In the order of VERDICTS. */
  counts: number[];
  /** Of the successful results, each with its task. */
  times: number[];
  tasks: number[];
  metrics: Map<string, number[]>;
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

  /** The tasks of the slowest successes. */
  slowest(count: number): number[] {
    const fromMs = this.times[Math.max(this.times.length - count, 0)];
    const found: [ms: number, task: number][] = [];
    for (const { times, tasks } of this.buckets) {
      for (let at = 0; at < times.length; at++) if (times[at] >= fromMs) found.push([times[at], tasks[at]]);
    }
    return found
      .sort(([a], [b]) => b - a)
      .slice(0, count)
      .map(([, task]) => task);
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

  private metricStatistics(name: string): MetricStatistics {
    const values = ascending(this.buckets.flatMap(({ metrics }) => metrics.get(name) ?? []));
    const count = values.length;
    const [min, median, p95, p99, max] = [0, 0.5, 0.95, 0.99, 1].map((share) =>
      count > 0 ? quantile(values, share) : null,
    );
    const [total, average] = count > 0 ? [sum(values), mean(values)] : [null, null];
    return {
      count,
      total,
      mean: average,
      stddev: count > 1 ? Math.sqrt(variance(values)) : null,
      min,
      median,
      p95,
      p99,
      max,
    };
  }

  statistics(timeoutMs: number, metrics: string[] = []): Statistics {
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
      par2Ms:
        times.length + faults > 0 ? ((totalMs ?? 0) + penaltyMs(timeoutMs) * faults) / (times.length + faults) : null,
      ...(metrics.length > 0 && {
        metrics: Object.fromEntries(metrics.map((name) => [name, this.metricStatistics(name)])),
      }),
    };
  }
}

/** The metrics that get statistics. */
export function summarisedMetrics(record: RunRecord): string[] {
  const objective = record.plan.objective?.name ?? "";
  return [...metricsOf(record), ...(STANDING_METRICS.includes(objective) ? [objective] : [])];
}

export interface Series {
  problem: string;
  /** The solver's index and label. With seeds, the index of the first. */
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

  add({ instance, solver, problem, n, verdict, solveMs, extras }: Result): void {
    const group = this.record.groupOf(instance);
    let bucket = this.recent[solver + 1];
    if (!bucket || bucket.n !== n || bucket.problem !== problem || bucket.group !== group) {
      bucket = this.bucketOf(problem, solver, n, group);
    }
    bucket.counts[VERDICTS.indexOf(verdict)]++;
    if (!isSuccess(verdict) || solveMs === undefined) return;
    bucket.times.push(solveMs);
    bucket.tasks.push(this.record.results.taskOf(instance, solver));
    for (const name in extras?.metrics) {
      const isWanted = !STANDING_METRICS.includes(name) || name === this.record.plan.objective?.name;
      if (isWanted) getOrAdd(bucket.metrics, name, () => []).push(extras.metrics[name]);
    }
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
      solver: this.record.variantOf(solver),
      n,
      group,
      counts: VERDICTS.map(() => 0),
      times: [],
      tasks: [],
      metrics: new Map(),
    });
    const bucket = getOrAdd(this.buckets, `${this.record.variantOf(solver)}\0${problem}\0${n}\0${group}`, create);
    this.recent[solver + 1] = bucket;
    return bucket;
  }
}
