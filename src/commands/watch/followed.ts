// The files that a watched run rests on: its read sets and its instances. They are looked at in turns, which needs
// nothing of the file system, and to which an editor that saves by renaming is like any other.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../../core/errors.ts";
import { isFile } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { compact } from "../../core/words.ts";
import { isListing, readPathStamp } from "../../engine/observing/reads.ts";
import { isBuildProduct } from "../../plan/cache.ts";
import { newTrace } from "../../plan/compile.ts";
import type { Discovery } from "../../plan/discover/discover.ts";
import { isCode } from "../../plan/languages.ts";
import { filesNamedByCommands } from "../../plan/programs.ts";
import { listTree } from "../../plan/project-tree.ts";
import { currentFileState, FOLDER_STATE, type ReadSet, snapshotReadSet } from "../../plan/read-set.ts";
import { mayBeBatchFile, type Workload } from "../../plan/workload.ts";
import { FileTable, sha256FromState, WHOLE_TREE } from "../../record/file-table.ts";

/** For each path, what it was. */
type Known = Map<string, string | undefined>;

const firstDifference = (before: Known, now: Known): string | undefined =>
  [...before.keys(), ...now.keys()].find((path) => before.get(path) !== now.get(path));

const namesIn = (folder: string): string =>
  `${attempt(() => readdirSync(folder).filter((name) => !name.startsWith(".")))}`;

function stampsOfInputs(workload: Workload, { instances, references }: Discovery): Known {
  const { plan, request, itemFor } = workload;
  const beside = workload.instances.flatMap((_, instance) =>
    (itemFor(instance).companions ?? []).map(({ source }) => `${source}`),
  );
  const paths = [...instances, ...references.values(), ...beside, ...compact(request.best)].map((path) =>
    resolve(plan.cwd, path),
  );
  return new Map(paths.map((path) => [path, readPathStamp(path)]));
}

export class Followed {
  /** Each with its state as it was read. A change to one of these ends a round. */
  private files: Known = new Map();
  /** What this round's planning has read. */
  private planned: Known = new Map();
  private listed: string[] = [];
  /** After a failed build, the names in the folders that it searched, since a new file may mend it. */
  private folders: Known = new Map();
  private inputs: Known = new Map();
  private workload: Workload | undefined;
  private project = process.cwd();

  get size(): number {
    return (
      [...this.files].filter(([path, state]) => sha256FromState(state) && isWithin(this.project, path)).length +
      this.inputs.size
    );
  }

  /** Before each round. From now on, only a later change counts. */
  begin(paths: string[]): void {
    const batchFiles = paths.filter((path) => mayBeBatchFile(path) && isFile(path)).map((path) => resolve(path));
    this.files = snapshotReadSet([...this.files.keys()]).files;
    [this.planned, this.listed, this.folders] = [snapshotReadSet(batchFiles).files, [], new Map()];
  }

  readonly noteRead = ({ files, listed }: Pick<ReadSet, "files" | "listed">): void => {
    // A build that looks through the project comes across the run folder, which changes in every round.
    const { runFolder } = this.workload?.recorder ?? {};
    for (const [path, state] of files)
      if (state !== FOLDER_STATE && !(runFolder && isWithin(runFolder, path))) this.planned.set(path, state);
    this.listed.push(...listed);
  };

  /** What the tasks read before, and the code that their commands name, must be able to end a task that hangs. */
  notePlan(workload: Workload): void {
    const { plan, variants } = workload;
    const named = filesNamedByCommands(plan, variants);
    const code = [...this.files.keys(), ...named].filter((path) => isCode(path) && !isBuildProduct(path));
    // A compiler that finds one file by listing a folder does not rest on the others.
    const built = [...this.planned].filter(([path]) => !isListing(path) || workload.request.build !== undefined);
    this.files = new Map([...snapshotReadSet(code).files, ...built]);
    [this.workload, this.project, this.inputs] = [workload, plan.project, stampsOfInputs(workload, workload)];
  }

  /** A round that was cut short has not shown all that is read, so what was followed stays. */
  async noteEnd(isFinished: boolean): Promise<void> {
    const { files, outputs } = this.workload?.recorder.table ?? new FileTable();
    if (isFinished) this.files = new Map([...this.files].filter(([path]) => this.planned.has(path)));
    for (const [number, [path, state] = WHOLE_TREE] of files.entries()) {
      if (outputs.has(number)) this.files.delete(path);
      else if (path !== WHOLE_TREE[0]) this.files.set(path, state);
    }
    await this.noteUnobserved();
  }

  async noteFailure(): Promise<void> {
    this.files = new Map([...snapshotReadSet([...this.files.keys()]).files, ...this.planned]);
    this.folders = new Map(
      this.listed.filter((path) => isWithin(this.project, path)).map((path) => [path, namesIn(path)]),
    );
    this.inputs = this.inputsNow();
    await this.noteUnobserved();
  }

  /** Among the project's own files, which are few. */
  changedCode(): string | undefined {
    return this.changedFile((path) => isWithin(this.project, path));
  }

  /** This takes as long as finding the instances did. */
  changedData(): string | undefined {
    return (
      firstDifference(this.inputs, this.inputsNow()) ??
      this.changedFile((path) => !isWithin(this.project, path)) ??
      [...this.folders].find(([path, names]) => namesIn(path) !== names)?.[0]
    );
  }

  /** Then any file counts, as it is now that the tasks have written theirs. */
  private async noteUnobserved(): Promise<void> {
    if (this.workload ? this.workload.plan.observer || !this.workload.projectTree : (await newTrace()).observer) return;
    const { files, folders } = listTree([process.cwd()]);
    const now = snapshotReadSet([...this.files.keys(), ...files]).files;
    this.files = new Map([...now, ...[...this.files].filter(([path]) => isCode(path))]);
    this.folders = new Map(folders.map((path) => [path, namesIn(path)]));
  }

  private inputsNow(): Known {
    const { workload } = this;
    return (workload && attempt(() => stampsOfInputs(workload, workload.discoverAgain()))) ?? new Map();
  }

  private changedFile(isWanted: (path: string) => boolean): string | undefined {
    for (const [path, state] of this.files) if (isWanted(path) && currentFileState(path) !== state) return path;
    return undefined;
  }
}
