// A run's ranking: its solvers in the order of their totals, and which of them are significantly worse than the first.

import type { Result } from "../core/result.ts";
import { compareLexicographically } from "../stats/ranking.ts";
import type { ProblemBenchmark } from "./benchmark.ts";
import type { VariantComparer } from "./changes.ts";
import { type Contrast, gainSign, significantSign } from "./contrast.ts";
import type { FailFastState } from "./fail-fast.ts";
import { runObjective, SINGLE_TIME } from "./measures.ts";
import { type Series, seriesByProblem } from "./series.ts";
import { type BestValues, computeTotals, findBestValues } from "./totals.ts";
import { type NoWinner, type RankedBy, type RankingRow, VIRTUAL_BEST } from "./types.ts";

/** A solver compared with the first of a ranking, in the measure that they are ranked by. */
export interface Duel {
  /** The contrast's old side is the baseline, or else the solver that was given earlier, as in every other output. */
  contrast: Contrast;
  /** Whether the first of the ranking is the contrast's new side. */
  isFirstNew: boolean;
  /** The number of instances that both solvers ran. */
  instances: number;
  /** How many trials favour this solver, and how many favour the first. */
  won: number;
  lost: number;
  /** Why this solver is not significantly worse. It is undefined if the solver is. */
  doubt: RankingRow["reason"];
}

/** The ranking of one problem. */
export interface ProblemRanking {
  problem: string;
  /** The solvers by rank, followed by the virtual best. */
  rows: RankingRow[];
  /** The number of instances on which the solvers' results differ. */
  disputes: number;
  noWinner?: NoWinner;
  /** Whether the solvers' means cover different tasks. */
  meansDiffer: boolean;
  /** The duel of each solver but the first, by label. */
  duels: Map<string, Duel>;
}

export interface Standings {
  objective: RankedBy;
  /** Whether the run is a benchmark that is ranked by its wall times. */
  isBySpeedup: boolean;
  rankings: ProblemRanking[];
  /** Whether the run has several problems, ranked or not. */
  hasSeveralProblems: boolean;
  /** The best values, in a run that has an objective. */
  values?: BestValues;
}

/** The first was picked from all the solvers, so the risk is split among all `pairs` of solvers. */
function computeDuel(comparer: VariantComparer, first: Series, rival: Series, pairs: number): Duel {
  const { start, isRankedByCpu } = comparer.record;
  const objective = runObjective(comparer.record);
  const isFirstNew =
    first.solver !== start.baseline && (rival.solver === start.baseline || rival.variant < first.variant);
  const [old, current] = isFirstNew ? [rival, first] : [first, rival];
  // This factor turns a gain of the new side into a gain of the first.
  const toFirst = isFirstNew ? 1 : -1;
  const isOfProblem = ({ problem }: Result): boolean => problem === first.problem;
  const change = comparer.between(old.variant, current.variant, isOfProblem, isRankedByCpu ? SINGLE_TIME : undefined);
  const { solved } = change;
  const contrast = (objective && change.objective) || change.time;
  const tests = solved.estimate ? 2 * pairs : pairs;
  const bySolved = toFirst * significantSign(solved, tests);
  const byMeasure = toFirst * significantSign(contrast, tests);
  const firstsGains = contrast.trials.map((trial) => toFirst * gainSign(contrast) * trial);
  const won = firstsGains.filter((gain) => gain < 0).length;
  const lost = firstsGains.filter((gain) => gain > 0).length;
  // A sign test: the rival wins more trials than chance explains.
  const isOutvoted = won - lost > 2 * Math.sqrt(won + lost) && contrast.conclusion !== "tie";
  // Without an objective, solving more comes before any speed.
  const disagree = (objective || bySolved <= 0) && (bySolved < 0 || byMeasure < 0 || isOutvoted);
  const unsure = (contrast.tasks === 0 && solved.estimate ? solved : contrast).reason ?? "too many rivals";
  let doubt: Duel["doubt"] = contrast.flaw;
  if (disagree) doubt ??= "measures disagree";
  if (bySolved + byMeasure <= 0) doubt ??= unsure;
  return { contrast, isFirstNew, instances: solved.instances, won, lost, doubt };
}

/** The figures that order a ranking. Lower is better, and the first that differs decides. `race` has the speed-ups. */
function sortKey(
  { solver, solved, relative, mean, par2Ms, reason }: RankingRow,
  objective: RankedBy,
  race?: ProblemBenchmark,
): number[] {
  if (objective) {
    const sign = objective.direction === "min" ? 1 : -1;
    return [-(relative ?? 0), -solved, mean === null ? Number.POSITIVE_INFINITY : sign * mean];
  }
  const speedup = race?.comparisons.find((row) => row.solver === solver)?.speedup ?? 0;
  return [Number(reason === "wrong answers"), -solved, -speedup, par2Ms ?? Number.POSITIVE_INFINITY];
}

