// Puts what an invocation's parts read into its table of files. Only tasks may change a file in that table. Any other
// change throws `FileChanged`, which ends the invocation before a result that depends on the new version is recorded.

import { isFile } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";
import type { Reader } from "../core/result.ts";
import { isListing, type Reads, readPathStamp, STAMPS } from "../engine/observing/reads.ts";
import { WriteLog } from "../engine/observing/write-log.ts";
import type { Plan } from "../engine/protocol.ts";
import { encodeRanges, FileTable, UNKNOWN_STATE } from "../record/file-table.ts";
import type { Assumptions } from "./assumptions.ts";
import { isBuildProduct } from "./cache.ts";
import { currentFileState, FileChanged, FOLDER_STATE, type ReadSet, resolveReads } from "./read-set.ts";

export class ReadRecorder {
  readonly table = new FileTable();
  /** Reads in the run folder are ignored: it changes all the time, and a task that walks the project finds it. */
  runFolder: string | undefined;
  /** The state of each build product that tasks run. The table has their sources in their place. */
  private readonly products = new Map<string, string>();
  /** The files that tasks wrote, each with the part that wrote it. Other tasks may read them, as with a table. */
  private readonly outputs = new Map<string, Reader | undefined>();
  /** The files that changed while a task had them open for reading and writing. */
  private readonly updated = new Set<string>();
  /** The files of the project that a task has read and then written. */
  private readonly revised = new Set<string>();
  private readonly writes: WriteLog | undefined;
  /** The result of `addPlanned` for each set, since the variants of a solver share one. */
  private readonly planned = new WeakMap<ReadSet, string>();
  /** The stamps at the last call of `wereTouched`. */
  private readonly stamps = new Map<string, string>();

  constructor(
    private readonly place: Pick<Plan, "cwd" | "project" | "observer">,
    private readonly assumptions?: Assumptions,
  ) {
    this.writes = place.observer && new WriteLog(place.observer);
  }

  /** Adds what a build or a module's loading read. Listings are left out, since a later run makes them anew. */
  addPlanned(set: ReadSet): string {
    const known = this.planned.get(set) ?? encodeRanges(this.add(set, (path) => !isListing(path)));
    this.planned.set(set, known);
    return known;
  }

  /** Notes what a task wrote. Call this before `addReads` for the same reply. */
  addWrites(
    { written, updated = [], overwritten }: Pick<Reads, "written" | "updated" | "overwritten">,
    writer?: Reader,
  ): void {
    for (const path of updated) {
      this.updated.add(path);
      if (this.hasChanged(path)) this.requireWriter(path);
    }
    for (const path of written) {
      this.outputs.set(path, writer);
      if (this.hasChanged(path)) this.table.outputs.add(this.table.fileNumber(path) as number);
    }
    this.table.overwritten ??= overwritten;
  }

  /**
   * Adds what a task read, and returns the files' numbers. A file that may change, or of which only a copy was read,
   * keeps the first state that was recorded.
   */
  addReads(reads: Reads, reader: Reader): number[] {
    const numbers: number[] = [];
    /** Whether `resolveReads` is to check the file's stamp. Files that need no check are recorded here. */
    const isChecked = (path: string, stamp: string): boolean => {
      if (this.runFolder && isWithin(this.runFolder, path)) return false;
      if (this.outputs.has(path)) numbers.push(...this.addOutputRead(path, stamp, reader, reads));
      else if (stamp === STAMPS.copy || this.mayChange(path))
        numbers.push(this.table.add(path, this.recordedState(path)));
      else return true;
      return false;
    };
    for (const path of reads.revised ?? []) if (isWithin(this.place.project, path)) this.revised.add(path);
    try {
      const made = (reads.made ?? []).filter((path) => this.table.fileNumber(path) !== undefined || isFile(path));
      return this.add(resolveReads(reads, isChecked)).concat(
        numbers,
        made.map((path) => this.table.addOutput(path)),
      );
    } catch (error) {
      if (!(error instanceof FileChanged)) throw error;
      const { path } = error;
      if (this.outputs.has(path) || !this.writes?.hasWritten(path)) throw this.changeError(path);
      this.addWrites({ written: [path] });
      return this.addReads(reads, reader);
    }
  }

