// Checkers that are programs.
import { toText } from "../../core/bytes.ts";
import { acceptedWith, wrongAnswer } from "../../core/verdict.ts";
import { crashed, judgeLimits } from "../failures.ts";
import { LAST_WORDS_BYTES, lastWords } from "../logs.ts";
import type { Checker, CheckerOutput } from "../parts.ts";
import { failureOfRun, PROGRAM_QUEUE, runnerFor, withinLimits } from "../processes/execute.ts";
import type { Exit } from "../processes/launch.ts";
import { Workspace } from "../processes/workspace.ts";
import type { CheckerSpec, Plan } from "../protocol.ts";
import { readHead } from "../sources/file.ts";
import { PROTOCOLS, type Protocol } from "./protocols.ts";
import { flagsOfGroup } from "./tokens.ts";

export function outsideChecker({ protocol, command }: CheckerSpec, plan: Plan): Checker {
  const { operands, stdin, accepts, rejects, messageFile }: Protocol = PROTOCOLS[protocol];
  const kattisFlags = plan.problem.kind === "generic" ? plan.problem.kattisFlags : undefined;
  const runner = runnerFor(plan);
  return {
    reference: "optional",
    queue: PROGRAM_QUEUE,
    check: ({ input }, answer, { reference, testGroup, limits: solversLimits }) =>
      Workspace.during(async (workspace): Promise<CheckerOutput> => {
        const given = {
          input: workspace.file("checked.in", input),
          output: workspace.file("checked.out", answer),
          reference: workspace.file("checked.ans", reference ?? new Uint8Array(0)),
          feedback: operands.includes("feedback") ? `${workspace.folder("feedback")}/` : "",
          flags: kattisFlags ? flagsOfGroup(kattisFlags, testGroup) : [],
        };
        const limits = judgeLimits(solversLimits);
        const { words, env, cwd } = withinLimits(command, limits);
        const exit = (await runner.run({
          ...{ env, cwd, limits, stdin: stdin && given[stdin], spill: workspace.path("stdout") },
          words: [...words, ...operands.flatMap((operand) => given[operand])],
        })) as Exit;
        const failure = failureOfRun(exit, limits, true, command);
        if (failure) return { failure };

        const message = messageFile ? toText(readHead(given.feedback + messageFile, LAST_WORDS_BYTES)).trim() : "";
        const reason = message || lastWords(exit.stderr).trim();
        if (exit.exitCode === accepts) return { ...acceptedWith(message), checkMs: exit.wallMs };
        if (!rejects.includes(exit.exitCode ?? -1)) return { failure: crashed({ ...exit, stderr: reason }) };
        return { ...wrongAnswer(reason || "the checker rejected the answer"), checkMs: exit.wallMs };
      }),
    close: () => runner.close(),
  };
}
