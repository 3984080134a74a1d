// The CSV files of statistics.
import { join } from "node:path";
import { VERDICTS } from "../core/verdict.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { type CsvCell, csvLines, writeCsv } from "./csv.ts";
import type { Series, Slice } from "./series.ts";
import type { BenchFindings, Comparison } from "./types.ts";

const STATS =
  `instances,${VERDICTS.join(",").toLowerCase()},n_min,n_median,n_max,` +
  "total_ms,mean_ms,stddev_ms,min_ms,median_ms,p95_ms,p99_ms,max_ms,par2_ms";

export function writeStatisticsCsvs(folder: string, series: Series[], timeoutMs: number): void {
  const cellsOf = (slice: Slice): CsvCell[] => {
    const stats = slice.statistics(timeoutMs);
    const counts = [stats.instances, ...VERDICTS.map((verdict) => stats.verdicts[verdict])];
    const spread = [stats.minMs, stats.medianMs, stats.p95Ms, stats.p99Ms, stats.maxMs];
    return [
      ...counts,
      stats.nMin,
      stats.nMedian,
      stats.nMax,
      stats.totalMs,
      stats.meanMs,
      stats.stddevMs,
      ...spread,
      stats.par2Ms,
    ];
  };
  const split = (partsOf: (slice: Slice) => [CsvCell, Slice][]): CsvCell[][] =>
    series.flatMap(({ problem, solver, slice }) =>
      partsOf(slice).map(([key, part]) => [problem, solver, key, ...cellsOf(part)]),
    );
  const whole = series.map(({ problem, solver, slice }) => [problem, solver, ...cellsOf(slice)]);
  writeCsv(join(folder, "summary.csv"), `problem,solver,${STATS}`, whole);
  writeCsv(
    join(folder, "by-size.csv"),
    `problem,solver,n,${STATS}`,
    split((slice) => slice.bySize()),
  );
  writeCsv(
    join(folder, "by-group.csv"),
    `problem,solver,group,${STATS}`,
    split((slice) => slice.byGroup()),
  );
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
    append("instance,solver,round,solve_ms\n");
    for (const rows of record.samples.rows) {
      append(
        csvLines(
          rows.map(([instance, solver, round, ns]) => [
            record.instances[instance],
            record.labelOf(solver),
            round,
            ns / 1e6,
          ]),
        ),
      );
    }
  });
}
