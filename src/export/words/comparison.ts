// Two runs side by side, with the words for what differs and for what a gate finds.

import { hasOtherAnswers } from "../../analysis/changes.ts";
import type { Differences } from "../../analysis/compare.ts";
import { findDisagreements } from "../../analysis/disagreements.ts";
import { type Gates, gated } from "../../analysis/gates.ts";
import { differingFile, haveSameJudge, judgeOf } from "../../analysis/judges.ts";
import type { NamedResult } from "../../analysis/pairing.ts";
import { starvedTasksIn } from "../../analysis/waits.ts";
import { isGivenUp } from "../../core/verdict.ts";
import { counted, grouped, said, someOf } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import { disqualifies } from "../../engine/verdict-rules.ts";
import type { RunRecord } from "../../record/record.ts";
import type { GatedComparison } from "../types.ts";
import { objectiveFigureOf } from "./changes.ts";
import { contrastClause, FLAWS } from "./contrast.ts";
import { taskLabel } from "./figures.ts";
import { gateSentence, outcomeOf } from "./gates.ts";
import { damageWarnings } from "./warnings.ts";

const CLAUSES = 10;

const nameOf = ({ instance, solver, seed }: TaskName): TaskName => ({ instance, solver, seed });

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
    objectives: objective && !objective.ifScored ? `${objective.direction} ${objective.name}` : "the problem's own",
  };
}

function warningsOf({ old, current, changes, changed, unverified }: Differences): string[] {
  const [before, after] = [old, current].map(settingsOf);
  return said(
    ...Object.keys(before).map(
      (name) => before[name] !== after[name] && `the ${name} differ: ${before[name]}, then ${after[name]}`,
    ),
    !haveSameJudge(old, current) &&
      said("the checkers differ", differingFile(judgeOf(old), judgeOf(current))).join(" in "),
    ...Object.entries({ old, new: current }).flatMap(([name, run]) => [
      !run.finished && `the ${name} run is unfinished`,
      ...damageWarnings(run, `the ${name} run's`),
      starvedTasksIn(run).length > 0 && `the ${name} run was starved of a core`,
    ]),
    ...changes
      .filter(hasOtherAnswers)
      .map(({ solver, otherAnswers }) => `${solver} answers ${counted(otherAnswers, "unchecked task")} differently`),
    changed.length > 0 &&
      `${counted(changed.length, "instance has", "instances have")} changed between the runs, such as ${changed[0]}, and ${changed.length > 1 ? "are" : "is"} not paired`,
    unverified.length > 0 &&
      `${counted(unverified.length, "instance is a copy or was", "instances are copies or were")} written again, such as ${unverified[0]}, and no digest tells whether the contents changed`,
    changes[0]?.objective &&
      changes[0].objective.measure.unit === undefined &&
      `${changes[0].objective.measure.name} was printed in different units, which cannot be converted`,
  );
}

/** Why times cannot be compared. */
function whyUntimed({ old, current, pairs }: Differences): string[] {
  return Object.entries({ new: current, old }).flatMap(([name, { start }]) => {
    if (start.command !== "bench") return `times are judged only in two bench folders, and the ${name} one is from run`;
    const tasks = pairs.map((pair) => pair[Number(name === "new")]);
    const fault = tasks.find(({ result }) => disqualifies(result.verdict, start.allowTimeouts));
    if (!fault) return [];
    const advice = isGivenUp(fault.result.verdict) ? "; with --allow-timeouts, bench times the rest" : "";
    return `${fault.solver} was not timed in the ${name} benchmark: it is disqualified by ${fault.result.verdict} on ${fault.instance}${advice}`;
  });
}

