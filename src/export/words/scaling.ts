import type { Growth } from "../../analysis/scaling.ts";
import { evenSteps } from "../../core/lists.ts";
import { counted, grouped, said } from "../../core/words.ts";
import { quantile } from "../../stats/describe.ts";
import { type Estimate, intervalAround } from "../../stats/intervals.ts";
import { FEWEST_SIZES, LEAST_SPREAD } from "../../stats/scaling.ts";
import type { Scaling } from "../types.ts";
import { formatExponent, formatTime } from "./figures.ts";
import { type Column, SOLVER, type Table, tableOf } from "./tables.ts";

const OVERTAKINGS_NAMED = 6;
const SIZES_SHOWN = 5;

const showsGrowth = (fit: Estimate): boolean => intervalAround(fit)[0] > 0;

function noteOn({ fit, sizes, isPooled, groupsLeftOut, isPartial, overtakings }: Growth): string {
  if (fit === "disqualified") return fit;
  if (fit === "too few sizes") return `${fit}: ${counted(sizes.length, "size")}, and a fit needs ${FEWEST_SIZES}`;
  if (fit === "too close")
    return `the sizes are too close: ${sizes[0]} to ${sizes.at(-1)}, and a fit needs a factor of ${LEAST_SPREAD}`;
  const notes = said(
    !showsGrowth(fit) && "no growth is shown",
    isPooled && "no group has enough sizes, so groups are pooled, and their differences count as growth",
    groupsLeftOut > 0 && `leaves out ${counted(groupsLeftOut, "group")} with too few sizes`,
    isPartial && "covers only the instances that it solved",
    ...overtakings
      .slice(0, OVERTAKINGS_NAMED)
      .map(({ rival, n, group }) => `overtakes ${rival} at n ≈ ${Math.round(n)}${group ? ` in ${group}` : ""}`),
    overtakings.length > OVERTAKINGS_NAMED && counted(overtakings.length - OVERTAKINGS_NAMED, "more overtaking"),
  );
  return notes.join("; ");
}

export function scalingOf(growth: Growth): Scaling {
  const { problem, solver, sizes, fit } = growth;
  const [exponent = null, ciLow = null, ciHigh = null] =
    typeof fit !== "string" && showsGrowth(fit) ? [fit.value, ...intervalAround(fit)] : [];
  return { problem, solver, sizes: sizes.length, exponent, ciLow, ciHigh, note: noteOn(growth) };
}

/** Of one problem. */
export function scalingTable(growth: Growth[]): Table {
  const rows = growth.map(scalingOf);
  const bySize = new Map(growth.map(({ solver, slice }) => [solver, new Map(slice.timedSizes())]));
  const sizes = [...new Set(rows.flatMap(({ solver }) => [...(bySize.get(solver)?.keys() ?? [])]))].sort(
    (a, b) => a - b,
  );
  const medianAt = (n: number): Column<Scaling> => [
    `>n = ${grouped(n)}`,
    ({ solver }) => {
      const times = bySize.get(solver)?.get(n)?.times;
      return times ? formatTime(quantile(times, 0.5)) : "";
    },
  ];
  return {
    caption: `Median time by n, on ${rows[0].problem}:`,
    ...tableOf(rows, [
      SOLVER,
      ...evenSteps(sizes.length, SIZES_SHOWN).map((at) => medianAt(sizes[at])),
      ["time grows as", formatExponent],
      ["note", ({ note }) => note],
    ]),
    notes: said(sizes.length > SIZES_SHOWN && "by-size.csv has the other sizes too."),
  };
}
