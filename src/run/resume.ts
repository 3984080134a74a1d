// Finds the results of earlier invocations that are still true.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { type Fingerprinted, type Plan, type SolverSpec, stampOf, takesProblem } from "../engine/protocol.ts";
import { below, LARGEST_FILE, modifiedAt } from "../engine/sources/file.ts";
import { TaskFiles } from "../engine/task-files.ts";
import type { Reuse, RunStart } from "../journal/format.ts";
import { readInvocations } from "../journal/read.ts";
import { ResultTable } from "../journal/result-table.ts";
import type { Workload } from "./prepare.ts";

export interface Earlier {
  reusable: ResultTable;
  reuse: Reuse;
  /** The first invocation's, so that reused and new answers share one tree. */
  answersRoot: string;
}

function differs(a: Fingerprinted | undefined, b: Fingerprinted | undefined): boolean {
  return a?.fingerprint !== b?.fingerprint || a?.localStamp !== b?.localStamp;
}

function settingsOf(solver: SolverSpec | undefined): string | undefined {
  return solver?.kind === "program" ? JSON.stringify(solver.settings) : undefined;
}

function changeOfSettings(
  before: Plan,
  now: Plan,
  problem: string,
  oldSolver?: SolverSpec,
  newSolver?: SolverSpec,
): string | undefined {
  if (differs(oldSolver, newSolver)) return "solver changed";
  if (settingsOf(oldSolver) !== settingsOf(newSolver)) return "the program's flags changed";
  const sameProblem = (before.problem.id ?? problem) === (now.problem.id ?? problem);
  if (!sameProblem || differs(before.problem, now.problem)) return "problem or checker changed";
  if (!oldSolver) return undefined;
  if (differs(before.checker, now.checker) || before.checker?.protocol !== now.checker?.protocol)
    return "checker changed";
  return JSON.stringify(before.limits) === JSON.stringify(now.limits) ? undefined : "limits changed";
}

interface History {
  /** The latest result of each task of this run, renumbered. */
  latest: ResultTable;
  /** For each task, why the settings of its result are out of date, if they are. */
  outdated: Map<number, string>;
  /** For each task, the invocation that its result is from. */
  invocationOf: Uint32Array;
  invocations: RunStart[];
}

function readHistory(folder: string, { plan, instances }: Workload): History {
  const latest = new ResultTable(instances.length, plan.solvers.length);
  const outdated = new Map<number, string>();
  const indexOfPath = new Map<string, number>();
  for (const [index, path] of instances.entries()) indexOfPath.set(resolve(plan.cwd, path), index);
  const invocationOf = new Uint32Array(latest.taskOf(instances.length, NO_SOLVER));
  const invocations: RunStart[] = [];
  for (const record of readInvocations(folder)) {
    const invocation = invocations.push(record.start) - 1;
    const before = record.plan;
    record.results.forEach((result) => {
      const instance = indexOfPath.get(resolve(before.cwd, record.instances[result.instance]));
      const oldSolver: SolverSpec | undefined = before.solvers[result.solver];
      const solver = plan.solvers.findIndex(
        (spec) => spec.label === oldSolver?.label && takesProblem(spec, result.problem),
      );
      if (instance === undefined || (oldSolver && solver < 0)) return;
      latest.put({ ...result, instance, solver });
      invocationOf[latest.taskOf(instance, solver)] = invocation;
      const reason = changeOfSettings(before, plan, result.problem, oldSolver, plan.solvers[solver]);
      if (reason) outdated.set(latest.taskOf(instance, solver), reason);
      else outdated.delete(latest.taskOf(instance, solver));
    });
  }
  return { latest, outdated, invocationOf, invocations };
}

function currentStamp(cwd: string, path: string): string {
  try {
    const stats = statSync(below(cwd, path));
    return stampOf({ size: stats.size, modified: modifiedAt(stats) });
  } catch {
    return "unreadable";
  }
}

export function findEarlier(folder: string, workload: Workload, keepsAnswers: boolean): Earlier | undefined {
  const { plan, instances, references } = workload;
  const { latest, outdated, invocationOf, invocations } = readHistory(folder, workload);
  const [first] = invocations;
  if (!first) return undefined;
  const answers = new TaskFiles(plan.cwd, { runFolder: folder, root: first.answersRoot });

  const changeOfFiles = (result: Result): string | undefined => {
    const path = instances[result.instance];
    if (result.modified === undefined) return "instance was unreadable";
    if (stampOf({ size: result.bytes, modified: result.modified }) !== currentStamp(plan.cwd, path))
      return "instance changed";
    const limits = [invocations[invocationOf[latest.taskOf(result.instance, result.solver)]].plan, plan];
    const [fitted, fits] = limits.map(({ inputBytes = LARGEST_FILE }) => (result.bytes ?? 0) <= inputBytes);
    if (fitted !== fits) return "limits changed";
    if (result.extras?.edited) return "code was edited during the run";
    if (result.extras?.starved && result.verdict === "TLE") return "starved of a core";
    if (result.verdict === "JE") return "checker had failed";
    if (result.solver === NO_SOLVER) return undefined;
    const reference = references.get(path);
    if (result.extras?.referenceStamp !== (reference && currentStamp(plan.cwd, reference)))
      return "reference answer changed";
    if (!result.answered) return keepsAnswers && isSuccess(result.verdict) ? "answer file missing" : undefined;
    const answer = join(folder, answers.answerPath(path, plan.solvers[result.solver].label));
    const written = statSync(answer, { throwIfNoEntry: false })?.mtimeMs;
    if (written === undefined) return "answer file missing";
    // A later invocation may have written another answer, and been stopped before it could journal the result.
    const next = invocations.at(invocationOf[latest.taskOf(result.instance, result.solver)] + 1);
    return next && written > Date.parse(next.startedAt) ? "answer file overwritten" : undefined;
  };

  const reusable = new ResultTable(instances.length, plan.solvers.length);
  const redone: Record<string, number> = {};
  latest.forEach((result) => {
    const { instance, solver, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !plan.solvers.some((spec) => takesProblem(spec, problem))) return;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (solver !== NO_SOLVER && reusable.get(instance, NO_SOLVER)) return;
    const reason = outdated.get(latest.taskOf(instance, solver)) ?? changeOfFiles(result);
    const superseded = solver === NO_SOLVER && plan.solvers.some((_, other) => latest.get(instance, other));
    if (reason && result.extras?.logged) answers.removeLogs(instances[instance], plan.solvers[solver].label);
    if (!reason) reusable.put(result);
    else if (!superseded) redone[reason] = (redone[reason] ?? 0) + 1;
  });
  return { reusable, reuse: { reused: reusable.size, redone }, answersRoot: first.answersRoot };
}
