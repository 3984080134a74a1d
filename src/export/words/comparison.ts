// Two runs side by side, with the words for what differs and for what a gate finds.
import type { Differences, Untimed } from "../../analysis/compare.ts";
import { type ObjectiveChange, type ObjectiveRow, worsening } from "../../analysis/compare-objective.ts";
import type { Obstacle, Regressions } from "../../analysis/gates.ts";
import { threeDigits } from "../../core/units.ts";
import { isGivenUp } from "../../core/verdict.ts";
import { counted, said } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { formatRatio } from "./figures.ts";
import { damageWarnings } from "./warnings.ts";

/** What `compare --json` prints, less its regressions. */
export interface ComparisonReport extends Omit<Differences, "untimed" | "cautions"> {
  untimed: string[];
  warnings: string[];
}

export function changeInWords(objective: ObjectiveChange, row: ObjectiveRow): string {
  if (!row.change) return row.change === null ? "" : "the same";
  const [sign, words] = objective.direction
    ? [worsening(objective, row), ["worse", "better"]]
    : [row.change, ["higher", "lower"]];
  return `${threeDigits(100 * Math.abs(row.change))}% ${words[sign > 0 ? 0 : 1]}`;
}

export const objectiveClause = (objective: ObjectiveChange, row: ObjectiveRow): string =>
  `the ${objective.name} of ${row.solver} is ${changeInWords(objective, row)}`;

function whyUntimed({ cause, run, solver, fault }: Untimed): string {
  if (cause === "no benchmark") return `times are judged only in two bench folders, and the ${run} one is from run`;
  if (cause === "unfinished") return "the new benchmark is unfinished";
  if (cause === "nothing shared") return `${solver} solved no instance in both benchmarks`;
  const advice = fault && isGivenUp(fault.verdict) ? "; with --allow-timeouts, bench times the rest" : "";
  const reasons = {
    disqualified: `it is disqualified by ${fault?.verdict} on ${fault?.instance}${advice}`,
    "nothing solved": "it solved no instance",
    "too few repeats": "an interval needs at least 2 repeats",
  };
  return `${solver} was not timed in the ${run} benchmark: ${reasons[cause]}`;
}

function settingsOf({ start, plan, end }: RunRecord): Record<string, string> {
  const machines = end?.workers.length ? end.workers : [start.machine];
  const distinct = (values: string[]): string => [...new Set(values)].sort().join(" + ");
  const { objective } = plan;
  return {
    machines: distinct(machines.map(({ host, cpu, cores, os }) => `${host} (${cores} × ${cpu}, ${os})`)),
    "Node versions": distinct(machines.map(({ node }) => node)),
    "solvepool versions": start.version,
    commands: start.command,
    jobs: String(start.jobs ?? "remote"),
    limits: JSON.stringify(plan.limits),
    checkers: plan.checker?.fingerprint ?? "the problem's own",
    objectives: objective && !objective.ifScored ? `${objective.direction} ${objective.name}` : "the problem's own",
  };
}

export function comparisonReportOf(old: RunRecord, current: RunRecord, given: Differences): ComparisonReport {
  const { cautions, ...differences } = given;
  const { otherResults, resized, drift } = cautions;
  const [before, after] = [old, current].map(settingsOf);
  const runs = Object.entries({ old, new: current });
  const warnings = said(
    ...Object.keys(before).map(
      (name) => before[name] !== after[name] && `the ${name} differ: ${before[name]}, then ${after[name]}`,
    ),
    ...runs.flatMap(([name, run]) =>
      run.finished ? [] : [`the ${name} run is unfinished`, ...damageWarnings(run, `the ${name} run's`)],
    ),
    otherResults.length > 0 &&
      `the result differs in ${counted(otherResults.length, "solved task")}, such as ${otherResults[0]}`,
    resized && `some paired instances differ in size, such as ${resized}`,
    !given.benchmarks && "without repeats in both runs, drift cannot be measured, and only a factor over 2 counts",
    drift !== undefined && `the machine itself ran ${formatRatio(drift)} as fast in the new run`,
    ...runs.flatMap(([name, run]) =>
      [...run.remembering.keys()].map(
        (variant) => `${run.labelOf(variant)} seems to remember its answers in the ${name} run`,
      ),
    ),
  );
  return { ...differences, untimed: given.untimed.map(whyUntimed), warnings };
}

export function regressionClauses(regressions: Regressions, objective: ObjectiveChange | undefined): string[] {
  const { lostAc, unsolved, broken, newFailures, slower, lostValues, worse } = regressions;
  const [first] = newFailures;
  return said(
    lostAc.length > 0 && `${counted(lostAc.length, "task")} lost AC`,
    unsolved.length > 0 && `${counted(unsolved.length, "task is", "tasks are")} no longer solved`,
    broken.length > 0 && `${counted(broken.length, "task")} went from ${broken[0].old} to ${broken[0].new} or the like`,
    first &&
      `${counted(newFailures.length, "task")} that only the new run has failed, such as ${first.instance} by ${first.solver} with ${first.verdict}`,
    ...slower.map(({ solver, group }) => `${solver} is slower on ${group}`),
    ...lostValues.map((row) => `${row.solver} gave no ${objective?.name} on ${counted(row.lostValues, "task")}`),
    ...worse.map((row) => objective && objectiveClause(objective, row)),
  );
}

export function obstacleInWords(obstacle: Obstacle, { untimed, objective }: ComparisonReport): string {
  return {
    damaged: "nothing newly fails, but a journal is damaged",
    untimed: `nothing newly fails, but --fail-slower cannot judge: ${untimed[0]}`,
    unfinished: "nothing newly fails so far, but the new run is unfinished",
    "no objective":
      "--fail-worse needs an objective, the same in both runs; --resume with --minimize or --maximize gives one",
    "no values": `--fail-worse cannot judge a solver that has no task with a value of ${objective?.name} in both runs`,
  }[obstacle];
}
