// Finds the changes between two plans that matter to one result. Each reason is worded for the run's summary.

import type { Limits } from "../../core/options.ts";
import { printedMetric, type Result } from "../../core/result.ts";
import { isSuccess, SCORE } from "../../core/verdict.ts";
import {
  kattisSolverArgs,
  oracleSpec,
  type Patterns,
  type Plan,
  patternsFor,
  type SolverPatterns,
  type SolverSpec,
  sameRegexSources,
} from "../../engine/protocol.ts";
import type { ChangedParts } from "./part-changes.ts";
import { gaveAnswer } from "./stored-output.ts";

/** Whether a program's settings have changed. An accepted exit code matters only if the task may have ended in it. */
function flagsMatter(result: Result, old: SolverSpec, current: SolverSpec): boolean {
  if (old.kind !== "program" || current.kind !== "program") return false;
  const { okExit: before = [0], ...oldSettings } = old.settings ?? {};
  const { okExit: now = [0], ...newSettings } = current.settings ?? {};
  if (JSON.stringify(oldSettings) !== JSON.stringify(newSettings)) return true;
  if (gaveAnswer(result)) return before.some((code) => !now.includes(code));
  const { notes } = result;
  return notes?.exitCode !== undefined && now.includes(notes.exitCode);
}

/** A higher limit matters to a task that met the old one, and a lower one to a task that may meet the new one. */
function limitsMatter(
  { verdict, solveMs = 0, notes = {} }: Result,
  { kind }: SolverSpec,
  before: Limits,
  now: Limits,
  answerBytes: () => number,
): boolean {
  const metTime =
    verdict === "TLE" && notes.capMs === undefined
      ? now.timeoutMs > before.timeoutMs
      : (notes.capMs ?? solveMs) >= Math.min(before.timeoutMs, now.timeoutMs);
  if (before.timeoutMs !== now.timeoutMs && metTime) return true;
  const [oldCpu, newCpu] = [before, now].map(({ cpuLimitMs = Number.POSITIVE_INFINITY }) => cpuLimitMs);
  const usedMs = notes.metrics?.cpu_ms ?? (verdict === "TLE" ? 0 : Number.POSITIVE_INFINITY);
  const metCpu = verdict === "TLE" && notes.capMs === undefined ? newCpu > oldCpu : usedMs >= Math.min(oldCpu, newCpu);
  if (oldCpu !== newCpu && metCpu) return true;
  if (kind === "builtin") return false;
  // The stack's size follows the memory limit, and a stack overflow is an `RTE` without an exit code.
  const metMemory = verdict === "MLE" || (verdict === "RTE" && notes.exitCode === undefined);
  const peakBytes = 1024 * (notes.metrics?.peak_kb ?? Number.POSITIVE_INFINITY);
  if (before.memoryBytes !== now.memoryBytes && metMemory) return true;
  if (now.memoryBytes < before.memoryBytes && peakBytes > now.memoryBytes) return true;
  if (verdict === "OLE") return now.outputBytes !== before.outputBytes;
  return now.outputBytes < before.outputBytes && verdict !== "TLE" && answerBytes() > now.outputBytes;
}

/** Why an unchanged solver might behave differently under the new plan. `answerBytes` is infinite if it is unknown. */
export function findTaskChange(
  result: Result,
  before: Plan,
  now: Plan,
  [old, current]: SolverSpec[],
  answerBytes: () => number,
): string | undefined {
  if (flagsMatter(result, old, current)) return "the program's flags changed";
  if (!isSameProblem(result, before, now)) return "problem changed";
  if (JSON.stringify(kattisSolverArgs(before)) !== JSON.stringify(kattisSolverArgs(now)))
    return "the package's args changed";
  if (current.kind === "module" && (before.profile || now.profile)) return "profiling changes the times";
  const isSameObjective =
    before.objective?.name === now.objective?.name && before.objective?.direction === now.objective?.direction;
  if (result.notes?.capMs !== undefined && !isSameObjective) return "stopped early for another objective";
  const isUnmeasured =
    now.needed !== undefined && now.needed !== before.needed && printedMetric(result, now.needed) === null;
  if (current.kind === "module" && isUnmeasured && isSuccess(result.verdict)) return `${now.needed} was not measured`;
  return limitsMatter(result, current, before.limits, now.limits, answerBytes) ? "limits changed" : undefined;
}

