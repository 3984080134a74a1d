// The files that a watched run rests on. They are looked at in turns, which needs nothing of the file system, and to which
// an editor that saves by renaming is like any other.
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../../core/errors.ts";
import { isFile, nearest, statOf } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import { oracleOf } from "../../engine/protocol.ts";
import { buildSourcesOf } from "../../plan/build-sources.ts";
import type { Discovery } from "../../plan/discover/discover.ts";
import { changeStampOf, digestFile } from "../../plan/fingerprint.ts";
import { codeNamedIn, isBuildFile, isNamedAsCode, sourcesOf } from "../../plan/sources.ts";
import { mayBeBatchFile, type Workload } from "../../plan/workload.ts";

const contentOf = (path: string): string | undefined => attempt(() => digestFile(path));

const NEAR_DEPTH = 3;

const stamped = (paths: string[]): Map<string, string> => new Map(paths.map((path) => [path, changeStampOf(path)]));

const firstDifference = (before: Map<string, string>, now: Map<string, string>): string | undefined =>
  [...before.keys(), ...now.keys()].find((path) => before.get(path) !== now.get(path));

const stampsOf = (cwd: string, { instances, references }: Discovery): Map<string, string> =>
  stamped([...instances, ...references.values()].map((path) => resolve(cwd, path)));

function codeBelow(folder: string, depth: number): string[] {
  return (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^(\.|node_modules$)/.test(entry.name)) return [];
    if (entry.isDirectory()) return depth > 0 ? codeBelow(path, depth - 1) : [];
    return isNamedAsCode(path) || isBuildFile(path) ? path : [];
  });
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
  const settings = parts.flatMap((part) =>
    part && "path" in part ? (nearest("tsconfig.json", dirname(part.path)) ?? []) : [],
  );
  return [...named, ...settings, ...beside, request.best ?? ""].map((path) => resolve(plan.cwd, path)).filter(isFile);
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
  /** Data that has changed during a round. The first time may be an edit, and from then on it is taken for output. */
  private readonly written = new Set<string>();
  /** After a failed build, all code that lies near, since a new file may mend it. */
  private near: Map<string, string> | undefined;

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
    this.buildFiles = await buildSourcesOf(request);
    this.noteCode(this.buildFiles);
    return this.buildFiles.length > 0;
  }

  notePlan(workload: Workload): void {
    const kept = new Set(this.buildFiles);
    this.code = new Map([...this.code].filter(([path]) => kept.has(path) || mayBeBatchFile(path)));
    for (const { path, digest } of workload.sources ?? []) this.code.set(path, { stamp: "", content: digest });
    [this.workload, this.instances] = [workload, stampsOf(workload.plan.cwd, workload)];
    this.data = stamped(dataOf(workload));
  }

  noteEnd(): void {
    this.near = undefined;
    for (const [path, stamp] of this.data) {
      if (this.written.has(path)) this.data.set(path, changeStampOf(path));
      else if (changeStampOf(path) !== stamp) this.written.add(path);
    }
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
    this.data = stamped([...this.data.keys()]);
    this.near = this.codeNear();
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
    const { workload, instances, data, near } = this;
    const now =
      (workload && attempt(() => stampsOf(workload.plan.cwd, workload.discoverAgain()))) ?? new Map<string, string>();
    return (
      firstDifference(instances, now) ??
      [...data].find(([path, stamp]) => changeStampOf(path) !== stamp)?.[0] ??
      (near && firstDifference(near, this.codeNear()))
    );
  }

  private codeNear(): Map<string, string> {
    const folders = new Set([...this.code.keys()].map(dirname));
    return stamped([...folders].flatMap((folder) => codeBelow(folder, NEAR_DEPTH)));
  }

  private noteCode(paths: string[]): void {
    for (const path of paths) this.code.set(path, { stamp: changeStampOf(path), content: contentOf(path) });
  }
}
