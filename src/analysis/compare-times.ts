// How the times changed between two runs, for each solver and group.
import { groupBy } from "../core/lists.ts";
import { isSuccess, type Verdict } from "../core/verdict.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import type { Samples } from "../record/samples.ts";
import { type Drifting, speedupAcross } from "../stats/drift.ts";
import { estimateMean } from "../stats/intervals.ts";
import { conclude, meanLog } from "../stats/speedup.ts";
import { countInstances, ratioOf, withGroups } from "./comparisons.ts";
import { bothSolved, type NamedResult, type Pair } from "./pairing.ts";
import type { Comparison } from "./types.ts";

/** Why the times of a solver that both runs have cannot be compared, or those of any. */
export interface Untimed {
  cause:
    | "no benchmark"
    | "unfinished"
    | "disqualified"
    | "nothing solved"
    | "too few repeats"
    | "nothing shared"
    | "not both";
  run?: "old" | "new";
  solver?: string;
  fault?: { instance: string; verdict: Verdict };
}

/** `drifting` is there for benchmarks. */
export interface TimeChange {
  row: Comparison;
  drifting?: Drifting;
}

/** Identical batch runs can differ by a factor of two, and a plain run has nothing to measure that drift by. */
const MARGIN_WITHOUT_PROBE = 1;

export const logProbeTimes = ({ probeMs }: Samples): number[] => probeMs.map(Math.log);

function changeOf(
  pairs: Pair[],
  repeats: Samples[] | undefined,
): Pick<Comparison, "speedup" | "ciLow" | "ciHigh" | "conclusion"> & Pick<TimeChange, "drifting"> {
  if (repeats) {
    const [old, current] = repeats.map((samples, side) => ({
      times: samples.logTimes(pairs.map((pair) => pair[side].result)),
      probes: logProbeTimes(samples),
    }));
    const drifting = speedupAcross(old, current);
    return { ...ratioOf(drifting.estimate), conclusion: conclude(drifting.estimate), drifting };
  }
  const estimate = estimateMean(
    pairs.map(([a, b]) => meanLog([a.result.solveMs ?? 0]) - meanLog([b.result.solveMs ?? 0])),
  );
  const conclusion = conclude(estimate, MARGIN_WITHOUT_PROBE);
  return { ...ratioOf(estimate), conclusion: conclusion === "tie" ? "inconclusive" : conclusion };
}

/** For each solver on each problem. */
function bySolver(pairs: Pair[]): Pair[][] {
  const withSolvers = pairs.filter((pair) => pair.every(({ solver }) => solver !== ""));
  return [...groupBy(withSolvers, ([, { solver, result }]) => `${solver}\0${result.problem}`).values()];
}

export function compareTimes(old: RunRecord, current: RunRecord, pairs: Pair[], benchmarks: boolean): TimeChange[] {
  const all = [old.samples, current.samples];
  // One run may have met a busier machine than the other.
  const own = all.every(({ hasWaits }) => hasWaits) ? all.map((samples) => samples.withoutWaits()) : all;
  const wasTimed = ({ result }: NamedResult, side: number): boolean =>
    isSuccess(result.verdict) && (!benchmarks || all[side].isComplete(result));
  return bySolver(pairs).flatMap((tasks) => {
    const [, { solver, result }] = tasks[0];
    const disqualified = tasks.some(([, task]) => disqualifies(task.result.verdict, current.start.allowTimeouts));
    return withGroups(tasks, ([, task]) => current.groupOf(task.result.instance)).map(
      ([group, members]): TimeChange => {
        const timed = members.filter((pair) => pair.every(wasTimed));
        const instances = countInstances(timed.map(([task]) => task));
        const names = { problem: result.problem, group, solver, baseline: solver, instances };
        if (disqualified || instances === 0)
          return {
            row: { ...names, ...ratioOf(undefined), conclusion: disqualified ? "disqualified" : "inconclusive" },
          };
        const { drifting, ...figures } = changeOf(timed, benchmarks ? own : undefined);
        return { row: { ...names, ...figures }, drifting };
      },
    );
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

export function whyUntimed(old: RunRecord, current: RunRecord, pairs: Pair[]): Untimed[] {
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
    return own.some(bothSolved) ? [] : { cause: "nothing shared", solver };
  });
}
