// Checkers that are programs.
import { readdirSync } from "node:fs";
import { toText } from "../../core/bytes.ts";
import { isFolder } from "../../core/files.ts";
import { DECIMAL_SOURCE, FIGURE_SOURCE, figureIn, numberIn } from "../../core/numbers.ts";
import { acceptedWith, type Judgement, withScore, wrongAnswer } from "../../core/verdict.ts";
import { quoted } from "../../core/words.ts";
import { crashed, judgeLimits } from "../failures.ts";
import { LAST_WORDS_BYTES, lastWords } from "../logs.ts";
import type { Checker, CheckerOutput } from "../parts.ts";
import { failureOfRun, PROGRAM_QUEUE, readStream, runnerFor, stdoutAsLog, withinLimits } from "../processes/execute.ts";
import type { Exit } from "../processes/launch.ts";
import { Workspace } from "../processes/workspace.ts";
import { type CheckerSpec, kattisFlagsOf, type Plan } from "../protocol.ts";
import { searchStreams } from "../search.ts";
import { readHead } from "../sources/file.ts";
import { PROTOCOLS, type Protocol } from "./protocols.ts";
import { flagsOfGroup } from "./token-rules.ts";

/** A line of its own comes first, so that "Best score = 9" beside it does not count. */
const [SCORE_LINE, SCORE_ANYWHERE] = ["^[ \\t]*S", "\\b[Ss]"].map((opening) => ({
  source: String.raw`${opening}core[ \t]*=[ \t]*(${FIGURE_SOURCE})`,
  isSafe: true,
}));
/** It has a column, and need not be in the detail too. */
const ONLY_SCORE = /(^|; )[ \t]*Score[ \t]*=[ \t]*[^\s;]+[ \t]*(; |$)/gm;
const POINTS = new RegExp(String.raw`^(?:points (${DECIMAL_SOURCE})|partially correct \((\d+)\))\s*`);
const POINTS_EXIT_CODE = 7;

const ownFailure = (detail: string): CheckerOutput => ({ failure: { kind: "crash", detail } });

/** testlib's `_pc(n)` exits with n, which can be any of its other codes, so its words come first. */
function pointsOf({ stderr, exitCode }: Exit): Judgement | undefined {
  const text = toText(stderr.subarray(0, LAST_WORDS_BYTES));
  const [opening, points, share] = POINTS.exec(text) ?? [];
  const score = numberIn(share ?? (exitCode === POINTS_EXIT_CODE ? points : undefined));
  if (score === undefined || exitCode === null) return undefined;
  const message = text.slice(opening?.length).trim();
  return withScore(score > 0 ? acceptedWith(message) : wrongAnswer(message || "the checker gave no points"), score);
}

/** What the checker left in its feedback folder, by name. */
function feedbackIn(folder: string): (name: string | undefined) => string {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return (name) => (name && names.includes(name) ? toText(readHead(folder + name, LAST_WORDS_BYTES)).trim() : "");
}

function judgementOf(
  exit: Exit,
  { accepts, rejects, messageFiles = [], scoreFile, scores }: Protocol,
  feedback: string,
): CheckerOutput {
  const points = scores === "points" ? pointsOf(exit) : undefined;
  if (points) return points;
  const textOf = feedbackIn(feedback);
  const printed = scores === "printed" ? [readStream(exit.stdout), readStream(exit.wholeStderr ?? exit.stderr)] : [];
  const messages = messageFiles.map(textOf);
  const isJudged = exit.exitCode === accepts || (rejects !== "all others" && rejects.includes(exit.exitCode ?? -1));
  const streams = messages[0] && isJudged ? [] : [exit.stderr, stdoutAsLog(exit)].map((log) => lastWords(log).trim());
  const reason = [...new Set([...messages, ...streams])].filter(Boolean).join("; ");
  if (exit.exitCode !== accepts) {
    const isRejected = exit.exitCode !== null && (rejects === "all others" || rejects.includes(exit.exitCode));
    return isRejected
      ? wrongAnswer(reason || "the checker rejected the answer")
      : { failure: crashed({ ...exit, stderr: reason }) };
  }
  const written = textOf(scoreFile);
  const score = figureIn(written || searchStreams(printed, SCORE_LINE) || searchStreams(printed, SCORE_ANYWHERE));
  if (score === undefined && written !== "")
    return ownFailure(`its ${scoreFile} holds ${quoted(written)}, not a number`);
  if (score === undefined && scores === "printed")
    return ownFailure(`it printed no "Score = N"${reason && `, but: ${reason}`}`);
  return withScore(acceptedWith(scores === "printed" ? reason.replace(ONLY_SCORE, "").trim() : reason), score);
}

export function outsideChecker({ protocol, command, limits: least }: CheckerSpec, plan: Plan): Checker {
  const rules: Protocol = PROTOCOLS[protocol];
  const { operands, stdin } = rules;
  const kattisFlags = kattisFlagsOf(plan);
  const runner = runnerFor(plan);
  return {
    reference: operands.includes("reference") ? "optional" : "unused",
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
        const limits = judgeLimits(solversLimits, least);
        const { words, env, cwd } = withinLimits(command, limits);
        const exit = (await runner.run({
          ...{ env, cwd, limits, stdin: stdin && given[stdin], spill: workspace.path("stdout") },
          logSpill: rules.scores === "printed" ? workspace.path("stderr") : undefined,
          words: [...words, ...operands.flatMap((operand) => given[operand])],
        })) as Exit;
        const failure = failureOfRun(exit, limits, true, command);
        if (failure) return { failure };

        const judged = judgementOf(exit, rules, given.feedback);
        return "failure" in judged ? judged : { ...judged, checkMs: exit.wallMs };
      }),
    close: () => runner.close(),
  };
}
