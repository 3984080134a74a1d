// A user's problem module, reached through the child process that hosts it.

import { SolvepoolError } from "../../core/errors.ts";
import { resolveLimits } from "../../core/options.ts";
import { tokenChecker } from "../checkers/tokens.ts";
import { type Failure, limitsForJudging } from "../failures.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Checker, ProblemParts } from "../parts.ts";
import type { Plan, ProblemSpec } from "../protocol.ts";
import { withQueueLock } from "../queueing.ts";
import { hostedSolver } from "../solvers/module.ts";

export function moduleParts(spec: ProblemSpec & { kind: "module" }, plan: Plan): ProblemParts {
  const { id, path, hasChecker, needsReference } = spec;
  const host = new ModuleProcess(spec, "problem", plan);
  const solver = hostedSolver(host);
  const checker: Checker = {
    reference: needsReference ? "optional" : "unused",
    queueDepth: host.queueDepth,
    async check({ input }, answer, { reference, limits }) {
      const blobs = reference ? [input, answer, reference] : [input, answer];
      const { reply, failure, times } = await host.call("check", {}, blobs, { limits: limitsForJudging(limits) });
      return reply ? { ...reply, checkMs: times?.[0] } : { failure: failure as Failure };
    },
  };
  return {
    async validator(bytes, limits) {
      const { reply, failure, blobs } = await host.call("validate", {}, [bytes], { limits: limitsForJudging(limits) });
      if (failure) return { problem: id, failure };
      return { problem: id, input: blobs[0] ?? bytes, n: reply?.n, inBounds: reply?.inBounds };
    },
    checker: hasChecker ? checker : tokenChecker(),
    defaultSolver: {
      ...solver,
      solve: (instance, context) => withQueueLock(host, context.startBy, () => solver.solve(instance, context)),
    },
    generator: {
      async generate(recipe) {
        const { failure, blobs } = await host.call("generate", recipe, [], {
          limits: resolveLimits({ timeoutMs: 60_000 }),
        });
        if (failure) throw new SolvepoolError(`${path}: the generator failed: ${failure.detail}`);
        return { bytes: blobs[0] };
      },
    },
    async *shrinker(input) {
      for (let operands = [input]; ; operands = []) {
        const { failure, blobs } = await host.call("shrink", {}, operands, {
          limits: resolveLimits({ timeoutMs: 5000 }),
        });
        if (failure) throw new SolvepoolError(`${path}: shrink failed: ${failure.detail}`);
        if (blobs.length === 0) return;
        yield blobs[0];
      }
    },
    reads: () => host.reads,
    close: () => host.stop(),
  };
}
