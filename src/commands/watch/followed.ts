// The files that a watched run rests on. They are looked at in turns, which needs nothing of the file system, and to which
// an editor that saves by renaming is like any other.
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../../core/errors.ts";
import { isFile, statOf } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import { oracleOf } from "../../engine/protocol.ts";
import type { Discovery } from "../../plan/discover/discover.ts";
import { changeStampOf, digestFile } from "../../plan/fingerprint.ts";
import { Repository } from "../../plan/revisions/repository.ts";
import { codeNamedIn, isNamedAsCode, sourcesOf } from "../../plan/sources.ts";
import { mayBeBatchFile, type Workload } from "../../plan/workload.ts";

const BUILD_FILE = /(^|\/)(GNUm|[Mm])akefile$|CMakeLists\.txt$|\.(mk|cmake|toml|gradle|mod)$|(tsconfig|package)\.json$/;

const contentOf = (path: string): string | undefined => attempt(() => digestFile(path));

function stampsOf(cwd: string, { instances, references }: Discovery): Map<string, string> {
  const paths = [...instances, ...references.values()].map((path) => resolve(cwd, path));
  return new Map(paths.map((path) => [path, changeStampOf(path)]));
}

/** What its commands name, whether that is read or written. */
function dataOf({ plan, variants, request, instances, itemFor }: Workload): string[] {
  const parts = [...variants.filter(({ revision }) => !revision), oracleOf(plan), plan.checker];
  const named = parts.flatMap((part) => [
    ...(part && "command" in part ? part.command.words.slice(1).map((word) => resolve(part.command.cwd, word)) : []),
    ...(part?.namedFiles ?? []).map(({ path }) => path),
  ]);
  const beside = instances.flatMap((_, instance) =>
    (itemFor(instance).companions ?? []).map(({ source }) => `${source}`),
  );
  return [...named, ...beside, request.best ?? ""].map((path) => resolve(plan.cwd, path)).filter(isFile);
}

export class Followed {
  /** Each with its content as it was read. The stamp only spares reading it again. */
  private code = new Map<string, { stamp: string; content: string | undefined }>();
  /** What goes into `--build`, which no plan knows. */
  private buildFiles: string[] = [];
  private request: Request | undefined;
  private workload: Workload | undefined;
  private instances = new Map<string, string>();
  private data = new Map<string, string>();
  /** After a failed build, a new file in one of these may mend it. */
  private folders = new Map<string, string>();

  get size(): number {
    return this.code.size + this.instances.size + this.data.size;
  }

  /** Before each round. From now on, only a later change counts. */
  begin(paths: string[]): void {
    const batchFiles = paths.filter((path) => mayBeBatchFile(path) && isFile(path)).map((path) => resolve(path));
    this.noteCode([...this.code.keys(), ...batchFiles]);
  }

  /** False where the sources of its `--build` cannot be known. */
  async noteRequest(request: Request): Promise<boolean> {
    this.request = request;
    if (request.build === undefined) return true;
    const repository = await Repository.around(request.buildCwd ?? request.cwd).catch(() => undefined);
    const tracked = repository ? (await repository.tracked(["."])).map((path) => join(repository.root, path)) : [];
    this.buildFiles = tracked.filter((path) => isNamedAsCode(path) || BUILD_FILE.test(path));
    this.noteCode(this.buildFiles);
    return this.buildFiles.length > 0;
  }

  notePlan(workload: Workload): void {
    const kept = new Set(this.buildFiles);
    this.code = new Map([...this.code].filter(([path]) => kept.has(path) || mayBeBatchFile(path)));
    for (const { path, digest } of workload.sources ?? []) this.code.set(path, { stamp: "", content: digest });
    [this.workload, this.instances] = [workload, stampsOf(workload.plan.cwd, workload)];
  }

  /** A solver may write these, so only what happens after the round counts. */
  noteEnd(): void {
    this.folders.clear();
    this.data = new Map((this.workload ? dataOf(this.workload) : []).map((path) => [path, changeStampOf(path)]));
  }

  /** What broke may be a file that no plan has had yet, or one that is still missing. */
  async noteFailure(since: number): Promise<void> {
    const { cwd = ".", solvers = [], problem, checker, oracle, build } = this.request ?? {};
    const lines = solvers.map((own) => (typeof own === "string" ? own : "cmd" in own ? own.cmd : own.solver));
    const folders = [cwd, ...solvers.flatMap((own) => (typeof own === "object" && "cwd" in own && own.cwd) || [])];
    const entries = [
      ...[...lines, problem ?? ""].map((name) => resolve(cwd, name)).filter(isFile),
      ...codeNamedIn([...lines, checker, oracle].join(" "), folders),
    ];
    const sources = await Promise.all(entries.map((entry) => sourcesOf(entry).catch(() => [])));
    const fresh = sources.flat().filter((path) => !this.code.has(path));
    // Without a build, nothing but an edit can have touched a file since the round began.
    const isUnread = (path: string): boolean => build === undefined && (statOf(path)?.ctimeMs ?? 0) > since;
    this.noteCode(
      build === undefined ? fresh : [...this.code.keys(), ...fresh].filter((path) => !this.buildFiles.includes(path)),
    );
    for (const path of fresh.filter(isUnread)) this.code.set(path, { stamp: "", content: "" });
    this.noteEnd();
    const near = [...new Set([...this.code.keys()].map(dirname))].flatMap((folder) => [folder, ...foldersIn(folder)]);
    this.folders = new Map(near.map((folder) => [folder, codeIn(folder)]));
    const found = attempt(() => this.workload?.discoverAgain());
    this.instances = found ? stampsOf(cwd, found) : new Map();
  }

  changedCode(): string | undefined {
    for (const [path, known] of this.code) {
      const stamp = changeStampOf(path);
      if (stamp !== known.stamp && contentOf(path) !== known.content) return path;
      known.stamp = stamp;
    }
    return undefined;
  }

  /** This takes as long as finding the instances did. */
  changedData(): string | undefined {
    const { workload, instances, data, folders } = this;
    const now =
      (workload && attempt(() => stampsOf(workload.plan.cwd, workload.discoverAgain()))) ?? new Map<string, string>();
    return (
      [...instances.keys(), ...now.keys()].find((path) => instances.get(path) !== now.get(path)) ??
      [...data].find(([path, stamp]) => changeStampOf(path) !== stamp)?.[0] ??
      [...folders].find(([folder, stamps]) => codeIn(folder) !== stamps)?.[0]
    );
  }

  private noteCode(paths: string[]): void {
    for (const path of paths) this.code.set(path, { stamp: changeStampOf(path), content: contentOf(path) });
  }
}

const namesIn = (folder: string): string[] =>
  (attempt(() => readdirSync(folder)) ?? []).filter((name) => !/^(\.|node_modules$)/.test(name));

const foldersIn = (folder: string): string[] =>
  namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isDirectory());

const codeIn = (folder: string): string =>
  namesIn(folder)
    .filter(isNamedAsCode)
    .map((name) => `${name} ${changeStampOf(join(folder, name))}`)
    .join();
