// A failure as it is reported.
import type { Backend } from "../backends/backend.ts";
import { runTrial } from "../backends/trial.ts";
import { toText } from "../core/bytes.ts";
import { unlessAborted } from "../core/promises.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Plan, SolverSpec } from "../engine/protocol.ts";
import { readContent } from "../engine/sources/file.ts";
import { withRecipe } from "../engine/sources/generator.ts";
import type { ChosenProblem } from "../plan/chosen-problem.ts";
import { comparesTokens } from "../plan/judging.ts";
import { ownSolvers } from "../plan/solvers.ts";
import { isOracleFault } from "./hunt.ts";
import type { Catch, Stop } from "./stress.ts";

export interface Counterexample {
  problem: string;
  /** Empty where the oracle is at fault. */
  solver: string;
  verdict: Verdict;
  detail: string;
  n: number | null;
  foundAtN: number | null;
  steps: number;
  shrinking: Stop;
  instance: string;
  answer: string | null;
  /** It is saved beside the file. */
  rightAnswer: string | null;
  file: string;
  /** With `--gen`: the seed and the command that gave the instance. */
  generated?: { seed: number; command: string };
}

const RIGHT_ANSWER_MS = 3000;

async function rightAnswerOf(
  backend: Backend,
  plan: Plan,
  solver: SolverSpec | undefined,
  input: Uint8Array,
): Promise<Uint8Array | undefined> {
  if (!solver) return undefined;
  const trial = await unlessAborted(
    runTrial(backend, { ...plan, solvers: [solver] }, input),
    AbortSignal.timeout(RIGHT_ANSWER_MS),
  );
  return trial?.answer && trial.result.verdict === "AC" ? trial.answer : undefined;
}

/** The reference answer that the failure was judged by, or else the answer of the problem's own solver. */
export async function referenceFor(
  { best, found }: Catch,
  backend: Backend,
  plan: Plan,
  target: ChosenProblem,
  pairedWithStart: string | undefined,
): Promise<Uint8Array | undefined> {
  const paired = best.input === found.input ? pairedWithStart : undefined;
  const content = paired === undefined ? undefined : readContent(paired, plan.inputBytes);
  if (content && "bytes" in content) return content.bytes;
  if (best.oracleAnswer || isOracleFault(best.result)) return best.oracleAnswer;
  return rightAnswerOf(backend, plan, ownSolvers(target)[0]?.[0], best.input);
}

/** A checker that rejects the right answer too says nothing of the solver. */
export async function referenceWarnings(
  { best }: Catch,
  reference: Uint8Array | undefined,
  backend: Backend,
  plan: Plan,
): Promise<string[]> {
  if (
    !reference ||
    best.result.verdict !== "WA" ||
    comparesTokens(plan) ||
    (plan.problem.kind === "builtin" && !plan.checker)
  )
    return [];
  const details = {
    solvers: [best.result.solver],
    reference: { bytes: new Uint8Array(reference) },
    checkReferences: true,
  };
  const trial = await runTrial(backend, plan, best.input, details);
  return trial?.result.extras?.reference === "bad"
    ? ["the checker rejects the right answer too, so the fault may not be the solver's"]
    : [];
}

export function counterexampleOf(
  caught: Catch,
  { solvers, generator }: Plan,
  reference: Uint8Array | undefined,
  file: string,
): Counterexample {
  const { input, result, answer } = caught.best;
  const { recipe } = caught;
  const isOracles = isOracleFault(result);
  return {
    problem: result.problem,
    solver: isOracles ? "" : (solvers[result.solver]?.label ?? ""),
    verdict: result.verdict,
    detail: result.extras?.detail ?? "",
    n: result.n ?? null,
    foundAtN: caught.found.result.n ?? null,
    steps: caught.steps,
    shrinking: caught.stop,
    file,
    instance: toText(input),
    answer: answer && !isOracles ? toText(answer) : null,
    rightAnswer: reference ? toText(reference) : null,
    generated: generator && recipe && { seed: recipe.seed, command: withRecipe(generator.label, recipe) },
  };
}
