// How each solver's time grows with n. Groups differ in their constants, so sizes are compared only within a group.
import { groupBy } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { counted } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import { mean } from "../stats/describe.ts";
import { fitExponent, overtakingSize, type SizedTime, whyNoFit } from "../stats/scaling.ts";
import type { Entrant } from "./entrants.ts";
import type { Scaling } from "./types.ts";

interface Curves {
  pooled: SizedTime[];
  byGroup: Map<string, SizedTime[]>;
}

const OVERTAKINGS_NAMED = 6;

function curvesOf(record: RunRecord, { timed, disqualified }: Entrant): Curves {
  const curveOf = (tasks: Result[]): SizedTime[] =>
    [...groupBy(tasks, ({ n = 0 }) => n)]
      .map(([n, own]) => ({ n, logMs: mean(record.samples.logTimes(own)) }))
      .sort((a, b) => a.n - b.n);
  const usable = disqualified ? [] : timed.filter(({ n = 0 }) => n > 0);
  const groups = [...groupBy(usable, ({ instance }) => record.groupOf(instance))];
  return { pooled: curveOf(usable), byGroup: new Map(groups.map(([group, tasks]) => [group, curveOf(tasks)])) };
}

/** Where every group has every size, or none has several, one curve says it all. */
function overtakings(own: Curves, rival: Curves, name: string): string[] {
  const lengths = [...own.byGroup.values()].map(({ length }) => length);
  const isPooled = lengths.every((length) => length === own.pooled.length) || lengths.every((length) => length === 1);
  const places = isPooled
    ? [{ place: "", n: overtakingSize(own.pooled, rival.pooled) }]
    : [...own.byGroup].map(([group, curve]) => ({
        place: ` in ${group}`,
        n: overtakingSize(curve, rival.byGroup.get(group) ?? []),
      }));
  return places.flatMap(({ place, n }) => (n === undefined ? [] : `overtakes ${name} at n ≈ ${Math.round(n)}${place}`));
}

export function scalingOf(record: RunRecord, entrants: Entrant[]): Scaling[] {
  const curves = entrants.map((entrant) => curvesOf(record, entrant));
  return entrants.map(({ problem, solver, disqualified, remembers, results, timed }, at): Scaling => {
    const { pooled, byGroup } = curves[at];
    const names = { problem, solver, sizes: pooled.length };
    const fitting = [...byGroup.values()].filter((curve) => !whyNoFit(curve));
    const reason = disqualified ? "disqualified" : remembers && "it remembers its answers";
    const fit = reason ? { declined: reason } : fitExponent(...(fitting.length > 0 ? fitting : [pooled]));
    if ("declined" in fit) return { ...names, exponent: null, ciLow: null, ciHigh: null, note: fit.declined };
    const passed = entrants.flatMap((rival, other) =>
      other === at ? [] : overtakings(curves[at], curves[other], rival.solver),
    );
    const notes = [
      fitting.length === 0 && "no group has enough sizes, so groups are pooled, and their differences count as growth",
      fitting.length > 0 &&
        fitting.length < byGroup.size &&
        `leaves out ${counted(byGroup.size - fitting.length, "group")} with too few sizes`,
      timed.length < results.length && "covers only the instances that it solved",
      ...passed.slice(0, OVERTAKINGS_NAMED),
      passed.length > OVERTAKINGS_NAMED && counted(passed.length - OVERTAKINGS_NAMED, "more overtaking"),
    ];
    const [ciLow = null, ciHigh = null] = fit.interval ?? [];
    return { ...names, exponent: fit.value, ciLow, ciHigh, note: notes.filter(Boolean).join("; ") };
  });
}
