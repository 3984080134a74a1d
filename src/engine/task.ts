// One task: a solver's attempt at an instance, and the verdict on it.
import { performance } from "node:perf_hooks";
import type { Extras } from "../core/result.ts";
import { drawGrid, type Finding, isSolverFault, isSuccess, LARGEST_PICTURE } from "../core/verdict.ts";
import { gridRows } from "../problems/clean-grid.ts";
import { limitPassed } from "./faults.ts";
import type { CheckContext, Instance, Judge } from "./judges/judge.ts";
import type { Plan } from "./protocol.ts";
import type { Attempt } from "./runners.ts";

export interface Assessment {
  finding: Finding;
  checkMs: number | undefined;
  /** The answer that the finding is about. */
  answer: Uint8Array | undefined;
}

export async function assess(
  attempt: Attempt,
  instance: Instance,
  judge: Judge,
  context: CheckContext,
): Promise<Assessment> {
  const { limits } = context;
  const late = (attempt.solveMs ?? 0) > limits.timeoutMs;
  let finding = attempt.fault ?? (late ? limitPassed("TLE", limits) : undefined);
  let answer: Uint8Array | undefined;
  let checkMs: number | undefined;
  for (let call = 0; !finding || (isSuccess(finding.verdict) && call < attempt.answers.length); call++) {
    answer = attempt.answers[call];
    const start = performance.now();
    const pending = judge.check(instance, answer, context);
    finding = pending instanceof Promise ? await pending : pending;
    checkMs = performance.now() - start;
  }
  // No solver is blamed for an instance that has no solution.
  if (judge.disprovesQuickly ? finding.verdict === "TLE" : isSolverFault(finding.verdict)) {
    finding = (await judge.disprove?.(instance, limits)) ?? finding;
  }
  return { finding, checkMs, answer };
}

export function extrasOf(finding: Finding, attempt: Attempt, instance: Instance, plan: Plan): Extras | undefined {
  const { cpuMs, peakKb } = attempt;
  if (isSuccess(finding.verdict) && finding.detail === "" && cpuMs === undefined) return undefined;
  const drawable =
    !isSuccess(finding.verdict) && plan.problem.kind === "builtin" && (instance.n ?? 0) <= LARGEST_PICTURE;
  const picture = finding.picture ?? (drawable ? drawGrid("instance", gridRows(instance.input)) : undefined);
  return { detail: finding.detail || undefined, picture, cpuMs, peakKb };
}
