// Two runs, task by task.

import { groupBy } from "../core/lists.ts";
import { isSuccess, type Verdict } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import { covering, type Estimate, estimateDifference, estimateMean } from "../stats/intervals.ts";
import { type Conclusion, conclude, meanLog } from "../stats/speedup.ts";
import { compareObjectives, type ObjectiveChange } from "./compare-objective.ts";
import { ratioOf, withGroups } from "./comparisons.ts";
import { type NamedResult, type Pair, pairRuns } from "./pairing.ts";
import type { Comparison } from "./types.ts";

export interface VerdictChange extends TaskName {
  old: Verdict;
  new: Verdict;
  detail: string;
}

/** Why the times of a solver that both runs have cannot be compared, or those of any. */
export interface Untimed {
  cause: "no benchmark" | "unfinished" | "disqualified" | "nothing solved" | "too few repeats" | "nothing shared";
  run?: "old" | "new";
  solver?: string;
  fault?: { instance: string; verdict: Verdict };
}

export interface Differences {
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
  untimed: Untimed[];
  comparisons: Comparison[];
  /** Where the runs have an objective or scores. */
  objective?: ObjectiveChange;
  cautions: {
    /** The instances of the solved tasks whose result differs, and one whose size does. */
    otherResults: string[];
    resized?: string;
    /** How many times as fast the machine itself ran, where that is notable. */
    drift?: number;
  };
}

/** Identical batch runs can differ by a factor of two, and a plain run has nothing to measure that drift by. */
const MARGIN_WITHOUT_PROBE = 1;
const NOTABLE_DRIFT = 0.05;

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

/** For each solver on each problem. */
function bySolver(pairs: Pair[]): Pair[][] {
  const withSolvers = pairs.filter((pair) => pair.every(({ solver }) => solver !== ""));
  return [...groupBy(withSolvers, ([, { solver, result }]) => `${solver}\0${result.problem}`).values()];
}

function compareTimes(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): Comparison[] {
  const wasTimed = ({ result }: NamedResult, side: number): boolean =>
    isSuccess(result.verdict) && (!benchmarks || [old, current][side].samples.isComplete(result));
  return bySolver(pairs).flatMap((own) => {
    const [, { solver, result }] = own[0];
    const disqualified = own.some(([, task]) => disqualifies(task.result.verdict, current.start.allowTimeouts));
    return withGroups(own, ([, task]) => current.groupOf(task.result.instance)).map(([group, members]) => {
      const timed = members.filter((pair) => pair.every(wasTimed));
      const [estimate, conclusion] =
        timed.length > 0 && !disqualified ? speedupOf(old, current, timed, benchmarks) : [];
      return {
        ...{ problem: result.problem, group, solver, baseline: solver },
        instances: new Set(timed.map(([{ instance }]) => instance)).size,
        ...ratioOf(estimate),
        conclusion: conclusion ?? (disqualified ? "disqualified" : "inconclusive"),
      };
    });
  });
}

function whyNotRepeated({ start, samples }: RunRecord, tasks: NamedResult[]): Untimed | undefined {
  const fault = tasks.find(({ result }) => disqualifies(result.verdict, start.allowTimeouts));
  if (fault) return { cause: "disqualified", fault: { instance: fault.instance, verdict: fault.result.verdict } };
  if (!tasks.some(({ result }) => isSuccess(result.verdict))) return { cause: "nothing solved" };
  return tasks.some(({ result }) => samples.epochs > 1 && samples.isComplete(result))
    ? undefined
    : { cause: "too few repeats" };
}

function whyUntimed(old: RunRecord, current: RunRecord, pairs: Pair[]): Untimed[] {
  const runs = [
    ["new", current, 1],
    ["old", old, 0],
  ] as const;
  const plain = runs.find(([, { start }]) => start.command !== "bench");
  if (plain) return [{ cause: "no benchmark", run: plain[0] }];
  if (!current.finished) return [{ cause: "unfinished" }];
  return bySolver(pairs).flatMap((own): Untimed | [] => {
    const { solver } = own[0][1];
    for (const [run, record, side] of runs) {
      const untimed = whyNotRepeated(
        record,
        own.map((pair) => pair[side]),
      );
      if (untimed) return { ...untimed, run, solver };
    }
    return own.some((pair) => pair.every(({ result }) => isSuccess(result.verdict)))
      ? []
      : { cause: "nothing shared", solver };
  });
}

function cautionsOf(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): Differences["cautions"] {
  const changed = pairs.filter((pair) => {
    const [a, b] = pair.map(({ result }) => (isSuccess(result.verdict) ? result.notes?.result : undefined));
    return a !== undefined && b !== undefined && a !== b;
  });
  const drift = benchmarks ? estimateDifference(logProbeTimes(old), logProbeTimes(current)).value : 0;
  return {
    otherResults: changed.map(([, { instance }]) => instance),
    resized: pairs.find(([a, b]) => a.result.bytes !== b.result.bytes)?.[1].instance,
    drift: Math.abs(drift) > NOTABLE_DRIFT ? Math.exp(drift) : undefined,
  };
}

export function compareRuns(old: RunRecord, current: RunRecord): Differences {
  const { pairs, unpaired } = pairRuns(old, current);
  const nameOf = ({ instance, solver, seed }: TaskName): TaskName => ({ instance, solver, seed });
  const benchmarks = [old, current].every(({ samples }) => samples.epochs > 1);
  return {
    benchmarks,
    finished: current.finished,
    damaged: old.damage !== undefined || current.damage !== undefined,
    paired: pairs.length,
    changedVerdicts: pairs
      .filter(([a, b]) => a.result.verdict !== b.result.verdict)
      .map(([a, b]) => ({
        ...nameOf(a.solver ? a : b),
        ...{ old: a.result.verdict, new: b.result.verdict, detail: b.result.notes?.detail ?? "" },
      })),
    onlyInOld: unpaired[0].map(nameOf),
    onlyInNew: unpaired[1].map(nameOf),
    newFailures: unpaired[1]
      .filter(({ result: { verdict } }) => verdict === "JE" || disqualifies(verdict, current.start.allowTimeouts))
      .map((task) => ({ ...nameOf(task), verdict: task.result.verdict })),
    untimed: whyUntimed(old, current, pairs),
    comparisons: compareTimes(old, current, pairs, benchmarks),
    objective: compareObjectives(old, current, pairs),
    cautions: cautionsOf(old, current, pairs, benchmarks),
  };
}
