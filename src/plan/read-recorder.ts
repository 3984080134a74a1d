// Puts what an invocation's parts read into its table of files. Only tasks may change such a file. Any other change ends
// the invocation, before a result that rests on the second version is recorded.

import { isWithin } from "../core/common-folder.ts";
import { isFile } from "../core/files.ts";
import type { Reader } from "../core/result.ts";
import { isListing, type Reads, STAMPS, stampOfPath } from "../engine/observing/reads.ts";
import { WriteLog } from "../engine/observing/write-log.ts";
import type { Plan } from "../engine/protocol.ts";
import { FileTable, rangesOf, UNKNOWN } from "../record/file-table.ts";
import type { Assumptions } from "./assumptions.ts";
import { isBuildProduct } from "./cache.ts";
import { FileChanged, FOLDER, type ReadSet, settled, stateOf } from "./read-set.ts";

export class ReadRecorder {
  readonly table = new FileTable();
  /** It changes all the time, and a task that looks through the project comes across it. */
  runFolder: string | undefined;
  /** The builds that tasks run. Their sources are recorded in their place. */
  private readonly products = new Map<string, string>();
  /** What tasks have written, and by which part. It is still an input of other tasks, as a table made once is. */
  private readonly outputs = new Map<string, Reader | undefined>();
  /** Those that changed while a task had them open for reading and writing. */
  private readonly updated = new Set<string>();
  /** Those of the project that a task has read, and then written. */
  private readonly revised = new Set<string>();
  private readonly writes: WriteLog | undefined;
  private readonly planned = new WeakMap<ReadSet, string>();
  private readonly stamps = new Map<string, string>();

  constructor(
    private readonly place: Pick<Plan, "cwd" | "project" | "observer">,
    private readonly assumptions?: Assumptions,
  ) {
    this.writes = place.observer && new WriteLog(place.observer);
  }

  /** Of a build or a module's loading. A later run sees anew what those find in a folder, so no listing is kept. */
  addPlanned(set: ReadSet): string {
    const known = this.planned.get(set) ?? rangesOf(this.add(set, (path) => !isListing(path)));
    this.planned.set(set, known);
    return known;
  }

  /** Before the reads of the same reply. */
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
      if (this.hasChanged(path)) this.table.outputs.add(this.table.numberOf(path) as number);
    }
    this.table.overwritten ??= overwritten;
  }

  /** Of a task. Returns the numbers of its files. One that was not read itself, or may change, keeps its first state. */
  addReads(reads: Reads, reader: Reader): number[] {
    const numbers: number[] = [];
    const isChecked = (path: string, stamp: string): boolean => {
      if (this.runFolder && isWithin(this.runFolder, path)) return false;
      if (this.outputs.has(path)) numbers.push(...this.addOutputRead(path, stamp, reader, reads));
      else if (stamp === STAMPS.copy || this.mayChange(path)) numbers.push(this.table.add(path, this.versionOf(path)));
      else return true;
      return false;
    };
    for (const path of reads.revised ?? []) if (isWithin(this.place.project, path)) this.revised.add(path);
    try {
      const made = (reads.made ?? []).filter((path) => this.table.numberOf(path) !== undefined || isFile(path));
      return this.add(settled(reads, isChecked)).concat(
        numbers,
        made.map((path) => this.table.addOutput(path)),
      );
    } catch (error) {
      if (!(error instanceof FileChanged)) throw error;
      const { path } = error;
      if (this.outputs.has(path) || !this.writes?.hasWritten(path)) throw this.changeOf(path);
      this.addWrites({ written: [path] });
      return this.addReads(reads, reader);
    }
  }

  add({ files, programs }: Pick<ReadSet, "files" | "programs">, isWanted = (_: string): boolean => true): number[] {
    const numbers: number[] = [];
    for (const [path, state] of files) {
      // A shell asks about the folders that it is in or was in.
      const isSurrounding = state === FOLDER && (!isWithin(this.place.project, path) || isWithin(path, this.place.cwd));
      if (isSurrounding || !isWanted(path)) continue;
      const isProduct = isBuildProduct(path);
      if (!isProduct) numbers.push(this.table.add(path, state));
      else if (!this.products.has(path)) this.products.set(path, state);
      if (this.versionOf(path) !== state && !this.mayChange(path)) throw new FileChanged(path);
    }
    for (const number of programs.map((path) => this.table.numberOf(path)))
      if (number !== undefined) this.table.programs.add(number);
    return numbers;
  }

  /** After the last task. Those that have read a file and then written it rest on it as it is now, so a later edit counts. */
  noteEnd(): void {
    for (const path of this.revised) if (isFile(path)) this.table.addVersion(path, stateOf(path));
  }

  isWritten(path: string): boolean {
    return this.outputs.has(path);
  }

  /** The state that this invocation knows the file in, or else the one that it has now. */
  versionOf(path: string): string {
    return this.table.stateOf(path) ?? this.products.get(path) ?? stateOf(path);
  }

  /**
   * For tasks that were not observed again. Whether one of these files has been written since the last call, and so may
   * have been another for a while. It throws where one is another now.
   */
  wereTouched(sets: (string | undefined)[]): boolean {
    const paths = [...this.table.versionsIn(sets).map(([path]) => path), ...this.products.keys()];
    let isTouched = false;
    for (const path of paths.filter((other) => !this.mayChange(other))) {
      const [before, now] = [this.stamps.get(path), stampOfPath(path)];
      this.stamps.set(path, now);
      isTouched ||= before !== undefined && before !== now;
      if (stateOf(path, now) !== this.versionOf(path)) throw new FileChanged(path);
    }
    return isTouched;
  }

  /** For a task that has only read what another one wrote. */
  private addOutputRead(path: string, stamp: string, reader: Reader, { programs }: Reads): number[] {
    // What a solver leaves for its checker belongs to its answer.
    if (isBuildProduct(path) || (reader !== "solver" && reader !== this.outputs.get(path))) return [];
    if (this.updated.has(path) || this.hasChanged(path)) this.requireWriter(path);
    const isStill = stamp.includes(":") && stamp === stampOfPath(path);
    if (!isStill) return isFile(path) ? [this.table.addOutput(path)] : [];
    if (this.hasChanged(path)) this.addWrites({ written: [path] }, this.outputs.get(path));
    if (this.table.inputStateOf(path) === undefined) this.writes?.noteFinished(path);
    const number = this.table.addVersion(path, stateOf(path));
    if (programs.includes(path)) this.table.programs.add(number);
    return [number];
  }

  /** Since tasks have come to rest on it. */
  private hasChanged(path: string): boolean {
    const state = this.table.inputStateOf(path);
    return state !== undefined && state !== stateOf(path);
  }

  /** It throws unless a task was seen to write the file. */
  private requireWriter(path: string): void {
    const { place, writes, assumptions } = this;
    // Tools keep their locks and counters outside the project, and change them through shared memory too.
    const isTools = !isWithin(place.project, path) && writes?.mayHaveWritten(path);
    if (isTools || assumptions?.coversFile(path) || writes?.hasWritten(path)) return;
    // A task that had it open meanwhile may have read either version.
    if (this.updated.has(path)) this.table.addVersion(path, UNKNOWN);
    throw this.changeOf(path);
  }

  private changeOf(path: string): FileChanged {
    return new FileChanged(path, { seesWrites: this.writes?.mayHaveWritten(path) });
  }

  private mayChange(path: string): boolean {
    return this.outputs.has(path) || this.assumptions?.coversFile(path) === true;
  }
}
