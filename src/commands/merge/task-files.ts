// Brings the parts' answers and logs into a merged run's folder. They are hard links where the disk allows that, since
// copying a million small files takes minutes. No run writes such a file in place, so the folders stay independent.

import { copyFile, link } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { errorCode, tryTo } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { range } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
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

const AT_ONCE = 64;

/** Returns whether the source exists. */
async function linkOrCopy(from: string, to: string): Promise<boolean> {
  try {
    await link(from, to).catch((error) => (errorCode(error) === "EEXIST" ? undefined : copyFile(from, to)));
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false;
    return tryTo(`copy ${from} to ${to}`, () => {
      throw error;
    });
  }
}

/** `findSource` gives the part that a row is from. Returns how many results have lost their answer or their logs. */
export async function gatherTaskFiles(
  folder: string,
  record: RunRecord,
  findSource: (row: number) => FileSource,
): Promise<number> {
  const { results, plan } = record;
  const target = record.taskFiles(resolve(folder));
  const oracle = oracleSpec(plan);
  const sources = new Map<FileSource, TaskFiles>();
  const folders = new Set<string>();
  const bring = (from: TaskFiles, path: string, targetPath: string): Promise<boolean> => {
    const to = target.fullPath(targetPath);
    const parent = dirname(to);
    if (!folders.has(parent)) tryTo(`create the folder ${parent}`, () => makeFolder(parent));
    folders.add(parent);
    return linkOrCopy(from.fullPath(path), to);
  };
  const bringAll = async (result: Result, source: FileSource): Promise<boolean> => {
    if (!sources.has(source))
      sources.set(source, new TaskFiles(plan.cwd, { runFolder: resolve(source.folder), root: source.root }));
    const from = sources.get(source) as TaskFiles;
    const task = record.taskName(result);
    const own = { ...task, solver: source.labels[result.variant] };
    if (oracle && source.oracle && result.notes?.oracleKept)
      await bring(
        from,
        from.oraclePath(task.instance, { fingerprint: source.oracle }),
        target.oraclePath(task.instance, oracle),
      );
    const hasAnswer = !result.answered || (await bring(from, from.answerPath(own), target.answerPath(task)));
    if (!result.notes?.logged) return hasAnswer;
    const logs = LOG_STREAMS.map((stream) => bring(from, from.logPath(own, stream), target.logPath(task, stream)));
    return (await Promise.all(logs)).includes(true) && hasAnswer;
  };
  let lost = 0;
  const rows = results.sortedRows.values();
  const work = async (): Promise<void> => {
    for (const row of rows) if (!(await bringAll(results.read(row), findSource(row)))) lost++;
  };
  await Promise.all(range(AT_ONCE).map(work));
  return lost;
}
