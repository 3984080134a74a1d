// In a run with revisions, checks by the read sets that each side really runs the code of its commit, and that its
// failures are not caused by its copy of the working tree. Otherwise the run is refused.

import { resolve } from "node:path";
import { SolvepoolError, WrongSideError } from "../core/errors.ts";
import { isFile, resolveLinks, tryStat } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { enclosingCopy, isWithin, originalPath, pathAndAncestors } from "../core/paths.ts";
import { isFailure, NO_VARIANT, type Result } from "../core/result.ts";
import { type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { baseSolverLabel, partEntryFile } from "../engine/protocol.ts";
import type { Copy } from "../plan/revisions/copy.ts";
import {
  describeUntrackedFile,
  findMachineFault,
  missingPaths,
  pathsReportedMissing,
} from "../plan/revisions/failures.ts";
import { verifySideReads } from "../plan/revisions/proof.ts";
import type { Workload } from "../plan/workload.ts";
import { sha256FromState } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** A side is refused after this many tasks that read none of its code, so that a long run fails early. */
const MAX_TASKS_WITHOUT_OWN_CODE = 10;

export class SideReads {
  /** By variant and read set: whether the set has a file from the side's copy. */
  private readonly checked = new Map<string, boolean>();
  /**
   * By solver: how many tasks have read nothing from its copy. It is -Infinity once any task has read from the copy.
   */
  private readonly tasksWithoutOwnCode = new Map<string, number>();
  private inputs: Set<string> | undefined;

  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    /** The copies by commit. The copy of today's working tree has the key undefined. */
    private readonly copies: Map<string | undefined, Copy>,
  ) {}

  /** Checks new results. Call this before they are recorded. */
  checkNew(batch: ResultBatch): void {
    for (const result of unpackResults(batch)) this.check(result, false);
    this.requireOwnCode(MAX_TASKS_WITHOUT_OWN_CODE);
  }

  /** Call this after a round of tasks. It checks all results, reused ones too, against all builds and tasks so far. */
  checkAll(): void {
    this.checked.clear();
    this.record.forEachReported((result) => this.check(result, true));
    this.requireOwnCode(1);
  }

  private check(result: Result, isRoundOver: boolean): void {
    const { variants, files, plan } = this.record;
    const { variant, notes } = result;
    if (variant === NO_VARIANT) return;
    const spec = variants[variant];
    const today = this.copies.get(undefined);
    for (const role of ["interactor", "checker"] as const)
      if (today && result.verdict === "JE" && enclosingCopy(plan[role]?.command.cwd))
        this.requireGenuineFailure(today, `the ${role}`, result, notes?.read?.[role]);
    const copy = spec.kind !== "builtin" && this.copies.get(spec.revision?.commit);
    if (!copy) return;
    const solver = baseSolverLabel(spec);
    const set = notes?.read?.solver;
    const hasOwnCode = getOrAdd(this.checked, `${variant} ${set}`, () => {
      // Without the observer a read set is the whole tree and proves nothing, so the command was checked instead.
      if (!plan.observer) return true;
      const context = { copies: [...this.copies.values()], isInput: (path: string) => this.isInput(path) };
      if (isRoundOver) this.requireIgnoredFiles(copy, solver, [spec.read, set]);
      return verifySideReads(copy, solver, files.versionsIn([spec.read, set]), context);
    });
    if (isFailure(result)) this.requireGenuineFailure(copy, solver, result, set);
    this.tasksWithoutOwnCode.set(solver, hasOwnCode ? -Infinity : (this.tasksWithoutOwnCode.get(solver) ?? 0) + 1);
  }

  /**
   * Describes the first of these files that the copy lacks. Files that tasks create do not count, nor do files that
   * changed during the run, which a running task of today's side may have created.
   */
  private describeMissingFile(copy: Copy, paths: string[]): string | undefined {
    const { recorder } = this.workload;
    const { readFrom = 0 } = this.record.start;
    const isMade = (path: string): boolean =>
      pathAndAncestors(path).some((ancestor) => recorder.isWritten(ancestor) && enclosingCopy(ancestor)) ||
      Number(tryStat(originalPath(path))?.ctimeMs) >= readFrom;
    return describeUntrackedFile(
      copy,
      paths.filter((path) => !isMade(path)),
    );
  }

  /** Throws if a failure is the fault of the machine or of an incomplete copy, and not of the side's code. */
  private requireGenuineFailure(
    copy: Copy,
    subject: string,
    { instance, notes }: Result,
    set: string | undefined,
  ): void {
    const failed = `${subject} failed on ${this.record.instances[instance]}`;
    const output = notes?.detail ?? "";
    const fault = findMachineFault(output, copy.folder, true);
    if (fault) throw new SolvepoolError(`${failed}: ${output}\n${fault}`);
    const files = this.record.files.inputsIn(set);
    const lack = this.describeMissingFile(copy, [...pathsReportedMissing(copy, output, files), ...missingPaths(files)]);
    if (lack) throw new WrongSideError(`${failed}: ${lack}`);
  }

  /**
   * Throws if a side looked in vain for a git-ignored file that the solver reads in the working tree. The side may
   * carry on without the file, but is then a different program.
   */
  private requireIgnoredFiles(copy: Copy, solver: string, sets: (string | undefined)[]): void {
    const { made } = copy;
    const isNeeded = (path: string): boolean =>
      copy === this.copies.get(undefined)
        ? isWithin(copy.root, path) &&
          isFile(originalPath(path)) &&
          !pathAndAncestors(path).some((ancestor) => made.has(ancestor))
        : sha256FromState(this.record.files.inputState(originalPath(path))) !== undefined;
    const missed = missingPaths(this.record.files.inputsIn(sets)).filter(isNeeded);
    const lack = this.describeMissingFile(
      copy,
      missed.filter((path) => !copy.setup.tree.untracked.has(originalPath(path))),
    );
    if (lack) throw new WrongSideError(`${solver} needs a file that only the working tree has: ${lack}`);
  }

  /** Throws if a solver has run this many tasks, and none read a file from its copy. */
  private requireOwnCode(tasks: number): void {
    const [solver] = [...this.tasksWithoutOwnCode].find(([, count]) => count >= tasks) ?? [];
    const spec = this.record.variants.find((variant) => baseSolverLabel(variant) === solver);
    if (spec)
      throw new WrongSideError(
        `${solver} starts ${originalPath(`${partEntryFile(spec)}`)} and reads nothing of its own copy, so all sides are the same code; name the repository's program by a relative path, with a --build that makes it in each copy if need be`,
      );
  }

  /** Whether the path is an instance or a file beside one. All sides share these from the working tree. */
  private isInput(path: string): boolean {
    const { instances, itemFor, plan } = this.workload;
    const inputPaths = (instance: number): unknown[] => {
      const { source, reference, companions = [] } = itemFor(instance);
      return [source, reference, ...companions.map((companion) => companion.source)];
    };
    this.inputs ??= new Set(
      [...instances.keys()].flatMap(inputPaths).map((source) => resolveLinks(resolve(plan.cwd, `${source}`))),
    );
    return this.inputs.has(resolveLinks(path));
  }
}
