// Checkers that are programs.

import { readdirSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { toText } from "../../core/bytes.ts";
import { isFolder } from "../../core/files.ts";
import { acceptedWith, type Judgement, SCORE, withScore, wrongAnswer } from "../../core/verdict.ts";
import { quotedLine } from "../../core/words.ts";
import { readValue } from "../extraction.ts";
import { crashed, limitsForJudging } from "../failures.ts";
import { LOG_EXCERPT_BYTES } from "../logs.ts";
import { NO_REFERENCE_FILE } from "../observing/reads.ts";
import type { Checker, CheckerOutput } from "../parts.ts";
import {
  failureFromExit,
  PROGRAM_QUEUE_DEPTH,
  readStream,
  runnerFor,
  stdoutAsLog,
  withinLimits,
} from "../processes/execute.ts";
import type { Exit } from "../processes/launch.ts";
import { relocated } from "../processes/relocate.ts";
import { Workspace } from "../processes/workspace.ts";
import { type CheckerSpec, kattisFlagsOf, type Plan, type Scoring } from "../protocol.ts";
import { type Match, searchStreams } from "../search.ts";
import { readHead } from "../sources/file.ts";
import { PROTOCOLS, type Protocol } from "./protocols.ts";
import { flagsForGroup } from "./token-rules.ts";

/** A line of its own comes first, so that "Best score = 9" beside it does not count. */
const SCORE_LINES = ["^[ \\t]*S", "\\b[Ss]"].map((opening) => ({
  source: String.raw`${opening}core[ \t]*=(?!=)[ \t]*(.*)`,
  isSafe: true,
}));
/** It has a column, and need not be in the detail too. */
const ONLY_SCORE = /(^|; )[ \t]*Score[ \t]*=[ \t]*[^\s;]+[ \t]*(; |$)/gm;
/** The words of `quitp`, `quitpi` and `_pc`. They follow whatever the checker has printed before, even on its line. */
const TESTLIB_POINTS = /(?:^|(?<=\s))points (?:points_info=)?(\S+)[ \t]*/g;
const TESTLIB_SHARE = /partially correct \((-?\d+)\)[ \t]*/g;
const POINTS_EXIT_CODE = 7;
/** How its other verdicts begin, by their exit codes. Their reasons may quote any answer. */
const TESTLIB_VERDICTS = [/^ok /m, /wrong answer /, /wrong output format |unexpected eof /, /^FAIL /m];

const ownFailure = (detail: string): CheckerOutput => ({ failure: { kind: "crash", detail } });

/** A reason begins with what matters, and a crash ends with it. */
const bothEnds = (text: string): string =>
  text.length > LOG_EXCERPT_BYTES
    ? `${text.slice(0, 0.7 * LOG_EXCERPT_BYTES)} … ${text.slice(-0.3 * LOG_EXCERPT_BYTES)}`
    : text;

const plainText = (bytes: Uint8Array): string => stripVTControlCharacters(toText(bytes)).trim();

/** Undefined where what was written is no number. */
function scored(judgement: Judgement, match: Match): Judgement | undefined {
  const { value, note } = readValue(match);
  return value === undefined ? undefined : { ...withScore(judgement, value), values: note && { [SCORE]: note } };
}

const whole = (text: string, line = text): Match => ({ text, line, before: "", after: "" });

/** testlib's `_pc(n)` exits with n, or with n above a base, which can be any of its other codes. So its words come first. */
function pointsOf({ stderr, exitCode }: Exit, { isCost }: Scoring): CheckerOutput | undefined {
  const text = plainText(stderr);
  const plainAt = TESTLIB_VERDICTS[exitCode ?? -1]?.exec(text)?.index;
  if (plainAt !== undefined && !/^partially correct/m.test(text.slice(0, plainAt))) return undefined;
  const startsLine = ({ index }: RegExpExecArray): boolean => index === 0 || text[index - 1] === "\n";
  const shares = [...text.matchAll(TESTLIB_SHARE)].filter((own) => startsLine(own) || Number(own[1]) === exitCode);
  const points = exitCode === POINTS_EXIT_CODE ? [...text.matchAll(TESTLIB_POINTS)] : [];
  const words = [...shares, ...points].sort((a, b) => a.index - b.index);
  const found = words.findLast(startsLine) ?? words.at(-1);
  if (!found || exitCode === null) return undefined;
  const judgement = scored(
    acceptedWith(bothEnds(text.slice(found.index + found[0].length).trim())),
    whole(found[1], found[0]),
  );
  if (!judgement) return ownFailure(`its points are no number: ${quotedLine(found[0])}`);
  if (isCost || (judgement.metrics?.[SCORE] ?? 0) > 0) return judgement;
  return { ...judgement, ...wrongAnswer(judgement.detail || "the checker gave no points") };
}

/** What the checker left in its feedback folder, by name. */
function feedbackIn(folder: string): (name: string | undefined) => string {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return (name) => (name && names.includes(name) ? toText(readHead(folder + name, LOG_EXCERPT_BYTES)).trim() : "");
}

function judgementOf(
  exit: Exit,
  protocol: Protocol,
  feedback: string,
  scoring: Scoring,
  mustScore: boolean,
): CheckerOutput {
  const { accepts, rejects, messageFiles = [], scoreFile, scores } = protocol;
  const points = scores === "points" ? pointsOf(exit, scoring) : undefined;
  if (points) return points;
  const textOf = feedbackIn(feedback);
  const messages = messageFiles.map(textOf);
  const isJudged = exit.exitCode === accepts || (rejects !== "all others" && rejects.includes(exit.exitCode ?? -1));
  const streams =
    messages[0] && isJudged ? [] : [exit.stderr, stdoutAsLog(exit)].map((log) => bothEnds(plainText(log)));
  const reason = [...new Set([...messages, ...streams])].filter(Boolean).join("; ");
  if (exit.exitCode !== accepts) {
    const isRejected = exit.exitCode !== null && (rejects === "all others" || rejects.includes(exit.exitCode));
    return isRejected
      ? wrongAnswer(reason || "the checker rejected the answer")
      : { failure: crashed({ ...exit, stderr: reason }) };
  }
  if (scores === "printed") {
    const match = searchStreams([readStream(exit.stdout), readStream(exit.wholeStderr ?? exit.stderr)], SCORE_LINES);
    if (!match) return ownFailure(`it printed no "Score = N"${reason && `, but: ${reason}`}`);
    const accepted = acceptedWith(reason.replace(ONLY_SCORE, "").trim());
    // In `Score = 12 / 100`, the second number is only the most that there is.
    return (
      scored(accepted, { ...match, text: match.text.replace(/ \/ [\d.]+/, "") }) ??
      ownFailure(`its score is no plain number: ${quotedLine(match.line)}`)
    );
  }
  const written = textOf(scoreFile);
  if (written === "" && mustScore && textOf("score_multiplier.txt") === "")
    return ownFailure(`it accepted the answer to a scoring problem, and wrote no ${scoreFile}`);
  if (written === "") return acceptedWith(reason);
  return (
    scored(acceptedWith(reason), whole(written)) ??
    ownFailure(`its ${scoreFile} holds ${quotedLine(written)}, not a number`)
  );
}

const withoutReference = (need: string): CheckerOutput =>
  ownFailure(
    `it ${need} the reference answer, and there is none; add one or an --oracle, or give --no-reference if the checker makes no use of it`,
  );

export function outsideChecker(spec: CheckerSpec, plan: Plan): Checker {
  const rules: Protocol = PROTOCOLS[spec.protocol];
  const moved = rules.hasOwnFolder || spec.privateDir ? relocated(spec.command) : undefined;
  const command = moved ?? spec.command;
  const { operands, stdin } = rules;
  const kattisFlags = kattisFlagsOf(plan);
  const scoredGroups = new Set(spec.scoredGroups);
  const runner = runnerFor(plan);
  return {
    reference: operands.includes("reference") ? "optional" : "unused",
    queueDepth: PROGRAM_QUEUE_DEPTH,
    check: ({ input }, answer, { reference, testGroup, limits: solversLimits }) =>
      Workspace.during(async (workspace): Promise<CheckerOutput> => {
        const lacksReference = !reference && operands.includes("reference") && !spec.ignoresReference;
        if (lacksReference && !plan.observer) return withoutReference("may need");
        const given = {
          input: workspace.file("checked.in", input),
          output: workspace.file("checked.out", answer),
          reference: workspace.file(lacksReference ? NO_REFERENCE_FILE : "checked.ans", reference ?? new Uint8Array(0)),
          feedback: operands.includes("feedback") ? `${workspace.folder("feedback")}/` : "",
          flags: kattisFlags ? flagsForGroup(kattisFlags, testGroup) : [],
        };
        const limits = limitsForJudging(solversLimits, spec.limits);
        const { words, env } = withinLimits(command, limits);
        const cwd = moved ? workspace.folder("checking", moved.links) : command.cwd;
        const exit = await runner.run({
          env: moved ? { ...env, PWD: cwd } : env,
          cwd,
          limits,
          stdin: stdin && given[stdin],
          spill: workspace.path("stdout"),
          logSpill: rules.scores === "printed" ? workspace.path("stderr") : undefined,
          words: [...words, ...operands.flatMap((operand) => given[operand])],
        });
        const { reads } = exit;
        if (lacksReference && reads?.isHidden) return { ...withoutReference("may need"), reads };
        if (reads?.needsReference) return { ...withoutReference("opens"), reads };
        const failure = failureFromExit(exit, limits, true, command);
        if (failure) return { failure, reads };

        const judged = judgementOf(
          exit,
          rules,
          given.feedback,
          plan.scoring ?? {},
          scoredGroups.has(testGroup ?? "secret"),
        );
        if (!("failure" in judged)) return { ...judged, checkMs: exit.wallMs, reads };
        const missesFile = moved && /no such file|not found/i.test(toText(exit.stderr));
        const hint = "it runs in an empty folder, so name its files in its command";
        return { ...(missesFile ? ownFailure(`${judged.failure.detail}; ${hint}`) : judged), reads };
      }),
    close: () => runner.close(),
  };
}
