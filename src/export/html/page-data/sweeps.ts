// What the ranking goes by, against each parameter that was swept.

import { ALL_GROUPS } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { grouped, shortened } from "../../../core/words.ts";
import { withValuesNamed } from "../../../plan/variants.ts";
import type { RunRecord } from "../../../record/record.ts";
import type { Report } from "../../types.ts";
import type { Sweep, SweepPoint } from "../page/data.ts";
import { fitting, inTurns } from "./room.ts";

const MOST_LINES = 12;

export function sweepsOf(
  { plan: { params = [] }, variants }: RunRecord,
  problem: string,
  { ranking, comparisons }: Report,
  bytes: number,
): Sweep[] {
  const specs = new Map(variants.map((spec) => [spec.label, spec]));
  const rows = ranking?.rows.filter((row) => row.problem === problem) ?? [];
  const measure = ranking?.objective ? "relative" : comparisons ? "speed-up" : "PAR-2";
  const speedups = new Map(
    comparisons?.flatMap((row) =>
      row.problem === problem && row.group === ALL_GROUPS ? [[row.solver, row.speedup]] : [],
    ),
  );
  return params.flatMap((parameter) => {
    const values = [...new Set(variants.flatMap((spec) => spec.params?.[parameter] ?? []))];
    const all = rows.flatMap(({ solver, relative, par2Ms, gapPct, solved, tasks }): SweepPoint[] => {
      const { params: { [parameter]: value, ...others } = {}, variantOf = solver } = specs.get(solver) ?? {};
      if (value === undefined) return [];
      const line = shortened(withValuesNamed({ label: variantOf }, others).label, 200);
      const figure = { relative, "speed-up": speedups.get(solver) ?? null, "PAR-2": par2Ms }[measure];
      return [{ solver: line, value, figure, gap: gapPct, solved, tasks }];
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
