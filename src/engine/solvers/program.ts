// A solver that is a program: how it gets its instance, and where its answer is.

import { basename } from "node:path";
import { getOrAdd } from "../../core/lists.ts";
import { flagsForGroup } from "../checkers/token-rules.ts";
import { type Failure, noAnswerAfterStop, waitedForEachOther, withOkExitNote } from "../failures.ts";
import type { Content } from "../items.ts";
import { logExcerpt } from "../logs.ts";
import type { SolveContext, Solver, SolverOutput } from "../parts.ts";
import {
  endedBy,
  failureFromExit,
  PROGRAM_QUEUE_DEPTH,
  readStream,
  runnerFor,
  stdoutAsLog,
  withRuntimeLimits,
} from "../processes/execute.ts";
import { relocateCommand } from "../processes/relocate.ts";
import type { Exit, Launch } from "../processes/runner.ts";
import { coresWanted } from "../processes/watch.ts";
import { type FolderEntry, Workspace } from "../processes/workspace.ts";
import {
  type Command,
  hasTestFiles,
  INPUT_PLACEHOLDER,
  kattisSolverArgs,
  LITERAL_BRACE_MARK,
  type Plan,
  readsOutput,
  rewriteCommand,
  SEED_PLACEHOLDER,
  type SolverSpec,
  takesPath,
} from "../protocol.ts";
import { withQueueLock } from "../queueing.ts";
import { readContent } from "../sources/file.ts";

/** Whether a shell may read the word, as in `cat {} | sort`. The file name must then be safe, unlike `a;b.in`. */
function mayBeScript(word: string): boolean {
  return word.includes(INPUT_PLACEHOLDER) && /[^\w=:,./@+-]/.test(word.replaceAll(INPUT_PLACEHOLDER, ""));
}

