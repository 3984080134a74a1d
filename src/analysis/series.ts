// Groups a run's results for statistics. One pass puts them into buckets by problem, variant, size and group. A slice
// is any set of buckets, and a series is the slice of one variant on one problem.

import { getOrAdd, groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { GAP, NO_VARIANT } from "../core/result.ts";
import { isSolverFault, isSuccess, RESOURCE_METRICS, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { mean, medianOfCounts, quantile, sortedAscending, variance } from "../stats/describe.ts";
import { extraMetricNames } from "./task-results.ts";
import type { MetricStatistics, Statistics } from "./types.ts";

/** The results that agree in problem, variant, size and group. */
export interface Bucket {
  problem: string;
  variant: number;
  n: number | undefined;
  group: string;
  /** The number of results with each verdict, in the order of VERDICTS. */
  counts: number[];
  /** The rows of the successful results in the record's table. */
  rows: number[];
}

function describe(sorted: Float64Array): MetricStatistics {
  const count = sorted.length;
  const [min, median, p95, p99, max] = [0, 0.5, 0.95, 0.99, 1].map((share) =>
    count > 0 ? quantile(sorted, share) : null,
  );
  const total = count > 0 ? mean(sorted) * count : null;
  const stddev = count > 1 ? Math.sqrt(variance(sorted)) : null;
  return { count, total, mean: total === null ? null : total / count, stddev, min, median, p95, p99, max };
}

export function countVerdicts(buckets: Bucket[]): Record<Verdict, number> {
  return Object.fromEntries(
    VERDICTS.map((verdict, at) => [verdict, sum(buckets.map(({ counts }) => counts[at]))]),
  ) as Record<Verdict, number>;
}

export class Slice {
  // These are cached, since several reports ask for them and each takes a pass over the results.
  private sorted: Float64Array | undefined;
  private ranked: Float64Array | undefined;
  private timeStatistics: MetricStatistics | undefined;
  private sizes: [number | undefined, Slice][] | undefined;
  private groups: [string, Slice][] | undefined;

  constructor(
    readonly buckets: Bucket[],
    private readonly record: RunRecord,
  ) {}

  /** The times of the successful results, in ascending order. */
  get times(): Float64Array {
    if (this.sorted) return this.sorted;
    const rowTimes = this.record.reportedTimes();
    const sorted = new Float64Array(sum(this.buckets.map(({ rows }) => rows.length)));
    let count = 0;
    for (const { rows } of this.buckets) for (let at = 0; at < rows.length; at++) sorted[count++] = rowTimes[rows[at]];
    // Times are not negative, so their bits are in the same order, and integers are sorted twice as fast.
    new BigUint64Array(sorted.buffer).sort();
    this.sorted = sorted;
    return sorted;
  }

  /** The times by which the successful results are ranked, in ascending order: processor times under `--cpu-limit`. */
  get rankedTimes(): Float64Array {
    const { record } = this;
    if (!record.isRankedByCpu) return this.times;
    this.ranked ??= sortedAscending(
      this.buckets.flatMap(({ rows }) => rows.map((row) => record.rankedMs(record.reportedResult(row)))),
    );
    return this.ranked;
  }

  get verdicts(): Record<Verdict, number> {
    return countVerdicts(this.buckets);
  }

  /** A metric's values, from the successful results that have one. */
  metricValues(metric: string): number[] {
    const { record } = this;
    return this.buckets.flatMap(({ rows }) =>
      rows.flatMap((row) => record.measuredValue(record.results.read(row), metric) ?? []),
    );
  }

  /** The mean gap to the best known values, or undefined if no task has a gap. */
  get meanGap(): number | undefined {
    const gaps = this.record.hasGaps ? this.metricValues(GAP) : [];
    return gaps.length > 0 ? mean(gaps) : undefined;
  }

  splitBy<Key>(bucketKey: (bucket: Bucket) => Key): [Key, Slice][] {
    const parts = [...groupBy(this.buckets, bucketKey)];
    // A slice that does not split keeps its sorted times.
    return parts.map(([key, buckets]) => [key, parts.length === 1 ? this : new Slice(buckets, this.record)]);
  }

  bySize(): [number | undefined, Slice][] {
    this.sizes ??= this.splitBy(({ n }) => n).sort(([a = Number.MAX_VALUE], [b = Number.MAX_VALUE]) => a - b);
    return this.sizes;
  }

  /** The slices by size that fit on logarithmic axes: n is positive, and at least one task was solved. */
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
    this.timeStatistics ??= describe(this.times);
    const { count, total, mean, stddev, min, median, p95, p99, max } = this.timeStatistics;
    const penalties = faults * this.record.penaltyMs;
    const rankedTotal = this.rankedTimes === this.times ? (total ?? 0) : sum(this.rankedTimes);
    const metricStatistics = metrics.map((name) => [name, describe(sortedAscending(this.metricValues(name)))]);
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
      ...(metrics.length > 0 && { metrics: Object.fromEntries(metricStatistics) }),
    };
  }
}

