// Whether one earlier result is still true, and if not, why.

import { resolve } from "node:path";
import { statOf } from "../../core/files.ts";
import type { Result } from "../../core/result.ts";
import type { Earlier } from "../../engine/items.ts";
import { answersOnStdout, areTimedOnce, oracleOf, sameSources } from "../../engine/protocol.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import type { Workload } from "../../plan/workload.ts";
import { changedPatterns, changeOfJudge, changeOfOracle, changeOfTask, isSameProblem, planFor } from "./changes.ts";
import type { Origin } from "./history.ts";
import { Inputs } from "./inputs.ts";
import type { ChangedParts } from "./reads.ts";
import { StoredFiles } from "./stored-files.ts";
import { gaveAnswer, lackOf } from "./stored-output.ts";

interface Objection {
  reason: string;
  /** With it, the solver need not run. */
  earlier?: Earlier;
}

export class Review {
  readonly inputs: Inputs;
  readonly stored: StoredFiles;
  private readonly files: TaskFiles;

  constructor(
    folder: string,
    private readonly workload: Workload,
    keepsAnswers: boolean,
    root: string,
  ) {
    this.files = new TaskFiles(workload.plan.cwd, { runFolder: resolve(folder), root });
    this.inputs = new Inputs(workload);
    this.stored = new StoredFiles(this.files, workload, keepsAnswers);
  }

  /** Undefined for a result that is still true. */
  of(result: Result, origin: Origin, changes: ChangedParts): Objection | undefined {
    const reason = this.whyRunAgain(result, origin, changes);
    if (reason) return { reason };
    return origin.variant && this.judging(result, origin, changes);
  }

  hasOracleAnswer(result: Result, { start, answersUntil }: Origin, changes: ChangedParts): boolean {
    const { plan, instances } = this.workload;
    const oracle = oracleOf(plan);
    if (!oracle || !result.notes?.oracleKept || changeOfOracle(changes, start.plan, plan)) return false;
    const stored = statOf(this.files.located(this.files.oraclePath(instances[result.instance], oracle)));
    return stored !== undefined && stored.mtimeMs <= answersUntil && !this.inputs.changeOfInstance(result, start);
  }

  private whyRunAgain(result: Result, origin: Origin, changes: ChangedParts): string | undefined {
    const { plan, variants } = this.workload;
    const { start, variant } = origin;
    if (!variant) {
      if (!isSameProblem(result, start.plan, plan)) return "problem changed";
      return changes.problem ?? this.inputs.changeOfInstance(result, start) ?? this.troubleOf(result);
    }
    const answerBytes = (): number => this.stored.answerOf(result)?.size ?? Number.POSITIVE_INFINITY;
    const change =
      changes.solver ??
      changeOfTask(result, start.plan, plan, [variant, variants[result.variant]], answerBytes) ??
      this.inputs.changeOfInstance(result, start);
    if (change) return change;
    const isTimedByRun = variant.kind === "builtin" && start.command === "run" && result.solveMs !== undefined;
    if (isTimedByRun && areTimedOnce(origin.record.variants) !== areTimedOnce(variants))
      return "timed like the solvers beside it";
    if (result.notes?.starved && result.verdict === "TLE") return "starved of a core";
    return this.stored.whyLacking(result, origin);
  }

  private troubleOf({ notes, verdict }: Result): string | undefined {
    return verdict === "JE" ? `${notes?.blame === "oracle" ? "oracle" : "checker"} had failed` : undefined;
  }

  /** Why the same output might now be read or judged otherwise, and how much of the result holds meanwhile. */
  private changeOfJudging(
    result: Result,
    { start, variant }: Origin,
    changes: ChangedParts,
  ): Omit<Earlier, "result" | "files"> & { reason?: string } {
    const before = planFor(start.plan, variant);
    const plan = planFor(this.workload.plan, this.workload.variants[result.variant]);
    const { verdict, notes = {} } = result;
    const reference = this.inputs.referenceOf(result.instance);
    const resultChanged = !sameSources(before.patterns?.result, plan.patterns?.result);
    const change =
      changeOfJudge(result, changes, before, plan) ??
      (this.inputs.hasSameReference(result, start) ? undefined : "reference answer changed") ??
      this.troubleOf(result);
    const changed = changedPatterns(result, changes, before, plan);
    const restsOnResult = verdict === "UNSOLVED" || notes.exitCode !== undefined;
    const stands = restsOnResult ? !resultChanged : !change || !gaveAnswer(result);
    const needsOracle = !stands || (change !== undefined && oracleOf(plan) !== undefined && reference === undefined);
    // A failure that no checker saw is still one, but its row may say something of the instance or the reference.
    const concerns =
      needsOracle ||
      reference !== undefined ||
      notes.referenceStamp !== undefined ||
      resultChanged ||
      changes.problem !== undefined;
    const reason =
      ((concerns || notes.cutOff) && change) ||
      (changed.metrics && "metrics changed") ||
      (changed.size !== undefined && "--size changed") ||
      undefined;
    return { reason, stands, needsOracle, changed };
  }

  private judging(result: Result, origin: Origin, changes: ChangedParts): Objection | undefined {
    const { reason, ...holding } = this.changeOfJudging(result, origin, changes);
    if (!reason) return undefined;
    // Whether a solver that was cut off had answered at all is the judge's to say.
    if (result.verdict === "INFEASIBLE" || result.verdict === "INVALID" || result.notes?.cutOff) return { reason };
    const earlier = { result, ...holding, files: this.stored.pathsOf(result) };
    const lack = lackOf(earlier, answersOnStdout(this.workload.variants[result.variant]));
    return lack ? { reason: `${reason}, and ${lack}` } : { reason, earlier };
  }
}
