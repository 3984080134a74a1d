// The warnings of a run's report.

import type { Analysis } from "../../analysis/analyse.ts";
import type { ProblemBenchmark } from "../../analysis/benchmark.ts";
import { findCountFlaw } from "../../analysis/counts.ts";
import { modulesWithState, type QuotedTasks } from "../../analysis/observations.ts";
import { findStarvedTasks, waitedShare } from "../../analysis/starvation.ts";
import { INSTRUCTIONS, printedMetric, type Result } from "../../core/result.ts";
import { RESOURCE_METRICS, SCORE } from "../../core/verdict.ts";
import { compact, counted, listed, listedBriefly, quoted, quotedLine } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import type { ColumnUnit } from "../../record/units.ts";
import type { Disagreement } from "../types.ts";
import { FLAWS } from "./contrast.ts";

const EXAMPLES = 3;

export function damageWarnings({ damage }: RunRecord, whose = "the"): string[] {
  return compact(damage && `${whose} journal is damaged: ${damage}, so results may be missing; --resume mends that`);
}

export function stateWarning(
  solver: string,
  { verdict, notes: { keepsState = verdict } = {} }: Result,
  instance: string,
): string {
  const sign =
    keepsState === verdict
      ? "gives other results in a process that it has used before"
      : `got ${keepsState} on ${instance} in a process that it had used before, and ${verdict} in a fresh one`;
  return `${solver} ${sign}, so it keeps state or is random, and each task got a fresh process; it stays warm if it keeps nothing between tasks, reports no clock reading, and takes its random numbers from --seeds`;
}

function resultWarnings({ record, observations }: Analysis): string[] {
  const { badReferences, starved, objections, cores } = observations;
  const starvedTasks = findStarvedTasks(record);
  const listInstances = (instances: Iterable<number>, count = 1): string =>
    listed([...instances].slice(0, count).map((instance) => record.instances[instance]));
  return compact(
    badReferences.size > 0 &&
      `the checker rejects ${counted(badReferences.size, "reference answer")}, such as that of ${listInstances(badReferences, EXAMPLES)}`,
    starvedTasks.length > 0 &&
      `the run was starved: ${listedBriefly([...new Set(starvedTasks.map(({ variant }) => record.variantLabel(variant)))])} waited for a core for ${Math.round(100 * waitedShare(starvedTasks))}% of the time, so no conclusion rests on those tasks; ${FLAWS.starved[1]}`,
    ...[...modulesWithState(record)].map(([solver, task]) =>
      stateWarning(solver, task, record.instances[task.instance]),
    ),
    ...[...cores]
      .slice(0, EXAMPLES)
      .map(
        ([variant, count]) =>
          `${record.variantLabel(variant)} would keep about ${count} cores busy, and met the time limit; --cores ${count} leaves each task that many, if the machine has them`,
      ),
    starved > 0 && `the machine was too busy to judge ${counted(starved, "task")} that got TLE; --resume redoes them`,
    // A search has a variant for nearly every task, so one of its objections stands for all.
    ...[...objections]
      .slice(0, record.start.tuning ? 1 : undefined)
      .map(
        ([variant, { objection, instances }]) =>
          `${record.variantLabel(variant)} has ${objection} in ${counted(instances.length, "accepted answer")}, such as that to ${listInstances(instances)}; the contest's judge rejects those`,
      ),
  );
}

function failFastWarnings({ record, standings, observations: { stopped } }: Analysis): string[] {
  const parts = [...stopped].map(
    ([variant, { count, after }]) =>
      `${counted(count, "task")} of ${record.variantLabel(variant)} after ${record.instances[after]}`,
  );
  const inRanking = standings ? "; in the ranking they count as unsolved" : "";
  return compact(parts.length > 0 && `--fail-fast left out ${listedBriefly(parts, EXAMPLES + 1)}${inRanking}`);
}

function uncheckedWarnings({ record, verdicts, disagreements: { count, compared, answers } }: Analysis): string[] {
  const { plan, instances } = record;
  const [first, second] = answers.example ?? [];
  const exactly = plan.tokens?.tolerance === undefined ? "" : " (without the tolerance)";
  const agreement =
    compared > 0 && count === 0
      ? `, but the results agree on the ${counted(compared, "instance")} that several solvers solved`
      : "";
  return compact(
    first &&
      second &&
      `the solvers' answers differ${exactly} on ${counted(answers.count, "instance")} where nothing checks them, such as those of ` +
        `${record.variantLabel(first.variant)} and ${record.variantLabel(second.variant)} on ${instances[first.instance]}; if only one answer is right, a solver is wrong. If they differ in quality, rank them by what they print, as with --metric cost --minimize cost`,
    verdicts.UNCHECKED > 0 &&
      `${counted(verdicts.UNCHECKED, "answer")} had neither a checker nor a reference answer${agreement}; ` +
        "put reference answers such as 1.ans beside 1.in, or give --oracle or --checker",
  );
}

function benchmarkWarnings(record: RunRecord, { entrants, programsAmongCalls }: ProblemBenchmark): string[] {
  // Where there are rivals, their comparison names the flaw.
  const flaw = record.plan.counter && entrants.length === 1 && findCountFlaw(record, entrants[0].timed);
  return compact(
    flaw && `the counts of ${entrants[0].solver} prove nothing, since ${FLAWS[flaw].join("; ")}`,
    programsAmongCalls.length > 0 &&
      `a whole process is compared with an in-process call: the time of ${listed(programsAmongCalls)} includes starting up, reading and writing`,
  );
}

