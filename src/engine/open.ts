// From a plan, which is data, to the parts that it names.
import { getOrAdd } from "../core/lists.ts";
import type { Pipeline, ProblemParts, Solver } from "./parts.ts";
import { builtinParts } from "./problems/builtin.ts";
import { genericParts } from "./problems/generic.ts";
import { type Plan, readsOutput } from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { builtinSolver } from "./solvers/builtin.ts";

async function ownParts({ problem, cwd }: Plan): Promise<ProblemParts> {
  if (problem.kind === "builtin") return builtinParts(problem.id);
  if (problem.kind === "generic") return genericParts(problem.id, problem.kattisFlags);
  return (await import("./problems/module.ts")).moduleParts(problem, cwd);
}

/** The caller closes them. */
export async function openProblem(plan: Plan): Promise<ProblemParts> {
  const parts = await ownParts(plan);
  if (!plan.checker) return parts;
  return { ...parts, checker: (await import("./checkers/outside.ts")).outsideChecker(plan.checker, plan) };
}

// A thread keeps these from chunk to chunk, and with them their child processes.
const problems = new Map<string, Promise<ProblemParts>>();
const solvers = new Map<string, Promise<Solver>>();
const opened = new WeakMap<Plan, Solver[]>();

async function openSolver(plan: Plan, index: number, slot: Slot | undefined): Promise<Solver> {
  const spec = plan.solvers[index];
  if (spec.kind === "builtin") {
    return builtinSolver(
      spec.problem,
      spec.name,
      slot && { enter: (position) => slot.enter(position, index), leave: () => slot.leave() },
    );
  }
  return getOrAdd(solvers, JSON.stringify([spec, readsOutput(plan)]), async () =>
    spec.kind === "module"
      ? (await import("./solvers/module.ts")).moduleSolver(spec, plan)
      : (await import("./solvers/program.ts")).programSolver(spec, plan),
  );
}

/** Without a slot, nothing can stop a built-in solver. */
export async function openPipeline(plan: Plan, slot?: Slot): Promise<Pipeline> {
  const problem = await getOrAdd(problems, JSON.stringify([plan.problem, plan.checker]), () => openProblem(plan));
  const own = opened.get(plan) ?? (await Promise.all(plan.solvers.map((_, index) => openSolver(plan, index, slot))));
  // A built-in belongs to its chunk's slot.
  if (plan.solvers.every(({ kind }) => kind !== "builtin")) opened.set(plan, own);
  return {
    solvers: own,
    oracle: plan.oracle && problem.defaultSolver,
    limits: plan.limits,
    patterns: plan.patterns,
    // Last, since a copy that starts with a spread changes its shape later, and V8 then compiles its users again.
    ...problem,
  };
}

/** Ends the child processes, which start again if the pipeline is used again. */
export function closePipeline(pipeline: Pipeline): void {
  for (const part of [pipeline, pipeline.checker, ...pipeline.solvers]) part.close?.();
}
