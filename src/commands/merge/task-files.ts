// Brings the parts' answers and logs into a merged run's folder. They are hard links where the disk allows that, since
// copying a million small files takes minutes. No run writes such a file in place, so the folders stay independent.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { errorMessage, SolvepoolError } from "../../core/errors.ts";
import { getOrAdd, sum } from "../../core/lists.ts";
import { usableCores } from "../../core/machine.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import { packageFile } from "../../engine/package-files.ts";
import { oracleSpec } from "../../engine/protocol.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import type { RunRecord } from "../../record/record.ts";

/** Where a part has its files. `labels` are the part's own labels, by the merged run's numbers of variants. */
export interface FileSource {
  folder: string;
  root: string;
  labels: string[];
  oracle: string | undefined;
}

const FILES_AT_ONCE = 2000;
/** More threads would only wait for the lock of the folder that they all write to. */
const MOST_THREADS = 4;

/** Yields each file's path in its part, and its path in the merged run's folder. */
function* listFiles(folder: string, record: RunRecord, sources: FileSource[]): Generator<[from: string, to: string]> {
  const { results, plan } = record;
  const target = record.taskFiles(resolve(folder));
  const oracle = oracleSpec(plan);
  const namers = new Map<FileSource, TaskFiles>();
  for (const [row, source] of sources.entries()) {
    const result = results.read(row);
    if (result.instance < 0) continue;
    const part = getOrAdd(
      namers,
      source,
      () => new TaskFiles(plan.cwd, { runFolder: resolve(source.folder), root: source.root }),
    );
    const pair = (from: string, to: string): [string, string] => [part.fullPath(from), target.fullPath(to)];
    const task = record.taskName(result);
    const own = { ...task, solver: source.labels[result.variant] };
    if (result.answered) yield pair(part.answerPath(own), target.answerPath(task));
    if (oracle && source.oracle && result.notes?.oracleKept)
      yield pair(
        part.oraclePath(task.instance, { fingerprint: source.oracle }),
        target.oraclePath(task.instance, oracle),
      );
    if (!result.notes?.logged) continue;
    const [stderr, ...others] = LOG_STREAMS.map((stream) =>
      pair(part.logPath(own, stream), target.logPath(task, stream)),
    );
    // Most tasks have only the first of the logs. A task that has none counts as lacking one.
    const found = others.filter(([from]) => existsSync(from));
    yield* found;
    if (found.length === 0 || existsSync(stderr[0])) yield stderr;
  }
}

/**
 * Threads do the work, so the caller may go on until it needs the outcome: how many files the parts have lost. `sources`
 * has the part that each row of the record is from.
 */
export async function gatherTaskFiles(folder: string, record: RunRecord, sources: FileSource[]): Promise<number> {
  const threads = Math.min(usableCores(), MOST_THREADS);
  const workers: Worker[] = [];
  let batch: string[] = [];
  let sent = 0;
  const send = (): void => {
    // The parent's Node flags, such as --input-type, may be illegal in a thread.
    workers[sent % threads] ??= new Worker(packageFile("dist/link-thread.js"), { execArgv: [] });
    workers[sent++ % threads].postMessage(batch.join("\0"));
    batch = [];
  };
  for (const pair of listFiles(folder, record, sources)) if (batch.push(...pair) >= 2 * FILES_AT_ONCE) send();
  if (batch.length > 0) send();
  for (const worker of workers) worker.postMessage(undefined);
  const outcomes = workers.map(async (worker) => (await once(worker, "message"))[0] as number);
  try {
    return sum(await Promise.all(outcomes));
  } catch (error) {
    throw new SolvepoolError(errorMessage(error));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
