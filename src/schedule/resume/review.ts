// Whether one earlier result is still true, and if not, why.

import { resolve } from "node:path";
import { statOf } from "../../core/files.ts";
import type { Result } from "../../core/result.ts";
import { said } from "../../core/words.ts";
import type { Earlier } from "../../engine/items.ts";
import { answersOnStdout, oracleOf, sameSources, solverOf } from "../../engine/protocol.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import { GIVEN_UP } from "../../engine/verdict-rules.ts";
import { mayScore } from "../../plan/measures.ts";
import type { Workload } from "../../plan/workload.ts";
import {
  changedPatterns,
  changeOfJudge,
  changeOfTask,
  differs,
  isSameProblem,
  oracleChanged,
  planFor,
} from "./changes.ts";
import type { Origin } from "./history.ts";
import { Inputs } from "./inputs.ts";
import { StoredFiles } from "./stored-files.ts";
import { gaveAnswer, lackOf } from "./stored-output.ts";

interface Objection {
  /** Missing where the result is only to be read again, and still counts as reused. */
  reason?: string;
  /** With it, the solver need not run. */
  earlier?: Earlier;
}

export class Review {
  readonly inputs: Inputs;
  readonly stored: StoredFiles;
  /** How many results of an older release keep metrics that could not be read again. */
  unread = 0;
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
  of(result: Result, origin: Origin): Objection | undefined {
    const reason = this.whyRunAgain(result, origin);
    if (reason) return { reason };
    return origin.variant && this.judging(result, origin);
  }

  hasOracleAnswer(result: Result, { start, answersUntil }: Origin): boolean {
    const { plan, instances } = this.workload;
    const { oracleKept, edited } = result.notes ?? {};
    const oracle = oracleOf(plan);
    if (!oracle || !oracleKept || edited || oracleChanged(start.plan, plan)) return false;
    const stored = statOf(this.files.located(this.files.oraclePath(instances[result.instance], oracle)));
    return stored !== undefined && stored.mtimeMs <= answersUntil && !this.inputs.changeOfInstance(result, start.plan);
  }

  private whyRunAgain(result: Result, origin: Origin): string | undefined {
    const { plan, variants } = this.workload;
    const [before, { variant }] = [origin.start.plan, origin];
    if (!variant) {
      const isSame = isSameProblem(result, before, plan) && !differs(before.problem, plan.problem);
      return isSame
        ? (this.inputs.changeOfInstance(result, before) ?? this.troubleOf(result))
        : "problem or checker changed";
    }
    const answerBytes = (): number => this.stored.answerOf(result)?.size ?? Number.POSITIVE_INFINITY;
    const change =
      changeOfTask(result, before, plan, [variant, variants[result.variant]], answerBytes) ??
      this.inputs.changeOfInstance(result, before);
    if (change) return change;
    if (result.notes?.edited && !this.onlyJudgeWasEdited(result)) return "code was edited during the run";
    if (result.notes?.starved && result.verdict === "TLE") return "starved of a core";
    return this.stored.whyLacking(result, origin);
  }

  private troubleOf({ notes, verdict }: Result): string | undefined {
    if (notes?.edited) return "code was edited during the run";
    return verdict === "JE" ? `${notes?.blame === "oracle" ? "oracle" : "checker"} had failed` : undefined;
  }

  private onlyJudgeWasEdited({ variant, notes }: Result): boolean {
    const parts = this.workload.watched.filter(({ code }) => Object.hasOwn(code, `${notes?.edited}`));
    return parts.length > 0 && parts.every((part) => part.solver !== solverOf(this.workload.variants[variant]));
  }

  /** Why the same output might now be read or judged otherwise, and how much of the result holds meanwhile. */
  private changeOfJudging(
    result: Result,
    { start, variant }: Origin,
  ): Omit<Earlier, "result" | "files"> & { reason?: string } {
    const before = planFor(start.plan, variant);
    const plan = planFor(this.workload.plan, this.workload.variants[result.variant]);
    const { verdict, notes = {} } = result;
    const reference = this.inputs.referenceOf(result.instance);
    const gaveUp = start.keptNoUnits && verdict !== "UNSOLVED" && GIVEN_UP.test(notes.result ?? "");
    const resultChanged = gaveUp || !sameSources(before.patterns?.result, plan.patterns?.result);
    const change =
      changeOfJudge(result, before, plan) ??
      (this.inputs.hasSameReference(result) ? undefined : "reference answer changed") ??
      this.troubleOf(result) ??
      said(
        start.keptOnlyAnswers && result.answered && mayScore(plan) && "scores were not kept",
        gaveUp && "the solver had given up",
      )[0];
    const changed = changedPatterns(result, before, plan);
    const restsOnResult = verdict === "UNSOLVED" || notes.exitCode !== undefined;
    const stands = restsOnResult ? !resultChanged : !change || !gaveAnswer(result);
    const needsOracle = !stands || (change !== undefined && oracleOf(plan) !== undefined && reference === undefined);
    // A failure that no checker saw is still one, but its row may say something of the instance or the reference.
    const concerns =
      needsOracle ||
      reference !== undefined ||
      notes.referenceStamp !== undefined ||
      resultChanged ||
      differs(start.plan.problem, plan.problem);
    const reason =
      ((concerns || notes.cutOff) && change) ||
      (changed.metrics && "metrics changed") ||
      (changed.size !== undefined && "--size changed") ||
      undefined;
    return { reason, stands, needsOracle, changed };
  }

  private judging(result: Result, origin: Origin): Objection | undefined {
    const [{ start }, { plan, variants }] = [origin, this.workload];
    const { verdict, notes = {} } = result;
    const { reason, ...holding } = this.changeOfJudging(result, origin);
    // An older release read them without their units.
    const metrics =
      start.keptNoUnits && (notes.metrics ?? notes.values) && planFor(plan, variants[result.variant]).patterns?.metrics;
    if (!reason && !metrics) return undefined;
    // Whether a solver that was cut off had answered at all is the judge's to say.
    if (verdict === "INFEASIBLE" || verdict === "INVALID" || notes.cutOff) return reason ? { reason } : undefined;
    const earlier = { result, ...holding, files: this.stored.pathsOf(result) };
    const lackIn = (wanted: Earlier): string | undefined =>
      lackOf(wanted, answersOnStdout(variants[result.variant]), !start.keptOnlyAnswers);
    const reread = metrics && { ...earlier, changed: { ...holding.changed, metrics } };
    if (reread && !lackIn(reread)) return { reason, earlier: reread };
    const lack = reason && lackIn(earlier);
    if (lack) return { reason: `${reason}, and ${lack}` };
    if (reread) this.unread++;
    return reason ? { reason, earlier } : undefined;
  }
}
