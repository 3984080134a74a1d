// Whether what a task left in the run folder is enough to judge it again.
import { statSync } from "node:fs";
import { NEWLINE } from "../../core/bytes.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { Earlier } from "../../engine/items.ts";
import { LOG_END_BYTES } from "../../engine/logs.ts";
import { searchesFor } from "../../engine/reading.ts";
import { type Pattern, search } from "../../engine/search.ts";
import { readContent } from "../../engine/sources/file.ts";

/** Whether the solver ended with an answer, on which the verdict then rests. */
export function gaveAnswer({ verdict, notes }: Result): boolean {
  if (verdict === "UNSOLVED") return notes?.exitCode === undefined;
  return isSuccess(verdict) || verdict === "WA" || verdict === "JE";
}

/** For the result and each metric, what is searched for in turn. */
function wantedSearches({ changed, result }: Earlier): Pattern[][] {
  const metrics = Object.entries(changed.metrics ?? {}).filter(
    ([name]) => !Object.hasOwn(result.notes?.returned ?? {}, name),
  );
  const own = changed.result === undefined ? [] : [searchesFor(changed.result)];
  return [...own, ...metrics.map(([name, sources]) => searchesFor(sources, name))];
}

interface Stored {
  path: string | undefined;
  /** Only its end is sure to be there. */
  isCut: boolean;
}

/** Only the last match counts, so one in the tail of a cut log is the one. */
function settles([pattern]: Pattern[], streams: Stored[]): boolean {
  for (const { path, isCut } of streams) {
    const bytes = (path && readContent(path, Number.POSITIVE_INFINITY).bytes) || new Uint8Array(0);
    const tail = isCut ? bytes.subarray(bytes.indexOf(NEWLINE, -LOG_END_BYTES) + 1 || bytes.length) : bytes;
    if (search(tail, pattern, "last")) return true;
    if (isCut) return false;
  }
  return true;
}

/** Why the solver has to run again, if it has to. */
export function lackOf(earlier: Earlier, answerIsStdout: boolean): string | undefined {
  const { result, stands, files } = earlier;
  const patterns = wantedSearches(earlier);
  if (stands && patterns.length === 0) return undefined;
  if (gaveAnswer(result) && !result.answered) return "its answer was not kept";
  const logsAreGone = result.notes?.logged !== undefined && !files.stdout && !files.stderr;
  const log = (path: string | undefined): Stored => ({
    path,
    isCut: path ? statSync(path).size > 2 * LOG_END_BYTES : logsAreGone,
  });
  const answer = { path: files.answer, isCut: false };
  const stdout = files.answer && answerIsStdout ? answer : log(files.stdout);
  const streams = [stdout, log(files.stderr), ...(answerIsStdout ? [] : [answer])];
  if (!streams.some(({ isCut }) => isCut) || patterns.every((pattern) => settles(pattern, streams))) return undefined;
  return logsAreGone ? "its log was not kept" : "its log was cut";
}
