// Two runs side by side, with the words for what differs and for what a gate finds.

import type { Differences, Gone } from "../../analysis/compare.ts";
import { type ObjectiveChange, type ObjectiveRow, worsening } from "../../analysis/compare-objective.ts";
import type { Untimed } from "../../analysis/compare-times.ts";
import type { Obstacle, Regressions } from "../../analysis/gates.ts";
import { ALL_GROUPS } from "../../analysis/types.ts";
import { threeDigits } from "../../core/units.ts";
import { isGivenUp } from "../../core/verdict.ts";
import { counted, grouped, listed, said, someOf } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { formatRatio } from "./figures.ts";
import { suspectScoreWarning, unitsInWords } from "./value-warnings.ts";
import { damageWarnings } from "./warnings.ts";

const CLAUSES = 10;

export interface ComparisonReport extends Omit<Differences, "untimed" | "cautions" | "evidence"> {
  untimed: string[];
  warnings: string[];
}

/** What `compare --json` prints. */
export interface GatedComparison extends ComparisonReport {
  regressions: string[];
  /** Why a gate that found no regression cannot pass the run either. */
  undecided?: string;
}

export function changeInWords(objective: ObjectiveChange, row: ObjectiveRow): string {
  if (!row.change) return row.change === null ? "" : "the same";
  const [sign, words] = objective.direction
    ? [worsening(objective, row), ["worse", "better"]]
    : [row.change, ["higher", "lower"]];
  return `${threeDigits(100 * Math.abs(row.change))}% ${words[sign > 0 ? 0 : 1]}`;
}

const objectiveClause = (objective: ObjectiveChange, row: ObjectiveRow): string =>
  `the ${objective.name} of ${row.solver} is ${changeInWords(objective, row)}`;

export function whyUntimed({ cause, run, solver, fault }: Untimed): string {
  if (cause === "no benchmark") return `times are judged only in two bench folders, and the ${run} one is from run`;
  if (cause === "unfinished") return "the new benchmark is unfinished";
  if (cause === "nothing shared") return `${solver} solved no instance on both sides`;
  if (cause === "too few repeats" && !run) return "an interval needs at least 2 repeats";
  if (cause === "not both") return `${solver} and its baseline were not both timed, as happens after a failure`;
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
  const { cautions, evidence: _, ...differences } = given;
  const { otherResults, changed, unverified, drift, suspectScore } = cautions;
  const { objective } = given;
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
    changed.length > 0 &&
      `${counted(changed.length, "instance has", "instances have")} changed between the runs, such as ${changed[0]}, and ${changed.length > 1 ? "are" : "is"} not paired`,
    unverified.length > 0 &&
      `${counted(unverified.length, "instance is a copy or was", "instances are copies or were")} written again, such as ${unverified[0]}, and no digest tells whether the contents changed`,
    objective?.units &&
      `${objective.name} was printed in different units (${unitsInWords(objective.units)}), ${objective.units.unit ? "and is compared in ms" : "which cannot be converted"}`,
    suspectScore && `in the new run, ${suspectScoreWarning(suspectScore)}`,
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

function goneInWords({ solvers, groups, share }: Gone): string {
  if (solvers.length > 0) return `the solver ${someOf(solvers)}`;
  return groups.length > 0 ? `the group ${someOf(groups)}` : `${threeDigits(100 * share)}% of the tasks`;
}

export function obstacleInWords(
  obstacle: Obstacle,
  { untimed, objective }: Pick<ComparisonReport, "untimed" | "objective">,
  remedy = "repeat both benchmarks on one machine, with more --time",
): string {
  if (obstacle.cause === "gone")
    return `nothing newly fails, but the gate cannot judge what is missing or changed in the new run: ${goneInWords(obstacle.gone)}`;
  if ("row" in obstacle) {
    const { solver, group, speedup } = obstacle.row;
    const subject = `${solver}${group === ALL_GROUPS ? "" : ` on ${group}`}`;
    if (obstacle.cause === "remembers")
      return `--fail-slower cannot judge: ${subject} seems to remember its answers now, so its repeats say nothing of its speed`;
    const doubts = {
      "seems slower": `${subject} takes ${formatRatio(1 / (speedup ?? 1))} as long, which is past the threshold, but noise or drift may explain that`,
      "machine faster": `the machine itself was faster in the new run, which may hide a slowdown of ${subject}`,
      "too noisy": `the timings of ${subject} are too noisy to rule a slowdown out`,
    };
    return `--fail-slower cannot judge: ${doubts[obstacle.cause]}; ${remedy}`;
  }
  return {
    damaged: "nothing newly fails, but a journal is damaged",
    untimed: `nothing newly fails, but --fail-slower cannot judge: ${untimed[0]}`,
    "other results":
      "nothing newly fails, but results differ that did not before; reference answers or --oracle would tell which are right",
    unfinished: "nothing newly fails so far, but the new run is unfinished",
    "no objective":
      "--fail-worse needs an objective, the same in both runs; --resume with --minimize or --maximize gives one",
    units: `--fail-worse cannot judge: the units of ${objective?.name} differ, and cannot be converted; if an older release made a run, --resume reads its units`,
    "no values": `--fail-worse cannot judge a solver that has no task with a value of ${objective?.name} in both runs`,
  }[obstacle.cause];
}

/** The one sentence of a comparison. */
export function comparisonSentence({ paired, onlyInOld, objective, regressions }: GatedComparison): string {
  if (regressions.length > 0) return regressionSentence(regressions);
  const unjudged = onlyInOld.length > 0 ? `, and ${grouped(onlyInOld.length)} of the old run left unjudged` : "";
  const changes =
    objective?.rows.filter(({ change }) => change !== null).map((row) => objectiveClause(objective, row)) ?? [];
  return `${[`${counted(paired, "task")} paired${unjudged}`, ...changes.slice(0, CLAUSES)].join("; ")}.`;
}

export const regressionSentence = (regressions: string[]): string =>
  `Regression: ${listed(regressions.slice(0, CLAUSES))}.`;
