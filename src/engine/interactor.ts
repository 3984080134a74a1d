// Runs a solver together with its interactor. Each has a launcher of its own, and workers/launcher/dialogue.h joins the
// two. verdict-rules.ts says who is blamed.

import { existsSync, writeFileSync } from "node:fs";
import { tryTo } from "../core/errors.ts";
import type { Limits } from "../core/options.ts";
import { isSuccess } from "../core/verdict.ts";
import { compact } from "../core/words.ts";
import { checkerFailure } from "./checkers/judgement.ts";
import { type JudgeCall, judgeCaller } from "./checkers/outside.ts";
import { INTERACTOR_PROTOCOLS } from "./checkers/protocols.ts";
import { type Failure, limitExceeded, waitedForEachOther } from "./failures.ts";
import { logExcerpt } from "./logs.ts";
import type { CheckContext, CheckerOutput, Instance, Interactor, SolveContext, Solver, SolverOutput } from "./parts.ts";
import { readStream, runnerFor, UNOBSERVABLE } from "./processes/execute.ts";
import type { DialogueEnd, Exit, Launch, Recording, Runner, Seat } from "./processes/runner.ts";
import { Workspace } from "./processes/workspace.ts";
import type { CheckerSpec, Plan } from "./protocol.ts";
import { readContent } from "./sources/file.ts";
import { checkerFinding } from "./verdict-rules.ts";

/** The files in the folder where the launchers meet. meeting.h has the same names. */
const FILES = { standIn: "solver", calledOff: "called-off", misused: "misused" };

const EMPTY = new Uint8Array(0);

type InteractorExit = Exit & { dialogue: DialogueEnd };

/** A tester's judgement counts only if it has used the solver's stand-in as it should. */
function readJudgement(call: JudgeCall, exit: InteractorExit, folder: string): CheckerOutput {
  const judged = call.read({ ...exit, stdout: EMPTY });
  const [misuse] = compact(
    existsSync(`${folder}/${FILES.misused}`) && "it must start the solver once, with no further arguments",
    !exit.dialogue.wasJoined &&
      !("failure" in judged) &&
      "it did not start the solver, whose command is its last argument",
  );
  return misuse ? { ...checkerFailure(misuse), reads: exit.reads } : judged;
}

/** A failure of the solver that only the interactor's launcher could see. */
function findSeenFailure(exit: InteractorExit, solver: SolverOutput, limits: Limits): Failure | undefined {
  const stderr = logExcerpt(solver.logs?.stderr);
  const saidBytes = exit.dialogue.saidBytes + (solver.dialogue?.unheardBytes ?? 0);
  if (saidBytes > limits.outputBytes) return limitExceeded("output", limits, stderr);
  return listenedInVain(exit) ? waitedForEachOther(limits, stderr) : undefined;
}

/** An interactor that listens with a timer is charged for the wait, since it may be the one that lets time pass. */
const listenedInVain = ({ stoppedFor, dialogue }: InteractorExit): boolean =>
  stoppedFor === "time" && dialogue.wasWaiting;

/** A tester that has rejected a move may still wait for the solver's end. Its crash at that end is not its own. */
function followsFailure(exit: InteractorExit, judged: CheckerOutput): boolean {
  const { wasTold, hadJudged } = exit.dialogue;
  return (wasTold && (!hadJudged || "failure" in judged)) || listenedInVain(exit);
}

/** A tester's answer is its stdout, and it shares its stderr with the solver, as it does when it is run by hand. */
function withTesterStreams(solver: SolverOutput, exit: Exit): SolverOutput {
  const answer = readStream(exit.stdout);
  const printed = solver.printed && [
    answer,
    Buffer.concat([...solver.printed(), readStream(exit.wholeStderr ?? exit.stderr)]),
  ];
  const stderr = Buffer.concat([solver.logs?.stderr ?? EMPTY, exit.stderr]);
  return { ...solver, answers: [answer], logs: { ...solver.logs, stderr }, printed: printed && (() => printed) };
}

