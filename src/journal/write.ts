import { existsSync, fsyncSync } from "node:fs";
import { join, relative } from "node:path";
import { tryTo } from "../core/errors.ts";
import { isWithin } from "../core/paths.ts";
import { columnsOver, packResults, type ResultBatch, toStored } from "../core/result-columns.ts";
import type { Entry } from "../record/entries.ts";
import type { FileTableUpdate } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import { FORMAT_VERSION, JOURNAL_FILE, type Line, sealLine } from "./format.ts";
import { Draft } from "./output-files.ts";

const PATHS_PER_LINE = 2000;
const ROWS_PER_LINE = 1000;

/**
 * Writes an invocation to a folder's journal. Nothing is buffered, so a killed process loses no finished line. An
 * earlier journal is replaced in one step, once the new journal holds everything that is still of use.
 */
export class Journal {
  private readonly draft: Draft;
  private readonly seal = { invocation: 0, number: 0 };
  private instances: string[] = [];
  private project = "";
  private nextFileUpdate = (): FileTableUpdate | undefined => undefined;
  /** How many of `instances` have been written to the journal. */
  private instancesWritten = 0;
  /** Whether the file ends in a line that a full disk cut short. */
  private isTorn = false;

  /** Writes all the records. The last is the current invocation, to which `append` adds. */
  constructor(folder: string, records: RunRecord[]) {
    const path = join(folder, JOURNAL_FILE);
    const isFirst = !existsSync(path);
    this.draft = new Draft(path);
    try {
      for (const record of records) this.begin(record);
      if (!isFirst) tryTo(`write ${path}`, () => fsyncSync(this.draft.descriptor));
      this.draft.publish();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Writes an entry. New files of the record's table are written first, since the entry may refer to them. */
  append(entry: Entry): void {
    this.writeNewFiles();
    if (entry.type === "results") this.writeResults(entry);
    else if (entry.type === "files") this.writeFiles(entry);
    else {
      this.writeInstancesUpTo(Number.POSITIVE_INFINITY);
      this.write(entry);
    }
  }

  close(): void {
    this.draft.close();
  }

  private begin({ start: run, variants, instances, results, files }: RunRecord): void {
    this.seal.invocation = Math.max(Date.parse(run.startedAt), this.seal.invocation + 1);
    this.seal.number = 0;
    this.instances = instances;
    this.instancesWritten = 0;
    for (const type of ["start", "spare"] as const) this.write({ type, format: FORMAT_VERSION, run, variants });
    this.project = run.plan.project;
    this.nextFileUpdate = files.updateReader();
    this.writeNewFiles();
    this.writeInstancesUpTo(run.resumed ? Number.POSITIVE_INFINITY : 0);
    for (let first = 0; first < results.size; first += ROWS_PER_LINE) {
      const rows = results.sortedRows.slice(first, first + ROWS_PER_LINE);
      this.writeResults(packResults(rows.map((row) => results.read(row))));
    }
  }

  private writeNewFiles(): void {
    const update = this.nextFileUpdate();
    if (update) this.writeFiles(update);
  }

  private writeFiles(update: FileTableUpdate): void {
    const storedPath = (path: string): string => (isWithin(this.project, path) ? relative(this.project, path) : path);
    this.write({ type: "files", ...update, files: update.files.map(([path, state]) => [storedPath(path), state]) });
  }

  private writeResults(batch: ResultBatch): void {
    if (this.instancesWritten < this.instances.length)
      this.writeInstancesUpTo(
        Math.max(this.instancesWritten, columnsOver(batch.cells).instance.toSorted().at(-1) ?? 0),
      );
    const { cells, ...otherFields } = toStored(batch);
    // Base64 needs no escapes, and looking for them would double the cost of the line.
    this.writeJson(`{"type":"results","cells":"${cells}",${JSON.stringify(otherFields).slice(1)}`);
  }

  /**
   * Writes the paths of instances up to the index `last`. A long list is written piecemeal so that the threads need not
   * wait for it: each line of results brings at least one more line of paths.
   */
  private writeInstancesUpTo(last: number): void {
    while (this.instancesWritten <= last && this.instancesWritten < this.instances.length) {
      const paths = this.instances.slice(this.instancesWritten, this.instancesWritten + PATHS_PER_LINE);
      this.write({ type: "instances", first: this.instancesWritten, paths });
      this.instancesWritten += paths.length;
    }
  }

  private write(line: Line): void {
    this.writeJson(JSON.stringify(line));
  }

  private writeJson(json: string): void {
    const line = sealLine(json, this.seal);
    const bytes = this.isTorn ? Buffer.concat([Buffer.from("\n"), line]) : line;
    this.isTorn = true;
    this.draft.add(bytes);
    this.isTorn = false;
    this.seal.number++;
  }
}
