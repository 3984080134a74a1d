// A user's problem module, reached through the child process that hosts it.
import { SolvepoolError } from "../../core/errors.ts";
import { limitsOf } from "../../core/options.ts";
import { tokenChecker } from "../checkers/tokens.ts";
import { judgeLimits } from "../failures.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Checker, ProblemParts } from "../parts.ts";
import type { ProblemSpec } from "../protocol.ts";
import { hostedSolver } from "../solvers/module.ts";

export function moduleParts(
  { id, path, hasChecker, needsReference }: ProblemSpec & { kind: "module" },
  cwd: string,
): ProblemParts {
  const host = new ModuleProcess(path, "problem", cwd);
  const checker: Checker = {
    reference: needsReference ? "optional" : "unused",
    async check({ input }, answer, { reference, limits }) {
      const response = await host.call(
        "check",
        {},
        reference ? [input, answer, reference] : [input, answer],
        judgeLimits(limits),
      );
      return "failure" in response ? response : response.reply;
    },
  };
  return {
    async validator(bytes, limits) {
      const response = await host.call("validate", {}, [bytes], judgeLimits(limits));
      if ("failure" in response) return { problem: id, failure: response.failure };
      return { problem: id, input: response.blobs[0] ?? bytes, n: response.reply.n, inBounds: response.reply.inBounds };
    },
    checker: hasChecker ? checker : tokenChecker(),
    defaultSolver: hostedSolver(host),
    async generator(recipe) {
      const response = await host.call("generate", recipe, [], limitsOf({ timeoutMs: 60_000 }));
      if ("failure" in response) throw new SolvepoolError(`${path}: the generator failed: ${response.failure.detail}`);
      return response.blobs[0];
    },
    async *shrinker(input) {
      for (let operands = [input]; ; operands = []) {
        const response = await host.call("shrink", {}, operands, limitsOf({ timeoutMs: 5000 }));
        if ("failure" in response) throw new SolvepoolError(`${path}: shrink failed: ${response.failure.detail}`);
        if (response.blobs.length === 0) return;
        yield response.blobs[0];
      }
    },
    close: () => host.stop(),
  };
}
