// What `stress` does with a failure that it has caught: finds a right answer, saves both, and describes them.

import { join } from "node:path";
import { toText } from "../../core/bytes.ts";
import type { Result } from "../../core/result.ts";
import { jsonText } from "../../core/words.ts";
import { comparesTokens } from "../../engine/protocol.ts";
import { fillRecipePlaceholders } from "../../engine/sources/generator.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, FORMAT_VERSION, RUN_FILE } from "../../journal/format.ts";
import { writeAtomically } from "../../journal/output-files.ts";
import { problemSolvers } from "../../plan/candidates.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import type { CaughtFailure } from "../../schedule/stress/stress.ts";
import { runTrial, type TrialSetup } from "../../schedule/trial.ts";
import { readReferenceFile } from "../operands.ts";
import { claimFolder } from "../run-folder.ts";
import type { Counterexample } from "./report.ts";

const RIGHT_ANSWER_TIMEOUT_MS = 3000;

const isOracleAtFault = ({ notes }: Result): boolean => notes?.blame === "oracle";

/**
 * Returns the reference answer by which the failure was judged, or else the answer of the problem's default solver.
 * `referencePath` belongs to the user's file, so it counts only if the instance was not shrunk.
 */
export async function findRightAnswer(
  { best, found }: CaughtFailure,
  { driver, plan }: TrialSetup,
  target: ChosenProblem,
  referencePath: string | undefined,
): Promise<Uint8Array | undefined> {
  const content = readReferenceFile(best.input === found.input ? referencePath : undefined, plan);
  if (content?.bytes) return content.bytes;
  if (best.oracleAnswer || isOracleAtFault(best.result)) return best.oracleAnswer;
  const variants = problemSolvers(target).flat().slice(0, 1);
  if (variants.length === 0) return undefined;
  // A timeout takes the place of the command's signal, so that a right answer is found after Ctrl-C too.
  const signal = AbortSignal.timeout(RIGHT_ANSWER_TIMEOUT_MS);
  const trial = await runTrial({ driver, plan, variants, signal }, best.input);
  return trial?.result.verdict === "AC" ? trial.answer : undefined;
}

/** Warns if the user's checker rejects the right answer too, since its `WA` then proves nothing about the solver. */
export async function checkerWarnings(
  { best }: CaughtFailure,
  reference: Uint8Array | undefined,
  setup: TrialSetup,
): Promise<string[]> {
  const { plan } = setup;
  const isBuiltinChecker = comparesTokens(plan) || (plan.problem.kind === "builtin" && !plan.checker);
  if (!reference || best.result.verdict !== "WA" || isBuiltinChecker || plan.interactor) return [];
  const details = { variants: [best.result.variant], reference: { bytes: new Uint8Array(reference) } };
  const trial = await runTrial(setup, best.input, details);
  return trial?.result.notes?.reference === "bad"
    ? ["the checker rejects the right answer too, so the fault may not be the solver's"]
    : [];
}

/** Returns the path of the saved instance. The run.json beside it keeps later runs from finding it as an instance. */
export function saveFailure(
  input: Uint8Array,
  reference: Uint8Array | undefined,
  place: Parameters<typeof claimFolder>[0],
  seed: number,
): string {
  const { folder, unlock } = claimFolder(place, false);
  try {
    writeAtomically(join(folder, FAILURE_FILE), input);
    if (reference) writeAtomically(join(folder, FAILURE_ANSWER_FILE), reference);
    writeAtomically(join(folder, RUN_FILE), jsonText({ format: FORMAT_VERSION, command: "stress", seed }));
    return join(folder, FAILURE_FILE);
  } finally {
    unlock();
  }
}

export function describeCounterexample(
  caught: CaughtFailure,
  { variants, plan: { generator } }: TrialSetup,
  reference: Uint8Array | undefined,
  file: string,
): Counterexample {
  const { input, result, answer, dialogue } = caught.best;
  const { recipe } = caught;
  return {
    problem: result.problem,
    solver: isOracleAtFault(result) ? "" : (variants[result.variant]?.label ?? ""),
    verdict: result.verdict,
    detail: result.notes?.detail ?? "",
    n: result.n ?? null,
    foundAtN: caught.found.result.n ?? null,
    steps: caught.steps,
    shrinking: caught.stop,
    file,
    instance: toText(input),
    answer: answer && !isOracleAtFault(result) ? toText(answer) : null,
    dialogue: dialogue && toText(dialogue),
    rightAnswer: reference ? toText(reference) : null,
    generated: generator && recipe && { seed: recipe.seed, command: fillRecipePlaceholders(generator.label, recipe) },
  };
}
