// Turns a benchmark's timed repeats into speed-ups, growth with n, and the facts that reports warn of.

import { groupBy, sum } from "../core/lists.ts";
import { INSTRUCTIONS } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import { NOISE_MARGIN } from "../stats/intervals.ts";
import type { Change, VariantComparer } from "./changes.ts";
import { type Contrast, contrastSpeedup } from "./contrast.ts";
import { type Entrant, fitBenchmarkGrowth, type Growth } from "./scaling.ts";
import { type Series, seriesByProblem } from "./series.ts";
import { ALL_GROUPS, type Comparison } from "./types.ts";

/** The benchmark of one problem. */
export interface ProblemBenchmark {
  problem: string;
  entrants: Entrant[];
  comparisons: Comparison[];
  /** The fastest solver against the second fastest: over all groups, and then in each group. */
  lead: Comparison[];
  /** A solver whose total time is below that of the fastest solver, on the tasks that both solved. */
  leastTotal?: { solver: string; ms: number; leadersMs: number };
  growth: Growth[];
  /** The labels of programs that are timed against in-process solvers. Only a program's time includes its start-up. */
  programsAmongCalls: string[];
}

export interface Benchmark {
  epochs: number;
  repeats: number;
  problems: ProblemBenchmark[];
}

const SPEED_CONCLUSIONS = { better: "faster", worse: "slower", tie: "tie", inconclusive: "inconclusive" } as const;

export const speedConclusion = (time: Contrast | undefined): Comparison["conclusion"] =>
  SPEED_CONCLUSIONS[time?.conclusion ?? "inconclusive"];

/** A change's rows of comparison.csv: one over all groups, and then one for each of `groups`. */
export function comparisonRows(
  change: Change,
  problem: string,
  groups: string[],
  isDisqualified: boolean,
): Comparison[] {
  const { solver, baseline, time, timeByGroup } = change;
  const toRow = (group: string, contrast?: Contrast): Comparison => ({
    problem,
    group,
    solver,
    baseline,
    instances: contrast?.instances ?? 0,
    ...contrastSpeedup(isDisqualified ? undefined : contrast),
    conclusion: isDisqualified ? "disqualified" : speedConclusion(contrast),
    ...(time.clock && { measure: INSTRUCTIONS }),
  });
  return [toRow(ALL_GROUPS, time), ...groups.map((group) => toRow(group, timeByGroup.get(group)))];
}

function compareWith(comparer: VariantComparer, baseline: Entrant, entrant: Entrant): Comparison[] {
  const { problem, variant, results, disqualified } = entrant;
  const change = comparer.between(baseline.variant, variant, (task) => task.problem === problem);
  const byGroup = groupBy(results, ({ instance }) => comparer.record.instanceGroup(instance));
  return comparisonRows(change, problem, [...byGroup.keys()], disqualified).map((row) => {
    const instances = new Set((byGroup.get(row.group) ?? results).map(({ instance }) => instance)).size;
    if (disqualified) return { ...row, instances };
    return entrant === baseline && row.speedup ? { ...row, ciLow: null, ciHigh: null, conclusion: "tie" } : row;
  });
}

function findLeastTotal(
  { record: { samples } }: VariantComparer,
  entrants: Entrant[],
  leader: Entrant,
): ProblemBenchmark["leastTotal"] {
  const totalMs = (tasks: Entrant["timed"], variant: number): number =>
    sum(tasks.map((task) => samples.medianMs({ ...task, variant }) ?? 0));
  return entrants
    .flatMap(({ solver, variant, timed }) => {
      const shared = timed.filter((task) => samples.isComplete({ ...task, variant: leader.variant }));
      const ms = totalMs(shared, variant);
      const leadersMs = totalMs(shared, leader.variant);
      return ms * (1 + NOISE_MARGIN) < leadersMs ? { solver, ms, leadersMs } : [];
    })
    .sort((a, b) => a.ms / a.leadersMs - b.ms / b.leadersMs)[0];
}

function analyseProblem(comparer: VariantComparer, problem: string, entrants: Entrant[]): ProblemBenchmark {
  const { start, plan, variants } = comparer.record;
  const wanted = entrants.find(({ solver }) => solver === start.baseline) ?? entrants[0];
  const baseline = [wanted, ...entrants].find(({ disqualified }) => !disqualified) ?? wanted;
  const rows = new Map(entrants.map((entrant) => [entrant, compareWith(comparer, baseline, entrant)]));
  const overallSpeedup = (entrant: Entrant): number => rows.get(entrant)?.[0].speedup ?? 0;
  const timed = entrants.filter((entrant) => !entrant.disqualified && entrant.timed.length > 0);
  const [first, second] = timed.filter(overallSpeedup).sort((a, b) => overallSpeedup(b) - overallSpeedup(a));
  const programs = timed.filter(({ variant }) => variants[variant].kind === "program");
  return {
    problem,
    entrants,
    comparisons: [...rows.values()].flat(),
    lead: second ? compareWith(comparer, second, first) : [],
    leastTotal: second && !plan.counter ? findLeastTotal(comparer, timed, first) : undefined,
    growth: fitBenchmarkGrowth(comparer, entrants),
    programsAmongCalls: programs.length < timed.length ? programs.map(({ solver }) => solver) : [],
  };
}

export function analyseBenchmark(comparer: VariantComparer, allSeries: Series[]): Benchmark {
  const { samples, speeds, start } = comparer.record;
  const resultsBySeries = groupBy(comparer.record.results.all(), ({ variant, problem }) => `${variant} ${problem}`);
  const toEntrant = (series: Series): Entrant => {
    const results = resultsBySeries.get(`${series.variant} ${series.problem}`) ?? [];
    const disqualified = results.some(({ verdict }) => disqualifies(verdict, start.allowTimeouts));
    const timed = results.filter((result) => isSuccess(result.verdict) && speeds.isComplete(result));
    return { ...series, disqualified, results, timed };
  };
  return {
    epochs: samples.epochs,
    repeats: new Set(samples.rows.flatMap((rows) => rows.map(([, , round]) => round))).size,
    problems: [...seriesByProblem(allSeries)].map(([problem, series]) =>
      analyseProblem(comparer, problem, series.map(toEntrant)),
    ),
  };
}
