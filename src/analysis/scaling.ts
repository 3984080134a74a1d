// How each solver's time grows with n. Groups differ in their constants, so sizes are compared only within a group.

import { groupBy } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { mean } from "../stats/describe.ts";
import type { Estimate } from "../stats/intervals.ts";
import { fitExponent, type NoFit, overtakingSize, type SizedTime, whyNoFit } from "../stats/scaling.ts";
import type { Series } from "./series.ts";

interface Curves {
  pooled: SizedTime[];
  byGroup: Map<string, SizedTime[]>;
}

/** A variant on one problem. */
export interface Entrant extends Series {
  disqualified: boolean;
  results: Result[];
  /** The tasks that were timed in every epoch. */
  timed: Result[];
}

export interface Growth {
  problem: string;
  solver: string;
  sizes: number[];
  /** The exponent, or why there is none. */
  fit: Estimate | NoFit | "disqualified";
  /** No group has enough sizes by itself. */
  isPooled: boolean;
  groupsLeftOut: number;
  /** Some of its tasks were not timed. */
  isPartial: boolean;
  overtakings: { rival: string; n: number; group?: string }[];
}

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
function overtakings(own: Curves, rival: Curves, name: string): Growth["overtakings"] {
  const lengths = [...own.byGroup.values()].map(({ length }) => length);
  const isPooled = lengths.every((length) => length === own.pooled.length) || lengths.every((length) => length === 1);
  const places = isPooled
    ? [{ group: undefined, n: overtakingSize(own.pooled, rival.pooled) }]
    : [...own.byGroup].map(([group, curve]) => ({
        group,
        n: overtakingSize(curve, rival.byGroup.get(group) ?? []),
      }));
  return places.flatMap(({ group, n }) => (n === undefined ? [] : { rival: name, n, group }));
}

export function growthOf(record: RunRecord, entrants: Entrant[]): Growth[] {
  const curves = entrants.map((entrant) => curvesOf(record, entrant));
  return entrants.map(({ problem, solver, disqualified, results, timed }, at) => {
    const { pooled, byGroup } = curves[at];
    const fitting = [...byGroup.values()].filter((curve) => !whyNoFit(curve));
    const isPooled = fitting.length === 0;
    const fit = disqualified ? "disqualified" : fitExponent(...(isPooled ? [pooled] : fitting));
    const rivals = typeof fit === "string" ? [] : [...entrants.keys()].filter((other) => other !== at);
    return {
      ...{ problem, solver, fit, isPooled, sizes: pooled.map(({ n }) => n) },
      groupsLeftOut: isPooled ? 0 : byGroup.size - fitting.length,
      isPartial: timed.length < results.length,
      overtakings: rivals.flatMap((other) => overtakings(curves[at], curves[other], entrants[other].solver)),
    };
  });
}