  /** Adds files to the table, and returns their numbers. Throws if the table has one in another state. */
  add({ files, programs }: Pick<ReadSet, "files" | "programs">, isWanted = (_: string): boolean => true): number[] {
    const numbers: number[] = [];
    for (const [path, state] of files) {
      // A shell asks about the folders that it is in or was in, so those are left out.
      const isSurrounding =
        state === FOLDER_STATE && (!isWithin(this.place.project, path) || isWithin(path, this.place.cwd));
      if (isSurrounding || !isWanted(path)) continue;
      const isProduct = isBuildProduct(path);
      if (!isProduct) numbers.push(this.table.add(path, state));
      else if (!this.products.has(path)) this.products.set(path, state);
      if (this.recordedState(path) !== state && !this.mayChange(path)) throw new FileChanged(path);
    }
    for (const number of programs.map((path) => this.table.fileNumber(path)))
      if (number !== undefined) this.table.programs.add(number);
    return numbers;
  }

  /** After the last task, records the state of files that tasks read and then wrote, so a later edit counts. */
  recordFinalStates(): void {
    for (const path of this.revised) if (isFile(path)) this.table.addVersion(path, currentFileState(path));
  }

  isWritten(path: string): boolean {
    return this.outputs.has(path);
  }

  /** The state that this invocation has recorded for the file, or else its present state. */
  recordedState(path: string): string {
    return this.table.recordedState(path) ?? this.products.get(path) ?? currentFileState(path);
  }

  /**
   * For timed repeats, which are not observed. Returns whether a file of these sets was written since the last call,
   * and so may have differed for a while. Throws if one still differs.
   */
  wereTouched(sets: (string | undefined)[]): boolean {
    const paths = [...this.table.versionsIn(sets).map(([path]) => path), ...this.products.keys()];
    let isTouched = false;
    for (const path of paths.filter((file) => !this.mayChange(file))) {
      const before = this.stamps.get(path);
      const now = readPathStamp(path);
      this.stamps.set(path, now);
      isTouched ||= before !== undefined && before !== now;
      if (currentFileState(path, now) !== this.recordedState(path)) throw new FileChanged(path);
    }
    return isTouched;
  }

  /** Records that a task read a file which another task wrote. Returns the file's number, if it counts as an input. */
  private addOutputRead(path: string, stamp: string, reader: Reader, { programs }: Reads): number[] {
    // What a solver leaves for its checker belongs to its answer.
    if (isBuildProduct(path) || (reader !== "solver" && reader !== this.outputs.get(path))) return [];
    if (this.updated.has(path) || this.hasChanged(path)) this.requireWriter(path);
    const isSameVersion = stamp.includes(":") && stamp === readPathStamp(path);
    if (!isSameVersion) return isFile(path) ? [this.table.addOutput(path)] : [];
    if (this.hasChanged(path)) this.addWrites({ written: [path] }, this.outputs.get(path));
    if (this.table.inputState(path) === undefined) this.writes?.noteFinished(path);
    const number = this.table.addVersion(path, currentFileState(path));
    if (programs.includes(path)) this.table.programs.add(number);
    return [number];
  }

  /** Whether the file differs from the version that tasks have read. */
  private hasChanged(path: string): boolean {
    const state = this.table.inputState(path);
    return state !== undefined && state !== currentFileState(path);
  }

  /** Throws unless a task was seen to write the file, or its changes do not count. */
  private requireWriter(path: string): void {
    const { place, writes, assumptions } = this;
    // Tools keep their locks and counters outside the project, and change them through shared memory too.
    const isToolState = !isWithin(place.project, path) && writes?.mayHaveWritten(path);
    if (isToolState || assumptions?.coversFile(path) || writes?.hasWritten(path)) return;
    // A task that had the file open meanwhile may have read either version.
    if (this.updated.has(path)) this.table.addVersion(path, UNKNOWN_STATE);
    throw this.changeError(path);
  }

  private changeError(path: string): FileChanged {
    return new FileChanged(path, { seesWrites: this.writes?.mayHaveWritten(path) });
  }

  private mayChange(path: string): boolean {
    return this.outputs.has(path) || this.assumptions?.coversFile(path) === true;
  }
}
