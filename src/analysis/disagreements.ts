// Where nothing else can say who is right, solvers check each other: by what `--result` finds, or else by their answers.

import { sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import { tokenRulesOf } from "../engine/checkers/token-rules.ts";
import { firstDifference } from "../engine/checkers/tokens.ts";
import { comparesTokens, kattisFlagsOf, type Plan } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";

const EXAMPLES = 10;
/** For one instance. */
const MOST_RESULTS = 100;

export interface Disagreements {
  /** Of the instances whose results differ. */
  count: number;
  byProblem: Map<string, number>;
  /** For the first few of them, a task for each result. */
  examples: Result[][];
  /** How many instances have results of several variants. */
  compared: number;
  /** The instances whose unchecked answers differ, and two such tasks. That is no proof, since several may be right. */
  answers: { count: number; example?: [Result, Result] };
}

function differingAnswers({ plan, results }: RunRecord): Disagreements["answers"] {
  const found: Disagreements["answers"] = { count: 0 };
  // Answers are meant to differ where they are ranked by a value.
  if (plan.objective || results.metricNames.has(SCORE)) return found;
  let [first, differs]: [Result | undefined, boolean] = [undefined, false];
  results.forEachNoted((result) => {
    if (result.notes.answerDigest === undefined) return;
    if (result.instance !== first?.instance) [first, differs] = [result, false];
    if (differs || result.notes.answerDigest === first.notes?.answerDigest || result.variant === first.variant) return;
    differs = true;
    found.count++;
    found.example ??= [first, result];
  });
  return found;
}

export const resultOf = ({ notes }: Result): string => `${notes?.result}`.replace(/\s+/g, " ");

/** Whether two results would pass for each other as answers, with the run's tolerance and letter case. */
export function resultsAgree(plan: Plan): (a: Result, b: Result) => boolean {
  const rules = tokenRulesOf(comparesTokens(plan) ? kattisFlagsOf(plan) : undefined, undefined, plan.tokens);
  const passes = (given: Result, wanted: Result): boolean =>
    !firstDifference(Buffer.from(resultOf(given)), Buffer.from(resultOf(wanted)), rules);
  return (a, b) => passes(a, b) || passes(b, a);
}

/** By a reference answer, which a scorer never sees. */
export const isConfirmed = ({ checker }: Plan, { verdict, notes }: Result): boolean =>
  verdict === "AC" && notes?.referenceStamp !== undefined && checker?.protocol !== "score";

/** Whether two solved tasks of an instance say different things, and no reference answer confirms the second. */
export function answersDiffer({ plan }: RunRecord): (pair: Result[]) => boolean {
  const agree = resultsAgree(plan);
  return ([a, b]) => {
    if (a.notes?.result !== undefined && b.notes?.result !== undefined) return !isConfirmed(plan, b) && !agree(a, b);
    const [one, other] = [a.notes?.answerDigest, b.notes?.answerDigest];
    return one !== undefined && other !== undefined && one !== other;
  };
}

export function findDisagreements(record: RunRecord, mostExamples = EXAMPLES): Disagreements {
  const { plan, results } = record;
  const [compared, byProblem, examples] = [new Set<number>(), new Map<string, number>(), [] as Result[][]];
  if (!record.readsResults) return { count: 0, byProblem, examples, compared: 0, answers: differingAnswers(record) };
  const agree = resultsAgree(plan);
  let [distinct, differing]: Result[][] = [[], []];
  results.forEachNoted((result) => {
    const { instance, variant, problem, verdict, notes } = result;
    if (!isSuccess(verdict) || notes.result === undefined || isConfirmed(plan, result)) return;
    if (instance !== distinct[0]?.instance) [distinct, differing] = [[], []];
    else if (variant !== distinct[0].variant) compared.add(instance);
    if (distinct.length === MOST_RESULTS || distinct.some((other) => resultOf(other) === resultOf(result))) return;
    // Two results can each be within the tolerance of a third, and not of each other.
    const rival = distinct.find((other) => !agree(result, other));
    distinct.push(result);
    if (!rival) return;
    // The instance is counted already, and its example grows.
    if (differing.length > 0) return void differing.push(result);
    differing = [rival, result];
    byProblem.set(problem, (byProblem.get(problem) ?? 0) + 1);
    if (examples.length < mostExamples) examples.push(differing);
  });
  return { count: sum(byProblem.values()), byProblem, examples, compared: compared.size, answers: { count: 0 } };
}
