// How each solver's time grows with n. Groups differ in their constants, so sizes are compared only within a group.

import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { mean, meanLog } from "../stats/describe.ts";
import type { Estimate } from "../stats/intervals.ts";
import { crossingOf, fitExponent, type NoFit, type SizedTime, whyNoFit } from "../stats/scaling.ts";
import type { Changes } from "./changes.ts";
import { sureSign } from "./contrast.ts";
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
function overtakings(
  changes: Changes,
  [entrant, own]: [Entrant, Curves],
  [rival, other]: [Entrant, Curves],
): Growth["overtakings"] {
  const lengths = [...own.byGroup.values()].map(({ length }) => length);
  const isPooled = lengths.every((length) => length === own.pooled.length) || lengths.every((length) => length === 1);
  const curves: [string | undefined, SizedTime[]][] = isPooled ? [[undefined, own.pooled]] : [...own.byGroup];
  return curves.flatMap(([group, curve]) => {
    const crossing = crossingOf(curve, group === undefined ? other.pooled : (other.byGroup.get(group) ?? []));
    const signAt = (size: number): number => {
      const keeps = ({ n, problem, instance }: Result): boolean =>
        n === size &&
        problem === entrant.problem &&
        (group === undefined || changes.record.groupOf(instance) === group);
      return sureSign(changes.between(rival.variant, entrant.variant, keeps).time, curves.length * curve.length);
    };
    const isShown = crossing && signAt(crossing.behindAt) < 0 && signAt(crossing.aheadAt) > 0;
    return isShown ? { rival: rival.solver, n: crossing.n, group } : [];
  });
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

export function growthOf(changes: Changes, entrants: Entrant[]): Growth[] {
  const curves = entrants.map((entrant) => curvesOf(changes.record, entrant));
  return entrants.map((entrant, at) => {
    const own = growthAlong(entrant, curves[at], entrant.timed.length < entrant.results.length);
    const fit = entrant.disqualified ? "disqualified" : own.fit;
    const rivals = typeof fit === "string" ? [] : [...entrants.keys()].filter((other) => other !== at);
    return {
      ...own,
      fit,
      overtakings: rivals.flatMap((other) =>
        overtakings(changes, [entrant, curves[at]], [entrants[other], curves[other]]),
      ),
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