export function isSameProblem({ problem }: Result, before: Plan, now: Plan): boolean {
  return (before.problem.id ?? problem) === (now.problem.id ?? problem);
}

export function findOracleChange(changes: ChangedParts, before: Plan, now: Plan): string | undefined {
  const [old, current] = [before, now]
    .map(oracleSpec)
    .map((oracle) => JSON.stringify(oracle?.kind === "program" && oracle.settings));
  return changes.oracle ?? (old === current ? undefined : "oracle changed");
}

/** A plan with the patterns that apply to one solver. */
type SolverPlan = Plan & { patterns?: SolverPatterns };

export const planFor = (plan: Plan, solver: SolverSpec | undefined): SolverPlan =>
  solver?.patterns ? { ...plan, patterns: patternsFor(plan, solver) } : plan;

/** Why the same answer might not get the same verdict. */
export function findJudgeChange(
  { notes }: Result,
  changes: ChangedParts,
  before: SolverPlan,
  now: SolverPlan,
): string | undefined {
  if (changes.problem ?? changes.checker) return changes.problem ?? changes.checker;
  const hadReference = notes?.referenceStamp !== undefined || notes?.oracleMs !== undefined;
  for (const role of ["checker", "interactor"] as const) {
    const [old, current] = [before, now].map(({ [role]: judge }) => {
      const { protocol, privateDir, scoredGroups, ignoresReference } = judge ?? {};
      return `${protocol} ${privateDir} ${scoredGroups?.length} ${hadReference || ignoresReference}`;
    });
    if (old !== current) return `${role} changed`;
  }
  if (JSON.stringify(before.tokens) !== JSON.stringify(now.tokens)) return "comparison changed";
  const oracle = notes?.referenceStamp === undefined && findOracleChange(changes, before, now);
  if (oracle) return oracle;
  const [oldScoring, newScoring] = [before, now].map(({ scoring: { invalid, metric = SCORE, isCost } = {} }) => {
    // A solver's failure hides its interactor's score, which would have come first if it were invalid.
    const isHidden = now.interactor && notes?.metrics?.[SCORE] === undefined;
    return `${isCost} ${isHidden ? invalid : invalid !== undefined && notes?.metrics?.[metric] === invalid}`;
  });
  if (oldScoring !== newScoring) return "the meaning of scores changed";
  const isReadAlike = (["result", "reference"] as const).every((key) =>
    sameRegexSources(before.patterns?.[key], now.patterns?.[key]),
  );
  return isReadAlike ? undefined : "--result changed";
}

/**
 * The new plan's patterns that must be searched for again. A checker's score hides the score that the solver printed,
 * so a change of checker needs the solver's score again.
 */
export function changedPatterns({ notes }: Result, changes: ChangedParts, before: Plan, now: Plan): Patterns {
  // The earlier search gave up half way, so every pattern is searched for again.
  if (notes?.blame === "search") return now.patterns ?? {};
  const { result, size, metrics = {} } = now.patterns ?? {};
  const old = new Map(Object.entries(before.patterns?.metrics ?? {}));
  if (notes?.metrics?.[SCORE] !== undefined && !notes.ownScore && changes.checker) old.delete(SCORE);
  const changed = Object.entries(metrics).filter(([name, source]) => !sameRegexSources(old.get(name), source));
  return {
    result: sameRegexSources(result, before.patterns?.result) ? undefined : result,
    size: size === before.patterns?.size ? undefined : (size ?? ""),
    metrics: changed.length > 0 ? Object.fromEntries(changed) : undefined,
  };
}
