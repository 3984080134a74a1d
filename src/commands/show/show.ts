// One task of a run.
import { join } from "node:path";
import { taskDescriber } from "../../analysis/task-results.ts";
import type { TaskResult } from "../../analysis/types.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { isFile } from "../../core/files.ts";
import { damageWarnings } from "../../export/words/warnings.ts";
import { FAILURE_FILE, JOURNAL_FILE } from "../../journal/format.ts";
import { followMove } from "../../journal/moved.ts";
import { readRun } from "../../journal/read.ts";
import { chooseTask } from "./choose.ts";
import { replayOf } from "./replay.ts";
import { type Section, TaskView } from "./task-view.ts";

export interface Shown {
  finished: boolean;
  warnings: string[];
  /** How many tasks fit what was asked for. */
  fitting: number;
  /** Null where no instance was named, and nothing failed. */
  task: TaskResult | null;
  sections: Section[];
  replay: string | null;
}

export async function showTask(
  folder: string,
  wanted: { instance?: string; solver?: string },
  width: number,
): Promise<Shown> {
  if (isFile(join(folder, FAILURE_FILE)) && !isFile(join(folder, JOURNAL_FILE))) {
    throw new SolvepoolError(`${folder} holds a failure that stress saved, and no run; its replay command makes one`);
  }
  const record = readRun(folder);
  followMove(record, folder);
  const { result, fitting } = chooseTask(record, wanted.instance, wanted.solver);
  return {
    finished: record.finished,
    warnings: damageWarnings(record),
    fitting,
    task: result ? taskDescriber(record)(result) : null,
    sections: result ? await new TaskView(folder, record, result, width).sections() : [],
    replay: result ? replayOf(record, result) : null,
  };
}
