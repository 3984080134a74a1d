// What a benchmark's samples say: speed-ups, scaling, and what to be wary of.

import { groupBy, sum } from "../core/lists.ts";
import { isSuccess } from "../core/verdict.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import { NOISE_MARGIN } from "../stats/intervals.ts";
import type { Change, Changes } from "./changes.ts";
import { type Contrast, speedupIn } from "./contrast.ts";
import { type Entrant, type Growth, growthOf } from "./scaling.ts";
import { byProblem, type Series } from "./series.ts";
import { ALL_GROUPS, type Comparison } from "./types.ts";

/** The benchmark of one problem. */
export interface Race {
  problem: string;
  entrants: Entrant[];
  /** The one that was asked for, unless that is disqualified. */
  baseline: Entrant;
  comparisons: Comparison[];
  /** The fastest against the next, and then in each group. */
  lead: Comparison[];
  /** A solver that takes less time in all than the fastest, on the tasks that both solved. */
  leastTotal?: { solver: string; ms: number; leadersMs: number };
  growth: Growth[];
  /** The programs, where they are timed against calls in a process. */
  programsAmongCalls: string[];
}

export interface Benchmark {
  epochs: number;
  repeats: number;
  races: Race[];
}

const SPEEDS = { better: "faster", worse: "slower", tie: "tie", inconclusive: "inconclusive" } as const;

export const speedConclusion = (time: Contrast | undefined): Comparison["conclusion"] =>
  SPEEDS[time?.conclusion ?? "inconclusive"];

/** A change's rows of comparison.csv: over all groups, and then in each of these. */
export function comparisonsIn(
  change: Change,
  problem: string,
  groups: string[],
  isDisqualified: boolean,
): Comparison[] {
  const { solver, baseline, time, timeByGroup } = change;
  const rowOf = (group: string, contrast?: Contrast): Comparison => ({
    ...{ problem, group, solver, baseline, instances: contrast?.instances ?? 0 },
    ...speedupIn(isDisqualified ? undefined : contrast),
    conclusion: isDisqualified ? "disqualified" : speedConclusion(contrast),
  });
  return [rowOf(ALL_GROUPS, time), ...groups.map((group) => rowOf(group, timeByGroup.get(group)))];
}

function compareWith(changes: Changes, baseline: Entrant, entrant: Entrant): Comparison[] {
  const { problem, variant, results, disqualified } = entrant;
  const change = changes.between(baseline.variant, variant, (task) => task.problem === problem);
  const byGroup = groupBy(results, ({ instance }) => changes.record.groupOf(instance));
  return comparisonsIn(change, problem, [...byGroup.keys()], disqualified).map((row) => {
    const instances = new Set((byGroup.get(row.group) ?? results).map(({ instance }) => instance)).size;
    if (disqualified) return { ...row, instances };
    return entrant === baseline && row.speedup ? { ...row, ciLow: null, ciHigh: null, conclusion: "tie" } : row;
  });
}

function leastTotalOf({ record: { samples } }: Changes, entrants: Entrant[], leader: Entrant): Race["leastTotal"] {
  const totalOf = (tasks: Entrant["timed"], variant: number): number =>
    sum(tasks.map((task) => samples.medianMs({ ...task, variant }) ?? 0));
  return entrants
    .flatMap(({ solver, variant, timed }) => {
      const shared = timed.filter((task) => samples.isComplete({ ...task, variant: leader.variant }));
      const [ms, leadersMs] = [totalOf(shared, variant), totalOf(shared, leader.variant)];
      return ms * (1 + NOISE_MARGIN) < leadersMs ? { solver, ms, leadersMs } : [];
    })
    .sort((a, b) => a.ms / a.leadersMs - b.ms / b.leadersMs)[0];
}

function raceOf(changes: Changes, problem: string, entrants: Entrant[]): Race {
  const { start, variants } = changes.record;
  const wanted = entrants.find(({ solver }) => solver === start.baseline) ?? entrants[0];
  const baseline = [wanted, ...entrants].find(({ disqualified }) => !disqualified) ?? wanted;
  const rows = new Map(entrants.map((entrant) => [entrant, compareWith(changes, baseline, entrant)]));
  const speedupOf = (entrant: Entrant): number => rows.get(entrant)?.[0].speedup ?? 0;
  const timed = entrants.filter((entrant) => !entrant.disqualified && entrant.timed.length > 0);
  const [first, second] = timed.filter(speedupOf).sort((a, b) => speedupOf(b) - speedupOf(a));
  const programs = timed.filter(({ variant }) => variants[variant].kind === "program");
  return {
    ...{ problem, entrants, baseline, comparisons: [...rows.values()].flat() },
    lead: second ? compareWith(changes, second, first) : [],
    leastTotal: second && leastTotalOf(changes, timed, first),
    growth: growthOf(changes, entrants),
    programsAmongCalls: programs.length < timed.length ? programs.map(({ solver }) => solver) : [],
  };
}

export function benchmarkOf(changes: Changes, series: Series[]): Benchmark {
  const { samples, start, results: all } = changes.record;
  const resultsOf = groupBy(all.all(), ({ variant, problem }) => `${variant} ${problem}`);
  const enter = (own: Series): Entrant => {
    const results = resultsOf.get(`${own.variant} ${own.problem}`) ?? [];
    const disqualified = results.some(({ verdict }) => disqualifies(verdict, start.allowTimeouts));
    const timed = results.filter((result) => isSuccess(result.verdict) && samples.isComplete(result));
    return { ...own, disqualified, results, timed };
  };
  return {
    epochs: samples.epochs,
    repeats: new Set(samples.rows.flatMap((rows) => rows.map(([, , round]) => round))).size,
    races: [...byProblem(series)].map(([problem, own]) => raceOf(changes, problem, own.map(enter))),
  };
}
