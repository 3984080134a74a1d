// Stands in for a solver with what it left in the run folder, so that its task is judged again and not run again.
import { toText } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Result } from "../../core/result.ts";
import { type Finding, type Metrics, SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { crashed, type Failure, withOkExitNote } from "../failures.ts";
import { lastWords } from "../logs.ts";
import type { Solver } from "../parts.ts";
import type { Earlier } from "../protocol.ts";
import { readContent } from "../sources/file.ts";

function read(path: string | undefined): Uint8Array | undefined {
  const content = path === undefined ? undefined : readContent(path, Number.POSITIVE_INFINITY);
  if (!content || "bytes" in content) return content?.bytes;
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}

function only(metrics: Metrics | undefined, names: string[]): Metrics | undefined {
  const entries = Object.entries(metrics ?? {}).filter(([name]) => names.includes(name));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function failureOf({ result, files }: Earlier): Failure | undefined {
  const exitCode = result.notes?.exitCode;
  if (exitCode === undefined) return undefined;
  const stderr = read(files.stderr);
  const failure = crashed({ exitCode, signal: null, stderr: lastWords(stderr) });
  return withOkExitNote({ ...failure, stderr: stderr && toText(stderr) });
}

export function earlierSolver({ problem, proves }: Solver, earlier: Earlier, answerIsStdout: boolean): Solver {
  const { result, stands, files } = earlier;
  return {
    problem,
    proves,
    // It was within its time, or keeps its verdict.
    graceMs: Number.POSITIVE_INFINITY,
    solve() {
      const answer = stands ? undefined : read(files.answer);
      const printed = (): Uint8Array[] => {
        const [own, stdout, stderr] = [answer ?? read(files.answer), read(files.stdout), read(files.stderr)];
        return (answerIsStdout ? [own ?? stdout, stderr] : [stdout, stderr, own]).filter(
          (stream) => stream !== undefined,
        );
      };
      return {
        answers: answer ? [answer] : [],
        failure: failureOf(earlier),
        solveMs: result.solveMs,
        metrics: only(result.notes?.metrics, STANDING_METRICS),
        reported: result.notes?.returned,
        printed,
        earlier,
      };
    },
  };
}

/** The verdict that a task had, with its checker's score. */
export function findingOf({ verdict, notes = {} }: Result): Finding {
  const { detail = "", picture, blame, objection, metrics, ownScore } = notes;
  return { verdict, detail, picture, blame, objection, metrics: ownScore ? undefined : only(metrics, [SCORE]) };
}

/** The new result, with what stays true of the run that it is about. */
export function withFilesOf({ result: before, stands }: Earlier, result: Result): Result {
  const { logged, host, secondTry, starved, referenceMissing, oracleMs, oracleKept, answerDigest, varies } =
    before.notes ?? {};
  const kept = Object.entries({
    logged,
    host,
    secondTry,
    starved,
    ...(stands && { referenceMissing, oracleMs, oracleKept, answerDigest, varies }),
  });
  const notes = { ...result.notes, ...Object.fromEntries(kept.filter(([, value]) => value !== undefined)) };
  return { ...result, answered: before.answered, notes: Object.keys(notes).length > 0 ? notes : undefined };
}
