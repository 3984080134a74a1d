// From the lines of a journal to its invocations. What cannot be trusted is left out, and noted in the record.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { getOrAdd, range } from "../core/lists.ts";
import { counted, shellLine } from "../core/words.ts";
import { type Entry, FORMAT_VERSION, JOURNAL_FILE, RUN_FILE } from "./format.ts";
import { wholeLines } from "./lines.ts";
import { RunRecord } from "./record.ts";
import { sealOf } from "./seal.ts";
import { makesSense } from "./unsealed.ts";

/** The entry of a line, or undefined where it is not JSON or not wanted. */
type Parse = (line: Buffer) => Entry | undefined;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Takes the lines of one invocation in the order of their numbers, and each once. */
class SealedInvocation {
  private readonly parse: Parse;
  private readonly early = new Map<number, Buffer>();
  private record: RunRecord | undefined;
  private next = 0;

  constructor(parse: Parse) {
    this.parse = parse;
  }

  add(line: Buffer, number: number): void {
    if (number >= this.next) this.early.set(number, line);
    for (; this.early.has(this.next); this.next++) this.take(this.next);
  }

  /** Undefined where its start is lost. */
  finish(): RunRecord | undefined {
    const waiting = [...this.early.keys()].sort((a, b) => a - b);
    for (const number of waiting) this.take(number);
    const missing = (waiting.at(-1) ?? this.next - 1) + 1 - this.next - waiting.length;
    if (this.record && missing > 0) this.record.damage = `${counted(missing, "line is", "lines are")} lost`;
    return this.record;
  }

  private take(number: number): void {
    const entry = this.parse(this.early.get(number) as Buffer);
    this.early.delete(number);
    if (entry?.type === "start" || entry?.type === "spare") this.record ??= new RunRecord(entry.run);
    else if (entry) this.record?.apply(entry);
  }
}

/** Without seals, a line that is gone shows only in the tasks that lack a result. */
function noteMissingResults(record: RunRecord): void {
  const { start, end } = record;
  if (!end?.finished || start.failFast) return;
  const unsettled = range(start.instances).filter((instance) => !record.isSettled(instance)).length;
  const missing = unsettled - end.otherProblems.count;
  if (missing > 0) record.damage ??= `results of ${counted(missing, "instance")} are lost`;
}

const RESULTS_OPENING = Buffer.from('{"type":"results"');

class JournalReader {
  /** Whether the journal holds a later invocation than the last record, of which the start is lost. */
  lacksLastStart = false;
  private readonly path: string;
  private readonly withResults: boolean;
  private readonly sealed = new Map<number, SealedInvocation>();
  private unsealed: RunRecord | undefined;
  private firstBroken: number | undefined;

  constructor(folder: string, withResults: boolean) {
    this.path = join(folder, JOURNAL_FILE);
    this.withResults = withResults;
  }

  /** Oldest first. */
  *records(): Generator<RunRecord> {
    for (const [line, place] of existsSync(this.path) ? wholeLines(this.path) : []) {
      const seal = sealOf(line);
      if (typeof seal === "object") {
        getOrAdd(this.sealed, seal.invocation, () => new SealedInvocation(this.parse)).add(line, seal.number);
        continue;
      }
      if (seal === "none" && this.skips(line)) continue;
      const entry = seal === "none" ? this.parse(line) : undefined;
      if (!makesSense(entry, this.unsealed?.start)) this.firstBroken ??= place;
      else if (entry.type !== "start") this.addUnsealed(entry, place);
      else {
        // After a kill, an invocation began below a line that was cut short.
        this.firstBroken = undefined;
        yield* this.finish();
        this.unsealed = new RunRecord(entry.run);
        this.lacksLastStart = false;
      }
    }
    yield* this.finish();
  }

  private skips(line: Buffer): boolean {
    return !this.withResults && RESULTS_OPENING.equals(line.subarray(0, RESULTS_OPENING.length));
  }

  private readonly parse: Parse = (line) => {
    const entry = this.skips(line) ? undefined : (parseJson(line.toString()) as Entry | undefined);
    if (entry?.type === "start" && entry.format > FORMAT_VERSION) {
      throw new SolvepoolError(`${this.path} has format ${entry.format}, which needs a newer solvepool`);
    }
    return entry;
  };

  private addUnsealed(entry: Entry, place: number): void {
    const record = this.sealed.size > 0 ? undefined : this.unsealed;
    const beginsAgain = entry.type === "instances" && record?.instances[entry.first] !== undefined;
    this.lacksLastStart ||= !record || beginsAgain || record.end !== undefined;
    if (this.lacksLastStart) this.firstBroken ??= place;
    else if (this.firstBroken !== undefined && record) record.damage ??= `line ${this.firstBroken} cannot be read`;
    if (!this.lacksLastStart) record?.apply(entry);
  }

  private finish(): RunRecord[] {
    const sealed = [...this.sealed].sort(([a], [b]) => a - b).map(([, invocation]) => invocation.finish());
    this.sealed.clear();
    if (sealed.length > 0) this.lacksLastStart = !sealed.at(-1) || sealed.at(-1)?.start.answersUntil !== undefined;
    else if (this.unsealed && this.withResults) noteMissingResults(this.unsealed);
    const records = [this.unsealed, ...sealed].filter((record) => record !== undefined);
    const last = records.at(-1);
    if (!last) this.lacksLastStart ||= this.firstBroken !== undefined;
    else if (this.lacksLastStart) last.damage = "the last command is lost, and the one before it counts";
    else if (this.firstBroken !== undefined) last.damage = `line ${this.firstBroken} cannot be read`;
    return records;
  }
}

/** Oldest first. */
export function readInvocations(folder: string): Generator<RunRecord> {
  return new JournalReader(folder, true).records();
}

function lostRun(folder: string): SolvepoolError {
  const { commandLine } = (parseJson(textOf(join(folder, RUN_FILE))) ?? {}) as { commandLine?: unknown };
  const last = Array.isArray(commandLine) && commandLine.length > 0 ? shellLine(commandLine.map(String)) : undefined;
  const advice = `give the whole command again with --resume${last ? `. By ${RUN_FILE}, the last was:\n${last}` : ""}`;
  return new SolvepoolError(`${join(folder, JOURNAL_FILE)} is damaged, and its last command is lost; ${advice}`);
}

/** The last invocation, or the reason why there is none although there was one. */
export function readLast(folder: string, withResults: boolean): RunRecord | SolvepoolError | undefined {
  const reader = new JournalReader(folder, withResults);
  let last: RunRecord | undefined;
  for (const record of reader.records()) last = record;
  // What was only carried over is no run.
  return last?.start.answersUntil !== undefined || (!last && reader.lacksLastStart) ? lostRun(folder) : last;
}

export function readRun(folder: string): RunRecord {
  const last = readLast(folder, true);
  if (last instanceof RunRecord) return last;
  throw last ?? new SolvepoolError(`${folder} is not a run folder: it has no run in ${JOURNAL_FILE}`);
}
