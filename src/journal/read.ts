// From the lines of a journal to its invocations. What cannot be trusted is left out, and noted in the record.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { fromStored } from "../core/result-columns.ts";
import { counted, shellLine } from "../core/words.ts";
import type { Entry } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";
import { FORMAT_VERSION, JOURNAL_FILE, type Line, RUN_FILE, type StartLine } from "./format.ts";
import { wholeLines } from "./lines.ts";
import { isInUse } from "./lock.ts";
import { sealOf } from "./seal.ts";
import { LAST_FORMAT_IN_ROWS, noteOlderDoubts, OlderInvocation, UnsealedLines, upgradeStart } from "./upgrade.ts";

const parseJson = (text: string): unknown => attempt(() => JSON.parse(text)) ?? undefined;

interface Invocation {
  record: RunRecord;
  apply(line: object): void;
}

function begin(start: StartLine): Invocation {
  if (start.format <= LAST_FORMAT_IN_ROWS) return new OlderInvocation(start);
  const record = new RunRecord(start.run, start.variants);
  if (start.format < FORMAT_VERSION) upgradeStart(record);
  const entryOf = (line: Exclude<Line, StartLine>): Entry => {
    if (line.type === "results") return { type: "results", ...record.withoutOrphans(fromStored(line)) };
    if (line.type !== "files") return line;
    return { ...line, files: line.files.map(([path, state]) => [resolve(record.plan.project, path), state]) };
  };
  return { record, apply: (line: Exclude<Line, StartLine>) => record.apply(entryOf(line)) };
}

/** Takes the lines of one invocation in the order of their numbers, and each once. */
class SealedLines {
  private readonly early = new Map<number, Line | undefined>();
  private invocation: Invocation | undefined;
  private next = 0;

  add(line: Line | undefined, number: number): void {
    if (number >= this.next) this.early.set(number, line);
    for (; this.early.has(this.next); this.next++) this.take(this.next);
  }

  /** Undefined where its start is lost. */
  finish(): RunRecord | undefined {
    const waiting = [...this.early.keys()].sort((a, b) => a - b);
    for (const number of waiting) this.take(number);
    const missing = (waiting.at(-1) ?? this.next - 1) + 1 - this.next - waiting.length;
    const record = this.invocation?.record;
    if (record && missing > 0) record.damage = `${counted(missing, "line is", "lines are")} lost`;
    return record;
  }

  private take(number: number): void {
    const line = this.early.get(number);
    this.early.delete(number);
    if (line?.type === "start" || line?.type === "spare") this.invocation ??= begin(line);
    else if (line) this.invocation?.apply(line);
  }
}

const RESULTS_OPENING = Buffer.from('{"type":"results"');

export interface Invocations {
  /** Oldest first. */
  records: RunRecord[];
  /** Whether the journal holds a later invocation than the last record, of which the start is lost. */
  lacksLastStart: boolean;
}

export function readInvocations(folder: string, withResults = true): Invocations {
  const path = join(folder, JOURNAL_FILE);
  const sealed = new Map<number, SealedLines>();
  const unsealed = new UnsealedLines();
  for (const [bytes, place] of existsSync(path) ? wholeLines(path) : []) {
    const seal = sealOf(bytes);
    const isSkipped = !withResults && RESULTS_OPENING.equals(bytes.subarray(0, RESULTS_OPENING.length));
    const line = isSkipped || seal === "broken" ? undefined : (parseJson(bytes.toString()) as Line | undefined);
    if (line?.type === "start" && line.format > FORMAT_VERSION)
      throw new SolvepoolError(`${path} has format ${line.format}, which needs a newer solvepool`);
    if (typeof seal === "object") getOrAdd(sealed, seal.invocation, () => new SealedLines()).add(line, seal.number);
    else if (seal === "broken" || !isSkipped) unsealed.add(line, place);
  }
  const own = [...sealed].sort(([a], [b]) => a - b).map(([, lines]) => lines.finish());
  const older = unsealed.finish(withResults);
  const records = [...own, ...older].filter((record) => record !== undefined);
  records.forEach(noteOlderDoubts);
  const last = records.at(-1);
  // What was only carried over is no run.
  const lacksLastStart =
    older.length === 0 && own.length > 0
      ? !own.at(-1) || last?.start.answersUntil !== undefined
      : unsealed.lacksLastStart || (!last && unsealed.firstBroken !== undefined);
  if (last && lacksLastStart) last.damage = "the last command is lost, and the one before it counts";
  else if (last && unsealed.firstBroken !== undefined) last.damage = `line ${unsealed.firstBroken} cannot be read`;
  return { records, lacksLastStart };
}

function lostRun(folder: string): SolvepoolError {
  const { commandLine } = (parseJson(textOf(join(folder, RUN_FILE))) ?? {}) as { commandLine?: unknown };
  const last = Array.isArray(commandLine) && commandLine.length > 0 ? shellLine(commandLine.map(String)) : undefined;
  const advice = `give the whole command again with --resume${last ? `. By ${RUN_FILE}, the last was:\n${last}` : ""}`;
  return new SolvepoolError(`${join(folder, JOURNAL_FILE)} is damaged, and its last command is lost; ${advice}`);
}

/** The last invocation, or the reason why there is none although there was one. */
export function readLast(folder: string, withResults: boolean): RunRecord | SolvepoolError | undefined {
  const { records, lacksLastStart } = readInvocations(folder, withResults);
  const last = records.at(-1);
  return last?.start.answersUntil !== undefined || (!last && lacksLastStart) ? lostRun(folder) : last;
}

export function readRun(folder: string, wasInUse = attempt(() => isInUse(folder)) === true): RunRecord {
  const last = readLast(folder, true);
  if (!(last instanceof RunRecord))
    throw last ?? new SolvepoolError(`${folder} is not a run folder: it has no run in ${JOURNAL_FILE}`);
  last.isUnderWay = wasInUse && !last.end;
  return last;
}
