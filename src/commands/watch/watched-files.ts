// The files that a watched run depends on: its read sets and its instances. They are polled, since polling works on
// every file system, and also with an editor that saves by renaming.
//
// A round is one resumption of the run. It calls `beginRound`, then `noteRead` as planning reads files, then
// `notePlan`, and lastly `noteEnd`. An error at any point leads to `noteFailure` instead.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../../core/errors.ts";
import { isFile } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { compact } from "../../core/words.ts";
import { isListing, readPathStamp } from "../../engine/observing/reads.ts";
import { isUnobserved } from "../../engine/protocol.ts";
import { isBuildProduct } from "../../plan/cache.ts";
import { newTrace } from "../../plan/compile.ts";
import type { Discovery } from "../../plan/discover/discover.ts";
import { isCode } from "../../plan/languages.ts";
import { filesNamedByCommands } from "../../plan/programs.ts";
import { findProjectFile } from "../../plan/project-file.ts";
import { listTree } from "../../plan/project-tree.ts";
import { currentFileState, FOLDER_STATE, type ReadSet, snapshotReadSet } from "../../plan/read-set.ts";
import { mayBeBatchFile, type Workload } from "../../plan/workload.ts";
import { FileTable, sha256FromState, WHOLE_TREE } from "../../record/file-table.ts";

/** For each path, a text that changes when the file or folder does: its state, its stamp or its listing. */
type PathStates = Map<string, string | undefined>;

const firstDifference = (before: PathStates, now: PathStates): string | undefined =>
  [...before.keys(), ...now.keys()].find((path) => before.get(path) !== now.get(path));

const folderListing = (folder: string): string =>
  `${attempt(() => readdirSync(folder).filter((name) => !name.startsWith(".")))}`;

/** Stamps the instances, their reference answers and companions, and the tables of `--best` and `--features`. */
function stampInputs(workload: Workload, { instances, references }: Discovery): PathStates {
  const { plan, request, itemFor } = workload;
  const companions = workload.instances.flatMap((_, instance) =>
    (itemFor(instance).companions ?? []).map(({ source }) => `${source}`),
  );
  const paths = [...instances, ...references.values(), ...companions, ...compact(request.best, request.features)].map(
    (path) => resolve(plan.cwd, path),
  );
  return new Map(paths.map((path) => [path, readPathStamp(path)]));
}

export class WatchedFiles {
  /** The files that planning and the tasks have read, each with its state at that time. A change ends the round. */
  private files: PathStates = new Map();
  /** The files that this round's planning has read. `listed` has the folders that it has searched. */
  private planned: PathStates = new Map();
  private listed: string[] = [];
  /** Folders in which a new file starts a round: those that a failed build searched, or all without the observer. */
  private folders: PathStates = new Map();
  /** The stamps of the instances, and of the files that go with them. */
  private inputs: PathStates = new Map();
  private workload: Workload | undefined;
  private project = process.cwd();

  /** The number of files that the user is told of. It leaves out missing files, and reads outside the project. */
  get size(): number {
    const inProject = [...this.files].filter(([path, state]) => sha256FromState(state) && isWithin(this.project, path));
    return inProject.length + this.inputs.size;
  }

  /** Takes the files' present states, so that only later changes count. `paths` are the command's operands. */
  beginRound(paths: string[]): void {
    const named = paths.length > 0 ? paths : compact(findProjectFile());
    const batchFiles = named.filter((path) => mayBeBatchFile(path) && isFile(path)).map((path) => resolve(path));
    this.files = snapshotReadSet([...this.files.keys()]).files;
    this.planned = snapshotReadSet(batchFiles).files;
    this.listed = [];
    this.folders = new Map();
  }

  readonly noteRead = ({ files, listed }: Pick<ReadSet, "files" | "listed">): void => {
    // A build that looks through the project comes across the run folder, which changes in every round.
    const { runFolder } = this.workload?.recorder ?? {};
    for (const [path, state] of files)
      if (state !== FOLDER_STATE && !(runFolder && isWithin(runFolder, path))) this.planned.set(path, state);
    this.listed.push(...listed);
  };

  /**
   * A task that hangs never reports what it read, and yet an edit must end it. So besides what planning read, this
   * watches the code that tasks read in earlier rounds, and the code that their commands name.
   */
  notePlan(workload: Workload): void {
    const { plan, variants } = workload;
    const named = filesNamedByCommands(plan, variants);
    const code = [...this.files.keys(), ...named].filter((path) => isCode(path) && !isBuildProduct(path));
    // A compiler that lists a folder to find one file does not depend on the other names there. A `--build` may.
    const built = [...this.planned].filter(([path]) => !isListing(path) || workload.request.build !== undefined);
    this.files = new Map([...snapshotReadSet(code).files, ...built]);
    this.inputs = stampInputs(workload, { ...workload, instances: workload.wholeSet });
    this.workload = workload;
    this.project = plan.project;
  }

  /** Watches what the tasks have read. An unfinished round has not shown all reads, so the earlier files stay too. */
  async noteEnd(isFinished: boolean): Promise<void> {
    const { files, outputs } = this.workload?.recorder.table ?? new FileTable();
    if (isFinished) this.files = new Map([...this.files].filter(([path]) => this.planned.has(path)));
    // A gap in the table is skipped, like the entry that stands for the whole tree.
    for (const [number, [path, state] = WHOLE_TREE] of files.entries()) {
      if (outputs.has(number)) this.files.delete(path);
      else if (path !== WHOLE_TREE[0]) this.files.set(path, state);
    }
    await this.watchTreeIfUnobserved();
  }

  /** Watches whatever may mend the error: the earlier files, what planning read, and the folders that it searched. */
  async noteFailure(): Promise<void> {
    this.files = new Map([...snapshotReadSet([...this.files.keys()]).files, ...this.planned]);
    this.folders = new Map(
      this.listed.filter((path) => isWithin(this.project, path)).map((path) => [path, folderListing(path)]),
    );
    this.inputs = this.restampInputs();
    await this.watchTreeIfUnobserved();
  }

  /** Returns a changed file among those read in the project. They are few, so this can be called often. */
  findChangedCode(): string | undefined {
    return this.findChangedFile((path) => isWithin(this.project, path));
  }

  /** Returns any other changed path. This is slow, since it searches for the instances again. */
  findChangedData(): string | undefined {
    return (
      firstDifference(this.inputs, this.restampInputs()) ??
      this.findChangedFile((path) => !isWithin(this.project, path)) ??
      [...this.folders].find(([path, names]) => folderListing(path) !== names)?.[0]
    );
  }

  /**
   * Without the observer, any file under the working directory may have been read. Code keeps its recorded state. Other
   * files get their present state, so that what the tasks wrote starts no new round.
   */
  private async watchTreeIfUnobserved(): Promise<void> {
    const { workload } = this;
    const areReadsKnown = workload ? !isUnobserved(workload) : (await newTrace()).observer;
    if (areReadsKnown) return;
    const { files, folders } = listTree([process.cwd()]);
    const now = snapshotReadSet([...this.files.keys(), ...files]).files;
    this.files = new Map([...now, ...[...this.files].filter(([path]) => isCode(path))]);
    this.folders = new Map(folders.map((path) => [path, folderListing(path)]));
  }

  private restampInputs(): PathStates {
    const { workload } = this;
    return (workload && attempt(() => stampInputs(workload, workload.discoverAgain()))) ?? new Map();
  }

  private findChangedFile(isWanted: (path: string) => boolean): string | undefined {
    for (const [path, state] of this.files) if (isWanted(path) && currentFileState(path) !== state) return path;
    return undefined;
  }
}
