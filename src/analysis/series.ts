// Results gathered by problem and variant, and within those by size and by group.

import { GAP } from "../core/column-names.ts";
import { getOrAdd, groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { NO_VARIANT } from "../core/result.ts";
import { isSolverFault, isSuccess, STANDING_METRICS, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { ascending, mean, medianOfCounts, quantile, variance } from "../stats/describe.ts";
import { metricsOf } from "./task-results.ts";
import type { MetricStatistics, Statistics } from "./types.ts";

/** The results that agree in problem, variant, size and group. */
export interface Bucket {
  problem: string;
  variant: number;
  n: number | undefined;
  group: string;
  /** In the order of VERDICTS. */
  counts: number[];
  /** Of the successful results. */
  rows: number[];
}

function describe(sorted: Float64Array): MetricStatistics {
  const count = sorted.length;
  const [min, median, p95, p99, max] = [0, 0.5, 0.95, 0.99, 1].map((share) =>
    count > 0 ? quantile(sorted, share) : null,
  );
  const [total, stddev] = [count > 0 ? mean(sorted) * count : null, count > 1 ? Math.sqrt(variance(sorted)) : null];
  return { count, total, mean: total === null ? null : total / count, stddev, min, median, p95, p99, max };
}

export function verdictsOf(buckets: Bucket[]): Record<Verdict, number> {
  return Object.fromEntries(
    VERDICTS.map((verdict, at) => [verdict, sum(buckets.map(({ counts }) => counts[at]))]),
  ) as Record<Verdict, number>;
}

export class Slice {
  // Several reports ask for these, and each takes a pass over the times.
  private sorted: Float64Array | undefined;
  private ranked: Float64Array | undefined;
  private ofTimes: MetricStatistics | undefined;
  private sizes: [number | undefined, Slice][] | undefined;
  private groups: [string, Slice][] | undefined;

  constructor(
    readonly buckets: Bucket[],
    private readonly record: RunRecord,
  ) {}

  /** Of the successful results, ascending. */
  get times(): Float64Array {
    if (this.sorted) return this.sorted;
    const [all, sorted] = [
      this.record.reportedTimes(),
      new Float64Array(sum(this.buckets.map(({ rows }) => rows.length))),
    ];
    let count = 0;
    for (const { rows } of this.buckets) for (let at = 0; at < rows.length; at++) sorted[count++] = all[rows[at]];
    // Times are not negative, so their bits are in the same order, and integers are sorted twice as fast.
    new BigUint64Array(sorted.buffer).sort();
    this.sorted = sorted;
    return sorted;
  }

  /** Likewise the times by which they are ranked. */
  get rankedTimes(): Float64Array {
    const { record } = this;
    if (!record.isRankedByCpu) return this.times;
    this.ranked ??= ascending(
      this.buckets.flatMap(({ rows }) => rows.map((row) => record.rankedMs(record.reported(row)))),
    );
    return this.ranked;
  }

  get verdicts(): Record<Verdict, number> {
    return verdictsOf(this.buckets);
  }

  /** Of the successful results that have it. */
  valuesOf(metric: string): number[] {
    const { record } = this;
    return this.buckets.flatMap(({ rows }) =>
      rows.flatMap((row) => record.measured(record.results.read(row), metric) ?? []),
    );
  }

  /** Undefined without a task that has a gap to a best known value. */
  get meanGap(): number | undefined {
    const gaps = this.record.hasGaps ? this.valuesOf(GAP) : [];
    return gaps.length > 0 ? mean(gaps) : undefined;
  }

  /** The rows of the slowest successes. */
  slowest(count: number): number[] {
    const [all, fromMs] = [this.record.reportedTimes(), this.times[Math.max(this.times.length - count, 0)]];
    const slow: number[] = [];
    for (const { rows } of this.buckets)
      for (let at = 0; at < rows.length; at++) if (all[rows[at]] >= fromMs) slow.push(rows[at]);
    return slow.sort((a, b) => all[b] - all[a] || this.record.results.inOrder(a, b)).slice(0, count);
  }

  splitBy<Key>(keyOf: (bucket: Bucket) => Key): [Key, Slice][] {
    const parts = [...groupBy(this.buckets, keyOf)];
    // A slice that does not split keeps its sorted times.
    return parts.map(([key, buckets]) => [key, parts.length === 1 ? this : new Slice(buckets, this.record)]);
  }

  bySize(): [number | undefined, Slice][] {
    this.sizes ??= this.splitBy(({ n }) => n).sort(([a = Number.MAX_VALUE], [b = Number.MAX_VALUE]) => a - b);
    return this.sizes;
  }

  /** Those that a logarithmic axis can hold, and at which a task was solved. */
  timedSizes(): [number, Slice][] {
    return this.bySize().filter((part): part is [number, Slice] => (part[0] ?? 0) > 0 && part[1].times.length > 0);
  }

  byGroup(): [string, Slice][] {
    this.groups ??= this.splitBy(({ group }) => group).sort(([a], [b]) => naturalOrder(a, b));
    return this.groups;
  }

  statistics(metrics: string[] = []): Statistics {
    const { verdicts } = this;
    const sizes = new Map<number, number>();
    for (const { n, counts } of this.buckets) if (n !== undefined) sizes.set(n, (sizes.get(n) ?? 0) + sum(counts));
    const ordered = [...sizes.keys()].sort((a, b) => a - b);
    const faults = sum(VERDICTS.filter(isSolverFault).map((verdict) => verdicts[verdict]));
    this.ofTimes ??= describe(this.times);
    const { count, total, mean, stddev, min, median, p95, p99, max } = this.ofTimes;
    const penalties = faults * this.record.penaltyMs;
    const rankedTotal = this.rankedTimes === this.times ? (total ?? 0) : sum(this.rankedTimes);
    const ofMetrics = metrics.map((name) => [name, describe(ascending(this.valuesOf(name)))]);
    return {
      instances: sum(Object.values(verdicts)),
      verdicts,
      nMin: ordered[0] ?? null,
      nMedian: ordered.length > 0 ? medianOfCounts(sizes) : null,
      nMax: ordered.at(-1) ?? null,
      totalMs: total,
      meanMs: mean,
      stddevMs: stddev,
      minMs: min,
      medianMs: median,
      p95Ms: p95,
      p99Ms: p99,
      maxMs: max,
      par2Ms: count + faults > 0 ? (rankedTotal + penalties) / (count + faults) : null,
      ...(metrics.length > 0 && { metrics: Object.fromEntries(ofMetrics) }),
    };
  }
}

/** The metrics that get statistics. */
export function summarisedMetrics(record: RunRecord): string[] {
  const objective = record.plan.objective?.name ?? "";
  return [
    ...metricsOf(record),
    ...(STANDING_METRICS.includes(objective) ? [objective] : []),
    ...(record.hasGaps ? [GAP] : []),
  ];
}

export interface Series {
  problem: string;
  /** The variant's index and label. */
  variant: number;
  solver: string;
  slice: Slice;
}

const SUCCESSES = VERDICTS.map(isSuccess);

function bucketsOf(record: RunRecord, takes?: (task: { instance: number }) => boolean): Iterable<Bucket> {
  const { rows, columns, problems } = record.results;
  const buckets = new Map<string, Bucket>();
  // For each variant, after NO_VARIANT. Most rows belong with the one before.
  const recent = new Array<Bucket | undefined>(record.variants.length + 1).fill(undefined);
  const bucketOf = (variant: number, problem: string, n: number | undefined, group: string): Bucket =>
    getOrAdd(buckets, `${variant}\0${problem}\0${n}\0${group}`, () => {
      return { problem, variant, n, group, counts: new Array(VERDICTS.length).fill(0), rows: [] };
    });
  for (let row = 0; row < rows; row++) {
    const instance = columns.instance[row];
    if (instance < 0 || (takes && !takes({ instance }))) continue;
    const variant = columns.variant[row];
    const problem = problems[columns.problem[row]];
    const n = Number.isNaN(columns.n[row]) ? undefined : columns.n[row];
    const group = record.groupOf(instance);
    let bucket = recent[variant + 1];
    if (!bucket || bucket.n !== n || bucket.problem !== problem || bucket.group !== group)
      recent[variant + 1] = bucket = bucketOf(variant, problem, n, group);
    bucket.counts[columns.verdict[row]]++;
    if (SUCCESSES[columns.verdict[row]] && columns.solveMs[row] >= 0) bucket.rows.push(row);
  }
  return buckets.values();
}

export function seriesOf(record: RunRecord, takes?: (task: { instance: number }) => boolean): Series[] {
  const rank = (variant: number): number => (variant === NO_VARIANT ? Number.MAX_VALUE : variant);
  return [...groupBy(bucketsOf(record, takes), ({ variant, problem }) => `${variant}\0${problem}`).values()]
    .map((buckets) => {
      const [{ problem, variant }] = buckets;
      return { problem, variant, solver: record.labelOf(variant), slice: new Slice(buckets, record) };
    })
    .sort((a, b) => naturalOrder(a.problem, b.problem) || rank(a.variant) - rank(b.variant));
}

/** Less the series of invalid instances. */
export const byProblem = (series: Series[]): Map<string, Series[]> =>
  groupBy(
    series.filter(({ variant }) => variant !== NO_VARIANT),
    ({ problem }) => problem,
  );
