// Calls a checker or an interactor that is a program: the files that it gets, and the limits that it runs under.

import { toText } from "../../core/bytes.ts";
import { limitsForJudging } from "../failures.ts";
import { NO_REFERENCE_FILE } from "../observing/reads.ts";
import type { CheckContext, Checker, CheckerOutput } from "../parts.ts";
import { failureFromExit, PROGRAM_QUEUE_DEPTH, runnerFor, withRuntimeLimits } from "../processes/execute.ts";
import { relocateCommand } from "../processes/relocate.ts";
import type { Exit, Launch } from "../processes/runner.ts";
import { Workspace } from "../processes/workspace.ts";
import { type CheckerSpec, kattisValidatorFlags, type Plan } from "../protocol.ts";
import { checkerFailure, readJudgement } from "./judgement.ts";
import { CHECKER_PROTOCOLS, type Protocol } from "./protocols.ts";
import { flagsForGroup } from "./token-rules.ts";

const EMPTY = new Uint8Array(0);

export interface JudgeCall {
  launch: Launch;
  /** The program has an empty file in place of a reference answer, and the user has not said that it needs none. */
  lacksReference: boolean;
  read(exit: Exit): CheckerOutput;
}

/** Without an `answer`, the program is to write one. `solver` is the operand of that name. */
type JudgedFiles = { input: Uint8Array; answer?: Uint8Array; solver?: string };

export function judgeCaller(
  spec: CheckerSpec,
  protocol: Protocol,
  plan: Plan,
): (workspace: Workspace, files: JudgedFiles, context: CheckContext) => JudgeCall {
  const relocation = protocol.hasOwnFolder || spec.privateDir ? relocateCommand(spec.command) : undefined;
  const command = relocation ?? spec.command;
  const { operands, stdin, role = "checker" } = protocol;
  const kattisFlags = kattisValidatorFlags(plan);
  const scoredGroups = new Set(spec.scoredGroups);
  return (workspace, { input, answer, solver = "" }, { reference, testGroup, limits: solverLimits }) => {
    const lacksReference = !reference && operands.includes("reference") && !spec.ignoresReference;
    const operandValues = {
      input: workspace.file("checked.in", input),
      output: workspace.file("checked.out", answer ?? EMPTY),
      reference: workspace.file(lacksReference ? NO_REFERENCE_FILE : "checked.ans", reference ?? EMPTY),
      feedback: operands.includes("feedback") ? `${workspace.folder("feedback")}/` : "",
      flags: kattisFlags ? flagsForGroup(kattisFlags, testGroup) : [],
      solver,
    };
    const limits = limitsForJudging(solverLimits, spec.limits);
    const { words, env } = withRuntimeLimits(command, limits);
    const cwd = relocation ? workspace.folder("checking", relocation.links) : command.cwd;
    const launch = {
      env: relocation ? { ...env, PWD: cwd } : env,
      cwd,
      limits,
      stdin: stdin && operandValues[stdin],
      spill: workspace.path("stdout"),
      logSpill: protocol.scores === "printed" ? workspace.path("stderr") : undefined,
      answerFile: !answer && operands.includes("output") ? operandValues.output : undefined,
      words: [...words, ...operands.flatMap((operand) => operandValues[operand])],
    };
    const judge = (exit: Exit): CheckerOutput => {
      const { reads } = exit;
      if (lacksReference && (!reads || reads.isUnobservable)) return missingReference("may need", role, plan);
      if (reads?.needsReference) return missingReference("opens", role, plan);
      const failure = failureFromExit(exit, limits, true, command);
      if (failure) return { failure };
      const mustScore = scoredGroups.has(testGroup ?? "secret");
      const judged = readJudgement(exit, protocol, operandValues.feedback, plan.scoring ?? {}, mustScore);
      if (!("failure" in judged)) return { ...judged, checkMs: exit.wallMs };
      const missesFile = relocation && /no such file|not found/i.test(toText(exit.stderr));
      const hint = "it runs in an empty folder, so name its files in its command";
      return missesFile ? checkerFailure(`${judged.failure.detail}; ${hint}`) : judged;
    };
    return { launch, lacksReference, read: (exit) => ({ ...judge(exit), reads: exit.reads }) };
  };
}

const missingReference = (need: string, role: string, { interactor }: Plan): CheckerOutput =>
  checkerFailure(
    `it ${need} the reference answer, and there is none; add one${interactor ? "" : " or an --oracle"}, or give --no-reference if the ${role} makes no use of it`,
  );

export function outsideChecker(spec: CheckerSpec, plan: Plan): Checker {
  const protocol: Protocol = CHECKER_PROTOCOLS[spec.protocol];
  const prepareCall = judgeCaller(spec, protocol, plan);
  const runner = runnerFor(plan);
  return {
    reference: protocol.operands.includes("reference") ? "optional" : "unused",
    queueDepth: PROGRAM_QUEUE_DEPTH,
    check: ({ input }, answer, context) =>
      Workspace.borrow(async (workspace) => {
        const { launch, lacksReference, read } = prepareCall(workspace, { input, answer }, context);
        return lacksReference && !plan.observer
          ? missingReference("may need", "checker", plan)
          : read(await runner.run(launch));
      }),
    close: () => runner.close(),
  };
}
