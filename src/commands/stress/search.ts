// The search for a failure in one problem, from a file of the user's or among generated instances. The schedule does
// the hunting. This file chooses what it may generate, and turns its outcome into the report's counts and warnings.

import { once } from "node:events";
import { SolvepoolError } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import { compact, counted } from "../../core/words.ts";
import type { Generator, ProblemParts } from "../../engine/parts.ts";
import type { Plan } from "../../engine/protocol.ts";
import { stateWarning } from "../../export/sentences/warnings.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import { chooseFamilies, requireGenerator } from "../../plan/generate.ts";
import { checkGenerator, takesSize } from "../../schedule/stress/generator-check.ts";
import type { RecipeSpace } from "../../schedule/stress/hunt.ts";
import type { CaughtFailure, Stress } from "../../schedule/stress/stress.ts";
import { findSurroundings, type Operand, operandName } from "../operands.ts";
import type { StressOptions } from "../run-options.ts";
import type { StressReport } from "./report.ts";

/** The file to start from. `name` is its path as the user wrote it. */
type Input = Operand & { name: string };

/** The library's options, with the callbacks that only the command gives. */
export interface StressRequest extends StressOptions {
  onStatus?(status: () => string): void;
  onNotice?(message: string): void;
  onPlanned?(): void;
}

export interface SearchOptions extends StressRequest, Request {
  /** The content of `file`. */
  input?: Input;
  signal: AbortSignal;
}

/** The sizes that `--gen` is asked for, unless the problem has sizes of its own. */
const GENERATOR_PROGRAM_SIZES = { min: 1, max: 100 };

interface Search {
  stress: Stress;
  target: ChosenProblem;
  options: SearchOptions;
  report: StressReport;
}

export async function searchFromFile(
  { stress, target, options, report }: Search,
  input: Input,
): Promise<CaughtFailure | undefined> {
  const outcome = await stress.fromInstance(input.bytes, {
    ...findSurroundings(input.path, target),
    name: operandName(input),
  });
  if (!Array.isArray(outcome)) return outcome;
  // No solver has failed, and `outcome` has their results.
  const unusable = outcome.find(({ verdict }) => verdict === "INVALID" || verdict === "INFEASIBLE");
  if (unusable)
    throw new SolvepoolError(
      `${input.name} is ${unusable.verdict}, so no solver is to blame: ${unusable.notes?.detail}`,
    );
  if (outcome.length === 0 && !options.signal.aborted)
    throw new SolvepoolError(`${input.name} is not an instance of the solver's problem`);
  if (outcome.some(({ verdict }) => verdict === "UNCHECKED")) {
    throw new SolvepoolError(
      `${input.name} has neither a checker nor a reference answer, and the solver does not crash on it; see --oracle`,
    );
  }
  report.tried.push({ problem: `${target.spec.id}`, instances: 1, sizes: { [outcome[0]?.n ?? 0]: 1 } });
  return undefined;
}

function chooseRecipeSpace(
  target: ChosenProblem,
  { generator }: Plan,
  { maxN, families }: SearchOptions,
  seed: number,
): RecipeSpace {
  const problemSizes = target.spec.kind === "builtin" ? requireGenerator(target).sizes : target.outline?.sizes;
  const { min, max } = generator ? (problemSizes ?? GENERATOR_PROGRAM_SIZES) : requireGenerator(target).sizes;
  if ((maxN ?? max) < min) throw new SolvepoolError(`--max-n must be at least ${min} for ${target.spec.id}`);
  if (generator && !takesSize(generator)) return { families: [], sizes: { min: 0, max: 0 }, seed };
  if (generator) return { families: [], sizes: { min, max: maxN ?? max }, seed };
  return {
    families: chooseFamilies(target, families ?? ["all"]),
    sizes: { min, max: Math.min(maxN ?? max, max) },
    seed,
  };
}

export async function searchGenerated(
  search: Search,
  plan: Plan,
  parts: ProblemParts,
): Promise<CaughtFailure | undefined> {
  const { stress, target, options, report } = search;
  const { signal } = options;
  const problem = `${target.spec.id}`;
  const space = chooseRecipeSpace(target, plan, options, report.seed);
  const checking =
    plan.generator && !signal.aborted && checkGenerator(plan.generator, parts.generator as Generator, space);
  if (checking) await Promise.race([checking, once(signal, "abort")]);
  const caught = await stress.fromGenerated(space);
  const { tally } = stress;
  report.tried.push({ problem, instances: tally.instances, sizes: Object.fromEntries(tally.sizes) });
  if (!caught && tally.instances === 0 && !signal.aborted) {
    throw new SolvepoolError(
      `no instance of ${problem} was tried: all that were generated are invalid, infeasible or out of bounds`,
    );
  }
  const largest = [...tally.sizes.keys()].reduce((most, n) => Math.max(most, n), 0);
  const warnings = compact(
    !caught &&
      !signal.aborted &&
      largest < space.sizes.max &&
      `only sizes up to n = ${largest} were tried, and the largest is ${space.sizes.max}; more --time reaches further`,
    tally.unusable > 0 && `${tally.unusable} generated instances were invalid, infeasible or out of bounds`,
    tally.unchecked > 0 &&
      `${counted(tally.unchecked, "instance")} had no reference answer, which an --oracle would give; ` +
        "unless a checker can do without, only crashes and exceeded limits can be found there",
    tally.stateDependentResult && stateWarning("the solver", tally.stateDependentResult, "an instance"),
    tally.objection && `some accepted answers have ${tally.objection}, which the contest's judge rejects`,
  );
  report.warnings.push(...warnings);
  return caught;
}
