// Stands in for a solver with what it left in the run folder, so that its task is judged again and not run again.
import { toText } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Result } from "../../core/result.ts";
import { type Finding, SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { crashed, type Failure, withOkExitNote } from "../failures.ts";
import type { Earlier } from "../items.ts";
import { logExcerpt } from "../logs.ts";
import type { Solver } from "../parts.ts";
import { readContent } from "../sources/file.ts";

function read(path: string | undefined): Uint8Array | undefined {
  const content = path === undefined ? undefined : readContent(path, Number.POSITIVE_INFINITY);
  if (!content || content.bytes) return content?.bytes;
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}

const OF_THE_VERDICT = ["oracleMs", "oracleKept", "answerDigest", "varies"] as const;

function only<T extends object>(all: T | undefined, names: (keyof T)[]): T | undefined {
  const entries = names.flatMap((name) => (all?.[name] === undefined ? [] : [[name, all[name]]]));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function storedFailure({ result, files }: Earlier): Failure | undefined {
  const exitCode = result.notes?.exitCode;
  if (exitCode === undefined) return undefined;
  const stderr = read(files.stderr);
  const failure = crashed({ exitCode, signal: null, stderr: logExcerpt(stderr) });
  return withOkExitNote({ ...failure, stderr: stderr && toText(stderr) });
}

export function earlierSolver(
  { problem, proves, getsCompanions }: Solver,
  earlier: Earlier,
  answerIsStdout: boolean,
): Solver {
  const { result, stands, files } = earlier;
  return {
    problem,
    proves,
    getsCompanions,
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
        failure: storedFailure(earlier),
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
export function storedFinding({ verdict, notes = {} }: Result): Finding {
  const { detail = "", picture, blame, objection, metrics, values, ownScore } = notes;
  const score = ownScore ? undefined : only(metrics, [SCORE]);
  return { verdict, detail, picture, blame, objection, metrics: score, values: score && only(values, [SCORE]) };
}

/** The new result, with what stays true of the run that it is about. */
export function withEarlierNotes({ result: before, stands }: Earlier, result: Result): Result {
  const kept = only(before.notes, [
    "logged",
    "host",
    "starved",
    "waitedMs",
    "cores",
    "cutOff",
    "freshProcess",
    "keepsState",
    ...(stands ? OF_THE_VERDICT : []),
  ]);
  const read = only(before.notes?.read, stands ? ["solver", "checker", "problem"] : ["solver"]);
  const notes = { ...result.notes, ...kept, ...(read && { read }) };
  return { ...result, answered: before.answered, notes: Object.keys(notes).length > 0 ? notes : undefined };
}
