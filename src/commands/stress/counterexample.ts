// A failure as it is reported.

import { toText } from "../../core/bytes.ts";
import type { Result } from "../../core/result.ts";
import { comparesTokens } from "../../engine/protocol.ts";
import { fillRecipePlaceholders } from "../../engine/sources/generator.ts";
import { problemSolvers } from "../../plan/candidates.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import type { CaughtFailure } from "../../schedule/stress/stress.ts";
import { runTrial, type TrialSetup } from "../../schedule/trial.ts";
import { readReferenceFile } from "../one-instance.ts";
import type { Counterexample } from "./report.ts";

const RIGHT_ANSWER_MS = 3000;

const isOracles = ({ notes }: Result): boolean => notes?.blame === "oracle";

/** The reference answer that the failure was judged by, or else the answer of the problem's own solver. */
export async function referenceFor(
  { best, found }: CaughtFailure,
  { driver, plan }: TrialSetup,
  target: ChosenProblem,
  pairedWithStart: string | undefined,
): Promise<Uint8Array | undefined> {
  const paired = best.input === found.input ? pairedWithStart : undefined;
  const content = readReferenceFile(paired, plan);
  if (content?.bytes) return content.bytes;
  if (best.oracleAnswer || isOracles(best.result)) return best.oracleAnswer;
  const variants = problemSolvers(target).flat().slice(0, 1);
  if (variants.length === 0) return undefined;
  // Also after Ctrl-C.
  const trial = await runTrial({ driver, plan, variants, signal: AbortSignal.timeout(RIGHT_ANSWER_MS) }, best.input);
  return trial?.result.verdict === "AC" ? trial.answer : undefined;
}

/** A checker that rejects the right answer too says nothing of the solver. */
export async function checkerWarnings(
  { best }: CaughtFailure,
  reference: Uint8Array | undefined,
  setup: TrialSetup,
): Promise<string[]> {
  const { plan } = setup;
  const isOurs = comparesTokens(plan) || (plan.problem.kind === "builtin" && !plan.checker);
  if (!reference || best.result.verdict !== "WA" || isOurs) return [];
  const details = { variants: [best.result.variant], reference: { bytes: new Uint8Array(reference) } };
  const trial = await runTrial(setup, best.input, details);
  return trial?.result.notes?.reference === "bad"
    ? ["the checker rejects the right answer too, so the fault may not be the solver's"]
    : [];
}

export function counterexampleOf(
  caught: CaughtFailure,
  { variants, plan: { generator } }: TrialSetup,
  reference: Uint8Array | undefined,
  file: string,
): Counterexample {
  const { input, result, answer } = caught.best;
  const { recipe } = caught;
  return {
    problem: result.problem,
    solver: isOracles(result) ? "" : (variants[result.variant]?.label ?? ""),
    verdict: result.verdict,
    detail: result.notes?.detail ?? "",
    n: result.n ?? null,
    foundAtN: caught.found.result.n ?? null,
    steps: caught.steps,
    shrinking: caught.stop,
    file,
    instance: toText(input),
    answer: answer && !isOracles(result) ? toText(answer) : null,
    rightAnswer: reference ? toText(reference) : null,
    generated: generator && recipe && { seed: recipe.seed, command: fillRecipePlaceholders(generator.label, recipe) },
  };
}
