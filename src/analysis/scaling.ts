// How each solver's time grows with n. Groups differ in their constants, so sizes are compared only within a group.

import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { mean } from "../stats/describe.ts";
import type { Estimate } from "../stats/intervals.ts";
import { fitExponent, type NoFit, overtakingSize, type SizedTime, whyNoFit } from "../stats/scaling.ts";
import { meanLog } from "../stats/speedup.ts";
import type { Series, Slice } from "./series.ts";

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
  /** The results in the groups that are not left out. */
  slice: Slice;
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

function growthAlong({ problem, solver, slice }: Series, { pooled, byGroup }: Curves, isPartial: boolean): Growth {
  const fitting = [...byGroup.values()].filter((curve) => !whyNoFit(curve));
  const isPooled = fitting.length === 0;
  const isFitted = (group: string): boolean => isPooled || !whyNoFit(byGroup.get(group) ?? []);
  const parts = new Map(slice.splitBy(({ group }) => isFitted(group)));
  return {
    ...{ problem, solver, isPooled, isPartial, sizes: pooled.map(({ n }) => n), overtakings: [] },
    fit: fitExponent(...(isPooled ? [pooled] : fitting)),
    groupsLeftOut: isPooled ? 0 : byGroup.size - fitting.length,
    slice: parts.get(true) ?? slice,
  };
}

export function growthOf(record: RunRecord, entrants: Entrant[]): Growth[] {
  const curves = entrants.map((entrant) => curvesOf(record, entrant));
  return entrants.map((entrant, at) => {
    const own = growthAlong(entrant, curves[at], entrant.timed.length < entrant.results.length);
    const fit = entrant.disqualified ? "disqualified" : own.fit;
    const rivals = typeof fit === "string" ? [] : [...entrants.keys()].filter((other) => other !== at);
    return {
      ...own,
      fit,
      overtakings: rivals.flatMap((other) => overtakings(curves[at], curves[other], entrants[other].solver)),
    };
  });
}

const curveThrough = (slice: Slice): SizedTime[] =>
  slice.timedSizes().map(([n, { times }]) => ({ n, logMs: meanLog(times) }));

/** Of one problem in a plain run, if any solver has the sizes. Single times are no evidence that one overtakes another. */
export function growthOfSingleTimes(series: Series[]): Growth[] {
  if (series.every(({ slice }) => whyNoFit(slice.timedSizes().map(([n]) => ({ n }))))) return [];
  return series.map((own) => {
    const { slice } = own;
    const groups = slice.byGroup().filter(([, part]) => part.timedSizes().length > 0);
    const curves = {
      pooled: curveThrough(slice),
      byGroup: new Map(groups.map(([group, part]) => [group, curveThrough(part)])),
    };
    return growthAlong(own, curves, slice.times.length < sum(Object.values(slice.verdicts)));
  });
}
