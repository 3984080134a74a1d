// A run's ranking, from its results.

import { getOrAdd } from "../core/lists.ts";
import { metricOf, NO_VARIANT } from "../core/result.ts";
import { isSolverFault, isSuccess, SCORE, STANDING_METRICS } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";
import { penaltyMs } from "../stats/describe.ts";
import { isBetter, rankSolvers, ratioToBest, Tally } from "../stats/ranking.ts";
import { NOISE_MARGIN } from "../stats/speedup.ts";
import { byProblem, type Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import { type RankedBy, type RankingRow, VIRTUAL_BEST } from "./types.ts";

/** A run times each task once, and an instance's first solver meets colder caches than the next. */
export const MARGIN_OF_SINGLE_TIMES = 0.1;

/** The ranking of one problem. */
export interface ProblemRanking {
  problem: string;
  /** By rank, and then the virtual best. */
  rows: RankingRow[];
  /** How many instances are evidence, and on how many the results differ. */
  instances: number;
  disputes: number;
  /** The solvers with a wrong answer. */
  wrong: Set<string>;
}

export interface Standings {
  objective: RankedBy;
  contests: ProblemRanking[];
  /** Whether the run has several problems, ranked or not. */
  isMixed: boolean;
  /** The instances on which the run beat the best known value. */
  beaten: string[];
  /** Whether a value is zero or negative. */
  hasUnusualValues: boolean;
  /** The solved tasks that have no value. */
  withoutValue: TaskName[];
}

export function objectiveOf({ plan: { objective }, results }: RunRecord): RankedBy {
  if (!objective || (objective.ifScored && !results.metricNames.has(SCORE))) return null;
  return { name: objective.name, direction: objective.direction };
}

/** For each instance, the better of the known value and the run's own. */
function bestValues(record: RunRecord, { name, direction }: NonNullable<RankedBy>, standings: Standings): Float64Array {
  const best = new Float64Array(record.instanceCount).fill(Number.NaN);
  const known = record.start.best ?? [];
  for (const [instance, value] of known) best[instance] = value;
  standings.hasUnusualValues = known.some(([, value]) => value <= 0);
  record.results.forEachNoted((result) => {
    const value = isSuccess(result.verdict) ? metricOf(result, name) : null;
    if (value !== null && value <= 0) standings.hasUnusualValues = true;
    if (value !== null && (Number.isNaN(best[result.instance]) || isBetter(value, best[result.instance], direction)))
      best[result.instance] = value;
  });
  standings.beaten = known.flatMap(([instance, value]) => (best[instance] === value ? [] : record.instances[instance]));
  return best;
}

/** By problem, and then by variant. */
function tallyResults(record: RunRecord, stops: Stops, standings: Standings): Map<string, Map<number, Tally>> {
  const { objective } = standings;
  const best = objective && bestValues(record, objective, standings);
  const tallies = new Map<string, Map<number, Tally>>();
  const [newProblem, newTally] = [() => new Map<number, Tally>(), () => new Tally(record.instanceCount)];
  record.forEachReported((result) => {
    const { instance, variant, problem, verdict, solveMs = 0 } = result;
    if (variant === NO_VARIANT) return;
    const tally = getOrAdd(getOrAdd(tallies, problem, newProblem), variant, newTally);
    const isSolved = isSuccess(verdict);
    tally.tasks[instance]++;
    if (verdict === "WA") tally.wrong++;
    if (!isSolved && !isSolverFault(verdict)) return;
    tally.timed[instance]++;
    tally.par2Ms[instance] += isSolved ? solveMs : penaltyMs(record.plan.limits.timeoutMs);
    if (isSolved) tally.solved[instance]++;
    if (!isSolved || !objective || !best) return;
    const value = metricOf(result, objective.name);
    if (value === null) return void standings.withoutValue.push(record.nameOf(result));
    tally.valued[instance]++;
    tally.values[instance] += value;
    tally.ratios[instance] += ratioToBest(value, best[instance]);
  });
  // They lower what is solved, but are no evidence in the test.
  const tallyOf = new Map([...tallies.values()].flatMap((own) => [...own]));
  stops.forEachLeftOut(({ instance, variant }) => {
    const tally = tallyOf.get(variant);
    if (tally) tally.tasks[instance]++;
  });
  return tallies;
}

/** `disputed` has, for each problem, the number of instances on which its solvers' results differ. */
export function standingsOf(
  record: RunRecord,
  series: Series[],
  disputed: Map<string, number>,
  stops: Stops,
): Standings | undefined {
  const objective = objectiveOf(record);
  const entrants = byProblem(series);
  const contested = [...entrants].filter(([, own]) => objective || own.length > 1);
  if (contested.length === 0) return undefined;

  const isMixed = entrants.size > 1;
  const all: Standings = { objective, contests: [], isMixed, beaten: [], hasUnusualValues: false, withoutValue: [] };
  const tallies = tallyResults(record, stops, all);
  const timeMargin = Math.log1p(record.samples.epochs > 0 ? NOISE_MARGIN : MARGIN_OF_SINGLE_TIMES);
  const margin = objective ? Number(STANDING_METRICS.includes(objective.name)) * NOISE_MARGIN : timeMargin;
  all.contests = contested.map(([problem, own]) => {
    const ownTallies = own.map(({ variant }) => tallies.get(problem)?.get(variant) as Tally);
    const standings = rankSolvers(ownTallies, { direction: objective?.direction, margin });
    const disputes = disputed.get(problem) ?? 0;
    const hasWinner =
      disputes === 0 &&
      standings.some(({ rank, solved, mean }) => rank === 1 && (objective ? mean !== null : solved > 0));
    const rows = standings
      .map((standing, at): RankingRow => {
        const conclusion = standing.conclusion && (hasWinner ? standing.conclusion : "inconclusive");
        return { problem, solver: own[at]?.solver ?? VIRTUAL_BEST, ...standing, conclusion };
      })
      .sort((a, b) => (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE));
    const instances = ownTallies[0].tasks.filter(
      (_, instance) => ownTallies.filter(({ timed }) => timed[instance] > 0).length >= Math.min(own.length, 2),
    ).length;
    const wrong = new Set(own.filter((_, at) => ownTallies[at].wrong > 0).map(({ solver }) => solver));
    return { problem, rows, instances, disputes, wrong };
  });
  return all;
}
