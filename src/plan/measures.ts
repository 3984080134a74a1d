// What a run reads from its solvers' output, and what it ranks them by.

import { RESULT_COLUMN, SEED_COLUMN, STANDING_COLUMNS } from "../core/column-names.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import { type Direction, SCORE, STANDING_METRICS } from "../core/verdict.ts";
import { listed, said } from "../core/words.ts";
import type { Objective, Patterns, Plan, SolverSpec } from "../engine/protocol.ts";
import type { ChosenProblem } from "./chosen-problem.ts";

/** Spreadsheets and databases ignore the case of a column's name. */
export function requireFreeNames({ metrics = {}, params = {} }: Request, places?: Map<string, string>): void {
  const taken = new Set([...STANDING_COLUMNS, SEED_COLUMN, RESULT_COLUMN, SCORE]);
  for (const [key, kind, names] of [
    ["metrics", "metric", metrics],
    ["params", "parameter", params],
  ] as const) {
    for (const name of Object.keys(names).filter((own) => key !== "metrics" || own !== SCORE)) {
      const advice = name === SEED_COLUMN ? "for seeds there is --seeds" : "choose another name";
      const cause = `the ${kind} ${name} has the name of another column; ${advice}`;
      if (taken.has(name.toLowerCase())) throw new SolvepoolError(said(places?.get(key), cause).join(": "));
      taken.add(name.toLowerCase());
    }
  }
}

export function patternsOf({ result, size, metrics = {} }: Request): Patterns | undefined {
  const sources = Object.entries(metrics).map(([name, source]) => [name, source === true ? "" : source]);
  if (result === undefined && size === undefined && sources.length === 0) return undefined;
  return { result, size, metrics: sources.length > 0 ? Object.fromEntries(sources) : undefined };
}

/** Whether a checker of the run can give a score. */
export function mayScore({ checker, problem }: Pick<Plan, "checker" | "problem">): boolean {
  return checker !== undefined || (problem.kind === "module" && problem.hasChecker);
}

function impliedDirection(
  { checker }: Pick<Plan, "checker">,
  { outline, direction = "max" }: ChosenProblem,
): Direction | undefined {
  if (!checker) return outline?.objective;
  return checker.protocol === "score" ? outline?.objective : checker.protocol === "kattis" ? direction : "max";
}

export function chooseObjective(
  { minimize, maximize, best }: Request,
  plan: Plan,
  solvers: SolverSpec[],
  problem: ChosenProblem,
): Objective | undefined {
  if (minimize !== undefined && maximize !== undefined)
    throw new SolvepoolError("give --minimize or --maximize, not both");
  const name = minimize ?? maximize;
  if (name === undefined) {
    const direction = impliedDirection(plan, problem);
    if (direction) return { name: SCORE, direction, ifScored: true };
    if (best === undefined) return undefined;
    throw new SolvepoolError("--best needs an objective: give --minimize or --maximize");
  }
  const hasPrograms = plan.launcher !== undefined && solvers.some(({ kind }) => kind === "program");
  const hasOwnSolvers = solvers.some(({ kind }) => kind !== "builtin");
  const metrics = hasOwnSolvers ? Object.keys(plan.patterns?.metrics ?? {}) : [];
  const known = [
    ...new Set([...(mayScore(plan) ? [SCORE] : []), ...metrics, ...(hasPrograms ? STANDING_METRICS : [])]),
  ];
  if (known.includes(name)) return { name, direction: minimize === undefined ? "max" : "min" };
  let advice = `if a solver of yours prints or returns it, add --metric ${name}`;
  if (name === SCORE) advice = `it takes a checker that gives one; ${advice}`;
  if (STANDING_METRICS.includes(name)) advice = "it is measured only for programs, and that needs a C compiler";
  if (name === "solve_ms") advice = "without an objective, solvers are ranked by time";
  throw new SolvepoolError(
    `nothing yields the objective ${name}: ${advice}${known.length > 0 ? `. This run has ${listed(known)}` : ""}`,
  );
}
