// The CSV files of statistics. A column is named for the field that it holds.
import { type Slice, summarisedMetrics } from "../../analysis/series.ts";
import type { Comparison } from "../../analysis/types.ts";
import { VERDICTS } from "../../core/verdict.ts";
import type { RunRecord } from "../../record/record.ts";
import type { RunView } from "../report.ts";
import type { BreakdownRow, Ranking, Scaling } from "../types.ts";
import { type CsvCell, computed, csvLines, exact, numberOrText, ratio } from "./cells.ts";

const FIGURES = [
  ...["nMin", "nMedian", "nMax", "totalMs", "meanMs", "stddevMs"],
  ...["minMs", "medianMs", "p95Ms", "p99Ms", "maxMs", "par2Ms"],
] as const;

const METRIC_FIGURES = ["count", "total", "mean", "stddev", "min", "median", "p95", "p99", "max"] as const;

const columnName = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A CSV file with a column for each of these fields of the rows. */
export function fieldsCsv<Field extends string>(fields: readonly Field[], rows: Record<Field, CsvCell>[]): string {
  return csvLines([fields.map(columnName), ...rows.map((row) => fields.map((field) => row[field]))]);
}

/** summary.csv has a row for each series. With `by`, there is a row for each of its sizes or groups. */
export function statisticsCsv({ record, series }: RunView, by?: "n" | "group"): string {
  const metrics = summarisedMetrics(record);
  const heading = [
    ...["problem", "solver", ...(by ? [by] : []), "instances"],
    ...[...VERDICTS, ...FIGURES.map(columnName)].map((name) => name.toLowerCase()),
    ...metrics.flatMap((name) => METRIC_FIGURES.map((figure) => `${name}_${figure}`)),
  ];
  const statisticCells = (slice: Slice): CsvCell[] => {
    const stats = slice.statistics(metrics);
    return [
      stats.instances,
      ...VERDICTS.map((verdict) => stats.verdicts[verdict]),
      ...FIGURES.map((figure) => stats[figure]),
      ...metrics.flatMap((name) =>
        METRIC_FIGURES.map((figure) =>
          (figure === "min" || figure === "max" ? exact : computed)(stats.metrics?.[name][figure]),
        ),
      ),
    ];
  };
  const rows = series.flatMap(({ problem, solver, slice }) => {
    if (!by) return [[problem, solver, ...statisticCells(slice)]];
    return (by === "n" ? slice.bySize() : slice.byGroup()).map(([key, part]) => [
      problem,
      solver,
      key,
      ...statisticCells(part),
    ]);
  });
  return csvLines([heading, ...rows]);
}

export function rankingCsv({ rows }: Pick<Ranking, "rows">): string {
  const gap = rows.some(({ gapPct }) => gapPct !== undefined) ? (["gapPct"] as const) : [];
  return fieldsCsv(
    [
      ...(["problem", "solver", "rank", "tasks", "solved", "onlySolver", "par2Ms", "mean", "relative"] as const),
      ...(["bestOn", "conclusion", "reason", "sgmMs", "pValue", ...gap] as const),
    ],
    rows.map(({ reason, mean, relative, pValue, gapPct, ...row }) => ({
      ...{ ...row, reason, mean: exact(mean), relative: exact(relative), gapPct: exact(gapPct) },
      pValue: exact(pValue && Number(pValue.toPrecision(6))),
    })),
  );
}

export function comparisonCsv(rows: Comparison[]): string {
  return fieldsCsv(
    ["problem", "group", "solver", "baseline", "instances", "speedup", "ciLow", "ciHigh", "conclusion"],
    rows.map((row) => ({ ...row, speedup: ratio(row.speedup), ciLow: ratio(row.ciLow), ciHigh: ratio(row.ciHigh) })),
  );
}

export const BREAKDOWN_FILE = "by-feature.csv";

export function breakdownCsv(rows: BreakdownRow[]): string {
  return fieldsCsv(
    [
      ...([
        "feature",
        "value",
        "solver",
        "instances",
        "problem",
        "tasks",
        "solved",
        "par2Ms",
        "mean",
        "relative",
      ] as const),
      ...(["baseline", "measure", "change", "isShare", "ciLow", "ciHigh", "conclusion"] as const),
    ],
    rows.map((row) => ({
      ...row,
      value: numberOrText(row.value),
      mean: exact(row.mean),
      relative: exact(row.relative),
      change: exact(row.change),
      ciLow: exact(row.ciLow),
      ciHigh: exact(row.ciHigh),
    })),
  );
}

export function scalingCsv(rows: Scaling[]): string {
  return fieldsCsv(["problem", "solver", "sizes", "exponent", "ciLow", "ciHigh", "note"], rows);
}

export function* samplesCsv(record: RunRecord): Generator<string> {
  const width = record.plan.seeds ? 5 : 4;
  yield csvLines([["instance", "solver", "round", "solve_ms", "seed"].slice(0, width)]);
  for (const samples of record.samples.rows) {
    const rows = samples.map(([instance, variant, round, ns, seed]) =>
      [record.instances[instance], record.variantLabel(variant), round, ns / 1e6, seed].slice(0, width),
    );
    yield csvLines(rows);
  }
}
