// Reads a verdict and a score from the exit code, the output and the feedback files of a checker or an interactor.

import { readdirSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { toText } from "../../core/bytes.ts";
import { isFolder } from "../../core/files.ts";
import { acceptedWith, type Judgement, SCORE, withScore, wrongAnswer } from "../../core/verdict.ts";
import { quotedLine } from "../../core/words.ts";
import { readValue } from "../extraction.ts";
import { crashed } from "../failures.ts";
import { LOG_EXCERPT_BYTES } from "../logs.ts";
import type { CheckerOutput } from "../parts.ts";
import { readStream, stdoutAsLog } from "../processes/execute.ts";
import type { Exit } from "../processes/runner.ts";
import type { Scoring } from "../protocol.ts";
import { type Match, searchStreams } from "../search.ts";
import { readHead } from "../sources/file.ts";
import type { Protocol } from "./protocols.ts";

/** A line that starts with `Score =` is tried first, so that "Best score = 9" elsewhere does not count. */
const SCORE_LINES = ["^[ \\t]*S", "\\b[Ss]"].map((opening) => ({
  source: String.raw`${opening}core[ \t]*=(?!=)[ \t]*(.*)`,
  isSafe: true,
}));
/** Matches a bare `Score = N`, which is removed from the detail since the score has a column. */
const ONLY_SCORE = /(^|; )[ \t]*Score[ \t]*=[ \t]*[^\s;]+[ \t]*(; |$)/gm;
/** What testlib's `quitp`, `quitpi` and `_pc` print. It follows the checker's earlier output, even on the same line. */
const TESTLIB_POINTS = /(?:^|(?<=\s))points (?:points_info=)?(\S+)[ \t]*/g;
const TESTLIB_SHARE = /partially correct \((-?\d+)\)[ \t]*/g;
const POINTS_EXIT_CODE = 7;
/** How testlib's other verdicts begin, by exit code. Their reasons may quote an answer that looks like points. */
const TESTLIB_VERDICTS = [/^ok /m, /wrong answer /, /wrong output format |unexpected eof /, /^FAIL /m];

export const checkerFailure = (detail: string): CheckerOutput => ({ failure: { kind: "crash", detail } });

/** Shortens a text to its two ends, since a checker's reason starts with what matters and a crash ends with it. */
const shortenMiddle = (text: string): string =>
  text.length > LOG_EXCERPT_BYTES
    ? `${text.slice(0, 0.7 * LOG_EXCERPT_BYTES)} … ${text.slice(-0.3 * LOG_EXCERPT_BYTES)}`
    : text;

const plainText = (bytes: Uint8Array): string => stripVTControlCharacters(toText(bytes)).trim();

/** Adds the matched score to the judgement. Returns undefined if the match is not a number. */
function withMatchedScore(judgement: Judgement, match: Match): Judgement | undefined {
  const { value, note } = readValue(match);
  return value === undefined ? undefined : { ...withScore(judgement, value), values: note && { [SCORE]: note } };
}

const wholeMatch = (text: string, line = text): Match => ({ text, line, before: "", after: "" });

/**
 * Reads testlib's points or partial score, if there are any. `_pc(n)` exits with n, or n above a base, which can equal
 * any other exit code of testlib. So the printed words count before the exit code.
 */
function readTestlibPoints({ stderr, exitCode }: Exit, { isCost }: Scoring, role: string): CheckerOutput | undefined {
  const text = plainText(stderr);
  const verdictAt = TESTLIB_VERDICTS[exitCode ?? -1]?.exec(text)?.index;
  if (verdictAt !== undefined && !/^partially correct/m.test(text.slice(0, verdictAt))) return undefined;
  const startsLine = ({ index }: RegExpExecArray): boolean => index === 0 || text[index - 1] === "\n";
  const shares = [...text.matchAll(TESTLIB_SHARE)].filter(
    (share) => startsLine(share) || Number(share[1]) === exitCode,
  );
  const points = exitCode === POINTS_EXIT_CODE ? [...text.matchAll(TESTLIB_POINTS)] : [];
  const words = [...shares, ...points].sort((a, b) => a.index - b.index);
  const found = words.findLast(startsLine) ?? words.at(-1);
  if (!found || exitCode === null) return undefined;
  const judgement = withMatchedScore(
    acceptedWith(shortenMiddle(text.slice(found.index + found[0].length).trim())),
    wholeMatch(found[1], found[0]),
  );
  if (!judgement) return checkerFailure(`its points are not a number: ${quotedLine(found[0])}`);
  if (isCost || (judgement.metrics?.[SCORE] ?? 0) > 0) return judgement;
  return { ...judgement, ...wrongAnswer(judgement.detail || `the ${role} gave no points`) };
}

/** Returns a function that reads a file of the feedback folder by name. A missing file is empty. */
function feedbackReader(folder: string): (name: string | undefined) => string {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return (name) => (name && names.includes(name) ? toText(readHead(folder + name, LOG_EXCERPT_BYTES)).trim() : "");
}

export function readJudgement(
  exit: Exit,
  protocol: Protocol,
  feedback: string,
  scoring: Scoring,
  mustScore: boolean,
): CheckerOutput {
  const { accepts, rejects, messageFiles = [], scoreFile, scores, role = "checker" } = protocol;
  const points = scores === "points" ? readTestlibPoints(exit, scoring, role) : undefined;
  if (points) return points;
  const readFeedback = feedbackReader(feedback);
  const messages = messageFiles.map(readFeedback);
  const isListed = Array.isArray(rejects) && rejects.includes(exit.exitCode ?? -1);
  const isJudged = exit.exitCode === accepts || isListed;
  const streams =
    messages[0] && isJudged ? [] : [exit.stderr, stdoutAsLog(exit)].map((log) => shortenMiddle(plainText(log)));
  const reason = [...new Set([...messages, ...streams])].filter(Boolean).join("; ");
  const match =
    scores === "printed"
      ? searchStreams([readStream(exit.stdout), readStream(exit.wholeStderr ?? exit.stderr)], SCORE_LINES)
      : undefined;
  if (exit.exitCode !== accepts) {
    const isRejected = isListed || rejects === "all others" || (rejects === "with a score" && match);
    return isRejected && exit.exitCode !== null
      ? wrongAnswer(reason || `the ${role} rejected the answer`)
      : { failure: crashed({ ...exit, stderr: reason }) };
  }
  if (scores === "printed") {
    const place = role === "interactor" ? " on stderr" : "";
    if (!match) return checkerFailure(`it printed no "Score = N"${place}${reason && `, but: ${reason}`}`);
    const accepted = acceptedWith(reason.replace(ONLY_SCORE, "").trim());
    // In `Score = 12 / 100`, the second number is only the maximum.
    return (
      withMatchedScore(accepted, { ...match, text: match.text.replace(/ \/ [\d.]+/, "") }) ??
      checkerFailure(`its score is not a plain number: ${quotedLine(match.line)}`)
    );
  }
  const written = readFeedback(scoreFile);
  if (written === "" && mustScore && readFeedback("score_multiplier.txt") === "")
    return checkerFailure(`it accepted the answer to a scoring problem, and wrote no ${scoreFile}`);
  if (written === "") return acceptedWith(reason);
  return (
    withMatchedScore(acceptedWith(reason), wholeMatch(written)) ??
    checkerFailure(`its ${scoreFile} holds ${quotedLine(written)}, not a number`)
  );
}
