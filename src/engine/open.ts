// Makes the solvers, the checker and the other parts that a plan names. Code for processes is loaded only if needed.

import { getOrAdd } from "../core/lists.ts";
import type { Limits } from "../core/options.ts";
import { tokenChecker } from "./checkers/tokens.ts";
import { limitsForJudging } from "./failures.ts";
import type { Chunk } from "./items.ts";
import type { Oracle, Pipeline, ProblemParts, Solver } from "./parts.ts";
import { builtinParts } from "./problems/builtin.ts";
import { genericParts } from "./problems/local.ts";
import {
  hasTestFiles,
  kattisValidatorFlags,
  oracleSpec,
  type Plan,
  patternsFor,
  readsOutput,
  type SolverPatterns,
  type SolverSpec,
} from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { BuiltinSolver } from "./solvers/builtin.ts";

async function openBaseParts(plan: Plan): Promise<ProblemParts> {
  const { problem } = plan;
  if (problem.kind === "builtin") return builtinParts(problem.id);
  if (problem.kind === "generic") return genericParts(problem.id);
  return (await import("./problems/module.ts")).moduleParts(problem, plan);
}

const helperLimits = (plan: Plan): Limits => limitsForJudging(plan.fullLimits ?? plan.limits);

/** The caller must close the parts with `closeProblem`. */
export async function openProblem(plan: Plan): Promise<ProblemParts> {
  const parts = await openBaseParts(plan);
  if (plan.checker) parts.checker = (await import("./checkers/outside.ts")).outsideChecker(plan.checker, plan);
  else if (parts.checker.reference === "required")
    parts.checker = tokenChecker(kattisValidatorFlags(plan), plan.tokens);
  if (plan.interactor)
    parts.interactor = new (await import("./interactor.ts")).ProgramInteractor(plan.interactor, plan);
  if (plan.generator) {
    const { programGenerator } = await import("./sources/generator.ts");
    parts.generator = programGenerator(plan.generator, plan, helperLimits(plan));
  }
  return parts;
}

// A thread keeps its problems and solvers from chunk to chunk, and with them their child processes.
const problems = new Map<string, Promise<ProblemParts>>();
const solvers = new Map<string, Promise<Solver>>();

async function openSolver(spec: SolverSpec, plan: Plan, slot?: Slot, index?: number): Promise<Solver> {
  if (spec.kind === "builtin") return new BuiltinSolver(spec.problem, spec.name, slot, index);
  return getOrAdd(
    solvers,
    JSON.stringify([
      spec,
      readsOutput(plan, spec),
      plan.needed,
      plan.profile,
      plan.observer,
      plan.problem.fingerprint,
      hasTestFiles(plan),
    ]),
    async () =>
      spec.kind === "module"
        ? (await import("./solvers/module.ts")).moduleSolver(spec, plan)
        : (await import("./solvers/program.ts")).programSolver(spec, plan),
  );
}

async function openOracle(plan: Plan, { defaultSolver }: ProblemParts): Promise<Oracle | undefined> {
  const spec = oracleSpec(plan);
  const solver = spec ? await openSolver(spec, plan) : plan.oracle && defaultSolver;
  return solver && { solver, limits: helperLimits(plan), mayFail: !spec };
}

/** Without a slot, nothing can stop a built-in solver. */
export async function openPipeline(plan: Plan, variants: Chunk["variants"], slot?: Slot): Promise<Pipeline> {
  const identity = JSON.stringify([
    plan.problem,
    plan.checker,
    plan.interactor,
    plan.tokens,
    plan.scoring,
    plan.generator,
    plan.observer,
  ]);
  const problem = await getOrAdd(problems, identity, () => openProblem(plan));
  const solversByVariant = new Map<number, Solver>();
  const patternsByVariant = new Map<number, SolverPatterns | undefined>();
  for (const [index, spec] of variants) {
    if (spec.patterns) patternsByVariant.set(index, patternsFor(plan, spec));
    solversByVariant.set(index, await openSolver(spec, plan, slot, index));
  }
  return {
    solvers: solversByVariant,
    oracle: plan.oracle && (await openOracle(plan, problem)),
    tokens: plan.tokens,
    scoring: plan.scoring,
    limits: plan.limits,
    patterns: plan.patterns,
    patternsByVariant: patternsByVariant.size > 0 ? patternsByVariant : undefined,
    // The spread comes last. An object that starts with one changes shape later, and V8 then recompiles its users.
    ...problem,
  };
}

/** Ends the child processes, which start again if the pipeline is used again. */
export function closePipeline(pipeline: Pipeline): void {
  closeProblem(pipeline);
  for (const part of [pipeline.oracle?.solver, ...pipeline.solvers.values()]) part?.close?.();
}

export function closeProblem(problem: ProblemParts): void {
  for (const part of [problem, problem.checker, problem.interactor, problem.generator]) part?.close?.();
}