function whyNoWinner({ record }: VariantComparer, rows: RankingRow[], objective: RankedBy): NoWinner | undefined {
  if (rows.every(({ solved }) => solved === 0)) return "nothing solved";
  if (objective && record.units.columnUnit(objective.name) === undefined) return "units differ";
  if (objective) return rows[0].mean === null ? "no values" : undefined;
  return rows[0].solved === 0 ? "no right solver" : undefined;
}

function rankProblem(
  comparer: VariantComparer,
  entrants: Series[],
  failFast: FailFastState,
  { objective, values }: Pick<Standings, "objective" | "values">,
  disputes: number,
  race?: ProblemBenchmark,
): ProblemRanking {
  const { problem } = entrants[0];
  const { totals, meansDiffer } = computeTotals(comparer.record, entrants, failFast, values?.best);
  const unjudged = { problem, rank: null, conclusion: null, pValue: null };
  const placed = entrants
    .map((series, at) => {
      const reason = series.slice.verdicts.WA > 0 ? "wrong answers" : undefined;
      const row: RankingRow = { ...unjudged, solver: series.solver, ...totals[at], reason };
      return { series, row, figures: sortKey(row, objective, race) };
    })
    .sort((a, b) => compareLexicographically(a.figures, b.figures));
  const rows = placed.map(({ row }) => row);
  const pairs = (placed.length * (placed.length - 1)) / 2;
  const duels = new Map(
    placed.slice(1).map(({ series }) => [series.solver, computeDuel(comparer, placed[0].series, series, pairs)]),
  );
  const flawed = (flaw: NoWinner): NoWinner | undefined =>
    [...duels.values()].some(({ doubt }) => doubt === flaw) ? flaw : undefined;
  const unranked = disputes > 0 ? "results disagree" : flawed("answers differ");
  const noWinner = unranked ?? whyNoWinner(comparer, rows, objective) ?? flawed("starved");
  for (const [at, { row, figures }] of placed.entries()) {
    const duel = duels.get(row.solver);
    // Solvers that are equal in every figure share a rank.
    if (!unranked)
      row.rank = at > 0 && compareLexicographically(figures, placed[at - 1].figures) === 0 ? rows[at - 1].rank : at + 1;
    // A solver with wrong answers is worse than a first without any, with no need for a test.
    const doubt = noWinner ?? (row.rank === 1 || (row.reason && !rows[0].reason) ? undefined : duel?.doubt);
    if (doubt) row.conclusion = "inconclusive";
    else row.conclusion = row.rank === 1 ? "best" : "worse";
    row.reason ??= doubt;
    row.pValue = duel?.contrast.tasks ? duel.contrast.pValue : null;
  }
  const isOpen = rows.slice(1).some(({ conclusion }) => conclusion !== "worse");
  for (const row of rows) if (isOpen && row.conclusion === "best") row.reason ??= "undecided";
  rows.push({ ...unjudged, solver: VIRTUAL_BEST, ...totals[entrants.length] });
  return { problem, rows, duels, disputes, noWinner, meansDiffer };
}

/**
 * Ranks the solvers of each problem that has an objective or several solvers, and returns undefined if no problem has.
 * `disputed` has, for each problem, the number of instances on which its solvers' results differ.
 */
export function rankSolvers(
  comparer: VariantComparer,
  series: Series[],
  disputed: Map<string, number>,
  failFast: FailFastState,
  races: ProblemBenchmark[] = [],
): Standings | undefined {
  const { record } = comparer;
  const problems = seriesByProblem(series);
  const objective = runObjective(record);
  const contested = [...problems].filter(([, entrants]) => objective || entrants.length > 1);
  if (contested.length === 0) return undefined;
  const isBySpeedup = !objective && !record.isRankedByCpu && record.start.command === "bench";
  const values = objective ? findBestValues(record, objective) : undefined;
  const rankings = contested.map(([problem, entrants]) => {
    const race = isBySpeedup ? races.find((candidate) => candidate.problem === problem) : undefined;
    return rankProblem(comparer, entrants, failFast, { objective, values }, disputed.get(problem) ?? 0, race);
  });
  return { objective, isBySpeedup, rankings, hasSeveralProblems: problems.size > 1, values };
}
