// A run's ranking, from its results.

import { GAP, TIME } from "../core/column-names.ts";
import { getOrAdd } from "../core/lists.ts";
import { timeLimitOf } from "../core/options.ts";
import { metricOf, NO_VARIANT, type Result } from "../core/result.ts";
import { isSolverFault, isSuccess, SCORE, STANDING_METRICS } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";
import { shiftMs } from "../stats/describe.ts";
import { type NoWinner, rankSolvers, ratioToBest, type Standing, Tally } from "../stats/ranking.ts";
import { NOISE_MARGIN } from "../stats/speedup.ts";
import { duelIn, type Race } from "./benchmark.ts";
import { type BestValuesFound, bestValuesOf, type SuspectScore, suspectScoreIn } from "./best-values.ts";
import { byProblem, type Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import { type Comparison, type RankedBy, type RankingRow, VIRTUAL_BEST } from "./types.ts";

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
  noWinner?: NoWinner;
  /** Whether the means are over different tasks. */
  meansDiffer: boolean;
  /** In a benchmark that is ranked by its speed-ups: the first against the second. */
  lead?: Comparison;
}

export interface Standings {
  objective: RankedBy;
  /** Of a benchmark that is ranked by its wall times. */
  isBySpeedup: boolean;
  contests: ProblemRanking[];
  /** Whether the run has several problems, ranked or not. */
  isMixed: boolean;
  /** A smaller lead is no evidence. */
  margin: number;
  /** With an objective. */
  values?: BestValuesFound;
  suspectScore?: SuspectScore;
  /** The solved tasks that have no value. */
  withoutValue: TaskName[];
}

export function objectiveOf({ plan: { objective }, results }: RunRecord): RankedBy {
  if (!objective || (objective.ifScored && !results.metricNames.has(SCORE))) return null;
  return { name: objective.name, direction: objective.direction };
}

/** The one figure of an instance that solvers are compared by: the objective, or else the time that PAR-2 counts. */
export function rankedMeasureOf(record: RunRecord): NonNullable<RankedBy> {
  return objectiveOf(record) ?? { name: record.isRankedByCpu ? "cpu_ms" : TIME, direction: "min" };
}

export const shiftOf = ({ plan }: RunRecord): number => shiftMs(timeLimitOf(plan.limits));

/** In an unfinished run, the tasks that every solver so far has had. Whoever ran first would else have solved more. */
function sharedTasks(
  { finished, start, results }: RunRecord,
  entrants: Map<string, Series[]>,
): ((result: Result) => boolean) | undefined {
  if (finished || start.failFast) return undefined;
  const isShared = ({ instance, seed, problem }: Result): boolean =>
    entrants.get(problem)?.every(({ variant }) => results.has({ instance, variant, seed })) ?? false;
  const known = new Map<string, boolean>();
  const test = (result: Result): boolean =>
    getOrAdd(known, `${result.instance} ${result.seed}`, () => isShared(result));
  return results.order.some((row) => test(results.read(row))) ? test : undefined;
}

/** By problem, and then by variant. */
function tallyResults(
  record: RunRecord,
  stops: Stops,
  standings: Standings,
  counts?: (result: Result) => boolean,
): Map<string, Map<number, Tally>> {
  const { objective, values } = standings;
  const tallies = new Map<string, Map<number, Tally>>();
  const [newProblem, newTally] = [() => new Map<number, Tally>(), () => new Tally(record.instanceCount)];
  const [shift, { hasGaps, penaltyMs }] = [shiftOf(record), record];
  record.forEachReported((result) => {
    const { instance, variant, problem, verdict } = result;
    if (variant === NO_VARIANT) return;
    const tally = getOrAdd(getOrAdd(tallies, problem, newProblem), variant, newTally);
    if (verdict === "WA") tally.wrong++;
    if (counts && !counts(result)) return;
    const isSolved = isSuccess(verdict);
    tally.tasks[instance]++;
    if (!isSolved && !isSolverFault(verdict)) return;
    tally.timed[instance]++;
    const ms = isSolved ? record.rankedMs(result) : penaltyMs;
    tally.par2Ms[instance] += ms;
    tally.shiftedLogs[instance] += Math.log1p(ms / shift);
    if (isSolved) tally.solved[instance]++;
    if (!isSolved || !objective || !values) return;
    if (metricOf(result, objective.name) === null) standings.withoutValue.push(record.nameOf(result));
    const value = record.units.comparable(result, objective.name);
    if (value === null) return;
    tally.valued[instance]++;
    tally.values[instance] += value;
    tally.ratios[instance] += ratioToBest(value, values.best[instance]);
    const gap = hasGaps ? record.measured(result, GAP) : null;
    if (gap === null) return;
    tally.gapped[instance]++;
    tally.gaps[instance] += gap;
  });
  // They lower what is solved, but are no evidence in the test.
  const tallyOf = new Map([...tallies.values()].flatMap((own) => [...own]));
  stops.forEachLeftOut(({ instance, variant }) => {
    const tally = tallyOf.get(variant);
    if (tally) tally.tasks[instance]++;
  });
  return tallies;
}

