// Reads a journal's lines into one record for each invocation. A line that cannot be trusted is left out, and the
// record's `damage` says so.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { fromStored } from "../core/result-columns.ts";
import { counted } from "../core/words.ts";
import type { Entry } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";
import { FORMAT_VERSION, JOURNAL_FILE, type Line, readSeal, type StartLine } from "./format.ts";
import { readWholeLines } from "./lines.ts";
import { addOlderWarnings, LAST_ROW_FORMAT, OlderInvocation, UnsealedLines, upgradeStart } from "./upgrade.ts";

const parseJson = (text: string): unknown => attempt(() => JSON.parse(text)) ?? undefined;

/** A record under construction, with the function that adds a line of its format to it. */
interface Invocation {
  record: RunRecord;
  apply(line: object): void;
}

function beginInvocation(start: StartLine): Invocation {
  if (start.format <= LAST_ROW_FORMAT) return new OlderInvocation(start);
  const record = new RunRecord(start.run, start.variants);
  if (start.format < FORMAT_VERSION) upgradeStart(record);
  const toEntry = (line: Exclude<Line, StartLine>): Entry => {
    if (line.type === "results") return { type: "results", ...record.withoutOrphans(fromStored(line)) };
    if (line.type !== "files") return line;
    return { ...line, files: line.files.map(([path, state]) => [resolve(record.plan.project, path), state]) };
  };
  return { record, apply: (line: Exclude<Line, StartLine>) => record.apply(toEntry(line)) };
}

/** Applies the sealed lines of one invocation in the order of their numbers, and each only once. */
class SealedLines {
  /** The lines that wait for a line with a lower number. Undefined stands for a line that was skipped. */
  private readonly pending = new Map<number, Line | undefined>();
  private invocation: Invocation | undefined;
  private next = 0;

  add(line: Line | undefined, number: number): void {
    if (number >= this.next) this.pending.set(number, line);
    for (; this.pending.has(this.next); this.next++) this.applyLine(this.next);
  }

  /** Applies the lines that follow a gap, and returns the record. Returns undefined if the start line is lost. */
  finish(): RunRecord | undefined {
    const waiting = [...this.pending.keys()].sort((a, b) => a - b);
    for (const number of waiting) this.applyLine(number);
    const missing = (waiting.at(-1) ?? this.next - 1) + 1 - this.next - waiting.length;
    const record = this.invocation?.record;
    if (record && missing > 0) record.damage = `${counted(missing, "line is", "lines are")} lost`;
    return record;
  }

  private applyLine(number: number): void {
    const line = this.pending.get(number);
    this.pending.delete(number);
    if (line?.type === "start" || line?.type === "spare") this.invocation ??= beginInvocation(line);
    else if (line) this.invocation?.apply(line);
  }
}

const RESULTS_PREFIX = Buffer.from('{"type":"results"');

interface Invocations {
  /** Oldest first. */
  records: RunRecord[];
  /** Whether the journal holds an invocation after the last record, whose start line is lost. */
  lacksLastStart: boolean;
}

export function readInvocations(folder: string, withResults = true): Invocations {
  const path = join(folder, JOURNAL_FILE);
  const sealed = new Map<number, SealedLines>();
  const unsealed = new UnsealedLines();
  for (const [bytes, lineNumber] of existsSync(path) ? readWholeLines(path) : []) {
    const seal = readSeal(bytes);
    const isSkipped = !withResults && RESULTS_PREFIX.equals(bytes.subarray(0, RESULTS_PREFIX.length));
    const line = isSkipped || seal === "broken" ? undefined : (parseJson(bytes.toString()) as Line | undefined);
    if (line?.type === "start" && line.format > FORMAT_VERSION)
      throw new SolvepoolError(`${path} has format ${line.format}, which needs a newer solvepool`);
    if (typeof seal === "object") getOrAdd(sealed, seal.invocation, () => new SealedLines()).add(line, seal.number);
    else if (seal === "broken" || !isSkipped) unsealed.add(line, lineNumber);
  }
  const sealedRecords = [...sealed].sort(([a], [b]) => a - b).map(([, lines]) => lines.finish());
  const unsealedRecords = unsealed.finish(withResults);
  const records = [...sealedRecords, ...unsealedRecords].filter((record) => record !== undefined);
  records.forEach(addOlderWarnings);
  const last = records.at(-1);
  // A record with `answersUntil` was only carried over, so the invocation that followed it must have been lost.
  const lacksLastStart =
    unsealedRecords.length === 0 && sealedRecords.length > 0
      ? !sealedRecords.at(-1) || last?.start.answersUntil !== undefined
      : unsealed.lacksLastStart || (!last && unsealed.firstBroken !== undefined);
  if (last && lacksLastStart) last.damage = "the last command cannot be read, so the one before it is used";
  else if (last && unsealed.firstBroken !== undefined) last.damage = `line ${unsealed.firstBroken} cannot be read`;
  return { records, lacksLastStart };
}
