// What the ranking goes by, against each parameter that was swept.

import { cellOf, columnsOf, type InstanceCell, instancesIn } from "../../../analysis/by-instance.ts";
import { rankedMeasureOf } from "../../../analysis/measures.ts";
import { byProblem } from "../../../analysis/series.ts";
import { ALL_GROUPS, type RankingRow } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { grouped, shortened } from "../../../core/words.ts";
import { withValuesNamed } from "../../../plan/variants.ts";
import { ascending, quantile } from "../../../stats/describe.ts";
import { ratioToBest } from "../../../stats/ranking.ts";
import type { RunView } from "../../report.ts";
import type { Sweep, SweepPoint } from "../page/data.ts";
import { fitting, inTurns } from "./room.ts";

const MOST_LINES = 12;

/** By label, the middle half of each variant's instances, with their scales taken out. */
function spreadsOf({ record, standings, series: all }: RunView, [winner]: RankingRow[]): Map<string, number[]> {
  const series = byProblem(all).get(winner.problem) ?? [];
  const columns = columnsOf(record, series, [rankedMeasureOf(record).name]);
  const first = columns[series.findIndex(({ solver }) => solver === winner.solver)];
  const best = standings?.values?.best;
  const timeOf = (cell: InstanceCell): number => (typeof cell === "number" ? cell : record.penaltyMs);
  const figureOf = (cell: InstanceCell, at: number): number => {
    if (best) return typeof cell === "number" ? ratioToBest(cell, best[at]) : 0;
    return (timeOf(cell) / timeOf(cellOf(first, at))) * (winner.par2Ms ?? Number.NaN);
  };
  return new Map(
    columns.map((column, own) => {
      const figures = ascending(instancesIn([column]).map((at) => figureOf(cellOf(column, at), at)));
      return [series[own].solver, [0.25, 0.75].map((share) => quantile(figures, share))];
    }),
  );
}

export function sweepsOf(run: RunView, problem: string, bytes: number): Sweep[] {
  const [
    {
      plan: { params = [] },
      variants,
    },
    { ranking, comparisons },
  ] = [run.record, run.report];
  const specs = new Map(variants.map((spec) => [spec.label, spec]));
  const rows = ranking?.rows.filter((row) => row.problem === problem) ?? [];
  const measure = ranking?.objective ? "relative" : run.standings?.isBySpeedup ? "speed-up" : "PAR-2";
  if (params.length === 0 || rows.length === 0) return [];
  const overall = comparisons?.filter((row) => row.problem === problem && row.group === ALL_GROUPS) ?? [];
  const speedups = new Map(overall.map((row) => [row.solver, row.speedup]));
  const spreads =
    measure === "speed-up"
      ? new Map(overall.map(({ solver, ciLow, ciHigh }) => [solver, [ciLow ?? Number.NaN, ciHigh ?? Number.NaN]]))
      : spreadsOf(run, rows);
  return params.flatMap((parameter) => {
    const values = [...new Set(variants.flatMap((spec) => spec.params?.[parameter] ?? []))];
    const all = rows.flatMap(({ solver, conclusion, relative, par2Ms, gapPct, solved, tasks }): SweepPoint[] => {
      const { params: { [parameter]: value, ...others } = {}, variantOf = solver } = specs.get(solver) ?? {};
      if (value === undefined) return [];
      const line = shortened(withValuesNamed({ label: variantOf }, others).label, 200);
      const figure = { relative, "speed-up": speedups.get(solver) ?? null, "PAR-2": par2Ms }[measure];
      const ends = spreads.get(solver);
      const spread = ends?.every(Number.isFinite) ? ends.map((end) => Number(end.toPrecision(6))) : undefined;
      return [
        {
          solver: line,
          value,
          figure,
          spread,
          isWinner: conclusion === "best" || undefined,
          gap: gapPct,
          solved,
          tasks,
        },
      ];
    });
    // The rows are by rank, so a line's place is that of its best point.
    const lines = [...groupBy(all, ({ solver }) => solver).values()];
    const points = fitting(inTurns(lines.slice(0, MOST_LINES)), bytes / params.length);
    const shown = new Set(points.map(({ value }) => value));
    const note = `Of ${grouped(all.length)} variants, the ${grouped(points.length)} on the best lines are shown; ranking.csv has them all.`;
    if (values.length < 2 || points.length === 0) return [];
    return {
      parameter,
      measure,
      values: values.filter((value) => shown.has(value)),
      points,
      note: points.length < all.length ? note : undefined,
    };
  });
}
