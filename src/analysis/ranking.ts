// A run's ranking, from its results.

import { GAP } from "../core/column-names.ts";
import { getOrAdd, sum } from "../core/lists.ts";
import { timeLimitOf } from "../core/options.ts";
import { metricOf, NO_VARIANT, type Result } from "../core/result.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";
import { shiftMs } from "../stats/describe.ts";
import { rankSolvers, ratioToBest, type Standing, Tally } from "../stats/ranking.ts";
import type { Race } from "./benchmark.ts";
import { type BestValuesFound, bestValuesOf, type SuspectScore, suspectScoreIn } from "./best-values.ts";
import type { Changes } from "./changes.ts";
import { type Contrast, gainSign, sureSign } from "./contrast.ts";
import { objectiveOf, SINGLE_TIME } from "./measures.ts";
import { byProblem, type Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import { type NoWinner, type RankedBy, type RankingRow, VIRTUAL_BEST } from "./types.ts";

/** A solver against the first of a ranking, in the measure that they are ranked by. */
export interface Duel extends Pick<RankingRow, "conclusion" | "reason" | "pValue"> {
  /** Its old side is the baseline or the earlier solver, as in every other output. */
  contrast: Contrast;
  isFirstNew: boolean;
  /** Those that both ran. */
  instances: number;
  /** How many trials favour the solver, and how many the first. */
  won: number;
  lost: number;
}

/** The ranking of one problem. */
export interface ProblemRanking {
  problem: string;
  /** By rank, and then the virtual best. */
  rows: RankingRow[];
  /** On how many instances the results differ. */
  disputes: number;
  noWinner?: NoWinner;
  /** Whether the means are over different tasks. */
  meansDiffer: boolean;
  /** By label, for each solver but the first. */
  duels: Map<string, Duel>;
}

export interface Standings {
  objective: RankedBy;
  /** Of a benchmark that is ranked by its wall times. */
  isBySpeedup: boolean;
  contests: ProblemRanking[];
  /** Whether the run has several problems, ranked or not. */
  isMixed: boolean;
  /** With an objective. */
  values?: BestValuesFound;
  suspectScore?: SuspectScore;
  /** The solved tasks that have no value. */
  withoutValue: TaskName[];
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
  // They lower what is solved, but are no evidence in a contrast.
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

/** The first was picked from all the solvers, so all their `pairs` share the risk. */
function duelOf(changes: Changes, first: Series, other: Series, pairs: number, { objective }: Standings): Duel {
  const { start, isRankedByCpu } = changes.record;
  const isFirstNew =
    first.solver !== start.baseline && (other.solver === start.baseline || other.variant < first.variant);
  const [old, current] = isFirstNew ? [other, first] : [first, other];
  const keeps = ({ problem }: Result): boolean => problem === first.problem;
  const change = changes.between(old.variant, current.variant, keeps, isRankedByCpu ? SINGLE_TIME : undefined);
  const contrast = (objective && change.objective) || change.time;
  const [toFirst, solveAlike] = [
    isFirstNew ? 1 : -1,
    change.solved.conclusion === "tie" || change.solved.estimate === 0,
  ];
  const [bySolved, byMeasure] = [change.solved, contrast].map(
    (own) => toFirst * sureSign(own, solveAlike ? pairs : 2 * pairs),
  );
  const lead = contrast.trials.map((trial) => Math.sign(toFirst * gainSign(contrast) * trial));
  const [won, lost] = [-1, 1].map((sign) => lead.filter((own) => own === sign).length);
  const isOutvoted = -sum(lead) > 2 * Math.sqrt(won + lost) && contrast.conclusion !== "tie";
  // Without an objective, solving more comes before any speed.
  const disagree = (objective || bySolved <= 0) && (bySolved < 0 || byMeasure < 0 || isOutvoted);
  const doubt = contrast.reason === "nothing in common" && !solveAlike ? change.solved : contrast;
  const reason =
    contrast.flaw ??
    (disagree ? "measures disagree" : bySolved + byMeasure > 0 ? undefined : (doubt.reason ?? "too many rivals"));
  const pValue = contrast.tasks > 0 ? contrast.pValue : null;
  return {
    contrast,
    isFirstNew,
    instances: change.solved.instances,
    won,
    lost,
    pValue,
    conclusion: reason ? "inconclusive" : "worse",
    reason,
  };
}

function contestOf(
  changes: Changes,
  entrants: Series[],
  tallies: Tally[],
  all: Standings,
  disputes: number,
  race?: Race,
): ProblemRanking {
  const [{ record }, [{ problem }], { objective }] = [changes, entrants, all];
  const standings = rankSolvers(tallies, {
    ...{ direction: objective?.direction, shiftMs: shiftOf(record), hasGaps: record.hasGaps },
    speedups:
      race && entrants.map(({ solver }) => race.comparisons.find((row) => row.solver === solver)?.speedup ?? null),
  });
  const order = [...entrants.keys()].sort((a, b) => Number(standings[a].rank) - Number(standings[b].rank));
  const [[first, ...others], pairs] = [order, (order.length * (order.length - 1)) / 2];
  const duels = new Map(
    others.map((at) => [entrants[at].solver, duelOf(changes, entrants[first], entrants[at], pairs, all)]),
  );
  const [differ, starved] = (["answers differ", "starved"] as const).map((flaw) =>
    [...duels.values()].some(({ reason }) => reason === flaw) ? flaw : undefined,
  );
  const unranked = disputes > 0 ? "results disagree" : differ;
  const noWinner = unranked ?? whyNoWinner(record, standings, objective) ?? starved;
  const judged = (at: number): Pick<RankingRow, "conclusion" | "reason"> => {
    const isWrong = tallies[at].wrong > 0;
    if (noWinner) return { conclusion: "inconclusive", reason: isWrong ? "wrong answers" : noWinner };
    if (standings[at].rank === 1) {
      const isOpen = others.some((other) => standings[other].rank === 1 || judged(other).conclusion !== "worse");
      return { conclusion: "best", reason: isWrong ? "wrong answers" : isOpen ? "undecided" : undefined };
    }
    // A wrong answer needs no test.
    const { conclusion, reason } = duels.get(entrants[at].solver) as Duel;
    return isWrong
      ? { conclusion: tallies[first].wrong > 0 ? conclusion : "worse", reason: "wrong answers" }
      : { conclusion, reason };
  };
  const rows = order.map((at): RankingRow => {
    const { solver } = entrants[at];
    return {
      problem,
      solver,
      ...standings[at],
      ...(unranked && { rank: null }),
      ...judged(at),
      pValue: duels.get(solver)?.pValue ?? null,
    };
  });
  rows.push({ problem, solver: VIRTUAL_BEST, ...standings[entrants.length], conclusion: null, pValue: null });
  const valued = tallies.map((tally) => tally.valued).filter((counts) => objective && counts.some(Boolean));
  const meansDiffer = valued.some((counts) => counts.some((count, instance) => count !== valued[0][instance]));
  return { problem, rows, duels, disputes, noWinner, meansDiffer };
}

/** `disputed` has, for each problem, the number of instances on which its solvers' results differ. */
export function standingsOf(
  changes: Changes,
  series: Series[],
  disputed: Map<string, number>,
  stops: Stops,
  races: Race[] = [],
): Standings | undefined {
  const { record } = changes;
  const objective = objectiveOf(record);
  const entrants = byProblem(series);
  const contested = [...entrants].filter(([, own]) => objective || own.length > 1);
  if (contested.length === 0) return undefined;
  const isBySpeedup = !objective && !record.isRankedByCpu && record.start.command === "bench";
  const all: Standings = {
    ...{ objective, isBySpeedup, contests: [], isMixed: entrants.size > 1, withoutValue: [] },
    values: objective ? bestValuesOf(record, objective) : undefined,
    suspectScore: suspectScoreIn(record, objective),
  };
  const tallies = tallyResults(record, stops, all, sharedTasks(record, entrants));
  all.contests = contested.map(([problem, own]) => {
    const ownTallies = own.map(({ variant }) => tallies.get(problem)?.get(variant) as Tally);
    const race = isBySpeedup ? races.find((other) => other.problem === problem) : undefined;
    return contestOf(changes, own, ownTallies, all, disputed.get(problem) ?? 0, race);
  });
  return all;
}
