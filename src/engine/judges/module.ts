// A user's problem module, reached through the child process that hosts it.
import { SolvepoolError } from "../../core/errors.ts";
import type { Finding } from "../../core/verdict.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { ProblemSpec } from "../protocol.ts";
import { referenceChecker } from "./generic.ts";
import { type Checker, type Judge, judgeLimits } from "./judge.ts";

function judgeError(part: string, { detail }: Finding): Finding {
  return { verdict: "JE", detail: `the ${part} failed: ${detail}` };
}

export function moduleJudge(
  { id, path, hasChecker, needsReference }: ProblemSpec & { kind: "module" },
  cwd: string,
): Judge {
  const host = new ModuleProcess(path, "problem", cwd);
  const check: Checker = async ({ input }, output, { reference, limits }) => {
    const operands = reference ? [input, output, reference] : [input, output];
    const response = await host.call("check", {}, operands, judgeLimits(limits));
    return "fault" in response ? judgeError("checker", response.fault) : response.reply;
  };
  return {
    async admit(bytes, limits) {
      const response = await host.call("admit", {}, [bytes], judgeLimits(limits));
      if ("fault" in response) return { problem: id, refusal: judgeError("validator", response.fault) };
      const { invalid, n, inBounds } = response.reply;
      if (invalid !== undefined) return { problem: id, refusal: { verdict: "INVALID", detail: invalid } };
      return { problem: id, input: response.blobs[0] ?? bytes, n, inBounds };
    },
    async disprove({ input }, limits) {
      const response = await host.call("reference", {}, [input], limits);
      const proof = "fault" in response ? undefined : response.reply.proof;
      return proof === undefined ? undefined : { verdict: "INFEASIBLE", detail: proof };
    },
    check: hasChecker ? check : referenceChecker(),
    hasChecker,
    needsReference,
    async rightAnswer({ input }, limits) {
      const response = await host.call("reference", {}, [input], judgeLimits(limits));
      return "fault" in response ? undefined : response.blobs[0];
    },
    async generate(recipe) {
      const response = await host.call("generate", recipe, [], { ...judgeLimits(), timeoutMs: 60_000 });
      if ("fault" in response) throw new SolvepoolError(`${path}: the generator failed: ${response.fault.detail}`);
      return response.blobs[0];
    },
    async *shrink(input) {
      for (let operands = [input]; ; operands = []) {
        const response = await host.call("shrink", {}, operands, judgeLimits());
        if ("fault" in response) throw new SolvepoolError(`${path}: shrink failed: ${response.fault.detail}`);
        if (response.blobs.length === 0) return;
        yield response.blobs[0];
      }
    },
    close: () => host.stop(),
  };
}
