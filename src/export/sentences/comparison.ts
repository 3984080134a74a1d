// What `compare` says of two runs: what differs between them, and what a gate finds.

import { hasDifferentAnswers } from "../../analysis/changes.ts";
import type { NamedResult, RunComparison } from "../../analysis/compare.ts";
import { findDisagreements } from "../../analysis/disagreements.ts";
import { applyGates, type Gates } from "../../analysis/gates.ts";
import { describeJudge, differingFile, haveSameJudge } from "../../analysis/judges.ts";
import { SINGLE_TIME } from "../../analysis/measures.ts";
import { findStarvedTasks } from "../../analysis/starvation.ts";
import { isGivenUp } from "../../core/verdict.ts";
import { compact, counted, formatThousands, listedBriefly } from "../../core/words.ts";
import { judgeName } from "../../engine/protocol.ts";
import type { TaskName } from "../../engine/task-files.ts";
import { disqualifies } from "../../engine/verdict-rules.ts";
import type { RunRecord } from "../../record/record.ts";
import { type Sentence, sentenceText } from "../document/document.ts";
import type { GatedComparison } from "../types.ts";
import { breakdownRows, breakdownSentences } from "./breakdown.ts";
import { changeClauses, changeTone, objectiveFigure } from "./changes.ts";
import { FLAWS } from "./contrast.ts";
import { type GateOutcome, gateOutcome, gateSentence } from "./gates.ts";
import { solverNamer, taskLabel } from "./names.ts";
import { damageWarnings } from "./warnings.ts";

const MOST_CLAUSES = 10;

const taskName = ({ instance, solver, seed }: TaskName): TaskName => ({ instance, solver, seed });

function comparedSettings({ start, plan, end }: RunRecord): Record<string, string> {
  const machines = end?.workers.length ? end.workers : [start.machine];
  const distinct = (values: string[]): string => [...new Set(values)].sort().join(" + ");
  const { objective } = plan;
  return {
    machines: distinct(machines.map(({ host, cpu, cores, os }) => `${host} (${cores} × ${cpu}, ${os})`)),
    "Node versions": distinct(machines.map(({ node }) => node)),
    "solvepool versions": start.version,
    commands: start.command,
    measures: plan.counter ? "instructions" : "time",
    jobs: String(start.jobs ?? (start.submission ? "as Slurm gave" : "remote")),
    limits: JSON.stringify(plan.limits),
    objectives: objective && !objective.ifScored ? `${objective.direction} ${objective.name}` : "the problem's own",
  };
}

function comparisonWarnings({ old, current, changes, changed, unverified }: RunComparison): string[] {
  const [before, after] = [old, current].map(comparedSettings);
  return compact(
    ...Object.keys(before).map(
      (name) => before[name] !== after[name] && `the ${name} differ: ${before[name]}, then ${after[name]}`,
    ),
    !haveSameJudge(old, current) &&
      compact(`the ${judgeName(current.plan)}s differ`, differingFile(describeJudge(old), describeJudge(current))).join(
        " in ",
      ),
    ...Object.entries({ old, new: current }).flatMap(([name, run]) => [
      !run.finished && `the ${name} run is unfinished`,
      ...damageWarnings(run, `the ${name} run's`),
      findStarvedTasks(run).length > 0 && `the ${name} run was starved of a core`,
    ]),
    ...changes
      .filter(hasDifferentAnswers)
      .map(
        ({ solver, differentAnswers }) =>
          `${solver} answers ${counted(differentAnswers, "unchecked task")} differently`,
      ),
    changed.length > 0 &&
      `${counted(changed.length, "instance has", "instances have")} changed between the runs, such as ${changed[0]}, and ${changed.length > 1 ? "are" : "is"} not paired`,
    unverified.length > 0 &&
      `${counted(unverified.length, "instance is a copy or was", "instances are copies or were")} written again, such as ${unverified[0]}, and no digest tells whether the contents changed`,
    changes[0]?.objective &&
      changes[0].objective.measure.unit === undefined &&
      `${changes[0].objective.measure.name} was printed in different units, which cannot be converted`,
  );
}

/** The reasons why the times of the two runs cannot be compared. */
function whyUntimed({ old, current, pairs }: RunComparison): string[] {
  return Object.entries({ new: current, old }).flatMap(([name, { start }]) => {
    if (start.command !== "bench") return `times are judged only in two bench folders, and the ${name} one is from run`;
    const tasks = pairs.map((pair) => pair[Number(name === "new")]);
    const fault = tasks.find(({ result }) => disqualifies(result.verdict, start.allowTimeouts));
    if (!fault) return [];
    const advice = isGivenUp(fault.result.verdict) ? "; with --allow-timeouts, bench times the rest" : "";
    return `${fault.solver} was not timed in the ${name} benchmark: it is disqualified by ${fault.result.verdict} on ${fault.instance}${advice}`;
  });
}

