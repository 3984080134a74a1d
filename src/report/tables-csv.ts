// The CSV files of statistics.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { tryTo } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { VERDICTS } from "../core/verdict.ts";
import { hasSeeds } from "../engine/protocol.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { type CsvCell, csvLines, exact, writeCsv } from "./csv.ts";
import { type Series, type Slice, summarisedMetrics } from "./series.ts";
import type { BenchFindings, Comparison, Ranking } from "./types.ts";

/** UNSOLVED has a column after the last, in the runs that can have it. */
const COUNTED = VERDICTS.filter((verdict) => verdict !== "UNSOLVED");

const STATS =
  `instances,${COUNTED.join(",").toLowerCase()},n_min,n_median,n_max,` +
  "total_ms,mean_ms,stddev_ms,min_ms,median_ms,p95_ms,p99_ms,max_ms,par2_ms";

const METRIC_STATS = ["count", "total", "mean", "stddev", "min", "median", "p95", "p99", "max"] as const;

const RANKING_FILE = "ranking.csv";

export function writeStatisticsCsvs(folder: string, record: RunRecord, series: Series[]): void {
  const metrics = summarisedMetrics(record);
  const hasResults = record.plan.patterns?.result !== undefined;
  const heading = [
    STATS,
    ...(hasResults ? ["unsolved"] : []),
    ...metrics.flatMap((name) => METRIC_STATS.map((figure) => `${name}_${figure}`)),
  ].join(",");
  const cellsOf = (slice: Slice): CsvCell[] => {
    const stats = slice.statistics(record.plan.limits.timeoutMs, metrics);
    return [
      ...[stats.instances, ...COUNTED.map((verdict) => stats.verdicts[verdict]), stats.nMin, stats.nMedian, stats.nMax],
      ...[
        stats.totalMs,
        stats.meanMs,
        stats.stddevMs,
        stats.minMs,
        stats.medianMs,
        stats.p95Ms,
        stats.p99Ms,
        stats.maxMs,
        stats.par2Ms,
      ],
      ...(hasResults ? [stats.verdicts.UNSOLVED] : []),
      ...metrics.flatMap((name) => METRIC_STATS.map((figure) => exact(stats.metrics?.[name][figure]))),
    ];
  };
  const split = (partsOf: (slice: Slice) => [CsvCell, Slice][]): CsvCell[][] =>
    series.flatMap(({ problem, solver, slice }) =>
      partsOf(slice).map(([key, part]) => [problem, solver, key, ...cellsOf(part)]),
    );
  const whole = series.map(({ problem, solver, slice }) => [problem, solver, ...cellsOf(slice)]);
  writeCsv(join(folder, "summary.csv"), `problem,solver,${heading}`, whole);
  writeCsv(
    join(folder, "by-size.csv"),
    `problem,solver,n,${heading}`,
    split((slice) => slice.bySize()),
  );
  writeCsv(
    join(folder, "by-group.csv"),
    `problem,solver,group,${heading}`,
    split((slice) => slice.byGroup()),
  );
}

export function writeRankingCsv(folder: string, ranking: Ranking | undefined): void {
  const path = join(folder, RANKING_FILE);
  const header = "problem,solver,rank,tasks,solved,only_solver,par2_ms,mean,relative,best_on,conclusion";
  // An earlier invocation may have had one.
  if (!ranking && textOf(path).startsWith(header)) tryTo(`remove ${path}`, () => rmSync(path));
  if (!ranking) return;
  const rows = ranking.rows.map((row) => [
    ...[row.problem, row.solver, row.rank, row.tasks, row.solved, row.onlySolver, row.par2Ms],
    ...[exact(row.mean), exact(row.relative), row.bestOn, row.conclusion],
  ]);
  writeCsv(path, header, rows);
}

export function writeComparisonCsv(folder: string, comparisons: Comparison[]): void {
  writeCsv(
    join(folder, "comparison.csv"),
    "problem,group,solver,baseline,instances,speedup,ci_low,ci_high,conclusion",
    comparisons.map((row) => [
      row.problem,
      row.group,
      row.solver,
      row.baseline,
      row.instances,
      row.speedup,
      row.ciLow,
      row.ciHigh,
      row.conclusion,
    ]),
  );
}

export function writeBenchCsvs(folder: string, record: RunRecord, { comparisons, scaling }: BenchFindings): void {
  writeComparisonCsv(folder, comparisons);
  writeCsv(
    join(folder, "scaling.csv"),
    "problem,solver,sizes,exponent,ci_low,ci_high,note",
    scaling.map((row) => [row.problem, row.solver, row.sizes, row.exponent, row.ciLow, row.ciHigh, row.note]),
  );
  writeWhole(join(folder, "samples.csv"), (append) => {
    const seeded = hasSeeds(record.plan);
    append(`instance,solver,round,solve_ms${seeded ? ",seed" : ""}\n`);
    for (const rows of record.samples.rows) {
      append(
        csvLines(
          rows.map(([instance, solver, round, ns]) => [
            record.instances[instance],
            record.labelOf(solver),
            round,
            ns / 1e6,
            ...(seeded ? [record.plan.solvers[solver].seed] : []),
          ]),
        ),
      );
    }
  });
}
