// A run's ranking: its solvers in the order of their totals, and which of them are surely worse than the first.

import type { Result } from "../core/result.ts";
import { orderOf } from "../stats/ranking.ts";
import type { Race } from "./benchmark.ts";
import { type BestValuesFound, bestValuesOf } from "./best-values.ts";
import type { Changes } from "./changes.ts";
import { type Contrast, gainSign, sureSign } from "./contrast.ts";
import { objectiveOf, SINGLE_TIME } from "./measures.ts";
import { byProblem, type Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import { totalsOf } from "./totals.ts";
import { type NoWinner, type RankedBy, type RankingRow, VIRTUAL_BEST } from "./types.ts";

/** A solver against the first of a ranking, in the measure that they are ranked by. */
export interface Duel {
  /** Its old side is the baseline or the earlier solver, as in every other output. */
  contrast: Contrast;
  isFirstNew: boolean;
  /** The instances that both ran, and how many trials favour the solver and the first. */
  instances: number;
  won: number;
  lost: number;
  /** Why the solver is not surely worse. */
  doubt: RankingRow["reason"];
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
}

/** The first was picked from all the solvers, so all their `pairs` share the risk. */
function duelOf(changes: Changes, first: Series, other: Series, pairs: number): Duel {
  const [{ start, isRankedByCpu }, objective] = [changes.record, objectiveOf(changes.record)];
  const isFirstNew =
    first.solver !== start.baseline && (other.solver === start.baseline || other.variant < first.variant);
  const [old, current, toFirst] = isFirstNew ? [other, first, 1] : [first, other, -1];
  const keeps = ({ problem }: Result): boolean => problem === first.problem;
  const { solved, ...change } = changes.between(
    old.variant,
    current.variant,
    keeps,
    isRankedByCpu ? SINGLE_TIME : undefined,
  );
  const contrast = (objective && change.objective) || change.time;
  const tests = solved.estimate ? 2 * pairs : pairs;
  const [bySolved, byMeasure] = [solved, contrast].map((own) => toFirst * sureSign(own, tests));
  const [won, lost] = [-1, 1].map(
    (sign) => contrast.trials.filter((trial) => sign * toFirst * gainSign(contrast) * trial > 0).length,
  );
  const isOutvoted = won - lost > 2 * Math.sqrt(won + lost) && contrast.conclusion !== "tie";
  // Without an objective, solving more comes before any speed.
  const disagree = (objective || bySolved <= 0) && (bySolved < 0 || byMeasure < 0 || isOutvoted);
  const unsure = (contrast.tasks === 0 && solved.estimate ? solved : contrast).reason ?? "too many rivals";
  const doubt = contrast.flaw ?? (disagree ? "measures disagree" : bySolved + byMeasure > 0 ? undefined : unsure);
  return { contrast, isFirstNew, instances: solved.instances, won, lost, doubt };
}

/** Lower is better, by the first figure that differs. `race` gives a benchmark's speed-ups. */
function figuresOf(
  { solver, solved, relative, mean, par2Ms, reason }: RankingRow,
  objective: RankedBy,
  race?: Race,
): number[] {
  if (objective)
    return [
      -(relative ?? 0),
      -solved,
      mean === null ? Number.POSITIVE_INFINITY : objective.direction === "min" ? mean : -mean,
    ];
  const speedup = race?.comparisons.find((row) => row.solver === solver)?.speedup ?? 0;
  return [Number(reason === "wrong answers"), -solved, -speedup, par2Ms ?? Number.POSITIVE_INFINITY];
}

function whyNoWinner({ record }: Changes, rows: RankingRow[], objective: RankedBy): NoWinner | undefined {
  if (rows.every(({ solved }) => solved === 0)) return "nothing solved";
  if (objective && record.units.of(objective.name) === undefined) return "units differ";
  if (objective ? rows[0].mean === null : rows[0].solved === 0) return objective ? "no values" : "no right solver";
  return undefined;
}

function contestOf(
  changes: Changes,
  entrants: Series[],
  stops: Stops,
  all: Standings,
  disputes: number,
  race?: Race,
): ProblemRanking {
  const [[{ problem }], { objective, values }] = [entrants, all];
  const { totals, meansDiffer } = totalsOf(changes.record, entrants, stops, values?.best);
  const unjudged = { problem, rank: null, conclusion: null, pValue: null };
  const placed = entrants
    .map((series, at) => {
      const reason = series.slice.verdicts.WA > 0 ? "wrong answers" : undefined;
      const row: RankingRow = { ...unjudged, solver: series.solver, ...totals[at], reason };
      return { series, row, figures: figuresOf(row, objective, race) };
    })
    .sort((a, b) => orderOf(a.figures, b.figures));
  const [rows, pairs] = [placed.map(({ row }) => row), (placed.length * (placed.length - 1)) / 2];
  const duels = new Map(
    placed.slice(1).map(({ series }) => [series.solver, duelOf(changes, placed[0].series, series, pairs)]),
  );
  const flawed = (flaw: NoWinner): NoWinner | undefined =>
    [...duels.values()].some(({ doubt }) => doubt === flaw) ? flaw : undefined;
  const unranked = disputes > 0 ? "results disagree" : flawed("answers differ");
  const noWinner = unranked ?? whyNoWinner(changes, rows, objective) ?? flawed("starved");
  for (const [at, { row, figures }] of placed.entries()) {
    const duel = duels.get(row.solver);
    // Solvers that are equal in all share a rank, and a wrong answer needs no test.
    if (!unranked) row.rank = at > 0 && orderOf(figures, placed[at - 1].figures) === 0 ? rows[at - 1].rank : at + 1;
    const doubt = noWinner ?? (row.rank === 1 || (row.reason && !rows[0].reason) ? undefined : duel?.doubt);
    row.conclusion = doubt ? "inconclusive" : row.rank === 1 ? "best" : "worse";
    row.reason ??= doubt;
    row.pValue = duel?.contrast.tasks ? duel.contrast.pValue : null;
  }
  const isOpen = rows.slice(1).some(({ conclusion }) => conclusion !== "worse");
  for (const row of rows) if (isOpen && row.conclusion === "best") row.reason ??= "undecided";
  rows.push({ ...unjudged, solver: VIRTUAL_BEST, ...totals[entrants.length] });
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
  const [{ record }, entrants] = [changes, byProblem(series)];
  const objective = objectiveOf(record);
  const contested = [...entrants].filter(([, own]) => objective || own.length > 1);
  if (contested.length === 0) return undefined;
  const isBySpeedup = !objective && !record.isRankedByCpu && record.start.command === "bench";
  const all: Standings = {
    ...{ objective, isBySpeedup, contests: [], isMixed: entrants.size > 1 },
    values: objective ? bestValuesOf(record, objective) : undefined,
  };
  all.contests = contested.map(([problem, own]) => {
    const race = isBySpeedup ? races.find((other) => other.problem === problem) : undefined;
    return contestOf(changes, own, stops, all, disputed.get(problem) ?? 0, race);
  });
  return all;
}
