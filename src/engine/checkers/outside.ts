// Checkers that are programs.
import { mkdirSync, rmSync } from "node:fs";
import { sep } from "node:path";
import { toText } from "../../core/bytes.ts";
import { tryTo } from "../../core/errors.ts";
import { acceptedWith, wrongAnswer } from "../../core/verdict.ts";
import { crashed, judgeLimits, limitExceeded, STDERR_TAIL_BYTES } from "../failures.ts";
import type { Checker } from "../parts.ts";
import { execute } from "../processes/execute.ts";
import { scratchFile, scratchPath } from "../processes/supervisor.ts";
import type { CheckerSpec, Plan } from "../protocol.ts";
import { readHead } from "../sources/file.ts";
import { PROTOCOLS, type Protocol } from "./protocols.ts";
import { flagsOfGroup } from "./tokens.ts";

function emptyFeedbackFolder(): string {
  const folder = scratchPath("feedback") + sep;
  tryTo(`create ${folder}`, () => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
  });
  return folder;
}

export function outsideChecker({ protocol, command }: CheckerSpec, plan: Plan): Checker {
  const { operands, stdin, accepts, rejects, messageFile }: Protocol = PROTOCOLS[protocol];
  const kattisFlags = plan.problem.kind === "generic" ? plan.problem.kattisFlags : undefined;
  return {
    reference: "optional",
    async check({ input }, answer, { reference, testGroup, limits }) {
      const given = {
        input: scratchFile("checked.in", input),
        output: scratchFile("checked.out", answer),
        reference: scratchFile("checked.ans", reference ?? new Uint8Array(0)),
        feedback: operands.includes("feedback") ? emptyFeedbackFolder() : "",
        flags: kattisFlags ? flagsOfGroup(kattisFlags, testGroup) : [],
      };
      const words = [...command.words, ...operands.flatMap((operand) => given[operand])];
      const ownLimits = judgeLimits(limits);
      const run = await execute({ ...command, words }, stdin && given[stdin], ownLimits, plan);
      if (run.exceeded) return { failure: limitExceeded(run.exceeded, ownLimits, run.stderr) };

      const message = messageFile ? toText(readHead(given.feedback + messageFile, STDERR_TAIL_BYTES)).trim() : "";
      const reason = message || run.stderr.trim();
      if (run.exitCode === accepts) return acceptedWith(message);
      if (rejects.includes(run.exitCode ?? -1)) return wrongAnswer(reason || "the checker rejected the answer");
      return { failure: crashed({ ...run, stderr: reason }) };
    },
  };
}
