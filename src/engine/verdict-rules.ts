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
import { said } from "../core/words.ts";
import { type Failure, limitExceeded, OUT_OF_MEMORY, unansweredStop } from "./failures.ts";
import type { Content } from "./items.ts";
import type { CheckerOutput, Oracle, Solver, SolverOutput } from "./parts.ts";
import type { Scoring } from "./protocol.ts";
import type { Reading } from "./reading.ts";

const found = (verdict: Verdict, { detail, picture }: Failure): Finding => ({ verdict, detail, picture });

/** A validator or a checker may find fault with the instance. Any other failure is its own, and no solver's. */
function ofJudgeFailure(part: string, failure: Failure): Finding {
  if (failure.kind === "invalid") return found("INVALID", failure);
  if (failure.kind === "infeasible") return found("INFEASIBLE", failure);
  return { verdict: "JE", detail: `the ${part} failed: ${failure.detail}` };
}

/** An instance that could not be read or validated gets this, and no task. */
export function ofValidator(failure: Failure): Finding {
  return ofJudgeFailure("validator", failure);
}

/** Whether only its waits for a core took the solver past the time limit. That is no fault of its own. */
export function wasStarved({ graceMs = 0 }: Solver, output: SolverOutput, { timeoutMs }: Limits): boolean {
  const { failure, solveMs = 0, waitedMs = 0 } = output;
  if (failure?.kind === "time" || failure?.kind === "processor time") return failure.starved === true;
  return solveMs > timeoutMs + graceMs && solveMs - waitedMs <= timeoutMs + graceMs;
}

/** Undefined when the solver gave an answer in time, which is then the checker's to judge. */
export function ofSolver(solver: Solver, output: SolverOutput, limits: Limits): Finding | undefined {
  const { failure, solveMs = 0, waitedMs = 0 } = output;
  const late = solveMs - waitedMs > limits.timeoutMs + (solver.graceMs ?? 0);
  // One with a grace has been told to stop at that limit, and may then use more.
  const { cpuLimitMs } = limits;
  const overused = cpuLimitMs !== undefined && !solver.graceMs && (output.metrics?.cpu_ms ?? 0) > cpuLimitMs;
  if ((late || overused) && (!failure || failure.kind === "crash"))
    return found("TLE", limitExceeded(overused ? "processor time" : "time", limits));
  if (!failure) return undefined;
  if (failure.kind === "time" || failure.kind === "processor time") return found("TLE", failure);
  if (failure.kind === "no answer") return found("WA", failure);
  if (failure.kind === "output") return found("OLE", failure);
  if (failure.kind === "memory" || OUT_OF_MEMORY.test(failure.stderr ?? "")) return found("MLE", failure);
  if (failure.kind !== "infeasible") return found("RTE", failure);
  return solver.proves
    ? found("INFEASIBLE", failure)
    : { verdict: "RTE", detail: `it gave the instance up as infeasible: ${failure.detail}` };
}

/** For a `TLE`: whether more cores might have changed it. They take nothing off the processor time. */
export function metWallLimit({ failure, metrics }: SolverOutput, limits: Limits): boolean {
  const { cpuLimitMs = Number.POSITIVE_INFINITY } = limits;
  return failure?.kind !== "processor time" && (metrics?.cpu_ms ?? 0) <= cpuLimitMs;
}

/** For a task that had a cap. Meeting that is no timeout, and is not worth a second try. */
export function notesUnderCap({ verdict, notes }: Result, capMs: number): Notes {
  const detail = `stopped after ${formatDuration(capMs)}, when it could no longer win`;
  return { ...notes, starved: undefined, cores: undefined, ...(verdict === "TLE" && { capMs, detail }) };
}

/** Undefined for an oracle that answered. Where it failed, no solver is blamed: the instance may be unsound. */
export function ofOracle({ solver, limits }: Oracle, output: SolverOutput): Finding | undefined {
  if (output.failure?.kind === "infeasible") return found("INFEASIBLE", output.failure);
  const fault = ofSolver(solver, output, limits);
  return fault && { verdict: "JE", detail: `the oracle failed: ${fault.detail}`, blame: "oracle" };
}

/** How SAT, SMT and pseudo-Boolean solvers and theorem provers say that they gave up. */
const GIVEN_UP = /^(unknown|indeterminate|indet|unsupported|timeout|memout|gaveup|resourceout)$/i;

