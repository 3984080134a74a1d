// What a benchmark's samples say: speed-ups, scaling, and what to be wary of.
import { groupBy } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSuccess, VERDICTS } from "../core/verdict.ts";
import { counted, listed } from "../core/words.ts";
import { disqualifies, VARIES } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../journal/record.ts";
import { mean, variance } from "../stats/describe.ts";
import { fitExponent, overtakingSize, type SizedTime } from "../stats/scaling.ts";
import { conclude, logSpeedup } from "../stats/speedup.ts";
import { ratioOf, withGroups } from "./comparisons.ts";
import type { Series } from "./series.ts";
import type { BenchFindings, Comparison, Scaling } from "./types.ts";

/** The standard deviation of a solver's log time between epochs, above which the machine counts as noisy. */
const NOISY = 0.1;

interface Entrant extends Series {
  disqualified: boolean;
  results: Result[];
  /** The tasks that were timed in every epoch. */
  timed: Result[];
}

function enter(record: RunRecord, series: Series, results: Result[]): Entrant {
  const { verdicts } = series.slice;
  return {
    ...series,
    disqualified: VERDICTS.some(
      (verdict) => disqualifies(verdict, record.start.allowTimeouts) && verdicts[verdict] > 0,
    ),
    results,
    timed: results.filter(
      ({ instance, solver, verdict }) => isSuccess(verdict) && record.samples.isComplete(instance, solver),
    ),
  };
}

const countInstances = (tasks: Result[]): number => new Set(tasks.map(({ instance }) => instance)).size;

function compareWith(record: RunRecord, baseline: Entrant, entrant: Entrant): Comparison[] {
  const { samples } = record;
  const timed = new Set(entrant.timed);
  return withGroups(entrant.results, ({ instance }) => record.groupOf(instance)).map(([group, tasks]): Comparison => {
    const names = { problem: entrant.problem, group, solver: entrant.solver, baseline: baseline.solver };
    if (entrant.disqualified)
      return { ...names, instances: countInstances(tasks), ...ratioOf(undefined), conclusion: "disqualified" };
    const [theirs, own] = record.pairUp(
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

function timesBySize(record: RunRecord, { timed, disqualified }: Entrant): SizedTime[] {
  const usable = disqualified ? [] : timed.filter(({ n = 0 }) => n > 0);
  return [...groupBy(usable, ({ n = 0 }) => n)]
    .map(([n, own]) => ({ n, logMs: mean(record.samples.logTimes(own)) }))
    .sort((a, b) => a.n - b.n);
}

function scalingOf(record: RunRecord, entrants: Entrant[]): Scaling[] {
  const curves = entrants.map((entrant) => timesBySize(record, entrant));
  return entrants.map(({ problem, solver, disqualified }, own): Scaling => {
    const names = { problem, solver, sizes: curves[own].length };
    const fit = disqualified ? { declined: "disqualified" } : fitExponent(curves[own]);
    if ("declined" in fit) return { ...names, exponent: null, ciLow: null, ciHigh: null, note: fit.declined };
    const overtakings = entrants.flatMap((rival, other) => {
      const n = other === own ? undefined : overtakingSize(curves[own], curves[other]);
      return n === undefined ? [] : [`overtakes ${rival.solver} at n ≈ ${Math.round(n)}`];
    });
    const [ciLow = null, ciHigh = null] = fit.interval ?? [];
    return { ...names, exponent: fit.value, ciLow, ciHigh, note: overtakings.join("; ") };
  });
}

function cautions(record: RunRecord, entrants: Entrant[]): string[] {
  const warnings: string[] = [];
  const timed = entrants.filter((entrant) => !entrant.disqualified && entrant.timed.length > 0);
  const swings = timed.map((entrant) => {
    const byEpoch = record.samples.logTimes(entrant.timed);
    return { solver: entrant.solver, swing: Math.sqrt(variance(byEpoch)) };
  });
  const noisy = swings
    .filter(({ swing }) => swing > NOISY)
    .map(({ solver, swing }) => `${solver} ±${Math.round(100 * swing)}%`);
  if (noisy.length > 0)
    warnings.push(`timings are noisy from epoch to epoch (${noisy.join(", ")}); is the machine busy?`);
  const programs = timed.filter(({ index }) => record.plan.solvers[index].kind === "program");
  if (programs.length > 0 && programs.length < timed.length) {
    const names = listed(programs.map(({ solver }) => solver));
    warnings.push(
      `a whole process is compared with an in-process call: the time of ${names} includes starting up, reading and writing`,
    );
  }
  for (const { solver, results } of entrants) {
    const flaky = results.filter(({ extras }) => extras?.detail?.startsWith(VARIES));
    if (flaky.length > 0) warnings.push(`${solver}: ${VARIES}, on ${counted(flaky.length, "instance")}`);
  }
  return warnings;
}

export function findingsOf(record: RunRecord, series: Series[]): BenchFindings & { warnings: string[] } {
  const { samples, start } = record;
  const repeats = new Set(samples.rows.flatMap((rows) => rows.map(([, , round]) => round))).size;
  const findings = {
    epochs: samples.epochs,
    repeats,
    comparisons: [] as Comparison[],
    scaling: [] as Scaling[],
    warnings: [] as string[],
  };
  const resultsOf = groupBy(
    record.results.filter(() => true),
    ({ solver, problem }) => `${record.variantOf(solver)} ${problem}`,
  );
  for (const own of groupBy(
    series.filter(({ index }) => index >= 0),
    ({ problem }) => problem,
  ).values()) {
    const entrants = own.map((one) => enter(record, one, resultsOf.get(`${one.index} ${one.problem}`) ?? []));
    const wanted = entrants.find(({ solver }) => solver === start.baseline) ?? entrants[0];
    const baseline = wanted.disqualified ? (entrants.find(({ disqualified }) => !disqualified) ?? wanted) : wanted;
    if (baseline !== wanted)
      findings.warnings.push(`the baseline ${wanted.solver} is disqualified, so ${baseline.solver} takes its place`);
    findings.comparisons = findings.comparisons.concat(
      entrants.flatMap((entrant) => compareWith(record, baseline, entrant)),
    );
    findings.scaling.push(...scalingOf(record, entrants));
    findings.warnings.push(...cautions(record, entrants));
  }
  return findings;
}