/** Why a gate that finds no regression cannot pass the new run either. `unpaired` has no task of a new solver. */
function findObstacle({ old, current, unverified }: RunComparison, unpaired: NamedResult[]): string | undefined {
  return compact(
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

function judgeGates(
  differences: RunComparison,
  gates: Gates,
  newSolvers: string[],
  newFailures: NamedResult[],
): GateOutcome {
  const { old, current, changes } = differences;
  // Another checker may explain any difference, a worse verdict too.
  if (!haveSameJudge(old, current)) return { regressions: [], undecided: FLAWS["checkers differ"].join("; ") };
  const [first] = newFailures;
  const failed =
    first &&
    `${counted(newFailures.length, "task")} that only the new run has failed, such as ${taskLabel(first)} with ${first.result.verdict}`;
  const [onlyInOld, onlyInNew] = differences.unpaired;
  const unpaired = [...onlyInOld, ...onlyInNew.filter(({ solver }) => !newSolvers.includes(solver))];
  const untimed = gates.failSlower === undefined ? undefined : whyUntimed(differences)[0];
  return gateOutcome(
    changes.map((change) => applyGates(change, gates)),
    "repeat both benchmarks with more --time, or use --against",
    compact(failed),
    findObstacle(differences, unpaired) ?? untimed,
  );
}

function pairingSentence({ pairs, changes, unpaired: [onlyInOld] }: RunComparison, newSolvers: string[]): Sentence {
  const unjudged =
    onlyInOld.length > 0 ? `, and ${formatThousands(onlyInOld.length)} of the old run left unjudged` : "";
  const notable = changes
    .filter(
      ({ objective, time, changedVerdicts }) =>
        objective?.tasks || changedVerdicts.length > 0 || time.measure !== SINGLE_TIME,
    )
    .slice(0, MOST_CLAUSES);
  const clauses = compact(
    `${counted(pairs.length, "task")} paired${unjudged}`,
    newSolvers.length > 0 &&
      `${listedBriefly(newSolvers)} ${newSolvers.length > 1 ? "are" : "is"} new, and only checked`,
    ...notable.map((change) => `${change.solver} ${changeClauses(change)}`),
  );
  const tones = notable.map((change) => changeTone(change));
  return { text: `${clauses.join("; ")}.`, tone: tones.includes("bad") ? "bad" : tones.find(Boolean) };
}

function objectiveChanges({ changes }: RunComparison): GatedComparison["objective"] {
  const scored = changes.flatMap(({ solver, lostValues, objective }) =>
    objective ? { solver, lostValues, objective } : [],
  );
  if (scored.length === 0) return undefined;
  const { name, direction } = scored[0].objective.measure;
  const rows = scored.map(({ objective, ...row }) => {
    const [oldMean = null, newMean = null] = objective.tasks > 0 ? objective.means : [];
    return { ...row, tasks: objective.tasks, oldMean, newMean, ...objectiveFigure(objective) };
  });
  return { name, direction, rows };
}

export interface ComparisonView {
  report: GatedComparison;
  answer: Sentence[];
  differences: RunComparison;
}

/** `folders` are those of the old run and of the new. */
export function comparisonView(differences: RunComparison, folders: string[], gates?: Gates): ComparisonView {
  const { old, current, pairs, comparisons, newSolvers, breakdowns } = differences;
  const [onlyInOld, onlyInNew] = differences.unpaired;
  const newFailures = onlyInNew.filter(
    ({ result: { verdict } }) => verdict === "JE" || disqualifies(verdict, current.start.allowTimeouts),
  );
  const outcome = gates && judgeGates(differences, gates, newSolvers, newFailures);
  const answer = [
    pairingSentence(differences, newSolvers),
    ...breakdownSentences(breakdowns, solverNamer(current)),
    ...(outcome ? [gateSentence(outcome)] : []),
  ];
  const report: GatedComparison = {
    conclusion: answer.map(sentenceText).join(" "),
    runs: [old, current].map(({ request }, side) => ({ folder: folders[side], note: request.note ?? null })),
    ...(breakdowns.length > 0 && { breakdown: breakdownRows(breakdowns) }),
    benchmarks: [old, current].every(({ samples }) => samples.epochs > 1),
    finished: current.finished,
    damaged: Boolean(old.damage ?? current.damage),
    paired: pairs.length,
    changedVerdicts: pairs
      .filter(([before, after]) => before.result.verdict !== after.result.verdict)
      .map(([before, after]) => ({
        ...taskName(before.solver ? before : after),
        old: before.result.verdict,
        new: after.result.verdict,
        detail: after.result.notes?.detail ?? "",
      })),
    onlyInOld: onlyInOld.map(taskName),
    onlyInNew: onlyInNew.map(taskName),
    newSolvers,
    untimed: whyUntimed(differences),
    comparisons,
    newFailures: newFailures.map((task) => ({ ...taskName(task), verdict: task.result.verdict })),
    objective: objectiveChanges(differences),
    warnings: comparisonWarnings(differences),
    regressions: [],
    ...outcome,
  };
  return { report, answer, differences };
}
