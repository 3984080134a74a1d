import { closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NEWLINE } from "../core/bytes.ts";
import { tryTo } from "../core/errors.ts";
import { encodeResults, type Result, type ResultRow } from "../core/result.ts";
import { type Entry, formatOf, JOURNAL_FILE, type RunStart } from "./format.ts";
import { RunRecord } from "./record.ts";

const PATHS_PER_LINE = 2000;

/** Appends an invocation to a folder's journal. Nothing is buffered, so a killed process loses no finished line. */
export class Journal {
  readonly record: RunRecord;
  private readonly path: string;
  private readonly file: number;
  /** Whether the file ends in a line that a kill or a full disk cut short. */
  private torn: boolean;
  /** How many instances the file names. */
  private named = 0;

  constructor(folder: string, start: RunStart, instances: string[]) {
    this.path = join(folder, JOURNAL_FILE);
    this.file = tryTo(`write ${this.path}`, () => openSync(this.path, "a+"));
    const { size } = fstatSync(this.file);
    const last = Buffer.from([NEWLINE]);
    if (size > 0) readSync(this.file, last, 0, 1, size - 1);
    this.torn = last[0] !== NEWLINE;
    this.record = new RunRecord(start, instances);
    this.append({ type: "start", format: formatOf(start), run: start });
    this.nameInstancesUpTo(0);
  }

  append(entry: Entry): void {
    if (entry.type !== "start") this.nameInstancesUpTo(Number.POSITIVE_INFINITY);
    this.writeLine(JSON.stringify(entry));
    this.record.apply(entry);
  }

  appendResults(encoded: string): ResultRow[] {
    const rows = JSON.parse(encoded) as ResultRow[];
    this.nameInstancesUpTo(rows.reduce((last, row) => Math.max(last, row[0]), this.named));
    if (rows.length > 0) this.writeLine(`{"type":"results","rows":${encoded}}`);
    this.record.addRows(rows);
    return rows;
  }

  /** The record shares the results' text, of which a run with many failures has a lot. */
  appendReused(results: Result[]): void {
    this.nameInstancesUpTo(Number.POSITIVE_INFINITY);
    if (results.length > 0) this.writeLine(`{"type":"results","rows":${encodeResults(results)}}`);
    for (const result of results) this.record.results.put(result);
  }

  close(): void {
    closeSync(this.file);
  }

  /** The threads do not wait for a long list: each line of results takes at least one more line of it along. */
  private nameInstancesUpTo(last: number): void {
    const { instances } = this.record;
    for (; this.named <= last && this.named < instances.length; this.named += PATHS_PER_LINE) {
      const paths = instances.slice(this.named, this.named + PATHS_PER_LINE);
      this.writeLine(JSON.stringify({ type: "instances", first: this.named, paths } satisfies Entry));
    }
  }

  private writeLine(line: string): void {
    const text = `${this.torn ? "\n" : ""}${line}\n`;
    this.torn = true;
    tryTo(`write ${this.path}`, () => writeFileSync(this.file, text));
    this.torn = false;
  }
}
