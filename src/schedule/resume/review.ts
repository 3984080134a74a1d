// Decides whether an earlier result is still true. If it is not, this gives the reason, and says whether the stored
// output can be judged again without running the solver.

import { resolve } from "node:path";
import { tryStat } from "../../core/files.ts";
import type { Result } from "../../core/result.ts";
import type { EarlierTask } from "../../engine/items.ts";
import { answersOnStdout, areTimedOnce, judgeName, oracleSpec, sameRegexSources } from "../../engine/protocol.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Origin } from "./history.ts";
import { InputComparison } from "./input-changes.ts";
import type { ChangedParts } from "./part-changes.ts";
import {
  changedPatterns,
  findJudgeChange,
  findOracleChange,
  findTaskChange,
  isSameProblem,
  planFor,
} from "./plan-changes.ts";
import { gaveAnswer, StoredFiles, whyOutputInsufficient } from "./stored-output.ts";

interface Staleness {
  reason: string;
  /** Present if the stored output can be judged again, so that the solver need not run. */
  earlier?: EarlierTask;
}

export class Review {
  readonly inputs: InputComparison;
  readonly stored: StoredFiles;
  private readonly files: TaskFiles;

  constructor(
    folder: string,
    private readonly workload: Workload,
    keepsAnswers: boolean,
    root: string,
  ) {
    this.files = new TaskFiles(workload.plan.cwd, { runFolder: resolve(folder), root });
    this.inputs = new InputComparison(workload);
    this.stored = new StoredFiles(this.files, workload, keepsAnswers);
  }

  /** Returns undefined for a result that is still true. */
  findStaleness(result: Result, origin: Origin, changes: ChangedParts): Staleness | undefined {
    const reason = this.whyRunAgain(result, origin, changes);
    if (reason) return { reason };
    return origin.variant && this.planRejudging(result, origin, changes);
  }

  /** Whether the run folder has an oracle answer for the result's instance that is still valid. */
  hasOracleAnswer(result: Result, { start, answersUntil }: Origin, changes: ChangedParts): boolean {
    const { plan, instances } = this.workload;
    const oracle = oracleSpec(plan);
    if (!oracle || !result.notes?.oracleKept || findOracleChange(changes, start.plan, plan)) return false;
    const stored = tryStat(this.files.fullPath(this.files.oraclePath(instances[result.instance], oracle)));
    return stored !== undefined && stored.mtimeMs <= answersUntil && !this.inputs.findInstanceChange(result, start);
  }

  private whyRunAgain(result: Result, origin: Origin, changes: ChangedParts): string | undefined {
    const { plan, variants } = this.workload;
    const { start, variant } = origin;
    if (!variant) {
      if (!isSameProblem(result, start.plan, plan)) return "problem changed";
      return changes.problem ?? this.inputs.findInstanceChange(result, start) ?? this.judgeFailure(result);
    }
    const answerBytes = (): number => this.stored.answerStats(result)?.size ?? Number.POSITIVE_INFINITY;
    const change =
      changes.solver ??
      changes.interactor ??
      findTaskChange(result, start.plan, plan, [variant, variants[result.variant]], answerBytes) ??
      this.inputs.findInstanceChange(result, start);
    if (change) return change;
    // A dialogue cannot be judged without its solver.
    const verdictChange = plan.interactor && this.findVerdictChange(result, origin, changes);
    if (verdictChange) return verdictChange;
    const isTimedByRun = variant.kind === "builtin" && start.command === "run" && result.solveMs !== undefined;
    if (isTimedByRun && areTimedOnce(origin.record.variants) !== areTimedOnce(variants))
      return "the other solvers changed how it is timed";
    if (result.notes?.starved && result.verdict === "TLE") return "starved of a core";
    return this.stored.whyNotIntact(result, origin);
  }

  /** A `JE` is never reused, since the checker or the oracle may work this time. */
  private judgeFailure({ notes, verdict }: Result): string | undefined {
    return verdict === "JE"
      ? `${notes?.blame === "oracle" ? "oracle" : judgeName(this.workload.plan)} had failed`
      : undefined;
  }

  private findVerdictChange(result: Result, { start, variant }: Origin, changes: ChangedParts): string | undefined {
    const plan = planFor(this.workload.plan, this.workload.variants[result.variant]);
    return (
      findJudgeChange(result, changes, planFor(start.plan, variant), plan) ??
      (this.inputs.hasSameReference(result, start) ? undefined : "reference answer changed") ??
      this.judgeFailure(result)
    );
  }

  /** Why the same output might be read or judged differently in the new run, and how much of the result still holds. */
  private findJudgingChange(
    result: Result,
    origin: Origin,
    changes: ChangedParts,
  ): Omit<EarlierTask, "result" | "files"> & { reason?: string } {
    const before = planFor(origin.start.plan, origin.variant);
    const plan = planFor(this.workload.plan, this.workload.variants[result.variant]);
    const { verdict, notes = {} } = result;
    const reference = this.inputs.referencePath(result.instance);
    const resultChanged = !sameRegexSources(before.patterns?.result, plan.patterns?.result);
    const change = this.findVerdictChange(result, origin, changes);
    const changed = changedPatterns(result, changes, before, plan);
    const restsOnResult = verdict === "UNSOLVED" || notes.exitCode !== undefined;
    const stands = restsOnResult ? !resultChanged : !change || !gaveAnswer(result);
    const needsOracle = !stands || (change !== undefined && oracleSpec(plan) !== undefined && reference === undefined);
    // A failure that no checker saw stays a failure, but its row may hold facts about the instance or the reference.
    const isAffected =
      needsOracle ||
      reference !== undefined ||
      notes.referenceStamp !== undefined ||
      resultChanged ||
      changes.problem !== undefined;
    const reason =
      ((isAffected || notes.cutOff) && change) ||
      (changed.metrics && "metrics changed") ||
      (changed.size !== undefined && "--size changed") ||
      undefined;
    return { reason, stands, needsOracle, changed };
  }

  private planRejudging(result: Result, origin: Origin, changes: ChangedParts): Staleness | undefined {
    const { reason, ...stillValid } = this.findJudgingChange(result, origin, changes);
    if (!reason) return undefined;
    // These run again. For a solver that was cut off, the checker decides whether it had answered at all.
    if (result.verdict === "INFEASIBLE" || result.verdict === "INVALID" || result.notes?.cutOff) return { reason };
    const earlier = { result, ...stillValid, files: this.stored.storedPaths(result) };
    const lack = whyOutputInsufficient(earlier, answersOnStdout(this.workload.variants[result.variant]));
    return lack ? { reason: `${reason}, and ${lack}` } : { reason, earlier };
  }
}
