// The final test of a search compares a finalist with the starting setting, on the same unseen instances and seeds.

import type { Result } from "../../core/result.ts";
import type { Lead } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { NOISE_MARGIN } from "../../stats/intervals.ts";
import { computeChange, type Pair } from "../changes.ts";
import { type Contrast, significantSign } from "../contrast.ts";
import { runObjective, SINGLE_TIME } from "../measures.ts";
import { finalTestSeed, START_VARIANT, taskCost, unseenInstances } from "./outcomes.ts";
import { WrongAnswers } from "./wrong-answers.ts";

export interface FinalTest {
  variant: number;
  /** The number of tasks that both settings ran. */
  tasks: number;
  solved: [start: number, finalist: number];
  /** The contrast in the objective, or else in time. */
  contrast: Contrast;
  conclusion: "better" | "solves more" | "worse" | "inconclusive";
  /** Why the finalist does not pass, with a failed task that shows it. */
  fault?: { kind: "wrong answer" | "nothing solved" | "solves fewer"; task?: Result };
}

/** The two settings take turns on each instance, so their single times get the narrow margin of timed repeats. */
const TIME = { ...SINGLE_TIME, margin: NOISE_MARGIN };

export function evaluateFinalTest(record: RunRecord, variant: number, wrong = new WrongAnswers(record)): FinalTest {
  const { results } = record;
  const pairs = unseenInstances(record)
    .flatMap((instance, place) => {
      // The contrast expects the task that ran first on an instance to come first.
      const firstSeed = finalTestSeed(record, place, 0);
      const tasks = results.instanceRows(instance).map((row) => results.read(row));
      return tasks.sort((a, b) => Number(b.seed === firstSeed) - Number(a.seed === firstSeed));
    })
    .map((task) => [task.variant === variant && results.get({ ...task, variant: START_VARIANT }), task])
    .filter((pair): pair is Pair => pair.every((task) => task && taskCost(record, task)));
  const change = computeChange([record, record], { solver: "", baseline: "" }, pairs, {
    time: TIME,
    mayRemember: true,
  });
  const contrast = (runObjective(record) && change.objective) || change.time;
  const failed = (task: Result): boolean => taskCost(record, task)?.end !== "solved";
  const [start, finalist] = [0, 1].map((side) => pairs.filter((pair) => !failed(pair[side])).length);

  let fault: FinalTest["fault"];
  if (wrong.has(variant)) fault = { kind: "wrong answer" };
  else if (finalist === 0 && pairs.length > 0) fault = { kind: "nothing solved", task: pairs[0][1] };
  // If the start fails some tasks too, a few more failures may be chance.
  else if (finalist < start && (start === pairs.length || change.lostValues > 0 || significantSign(change.solved) < 0))
    fault = { kind: "solves fewer", task: pairs.find(([old, current]) => failed(current) && !failed(old))?.[1] };
  const byCost = (["worse", "inconclusive", "better"] as const)[significantSign(contrast) + 1];
  const conclusion = byCost !== "better" && significantSign(change.solved) > 0 ? "solves more" : byCost;
  return { variant, tasks: pairs.length, solved: [start, finalist], contrast, conclusion, fault };
}

/** The settings that have gone to the final test since the search last spent any of its budget, in order. */
export function currentFinalists({ leads }: RunRecord): Lead[] {
  return leads.slice(leads.findLastIndex((lead) => !lead.isFinal) + 1);
}
