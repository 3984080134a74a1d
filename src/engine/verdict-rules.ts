// Every rule that gives a verdict, in the order in which a task meets them.

import { toText } from "../core/bytes.ts";
import type { Limits } from "../core/options.ts";
import type { Notes, Result } from "../core/result.ts";
import { formatDuration } from "../core/units.ts";
import {
  type Finding,
  isGivenUp,
  isSolverFault,
  isSuccess,
  type Metrics,
  SCORE,
  type Verdict,
} from "../core/verdict.ts";
import { compact } from "../core/words.ts";
import type { Extraction } from "./extraction.ts";
import { type Failure, limitExceeded, noAnswerAfterStop, OUT_OF_MEMORY } from "./failures.ts";
import type { Content } from "./items.ts";
import type { CheckerOutput, Oracle, Ruling, Solver, SolverOutput } from "./parts.ts";
import type { Scoring } from "./protocol.ts";

const failureFinding = (verdict: Verdict, { detail, picture }: Failure): Finding => ({ verdict, detail, picture });

/** A validator or a checker may find fault with the instance. Any other failure is its own, and no solver's. */
function judgeFailureFinding(part: string, failure: Failure): Finding {
  if (failure.kind === "invalid") return failureFinding("INVALID", failure);
  if (failure.kind === "infeasible") return failureFinding("INFEASIBLE", failure);
  return { verdict: "JE", detail: `the ${part} failed: ${failure.detail}` };
}

/** The verdict of an instance that could not be read or validated. Such an instance has no tasks. */
export function validatorFinding(failure: Failure): Finding {
  return judgeFailureFinding("validator", failure);
}

/** Whether only waiting for a core took the solver past the time limit, which is not the solver's fault. */
export function wasStarved({ graceMs = 0 }: Solver, output: SolverOutput, { timeoutMs }: Limits): boolean {
  const { failure, solveMs = 0, waitedMs = 0 } = output;
  if (failure?.kind === "time" || failure?.kind === "processor time") return failure.starved === true;
  return solveMs > timeoutMs + graceMs && solveMs - waitedMs <= timeoutMs + graceMs;
}

/** The verdict for a solver's failure. Returns undefined if the solver answered in time, and the checker decides. */
export function solverFault(solver: Solver, output: SolverOutput, limits: Limits): Finding | undefined {
  const { failure, solveMs = 0, waitedMs = 0 } = output;
  const isLate = solveMs - waitedMs > limits.timeoutMs + (solver.graceMs ?? 0);
  // A solver with a grace period is only told to stop at the processor limit, and so may exceed it.
  const { cpuLimitMs } = limits;
  const isOverCpuLimit = cpuLimitMs !== undefined && !solver.graceMs && (output.metrics?.cpu_ms ?? 0) > cpuLimitMs;
  if ((isLate || isOverCpuLimit) && (!failure || failure.kind === "crash"))
    return failureFinding("TLE", limitExceeded(isOverCpuLimit ? "processor time" : "time", limits));
  if (!failure) return undefined;
  if (failure.kind === "time" || failure.kind === "processor time") return failureFinding("TLE", failure);
  if (failure.kind === "no answer") return failureFinding("WA", failure);
  if (failure.kind === "output") return failureFinding("OLE", failure);
  if (failure.kind === "memory" || OUT_OF_MEMORY.test(failure.stderr ?? "")) return failureFinding("MLE", failure);
  if (failure.kind !== "infeasible") return failureFinding("RTE", failure);
  return solver.proves
    ? failureFinding("INFEASIBLE", failure)
    : { verdict: "RTE", detail: `the solver claims that the instance is infeasible: ${failure.detail}` };
}

/** Whether a `TLE` came from the wall time, which more cores might cut. They would not cut the processor time. */
export function metWallLimit({ failure, metrics }: SolverOutput, limits: Limits): boolean {
  const { cpuLimitMs = Number.POSITIVE_INFINITY } = limits;
  return failure?.kind !== "processor time" && (metrics?.cpu_ms ?? 0) <= cpuLimitMs;
}

/** The notes of a task that had a time cap. Meeting the cap is no real timeout, and is not worth a second try. */
export function notesUnderCap({ verdict, notes }: Result, capMs: number): Notes {
  const detail = `stopped after ${formatDuration(capMs)}, when it could no longer win`;
  return { ...notes, starved: undefined, cores: undefined, ...(verdict === "TLE" && { capMs, detail }) };
}

/** Returns undefined if the oracle answered. If it failed, no solver is blamed, since the instance may be unsound. */
export function oracleFault({ solver, limits }: Oracle, output: SolverOutput): Finding | undefined {
  if (output.failure?.kind === "infeasible") return failureFinding("INFEASIBLE", output.failure);
  const fault = solverFault(solver, output, limits);
  return fault && { verdict: "JE", detail: `the oracle failed: ${fault.detail}`, blame: "oracle" };
}

/** How SAT, SMT and pseudo-Boolean solvers and theorem provers say that they gave up. */
const GIVEN_UP = /^(unknown|indeterminate|indet|unsupported|timeout|memout|gaveup|resourceout)$/i;

/**
 * The verdict under `--result`, given the solver's `fault`. A solver that gives up has not crashed, even though
 * `--ok-exit` seldom lists its exit code.
 */
export function resultPatternFinding(
  result: string | undefined,
  fault: Finding | undefined,
  failure?: Failure,
): Finding | undefined {
  const exitCode = fault?.verdict === "RTE" ? failure?.exitCode : undefined;
  if (result !== undefined && GIVEN_UP.test(result) && (!fault || exitCode !== undefined)) {
    return { verdict: "UNSOLVED", detail: `the result is ${result}` };
  }
  if (!result && (!fault || exitCode === 0)) return { verdict: "UNSOLVED", detail: "the output has no result" };
  return fault;
}

