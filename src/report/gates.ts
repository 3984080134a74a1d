// What `compare` holds against the new run, and how it words a change of the objective.
import { threeDigits } from "../core/units.ts";
import { isGivenUp, isSolverFault, isSuccess } from "../core/verdict.ts";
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
  const [sign, words] = objective.direction
    ? [worsening(objective, row), ["worse", "better"]]
    : [row.change, ["higher", "lower"]];
  const way = words[sign > 0 ? 0 : 1];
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

/** What either gate holds against the new run, whatever its times and values are. */
function failuresOf({ changedVerdicts, newFailures }: RunComparison, { slowerPercent }: Gates): string[] {
  const lost = changedVerdicts.filter(({ old }) => slowerPercent !== undefined && old === "AC");
  const others = changedVerdicts.filter(({ old }) => slowerPercent === undefined || old !== "AC");
  const unsolved = others.filter((change) => isSuccess(change.old) && !isSuccess(change.new));
  const broken = others.filter(
    (change) => isGivenUp(change.old) && isSolverFault(change.new) && !isGivenUp(change.new),
  );
  const [first] = newFailures;
  const failures = [
    lost.length > 0 && `${counted(lost.length, "task")} lost AC`,
    unsolved.length > 0 && `${counted(unsolved.length, "task is", "tasks are")} no longer solved`,
    broken.length > 0 && `${counted(broken.length, "task")} went from ${broken[0].old} to ${broken[0].new} or the like`,
    first &&
      `${counted(newFailures.length, "task")} that only the new run has failed, such as ${first.instance} by ${first.solver} with ${first.verdict}`,
  ];
  return failures.filter((failure) => typeof failure === "string");
}

export function regressionsOf(comparison: RunComparison, gates: Gates): string[] {
  const { objective } = comparison;
  const { slowerPercent, worsePercent } = gates;
  if (slowerPercent === undefined && worsePercent === undefined) return [];
  const regressions = failuresOf(comparison, gates);
  for (const { solver, group } of slowerPercent === undefined ? [] : slowdownsPast(comparison, slowerPercent / 100))
    regressions.push(`${solver} is slower on ${group}`);
  if (!objective || worsePercent === undefined) return regressions;
  for (const row of objective.rows) {
    if (row.lostValues > 0)
      regressions.push(`${row.solver} gave no ${objective.name} on ${counted(row.lostValues, "task")}`);
    if (worsening(objective, row) > worsePercent / 100) regressions.push(clauseOf(objective, row));
  }
  return regressions;
}

/** Why a gate that found nothing could not have found it either. */
export function whyUngated(
  { untimed, finished, damaged, objective }: RunComparison,
  { slowerPercent, worsePercent }: Gates,
): string | undefined {
  if (damaged && (slowerPercent ?? worsePercent) !== undefined) return "nothing newly fails, but a journal is damaged";
  if (slowerPercent !== undefined && untimed.length > 0)
    return `nothing newly fails, but --fail-slower cannot judge: ${untimed[0]}`;
  if (worsePercent === undefined) return undefined;
  if (!finished) return "nothing newly fails so far, but the new run is unfinished";
  if (!objective?.direction)
    return "--fail-worse needs an objective, the same in both runs; --resume with --minimize or --maximize gives one";
  const lacking = objective.rows.length === 0 || objective.rows.some(({ tasks }) => tasks === 0);
  return lacking
    ? `--fail-worse cannot judge a solver that has no task with a value of ${objective.name} in both runs`
    : undefined;
}
