// Puts what an invocation's parts read into its table of files. The table has one version of each file, so a second
// version ends the invocation, before any result that rests on it is recorded.

import { isWithin } from "../core/common-folder.ts";
import type { Reader } from "../core/result.ts";
import { writtenByTasks } from "../engine/observing/observed.ts";
import { isListing, type Reads, STAMPS, stampOfPath } from "../engine/observing/reads.ts";
import type { Plan } from "../engine/protocol.ts";
import { FileTable, rangesOf } from "../record/file-table.ts";
import type { Assumptions } from "./assumptions.ts";
import { isBuildProduct } from "./cache.ts";
import { FileChanged, FOLDER, type ReadSet, settled, stateOf } from "./read-set.ts";

export class ReadRecorder {
  readonly table = new FileTable();
  /** It changes all the time, and a task that looks through the project comes across it. */
  runFolder: string | undefined;
  /** The builds that tasks run. Their sources are recorded in their place. */
  private readonly products = new Map<string, string>();
  /** What tasks have written may change under the run. It is still an input of the others, as a table made once is. */
  private readonly outputs = new Set<string>();
  /** The files whose change has ended a try before this one. */
  changedBefore = new Set<string>();
  private readonly planned = new WeakMap<ReadSet, string>();
  private readonly stamps = new Map<string, string>();

  constructor(
    private readonly place: Pick<Plan, "cwd" | "project" | "observer">,
    private readonly assumptions?: Assumptions,
  ) {}

  /** Of a build or a module's loading. A later run sees anew what those find in a folder, so no listing is kept. */
  addPlanned(set: ReadSet): string {
    const known = this.planned.get(set) ?? rangesOf(this.add(set, (path) => !isListing(path)));
    this.planned.set(set, known);
    return known;
  }

  /** Before the reads of the same reply. */
  addWrites({ written, updated = [], overwritten }: Pick<Reads, "written" | "updated" | "overwritten">): void {
    // Nothing shows whether the task changed such a file, or the user did. Only a task does so in every try.
    const doubtful = updated.filter(
      (path) => isWithin(this.place.project, path) && !this.changedBefore.has(path) && !this.mayChange(path),
    );
    if (doubtful.some((path) => this.table.stateOf(path) !== undefined)) throw new FileChanged(doubtful);
    for (const path of written) {
      const number = this.table.numberOf(path);
      this.outputs.add(path);
      if (number !== undefined && this.table.stateOf(path) !== stateOf(path)) this.table.outputs.add(number);
    }
    this.table.overwritten ??= overwritten;
  }

  /** Of a task. Returns the numbers of its files. One that was not read itself, or may change, keeps its first state. */
  addReads(reads: Reads, reader: Reader): number[] {
    const numbers: number[] = [];
    const isChecked = (path: string, stamp: string): boolean => {
      if (this.runFolder && isWithin(this.runFolder, path)) return false;
      if (this.outputs.has(path)) {
        const isStill = stamp.includes(":") && stamp === stampOfPath(path) && !isBuildProduct(path);
        // What a solver leaves for its checker belongs to its answer.
        if (isStill && reader === "solver") numbers.push(this.table.addVersion(path, stateOf(path)));
      } else if (stamp === STAMPS.copy || this.mayChange(path))
        numbers.push(this.table.add(path, this.versionOf(path)));
      else return true;
      return false;
    };
    try {
      return this.add(settled(reads, isChecked)).concat(numbers);
    } catch (error) {
      const { observer } = this.place;
      if (!(error instanceof FileChanged && observer && writtenByTasks(observer).includes(error.paths[0]))) throw error;
      this.addWrites({ written: error.paths });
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
      if (this.versionOf(path) !== state && !this.mayChange(path)) throw new FileChanged([path]);
    }
    for (const number of programs.map((path) => this.table.numberOf(path)))
      if (number !== undefined) this.table.programs.add(number);
    return numbers;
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
      if (stateOf(path, now) !== this.versionOf(path)) throw new FileChanged([path]);
    }
    return isTouched;
  }

  private mayChange(path: string): boolean {
    return this.outputs.has(path) || this.assumptions?.coversFile(path) === true;
  }
}
