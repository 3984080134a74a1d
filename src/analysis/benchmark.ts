// What a benchmark's samples say: speed-ups, scaling, and what to be wary of.

import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import { variance } from "../stats/describe.ts";
import { conclude, logSpeedup, NOISE_MARGIN } from "../stats/speedup.ts";
import { countInstances, pairUp, ratioOf, withGroups } from "./comparisons.ts";
import { type Entrant, type Growth, growthOf } from "./scaling.ts";
import { byProblem, type Series } from "./series.ts";
import { ALL_GROUPS, type Comparison } from "./types.ts";

/** The standard deviation of a solver's log time between epochs, above which the machine counts as noisy. */
const NOISY = 0.1;

/** The benchmark of one problem. */
export interface Race {
  problem: string;
  entrants: Entrant[];
  /** The baseline that was asked for, and the one that is used. They differ where the first is disqualified. */
  wanted: Entrant;
  baseline: Entrant;
  comparisons: Comparison[];
  /** The fastest against the next, and then in each group. */
  lead: Comparison[];
  /** A solver that takes less time in all than the fastest, on the tasks that both solved. */
  leastTotal?: { solver: string; ms: number; leadersMs: number };
  growth: Growth[];
  noisy: { solver: string; swing: number }[];
  /** The programs, where they are timed against calls in a process. */
  programsAmongCalls: string[];
}

export interface Benchmark {
  epochs: number;
  repeats: number;
  races: Race[];
}

function compareWith(record: RunRecord, baseline: Entrant, entrant: Entrant, byGroup = true): Comparison[] {
  const { samples } = record;
  const timed = new Set(entrant.timed);
  const parts = withGroups(entrant.results, ({ instance }) => record.groupOf(instance));
  return parts.slice(0, byGroup ? undefined : 1).map(([group, tasks]): Comparison => {
    const names = { problem: entrant.problem, group, solver: entrant.solver, baseline: baseline.solver };
    if (entrant.disqualified)
      return { ...names, instances: countInstances(tasks), ...ratioOf(undefined), conclusion: "disqualified" };
    const [theirs, own] = pairUp(
      baseline.timed,
      tasks.filter((task) => timed.has(task)),
    );
    const instances = countInstances(own);
    if (instances === 0) return { ...names, instances, ...ratioOf(undefined), conclusion: "inconclusive" };
    if (entrant === baseline) return { ...names, instances, ...ratioOf({ value: 0 }), conclusion: "tie" };
    const estimate = logSpeedup(samples.logTimes(theirs), samples.logTimes(own));
    return { ...names, instances, ...ratioOf(estimate), conclusion: conclude(estimate) };
  });
}

/** Speed-ups over the baseline give the order. */
function leadOf(record: RunRecord, entrants: Entrant[], comparisons: Comparison[]): Comparison[] {
  const speedups = new Map(
    comparisons.flatMap(({ group, solver, speedup }) => (group === ALL_GROUPS && speedup ? [[solver, speedup]] : [])),
  );
  const [first, second] = entrants
    .filter(({ solver }) => speedups.has(solver))
    .sort((a, b) => (speedups.get(b.solver) ?? 0) - (speedups.get(a.solver) ?? 0));
  return second ? compareWith(record, second, first) : [];
}

/** One solver against another, over all groups. Undefined unless both were timed on the same instances. */
export function duelIn(
  record: RunRecord,
  { entrants }: Race,
  solver: string,
  baseline: string,
): Comparison | undefined {
  const [own, other] = [solver, baseline].map((name) => entrants.find((entrant) => entrant.solver === name));
  const row = own && other && !other.disqualified ? compareWith(record, other, own, false)[0] : undefined;
  return row?.speedup ? row : undefined;
}

function leastTotalOf(record: RunRecord, entrants: Entrant[], lead: Comparison | undefined): Race["leastTotal"] {
  const leader = entrants.find(({ solver }) => solver === lead?.solver);
  const totalOf = (tasks: Result[]): number => sum(tasks.map((task) => record.samples.medianMs(task) ?? 0));
  return entrants
    .flatMap(({ solver, timed, disqualified }) => {
      const [ms, leadersMs] = pairUp(disqualified ? [] : timed, leader?.timed ?? []).map(totalOf);
      return ms * (1 + NOISE_MARGIN) < leadersMs ? { solver, ms, leadersMs } : [];
    })
    .sort((a, b) => a.ms / a.leadersMs - b.ms / b.leadersMs)[0];
}

function raceOf(record: RunRecord, problem: string, entrants: Entrant[]): Race {
  const wanted = entrants.find(({ solver }) => solver === record.start.baseline) ?? entrants[0];
  const baseline = [wanted, ...entrants].find(({ disqualified }) => !disqualified) ?? wanted;
  const comparisons = entrants.flatMap((entrant) => compareWith(record, baseline, entrant));
  const timed = entrants.filter((entrant) => !entrant.disqualified && entrant.timed.length > 0);
  const programs = timed.filter(({ variant }) => record.variants[variant].kind === "program");
  const lead = leadOf(record, entrants, comparisons);
  return {
    ...{ problem, entrants, wanted, baseline, comparisons, lead },
    leastTotal: leastTotalOf(record, entrants, lead[0]),
    growth: growthOf(record, entrants),
    noisy: timed
      .map(({ solver, timed: tasks }) => ({ solver, swing: Math.sqrt(variance(record.samples.logTimes(tasks))) }))
      .filter(({ swing }) => swing > NOISY),
    programsAmongCalls: programs.length < timed.length ? programs.map(({ solver }) => solver) : [],
  };
}

export function benchmarkOf(record: RunRecord, series: Series[]): Benchmark {
  const { samples, start } = record;
  const resultsOf = groupBy(record.results.all(), ({ variant, problem }) => `${variant} ${problem}`);
  const enter = (own: Series): Entrant => {
    const results = resultsOf.get(`${own.variant} ${own.problem}`) ?? [];
    const disqualified = results.some(({ verdict }) => disqualifies(verdict, start.allowTimeouts));
    const timed = results.filter((result) => isSuccess(result.verdict) && samples.isComplete(result));
    return { ...own, disqualified, results, timed };
  };
  return {
    epochs: samples.epochs,
    repeats: new Set(samples.rows.flatMap((rows) => rows.map(([, , round]) => round))).size,
    races: [...byProblem(series)].map(([problem, own]) => raceOf(record, problem, own.map(enter))),
  };
}
