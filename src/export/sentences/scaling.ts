// The growth of a solver's time with n, as `--json` and scaling.csv give it.

import type { Growth } from "../../analysis/scaling.ts";
import { compact, counted } from "../../core/words.ts";
import { confidenceInterval, type Estimate } from "../../stats/intervals.ts";
import { MIN_SIZE_RATIO, MIN_SIZES } from "../../stats/scaling.ts";
import type { Scaling } from "../types.ts";

const OVERTAKINGS_NAMED = 6;

const showsGrowth = (fit: Estimate): boolean => confidenceInterval(fit)[0] > 0;

function growthNote({ fit, sizes, isPooled, groupsLeftOut, isPartial, overtakings }: Growth): string {
  if (fit === "disqualified") return fit;
  if (fit === "too few sizes") return `${fit}: ${counted(sizes.length, "size")}, and a fit needs ${MIN_SIZES}`;
  if (fit === "too close")
    return `the sizes are too close: ${sizes[0]} to ${sizes.at(-1)}, and a fit needs a factor of ${MIN_SIZE_RATIO}`;
  const notes = compact(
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

export function scalingRow(growth: Growth): Scaling {
  const { problem, solver, sizes, fit } = growth;
  const [exponent = null, ciLow = null, ciHigh = null] =
    typeof fit !== "string" && showsGrowth(fit) ? [fit.value, ...confidenceInterval(fit)] : [];
  return { problem, solver, sizes: sizes.length, exponent, ciLow, ciHigh, note: growthNote(growth) };
}
