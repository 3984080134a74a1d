import type { Plan } from "../protocol.ts";
import { builtinJudge } from "./builtin.ts";
import { genericJudge } from "./generic.ts";
import type { Judge } from "./judge.ts";

async function problemJudge({ problem, cwd }: Plan): Promise<Judge> {
  if (problem.kind === "builtin") return builtinJudge(problem.id);
  if (problem.kind === "generic") return genericJudge(problem.id, problem.kattisFlags);
  return (await import("./module.ts")).moduleJudge(problem, cwd);
}

export async function openJudge(plan: Plan): Promise<Judge> {
  const judge = await problemJudge(plan);
  if (!plan.checker) return judge;
  const { outsideChecker } = await import("./outside-checker.ts");
  return { ...judge, check: outsideChecker(plan.checker, plan), hasChecker: true, needsReference: true };
}
