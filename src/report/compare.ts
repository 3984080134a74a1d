// Two runs, task by task.
import { relative, resolve } from "node:path";
import { commonFolder } from "../core/common-folder.ts";
import { groupBy } from "../core/lists.ts";
import { NO_SOLVER, type Result } from "../core/result.ts";
import { isGivenUp, isSuccess, type Verdict } from "../core/verdict.ts";
import { counted } from "../core/words.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../journal/record.ts";
import { labelAmong } from "../problems/index.ts";
import { covering, type Estimate, estimateDifference, estimateMean } from "../stats/intervals.ts";
import { type Conclusion, conclude, meanLog } from "../stats/speedup.ts";
import { compareObjectives, type ObjectiveChange } from "./compare-objective.ts";
import { ratioOf, withGroups } from "./comparisons.ts";
import { formatRatio } from "./sentences.ts";
import type { Comparison } from "./types.ts";
import { damageWarnings } from "./warnings.ts";

export interface TaskName {
  /** Below the run's common folder. */
  instance: string;
  solver: string;
  seed?: number;
}

export interface VerdictChange extends TaskName {
  old: Verdict;
  new: Verdict;
  detail: string;
}

export interface RunComparison {
  /** Whether both runs are benchmarks with enough epochs, so that their times can be trusted. */
  benchmarks: boolean;
  /** Of the new run. */
  finished: boolean;
  /** Whether either journal is. */
  damaged: boolean;
  paired: number;
  changedVerdicts: VerdictChange[];
  onlyInOld: TaskName[];
  onlyInNew: TaskName[];
  /** Those of `onlyInNew` that failed, as a renamed solver's may. */
  newFailures: (TaskName & { verdict: Verdict })[];
  /** Why the times of a solver that both runs have cannot be compared, or those of any. */
  untimed: string[];
  comparisons: Comparison[];
  /** Where the runs have an objective or scores. */
  objective?: ObjectiveChange;
  warnings: string[];
}

/** Identical batch runs can differ by a factor of two, and a plain run has nothing to measure that drift by. */
const MARGIN_WITHOUT_PROBE = 1;
const NOTABLE_DRIFT = 0.05;

type Task = TaskName & { result: Result };
type Pair = [old: Task, current: Task];

const keyOf = (instance: string, solver: string, seed?: number): string => `${solver}\0${instance}\0${seed}`;

const labelsOf = ({ plan }: RunRecord): string[] => plan.solvers.map(({ label }) => label);

function tasksOf(record: RunRecord, current: RunRecord): Map<string, Task> {
  const own = labelsOf(record);
  const currentLabels = labelsOf(current);
  const labels = own
    .map((label) => labelAmong(currentLabels, label))
    .map((label, at) => (label !== own[at] && own.includes(label) ? own[at] : label));
  const { cwd } = record.plan;
  // A run that was killed at its start, or whose journal is damaged, does not name all its instances.
  const isWhole = record.instances.length === record.start.instances && !record.damage;
  const root = isWhole ? commonFolder(cwd, record.instances) : record.start.answersRoot;
  const tasks = new Map<string, Task>();
  record.forEachReported((result) => {
    const instance = relative(root, resolve(cwd, record.instances[result.instance]));
    const solver = labels[result.solver] ?? "";
    const seed = record.plan.solvers[result.solver]?.seed;
    tasks.set(keyOf(instance, solver, seed), { instance, solver, seed, result });
  });
  return tasks;
}

/** An invalid instance's one result stands in for each of its tasks in the other run. */
function pairUp(before: Map<string, Task>, after: Map<string, Task>): Pair[] {
  const pairs: Pair[] = [];
  for (const old of before.values()) {
    const current = after.get(keyOf(old.instance, old.solver, old.seed)) ?? after.get(keyOf(old.instance, ""));
    if (current) pairs.push([old, current]);
  }
  for (const current of after.values()) {
    const invalid = current.result.solver === NO_SOLVER ? undefined : before.get(keyOf(current.instance, ""));
    if (invalid) pairs.push([invalid, current]);
  }
  return pairs;
}

const logProbeTimes = ({ samples }: RunRecord): number[] => samples.probeMs.map(Math.log);