/** Why a gate that finds no regression cannot pass the new run either. `unpaired` leaves out the new solvers. */
function obstacleIn({ old, current, unverified }: Differences, unpaired: NamedResult[]): string | undefined {
  return said(
    ...Object.entries({ old, new: current }).map(
      ([name, { finished, damage }]) =>
        !finished && `the ${name} run is ${damage ? "damaged" : "unfinished"}; --resume completes it`,
    ),
    unpaired.length > 0 &&
      `${counted(unpaired.length, "task is", "tasks are")} not the same in both runs, such as ${taskLabel(unpaired[0])}; run both on the same instances, solvers and seeds`,
    unverified.length > 0 && `nothing shows that ${unverified[0]} is the same in both runs; run both again`,
    findDisagreements(current).count > findDisagreements(old).count &&
      "more results disagree than before; reference answers or --oracle would tell which are right",
  )[0];
}

export function comparisonReportOf(differences: Differences, gates?: Gates): GatedComparison {
  const { old, current, pairs, changes, comparisons } = differences;
  const [onlyInOld, onlyInNew] = differences.unpaired;
  const [benchmarks, untimed] = [[old, current].every(({ samples }) => samples.epochs > 1), whyUntimed(differences)];
  const newSolvers = current.variants.flatMap(({ label }) =>
    old.variants.some((own) => own.label === label) ? [] : label,
  );
  const newFailures = onlyInNew.filter(
    ({ result: { verdict } }) => verdict === "JE" || disqualifies(verdict, current.start.allowTimeouts),
  );
  const [first] = newFailures;
  const failed =
    first &&
    `${counted(newFailures.length, "task")} that only the new run has failed, such as ${taskLabel(first)} with ${first.result.verdict}`;
  const unpaired = [...onlyInOld, ...onlyInNew.filter(({ solver }) => !newSolvers.includes(solver))];
  const obstacle = obstacleIn(differences, unpaired) ?? (gates?.failSlower === undefined ? undefined : untimed[0]);
  const moreTime = "repeat both benchmarks with more --time, or use --against";
  let outcome =
    gates &&
    outcomeOf(
      changes.map((change) => gated(change, gates)),
      moreTime,
      said(failed),
      obstacle,
    );
  // Another checker may explain any difference, a worse verdict too.
  if (gates && !haveSameJudge(old, current))
    outcome = { regressions: [], undecided: FLAWS["checkers differ"].join("; ") };
  const scored = changes.flatMap(({ solver, lostValues, objective }) =>
    objective ? { solver, lostValues, objective } : [],
  );
  const summary = [
    `${counted(pairs.length, "task")} paired${onlyInOld.length > 0 ? `, and ${grouped(onlyInOld.length)} of the old run left unjudged` : ""}`,
    ...said(
      newSolvers.length > 0 && `${someOf(newSolvers)} ${newSolvers.length > 1 ? "are" : "is"} new, and only checked`,
    ),
    ...scored
      .slice(0, CLAUSES)
      .flatMap(({ solver, objective }) => (objective.tasks > 0 ? `${solver} ${contrastClause(objective)}` : [])),
  ];
  return {
    conclusion: said(`${summary.join("; ")}.`, outcome && gateSentence(outcome)).join(" "),
    ...{ benchmarks, finished: current.finished, damaged: Boolean(old.damage ?? current.damage), paired: pairs.length },
    changedVerdicts: pairs.flatMap(([a, b]) =>
      a.result.verdict === b.result.verdict
        ? []
        : {
            ...nameOf(a.solver ? a : b),
            old: a.result.verdict,
            new: b.result.verdict,
            detail: b.result.notes?.detail ?? "",
          },
    ),
    ...{ onlyInOld: onlyInOld.map(nameOf), onlyInNew: onlyInNew.map(nameOf), newSolvers, untimed, comparisons },
    newFailures: newFailures.map((task) => ({ ...nameOf(task), verdict: task.result.verdict })),
    objective: scored[0] && {
      ...{ name: scored[0].objective.measure.name, direction: scored[0].objective.measure.direction },
      rows: scored.map(({ objective, ...row }) => {
        const [oldMean = null, newMean = null] = objective.tasks > 0 ? objective.means : [];
        return { ...row, tasks: objective.tasks, oldMean, newMean, ...objectiveFigureOf(objective) };
      }),
    },
    ...{ warnings: warningsOf(differences), regressions: [], ...outcome },
  };
}
