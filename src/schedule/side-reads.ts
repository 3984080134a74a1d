// With revisions: refuses a run in which a side is not the code that it claims to be, by what its tasks have read.

import { resolve } from "node:path";
import { ancestorsOf, isWithin } from "../core/common-folder.ts";
import { copyFolderOf, originalOf } from "../core/copy-paths.ts";
import { SolvepoolError, WrongSideError } from "../core/errors.ts";
import { isFile, realOf, statOf } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { isFailure, NO_VARIANT, type Result } from "../core/result.ts";
import { type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { fileOf, solverOf } from "../engine/protocol.ts";
import { machineFaultIn } from "../plan/machine-faults.ts";
import type { Copy } from "../plan/revisions/copy.ts";
import { calledMissing, lackAmong, missedAmong } from "../plan/revisions/failures.ts";
import { readsOwnCode } from "../plan/revisions/proof.ts";
import type { Workload } from "../plan/workload.ts";
import { sha256In } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** A long run is not left to end before it is refused. */
const MOST_TASKS_WITHOUT_OWN = 10;

export class SideReads {
  /** By variant and read set: whether that has a file of the side's own. */
  private readonly checked = new Map<string, boolean>();
  /** By solver: how many tasks have read nothing of its own, and less than none once one has. */
  private readonly withoutOwn = new Map<string, number>();
  private inputs: Set<string> | undefined;

  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    /** By commit, and today's under undefined. */
    private readonly copies: Map<string | undefined, Copy>,
  ) {}

  /** Before the results are kept. */
  checkNew(batch: ResultBatch): void {
    for (const result of unpackResults(batch)) this.check(result, false);
    this.requireOwnCode(MOST_TASKS_WITHOUT_OWN);
  }

  /** After a round: with the results that were reused, and against all builds and tasks so far. */
  checkAll(): void {
    this.checked.clear();
    this.record.forEachReported((result) => this.check(result, true));
    this.requireOwnCode(1);
  }

  private check(result: Result, isRoundOver: boolean): void {
    const [{ variants, files, plan }, { variant, notes }] = [this.record, result];
    if (variant === NO_VARIANT) return;
    const [spec, today] = [variants[variant], this.copies.get(undefined)];
    if (today && result.verdict === "JE" && copyFolderOf(plan.checker?.command.cwd))
      this.requireOwnFailure(today, "the checker", result, notes?.read?.checker);
    const copy = spec.kind !== "builtin" && this.copies.get(spec.revision?.commit);
    if (!copy) return;
    const [solver, set] = [solverOf(spec), notes?.read?.solver];
    const hasOwn = getOrAdd(this.checked, `${variant} ${set}`, () => {
      // Where nothing is observed, a read set is the whole tree, and the command was checked in its place.
      if (!plan.observer) return true;
      const context = { copies: [...this.copies.values()], isInput: (path: string) => this.isInput(path) };
      if (isRoundOver) this.requireIgnoredFiles(copy, solver, [spec.read, set]);
      return readsOwnCode(copy, solver, files.versionsIn([spec.read, set]), context);
    });
    if (isFailure(result)) this.requireOwnFailure(copy, solver, result, set);
    this.withoutOwn.set(solver, hasOwn ? -Infinity : (this.withoutOwn.get(solver) ?? 0) + 1);
  }

  /** A file that tasks make themselves is no lack. One of today's side may be running still. */
  private lackAmong(copy: Copy, paths: string[]): string | undefined {
    const [{ recorder }, { readFrom = 0 }] = [this.workload, this.record.start];
    const isMade = (path: string): boolean =>
      ancestorsOf(path).some((above) => recorder.isWritten(above) && copyFolderOf(above)) ||
      Number(statOf(originalOf(path))?.ctimeMs) >= readFrom;
    return lackAmong(
      copy,
      paths.filter((path) => !isMade(path)),
    );
  }

  private requireOwnFailure(copy: Copy, subject: string, { instance, notes }: Result, set: string | undefined): void {
    const [failed, output] = [`${subject} failed on ${this.record.instances[instance]}`, notes?.detail ?? ""];
    const fault = machineFaultIn(output, copy.folder, true);
    if (fault) throw new SolvepoolError(`${failed}: ${output}\n${fault}`);
    const files = this.record.files.inputsIn(set);
    const lack = this.lackAmong(copy, [...calledMissing(copy, output, files), ...missedAmong(files)]);
    if (lack) throw new WrongSideError(`${failed}: ${lack}`);
  }

  /** A side may go on without an ignored file that the solver reads in the working tree, and is then another program. */
  private requireIgnoredFiles(copy: Copy, solver: string, sets: (string | undefined)[]): void {
    const { made } = copy;
    const counts = (path: string): boolean =>
      copy === this.copies.get(undefined)
        ? isWithin(copy.root, path) && isFile(originalOf(path)) && !ancestorsOf(path).some((above) => made.has(above))
        : sha256In(this.record.files.inputStateOf(originalOf(path))) !== undefined;
    const missed = missedAmong(this.record.files.inputsIn(sets)).filter(counts);
    const lack = this.lackAmong(
      copy,
      missed.filter((path) => !copy.ground.tree.untracked.has(originalOf(path))),
    );
    if (lack) throw new WrongSideError(`${solver} looked in vain for a file of the working tree: ${lack}`);
  }

  private requireOwnCode(tasks: number): void {
    const [solver] = [...this.withoutOwn].find(([, count]) => count >= tasks) ?? [];
    const spec = this.record.variants.find((other) => solverOf(other) === solver);
    if (spec)
      throw new WrongSideError(
        `${solver} starts ${originalOf(`${fileOf(spec)}`)} and reads nothing of its own copy, so all sides are the same code; name the repository's program by a relative path, with a --build that makes it in each copy if need be`,
      );
  }

  /** Instances and the files beside them are today's for every side. */
  private isInput(path: string): boolean {
    const { instances, itemFor, plan } = this.workload;
    const sourcesOf = (instance: number): unknown[] => {
      const { source, reference, companions = [] } = itemFor(instance);
      return [source, reference, ...companions.map((companion) => companion.source)];
    };
    this.inputs ??= new Set(
      [...instances.keys()].flatMap(sourcesOf).map((source) => realOf(resolve(plan.cwd, `${source}`))),
    );
    return this.inputs.has(realOf(path));
  }
}
