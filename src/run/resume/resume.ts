// Sorts the results of earlier invocations: still true, to be judged again from what was stored, or to be run again.
import { existsSync, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { archiveSuffixOf } from "../../core/archives.ts";
import { statOf } from "../../core/files.ts";
import { getOrAdd, sum } from "../../core/lists.ts";
import { NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { isSuccess, SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, someOf } from "../../core/words.ts";
import { ORACLE_FAILED } from "../../engine/failures.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import {
  answersOnStdout,
  type Earlier,
  type Item,
  oracleOf,
  type Plan,
  stampOf,
  takesProblem,
} from "../../engine/protocol.ts";
import { below, LARGEST_FILE, modifiedAt } from "../../engine/sources/file.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import type { Reuse } from "../../journal/format.ts";
import { ResultTable } from "../../journal/result-table.ts";
import type { Beginning } from "../../journal/write.ts";
import { mayScore } from "../../plan/measures.ts";
import type { Workload } from "../prepare.ts";
import { changedPatterns, changeOfJudge, changeOfTask, differs, isSameProblem, oracleChanged } from "./changes.ts";
import { History, type Origin } from "./history.ts";
import { gaveAnswer, lackOf } from "./stored-output.ts";

export interface Resumption {
  reusable: ResultTable;
  /** The other results, which a later command may want. */
  carried: Beginning[];
  toJudge: Item[];
  /** The instances whose answer by the oracle still holds. */
  oracleKept: Set<number>;
  reuse: Reuse;
  warnings: string[];
  /** The first invocation's, so that reused and new answers share one tree. */
  answersRoot: string;
}

/** It kept neither logs nor scores. */
const FIRST_RELEASE = "0.1.0";

function currentStamp(cwd: string, path: string): string {
  try {
    const stats = statSync(below(cwd, path));
    return stampOf({ size: stats.size, modified: modifiedAt(stats) });
  } catch {
    return "unreadable";
  }
}

/** Less the metrics that the run no longer has. */
function withMetricsOf({ patterns }: Plan, result: Result): Result {
  const { metrics, ownScore, unreadMetrics } = result.extras ?? {};
  const isWanted = (name: string): boolean =>
    STANDING_METRICS.includes(name) || (name === SCORE && !ownScore) || Object.hasOwn(patterns?.metrics ?? {}, name);
  if ([...Object.keys(metrics ?? {}), ...(unreadMetrics ?? [])].every(isWanted)) return result;
  const extras = {
    ...result.extras,
    metrics: Object.fromEntries(Object.entries(metrics ?? {}).filter(([name]) => isWanted(name))),
    ownScore: isWanted(SCORE) ? ownScore : undefined,
    unreadMetrics: unreadMetrics?.filter(isWanted),
  };
  return { ...result, extras };
}

class Review {
  private readonly workload: Workload;
  private readonly folder: string;
  private readonly keepsAnswers: boolean;
  private readonly files: TaskFiles;

  constructor(folder: string, workload: Workload, keepsAnswers: boolean, root: string) {
    this.workload = workload;
    this.folder = folder;
    this.keepsAnswers = keepsAnswers;
    this.files = new TaskFiles(workload.plan.cwd, { runFolder: folder, root });
  }

  /** Undefined for a result that is still true. With `earlier`, the solver need not run. */
  of(result: Result, origin: Origin): { reason: string; earlier?: Earlier } | undefined {
    const reason = this.whyRunAgain(result, origin);
    if (reason) return { reason };
    return origin.solver && this.judging(result, origin);
  }

  hasOracleAnswer(result: Result, { start, answersUntil }: Origin): boolean {
    const { plan, instances } = this.workload;
    const { oracleKept, edited } = result.extras ?? {};
    const oracle = oracleOf(plan);
    if (!oracle || !oracleKept || edited || oracleChanged(start.plan, plan)) return false;
    const stored = statOf(resolve(this.folder, this.files.oraclePath(instances[result.instance], oracle)));
    return stored !== undefined && stored.mtimeMs <= answersUntil && !this.changeOfInstance(result, start.plan);
  }

  removeLogs({ instance, solver, extras }: Result): void {
    if (extras?.logged) this.files.removeLogs(this.workload.instances[instance], this.workload.plan.solvers[solver]);
  }

  private whyRunAgain(result: Result, { start: { plan: before }, solver, answersUntil }: Origin): string | undefined {
    const { plan } = this.workload;
    if (!solver) {
      const isSame = isSameProblem(result, before, plan) && !differs(before.problem, plan.problem);
      return isSame ? (this.changeOfInstance(result, before) ?? this.troubleOf(result)) : "problem or checker changed";
    }
    const stored = (): Stats | undefined => (result.answered ? statOf(this.answerOf(result)) : undefined);
    const answerBytes = (): number => stored()?.size ?? Number.POSITIVE_INFINITY;
    const change = changeOfTask(result, before, plan, solver, answerBytes) ?? this.changeOfInstance(result, before);
    if (change) return change;
    if (result.extras?.edited && !this.onlyJudgeWasEdited(result)) return "code was edited during the run";
    if (result.extras?.starved && result.verdict === "TLE") return "starved of a core";
    if (!result.answered) return this.keepsAnswers && isSuccess(result.verdict) ? "answer file missing" : undefined;
    const written = stored()?.mtimeMs;
    if (written === undefined) return "answer file missing";
    // Perhaps by a later invocation, which was stopped before it could journal the result.
    return written > answersUntil ? "answer file overwritten" : undefined;
  }

  private troubleOf({ extras, verdict }: Result): string | undefined {
    if (extras?.edited) return "code was edited during the run";
    return verdict === "JE"
      ? `${extras?.detail?.startsWith(ORACLE_FAILED) ? "oracle" : "checker"} had failed`
      : undefined;
  }

  private changeOfInstance({ instance, bytes, modified, extras }: Result, before: Plan): string | undefined {
    const { plan, instances } = this.workload;
    const path = instances[instance];
    if (modified === undefined) return "instance was unreadable";
    if (stampOf({ size: bytes, modified, packedBytes: extras?.packedBytes }) !== currentStamp(plan.cwd, path))
      return "instance changed";
    if (before.decompress !== plan.decompress && archiveSuffixOf(path)) return "--decompress changed";
    const [old, current] = [before, plan].map(({ inputBytes = LARGEST_FILE }) => inputBytes);
    // An archive that was not unpacked has no size.
    return (bytes === undefined ? old !== current : bytes <= old !== bytes <= current) ? "limits changed" : undefined;
  }

  private onlyJudgeWasEdited({ solver, extras }: Result): boolean {
    const parts = this.workload.watched.filter(({ code }) => Object.hasOwn(code, `${extras?.edited}`));
    return parts.length > 0 && parts.every((part) => part.solver !== solver);
  }

  private judging(result: Result, { start }: Origin): { reason: string; earlier?: Earlier } | undefined {
    const { plan, instances, references } = this.workload;
    const { verdict, extras = {} } = result;
    const reference = references.get(instances[result.instance]);
    const change =
      changeOfJudge(result, start.plan, plan) ??
      (extras.referenceStamp === (reference && currentStamp(plan.cwd, reference))
        ? undefined
        : "reference answer changed") ??
      this.troubleOf(result) ??
      (start.version === FIRST_RELEASE && result.answered && mayScore(plan) ? "scores were not kept" : undefined);
    const changed = changedPatterns(result, start.plan, plan);
    const resultChanged = start.plan.patterns?.result !== plan.patterns?.result;
    const restsOnResult = verdict === "UNSOLVED" || extras.exitCode !== undefined;
    const stands = restsOnResult ? !resultChanged : !change || !gaveAnswer(result);
    // A failure that no checker saw is still one, but its row may say something of the instance or the reference.
    const concerns =
      !stands ||
      reference !== undefined ||
      extras.referenceStamp !== undefined ||
      resultChanged ||
      differs(start.plan.problem, plan.problem);
    const reason =
      (concerns && change) ||
      (changed.metrics && "metrics changed") ||
      (changed.size !== undefined && "--size changed");
    if (!reason) return undefined;
    if (verdict === "INFEASIBLE" || verdict === "INVALID") return { reason };
    const earlier = { result, stands, changed, files: this.filesOf(result) };
    const lack = lackOf(earlier, answersOnStdout(plan.solvers[result.solver]), start.version !== FIRST_RELEASE);
    return lack ? { reason: `${reason}, and ${lack}` } : { reason, earlier };
  }

  private answerOf({ instance, solver }: Result): string {
    return resolve(
      this.folder,
      this.files.answerPath(this.workload.instances[instance], this.workload.plan.solvers[solver]),
    );
  }

  private filesOf(result: Result): Earlier["files"] {
    const { instances, plan } = this.workload;
    const files: Earlier["files"] = { answer: result.answered ? this.answerOf(result) : undefined };
    for (const stream of result.extras?.logged ? LOG_STREAMS : []) {
      const path = resolve(
        this.folder,
        this.files.logPath(instances[result.instance], plan.solvers[result.solver], stream),
      );
      if (existsSync(path)) files[stream] = path;
    }
    return files;
  }
}

function leftOutWarnings(leftOut: Map<string, number>): string[] {
  if (leftOut.size === 0) return [];
  return [
    `this command leaves out ${counted(sum(leftOut.values()), "earlier result")} of ${someOf([...leftOut.keys()])}; to keep them in the reports, ` +
      "--resume with the earlier solvers, values and seeds beside the new ones, which does not run them again",
  ];
}

export function planResumption(folder: string, workload: Workload, keepsAnswers: boolean): Resumption | undefined {
  const { plan, instances, itemFor } = workload;
  const history = new History(folder, workload);
  const { latest } = history;
  if (history.invocations.length === 0 && !history.damage) return undefined;
  const answersRoot = history.invocations.at(0)?.answersRoot ?? workload.root;
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length, plan.solvers.length);
  const toJudge = new Map<number, Item & Required<Pick<Item, "solvers" | "earlier">>>();
  const [redone, judgedAgain]: Record<string, number>[] = [{}, {}];
  const oracleKept = new Set<number>();
  latest.forEach((result) => {
    const { instance, solver, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !plan.solvers.some((spec) => takesProblem(spec, problem))) return;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (solver !== NO_SOLVER && reusable.get(instance, NO_SOLVER)) return;
    const origin = history.originOf(result);
    if (review.hasOracleAnswer(result, origin)) oracleKept.add(instance);
    const { reason, earlier } = review.of(result, origin) ?? {};
    if (reason === undefined) reusable.put(withMetricsOf(plan, result));
    else if (earlier) {
      const item = getOrAdd(toJudge, instance, () => ({ ...itemFor(instance), solvers: [], earlier: {} }));
      item.solvers.push(solver);
      item.earlier[solver] = earlier;
      judgedAgain[reason] = (judgedAgain[reason] ?? 0) + 1;
    } else {
      review.removeLogs(result);
      const superseded = solver === NO_SOLVER && plan.solvers.some((_, other) => latest.get(instance, other));
      if (!superseded) redone[reason] = (redone[reason] ?? 0) + 1;
    }
  });
  const reuse = { reused: reusable.size, redone, ...(toJudge.size > 0 && { judgedAgain }) };
  return {
    reusable,
    carried: history.carried(reusable),
    toJudge: [...toJudge.values()],
    oracleKept,
    reuse,
    warnings: [
      ...(history.damage
        ? [`the journal was damaged: ${history.damage}; tasks whose results were lost ran again`]
        : []),
      ...leftOutWarnings(history.leftOut),
    ],
    answersRoot,
  };
}
