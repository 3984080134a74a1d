// Reads a search from its record: which instances and seeds it uses, and what each task cost. The search and its
// reports share this code, so a resumed search goes on with the same seeds and costs.
import { getOrAdd } from "../../core/lists.ts";
import { deriveSeed } from "../../core/random.ts";
import { isFailure, NO_VARIANT, type Result } from "../../core/result.ts";
import { isSolverFault, isSuccess } from "../../core/verdict.ts";
import type { TuningSpec } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { par2PenaltyMs } from "../../stats/describe.ts";
import { runObjective } from "../measures.ts";

/** The variant that a search starts from. */
export const START_VARIANT = 0;

/** The shortest time that counts. A time below the clock's resolution reads as 0, which has no ratio to others. */
const SHORTEST_MS = 1e-4;

export interface Cost {
  /** A lower cost is better. It is null for a failure that has no cost to count. */
  cost: number | null;
  /** A `capped` task was stopped early, since it could no longer win. */
  end: "solved" | "capped" | "failed";
}

const FAILED: Cost = { cost: null, end: "failed" };

/** One task of the search. A round is an instance with a seed. */
export interface Outcome extends Cost {
  variant: number;
  round: number;
}

export const tuningSpec = ({ start }: RunRecord): TuningSpec => start.tuning as TuningSpec;

/** Returns a test for whether a task's instance is kept for the final test. */
export function testInstancePredicate(record: RunRecord): (task: { instance: number }) => boolean {
  const test = new Set(record.start.tuning?.test);
  return ({ instance }) => test.has(instance);
}

/** The test instances that count as evidence: those that are no copy of another instance. */
export function unseenInstances(record: RunRecord): number[] {
  const copies = new Set(tuningSpec(record).copies);
  return tuningSpec(record).test.filter((instance) => !copies.has(instance));
}

/** The seeds that `--seeds` gives, or undefined if the search makes up its own. */
export const listedSeeds = ({ plan, seeds }: RunRecord): number[] | undefined =>
  plan.seeds ? (seeds as number[]) : undefined;

/** The seed for a turn, from 0 up, of the instance at `place`. `listed` seeds repeat once each has had its turn. */
export function seedForTurn(searchSeed: number, listed: number[] | undefined, place: number, turn: number): number {
  return listed ? listed[(place + turn) % listed.length] : 1 + (deriveSeed(searchSeed, place, turn) % 999_999);
}

/** The seed for a turn in the final test. `place` is the instance's index among the unseen instances. */
export const finalTestSeed = (record: RunRecord, place: number, turn: number): number =>
  seedForTurn(deriveSeed(tuningSpec(record).seed), listedSeeds(record), place, turn);

/** The results on the training instances, in the order in which they arrived. */
export function trainingResults(record: RunRecord): Result[] {
  const { results } = record;
  const isTest = testInstancePredicate(record);
  const found: Result[] = [];
  for (let row = 0; row < results.rowCount; row++) {
    const result = results.read(row);
    if (result.instance >= 0 && result.variant !== NO_VARIANT && !isTest(result)) found.push(result);
  }
  return found;
}

/** The factor that turns a cost into a value of the objective, and back. */
export const objectiveSign = (record: RunRecord): number => (runObjective(record)?.direction === "max" ? -1 : 1);

/**
 * Returns undefined if the instance or checker is at fault, or the task is still to be counted. Otherwise, a task without
 * a value of the objective has failed.
 */
export function taskCost(record: RunRecord, result: Result): Cost | undefined {
  const { verdict, notes } = result;
  const objective = runObjective(record);
  if (!isSuccess(verdict) && !isSolverFault(verdict)) return undefined;
  const { counter } = record.plan;
  if (notes?.capMs !== undefined) return { cost: counter ? null : par2PenaltyMs(notes.capMs), end: "capped" };
  if (!objective) {
    if (isFailure(result)) return { cost: record.penaltyMs, end: "failed" };
    return { cost: Math.max(record.rankedMs(result), SHORTEST_MS), end: "solved" };
  }
  const value = isSuccess(verdict) ? record.units.comparableValue(result, objective.name) : null;
  if (value === null && counter && isSuccess(verdict)) return undefined;
  return value === null ? FAILED : { cost: objectiveSign(record) * value, end: "solved" };
}

/** Every task of a `wrong` setting counts as failed, which steers the model away from the setting's neighbours. */
export function buildOutcomes(
  record: RunRecord,
  results: Result[],
  wrong: { has(variant: number): boolean },
): Outcome[] {
  const rounds = new Map<string, number>();
  return results.flatMap((result) => {
    const { instance, variant, seed } = result;
    const cost = wrong.has(variant) ? FAILED : taskCost(record, result);
    const round = getOrAdd(rounds, `${instance} ${seed}`, () => rounds.size);
    return cost ? { variant, round, ...cost } : [];
  });
}
