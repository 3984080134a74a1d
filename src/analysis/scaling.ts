// How each solver's time grows with n. Groups differ in their constants, so sizes are compared only within a group.

import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { mean, meanLog } from "../stats/describe.ts";
import type { Estimate } from "../stats/intervals.ts";
import { findCrossing, fitExponent, type NoFit, type SizedTime, whyNoFit } from "../stats/scaling.ts";
import type { VariantComparer } from "./changes.ts";
import { significantSign } from "./contrast.ts";
import type { Series, Slice } from "./series.ts";

/** A solver's time at each size: over all groups, and within each group. */
interface Curves {
  pooled: SizedTime[];
  byGroup: Map<string, SizedTime[]>;
}

/** A variant's series in a benchmark, with its results. */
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
  /** No group has enough sizes by itself, so the exponent is fitted to all groups together. */
  isPooled: boolean;
  groupsLeftOut: number;
  /** The results in the groups that are not left out. */
  slice: Slice;
  /** Some of the solver's tasks were not timed. */
  isPartial: boolean;
  /** The sizes from which this solver is faster than a rival that it trails at smaller sizes. */
  overtakings: { rival: string; n: number; group?: string }[];
}

function benchmarkCurves(record: RunRecord, { timed, disqualified }: Entrant): Curves {
  const toCurve = (tasks: Result[]): SizedTime[] =>
    [...groupBy(tasks, ({ n = 0 }) => n)]
      .map(([n, sameSize]) => ({ n, logMs: mean(record.speeds.logTimes(sameSize)) }))
      .sort((a, b) => a.n - b.n);
  const usable = disqualified ? [] : timed.filter(({ n = 0 }) => n > 0);
  const groups = [...groupBy(usable, ({ instance }) => record.instanceGroup(instance))];
  return { pooled: toCurve(usable), byGroup: new Map(groups.map(([group, tasks]) => [group, toCurve(tasks)])) };
}

/** Finds where the entrant's curves cross the rival's, with a significant difference on both sides of the crossing. */
function findOvertakings(
  comparer: VariantComparer,
  [entrant, entrantCurves]: [Entrant, Curves],
  [rival, rivalCurves]: [Entrant, Curves],
): Growth["overtakings"] {
  const { pooled, byGroup } = entrantCurves;
  const lengths = [...byGroup.values()].map(({ length }) => length);
  // One pooled curve is enough if every group has every size, or if no group has more than one size.
  const isPooled = lengths.every((length) => length === pooled.length) || lengths.every((length) => length === 1);
  const curves: [string | undefined, SizedTime[]][] = isPooled ? [[undefined, pooled]] : [...byGroup];
  return curves.flatMap(([group, curve]) => {
    const rivalCurve = group === undefined ? rivalCurves.pooled : (rivalCurves.byGroup.get(group) ?? []);
    const crossing = findCrossing(curve, rivalCurve);
    const signAt = (size: number): number => {
      const includes = ({ n, problem, instance }: Result): boolean =>
        n === size &&
        problem === entrant.problem &&
        (group === undefined || comparer.record.instanceGroup(instance) === group);
      return significantSign(
        comparer.between(rival.variant, entrant.variant, includes).time,
        curves.length * curve.length,
      );
    };
    const isShown = crossing && signAt(crossing.behindAt) < 0 && signAt(crossing.aheadAt) > 0;
    return isShown ? { rival: rival.solver, n: crossing.n, group } : [];
  });
}

function fitGrowth({ problem, solver, slice }: Series, { pooled, byGroup }: Curves, isPartial: boolean): Growth {
  const fitting = [...byGroup.values()].filter((curve) => !whyNoFit(curve));
  const isPooled = fitting.length === 0;
  const isFitted = (group: string): boolean => isPooled || !whyNoFit(byGroup.get(group) ?? []);
  const parts = new Map(slice.splitBy(({ group }) => isFitted(group)));
  return {
    problem,
    solver,
    isPooled,
    isPartial,
    sizes: pooled.map(({ n }) => n),
    overtakings: [],
    fit: fitExponent(...(isPooled ? [pooled] : fitting)),
    groupsLeftOut: isPooled ? 0 : byGroup.size - fitting.length,
    slice: parts.get(true) ?? slice,
  };
}

export function fitBenchmarkGrowth(comparer: VariantComparer, entrants: Entrant[]): Growth[] {
  const curves = entrants.map((entrant) => benchmarkCurves(comparer.record, entrant));
  return entrants.map((entrant, at) => {
    const growth = fitGrowth(entrant, curves[at], entrant.timed.length < entrant.results.length);
    const fit = entrant.disqualified ? "disqualified" : growth.fit;
    const rivals = typeof fit === "string" ? [] : [...entrants.keys()].filter((rival) => rival !== at);
    return {
      ...growth,
      fit,
      overtakings: rivals.flatMap((rival) =>
        findOvertakings(comparer, [entrant, curves[at]], [entrants[rival], curves[rival]]),
      ),
    };
  });
}

const singleTimeCurve = (slice: Slice): SizedTime[] =>
  slice.timedSizes().map(([n, { times }]) => ({ n, logMs: meanLog(times) }));

/**
 * Fits the growth of one problem's solvers in a plain run, if any of them has enough sizes. No overtakings are
 * reported, since single times are too noisy to show them.
 */
export function fitSingleTimeGrowth(allSeries: Series[]): Growth[] {
  if (allSeries.every(({ slice }) => whyNoFit(slice.timedSizes().map(([n]) => ({ n }))))) return [];
  return allSeries.map((series) => {
    const { slice } = series;
    const groups = slice.byGroup().filter(([, part]) => part.timedSizes().length > 0);
    const curves = {
      pooled: singleTimeCurve(slice),
      byGroup: new Map(groups.map(([group, part]) => [group, singleTimeCurve(part)])),
    };
    return fitGrowth(series, curves, slice.times.length < sum(Object.values(slice.verdicts)));
  });
}