function profileWarnings({ record: { end }, solvers }: Analysis): string[] {
  return compact(
    end?.profiles &&
      solvers.some(({ verdicts: { TLE, MLE, RTE } }) => TLE + MLE + RTE > 0) &&
      "a task whose process was stopped or died is missing from its profile; a higher --timeout lets a slow one end",
  );
}

const unitsInWords = ({ printed }: ColumnUnit): string => listedBriefly(printed.map((unit) => unit || "no unit"));

function example(record: RunRecord, { task, quote }: QuotedTasks): string {
  const { instance, solver } = record.taskName(task);
  return `such as ${quote === "" ? "that" : quotedLine(quote)} by ${solver} on ${instance}`;
}

function metricWarnings({ record, observations: { unread } }: Analysis): string[] {
  const missing = record.namedMetrics.filter((name) => !record.results.metricNames.has(name) && !unread.has(name));
  return compact(
    missing.length > 0 &&
      record.results.size > 0 &&
      `no output had a match for the metric ${listed(missing)}; a bare name takes a line such as "${missing[0]} = 12", and --metric '${missing[0]}=Total: (\\S+)' one such as "Total: 12"`,
    ...[...unread].map(
      ([name, unreadable]) =>
        `the metric ${name} is left empty in ${counted(unreadable.count, "task")} that printed no number that can be read whole, ${example(record, unreadable)}`,
    ),
    ...[...record.units.columns].map(
      ([name, column]) =>
        column.unit === undefined &&
        `${name} was printed in different units (${unitsInWords(column)}), which cannot be converted, so it has no statistics and is not ranked`,
    ),
  );
}

function objectiveWarnings({ record, standings, observations: { scored } }: Analysis): string[] {
  const { objective, values } = standings ?? {};
  if (!objective || !values) return [];
  const { beaten, unconverted, withoutValue } = values;
  const { name } = objective;
  const [lacking] = withoutValue;
  const unit = record.units.columnUnit(name);
  // Some scorers give -1 to a broken answer, which then wins where the lowest score does.
  const mayMeanRejection = name === SCORE && objective.direction === "min" && record.request.invalidScore === undefined;
  const negative =
    mayMeanRejection && (scored.has(1) || record.start.best?.some(([, value]) => value > 0)) && scored.get(-1);
  return compact(
    beaten.length > 0 &&
      `the run beat the best known ${name} on ${counted(beaten.length, "instance")}, such as ${listed(beaten.slice(0, EXAMPLES))}`,
    unconverted > 0 &&
      unit !== undefined &&
      `${counted(unconverted, "best known value is", "best known values are")} left out: ${name} has ${unit ? `the unit ${unit}` : "no unit"}, and they have none that converts to it`,
    negative &&
      `a negative score, such as that of ${record.variantLabel(negative.variant)} on ${record.instances[negative.instance]}, beats all positive ones; if the scorer means a rejection by it, add --invalid-score ${printedMetric(negative, SCORE)}`,
    lacking &&
      `${counted(withoutValue.length, "solved task")} gave no ${name}, such as ${lacking.instance} by ${lacking.solver}, and each counts 0 in "relative"`,
  );
}

function valueWarnings(analysis: Analysis, disagreement: Disagreement | undefined): string[] {
  const { plan, results } = analysis.record;
  const { selfReportedScores } = analysis.observations;
  const objective = plan.objective?.name;
  const isUnchecked =
    objective !== undefined && ![SCORE, ...RESOURCE_METRICS, plan.counter && INSTRUCTIONS].includes(objective);
  const claims = disagreement?.results
    .slice(0, EXAMPLES)
    .map(({ solver, result }) => `${solver} says ${quoted(result)}`);
  return compact(
    claims &&
      `the results disagree on ${counted(analysis.disagreements.count, "instance")}, such as ${disagreement?.instance}, where ${listed(claims)}`,
    (selfReportedScores > 0 || isUnchecked) &&
      // A tester may have printed the value.
      plan.interactor?.protocol !== "score" &&
      `${isUnchecked ? objective : SCORE} is what the solvers themselves report${plan.interactor ? "" : "; to check it, give --checker score:COMMAND"}`,
    !objective &&
      results.metricNames.has(SCORE) &&
      "the scores are not ranked; say which way is better with --minimize score or --maximize score",
    ...metricWarnings(analysis),
    ...objectiveWarnings(analysis),
  );
}

/** `disagreement` is the first of the run's disagreements. */
export function runWarnings(analysis: Analysis, disagreement: Disagreement | undefined): string[] {
  const { record, benchmark } = analysis;
  return [
    damageWarnings(record),
    record.start.warnings,
    resultWarnings(analysis),
    record.end?.warnings ?? [],
    valueWarnings(analysis, disagreement),
    failFastWarnings(analysis),
    profileWarnings(analysis),
    uncheckedWarnings(analysis),
    ...(benchmark?.problems.map((race) => benchmarkWarnings(record, race)) ?? []),
  ].flat();
}
