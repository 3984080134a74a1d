// Finds whether an earlier result's solver or one of its judges has changed: in its command, in the environment
// variables that it inherits, or in the files that it read.

import { hostname } from "node:os";
import { isFile } from "../../core/files.ts";
import { getOrAdd, without } from "../../core/lists.ts";
import { enclosingCopy, isWithin, mentionsCopy, originalPath } from "../../core/paths.ts";
import { type Notes, READERS, type Reader, type Result } from "../../core/result.ts";
import { compact } from "../../core/words.ts";
import {
  type Command,
  type Fingerprinted,
  hasCode,
  oracleSpec,
  ownFilePredicate,
  type Plan,
  programDigest,
  type Revision,
} from "../../engine/protocol.ts";
import { changedVariables, isIgnoredVariable } from "../../plan/environment.ts";
import { describeReadPath } from "../../plan/read-set.ts";
import type { Workload } from "../../plan/workload.ts";
import { encodeRanges, type FileVersion, sha256FromState, WHOLE_TREE } from "../../record/file-table.ts";
import type { RunRecord } from "../../record/record.ts";
import { treeLister } from "../task-reads.ts";
import type { Origin } from "./history.ts";

/** For each part that has changed, the reason. */
export type ChangedParts = Partial<Record<Reader, string>>;

type Part = (Fingerprinted & { command?: Command; revision?: Revision }) | undefined;

/** Either the name of what has changed, which is empty for the command, or the read set in the new run's numbers. */
type Finding = { changed: string } | { changed?: undefined; set: string };

const partsFor = (plan: Plan, solver: Part): Record<Reader, Part> => ({
  solver,
  checker: plan.checker,
  interactor: plan.interactor,
  oracle: oracleSpec(plan),
  problem: plan.problem,
});

/** The copy of the working tree that a part is in, or empty. Another run may have the same side's copy elsewhere. */
const partCopyFolder = (part: Part): string => enclosingCopy(part?.source) ?? enclosingCopy(part?.command?.cwd) ?? "";

/** A command in a copy has each inherited variable that leads into the working tree, even one that does not count. */
const countedEnv = (env: Command["env"] = {}): [string, string][] =>
  Object.entries(env).filter(([name, value]) => !(isIgnoredVariable(name) && mentionsCopy(value)));

/** Everything that decides what a part runs, except the contents of files. A built-in has only its fingerprint. */
const commandKey = (part: Part): string =>
  JSON.stringify([
    part?.asked ?? part?.fingerprint,
    part?.command?.cwd,
    countedEnv(part?.command?.env),
    part?.revision?.commit,
  ]);

/** Whether both values are known and differ. A stored run may lack either. */
const knownToDiffer = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && a !== b;

/**
 * Whether a shard's task ran on another machine, whose system files say nothing about this one's. `host` is in the notes
 * of a merged result. A run on remote workers has hosts too, but it has no environment, and its own machine's files.
 */
function ranElsewhere({ start }: RunRecord, host: string | undefined): boolean {
  const shardHost = start.shard ? (host ?? start.machine.host) : start.environment && host;
  return shardHost !== undefined && shardHost !== hostname();
}

export class PartComparison {
  private readonly findings = new Map<RunRecord, Map<string, Finding>>();
  private readonly variables = new Map<RunRecord, string[]>();
  private readonly states = new Map([WHOLE_TREE]);
  private tree: string[] | undefined;

  constructor(
    private readonly workload: Workload,
    private readonly folder: string,
  ) {}

  /** Returns the parts that have changed, and the result's read sets for the other parts, in the new run's numbers. */
  compare(
    { variant, notes }: Result,
    origin: Pick<Origin, "record" | "variant">,
  ): { changes: ChangedParts; read: Notes["read"] } {
    const { record } = origin;
    const before = partsFor(record.plan, origin.variant);
    const now = partsFor(this.workload.plan, this.workload.variants[variant]);
    const known = getOrAdd(this.findings, record, () => new Map());
    const changes: ChangedParts = {};
    const isElsewhere = ranElsewhere(record, notes?.host);
    let read: Notes["read"];
    for (const reader of READERS) {
      const set = notes?.read?.[reader];
      const finding: Finding = getOrAdd(known, `${reader === "solver" ? variant : reader} ${set} ${isElsewhere}`, () =>
        this.comparePart(record, [before[reader], now[reader]], set, isElsewhere),
      );
      if (finding.changed !== undefined) changes[reader] = compact(`${reader} changed`, finding.changed).join(": ");
      else if (finding.set !== "") read = { ...read, [reader]: finding.set };
    }
    return { changes, read };
  }

