// Stands in for a solver with its stored output, so that an earlier task is judged again without running again.
import { toText } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Result } from "../../core/result.ts";
import { type Finding, RESOURCE_METRICS, SCORE } from "../../core/verdict.ts";
import { crashed, type Failure, withOkExitNote } from "../failures.ts";
import type { EarlierTask } from "../items.ts";
import { logExcerpt } from "../logs.ts";
import type { Solver } from "../parts.ts";
import { readContent } from "../sources/file.ts";

function readStored(path: string | undefined): Uint8Array | undefined {
  const content = path === undefined ? undefined : readContent(path, Number.POSITIVE_INFINITY);
  if (!content || content.bytes) return content?.bytes;
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}

/** The notes that stay true only while the verdict does. */
const VERDICT_NOTES = ["oracleMs", "oracleKept", "answerDigest", "varies"] as const;

/** Picks the named fields that are set. Returns undefined if there are none. */
function pick<T extends object>(source: T | undefined, names: (keyof T)[]): T | undefined {
  const entries = names.flatMap((name) => (source?.[name] === undefined ? [] : [[name, source[name]]]));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function storedFailure({ result, files }: EarlierTask): Failure | undefined {
  const exitCode = result.notes?.exitCode;
  if (exitCode === undefined) return undefined;
  const stderr = readStored(files.stderr);
  const failure = crashed({ exitCode, signal: null, stderr: logExcerpt(stderr) });
  return withOkExitNote({ ...failure, stderr: stderr && toText(stderr) });
}

export function earlierSolver(
  { problem, proves, getsCompanions }: Solver,
  earlier: EarlierTask,
  answerIsStdout: boolean,
): Solver {
  const { result, stands, files } = earlier;
  return {
    problem,
    proves,
    getsCompanions,
    // No time limit applies: the task either was within its limit, or keeps its verdict.
    graceMs: Number.POSITIVE_INFINITY,
    solve() {
      const answer = stands ? undefined : readStored(files.answer);
      const printed = (): Uint8Array[] => {
        const [storedAnswer, stdout, stderr] = [
          answer ?? readStored(files.answer),
          readStored(files.stdout),
          readStored(files.stderr),
        ];
        return (answerIsStdout ? [storedAnswer ?? stdout, stderr] : [stdout, stderr, storedAnswer]).filter(
          (stream) => stream !== undefined,
        );
      };
      return {
        answers: answer ? [answer] : [],
        failure: storedFailure(earlier),
        solveMs: result.solveMs,
        metrics: pick(result.notes?.metrics, RESOURCE_METRICS),
        reported: result.notes?.returned,
        printed,
        earlier,
      };
    },
  };
}

/** The verdict that a task had, with the score if its checker gave that. */
export function storedFinding({ verdict, notes = {} }: Result): Finding {
  const { detail = "", picture, blame, objection, metrics, values, ownScore } = notes;
  const score = ownScore ? undefined : pick(metrics, [SCORE]);
  return { verdict, detail, picture, blame, objection, metrics: score, values: score && pick(values, [SCORE]) };
}

/** Adds to the new result the notes of the earlier one that are still true. */
export function withEarlierNotes({ result: before, stands }: EarlierTask, result: Result): Result {
  const kept = pick(before.notes, [
    "logged",
    "host",
    "starved",
    "waitedMs",
    "cores",
    "cutOff",
    "freshProcess",
    "keepsState",
    ...(stands ? VERDICT_NOTES : []),
  ]);
  const readSets = pick(before.notes?.read, stands ? ["solver", "checker", "interactor", "problem"] : ["solver"]);
  const notes = { ...result.notes, ...kept, ...(readSets && { read: readSets }) };
  return { ...result, answered: before.answered, notes: Object.keys(notes).length > 0 ? notes : undefined };
}