function whyNoWinner(record: RunRecord, standings: Standing[], objective: RankedBy): NoWinner | undefined {
  if (standings.every(({ solved }) => solved === 0)) return "nothing solved";
  if (objective && record.units.of(objective.name) === undefined) return "units differ";
  if (standings.some(({ rank, solved, mean }) => rank === 1 && (objective ? mean !== null : solved > 0)))
    return undefined;
  return objective ? "no values" : "no right solver";
}

function contestOf(
  record: RunRecord,
  own: Series[],
  tallies: Tally[],
  { objective, margin }: Standings,
  disputes: number,
  race: Race | undefined,
): ProblemRanking {
  const [{ problem }] = own;
  const timing = race && {
    speedups: own.map(({ solver }) => race.comparisons.find((row) => row.solver === solver)?.speedup ?? null),
    conclude: (leader: number, other: number) =>
      duelIn(record, race, own[leader].solver, own[other].solver)?.conclusion,
  };
  const standings = rankSolvers(tallies, {
    direction: objective?.direction,
    margin: objective ? margin : Math.log1p(margin),
    shiftMs: shiftOf(record),
    hasGaps: record.hasGaps,
    timing,
  });
  const noWinner = disputes > 0 ? "results disagree" : whyNoWinner(record, standings, objective);
  const rows = standings
    .map((standing, at): RankingRow => {
      const reason: Standing["reason"] = tallies[at]?.wrong > 0 ? "wrong answers" : noWinner;
      const open = noWinner && standing.conclusion && { conclusion: "inconclusive" as const, reason };
      return { problem, solver: own[at]?.solver ?? VIRTUAL_BEST, ...standing, ...open };
    })
    .sort((a, b) => (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE));
  const instances = tallies[0].tasks.filter(
    (_, instance) => tallies.filter(({ timed }) => timed[instance] > 0).length >= Math.min(own.length, 2),
  ).length;
  const valued = tallies.map((tally) => tally.valued).filter((counts) => objective && counts.some(Boolean));
  return {
    ...{ problem, rows, instances, disputes, noWinner },
    meansDiffer: valued.some((counts) => counts.some((count, instance) => count !== valued[0][instance])),
    lead: race && duelIn(record, race, rows[0].solver, rows[1].solver),
  };
}

/** `disputed` has, for each problem, the number of instances on which its solvers' results differ. */
export function standingsOf(
  record: RunRecord,
  series: Series[],
  disputed: Map<string, number>,
  stops: Stops,
  races: Race[] = [],
): Standings | undefined {
  const objective = objectiveOf(record);
  const entrants = byProblem(series);
  const contested = [...entrants].filter(([, own]) => objective || own.length > 1);
  if (contested.length === 0) return undefined;
  const isBySpeedup = !objective && !record.isRankedByCpu && record.start.command === "bench";
  const timeMargin = isBySpeedup && record.samples.epochs > 0 ? NOISE_MARGIN : MARGIN_OF_SINGLE_TIMES;
  const all: Standings = {
    ...{ objective, isBySpeedup, contests: [], isMixed: entrants.size > 1, withoutValue: [] },
    margin: objective ? Number(STANDING_METRICS.includes(objective.name)) * NOISE_MARGIN : timeMargin,
    values: objective ? bestValuesOf(record, objective) : undefined,
    suspectScore: suspectScoreIn(record, objective),
  };
  const tallies = tallyResults(record, stops, all, sharedTasks(record, entrants));
  all.contests = contested.map(([problem, own]) => {
    const ownTallies = own.map(({ variant }) => tallies.get(problem)?.get(variant) as Tally);
    const race = isBySpeedup ? races.find((other) => other.problem === problem) : undefined;
    return contestOf(record, own, ownTallies, all, disputed.get(problem) ?? 0, race);
  });
  return all;
}