  private comparePart(record: RunRecord, [old, now]: Part[], set: string | undefined, isElsewhere: boolean): Finding {
    const relocate = (text: string): string =>
      partCopyFolder(old) && partCopyFolder(now) ? text.split(partCopyFolder(old)).join(partCopyFolder(now)) : text;
    if (relocate(commandKey(old)) !== commandKey(now)) return { changed: "" };
    if (!old || !now || !hasCode(now)) return { set: "" };
    const { plan, recorder, assumptions } = this.workload;
    const variable = this.variablesChangedSince(record).find((name) => !Object.hasOwn(now.command?.env ?? {}, name));
    if (variable !== undefined) return { changed: `$${variable}` };
    // A module has no command to hold its working directory, but its tasks may have opened files relative to it.
    if (set && record.plan.cwd !== plan.cwd && !now.command) return { changed: "its working directory" };
    // A module may open its log while it loads, and write to it only in its tasks.
    const isInput = ([path]: FileVersion): boolean => !record.files.isOutput(path);
    const planned = new Map(recorder.table.versionsIn(now.read).filter(isInput));
    // Outside the project, only files that today's build also read count, since a compiler's cache comes and goes.
    const stillCounts = ([path]: FileVersion): boolean =>
      !plan.observer || isWithin(plan.project, originalPath(path)) || planned.has(path);
    const inputsIn = (readSet: string | undefined): FileVersion[] =>
      record.files.inputsIn(readSet).map(([path, state]) => [relocate(path), relocate(state)]);
    const isOwnFile = ownFilePredicate(plan.project, now);
    const isOwn = ([path]: FileVersion): boolean => !isElsewhere || isOwnFile(path);
    const versions = new Map([...inputsIn(old.read).filter(stillCounts), ...inputsIn(set)].filter(isOwn));
    const differing = this.findChangedFiles(versions, planned);
    const changed = differing.filter((path) => !assumptions.coversFile(originalPath(path)));
    const inProject = changed.filter((path) => isWithin(plan.project, originalPath(path)));
    if (changed.length > 0) return { changed: describeReadPath(inProject.find(isFile) ?? inProject[0] ?? changed[0]) };
    if (differing.length === 0 && isElsewhere && knownToDiffer(programDigest(old), programDigest(now)))
      return { changed: "its program" };
    if (differing.length === 0 && knownToDiffer(old.toolVersion, now.toolVersion))
      return { changed: "its compiler or interpreter" };
    if (assumptions.names.length === 0 && knownToDiffer(old.builtDigest, now.builtDigest))
      return { changed: "its build" };
    return { set: this.carryOver(record, without([...versions.keys()], planned.keys())) };
  }

  /** The files whose state has changed, and the files that are new in the build or in the tree. */
  private findChangedFiles(versions: Map<string, string>, planned: Map<string, string>): string[] {
    const tree = versions.get(WHOLE_TREE[0]);
    // After an edit during the run, this pseudo-file's state is the path of the edited file.
    if (tree !== undefined && tree !== WHOLE_TREE[1]) return [tree, WHOLE_TREE[0]];
    const built = [...planned].flatMap(([path, state]) =>
      sha256FromState(state) && isWithin(this.workload.plan.project, originalPath(path)) ? path : [],
    );
    const edited = [...versions].flatMap(([path, state]) => (this.currentState(path) === state ? [] : path));
    return [...edited, ...without([...built, ...(tree ? this.treeFiles() : [])], versions.keys())];
  }

  /** Adds the files to the new run's table with their present states, and returns their read set. */
  private carryOver({ files }: RunRecord, paths: string[]): string {
    const { table } = this.workload.recorder;
    table.overwritten ??= files.overwritten;
    const numbers = [...paths, ...(paths.includes(WHOLE_TREE[0]) ? this.treeFiles() : [])].map((path) => {
      const number = table.add(path, this.currentState(path));
      if (files.programs.has(files.fileNumber(path) ?? -1)) table.programs.add(number);
      return number;
    });
    return encodeRanges(numbers);
  }

  private variablesChangedSince(record: RunRecord): string[] {
    const { environment } = record.start;
    const { plan, assumptions } = this.workload;
    const changed = (): string[] => (environment ? changedVariables(environment, plan.project) : []);
    return getOrAdd(this.variables, record, () => changed().filter((name) => !assumptions.coversVariable(name)));
  }

  private currentState(path: string): string {
    return getOrAdd(this.states, path, () => this.workload.recorder.recordedState(path));
  }

  private treeFiles(): string[] {
    this.tree ??= treeLister(this.workload, this.folder)().files;
    return this.tree;
  }
}
