// `solve` and `check` for whatever the synchronous library calls cannot take: users' solvers, problems and checkers.

import { openBackend } from "../backends/open.ts";
import { runTrial, type Trial } from "../backends/trial.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import type { CheckResult } from "../core/verdict.ts";
import { openJudge } from "../engine/judges/open.ts";
import { makePlan } from "../plan/plan.ts";

export async function solveOne(input: Uint8Array, request: Request): Promise<Trial> {
  const backend = await openBackend(1);
  try {
    const trial = await runTrial(backend, (await makePlan(request, ["default"])).plan, input);
    if (!trial) throw new SolvepoolError("the instance belongs to another problem than the solver");
    return trial;
  } finally {
    await backend.close();
  }
}

export async function checkOne(
  input: Uint8Array,
  output: Uint8Array,
  reference: Uint8Array | undefined,
  request: Request,
): Promise<CheckResult> {
  const { plan } = await makePlan(request, []);
  const { limits } = plan;
  const judge = await openJudge(plan);
  try {
    const instance = await judge.admit(input, limits);
    if ("refusal" in instance) return instance.refusal;
    const finding = await judge.check(instance, output, { reference, testGroup: undefined, limits });
    return (finding.verdict === "WA" && (await judge.disprove?.(instance, limits))) || finding;
  } finally {
    judge.close?.();
  }
}
