// Checkers that are programs, called by the Kattis or the testlib convention.
import { mkdirSync, rmSync } from "node:fs";
import { sep } from "node:path";
import { toText } from "../../core/bytes.ts";
import { tryTo } from "../../core/errors.ts";
import type { Finding } from "../../core/verdict.ts";
import { readHead } from "../content.ts";
import { describeEnding, limitPassed, STDERR_TAIL_BYTES } from "../faults.ts";
import { execute } from "../processes/execute.ts";
import { scratchFile, scratchPath } from "../processes/supervisor.ts";
import type { CheckerSpec, Plan } from "../protocol.ts";
import { KATTIS, TESTLIB } from "./conventions.ts";
import { flagsOfGroup } from "./generic.ts";
import { type Checker, judgeLimits } from "./judge.ts";

function emptyFeedbackFolder(): string {
  const folder = scratchPath("feedback") + sep;
  tryTo(`create ${folder}`, () => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
  });
  return folder;
}

export function outsideChecker({ protocol, command }: CheckerSpec, plan: Plan): Checker {
  const kattisFlags = plan.problem.kind === "generic" ? plan.problem.kattisFlags : undefined;
  return async ({ input }, output, { reference, testGroup, limits }): Promise<Finding> => {
    const inputFile = scratchFile("checked.in", input);
    const outputFile = scratchFile("checked.out", output);
    const referenceFile = scratchFile("checked.ans", reference ?? new Uint8Array(0));
    const feedback = protocol === "kattis" ? emptyFeedbackFolder() : undefined;
    const operands = feedback
      ? [inputFile, referenceFile, feedback, ...(kattisFlags ? flagsOfGroup(kattisFlags, testGroup) : [])]
      : [inputFile, outputFile, referenceFile];
    const words = [...command.words, ...operands];
    const ownLimits = judgeLimits(limits);
    const run = await execute({ ...command, words }, feedback && outputFile, ownLimits, plan);

    const { accepts, rejects } = protocol === "kattis" ? KATTIS : TESTLIB;
    const message = feedback ? toText(readHead(feedback + KATTIS.messageFile, STDERR_TAIL_BYTES)) : "";
    const detail = message.trim() || run.stderr.trim();
    if (run.passed)
      return { verdict: "JE", detail: `the checker ${limitPassed(run.passed, ownLimits, run.stderr).detail}` };
    if (run.exitCode === accepts) return { verdict: "AC", detail: message.trim() };
    if (rejects.includes(run.exitCode ?? -1))
      return { verdict: "WA", detail: detail || "the checker rejected the answer" };
    return { verdict: "JE", detail: `the checker failed: ${describeEnding({ ...run, stderr: detail })}` };
  };
}
