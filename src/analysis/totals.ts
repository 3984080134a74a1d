// The figures of a ranking's table. They are added up instance by instance, since several of them compare a solver
// with the best result on each instance.

import { range } from "../core/lists.ts";
import { rankedTimeLimit } from "../core/options.ts";
import { GAP, printedMetric, type Result } from "../core/result.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";
import { geometricMeanShiftMs } from "../stats/describe.ts";
import { compareLexicographically, isBetter, ratioToBest } from "../stats/ranking.ts";
import type { FailFastState } from "./fail-fast.ts";
import { runObjective } from "./measures.ts";
import type { Series } from "./series.ts";
import type { RankedBy, Totals } from "./types.ts";

export interface BestValues {
  /** For each instance, the better of the best known value and the best that the run found. */
  best: Float64Array;
  /** The instances on which the run beat the value of `--best`. */
  beaten: string[];
  /** The number of best known values that cannot be converted to the objective's unit. */
  unconverted: number;
  /** The solved tasks that have no value. */
  withoutValue: TaskName[];
}

function listedValues({ start, knownValues: known, units }: RunRecord): [instance: number, value: number][] {
  return (start.best ?? []).flatMap(([instance]) => {
    const value = known?.listedValue(instance, units);
    return value === undefined ? [] : [[instance, value]];
  });
}

/** Finds the best value of the objective on each instance, and the oddities that reports warn of. */
export function findBestValues(record: RunRecord, { name, direction }: NonNullable<RankedBy>): BestValues {
  const { knownValues, units } = record;
  const best = new Float64Array(record.instanceCount).map((_, at) => knownValues?.knownValue(at, units) ?? Number.NaN);
  const listed = new Map(listedValues(record));
  const beaten = new Set<string>();
  const withoutValue: TaskName[] = [];
  record.forEachReported((result) => {
    if (!isSuccess(result.verdict)) return;
    if (printedMetric(result, name) === null) withoutValue.push(record.taskName(result));
    const value = record.units.comparableValue(result, name);
    if (value === null) return;
    if (isBetter(value, listed.get(result.instance) ?? value, direction)) beaten.add(record.instances[result.instance]);
    if (Number.isNaN(best[result.instance]) || isBetter(value, best[result.instance], direction))
      best[result.instance] = value;
  });
  return {
    best,
    withoutValue,
    beaten: [...beaten],
    unconverted: (record.start.best?.length ?? 0) - listed.size,
  };
}

/** The shift of the shifted geometric mean of a run's times. */
export const sgmShiftMs = ({ plan }: RunRecord): number => geometricMeanShiftMs(rankedTimeLimit(plan.limits));

/** Counts of tasks, each followed by the sums over those tasks. */
const ZERO_SUMS = {
  tasks: 0,
  solved: 0,
  /** The tasks that PAR-2 counts: those that were solved, or failed by the solver's fault. */
  timed: 0,
  ms: 0,
  logs: 0,
  /** The tasks that have a value of the objective. */
  valued: 0,
  values: 0,
  ratios: 0,
  /** The tasks that have a gap to a best known value. */
  gapped: 0,
  gaps: 0,
};

type Sums = typeof ZERO_SUMS;

function add(total: Sums, part: Partial<Sums>): void {
  for (const key in part) total[key as keyof Sums] += part[key as keyof Sums] as number;
}

/** Drops the last digits, in which the same numbers can differ when they are added in another order. */
const rounded = (value: number): number => Number(value.toPrecision(13));

/** A single value and a sum of large integers are exact, and are not rounded, since their last digits may matter. */
function meanValue({ values, valued }: Sums): number {
  const mean = values / valued;
  const isExact = valued === 1 || (Number.isInteger(values) && Math.abs(mean) > 1e9);
  return isExact ? mean : rounded(mean);
}

/** The figures that order solvers on one instance. Lower is better, and the first figure that differs decides. */
function sortKey(sums: Sums, objective: RankedBy): number[] {
  if (!objective) return [-sums.solved, sums.ms / sums.timed || 0];
  return [-sums.valued, (objective.direction === "min" ? 1 : -1) * (meanValue(sums) || 0)];
}

/**
 * Computes the totals of each of one problem's solvers, followed by those of the virtual best. `best` has each
 * instance's best value. An unfinished run counts only the tasks that all solvers have run, if there are any.
 * Otherwise the solver that ran first would seem to have solved more.
 */
