import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { NEWLINE } from "../core/bytes.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { MIB } from "../core/units.ts";
import { type Entry, FORMAT_VERSION, JOURNAL_FILE, type RunStart } from "./format.ts";
import { RunRecord } from "./record.ts";

/** Only whole lines: what follows the last newline is a write that was cut short. */
function* wholeLines(path: string): Generator<string> {
  const file = tryTo(`read ${path}`, () => openSync(path, "r"));
  try {
    const block = Buffer.allocUnsafe(MIB);
    let held = Buffer.alloc(0);
    for (let count = readSync(file, block); count > 0; count = readSync(file, block)) {
      held = Buffer.concat([held, block.subarray(0, count)]);
      for (let end = held.indexOf(NEWLINE); end >= 0; end = held.indexOf(NEWLINE)) {
        yield held.toString("utf8", 0, end);
        held = held.subarray(end + 1);
      }
    }
  } finally {
    closeSync(file);
  }
}

function parseEntry(line: string): Entry | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

function* entriesOf(folder: string, opening = ""): Generator<Entry> {
  const path = join(folder, JOURNAL_FILE);
  if (!existsSync(path)) return;
  for (const line of wholeLines(path)) {
    if (!line.startsWith(opening)) continue;
    // A damaged line costs only its own results, which a resumed run does again.
    const entry = parseEntry(line);
    if (entry?.type === "start" && entry.format > FORMAT_VERSION) {
      throw new SolvepoolError(`${path} has format ${entry.format}, which needs a newer solvepool`);
    }
    if (entry) yield entry;
  }
}

/** Oldest first. */
export function* readInvocations(folder: string): Generator<RunRecord> {
  let record: RunRecord | undefined;
  for (const entry of entriesOf(folder)) {
    if (entry.type === "start") {
      if (record) yield record;
      record = new RunRecord(entry.run);
    } else record?.apply(entry);
  }
  if (record) yield record;
}

export function readLastStart(folder: string): RunStart | undefined {
  let last: RunStart | undefined;
  for (const entry of entriesOf(folder, '{"type":"start"')) if (entry.type === "start") last = entry.run;
  return last;
}

export function readRun(folder: string): RunRecord {
  let last: RunRecord | undefined;
  for (const record of readInvocations(folder)) last = record;
  if (!last) throw new SolvepoolError(`${folder} is not a run folder: it has no run in ${JOURNAL_FILE}`);
  return last;
}