export function programSolver(spec: SolverSpec & { kind: "program" }, plan: Plan, runner = runnerFor(plan)): Solver {
  const { settings = {}, params } = spec;
  const isOutputSearched = readsOutput(plan, spec);
  const { okExit = [0], privateDir, inputFile, outputFile, graceMs } = settings;
  const testArgs = kattisSolverArgs(plan);
  const getsTestFiles = hasTestFiles(plan);
  const isPrivate = privateDir === true || inputFile !== undefined || outputFile !== undefined || getsTestFiles;
  const isGivenPath = takesPath(spec);
  const commands = new Map<number | undefined, Command>();
  const commandFor = (seed: number | undefined): Command & { links?: FolderEntry[] } =>
    getOrAdd(commands, seed, () => {
      const seeded = rewriteCommand(spec.command, (word) =>
        word.replaceAll(SEED_PLACEHOLDER, `${seed ?? SEED_PLACEHOLDER}`),
      );
      return isPrivate ? relocateCommand(seeded, [inputFile, outputFile]) : seeded;
    });

  function prepareLaunch(content: Uint8Array, context: SolveContext, workspace: Workspace): Launch {
    const { limits, hasSecondTry, startBy, seed, seat, path = "instance.in" } = context;
    const command = commandFor(seed);
    const { words, env, cwd } = withRuntimeLimits(command, limits);
    const launch: Launch = {
      words,
      env,
      cwd,
      limits,
      graceMs,
      hasSecondTry,
      startBy,
      seat,
      stdin: undefined,
      spill: "",
    };
    if (isPrivate) {
      const testFiles = (getsTestFiles && context.companions) || [];
      launch.cwd = workspace.folder("private", [
        ...(command.links ?? []).filter((link) => !testFiles.some(({ name }) => name === link.name)),
        ...testFiles,
        ...(inputFile === undefined ? [] : [{ name: inputFile, content }]),
      ]);
      launch.env = { ...launch.env, PWD: launch.cwd };
      launch.answerFile = outputFile && `${launch.cwd}/${outputFile}`;
    }
    if (isGivenPath) {
      const safeName = (name: string): string =>
        command.words.some(mayBeScript) ? name.replace(/[^\w.+@=,\u00a1-\uffff-]/g, "_") : name;
      const files = [{ name: basename(path), content }, ...(context.companions ?? [])].map((file) => ({
        ...file,
        name: safeName(file.name),
      }));
      const copy = `${workspace.folder("named", files)}/${files[0].name}`;
      launch.words = launch.words.map((word, index) => (index === 0 ? word : word.split(INPUT_PLACEHOLDER).join(copy)));
    } else if (inputFile === undefined && !seat) launch.stdin = workspace.file("stdin", content);
    if (testArgs) launch.words = [...launch.words, ...flagsForGroup(testArgs, context.testGroup)];
    launch.spill = workspace.path("stdout");
    if (isOutputSearched) launch.logSpill = workspace.path("stderr");
    return params
      ? { ...launch, ...rewriteCommand(launch, (word) => word.replaceAll(LITERAL_BRACE_MARK, "")) }
      : launch;
  }

  function readAnswer(
    exit: Exit,
    { answerFile }: Launch,
    { limits, answerBuffer }: SolveContext,
  ): Uint8Array | Failure {
    if (exit.stoppedFor === "time" && exit.dialogue?.wasWaiting)
      return waitedForEachOther(limits, logExcerpt(exit.stderr));
    // A program that was told to stop may exit with any code, or let SIGTERM end it.
    const obeyed = exit.toldToStop && (exit.signal === null || endedBy(exit, "SIGTERM"));
    const failure = failureFromExit(exit, limits, obeyed || okExit.includes(exit.exitCode ?? -1), spec.command);
    if (failure) return withOkExitNote(failure);
    const content: Content = answerFile
      ? readContent(answerFile, limits.outputBytes, answerBuffer)
      : { bytes: readStream(exit.stdout, answerBuffer) };
    if (exit.toldToStop && !content.bytes?.length) return noAnswerAfterStop(limits);
    return content.bytes ?? { kind: "no answer", detail: `${outputFile}: ${content.refusal}` };
  }

  async function solve(input: Uint8Array, context: SolveContext, workspace: Workspace): Promise<SolverOutput> {
    const launch = prepareLaunch(input, context, workspace);
    const exit = await runner.run(launch);
    const { wallMs: solveMs, waitedMs, cpuMs, peakBytes, stderr, reads, dialogue } = exit;
    const metrics = cpuMs === undefined ? undefined : { cpu_ms: cpuMs, peak_kb: Math.round(peakBytes / 1024) };
    const answer = readAnswer(exit, launch, context);
    const answers = answer instanceof Uint8Array ? [answer] : [];
    const failure = answer instanceof Uint8Array ? undefined : answer;
    const answeredOnStdout = !failure && outputFile === undefined && !dialogue;
    const logs = { stderr, stdout: answeredOnStdout ? undefined : stdoutAsLog(exit) };
    const isCutOff = answeredOnStdout && exit.toldToStop && !exit.wroteAfterStop && endedBy(exit, "SIGTERM");
    const output = {
      answers,
      failure,
      solveMs,
      waitedMs,
      metrics,
      logs,
      isCutOff,
      reads,
      dialogue,
      cores: coresWanted(exit),
    };
    if (!isOutputSearched) return output;
    // The streams are read at once, since the next task reuses the workspace.
    const log = readStream(exit.wholeStderr ?? stderr);
    const streams = answeredOnStdout ? [...answers, log] : [readStream(exit.stdout), log, ...answers];
    return { ...output, printed: () => (dialogue ? [log] : streams) };
  }

  return {
    queueDepth: PROGRAM_QUEUE_DEPTH,
    graceMs,
    getsCompanions: isGivenPath || getsTestFiles,
    solve: ({ input }, context) =>
      withQueueLock(runner, context.startBy, () => Workspace.borrow((workspace) => solve(input, context, workspace))),
    close: () => runner.close(),
  };
}
