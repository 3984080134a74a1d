// Finds the instances on which solvers contradict each other, which shows a wrong answer where no checker can. Solvers
// are compared by the text that `--result` captures, or else by their whole answers.

import { sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import { resolveTokenRules } from "../engine/checkers/token-rules.ts";
import { firstDifference } from "../engine/checkers/tokens.ts";
import { comparesTokens, kattisValidatorFlags, type Plan } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";

const MOST_EXAMPLES = 10;
/** The most distinct results that are compared on one instance. */
const MOST_RESULTS = 100;

export interface Disagreements {
  /** The number of instances on which results differ. */
  count: number;
  byProblem: Map<string, number>;
  /** For the first few such instances, one task for each of the differing results. */
  examples: Result[][];
  /** How many instances have results of several variants. */
  compared: number;
  /** How many instances have differing unchecked answers, with two such tasks. Several answers may all be right. */
  answers: { count: number; example?: [Result, Result] };
}

function findDifferingAnswers({ plan, results }: RunRecord): Disagreements["answers"] {
  const found: Disagreements["answers"] = { count: 0 };
  // Answers are meant to differ where they are ranked by a value.
  if (plan.objective || results.metricNames.has(SCORE)) return found;
  let first: Result | undefined;
  let isCounted = false;
  results.forEachWithNotes((result) => {
    if (result.notes.answerDigest === undefined) return;
    if (result.instance !== first?.instance) {
      first = result;
      isCounted = false;
    }
    if (isCounted || result.notes.answerDigest === first.notes?.answerDigest || result.variant === first.variant)
      return;
    isCounted = true;
    found.count++;
    found.example ??= [first, result];
  });
  return found;
}

/** The text that `--result` captured, with each run of white space as one blank. */
export const capturedResult = ({ notes }: Result): string => `${notes?.result}`.replace(/\s+/g, " ");

/** Returns a test for whether two captured results match, under the run's rules for tolerance and letter case. */
export function agreementPredicate(plan: Plan): (a: Result, b: Result) => boolean {
  const rules = resolveTokenRules(
    comparesTokens(plan) ? kattisValidatorFlags(plan) : undefined,
    undefined,
    plan.tokens,
  );
  const passes = (given: Result, wanted: Result): boolean =>
    !firstDifference(Buffer.from(capturedResult(given)), Buffer.from(capturedResult(wanted)), rules);
  return (a, b) => passes(a, b) || passes(b, a);
}

/** Whether a reference answer confirmed the result. A scoring checker never sees the reference answer. */
export const isConfirmed = ({ checker }: Plan, { verdict, notes }: Result): boolean =>
  verdict === "AC" && notes?.referenceStamp !== undefined && checker?.protocol !== "score";

/** Returns a test for whether two solved tasks gave different answers, of which the second is not confirmed. */
export function differentAnswersPredicate({ plan }: RunRecord): (pair: Result[]) => boolean {
  const agree = agreementPredicate(plan);
  return ([a, b]) => {
    if (a.notes?.result !== undefined && b.notes?.result !== undefined) return !isConfirmed(plan, b) && !agree(a, b);
    const [first, second] = [a.notes?.answerDigest, b.notes?.answerDigest];
    return first !== undefined && second !== undefined && first !== second;
  };
}

export function findDisagreements(record: RunRecord, mostExamples = MOST_EXAMPLES): Disagreements {
  const { plan, results } = record;
  const compared = new Set<number>();
  const byProblem = new Map<string, number>();
  const examples: Result[][] = [];
  if (!record.readsResults)
    return { count: 0, byProblem, examples, compared: 0, answers: findDifferingAnswers(record) };
  const agree = agreementPredicate(plan);
  // Results are visited instance by instance, and these two lists cover the current instance.
  let distinct: Result[] = [];
  let differing: Result[] = [];
  results.forEachWithNotes((result) => {
    const { instance, variant, problem, verdict, notes } = result;
    if (!isSuccess(verdict) || notes.result === undefined || isConfirmed(plan, result)) return;
    if (instance !== distinct[0]?.instance) {
      distinct = [];
      differing = [];
    } else if (variant !== distinct[0].variant) compared.add(instance);
    if (
      distinct.length === MOST_RESULTS ||
      distinct.some((earlier) => capturedResult(earlier) === capturedResult(result))
    )
      return;
    // Two results can each be within the tolerance of a third, and not of each other.
    const rival = distinct.find((earlier) => !agree(result, earlier));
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
