// What `compare` holds against the new run, and how it words a change of the objective.
import { threeDigits } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { counted, grouped } from "../core/words.ts";
import { type RunComparison, slowdownsPast } from "./compare.ts";
import { type ObjectiveChange, worsening } from "./compare-objective.ts";
import { formatValue } from "./sentences.ts";
import { shortLabel, table } from "./terminal.ts";

export interface Gates {
  slowerPercent?: number;
  worsePercent?: number;
}

type Row = ObjectiveChange["rows"][number];

function changeInWords(objective: ObjectiveChange, row: Row): string {
  if (!row.change) return row.change === null ? "" : "the same";
  const way = objective.direction
    ? worsening(objective, row) > 0
      ? "worse"
      : "better"
    : row.change > 0
      ? "higher"
      : "lower";
  return `${threeDigits(100 * Math.abs(row.change))}% ${way}`;
}

const clauseOf = (objective: ObjectiveChange, row: Row): string =>
  `the ${objective.name} of ${row.solver} is ${changeInWords(objective, row)}`;

export function objectiveClauses({ objective }: RunComparison): string[] {
  return objective?.rows.filter(({ change }) => change !== null).map((row) => clauseOf(objective, row)) ?? [];
}

export function objectiveTable({ objective }: RunComparison): string[] {
  if (!objective) return [];
  return table(
    ["solver", ">tasks", `>old mean ${objective.name}`, `>new mean ${objective.name}`, "on the average task"],
    objective.rows.map((row) => [
      shortLabel(row.solver),
      grouped(row.tasks),
      formatValue(row.oldMean),
      formatValue(row.newMean),
      changeInWords(objective, row),
    ]),
  );
}

export function regressionsOf(comparison: RunComparison, { slowerPercent, worsePercent }: Gates): string[] {
  const { changedVerdicts, objective } = comparison;
  const regressions: string[] = [];
  if (slowerPercent !== undefined) {
    const lost = changedVerdicts.filter(({ old }) => old === "AC").length;
    if (lost > 0) regressions.push(`${counted(lost, "task")} lost AC`);
    for (const { solver, group } of slowdownsPast(comparison, slowerPercent / 100))
      regressions.push(`${solver} is slower on ${group}`);
  }
  if (worsePercent === undefined) return regressions;
  const unsolved = changedVerdicts.filter((change) => isSuccess(change.old) && !isSuccess(change.new)).length;
  if (unsolved > 0) regressions.push(`${counted(unsolved, "task is", "tasks are")} no longer solved`);
  if (!objective) return regressions;
  for (const row of objective.rows) {
    if (row.lostValues > 0)
      regressions.push(`${row.solver} gave no ${objective.name} on ${counted(row.lostValues, "task")}`);
    if (worsening(objective, row) > worsePercent / 100) regressions.push(clauseOf(objective, row));
  }
  return regressions;
}

/** Why a gate that found nothing could not have found it either. */
export function whyUngated(
  { benchmarks, objective }: RunComparison,
  { slowerPercent, worsePercent }: Gates,
): string | undefined {
  if (slowerPercent !== undefined && !benchmarks) {
    return "no AC was lost, but --fail-slower can judge times only in two bench folders, each with repeats";
  }
  if (worsePercent === undefined) return undefined;
  if (!objective?.direction)
    return "--fail-worse needs an objective, the same in both runs; --resume with --minimize or --maximize gives one";
  const lacking = objective.rows.length === 0 || objective.rows.some(({ tasks }) => tasks === 0);
  return lacking
    ? `--fail-worse cannot judge a solver that has no task with a value of ${objective.name} in both runs`
    : undefined;
}
