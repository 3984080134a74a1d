// What a run reads from its solvers' output, and the objective that it ranks them by.

import { SolvepoolError } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import { FIXED_COLUMNS, GAP, INSTRUCTIONS, RESULT_COLUMN, SEED_COLUMN, TIME } from "../core/result.ts";
import { type Direction, RESOURCE_METRICS, SCORE } from "../core/verdict.ts";
import { compact, listed } from "../core/words.ts";
import {
  metricsNamedIn,
  type Objective,
  type Patterns,
  type Plan,
  type RegexSources,
  type Scoring,
  type SolverSpec,
  scoringProgram,
} from "../engine/protocol.ts";
import type { ChosenProblem } from "./chosen-problem.ts";

/** Refuses a metric or a parameter with a column's name. Case is ignored, as spreadsheets and databases ignore it. */
export function requireFreeNames(
  metrics: string[],
  parameters: { name: string; place?: string }[],
  placeOfMetrics?: string,
): void {
  const taken = new Set([...FIXED_COLUMNS, SEED_COLUMN, RESULT_COLUMN, SCORE]);
  const claim = (kind: string, name: string, place?: string): void => {
    const advice = name === SEED_COLUMN ? "for seeds there is --seeds" : "choose another name";
    const cause = `the ${kind} ${name} has the name of another column; ${advice}`;
    if (taken.has(name.toLowerCase())) throw new SolvepoolError(compact(place, cause).join(": "));
    taken.add(name.toLowerCase());
  };
  for (const name of new Set(metrics)) if (name !== SCORE) claim("metric", name, placeOfMetrics);
  for (const { name, place } of parameters) claim("parameter", name, place);
}

/** Drops repeated sources of a metric. A single source is stored without a list around it. */
function normaliseSources(given: string | true | (string | true)[]): RegexSources {
  const sources = [...new Set([given].flat().map((source) => (source === true ? "" : source)))];
  return sources.length === 1 ? sources[0] : sources;
}

/** What `--result`, `--size` and `--metric` look for in a solver's output. Undefined if none is given. */
export function outputPatterns({
  result: results = [],
  size,
  metrics = {},
}: Pick<Request, "result" | "size" | "metrics">): Patterns | undefined {
  const sources = Object.entries(metrics).map(([name, given]) => [name, normaliseSources(given)]);
  const result = results.length > 0 ? normaliseSources(results) : undefined;
  if (result === undefined && size === undefined && sources.length === 0) return undefined;
  return { result, size, metrics: sources.length > 0 ? Object.fromEntries(sources) : undefined };
}

/** Decides which score marks an invalid answer, and whether scores are costs. Undefined for the defaults. */
export function chooseScoring(
  { invalidScore }: Request,
  plan: Plan,
  objective: Objective | undefined,
): Scoring | undefined {
  const { name = SCORE, direction } = objective ?? {};
  const isMetric = name === SCORE ? !mayScore(plan) && objective !== undefined : !RESOURCE_METRICS.includes(name);
  if (invalidScore !== undefined && !isMetric && !mayScore(plan))
    throw new SolvepoolError("--invalid-score needs a checker that gives scores, or a metric as the objective");
  const minimises = (protocol: string): boolean =>
    name === SCORE &&
    direction === "min" &&
    [plan.checker, plan.interactor].some((judge) => judge?.protocol === protocol);
  // Scorers give 0 to an answer that breaks the rules, which would beat all others where scores are minimised.
  // A tester has no other way to reject a move, after which it cuts the solver off.
  const rejectsZero = minimises("score") || plan.interactor?.protocol === "score";
  const invalid = invalidScore === "none" ? undefined : (invalidScore ?? (rejectsZero ? 0 : undefined));
  const isCost = minimises("testlib") || undefined;
  const metric = isMetric && typeof invalidScore === "number" ? name : undefined;
  return invalid === undefined && !isCost ? undefined : { invalid, isCost, metric };
}

/** Whether a checker or the interactor of the run can give a score. */
function mayScore(plan: Plan): boolean {
  return scoringProgram(plan) !== undefined || (plan.problem.kind === "module" && plan.problem.hasChecker);
}

function impliedDirection(plan: Plan, { outline, direction = "max" }: ChosenProblem): Direction | undefined {
  const { protocol = "score" } = scoringProgram(plan) ?? {};
  if (protocol === "score") return outline?.objective;
  return protocol === "kattis" ? direction : "max";
}

/** Refuses `--cpu-limit` where processor time cannot be measured. `lacking` says why there is no launcher. */
export function requireMeasurable({ limits, profile }: Plan, solvers: SolverSpec[], lacking?: string): void {
  const has = (kind: SolverSpec["kind"]): boolean => solvers.some((spec) => spec.kind === kind);
  const [cause] = compact(
    has("builtin") && "a built-in solver has no process of its own to measure; use --timeout",
    has("program") && lacking !== undefined && `it takes the measures of the launcher, and ${lacking}`,
    process.platform !== "linux" && "measuring processor time needs Linux",
    profile && "--profile adds to the processor time",
  );
  if (limits.cpuLimitMs !== undefined && cause) throw new SolvepoolError(`--cpu-limit cannot be enforced: ${cause}`);
}

export function chooseObjective(
  { minimize, maximize, best, bestColumn }: Request,
  plan: Plan,
  solvers: SolverSpec[],
  problem: ChosenProblem,
  /** Why there is no launcher. */
  lacking?: string,
): Objective | undefined {
  if (minimize !== undefined && maximize !== undefined)
    throw new SolvepoolError("give --minimize or --maximize, not both");
  if (bestColumn !== undefined && best === undefined) throw new SolvepoolError("--best-column needs --best");
  const name = minimize ?? maximize;
  if (name === undefined) {
    const direction = impliedDirection(plan, problem);
    if (direction) return { name: SCORE, direction, ifScored: true };
    if (best === undefined) return undefined;
    throw new SolvepoolError("--best needs an objective: give --minimize or --maximize");
  }
  const isMeasured = solvers.some(({ kind }) =>
    kind === "program" ? plan.launcher !== undefined : kind === "module" && process.platform === "linux",
  );
  const hasUsersSolvers = solvers.some(({ kind }) => kind !== "builtin");
  if (best !== undefined && [...metricsNamedIn([plan, ...solvers]), ...(plan.params ?? [])].includes(GAP))
    throw new SolvepoolError(`--best gives the column ${GAP}, so a metric or a parameter needs another name`);
  const metrics = hasUsersSolvers ? metricsNamedIn([plan, ...solvers]) : [];
  const known = [...new Set([...(mayScore(plan) ? [SCORE] : []), ...metrics, ...(isMeasured ? RESOURCE_METRICS : [])])];
  if (known.includes(name)) return { name, direction: minimize === undefined ? "max" : "min" };
  let advice = `if a solver of yours prints or returns it, add --metric ${name}`;
  if (name === SCORE) advice = `it takes a checker that gives one; ${advice}`;
  if (RESOURCE_METRICS.includes(name)) {
    advice = solvers.some(({ kind }) => kind === "program")
      ? `it is measured by the launcher, and ${lacking}`
      : "it is measured for programs and modules on Linux, and a built-in solver has no process of its own";
  }
  if (name === INSTRUCTIONS && plan.counter) advice = "without an objective, --measure instructions ranks by them";
  if (name === TIME) advice = "without an objective, solvers are ranked by time";
  throw new SolvepoolError(
    `no solver or checker reports the objective ${name}: ${advice}${known.length > 0 ? `. This run has ${listed(known)}` : ""}`,
  );
}
