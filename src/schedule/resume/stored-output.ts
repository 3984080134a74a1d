// The answer and the logs that an earlier task left in the run folder: whether they are intact, and whether they are
// enough to judge the task again without running the solver.

import type { Stats } from "node:fs";
import { statSync } from "node:fs";
import { NEWLINE } from "../../core/bytes.ts";
import { tryStat } from "../../core/files.ts";
import type { Result, Task } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { buildSearchPatterns } from "../../engine/extraction.ts";
import type { EarlierTask } from "../../engine/items.ts";
import { LOG_END_BYTES, LOG_STREAMS } from "../../engine/logs.ts";
import { leavesAnswers } from "../../engine/protocol.ts";
import { type Pattern, search } from "../../engine/search.ts";
import { readContent } from "../../engine/sources/file.ts";
import type { TaskFiles, TaskName } from "../../engine/task-files.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Origin } from "./history.ts";

/** Whether the solver ended with an answer, so that the verdict depends on that answer. */
export function gaveAnswer({ verdict, notes }: Result): boolean {
  if (verdict === "UNSOLVED") return notes?.exitCode === undefined;
  return isSuccess(verdict) || verdict === "WA" || verdict === "JE";
}

/** The searches that must be made again: for the result and for each metric, its patterns in the order of trying. */
function wantedSearches({ changed, result }: EarlierTask): Pattern[][] {
  const metrics = Object.entries(changed.metrics ?? {}).filter(
    ([name]) => !Object.hasOwn(result.notes?.returned ?? {}, name),
  );
  const resultSearches = changed.result === undefined ? [] : [buildSearchPatterns(changed.result)];
  return [...resultSearches, ...metrics.map(([name, sources]) => buildSearchPatterns(sources, name))];
}

interface StoredStream {
  path: string | undefined;
  /** The log may have lost its middle, or be gone. Only its end can be relied on. */
  isCut: boolean;
}

/** Whether the stored streams decide a search. Only the last match counts, so a match in a cut log's tail does. */
function canDecideSearch([pattern]: Pattern[], streams: StoredStream[]): boolean {
  for (const { path, isCut } of streams) {
    const bytes = (path && readContent(path, Number.POSITIVE_INFINITY).bytes) || new Uint8Array(0);
    const tail = isCut ? bytes.subarray(bytes.indexOf(NEWLINE, -LOG_END_BYTES) + 1 || bytes.length) : bytes;
    if (search(tail, pattern, "last")) return true;
    if (isCut) return false;
  }
  return true;
}

/** Why the stored output is not enough to judge the task again. Undefined if it is enough. */
export function whyOutputInsufficient(earlier: EarlierTask, answerIsStdout: boolean): string | undefined {
  const { result, stands, files } = earlier;
  const patterns = wantedSearches(earlier);
  if (stands && patterns.length === 0) return undefined;
  if (gaveAnswer(result) && !result.answered) return "its answer was not kept";
  const logsAreGone = result.notes?.logged !== undefined && !files.stdout && !files.stderr;
  const log = (path: string | undefined): StoredStream => ({
    path,
    isCut: path ? statSync(path).size > 2 * LOG_END_BYTES : logsAreGone,
  });
  const answer = { path: files.answer, isCut: false };
  const stdout = files.answer && answerIsStdout ? answer : log(files.stdout);
  const streams = [stdout, log(files.stderr), ...(answerIsStdout ? [] : [answer])];
  if (!streams.some(({ isCut }) => isCut) || patterns.every((pattern) => canDecideSearch(pattern, streams)))
    return undefined;
  return logsAreGone ? "its log was not kept" : "its log was truncated";
}

export class StoredFiles {
  constructor(
    private readonly files: TaskFiles,
    private readonly workload: Workload,
    private readonly keepsAnswers: boolean,
  ) {}

  answerStats(result: Result): Stats | undefined {
    return result.answered ? tryStat(this.files.fullPath(this.files.answerPath(this.taskName(result)))) : undefined;
  }

  storedPaths(result: Result): EarlierTask["files"] {
    const { files } = this;
    const task = this.taskName(result);
    const logs = (result.notes?.logged ? LOG_STREAMS : []).map((stream) => [
      stream,
      files.fullPath(files.logPath(task, stream)),
    ]);
    return {
      answer: result.answered ? files.fullPath(files.answerPath(task)) : undefined,
      ...Object.fromEntries(logs.filter(([, path]) => tryStat(path))),
    };
  }

  /**
   * Why a result's answer and logs are not what a fresh run would leave, if they are not. A later invocation may have
   * overwritten them, and been stopped before it could journal the new result.
   */
  whyNotIntact(result: Result, { start, answersUntil }: Origin): string | undefined {
    const keptNone = { ...start.request, ...start.settled }.answers === false;
    const needsAnswer =
      this.keepsAnswers &&
      leavesAnswers(this.workload.plan) &&
      (isSuccess(result.verdict) || (keptNone && gaveAnswer(result)));
    const answer = this.answerStats(result);
    if (!answer && (result.answered || needsAnswer)) return "answer file missing";
    if (answer && answer.mtimeMs > answersUntil) return "answer file overwritten";
    if (!result.notes?.logged) return undefined;
    const { answer: _, ...paths } = this.storedPaths(result);
    const times = Object.values(paths).map((path) => tryStat(path)?.mtimeMs ?? 0);
    if (times.length === 0) return "log missing";
    return Math.max(...times) > answersUntil ? "log overwritten" : undefined;
  }

  /** Removes the answer and logs that a later, stopped invocation has left for a reused result that had none. */
  removeStrays(result: Result): void {
    const task = this.taskName(result);
    if (!result.answered) this.files.remove(this.files.answerPath(task));
    for (const stream of result.notes?.logged ? [] : LOG_STREAMS) this.files.remove(this.files.logPath(task, stream));
  }

  private taskName({ instance, variant, seed }: Task): TaskName {
    return { instance: this.workload.instances[instance], solver: this.workload.variants[variant].label, seed };
  }
}