/** The metrics that get statistics. */
export function summarisedMetrics(record: RunRecord): string[] {
  const objective = record.plan.objective?.name ?? "";
  return [
    ...extraMetricNames(record),
    ...(RESOURCE_METRICS.includes(objective) ? [objective] : []),
    ...(record.hasGaps ? [GAP] : []),
  ];
}

/** The results of one variant on one problem. */
export interface Series {
  problem: string;
  variant: number;
  /** The variant's label. */
  solver: string;
  slice: Slice;
}

const SUCCESSES = VERDICTS.map(isSuccess);

function fillBuckets(record: RunRecord, includes?: (task: { instance: number }) => boolean): Iterable<Bucket> {
  const { rowCount, columns, problems } = record.results;
  const buckets = new Map<string, Bucket>();
  // Most rows go into the same bucket as their variant's previous row. Index 0 is for NO_VARIANT.
  const recent = new Array<Bucket | undefined>(record.variants.length + 1).fill(undefined);
  const findBucket = (variant: number, problem: string, n: number | undefined, group: string): Bucket =>
    getOrAdd(buckets, `${variant}\0${problem}\0${n}\0${group}`, () => {
      return { problem, variant, n, group, counts: new Array(VERDICTS.length).fill(0), rows: [] };
    });
  for (let row = 0; row < rowCount; row++) {
    const instance = columns.instance[row];
    if (instance < 0 || (includes && !includes({ instance }))) continue;
    const variant = columns.variant[row];
    const problem = problems[columns.problem[row]];
    const n = Number.isNaN(columns.n[row]) ? undefined : columns.n[row];
    const group = record.instanceGroup(instance);
    let bucket = recent[variant + 1];
    if (!bucket || bucket.n !== n || bucket.problem !== problem || bucket.group !== group)
      recent[variant + 1] = bucket = findBucket(variant, problem, n, group);
    bucket.counts[columns.verdict[row]]++;
    if (SUCCESSES[columns.verdict[row]] && columns.solveMs[row] >= 0) bucket.rows.push(row);
  }
  return buckets.values();
}

/** Returns the series by problem, and then by variant, with invalid instances last. `includes` picks the instances. */
export function buildSeries(record: RunRecord, includes?: (task: { instance: number }) => boolean): Series[] {
  const rank = (variant: number): number => (variant === NO_VARIANT ? Number.MAX_VALUE : variant);
  return [...groupBy(fillBuckets(record, includes), ({ variant, problem }) => `${variant}\0${problem}`).values()]
    .map((buckets) => {
      const [{ problem, variant }] = buckets;
      return { problem, variant, solver: record.variantLabel(variant), slice: new Slice(buckets, record) };
    })
    .sort((a, b) => naturalOrder(a.problem, b.problem) || rank(a.variant) - rank(b.variant));
}

/** Groups the series by problem, and leaves out those of invalid instances. */
export const seriesByProblem = (series: Series[]): Map<string, Series[]> =>
  groupBy(
    series.filter(({ variant }) => variant !== NO_VARIANT),
    ({ problem }) => problem,
  );