/** The interval covers the speed-up both as measured and with the machine's drift taken out. */
function benchSpeedup(old: RunRecord, current: RunRecord, pairs: Pair[]): Estimate {
  const [before, after] = [old, current].map((record, side) => {
    const times = record.samples.logTimes(pairs.map((pair) => pair[side].result));
    const probes = logProbeTimes(record);
    return { times, steadied: times.map((time, epoch) => time - probes[epoch]) };
  });
  return covering(estimateDifference(before.times, after.times), estimateDifference(before.steadied, after.steadied));
}

function speedupOf(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): [Estimate, Conclusion] {
  if (benchmarks) {
    const estimate = benchSpeedup(old, current, pairs);
    return [estimate, conclude(estimate)];
  }
  const estimate = estimateMean(
    pairs.map(([a, b]) => meanLog([a.result.solveMs ?? 0]) - meanLog([b.result.solveMs ?? 0])),
  );
  const conclusion = conclude(estimate, MARGIN_WITHOUT_PROBE);
  return [estimate, conclusion === "tie" ? "inconclusive" : conclusion];
}

function compareTimes(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): Comparison[] {
  const wasTimed = ({ result }: Task, side: number): boolean =>
    isSuccess(result.verdict) &&
    (!benchmarks || [old, current][side].samples.isComplete(result.instance, result.solver));
  const withSolvers = pairs.filter((pair) => pair.every(({ solver }) => solver !== ""));
  return [...groupBy(withSolvers, ([, { solver, result }]) => keyOf(result.problem, solver)).values()].flatMap(
    (own) => {
      const [, { solver, result }] = own[0];
      const disqualified = own.some(([, task]) => disqualifies(task.result.verdict, current.start.allowTimeouts));
      return withGroups(own, ([, task]) => current.groupOf(task.result.instance)).map(
        ([group, members]): Comparison => {
          const timed = members.filter((pair) => pair.every(wasTimed));
          const [estimate, conclusion] =
            timed.length > 0 && !disqualified ? speedupOf(old, current, timed, benchmarks) : [];
          const names = {
            problem: result.problem,
            group,
            solver,
            baseline: solver,
            instances: new Set(timed.map(([{ instance }]) => instance)).size,
          };
          return {
            ...names,
            ...ratioOf(estimate),
            conclusion: conclusion ?? (disqualified ? "disqualified" : "inconclusive"),
          };
        },
      );
    },
  );
}

function whyNotRepeated(record: RunRecord, tasks: Task[]): string | undefined {
  const { start, samples, remembering } = record;
  const fault = tasks.find(({ result }) => disqualifies(result.verdict, start.allowTimeouts));
  if (fault) {
    const advice = isGivenUp(fault.result.verdict) ? "; with --allow-timeouts, bench times the rest" : "";
    return `it is disqualified by ${fault.result.verdict} on ${fault.instance}${advice}`;
  }
  if (remembering.has(record.variantOf(tasks[0].result.solver))) return "it seems to remember its answers";
  if (!tasks.some(({ result }) => isSuccess(result.verdict))) return "it solved no instance";
  return samples.epochs < 2 ? "an interval needs at least 2 repeats" : undefined;
}

function whyUntimed(old: RunRecord, current: RunRecord, pairs: Pair[]): string[] {
  const runs = Object.entries({ new: current, old });
  const plain = runs.find(([, { start }]) => start.command !== "bench");
  if (plain) return [`times are judged only in two bench folders, and the ${plain[0]} one is from run`];
  if (!current.finished) return ["the new benchmark is unfinished"];
  const withSolvers = pairs.filter((pair) => pair.every(({ solver }) => solver !== ""));
  return [...groupBy(withSolvers, ([, { solver, result }]) => keyOf(result.problem, solver)).values()].flatMap(
    (own) => {
      const causes = runs.flatMap(([name, record]) => {
        const cause = whyNotRepeated(
          record,
          own.map((pair) => pair[name === "new" ? 1 : 0]),
        );
        return cause ? `${own[0][1].solver} was not timed in the ${name} benchmark: ${cause}` : [];
      });
      const isShared = own.some((pair) => pair.every(({ result }) => isSuccess(result.verdict)));
      return causes[0] ?? (isShared ? [] : `${own[0][1].solver} solved no instance in both benchmarks`);
    },
  );
}

