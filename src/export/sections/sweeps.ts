// What the ranking goes by, against each parameter that was swept. A line joins the variants that differ only in it.

import {
  buildInstanceColumns,
  type InstanceCell,
  instanceCell,
  instancesWithResults,
} from "../../analysis/by-instance.ts";
import { rankedMeasure } from "../../analysis/measures.ts";
import type { Series } from "../../analysis/series.ts";
import { ALL_GROUPS, type RankingRow } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { isDecimal } from "../../core/numbers.ts";
import { withParameterLabel } from "../../plan/sweep.ts";
import { quantile, sortedAscending } from "../../stats/describe.ts";
import { ratioToBest } from "../../stats/ranking.ts";
import { type ColumnSpec, type Range, type Span, type Table, table } from "../document/document.ts";
import type { RunView } from "../report.ts";
import { ABOUT_GAP, ABOUT_RELATIVE, SERIES, SOLVED, speedupCell, speedupIntervalCell } from "./columns.ts";

const MOST_LINES = 12;

/** By label, the middle half of each variant's instances, with their scales taken out. The first series is the winner's. */
function middleHalves({ record, standings }: RunView, series: Series[], winner: RankingRow): Map<string, Range | null> {
  const columns = buildInstanceColumns(record, series, [rankedMeasure(record).name]);
  const best = standings?.values?.best;
  const time = (cell: InstanceCell): number => (typeof cell === "number" ? cell : record.penaltyMs);
  const figure = (cell: InstanceCell, instance: number): number => {
    if (best) return typeof cell === "number" ? ratioToBest(cell, best[instance]) : 0;
    return (time(cell) / time(instanceCell(columns[0], instance))) * (winner.par2Ms ?? Number.NaN);
  };
  return new Map(
    columns.map((column, index) => {
      const figures = sortedAscending(
        instancesWithResults([column]).map((instance) => figure(instanceCell(column, instance), instance)),
      );
      const [low, high] = [quantile(figures, 0.25), quantile(figures, 0.75)];
      return [series[index].solver, Number.isFinite(low + high) ? { low, high } : null];
    }),
  );
}

/** The columns of the figure that the ranking goes by, and of its bar. */
function rankedColumns(run: RunView, series: Series[], winner: RankingRow): ColumnSpec<RankingRow>[] {
  if (run.standings?.isBySpeedup) {
    const overall = run.report.comparisons?.filter(
      ({ problem, group }) => problem === winner.problem && group === ALL_GROUPS,
    );
    const comparison = (row: RankingRow) => overall?.find(({ solver }) => solver === row.solver);
    return [
      ["speed-up", "ratio", (row) => speedupCell(comparison(row)), { role: "y", note: "Higher is better." }],
      [
        "95% interval",
        "ratio",
        (row) => speedupIntervalCell(comparison(row)),
        { role: "range", note: "A bar is the 95% interval." },
      ],
    ];
  }
  const halves = middleHalves(run, series, winner);
  const bar = "A bar spans the middle half of the instances";
  return run.standings?.objective
    ? [
        [
          "relative",
          "relative",
          ({ relative }) => relative,
          { role: "y", note: `${ABOUT_RELATIVE} Higher is better.` },
        ],
        ["middle half", "relative", ({ solver }) => halves.get(solver), { role: "range", note: `${bar}.` }],
      ]
    : [
        ["PAR-2", "time", ({ par2Ms }) => par2Ms, { role: "y", note: "Lower is better." }],
        [
          "middle half",
          "time",
          ({ solver }) => halves.get(solver),
          { role: "range", note: `${bar}, each scaled by the winner's time on it.` },
        ],
      ];
}

function marks({ conclusion, solved, tasks }: RankingRow): Span[] | null {
  const all: Span[] = [];
  if (conclusion === "best") all.push({ text: "first in the ranking", tone: "good" });
  if (solved < tasks) all.push({ text: "did not solve every task", tone: "bad" });
  return all.length > 0 ? all : null;
}

/** `series` are those of one problem that the page has room for, in the order of the ranking. */
export function sweepCharts(run: RunView, series: Series[]): (Table | undefined)[] {
  const { plan, variants } = run.record;
  // The last row of a ranking is the virtual best.
  const ranking = run.standings?.rankings.find(({ problem }) => problem === series[0].problem)?.rows.slice(0, -1) ?? [];
  if (!plan.params || ranking.length < 2) return [];
  const specs = new Map(variants.map((spec) => [spec.label, spec]));
  const measures = [
    rankedColumns(run, series, ranking[0]),
    [
      [
        "mean gap",
        "gap",
        ({ gapPct }) => gapPct,
        { role: "y", note: `${ABOUT_GAP} Lower is better.` },
      ] satisfies ColumnSpec<RankingRow>,
    ],
  ];
  return plan.params.flatMap((parameter) => {
    const values = [...new Set(variants.flatMap(({ params }) => params?.[parameter] ?? []))];
    const isNumeric = values.every(isDecimal);
    const all = ranking.flatMap((row, place) => {
      const { params: { [parameter]: value, ...others } = {}, variantOf = row.solver } = specs.get(row.solver) ?? {};
      return value === undefined
        ? []
        : { ...row, place, value, line: withParameterLabel({ label: variantOf }, others).label };
    });
    // The rows are by rank, so the lines are in the order of their best points.
    const lines = [
      ...groupBy(
        all.filter(({ place }) => place < series.length),
        ({ line }) => line,
      ).values(),
    ];
    const rows = lines.slice(0, MOST_LINES).flat();
    if (values.length < 2) return [];
    const shown = values.filter((value) => rows.some((row) => row.value === value));
    return measures.map((figures) =>
      table(
        rows,
        [
          SERIES,
          [
            parameter,
            isNumeric ? "value" : "text",
            ({ value }) => ({ value: isNumeric ? Number(value) : shown.indexOf(value), text: value }),
            { role: "x" },
          ],
          ...figures,
          SOLVED,
          ["line", "name", ({ line }) => line, { role: "line" }],
          ["mark", "status", marks, { role: "mark" }],
        ],
        {
          title: `${figures[0][0]} against ${parameter}`,
          total: all.length,
          source: "ranking.csv",
          sample: "the best variants on the best lines",
          plot: { shape: "lines", file: "parameters.svg" },
        },
      ),
    );
  });
}
