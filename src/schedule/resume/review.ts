// Whether one earlier result is still true, and if not, why.

import { existsSync, type Stats } from "node:fs";
import { resolve } from "node:path";
import { archiveSuffixOf } from "../../core/archives.ts";
import { statOf } from "../../core/files.ts";
import type { Result, Task } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import { answersOnStdout, type Earlier, oracleOf, type Plan, solverOf, stampOf } from "../../engine/protocol.ts";
import { below, LARGEST_FILE, stampOfFileAt } from "../../engine/sources/file.ts";
import { TaskFiles, type TaskName } from "../../engine/task-files.ts";
import { mayScore } from "../../plan/measures.ts";
import type { Workload } from "../../plan/workload.ts";
import { changedPatterns, changeOfJudge, changeOfTask, differs, isSameProblem, oracleChanged } from "./changes.ts";
import type { Origin } from "./history.ts";
import { gaveAnswer, lackOf } from "./stored-output.ts";

export class Review {
  private readonly files: TaskFiles;

  constructor(
    folder: string,
    private readonly workload: Workload,
    private readonly keepsAnswers: boolean,
    root: string,
  ) {
    this.files = new TaskFiles(workload.plan.cwd, { runFolder: resolve(folder), root });
  }

  /** Undefined for a result that is still true. With `earlier`, the solver need not run. */
  of(result: Result, origin: Origin): { reason: string; earlier?: Earlier } | undefined {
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
    return stored !== undefined && stored.mtimeMs <= answersUntil && !this.changeOfInstance(result, start.plan);
  }

  removeLogs(result: Result): void {
    if (result.notes?.logged) this.files.removeLogs(this.nameOf(result));
  }

  private nameOf({ instance, variant, seed }: Task): TaskName {
    return { instance: this.workload.instances[instance], solver: this.workload.variants[variant].label, seed };
  }

  private whyRunAgain(result: Result, { start: { plan: before }, variant, answersUntil }: Origin): string | undefined {
    const { plan, variants } = this.workload;
    if (!variant) {
      const isSame = isSameProblem(result, before, plan) && !differs(before.problem, plan.problem);
      return isSame ? (this.changeOfInstance(result, before) ?? this.troubleOf(result)) : "problem or checker changed";
    }
    const stored = (): Stats | undefined => (result.answered ? statOf(this.answerOf(result)) : undefined);
    const answerBytes = (): number => stored()?.size ?? Number.POSITIVE_INFINITY;
    const change =
      changeOfTask(result, before, plan, [variant, variants[result.variant]], answerBytes) ??
      this.changeOfInstance(result, before);
    if (change) return change;
    if (result.notes?.edited && !this.onlyJudgeWasEdited(result)) return "code was edited during the run";
    if (result.notes?.starved && result.verdict === "TLE") return "starved of a core";
    if (!result.answered) return this.keepsAnswers && isSuccess(result.verdict) ? "answer file missing" : undefined;
    const written = stored()?.mtimeMs;
    if (written === undefined) return "answer file missing";
    // Perhaps by a later invocation, which was stopped before it could journal the result.
    return written > answersUntil ? "answer file overwritten" : undefined;
  }

  private troubleOf({ notes, verdict }: Result): string | undefined {
    if (notes?.edited) return "code was edited during the run";
    return verdict === "JE" ? `${notes?.blame === "oracle" ? "oracle" : "checker"} had failed` : undefined;
  }

  private changeOfInstance({ instance, bytes, modified, notes }: Result, before: Plan): string | undefined {
    const { plan, instances } = this.workload;
    const path = instances[instance];
    if (modified === undefined) return "instance was unreadable";
    if (stampOf({ size: bytes, modified, packedBytes: notes?.packedBytes }) !== stampOfFileAt(below(plan.cwd, path)))
      return "instance changed";
    if (before.decompress !== plan.decompress && archiveSuffixOf(path)) return "--decompress changed";
    const [old, current] = [before, plan].map(({ inputBytes = LARGEST_FILE }) => inputBytes);
    // An archive that was not unpacked has no size.
    return (bytes === undefined ? old !== current : bytes <= old !== bytes <= current) ? "limits changed" : undefined;
  }

  private onlyJudgeWasEdited({ variant, notes }: Result): boolean {
    const parts = this.workload.watched.filter(({ code }) => Object.hasOwn(code, `${notes?.edited}`));
    return parts.length > 0 && parts.every((part) => part.solver !== solverOf(this.workload.variants[variant]));
  }

  private judging(result: Result, { start }: Origin): { reason: string; earlier?: Earlier } | undefined {
    const { plan, variants, instances, references } = this.workload;
    const { verdict, notes = {} } = result;
    const reference = references.get(instances[result.instance]);
    const change =
      changeOfJudge(result, start.plan, plan) ??
      (notes.referenceStamp === (reference && stampOfFileAt(below(plan.cwd, reference)))
        ? undefined
        : "reference answer changed") ??
      this.troubleOf(result) ??
      (start.keptOnlyAnswers && result.answered && mayScore(plan) ? "scores were not kept" : undefined);
    const changed = changedPatterns(result, start.plan, plan);
    const resultChanged = start.plan.patterns?.result !== plan.patterns?.result;
    const restsOnResult = verdict === "UNSOLVED" || notes.exitCode !== undefined;
    const stands = restsOnResult ? !resultChanged : !change || !gaveAnswer(result);
    // A failure that no checker saw is still one, but its row may say something of the instance or the reference.
    const concerns =
      !stands ||
      reference !== undefined ||
      notes.referenceStamp !== undefined ||
      resultChanged ||
      differs(start.plan.problem, plan.problem);
    const reason =
      (concerns && change) ||
      (changed.metrics && "metrics changed") ||
      (changed.size !== undefined && "--size changed");
    if (!reason) return undefined;
    if (verdict === "INFEASIBLE" || verdict === "INVALID") return { reason };
    const earlier = { result, stands, changed, files: this.filesOf(result) };
    const lack = lackOf(earlier, answersOnStdout(variants[result.variant]), !start.keptOnlyAnswers);
    return lack ? { reason: `${reason}, and ${lack}` } : { reason, earlier };
  }

  private answerOf(task: Task): string {
    return this.files.located(this.files.answerPath(this.nameOf(task)));
  }

  private filesOf(result: Result): Earlier["files"] {
    const files: Earlier["files"] = { answer: result.answered ? this.answerOf(result) : undefined };
    for (const stream of result.notes?.logged ? LOG_STREAMS : []) {
      const path = this.files.located(this.files.logPath(this.nameOf(result), stream));
      if (existsSync(path)) files[stream] = path;
    }
    return files;
  }
}
