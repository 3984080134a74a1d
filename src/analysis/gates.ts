// What a gate holds against the new run of a comparison.
import { isGivenUp, isSolverFault, isSuccess } from "../core/verdict.ts";
import type { Differences, VerdictChange } from "./compare.ts";
import { type ObjectiveRow, worsening } from "./compare-objective.ts";
import type { Comparison } from "./types.ts";

export interface Gates {
  failSlowerPercent?: number;
  failWorsePercent?: number;
}

export interface Regressions {
  lostAc: VerdictChange[];
  unsolved: VerdictChange[];
  /** They had only given up before. */
  broken: VerdictChange[];
  newFailures: Differences["newFailures"];
  /** The rows whose whole interval is past the threshold. */
  slower: Comparison[];
  lostValues: ObjectiveRow[];
  worse: ObjectiveRow[];
}

/** Why a gate that found nothing could not have found it either. */
export type Obstacle = "damaged" | "untimed" | "unfinished" | "no objective" | "no values";

/** Undefined without a gate. */
export function regressionsOf(differences: Differences, gates: Gates): Regressions | undefined {
  const { changedVerdicts, newFailures, benchmarks, comparisons, objective } = differences;
  const { failSlowerPercent: slower, failWorsePercent: worse } = gates;
  if (slower === undefined && worse === undefined) return undefined;
  const others = changedVerdicts.filter(({ old }) => slower === undefined || old !== "AC");
  const rows = worse === undefined ? [] : (objective?.rows ?? []);
  return {
    lostAc: changedVerdicts.filter(({ old }) => slower !== undefined && old === "AC"),
    unsolved: others.filter((change) => isSuccess(change.old) && !isSuccess(change.new)),
    broken: others.filter((change) => isGivenUp(change.old) && isSolverFault(change.new) && !isGivenUp(change.new)),
    newFailures,
    slower: comparisons.filter(
      ({ conclusion, ciHigh }) =>
        slower !== undefined && benchmarks && conclusion === "slower" && (ciHigh ?? 1) < 1 / (1 + slower / 100),
    ),
    lostValues: rows.filter(({ lostValues }) => lostValues > 0),
    worse: rows.filter((row) => objective && worsening(objective, row) > (worse ?? 0) / 100),
  };
}

export function obstacleTo(
  { failSlowerPercent: slower, failWorsePercent: worse }: Gates,
  { untimed, finished, damaged, objective }: Differences,
): Obstacle | undefined {
  if (damaged && (slower ?? worse) !== undefined) return "damaged";
  if (slower !== undefined && untimed.length > 0) return "untimed";
  if (worse === undefined) return undefined;
  if (!finished) return "unfinished";
  if (!objective?.direction) return "no objective";
  return objective.rows.length === 0 || objective.rows.some(({ tasks }) => tasks === 0) ? "no values" : undefined;
}
