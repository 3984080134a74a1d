// What has changed between two plans, for one result. Each reason is worded for the run's summary.

import type { Limits } from "../../core/options.ts";
import { metricOf, type Result } from "../../core/result.ts";
import { isSuccess, SCORE } from "../../core/verdict.ts";
import {
  type Fingerprinted,
  kattisArgsOf,
  type NamedFile,
  oracleOf,
  type Patterns,
  type Plan,
  patternsFor,
  type SolverPatterns,
  type SolverSpec,
  sameSources,
} from "../../engine/protocol.ts";
import { gaveAnswer } from "./stored-output.ts";

function namedFilesDiffer(before: NamedFile[] = [], now: NamedFile[] = [], seed?: number): boolean {
  // This is asked several times for each result, and most commands name none.
  if (before.length + now.length === 0) return false;
  const outputs = new Set(now.flatMap(({ path, isOutput }) => (isOutput ? path : [])));
  const digestsOf = (files: NamedFile[]): string =>
    files
      .flatMap((file) => ((file.seed ?? seed) === seed && !file.isOutput && !outputs.has(file.path) ? file.digest : []))
      .join();
  return digestsOf(before) !== digestsOf(now);
}

/** `b` is the later one. */
export function differs(a: Fingerprinted | undefined, b: Fingerprinted | undefined, seed?: number): boolean {
  // An older release did not ask for it.
  const isOtherTool = a?.toolVersion !== undefined && b?.toolVersion !== undefined && a.toolVersion !== b.toolVersion;
  return (
    a?.fingerprint !== b?.fingerprint ||
    a?.localStamp !== b?.localStamp ||
    isOtherTool ||
    namedFilesDiffer(a?.namedFiles, b?.namedFiles, seed)
  );
}

/** An exit code of a normal end matters only to a task that may have ended in it. */
function flagsMatter(result: Result, old: SolverSpec, current: SolverSpec): boolean {
  if (old.kind !== "program" || current.kind !== "program") return false;
  const [{ okExit: before = [0], ...others }, { okExit: now = [0], ...newOthers }] = [
    old.settings ?? {},
    current.settings ?? {},
  ];
  if (JSON.stringify(others) !== JSON.stringify(newOthers)) return true;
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
  // The stack's size follows the limit, and a solver that overflows it ends in no exit code.
  const metMemory = verdict === "MLE" || (verdict === "RTE" && notes.exitCode === undefined);
  const peakBytes = 1024 * (notes.metrics?.peak_kb ?? Number.POSITIVE_INFINITY);
  if (before.memoryBytes !== now.memoryBytes && metMemory) return true;
  if (now.memoryBytes < before.memoryBytes && peakBytes > now.memoryBytes) return true;
  if (verdict === "OLE") return now.outputBytes !== before.outputBytes;
  return now.outputBytes < before.outputBytes && verdict !== "TLE" && answerBytes() > now.outputBytes;
}

/** Why the solver would not do the same again. `answerBytes` is infinite where that is not known. */
export function changeOfTask(
  result: Result,
  before: Plan,
  now: Plan,
  [old, current]: SolverSpec[],
  answerBytes: () => number,
): string | undefined {
  if (differs(old, current, result.seed)) return "solver changed";
  if (flagsMatter(result, old, current)) return "the program's flags changed";
  if (!isSameProblem(result, before, now)) return "problem or checker changed";
  if (JSON.stringify(kattisArgsOf(before)) !== JSON.stringify(kattisArgsOf(now))) return "the package's args changed";
  if (current.kind === "module" && (before.profile || now.profile)) return "profiling changes the times";
  const isSameObjective =
    before.objective?.name === now.objective?.name && before.objective?.direction === now.objective?.direction;
  if (result.notes?.capMs !== undefined && !isSameObjective) return "stopped early for another objective";
  const isUnmeasured =
    now.needed !== undefined && now.needed !== before.needed && metricOf(result, now.needed) === null;
  if (current.kind === "module" && isUnmeasured && isSuccess(result.verdict)) return `${now.needed} was not measured`;
  return limitsMatter(result, current, before.limits, now.limits, answerBytes) ? "limits changed" : undefined;
}

export function isSameProblem({ problem }: Result, before: Plan, now: Plan): boolean {
  return (before.problem.id ?? problem) === (now.problem.id ?? problem);
}

export function oracleChanged(before: Plan, now: Plan): boolean {
  const [old, current] = [before, now].map(oracleOf);
  const settingsOf = (oracle?: SolverSpec): string => JSON.stringify(oracle?.kind === "program" && oracle.settings);
  return differs(old, current) || settingsOf(old) !== settingsOf(current);
}

/** A plan as one of its solvers meets it. */
type SolverPlan = Plan & { patterns?: SolverPatterns };

export const planFor = (plan: Plan, solver: SolverSpec | undefined): SolverPlan =>
  solver?.patterns ? { ...plan, patterns: patternsFor(plan, solver) } : plan;

/** Why the same answer might not get the same verdict. */
export function changeOfJudge({ notes }: Result, before: SolverPlan, now: SolverPlan): string | undefined {
  if (differs(before.problem, now.problem)) return "problem or checker changed";
  const [old, current] = [before, now].map(
    ({ checker }) => `${checker?.protocol} ${checker?.privateDir} ${checker?.scoredGroups?.length}`,
  );
  if (differs(before.checker, now.checker) || old !== current) return "checker changed";
  if (JSON.stringify(before.tokens) !== JSON.stringify(now.tokens)) return "comparison changed";
  if (notes?.referenceStamp === undefined && oracleChanged(before, now)) return "oracle changed";
  const [was, is] = [before, now].map(({ scoring: { invalid, metric = SCORE, isCost } = {} }) => {
    return `${isCost} ${invalid !== undefined && notes?.metrics?.[metric] === invalid}`;
  });
  if (was !== is) return "the meaning of scores changed";
  const isReadAlike = (["result", "reference"] as const).every((key) =>
    sameSources(before.patterns?.[key], now.patterns?.[key]),
  );
  return isReadAlike ? undefined : "--result changed";
}

/** The new patterns that differ. A checker's score hides the solver's own, which is needed where that checker goes. */
export function changedPatterns({ notes }: Result, before: Plan, now: Plan): Patterns {
  // That search was given up half way.
  if (notes?.blame === "search") return now.patterns ?? {};
  const { result, size, metrics = {} } = now.patterns ?? {};
  const old = new Map(Object.entries(before.patterns?.metrics ?? {}));
  if (notes?.metrics?.[SCORE] !== undefined && !notes.ownScore && differs(before.checker, now.checker))
    old.delete(SCORE);
  const changed = Object.entries(metrics).filter(([name, source]) => !sameSources(old.get(name), source));
  return {
    result: sameSources(result, before.patterns?.result) ? undefined : result,
    size: size === before.patterns?.size ? undefined : (size ?? ""),
    metrics: changed.length > 0 ? Object.fromEntries(changed) : undefined,
  };
}
