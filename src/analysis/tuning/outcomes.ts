// What a search's results say of its settings.
import { getOrAdd } from "../../core/lists.ts";
import { isFailure, NO_VARIANT, type Result } from "../../core/result.ts";
import { isSolverFault, isSuccess } from "../../core/verdict.ts";
import type { Tuning } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { penaltyMs } from "../../stats/describe.ts";
import { objectiveOf } from "../measures.ts";

/** The variant that a search starts from. */
export const START = 0;

/** A time below the clock's resolution reads as 0. */
const SHORTEST_MS = 1e-4;

export interface Cost {
  /** Lower is better. Null where a failure leaves none. */
  cost: number | null;
  end: "solved" | "capped" | "failed";
}

const FAILED: Cost = { cost: null, end: "failed" };

/** One task of the search. A round is an instance with a seed. */
export interface Outcome extends Cost {
  variant: number;
  round: number;
}

export const tuningOf = ({ start }: RunRecord): Tuning => start.tuning as Tuning;

export function testsIn(record: RunRecord): (task: { instance: number }) => boolean {
  const test = new Set(record.start.tuning?.test);
  return ({ instance }) => test.has(instance);
}

/** The test instances that are evidence: one of each content. */
export function unseenIn(record: RunRecord): number[] {
  const copies = new Set(tuningOf(record).copies);
  return tuningOf(record).test.filter((instance) => !copies.has(instance));
}

/** In the order in which they came. */
export function searchResultsOf(record: RunRecord): Result[] {
  const [{ results }, isTest] = [record, testsIn(record)];
  const own: Result[] = [];
  for (let row = 0; row < results.rows; row++) {
    const result = results.read(row);
    if (result.instance >= 0 && result.variant !== NO_VARIANT && !isTest(result)) own.push(result);
  }
  return own;
}

/** Turns a cost into the objective, and back. */
export const signOf = (record: RunRecord): number => (objectiveOf(record)?.direction === "max" ? -1 : 1);

/** Undefined where the instance or the checker is at fault. A task that gave no value of the objective has failed. */
export function costOf(record: RunRecord, result: Result): Cost | undefined {
  const [{ verdict, notes }, objective] = [result, objectiveOf(record)];
  if (!isSuccess(verdict) && !isSolverFault(verdict)) return undefined;
  if (notes?.capMs !== undefined) return { cost: penaltyMs(notes.capMs), end: "capped" };
  if (!objective) {
    if (isFailure(result)) return { cost: record.penaltyMs, end: "failed" };
    return { cost: Math.max(record.rankedMs(result), SHORTEST_MS), end: "solved" };
  }
  const value = isSuccess(verdict) ? record.units.comparable(result, objective.name) : null;
  return value === null ? FAILED : { cost: signOf(record) * value, end: "solved" };
}

/** Every task of a `wrong` setting has failed, which warns the model off its neighbours. */
export function outcomesOf(record: RunRecord, results: Result[], wrong: { has(variant: number): boolean }): Outcome[] {
  const rounds = new Map<string, number>();
  return results.flatMap((result) => {
    const { instance, variant, seed } = result;
    const own = wrong.has(variant) ? FAILED : costOf(record, result);
    const round = getOrAdd(rounds, `${instance} ${seed}`, () => rounds.size);
    return own ? { variant, round, cost: own.cost, end: own.end } : [];
  });
}