/** Whether a reference answer only says that its solver gave up, and so counts as missing. */
export function isGivenUpReference(referenceResult: Uint8Array | undefined): boolean {
  return referenceResult !== undefined && GIVEN_UP.test(toText(referenceResult.subarray(0, 100)).trim());
}

/** The verdict when the search of an output with a regular expression was given up. */
export function searchFailureFinding(searchError: string): Finding {
  return { verdict: "JE", detail: searchError, blame: "search" };
}

/** The verdict when the checker needs a reference answer, and there is no usable one. */
export function missingReferenceFinding(reference: Content | undefined): Finding {
  return reference && !reference.bytes
    ? { verdict: "JE", detail: `the reference answer is unusable: ${reference.refusal}` }
    : { verdict: "UNCHECKED", detail: "" };
}

export function checkerFinding(output: CheckerOutput, scoring?: Scoring, part = "checker"): Finding {
  return "failure" in output
    ? judgeFailureFinding(part, output.failure)
    : applyInvalidScore(output, output.metrics, SCORE, scoring);
}

/**
 * The first fault in the order of a dialogue decides. An interactor that rejects a move or fails by itself comes before
 * anything that the solver does afterwards. A solver's `fault` comes before the interactor's reaction to its silence.
 */
export function dialogueFinding(ruling: Ruling, fault: Finding | undefined, scoring?: Scoring): Finding {
  const finding = checkerFinding(ruling.judged, scoring, "interactor");
  return fault && (ruling.followsFailure || isSuccess(finding.verdict)) ? fault : finding;
}

/** Rejects an answer whose metric `name` equals `--invalid-score`. `metrics` are the checker's or the solver's. */
export function applyInvalidScore(
  finding: Finding,
  metrics: Metrics | undefined,
  name: string,
  scoring?: Scoring,
): Finding {
  const invalid = scoring?.invalid;
  if (invalid === undefined || metrics?.[name] !== invalid || !isSuccess(finding.verdict)) return finding;
  const reason = `a ${name} of ${invalid} means a rejected answer, unless --invalid-score is none`;
  return { ...finding, verdict: "WA", detail: compact(finding.detail, reason).join("; ") };
}

/** How far a printed value may stray from an optimum, as a share of it. Programs often print six digits. */
const OPTIMUM_TOLERANCE = 1e-5;

/** Undoes `applyOptimum`, since the list of optima may have changed. */
export function undoOptimum(result: Result): Result {
  if (!result.notes?.overruled) return result;
  const { overruled, ...notes } = result.notes;
  return { ...result, verdict: overruled, notes: { ...notes, detail: undefined } };
}

/** Rejects a result that beats a proven optimum by `gain`, since then the answer or the list is wrong. */
export function applyOptimum(result: Result, optimum: number, gain: number): Result {
  const beatsOptimum = gain > OPTIMUM_TOLERANCE * Math.max(Math.abs(optimum), 0.1);
  if (!beatsOptimum || !isSuccess(result.verdict)) return result;
  const detail = `it beats the proven optimum ${optimum} of --best, so the answer or that list is wrong`;
  return { ...result, verdict: "WA", notes: { ...result.notes, detail, overruled: result.verdict } };
}

/**
 * The verdict for a solver that SIGTERM ended before it wrote anything more. Its output may be only a log. Returns
 * undefined if the output counts as an answer: the checker accepts it, or it has a result or a metric.
 */
export function cutOffFinding(
  { verdict, blame }: Finding,
  extraction: Extraction | undefined,
  limits: Limits,
): Finding | undefined {
  const hasValues =
    verdict !== "UNSOLVED" &&
    (extraction?.result || (verdict === "UNCHECKED" && Object.keys(extraction?.metrics ?? {}).length > 0));
  if (verdict === "AC" || blame || hasValues) return undefined;
  return { verdict: "TLE", detail: noAnswerAfterStop(limits).detail };
}

/**
 * Whether to check that the instance has a solution before the solver is blamed. A solver that `proves` would have
 * reported infeasibility itself, unless it ran out of time.
 */
export function needsFeasibility(solver: Solver, { verdict }: Finding): boolean {
  return solver.proves ? verdict === "TLE" : isSolverFault(verdict);
}

/** If the default solver finds the instance infeasible, that is the verdict of every other solver's task too. */
export function infeasibilityFinding({ failure }: SolverOutput): Finding | undefined {
  return failure?.kind === "infeasible" ? failureFinding("INFEASIBLE", failure) : undefined;
}

/** Rates a reference answer by the checker's `finding` on it. There is no finding if the answer is unreadable. */
export function rateReference(finding: Finding | undefined): "ok" | "bad" | undefined {
  if (finding?.verdict === "JE") return undefined;
  return finding?.verdict === "AC" ? "ok" : "bad";
}

/** Whether this verdict keeps a solver from being timed against the others. */
export function disqualifies(verdict: Verdict, allowTimeouts: boolean | undefined): boolean {
  return isSolverFault(verdict) && !(allowTimeouts && isGivenUp(verdict));
}

/** If a repeat's verdict differs, returns the worse result with a remark. Returns undefined if the first stands. */
export function mergeRepeat(first: Result, repeat: Result): Result | undefined {
  if (repeat.verdict === first.verdict || first.notes?.varies) return undefined;
  const worse = isSuccess(first.verdict) ? repeat : first;
  const variation = `the verdict varies between repeats (${first.verdict}, then ${repeat.verdict})`;
  const detail = compact(variation, worse.notes?.detail).join(": ");
  return { ...worse, notes: { ...worse.notes, reference: first.notes?.reference, detail, varies: true } };
}