/** With `--result`. `fault` is what `ofSolver` found. Giving up is no crash, though its exit code is seldom listed. */
export function ofResult(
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

/** A reference answer that gave up too is none. */
export function settlesNothing(referenceResult: Uint8Array | undefined): boolean {
  return referenceResult !== undefined && GIVEN_UP.test(toText(referenceResult.subarray(0, 100)).trim());
}

/** For output in which a regular expression could not be searched. */
export function ofSearch(trouble: string): Finding {
  return { verdict: "JE", detail: trouble, blame: "search" };
}

/** For an answer whose checker cannot work without the reference answer, when there is none to use. */
export function withoutReference(reference: Content | undefined): Finding {
  return reference && !reference.bytes
    ? { verdict: "JE", detail: `the reference answer is unusable: ${reference.refusal}` }
    : { verdict: "UNCHECKED", detail: "" };
}

export function ofChecker(output: CheckerOutput, scoring?: Scoring): Finding {
  return "failure" in output
    ? ofJudgeFailure("checker", output.failure)
    : ofScore(output, output.metrics, SCORE, scoring);
}

/** `metrics` are the checker's or the solver's, and `name` is the one of them that `--invalid-score` is about. */
export function ofScore(finding: Finding, metrics: Metrics | undefined, name: string, scoring?: Scoring): Finding {
  const invalid = scoring?.invalid;
  if (invalid === undefined || metrics?.[name] !== invalid || !isSuccess(finding.verdict)) return finding;
  const reason = `a ${name} of ${invalid} means a rejected answer, unless --invalid-score is none`;
  return { ...finding, verdict: "WA", detail: said(finding.detail, reason).join("; ") };
}

/** How far a printed value may stray from an optimum, as a share of it. Programs often print six digits. */
const OPTIMUM_TOLERANCE = 1e-5;

/** With the verdict that it had before `ofOptimum`, since the list may have changed. */
export function beforeOptimum(result: Result): Result {
  if (!result.notes?.overruled) return result;
  const { overruled, ...notes } = result.notes;
  return { ...result, verdict: overruled, notes: { ...notes, detail: undefined } };
}

/** No answer beats a proven optimum, so the answer or the list is wrong. `gain` is by how much the result is better. */
export function ofOptimum(result: Result, optimum: number, gain: number): Result {
  const beatsIt = gain > OPTIMUM_TOLERANCE * Math.max(Math.abs(optimum), 0.1);
  if (!beatsIt || !isSuccess(result.verdict)) return result;
  const detail = `it beats the proven optimum ${optimum} of --best, so the answer or that list is wrong`;
  return { ...result, verdict: "WA", notes: { ...result.notes, detail, overruled: result.verdict } };
}

/**
 * For a solver that SIGTERM ended with nothing more to say. What it had printed may be only a log, and is an answer
 * where the checker accepts it, or a result or a metric is found in it. Undefined then.
 */
export function ofCutOff(
  { verdict, blame }: Finding,
  reading: Reading | undefined,
  limits: Limits,
): Finding | undefined {
  const hasSaid =
    verdict !== "UNSOLVED" &&
    (reading?.result || (verdict === "UNCHECKED" && Object.keys(reading?.metrics ?? {}).length > 0));
  if (verdict === "AC" || blame || hasSaid) return undefined;
  return { verdict: "TLE", detail: unansweredStop(limits).detail };
}

/** No solver is blamed for an instance without a solution. One that proves would have said so, given the time. */
export function needsFeasibility(solver: Solver, { verdict }: Finding): boolean {
  return solver.proves ? verdict === "TLE" : isSolverFault(verdict);
}

/** What the default solver's output means for every other solver's task. */
export function ofDefaultSolver({ failure }: SolverOutput): Finding | undefined {
  return failure?.kind === "infeasible" ? found("INFEASIBLE", failure) : undefined;
}

/** From what the checker found in the reference answer itself. `finding` is missing for an unreadable one. */
export function ofReference(finding: Finding | undefined): "ok" | "bad" | undefined {
  return finding?.verdict === "JE" ? undefined : finding?.verdict === "AC" ? "ok" : "bad";
}

/** Whether a solver with this verdict is not to be timed against the others. */
export function disqualifies(verdict: Verdict, allowTimeouts: boolean | undefined): boolean {
  return isSolverFault(verdict) && !(allowTimeouts && isGivenUp(verdict));
}

/** A task whose verdict varies keeps the worse result, with a remark. Undefined when the first stands. */
export function ofRepeat(first: Result, repeat: Result): Result | undefined {
  if (repeat.verdict === first.verdict || first.notes?.varies) return undefined;
  const worse = isSuccess(first.verdict) ? repeat : first;
  const detail = `the verdict varies between repeats (${first.verdict}, then ${repeat.verdict}): ${worse.notes?.detail}`;
  return { ...worse, notes: { ...worse.notes, reference: first.notes?.reference, detail, varies: true } };
}
