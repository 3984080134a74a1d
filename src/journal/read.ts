// Reads the run in a folder, which is the last invocation in its journal.

import { join } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { readTextOrEmpty } from "../core/files.ts";
import { shellLine } from "../core/words.ts";
import { RunRecord } from "../record/record.ts";
import { JOURNAL_FILE, RUN_FILE } from "./format.ts";
import { readInvocations } from "./invocations.ts";
import { addResultsSoFar } from "./job-journals.ts";
import { isInUse } from "./lock.ts";

function lostRunError(folder: string): SolvepoolError {
  const { commandLine } = attempt(() => JSON.parse(readTextOrEmpty(join(folder, RUN_FILE)))) ?? {};
  const last = Array.isArray(commandLine) && commandLine.length > 0 ? shellLine(commandLine.map(String)) : undefined;
  const advice = `give the whole command again with --resume${last ? `. By ${RUN_FILE}, the last was:\n${last}` : ""}`;
  return new SolvepoolError(`${join(folder, JOURNAL_FILE)} is damaged, and its last command is lost; ${advice}`);
}

/** Reads the last invocation. Returns an error if damage has lost it, and undefined if the folder never had a run. */
export function readLastInvocation(folder: string, withResults: boolean): RunRecord | SolvepoolError | undefined {
  const { records, lacksLastStart } = readInvocations(folder, withResults);
  const last = records.at(-1);
  return last?.start.answersUntil !== undefined || (!last && lacksLastStart) ? lostRunError(folder) : last;
}

/** Reads the last invocation with its results, and throws if there is none. */
export function readRun(folder: string, wasInUse = attempt(() => isInUse(folder)) === true): RunRecord {
  const last = readLastInvocation(folder, true);
  if (!(last instanceof RunRecord))
    throw last ?? new SolvepoolError(`${folder} is not a run folder: it has no run in ${JOURNAL_FILE}`);
  last.isUnderWay = wasInUse && !last.end;
  if (last.start.submission !== undefined && !last.finished) addResultsSoFar(folder, last);
  return last;
}