/** The answer is the file that the interactor wrote, if its protocol has one. */
function withWrittenAnswer(solver: SolverOutput, { answerFile, limits }: Launch): SolverOutput {
  const answers = answerFile ? [readContent(answerFile, limits.outputBytes).bytes ?? EMPTY] : [];
  const printed = solver.printed && [...answers, ...solver.printed()];
  return { ...solver, answers, printed: printed && (() => printed) };
}

export class ProgramInteractor implements Interactor {
  private readonly isTester: boolean;
  private readonly prepareCall: ReturnType<typeof judgeCaller>;
  private readonly runner: Runner;

  constructor(
    spec: CheckerSpec,
    private readonly plan: Plan,
  ) {
    const protocol = INTERACTOR_PROTOCOLS[spec.protocol];
    this.isTester = protocol.operands.includes("solver");
    this.prepareCall = judgeCaller(spec, protocol, plan);
    this.runner = runnerFor(plan, "interactor");
  }

  async run(solver: Solver, instance: Instance, context: SolveContext, given: CheckContext): Promise<SolverOutput> {
    const runWith = (recording: Recording): Promise<SolverOutput & { wasTooQuick: boolean }> =>
      Workspace.borrow((workspace) =>
        this.runOnce(solver, instance, { ...context, recording }, given, workspace),
      ).catch((error) => (error === UNOBSERVABLE ? runWith(recording) : Promise.reject(error)));
    const first = await runWith(context.recording ?? "never");
    const output = first.wasTooQuick ? await runWith("never") : first;
    // Through plain pipes, only an upper bound on the solver's output is known.
    const mayExceedLimit = first.wasTooQuick && (output.dialogue?.saidBytes ?? 0) > context.limits.outputBytes;
    return mayExceedLimit ? runWith("always") : output;
  }

  close(): void {
    this.runner.close();
  }

  private async runOnce(
    solver: Solver,
    instance: Instance,
    context: SolveContext,
    given: CheckContext,
    workspace: Workspace,
  ): Promise<SolverOutput & { wasTooQuick: boolean }> {
    const { isTester, plan } = this;
    const { limits, recording } = context;
    const folder = workspace.folder("dialogue", isTester ? [{ name: FILES.standIn, linkTo: `${plan.launcher}` }] : []);
    const call = this.prepareCall(workspace, { input: instance.input, solver: `${folder}/${FILES.standIn}` }, given);
    const callOff = (): void => tryTo(`write to ${folder}`, () => writeFileSync(`${folder}/${FILES.calledOff}`, ""));
    const judge = async (): Promise<{ exit: InteractorExit; judged: CheckerOutput }> => {
      const seat: Seat = {
        folder,
        role: isTester ? "tester" : "interactor",
        recording,
        mostSaidBytes: limits.outputBytes,
      };
      const exit = (await this.runner.run({ ...call.launch, seat })) as InteractorExit;
      const judged = readJudgement(call, exit, folder);
      const isOver = exit.dialogue.wasTooQuick || exit.dialogue.saidBytes > limits.outputBytes;
      if (isOver || !isSuccess(checkerFinding(judged, plan.scoring).verdict)) callOff();
      return { exit, judged };
    };
    const solve = async (): Promise<SolverOutput> =>
      solver.solve(instance, { ...context, startBy: undefined, seat: { folder, role: "solver" } });
    const sides = [judge(), solve()] as const;
    // Both sides must have ended before the workspace is used again, even if one of them cannot be run.
    await Promise.allSettled(sides.map((side) => side.catch(callOff)));
    const [{ exit, judged }, solved] = await Promise.all(sides);
    const { wasJoined, wasTooQuick, transcript } = exit.dialogue;
    const own = wasJoined ? solved : { answers: [] };
    const output = isTester ? withTesterStreams(own, exit) : withWrittenAnswer(own, call.launch);
    return {
      ...output,
      logs: { ...output.logs, dialogue: transcript },
      failure: findSeenFailure(exit, solved, limits) ?? output.failure,
      ruling: {
        judged,
        followsFailure: followsFailure(exit, judged),
        isFinal: !plan.checker,
        isRecorded: recording !== "never",
      },
      wasTooQuick,
    };
  }
}
