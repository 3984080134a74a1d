import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryTo } from "../core/errors.ts";
import { encodeResults, type Result, type ResultRow } from "../core/result.ts";
import { type Entry, formatOf, JOURNAL_FILE, type RunStart } from "./format.ts";
import { RunRecord } from "./record.ts";
import { sealed } from "./seal.ts";
import { draftOf } from "./whole-file.ts";

const PATHS_PER_LINE = 2000;
const ROWS_PER_LINE = 1000;

interface Results {
  forEach(visit: (result: Result) => void): void;
}

/** An invocation with the results that it begins with. */
export interface Beginning {
  start: RunStart;
  instances: string[];
  results?: Results;
}

/**
 * Writes an invocation to a folder's journal. Nothing is buffered, so a killed process loses no finished line. An
 * earlier journal is replaced in one step, once the new one holds all that is still of use.
 */
export class Journal {
  readonly record: RunRecord;
  private readonly path: string;
  private readonly file: number;
  private readonly seal = { invocation: 0, number: 0 };
  private instances: string[] = [];
  /** How many of them the file names. */
  private named = 0;
  /** Whether the file ends in a line that a full disk cut short. */
  private torn = false;

  constructor(folder: string, own: Beginning, carried: Beginning[] = []) {
    const path = join(folder, JOURNAL_FILE);
    const draft = existsSync(path) ? draftOf(path) : undefined;
    this.path = path;
    this.record = new RunRecord(own.start, own.instances);
    // The record shares the results' text, of which a run with many failures has a lot.
    own.results?.forEach((result) => {
      this.record.results.put(result);
    });
    this.file = tryTo(`write ${path}`, () => openSync(draft ?? path, "w"));
    try {
      for (const beginning of [...carried, own]) this.begin(beginning);
      if (!draft) return;
      tryTo(`write ${path}`, () => {
        fsyncSync(this.file);
        renameSync(draft, path);
      });
    } catch (error) {
      this.close();
      rmSync(draft ?? path, { force: true });
      throw error;
    }
  }

  append(entry: Entry): void {
    this.nameInstancesUpTo(Number.POSITIVE_INFINITY);
    this.writeEntry(entry);
    this.record.apply(entry);
  }

  appendResults(encoded: string): ResultRow[] {
    const rows = JSON.parse(encoded) as ResultRow[];
    this.nameInstancesUpTo(rows.reduce((last, row) => Math.max(last, row[0]), this.named));
    if (rows.length > 0) this.writeResults(encoded);
    this.record.addRows(rows);
    return rows;
  }

  close(): void {
    closeSync(this.file);
  }

  private begin({ start, instances, results }: Beginning): void {
    this.seal.invocation = Math.max(Date.parse(start.startedAt), this.seal.invocation + 1);
    [this.seal.number, this.instances, this.named] = [0, instances, 0];
    for (const type of ["start", "spare"] as const) this.writeEntry({ type, format: formatOf(start), run: start });
    this.nameInstancesUpTo(results ? Number.POSITIVE_INFINITY : 0);
    const line: Result[] = [];
    results?.forEach((result) => {
      if (line.push(result) === ROWS_PER_LINE) this.writeResults(encodeResults(line.splice(0)));
    });
    if (line.length > 0) this.writeResults(encodeResults(line));
  }

  /** The threads do not wait for a long list: each line of results takes at least one more line of it along. */
  private nameInstancesUpTo(last: number): void {
    for (; this.named <= last && this.named < this.instances.length; this.named += PATHS_PER_LINE) {
      const paths = this.instances.slice(this.named, this.named + PATHS_PER_LINE);
      this.writeEntry({ type: "instances", first: this.named, paths });
    }
  }

  private writeEntry(entry: Entry): void {
    this.writeLine(JSON.stringify(entry));
  }

  private writeResults(encoded: string): void {
    this.writeLine(`{"type":"results","rows":${encoded}}`);
  }

  private writeLine(json: string): void {
    const line = sealed(json, this.seal);
    const bytes = this.torn ? Buffer.concat([Buffer.from("\n"), line]) : line;
    this.torn = true;
    tryTo(`write ${this.path}`, () => writeFileSync(this.file, bytes));
    this.torn = false;
    this.seal.number++;
  }
}
