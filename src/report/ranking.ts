// A run's ranking, from its results.
import { getOrAdd, groupBy } from "../core/lists.ts";
import { isSolverFault, isSuccess, SCORE } from "../core/verdict.ts";
import { counted, listed } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Stops } from "../journal/stops.ts";
import { penaltyMs } from "../stats/describe.ts";
import { isBetter, rankSolvers, ratioToBest, Tally } from "../stats/ranking.ts";
import { NOISE_MARGIN } from "../stats/speedup.ts";
import { metricOf } from "./columns.ts";
import { rankingSentence } from "./ranking-sentence.ts";
import type { Series } from "./series.ts";
import { type Ranking, type RankingRow, VIRTUAL_BEST } from "./types.ts";

/** A run times each task once, and an instance's first solver meets colder caches than the next. */
export const MARGIN_OF_SINGLE_TIMES = 0.1;

export function objectiveOf({ plan: { objective }, results }: RunRecord): Ranking["objective"] {
  if (!objective || (objective.ifScored && !results.metricNames.has(SCORE))) return null;
  return { name: objective.name, direction: objective.direction };
}

/** For each instance, the better of the known value and the run's own. */
function bestValues(
  record: RunRecord,
  { name, direction }: NonNullable<Ranking["objective"]>,
  warnings: string[],
): Float64Array {
  const best = new Float64Array(record.start.instances).fill(Number.NaN);
  const known = new Map(record.start.best);
  for (const [instance, value] of known) best[instance] = value;
  let unusual = 0;
  record.results.forEachAnnotated((result) => {
    const value = isSuccess(result.verdict) ? metricOf(result, name) : null;
    if (value !== null && value <= 0) unusual++;
    if (value !== null && (Number.isNaN(best[result.instance]) || isBetter(value, best[result.instance], direction)))
      best[result.instance] = value;
  });
  const beaten = [...known]
    .filter(([instance, value]) => best[instance] !== value)
    .map(([instance]) => record.instances[instance]);
  if (beaten.length > 0) {
    warnings.push(
      `the run beat the best known ${name} on ${counted(beaten.length, "instance")}, such as ${listed(beaten.slice(0, 3))}`,
    );
  }
  if (unusual > 0 || [...known.values()].some((value) => value <= 0)) {
    warnings.push(
      `${name} is zero or negative in places: for "relative", negative values compare by size, and a value counts 0 where it or a different best is zero, or their signs differ`,
    );
  }
  return best;
}

/** By problem, and then by the index of a variant's first seed. */
function tallyResults(
  record: RunRecord,
  objective: Ranking["objective"],
  stops: Stops,
  warnings: string[],
): Map<string, Map<number, Tally>> {
  const best = objective && bestValues(record, objective, warnings);
  const tallies = new Map<string, Map<number, Tally>>();
  const [newProblem, newTally] = [() => new Map<number, Tally>(), () => new Tally(record.start.instances)];
  const lacking = { count: 0, example: "" };
  record.forEachReported((result) => {
    const { instance, solver, problem, verdict, solveMs = 0 } = result;
    if (solver < 0) return;
    const tally = getOrAdd(getOrAdd(tallies, problem, newProblem), record.variantOf(solver), newTally);
    const isSolved = isSuccess(verdict);
    tally.tasks[instance]++;
    if (verdict === "WA") tally.wrong++;
    if (!isSolved && !isSolverFault(verdict)) return;
    tally.timed[instance]++;
    tally.par2Ms[instance] += isSolved ? solveMs : penaltyMs(record.plan.limits.timeoutMs);
    if (isSolved) tally.solved[instance]++;
    if (!isSolved || !objective || !best) return;
    const value = metricOf(result, objective.name);
    if (value === null) {
      if (lacking.count++ === 0) lacking.example = `${record.instances[instance]} by ${record.labelOf(solver)}`;
      return;
    }
    tally.valued[instance]++;
    tally.values[instance] += value;
    tally.ratios[instance] += ratioToBest(value, best[instance]);
  });
  // They lower what is solved, but are no evidence in the test.
  const tallyOf = new Map([...tallies.values()].flatMap((own) => [...own]));
  stops.forEachLeftOut((instance, solver) => {
    const tally = tallyOf.get(record.variantOf(solver));
    if (tally) tally.tasks[instance]++;
  });
  if (lacking.count > 0) {
    warnings.push(
      `${counted(lacking.count, "solved task")} gave no ${objective?.name}, such as ${lacking.example}, and each counts 0 in "relative"`,
    );
  }
  return tallies;
}

/** `disputed` has, for each problem, the number of instances on which its solvers' results differ. */
export function rankingOf(
  record: RunRecord,
  series: Series[],
  disputed: Map<string, number>,
  stops: Stops,
): { ranking?: Ranking; warnings: string[] } {
  const objective = objectiveOf(record);
  const warnings: string[] = [];
  const entrants = groupBy(
    series.filter(({ index }) => index >= 0),
    ({ problem }) => problem,
  );
  const contests = [...entrants].filter(([, own]) => objective || own.length > 1);
  if (contests.length === 0) return { warnings };

  const tallies = tallyResults(record, objective, stops, warnings);
  const timeMargin = Math.log1p(record.samples.epochs > 0 ? NOISE_MARGIN : MARGIN_OF_SINGLE_TIMES);
  const margin = !objective
    ? timeMargin
    : objective.name === "cpu_ms" || objective.name === "peak_kb"
      ? NOISE_MARGIN
      : 0;
  const outcomes = contests.map(([problem, own]) => {
    const ownTallies = own.map(({ index }) => tallies.get(problem)?.get(index) as Tally);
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
    const sentence = rankingSentence({
      rows: rows.slice(0, -1),
      objective,
      instances,
      disputes,
      wrong,
      finished: record.finished,
    });
    return { rows, sentence: entrants.size > 1 ? `On ${problem}: ${sentence}` : sentence };
  });
  const conclusion = outcomes.map(({ sentence }) => sentence).join(" ");
  return { ranking: { objective, rows: outcomes.flatMap(({ rows }) => rows), conclusion }, warnings };
}
