// `init`: tries the options of a run on one instance, and keeps them in a project file. The trial's folder is
// temporary, so it never counts among the project's runs.

import { lstatSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runObjective } from "../analysis/measures.ts";
import { taskDescriber } from "../analysis/task-results.ts";
import type { TaskResult } from "../analysis/types.ts";
import { PartialRunError, SolvepoolError, tryTo } from "../core/errors.ts";
import { removeTree } from "../core/files.ts";
import { OPTIONS, type Option } from "../core/option-table.ts";
import { DURATION, INPUT_SIZE, parseParameterValues, SIZE } from "../core/option-values.ts";
import { asChoice, batchFileKey, flagName, type Request, WORK_OPTIONS } from "../core/options.ts";
import { NO_VARIANT, printedMetric, type Result } from "../core/result.ts";
import { exactDuration, exactSize } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { parameterInFile } from "../plan/batch-format.ts";
import { PROJECT_FILE } from "../plan/project-file.ts";
import type { RunRecord } from "../record/record.ts";
import { oneByOne } from "../schedule/driver.ts";
import type { Run } from "../schedule/run.ts";
import { type BatchOptions, executeBatch } from "./batch.ts";

/** What `init --json` prints. */
export interface InitReport {
  /** The file that was written, or null if a solver passed no trial. */
  file: string | null;
  instances: number;
  /** The task that passed, or else the first that did not. */
  task: TaskResult;
  /** The name of the objective, if there is one. */
  objective?: string;
  /** The flags that are about one invocation, which the file cannot hold. */
  notKept: string[];
}

/** A solver that fails on one instance may be set up right all the same, so a few are tried. */
const MOST_TRIED = 3;

const FOR_THE_TRIAL_ALONE = ["jobs", "cores", "note"] as const;
const REFUSED = ["out", "resume", "assumeSame", "redis", "shard", "slurm", "sbatch", "watch"] as const;

function hasPassed(record: RunRecord, result: Result): boolean {
  const objective = runObjective(record);
  return isSuccess(result.verdict) && (!objective || printedMetric(result, objective.name) !== null);
}

/** The first task of a solver that has passed none. */
function findUnpassed(record: RunRecord): Result | undefined {
  const results = record.results.all();
  const passed = new Set(results.filter((result) => hasPassed(record, result)).map(({ variant }) => variant));
  return results.find(({ variant }) => (variant === NO_VARIANT ? passed.size === 0 : !passed.has(variant)));
}

async function tryUntilPassed(run: Run): Promise<void> {
  const { record, workload } = run;
  for (let instance = 0; instance < record.instances.length; instance++) {
    await run.solve({ next: oneByOne([{ ...workload.itemFor(instance), seed: record.seeds[0] }]) });
    const tried = new Set(record.results.all().map((result) => result.instance));
    if (tried.size === MOST_TRIED || (tried.size > 0 && !findUnpassed(record))) return;
  }
}

function valueInFile({ type }: Option, value: unknown): unknown {
  if (type === DURATION) return exactDuration(value as number);
  return type === SIZE || type === INPUT_SIZE ? exactSize(value as number) : value;
}

/** Each key has one line, so that the file is short and easy to edit. */
function projectText({ paths, solvers = [], params = {}, ...options }: Omit<Request, "cwd">): string {
  const entries = solvers.map(asChoice).map((choice) => ("solver" in choice && !choice.label ? choice.solver : choice));
  const values = Object.entries(params).map(([name, given]) => [
    name,
    parameterInFile(parseParameterValues(name, given)),
  ]);
  const keys = {
    version: 1,
    paths,
    solvers: entries.length > 0 ? entries : undefined,
    params: values.length > 0 ? Object.fromEntries(values) : undefined,
  };
  const flags = WORK_OPTIONS.flatMap(([key, option]) => {
    const value = options[key as keyof typeof options];
    return value === undefined ? [] : [[batchFileKey(option), valueInFile(option, value)]];
  });
  const inOneLine = (value: unknown): string =>
    JSON.stringify(value, null, 1)
      .replace(/(?<=\[)\n *|\n *(?=])/g, "")
      .replace(/\n */g, " ");
  const lines = [...Object.entries(keys), ...flags].flatMap(([key, value]) =>
    value === undefined ? [] : `  "${key}": ${inOneLine(value)}`,
  );
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** A project file holds its settings itself, and cannot name another batch file. */
function requireNoBatchFile(given: string[], { paths = [] }: Request): void {
  const batch = given.find((path) => !paths.includes(path));
  if (batch)
    throw new SolvepoolError(`${batch} is a batch file already; to make it the project's, name it ${PROJECT_FILE}`);
}

export async function initProject(options: BatchOptions & { watch?: boolean }): Promise<InitReport> {
  const refused = REFUSED.find((key) => options[key] !== undefined);
  if (refused)
    throw new SolvepoolError(
      `${flagName(OPTIONS[refused])} is about one invocation, so give it to run and not to init`,
    );
  if (lstatSync(PROJECT_FILE, { throwIfNoEntry: false }))
    throw new SolvepoolError(`${PROJECT_FILE} is there already, and init replaces no file; edit it, or move it away`);
  const scratch = tryTo("make a temporary folder", () => mkdtempSync(join(tmpdir(), "solvepool-init-")));
  const onRequest = async (request: Request): Promise<void> => requireNoBatchFile(options.paths ?? [], request);
  const trial = { ...options, out: scratch, export: undefined, ignoresProject: true, onRequest };
  const { record } = await executeBatch({ name: "run", follow: tryUntilPassed }, trial)
    .catch((error) => Promise.reject(error instanceof PartialRunError ? error.cause : error))
    .finally(() => removeTree(scratch));
  const results = record.results.all();
  const unpassed = findUnpassed(record);
  const passed = unpassed ? undefined : results.find((result) => hasPassed(record, result));
  if (options.signal?.aborted) throw new SolvepoolError("interrupted");
  if (passed)
    tryTo(`write ${PROJECT_FILE}`, () =>
      writeFileSync(PROJECT_FILE, projectText({ ...options, note: undefined }), { flag: "wx" }),
    );
  return {
    file: passed ? PROJECT_FILE : null,
    instances: record.instances.length,
    task: { ...taskDescriber(record)(passed ?? unpassed ?? results[0]), answer: "" },
    objective: runObjective(record)?.name,
    notKept: FOR_THE_TRIAL_ALONE.flatMap((key) => (options[key] === undefined ? [] : flagName(OPTIONS[key]))),
  };
}
