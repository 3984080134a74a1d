// Whether an earlier result's solver, checker, oracle and problem are what they were: their commands, the variables that
// they inherit, and the files that they read.

import { isWithin } from "../../core/common-folder.ts";
import { copyFolderOf, originalOf } from "../../core/copy-paths.ts";
import { isFile } from "../../core/files.ts";
import { getOrAdd, without } from "../../core/lists.ts";
import { type Notes, READERS, type Reader, type Result } from "../../core/result.ts";
import { said } from "../../core/words.ts";
import {
  type Command,
  type Fingerprinted,
  hasCode,
  oracleOf,
  type Plan,
  type Revision,
} from "../../engine/protocol.ts";
import { changedVariables } from "../../plan/environment.ts";
import { nameOfRead } from "../../plan/read-set.ts";
import type { Workload } from "../../plan/workload.ts";
import { type FileVersion, rangesOf, sha256In, WHOLE_TREE } from "../../record/file-table.ts";
import type { RunRecord } from "../../record/record.ts";
import { treeOfRun } from "../tree-reads.ts";
import type { Origin } from "./history.ts";

/** For each part that has changed, the reason. */
export type ChangedParts = Partial<Record<Reader, string>>;

type Part = (Fingerprinted & { command?: Command; revision?: Revision }) | undefined;

/** The name of what has changed, which is empty for a command. Else the read set in the new run's numbers. */
type Finding = { changed: string } | { changed?: undefined; set: string };

const partsFor = (plan: Plan, solver: Part): Record<Reader, Part> => ({
  solver,
  checker: plan.checker,
  oracle: oracleOf(plan),
  problem: plan.problem,
});

/** The copy of the working tree that a part is in. Another run may have that side's in another place. */
const copyOf = (part: Part): string => copyFolderOf(part?.source) ?? copyFolderOf(part?.command?.cwd) ?? "";

/** All that decides what runs, but for the content of files. A built-in has its fingerprint alone. */
const commandOf = (part: Part): string =>
  JSON.stringify([part?.asked ?? part?.fingerprint, part?.command?.cwd, part?.command?.env, part?.revision?.commit]);

/** A stored run may lack either. */
const areOther = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && a !== b;

export class ReadReview {
  private readonly findings = new Map<RunRecord, Map<string, Finding>>();
  private readonly variables = new Map<RunRecord, string[]>();
  private readonly states = new Map([WHOLE_TREE]);
  private tree: string[] | undefined;

  constructor(
    private readonly workload: Workload,
    private readonly folder: string,
  ) {}

  /** `read` is what the result goes on with, for the parts that have not changed. */
  of(
    { variant, notes }: Result,
    origin: Pick<Origin, "record" | "variant">,
  ): { changes: ChangedParts; read: Notes["read"] } {
    const { record } = origin;
    const before = partsFor(record.plan, origin.variant);
    const now = partsFor(this.workload.plan, this.workload.variants[variant]);
    const known = getOrAdd(this.findings, record, () => new Map());
    const changes: ChangedParts = {};
    let read: Notes["read"];
    for (const reader of READERS) {
      const set = notes?.read?.[reader];
      const finding: Finding = getOrAdd(known, `${reader === "solver" ? variant : reader} ${set}`, () =>
        this.find(record, before[reader], now[reader], set),
      );
      if (finding.changed !== undefined) changes[reader] = said(`${reader} changed`, finding.changed).join(": ");
      else if (finding.set !== "") read = { ...read, [reader]: finding.set };
    }
    return { changes, read };
  }

  private find(record: RunRecord, old: Part, now: Part, set: string | undefined): Finding {
    const moved = (text: string): string =>
      copyOf(old) && copyOf(now) ? text.split(copyOf(old)).join(copyOf(now)) : text;
    if (moved(commandOf(old)) !== commandOf(now)) return { changed: "" };
    if (!old || !now || !hasCode(now)) return { set: "" };
    const { plan, recorder, assumptions } = this.workload;
    const variable = this.variablesChangedSince(record).find((name) => !Object.hasOwn(now.command?.env ?? {}, name));
    if (variable !== undefined) return { changed: `$${variable}` };
    // A module's command does not hold its working directory, from which its tasks may have opened files.
    if (set && record.plan.cwd !== plan.cwd && !now.command) return { changed: "its working directory" };
    // A module may open its log while it loads, and write to it only in its tasks.
    const isInput = ([path]: FileVersion): boolean => !record.files.isOutput(path);
    const planned = new Map(recorder.table.versionsIn(now.read).filter(isInput));
    // A build that was observed again shows what it needs of the system, and a compiler's own cache comes and goes.
    const stillCounts = ([path]: FileVersion): boolean =>
      !plan.observer || isWithin(plan.project, originalOf(path)) || planned.has(path);
    const inputsIn = (own: string | undefined): FileVersion[] =>
      record.files.inputsIn(own).map(([path, state]) => [moved(path), moved(state)]);
    const versions = new Map([...inputsIn(old.read).filter(stillCounts), ...inputsIn(set)]);
    const differing = this.differing(versions, planned);
    const changed = differing.filter((path) => !assumptions.coversFile(originalOf(path)));
    const own = changed.filter((path) => isWithin(plan.project, originalOf(path)));
    if (changed.length > 0) return { changed: nameOfRead(own.find(isFile) ?? own[0] ?? changed[0]) };
    if (differing.length === 0 && areOther(old.toolVersion, now.toolVersion))
      return { changed: "its compiler or interpreter" };
    if (assumptions.names.length === 0 && areOther(old.builtDigest, now.builtDigest)) return { changed: "its build" };
    return { set: this.carried(record, without([...versions.keys()], planned.keys())) };
  }

  /** The files that have another state, and those that a build reads, or a tree has, only today. */
  private differing(versions: Map<string, string>, planned: Map<string, string>): string[] {
    const tree = versions.get(WHOLE_TREE[0]);
    // It has the name of the file that changed under the tasks.
    if (tree !== undefined && tree !== WHOLE_TREE[1]) return [tree, WHOLE_TREE[0]];
    const built = [...planned].flatMap(([path, state]) =>
      sha256In(state) && isWithin(this.workload.plan.project, originalOf(path)) ? path : [],
    );
    const edited = [...versions].flatMap(([path, state]) => (this.stateOf(path) === state ? [] : path));
    return [...edited, ...without([...built, ...(tree ? this.treeFiles() : [])], versions.keys())];
  }

  /** Into the new run's table, with today's states. */
  private carried({ files }: RunRecord, paths: string[]): string {
    const { table } = this.workload.recorder;
    table.overwritten ??= files.overwritten;
    const numbers = [...paths, ...(paths.includes(WHOLE_TREE[0]) ? this.treeFiles() : [])].map((path) => {
      const number = table.add(path, this.stateOf(path));
      if (files.programs.has(files.numberOf(path) ?? -1)) table.programs.add(number);
      return number;
    });
    return rangesOf(numbers);
  }

  private variablesChangedSince(record: RunRecord): string[] {
    const [{ environment }, { plan, assumptions }] = [record.start, this.workload];
    const changed = (): string[] => (environment ? changedVariables(environment, plan.project) : []);
    return getOrAdd(this.variables, record, () => changed().filter((name) => !assumptions.coversVariable(name)));
  }

  private stateOf(path: string): string {
    return getOrAdd(this.states, path, () => this.workload.recorder.versionOf(path));
  }

  private treeFiles(): string[] {
    this.tree ??= treeOfRun(this.workload, this.folder)().files;
    return this.tree;
  }
}
