// What a benchmark's samples say: speed-ups, scaling, and what to be wary of.
import { groupBy } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { counted, listed } from "../core/words.ts";
import { VARIES } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../journal/record.ts";
import { variance } from "../stats/describe.ts";
import { conclude, logSpeedup } from "../stats/speedup.ts";
import { ratioOf, withGroups } from "./comparisons.ts";
import { type Entrant, enter } from "./entrants.ts";
import { scalingOf } from "./scaling.ts";
import { formatRatio } from "./sentences.ts";
import type { Series } from "./series.ts";
import { ALL_GROUPS, type BenchFindings, type Comparison, type Scaling } from "./types.ts";

/** The standard deviation of a solver's log time between epochs, above which the machine counts as noisy. */
const NOISY = 0.1;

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

/** The fastest against the next, and then in each group. Speed-ups over the baseline give the order. */
function leadOf(record: RunRecord, entrants: Entrant[], comparisons: Comparison[]): Comparison[] {
  const speedups = new Map(
    comparisons.flatMap(({ group, solver, speedup }) => (group === ALL_GROUPS && speedup ? [[solver, speedup]] : [])),
  );
  const [first, second] = entrants
    .filter(({ solver }) => speedups.has(solver))
    .sort((a, b) => (speedups.get(b.solver) ?? 0) - (speedups.get(a.solver) ?? 0));
  return second ? compareWith(record, second, first) : [];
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
  for (const { solver, results, index } of entrants) {
    const gain = record.remembering.get(index);
    if (gain !== undefined) {
      warnings.push(
        `${solver} seems to remember its answers: an instance that it has seen is ${formatRatio(gain)} as fast as a new one. ` +
          "Its repeats are left out, and its times are those of its first calls",
      );
    }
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
    leads: [] as Comparison[],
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
    const baseline = [wanted, ...entrants].find(({ disqualified, remembers }) => !disqualified && !remembers) ?? wanted;
    if (baseline !== wanted) {
      const cause = wanted.disqualified ? "is disqualified" : "is not timed";
      findings.warnings.push(`the baseline ${wanted.solver} ${cause}, so ${baseline.solver} takes its place`);
    }
    const comparisons = entrants.flatMap((entrant) => compareWith(record, baseline, entrant));
    findings.comparisons = findings.comparisons.concat(comparisons);
    findings.leads = findings.leads.concat(leadOf(record, entrants, comparisons));
    findings.scaling.push(...scalingOf(record, entrants));
    findings.warnings.push(...cautions(record, entrants));
  }
  return findings;
}
