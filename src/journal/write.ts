import { existsSync, fsyncSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { tryTo } from "../core/errors.ts";
import { columnsOver, packResults, type ResultBatch, toStored } from "../core/result-columns.ts";
import type { Entry } from "../record/entries.ts";
import type { FileNews } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import { FORMAT_VERSION, JOURNAL_FILE, type Line } from "./format.ts";
import { Draft } from "./output-files.ts";
import { sealed } from "./seal.ts";

const PATHS_PER_LINE = 2000;
const ROWS_PER_LINE = 1000;

/**
 * Writes an invocation to a folder's journal. Nothing is buffered, so a killed process loses no finished line. An
 * earlier journal is replaced in one step, once the new one holds all that is still of use.
 */
export class Journal {
  private readonly draft: Draft;
  private readonly seal = { invocation: 0, number: 0 };
  private instances: string[] = [];
  private project = "";
  private newFiles = (): FileNews | undefined => undefined;
  /** How many of them the file names. */
  private named = 0;
  /** Whether the file ends in a line that a full disk cut short. */
  private torn = false;

  /** The last of the records is the one that goes on. */
  constructor(folder: string, records: RunRecord[]) {
    const path = join(folder, JOURNAL_FILE);
    const isFirst = !existsSync(path);
    this.draft = new Draft(path);
    try {
      for (const record of records) this.begin(record);
      if (!isFirst) tryTo(`write ${path}`, () => fsyncSync(this.draft.file));
      this.draft.publish();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The files that have joined the record's table go first, since the entry may name them. */
  append(entry: Entry): void {
    this.writeNewFiles();
    if (entry.type === "results") this.writeResults(entry);
    else if (entry.type === "files") this.writeFiles(entry);
    else {
      this.nameInstancesUpTo(Number.POSITIVE_INFINITY);
      this.write(entry);
    }
  }

  close(): void {
    this.draft.close();
  }

  private begin({ start: run, variants, instances, results, files }: RunRecord): void {
    this.seal.invocation = Math.max(Date.parse(run.startedAt), this.seal.invocation + 1);
    [this.seal.number, this.instances, this.named] = [0, instances, 0];
    for (const type of ["start", "spare"] as const) this.write({ type, format: FORMAT_VERSION, run, variants });
    [this.project, this.newFiles] = [run.plan.project, files.reader()];
    this.writeNewFiles();
    this.nameInstancesUpTo(run.resumed ? Number.POSITIVE_INFINITY : 0);
    for (let first = 0; first < results.size; first += ROWS_PER_LINE) {
      const rows = results.order.slice(first, first + ROWS_PER_LINE);
      this.writeResults(packResults(rows.map((row) => results.read(row))));
    }
  }

  private writeNewFiles(): void {
    const news = this.newFiles();
    if (news) this.writeFiles(news);
  }

  private writeFiles(news: FileNews): void {
    const stored = (path: string): string => (isWithin(this.project, path) ? relative(this.project, path) : path);
    this.write({ type: "files", ...news, files: news.files.map(([path, state]) => [stored(path), state]) });
  }

  private writeResults(batch: ResultBatch): void {
    if (this.named < this.instances.length)
      this.nameInstancesUpTo(Math.max(this.named, columnsOver(batch.cells).instance.toSorted().at(-1) ?? 0));
    const { cells, ...others } = toStored(batch);
    // Base64 needs no escapes, and looking for them would double the cost of the line.
    this.writeJson(`{"type":"results","cells":"${cells}",${JSON.stringify(others).slice(1)}`);
  }

  /** The threads do not wait for a long list: each line of results takes at least one more line of it along. */
  private nameInstancesUpTo(last: number): void {
    while (this.named <= last && this.named < this.instances.length) {
      const paths = this.instances.slice(this.named, this.named + PATHS_PER_LINE);
      this.write({ type: "instances", first: this.named, paths });
      this.named += paths.length;
    }
  }

  private write(line: Line): void {
    this.writeJson(JSON.stringify(line));
  }

  private writeJson(json: string): void {
    const line = sealed(json, this.seal);
    const bytes = this.torn ? Buffer.concat([Buffer.from("\n"), line]) : line;
    this.torn = true;
    this.draft.add(bytes);
    this.torn = false;
    this.seal.number++;
  }
}