export function computeTotals(
  record: RunRecord,
  entrants: Series[],
  failFast: FailFastState,
  best: ArrayLike<number> = [],
  instances = range(record.instanceCount),
  sharedOnly = !record.finished && !record.start.failFast,
): { totals: Totals[]; meansDiffer: boolean } {
  const { results, hasGaps, penaltyMs } = record;
  const objective = runObjective(record);
  const shift = sgmShiftMs(record);
  const addTask = (sums: Sums, result: Result): void => {
    const solved = Number(isSuccess(result.verdict));
    const ms = solved ? record.rankedMs(result) : penaltyMs;
    const value = solved && objective ? record.units.comparableValue(result, objective.name) : null;
    const gap = hasGaps && value !== null ? record.measuredValue(result, GAP) : null;
    sums.tasks++;
    if (solved || isSolverFault(result.verdict)) add(sums, { solved, timed: 1, ms, logs: Math.log1p(ms / shift) });
    if (value !== null) add(sums, { valued: 1, values: value, ratios: ratioToBest(value, best[result.instance]) });
    if (gap !== null) add(sums, { gapped: 1, gaps: gap });
  };
  const sumsOnInstance = (instance: number): Sums[] => {
    const sums = entrants.map(() => ({ ...ZERO_SUMS }));
    for (const seed of record.seeds) {
      const rows = entrants.map(({ variant }) => results.findRow({ instance, variant, seed }));
      if (sharedOnly && rows.includes(-1)) continue;
      for (const [at, row] of rows.entries()) {
        if (row >= 0) addTask(sums[at], record.reportedResult(row));
        // A task that --fail-fast left out counts as unsolved.
        else if (failFast.isStopped({ instance, variant: entrants[at].variant }) && !record.isInvalid(instance))
          sums[at].tasks++;
      }
    }
    return sums;
  };
  const compare = (a: Sums, b: Sums): number => compareLexicographically(sortKey(a, objective), sortKey(b, objective));

  const bySolver = entrants.map(() => ({ ...ZERO_SUMS, onlySolver: 0, bestOn: 0 }));
  const virtualBest = { ...ZERO_SUMS, onlySolver: null, bestOn: null };
  // Each entry lists how many values each solver has on some instance.
  const valuedCounts = new Set<string>();
  for (const instance of instances) {
    if ((results.instanceProblem(instance) ?? entrants[0].problem) !== entrants[0].problem) continue;
    const onInstance = sumsOnInstance(instance);
    const solving = onInstance.filter(({ solved }) => solved > 0);
    const top = solving.toSorted(compare)[0];
    for (const [at, sums] of onInstance.entries()) {
      add(bySolver[at], sums);
      if (solving.length === 1 && sums === top) bySolver[at].onlySolver++;
      if ((objective ? sums.valued : sums.solved) > 0 && compare(sums, top) === 0) bySolver[at].bestOn++;
    }
    add(virtualBest, top ?? onInstance.find(({ tasks }) => tasks > 0) ?? {});
    if (objective) valuedCounts.add(onInstance.map(({ valued }) => valued).join());
  }
  if (sharedOnly && bySolver[0].tasks === 0) return computeTotals(record, entrants, failFast, best, instances, false);
  const totals = [...bySolver, virtualBest].map(
    (sums): Totals => ({
      tasks: sums.tasks,
      solved: sums.solved,
      onlySolver: sums.onlySolver,
      bestOn: sums.bestOn,
      par2Ms: sums.timed > 0 ? sums.ms / sums.timed : null,
      sgmMs: sums.timed > 0 ? shift * Math.expm1(sums.logs / sums.timed) : null,
      mean: sums.valued > 0 ? meanValue(sums) : null,
      relative: objective && sums.tasks > 0 ? rounded(sums.ratios / sums.tasks) : null,
      ...(hasGaps && { gapPct: sums.gapped > 0 ? Number((sums.gaps / sums.gapped).toPrecision(10)) : null }),
    }),
  );
  const areUneven = (counts: string): boolean =>
    new Set(counts.split(",").filter((_, at) => bySolver[at].valued > 0)).size > 1;
  return { totals, meansDiffer: [...valuedCounts].some(areUneven) };
}
