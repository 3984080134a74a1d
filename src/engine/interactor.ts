// Runs a solver together with its interactor. Each has a launcher of its own, and workers/launcher/dialogue.h joins the
// two. verdict-rules.ts says who is blamed.

import { existsSync, writeFileSync } from "node:fs";
import { tryTo } from "../core/errors.ts";
import type { Limits } from "../core/options.ts";
import { isSuccess } from "../core/verdict.ts";
import { checkerFailure, speaksTestlib } from "./checkers/judgement.ts";
import { type JudgeCall, judgeCaller } from "./checkers/outside.ts";
import { INTERACTOR_PROTOCOLS } from "./checkers/protocols.ts";
import { type Failure, limitExceeded, waitedForEachOther } from "./failures.ts";
import { logExcerpt } from "./logs.ts";
import type { CheckerOutput, Interactor, Ruling, SolverOutput } from "./parts.ts";
import { readStream, runnerFor, UNOBSERVABLE } from "./processes/execute.ts";
import type { DialogueEnd, Exit, Recording } from "./processes/runner.ts";
import { Workspace } from "./processes/workspace.ts";
import type { CheckerSpec, Plan } from "./protocol.ts";
import { readContent } from "./sources/file.ts";
import { checkerFinding } from "./verdict-rules.ts";

/** The files in the folder where the launchers meet. dialogue.h has the same names. */
const FILES = { standIn: "solver", calledOff: "called-off", misused: "misused" };

const EMPTY = new Uint8Array(0);

type InteractorExit = Exit & { dialogue: DialogueEnd };

/** Says what is wrong with how a tester used the solver's stand-in, if anything is. */
function findMisuse(folder: string, { dialogue }: InteractorExit): string | undefined {
  if (existsSync(`${folder}/${FILES.misused}`)) return "it must start the solver once, with no further arguments";
  return dialogue.wasJoined ? undefined : "it did not start the solver, whose command is its last argument";
}

/** What the solver did wrong, where only the interactor's launcher could see that. */
function findDialogueFailure(exit: InteractorExit, solver: SolverOutput, limits: Limits): Failure | undefined {
  const { saidBytes, wasWaiting } = exit.dialogue;
  if (saidBytes + (solver.dialogue?.unheardBytes ?? 0) > limits.outputBytes)
    return limitExceeded("output", limits, logExcerpt(solver.logs?.stderr));
  // An interactor that listens with a timer may be the one that lets time pass, so it is given all its own time.
  return exit.stoppedFor === "time" && wasWaiting
    ? waitedForEachOther(limits, logExcerpt(solver.logs?.stderr))
    : undefined;
}

export function openInteractor(spec: CheckerSpec, plan: Plan): Interactor {
  const protocol = INTERACTOR_PROTOCOLS[spec.protocol];
  const isTester = protocol.operands.includes("solver");
  const prepareCall = judgeCaller(spec, protocol, plan);
  const runner = runnerFor(plan, "interactor");

  function readJudgement(call: JudgeCall, exit: InteractorExit, folder: string): CheckerOutput {
    // testlib opens the reference answer in any case, and fails by itself if it reads past the end.
    const judged = call.read({ ...exit, stdout: EMPTY }, spec.protocol === "testlib" && speaksTestlib(exit));
    const misuse = "failure" in judged && !exit.dialogue.wasJoined ? undefined : findMisuse(folder, exit);
    return misuse ? { ...checkerFailure(misuse), reads: exit.reads } : judged;
  }

  /** The solver's output, with what the interactor gave in the place of its answer. */
  function joinOutputs(solver: SolverOutput, exit: InteractorExit, call: JudgeCall): SolverOutput {
    const written = protocol.operands.includes("output")
      ? (readContent(call.outputFile, call.launch.limits.outputBytes).bytes ?? EMPTY)
      : undefined;
    const answer = isTester ? readStream(exit.stdout) : written;
    // Run by hand, a tester shares its stderr with the solver.
    const shared = isTester ? [exit.stderr] : [];
    const stderr = Buffer.concat([solver.logs?.stderr ?? EMPTY, ...shared]);
    const streams = solver.printed && [
      answer ?? EMPTY,
      Buffer.concat([...solver.printed(), ...(isTester ? [readStream(exit.wholeStderr ?? exit.stderr)] : [])]),
    ];
    return {
      ...(exit.dialogue.wasJoined && solver),
      answers: answer ? [answer] : [],
      logs: { stderr, stdout: solver.logs?.stdout, dialogue: exit.dialogue.transcript },
      printed: streams && (() => streams),
    };
  }

  /** Returns undefined if the dialogue was stopped since it was too quick to record. */
  const runOnce = (
    ...[solver, instance, context, given]: Parameters<Interactor["run"]>
  ): Promise<SolverOutput | undefined> =>
    Workspace.borrow(async (workspace) => {
      const { limits, recording = "never" } = context;
      const folder = workspace.folder(
        "dialogue",
        isTester ? [{ name: FILES.standIn, linkTo: `${plan.launcher}` }] : [],
      );
      const call = prepareCall(workspace, { input: instance.input, solver: `${folder}/${FILES.standIn}` }, given);
      const callOff = (): void => tryTo(`write to ${folder}`, () => writeFileSync(`${folder}/${FILES.calledOff}`, ""));
      const role = isTester ? "tester" : "interactor";
      const judging = runner
        .run({ ...call.launch, seat: { folder, role, recording, mostSaidBytes: limits.outputBytes } })
        .then((ended) => {
          const exit = ended as InteractorExit;
          const judged = readJudgement(call, exit, folder);
          const isOver = exit.dialogue.wasTooQuick || exit.dialogue.saidBytes > limits.outputBytes;
          if (isOver || !isSuccess(checkerFinding(judged, plan.scoring).verdict)) callOff();
          return { exit, judged };
        });
      const solving = Promise.resolve(
        solver.solve(instance, { ...context, startBy: undefined, seat: { folder, role: "solver" } }),
      );
      // Both sides must have ended before the workspace is used again, even if one of them cannot be run.
      await Promise.allSettled([judging.catch(callOff), solving.catch(callOff)]);
      const [{ exit, judged }, output] = await Promise.all([judging, solving]);
      if (exit.dialogue.wasTooQuick) return undefined;
      const seenFailure = findDialogueFailure(exit, output, limits);
      const ruling: Ruling = {
        judged,
        followsFailure: exit.dialogue.wasTold || (exit.stoppedFor === "time" && exit.dialogue.wasWaiting),
        isRecorded: recording !== "never",
      };
      return { ...joinOutputs(output, exit, call), failure: seenFailure ?? output.failure, ruling };
    });

  return {
    async run(solver, instance, context, given) {
      const runWith = (recording: Recording | undefined): Promise<SolverOutput | undefined> =>
        runOnce(solver, instance, { ...context, recording }, given).catch((error) =>
          error === UNOBSERVABLE ? runWith(recording) : Promise.reject(error),
        );
      const first = await runWith(context.recording);
      if (first) return first;
      const direct = (await runWith("never")) as SolverOutput;
      // Through plain pipes, only an upper bound on the solver's output is known.
      const isWithinLimit = (direct.dialogue?.saidBytes ?? 0) <= context.limits.outputBytes;
      return isWithinLimit ? direct : ((await runWith("always")) as SolverOutput);
    },
    close: () => runner.close(),
  };
}
