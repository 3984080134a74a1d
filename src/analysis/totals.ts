// The figures of a ranking's table, added up instance by instance.
import { GAP } from "../core/column-names.ts";
import { timeLimitOf } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { shiftMs } from "../stats/describe.ts";
import { orderOf, ratioToBest } from "../stats/ranking.ts";
import { objectiveOf } from "./measures.ts";
import type { Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import type { Totals } from "./types.ts";

export const shiftOf = ({ plan }: RunRecord): number => shiftMs(timeLimitOf(plan.limits));

/** Each count of tasks is followed by the sums over those tasks. `timed` ones are solved, or the solver's fault. */
type Sums = Record<
  "tasks" | "solved" | "timed" | "ms" | "logs" | "valued" | "values" | "ratios" | "gapped" | "gaps",
  number
>;

const NONE: Sums = {
  tasks: 0,
  solved: 0,
  timed: 0,
  ms: 0,
  logs: 0,
  valued: 0,
  values: 0,
  ratios: 0,
  gapped: 0,
  gaps: 0,
};

function add(total: Sums, part: Partial<Sums>): void {
  for (const key in part) total[key as keyof Sums] += part[key as keyof Sums] as number;
}

/** Sums in another order can differ in their last bits. */
const rounded = (value: number): number => Number(value.toPrecision(13));

/** One value has no such error, nor has a sum of integers, in whose last digits two long ones may differ. */
const meanOf = ({ values, valued }: Sums): number =>
  valued === 1 || (Number.isInteger(values) && Math.abs(values / valued) > 1e9)
    ? values / valued
    : rounded(values / valued);

/**
 * For each of one problem's solvers, and then for the virtual best. `best` has each instance's best value. An unfinished
 * run counts only the tasks that all have had, if there are any: whoever ran first would else have solved more.
 */
export function totalsOf(
  record: RunRecord,
  entrants: Series[],
  stops: Stops,
  best: ArrayLike<number> = [],
  sharedOnly = !record.finished && !record.start.failFast,
): { totals: Totals[]; meansDiffer: boolean } {
  const [{ results, hasGaps, penaltyMs }, objective, shift] = [record, objectiveOf(record), shiftOf(record)];
  const addTask = (sums: Sums, result: Result): void => {
    const solved = Number(isSuccess(result.verdict));
    const ms = solved ? record.rankedMs(result) : penaltyMs;
    const value = solved && objective ? record.units.comparable(result, objective.name) : null;
    const gap = hasGaps && value !== null ? record.measured(result, GAP) : null;
    sums.tasks++;
    if (solved || isSolverFault(result.verdict)) add(sums, { solved, timed: 1, ms, logs: Math.log1p(ms / shift) });
    if (value !== null) add(sums, { valued: 1, values: value, ratios: ratioToBest(value, best[result.instance]) });
    if (gap !== null) add(sums, { gapped: 1, gaps: gap });
  };
  /** On one instance. Lower is better. */
  const figuresOf = (sums: Sums): number[] =>
    objective
      ? [-sums.valued, (objective.direction === "min" ? 1 : -1) * (meanOf(sums) || 0)]
      : [-sums.solved, sums.ms / sums.timed || 0];

  const all = [...entrants, undefined].map(() => ({ ...NONE, onlySolver: 0, bestOn: 0 }));
  const valuedCounts = new Set<string>();
  for (let instance = 0; instance < record.instanceCount; instance++) {
    if ((results.problemOf(instance) ?? entrants[0].problem) !== entrants[0].problem) continue;
    const onInstance = entrants.map(() => ({ ...NONE }));
    for (const seed of record.seeds) {
      const rows = entrants.map(({ variant }) => results.rowOf({ instance, variant, seed }));
      for (const [at, row] of sharedOnly && rows.includes(-1) ? [] : rows.entries()) {
        if (row >= 0) addTask(onInstance[at], record.reported(row));
        // A task that --fail-fast left out counts as unsolved.
        else if (stops.isStopped({ instance, variant: entrants[at].variant }) && !record.isInvalid(instance))
          onInstance[at].tasks++;
      }
    }
    const solving = onInstance.filter(({ solved }) => solved > 0);
    const top = solving.toSorted((a, b) => orderOf(figuresOf(a), figuresOf(b)))[0];
    for (const [at, sums] of onInstance.entries()) {
      add(all[at], sums);
      all[at].onlySolver += Number(solving.length === 1 && sums === top);
      all[at].bestOn += Number(
        (objective ? sums.valued : sums.solved) > 0 && orderOf(figuresOf(sums), figuresOf(top)) === 0,
      );
    }
    add(all[entrants.length], top ?? onInstance.find(({ tasks }) => tasks > 0) ?? {});
    if (objective) valuedCounts.add(onInstance.map(({ valued }) => valued).join());
  }
  if (sharedOnly && all[0].tasks === 0) return totalsOf(record, entrants, stops, best, false);
  const totals = all.map(
    (sums, at): Totals => ({
      ...{ tasks: sums.tasks, solved: sums.solved },
      ...(at < entrants.length
        ? { onlySolver: sums.onlySolver, bestOn: sums.bestOn }
        : { onlySolver: null, bestOn: null }),
      par2Ms: sums.timed > 0 ? sums.ms / sums.timed : null,
      sgmMs: sums.timed > 0 ? shift * Math.expm1(sums.logs / sums.timed) : null,
      mean: sums.valued > 0 ? meanOf(sums) : null,
      relative: objective && sums.tasks > 0 ? rounded(sums.ratios / sums.tasks) : null,
      ...(hasGaps && { gapPct: sums.gapped > 0 ? Number((sums.gaps / sums.gapped).toPrecision(10)) : null }),
    }),
  );
  const differ = (counts: string): boolean => new Set(counts.split(",").filter((_, at) => all[at].valued > 0)).size > 1;
  return { totals, meansDiffer: [...valuedCounts].some(differ) };
}
