import { closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NEWLINE } from "../core/bytes.ts";
import { tryTo } from "../core/errors.ts";
import { encodeResults, type Result, type ResultRow } from "../core/result.ts";
import { type Entry, FORMAT_VERSION, JOURNAL_FILE, type RunStart } from "./format.ts";
import { RunRecord } from "./record.ts";

const PATHS_PER_LINE = 2000;

/** Appends an invocation to a folder's journal. Nothing is buffered, so a killed process loses no finished line. */
export class Journal {
  readonly record: RunRecord;
  private readonly path: string;
  private readonly file: number;
  /** Whether the file ends in a line that a kill or a full disk cut short. */
  private torn: boolean;

  constructor(folder: string, start: RunStart, instances: string[]) {
    this.path = join(folder, JOURNAL_FILE);
    this.file = tryTo(`write ${this.path}`, () => openSync(this.path, "a+"));
    const { size } = fstatSync(this.file);
    const last = Buffer.from([NEWLINE]);
    if (size > 0) readSync(this.file, last, 0, 1, size - 1);
    this.torn = last[0] !== NEWLINE;
    this.record = new RunRecord(start);
    this.append({ type: "start", format: FORMAT_VERSION, run: start });
    for (let first = 0; first < instances.length; first += PATHS_PER_LINE) {
      this.append({ type: "instances", first, paths: instances.slice(first, first + PATHS_PER_LINE) });
    }
  }

  append(entry: Entry): void {
    this.writeLine(JSON.stringify(entry));
    this.record.apply(entry);
  }

  appendResults(encoded: string): ResultRow[] {
    const rows = JSON.parse(encoded) as ResultRow[];
    if (rows.length > 0) this.writeLine(`{"type":"results","rows":${encoded}}`);
    this.record.addRows(rows);
    return rows;
  }

  /** The record shares the results' text, of which a run with many failures has a lot. */
  appendReused(results: Result[]): void {
    if (results.length > 0) this.writeLine(`{"type":"results","rows":${encodeResults(results)}}`);
    for (const result of results) this.record.results.put(result);
  }

  close(): void {
    closeSync(this.file);
  }

  private writeLine(line: string): void {
    const text = `${this.torn ? "\n" : ""}${line}\n`;
    this.torn = true;
    tryTo(`write ${this.path}`, () => writeFileSync(this.file, text));
    this.torn = false;
  }
}
