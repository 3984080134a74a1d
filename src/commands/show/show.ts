// `show`: one task of a run, with its files and the command that replays it. With `--worst`, a list of tasks.

import { join } from "node:path";
import { capturedResult, findDisagreements } from "../../analysis/disagreements.ts";
import { taskDescriber } from "../../analysis/task-results.ts";
import type { TaskResult } from "../../analysis/types.ts";
import { findWorstTasks, type WorstTask } from "../../analysis/worst.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { isFile } from "../../core/files.ts";
import type { Result } from "../../core/result.ts";
import { compact, listedBriefly, quotedLine, withSeed } from "../../core/words.ts";
import { listCodeParts } from "../../engine/protocol.ts";
import { replayCommand } from "../../export/replay.ts";
import { damageWarnings } from "../../export/sentences/warnings.ts";
import { FAILURE_FILE, JOURNAL_FILE } from "../../journal/format.ts";
import { relocateRecord } from "../../journal/project.ts";
import { readRun } from "../../journal/read.ts";
import { currentFileState, describeReadPath } from "../../plan/read-set.ts";
import { sha256FromState } from "../../record/file-table.ts";
import type { RunRecord } from "../../record/record.ts";
import { lookBack } from "../earlier-runs.ts";
import { chooseTask, requireSolver } from "./choose.ts";
import { type Section, TaskView } from "./task-view.ts";

/** What `show --json` prints. */
export interface ShownTask {
  /** Whether the run has finished. */
  finished: boolean;
  warnings: string[];
  /** How many tasks fit what was asked for. */
  fitting: number;
  /** The task is null if no instance was named, no task failed, and no results disagree. */
  task: TaskResult | null;
  sections: Section[];
  replay: string | null;
}

/** Warns if a file that the task depended on has changed since the run. */
function editWarnings({ files, variants, plan }: RunRecord, { variant, notes }: Result): string[] {
  const planned = listCodeParts(plan, variants.slice(variant, variant + 1)).map(({ read }) => read);
  const changed = files
    .inputsIn([...planned, ...Object.values(notes?.read ?? {})])
    .flatMap(([path, state]) =>
      sha256FromState(state) && sha256FromState(currentFileState(path)) !== sha256FromState(state)
        ? describeReadPath(path)
        : [],
    );
  return compact(
    changed.length > 0 &&
      `${listedBriefly(changed)} ${changed.length > 1 ? "have" : "has"} changed since the run, so the replay may give a different result`,
  );
}

function disagreementSections(record: RunRecord, { instance }: Result, examples: Result[][]): Section[] {
  const tasks = examples.find(([first]) => first.instance === instance);
  const lines = tasks?.map(
    (task) => `${withSeed(record.variantLabel(task.variant), task.seed)} says ${quotedLine(capturedResult(task))}`,
  );
  return lines ? [{ heading: "The results disagree on this instance, so a solver is wrong:", lines }] : [];
}

function readShownRun(folder: string): RunRecord {
  if (isFile(join(folder, FAILURE_FILE)) && !isFile(join(folder, JOURNAL_FILE))) {
    throw new SolvepoolError(`${folder} holds a failure that stress saved, and no run; its replay command makes one`);
  }
  const record = readRun(folder);
  relocateRecord(record, folder);
  return record;
}

/** The best values are those known today, so the project's later runs count too. */
export function showWorst(
  folder: string,
  count: number,
  solver: string | undefined,
): { record: RunRecord; worst: WorstTask[] } {
  const record = readShownRun(folder);
  lookBack(folder, record, { includesLater: true });
  return {
    record,
    worst: findWorstTasks(record, count, solver === undefined ? undefined : requireSolver(solver, record)),
  };
}

export function showTask(folder: string, wanted: { instance?: string; solver?: string }, width: number): ShownTask {
  const record = readShownRun(folder);
  const { examples } = findDisagreements(record, Number.POSITIVE_INFINITY);
  const { result, fitting } = chooseTask(record, wanted, examples);
  return {
    finished: record.finished,
    warnings: [...damageWarnings(record), ...(result ? editWarnings(record, result) : [])],
    fitting,
    task: result ? taskDescriber(record)(result) : null,
    sections: result
      ? [...disagreementSections(record, result, examples), ...new TaskView(folder, record, result, width).sections()]
      : [],
    replay: result ? replayCommand(record, result) : null,
  };
}
