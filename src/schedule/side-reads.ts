// With revisions: refuses a run in which a side is not the code that it claims to be, by what its tasks have read.

import { resolve } from "node:path";
import { copyFolderOf, originalOf } from "../core/copy-paths.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { isFailure, NO_VARIANT, type Result } from "../core/result.ts";
import { type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { solverOf } from "../engine/protocol.ts";
import { requireSoundMachine } from "../plan/machine-faults.ts";
import type { Side } from "../plan/revisions/copies.ts";
import type { Revisions } from "../plan/revisions/revisions.ts";
import type { Workload } from "../plan/workload.ts";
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
    private readonly revisions: Revisions,
  ) {}

  /** Before the results are kept. */
  checkNew(batch: ResultBatch): void {
    for (const result of unpackResults(batch)) this.check(result);
    this.requireOwnCode(MOST_TASKS_WITHOUT_OWN);
  }

  /** After a round: with the results that were reused, and against all builds so far. */
  checkAll(): void {
    this.checked.clear();
    this.record.forEachReported((result) => this.check(result));
    this.requireOwnCode(1);
  }

  private check(result: Result): void {
    const { variants, files, plan } = this.record;
    const [{ variant, notes }, { copies, proof }] = [result, this.revisions];
    if (variant === NO_VARIANT) return;
    const [spec, today] = [variants[variant], copies.sides.get(undefined)];
    const side = spec.kind === "builtin" ? undefined : copies.sides.get(spec.revision?.commit);
    if (today && result.verdict === "JE" && copyFolderOf(plan.checker?.command.cwd))
      this.requireNoLack(today, "the checker", result, notes?.read?.checker);
    if (!side) return;
    const [solver, set] = [solverOf(spec), notes?.read?.solver];
    // Where nothing is observed, a read set is the whole tree, and the command was checked in its place.
    const check = (): boolean =>
      !plan.observer || proof.check(side, solver, files.versionsIn([spec.read, set]), (path) => this.isInput(path));
    const hasOwn = getOrAdd(this.checked, `${variant} ${set}`, check);
    if (isFailure(result)) this.requireNoLack(side, solver, result, set);
    this.withoutOwn.set(solver, hasOwn ? -Infinity : (this.withoutOwn.get(solver) ?? 0) + 1);
  }

  private requireNoLack({ copy }: Side, subject: string, { instance, notes }: Result, set: string | undefined): void {
    const { recorder } = this.workload;
    const [failed, output] = [`${subject} failed on ${this.record.instances[instance]}`, notes?.detail ?? ""];
    requireSoundMachine(`${failed}: ${output}`, copy.folder, true);
    const files = this.record.files.inputsIn(set).filter(([path]) => !recorder.isWritten(originalOf(path)));
    const lack = this.revisions.proof.lackIn(copy, files, output, false);
    if (lack) throw new SolvepoolError(`${failed}: ${lack}`);
  }

  private requireOwnCode(tasks: number): void {
    const [solver] = [...this.withoutOwn].find(([, count]) => count >= tasks) ?? [];
    const spec = this.record.variants.find((other) => solverOf(other) === solver);
    if (spec?.kind !== "program" && spec?.kind !== "module") return;
    const started = originalOf(spec.kind === "program" ? spec.command.words[0] : spec.path);
    throw new SolvepoolError(
      `${solver} starts ${started} and reads nothing of its own copy, so all sides would be the same code; name the repository's own program by a relative path, with a --build that makes it there`,
    );
  }

  /** Instances and the files beside them are today's for every side. */
  private isInput(path: string): boolean {
    const { instances, itemFor, plan } = this.workload;
    const sourcesOf = (instance: number): unknown[] => {
      const { source, reference, companions = [] } = itemFor(instance);
      return [source, reference, ...companions.map((companion) => companion.source)];
    };
    this.inputs ??= new Set([...instances.keys()].flatMap(sourcesOf).map((source) => resolve(plan.cwd, `${source}`)));
    return this.inputs.has(path);
  }
}