function settingsOf({ start, end }: RunRecord): Record<string, string> {
  const machines = end?.workers.length ? end.workers : [start.machine];
  const distinct = (values: string[]): string => [...new Set(values)].sort().join(" + ");
  return {
    machines: distinct(machines.map(({ host, cpu, cores, os }) => `${host} (${cores} × ${cpu}, ${os})`)),
    "Node versions": distinct(machines.map(({ node }) => node)),
    "solvepool versions": start.version,
    commands: start.command,
    jobs: String(start.jobs ?? "remote"),
    limits: JSON.stringify(start.plan.limits),
    checkers: start.plan.checker?.fingerprint ?? "the problem's own",
    objectives:
      start.plan.objective && !start.plan.objective.ifScored
        ? `${start.plan.objective.direction} ${start.plan.objective.name}`
        : "the problem's own",
  };
}

function cautions(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): string[] {
  const [before, after] = [old, current].map(settingsOf);
  const differing = Object.keys(before).filter((name) => before[name] !== after[name]);
  const warnings = differing.map((name) => `the ${name} differ: ${before[name]}, then ${after[name]}`);
  for (const [name, record] of Object.entries({ old, new: current })) {
    if (!record.finished)
      warnings.push(`the ${name} run is unfinished`, ...damageWarnings(record, `the ${name} run's`));
  }
  const changed = pairs.filter((pair) => {
    const [a, b] = pair.map(({ result }) => (isSuccess(result.verdict) ? result.extras?.result : undefined));
    return a !== undefined && b !== undefined && a !== b;
  });
  if (changed.length > 0)
    warnings.push(`the result differs in ${counted(changed.length, "solved task")}, such as ${changed[0][1].instance}`);
  const resized = pairs.find(([a, b]) => a.result.bytes !== b.result.bytes);
  if (resized) warnings.push(`some paired instances differ in size, such as ${resized[1].instance}`);
  if (!benchmarks)
    return [...warnings, "without repeats in both runs, drift cannot be measured, and only a factor over 2 counts"];
  const drift = estimateDifference(logProbeTimes(old), logProbeTimes(current)).value;
  if (Math.abs(drift) > NOTABLE_DRIFT)
    warnings.push(`the machine itself ran ${formatRatio(Math.exp(drift))} as fast in the new run`);
  return warnings;
}

export function compareRuns(old: RunRecord, current: RunRecord): RunComparison {
  const [before, after] = [old, current].map((record) => tasksOf(record, current));
  const pairs = pairUp(before, after);
  const paired = new Set(pairs.flat());
  const unmatched = (tasks: Map<string, Task>): TaskName[] =>
    [...tasks.values()]
      .filter((task) => !paired.has(task))
      .map(({ instance, solver, seed }) => ({ instance, solver, seed }));
  const benchmarks = [old, current].every(({ samples }) => samples.epochs > 1);
  return {
    benchmarks,
    finished: current.finished,
    damaged: old.damage !== undefined || current.damage !== undefined,
    paired: pairs.length,
    changedVerdicts: pairs
      .filter(([a, b]) => a.result.verdict !== b.result.verdict)
      .map(([a, b]) => {
        const verdicts = { old: a.result.verdict, new: b.result.verdict };
        return {
          instance: a.instance,
          solver: a.solver || b.solver,
          seed: a.seed ?? b.seed,
          ...verdicts,
          detail: b.result.extras?.detail ?? "",
        };
      }),
    onlyInOld: unmatched(before),
    onlyInNew: unmatched(after),
    newFailures: [...after.values()]
      .filter(
        (task) =>
          !paired.has(task) &&
          (task.result.verdict === "JE" || disqualifies(task.result.verdict, current.start.allowTimeouts)),
      )
      .map(({ instance, solver, seed, result }) => ({ instance, solver, seed, verdict: result.verdict })),
    untimed: whyUntimed(old, current, pairs),
    comparisons: compareTimes(old, current, pairs, benchmarks),
    objective: compareObjectives(old, current, pairs),
    warnings: cautions(old, current, pairs, benchmarks),
  };
}

/** The rows whose whole interval is slower by more than `share`. */
export function slowdownsPast({ benchmarks, comparisons }: RunComparison, share: number): Comparison[] {
  return comparisons.filter(
    ({ conclusion, ciHigh }) => benchmarks && conclusion === "slower" && (ciHigh ?? 1) < 1 / (1 + share),
  );
}
