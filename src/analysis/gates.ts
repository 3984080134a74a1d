// What a gate holds against the new side of a comparison, whether that is of two runs or within one.

import { percentOf } from "../core/option-values.ts";
import type { Request } from "../core/options.ts";
import { isGivenUp, isSolverFault, isSuccess } from "../core/verdict.ts";
import type { Drifting } from "../stats/drift.ts";
import type { Differences, Gone, VerdictChange } from "./compare.ts";
import { type ObjectiveRow, worsening } from "./compare-objective.ts";
import type { TimeChange } from "./compare-times.ts";
import { ALL_GROUPS, type Comparison } from "./types.ts";

/** At least one is set. */
export interface Gates {
  failSlowerPercent?: number;
  failWorsePercent?: number;
}

export function gatesOf({ failSlower, failWorse }: Pick<Request, "failSlower" | "failWorse">): Gates | undefined {
  const [failSlowerPercent, failWorsePercent] = [failSlower, failWorse].map((own) =>
    own === undefined ? undefined : percentOf(own),
  );
  return (failSlower ?? failWorse) === undefined ? undefined : { failSlowerPercent, failWorsePercent };
}

/** What a gate looks at. */
export type Compared = Omit<Differences, "paired" | "onlyInOld" | "onlyInNew" | "cautions">;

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

/** Why a gate that found nothing cannot pass the run either. */
export type Obstacle =
  | { cause: "damaged" | "untimed" | "unfinished" | "other results" | "no objective" | "units" | "no values" }
  | { cause: "gone"; gone: Gone }
  | { cause: "seems slower" | "machine faster" | "too noisy" | "remembers"; row: Comparison };

const MOST_GONE = 0.1;
/** Timings that cannot rule out this factor beyond the threshold are no evidence. */
const WIDEST_DOUBT = 2;

export function regressionsOf(differences: Compared, gates: Gates): Regressions {
  const { changedVerdicts, newFailures, benchmarks, comparisons, objective } = differences;
  const { failSlowerPercent: slower, failWorsePercent: worse } = gates;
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

/** For rows of which none is shown to be past the threshold. */
export function doubtAboutTimes(times: TimeChange[], percent: number): Obstacle | undefined {
  const edge = -Math.log1p(percent / 100);
  const doubts: [Extract<Obstacle, { row: unknown }>["cause"], (drifting: Drifting, row: Comparison) => boolean][] = [
    ["seems slower", ({ estimate }) => estimate.value < edge],
    ["machine faster", ({ ifAllDrift }) => ifAllDrift < edge],
    ["too noisy", ({ atLeast }, { group }) => group === ALL_GROUPS && atLeast < edge - Math.log(WIDEST_DOUBT)],
  ];
  for (const [cause, applies] of doubts) {
    const doubted = times.find(({ drifting, row }) => drifting && applies(drifting, row));
    if (doubted) return { cause, row: doubted.row };
  }
  return undefined;
}

function obstacleToObjective(objective: Differences["objective"]): Obstacle | undefined {
  if (!objective?.direction) return { cause: "no objective" };
  if (objective.units && objective.units.unit === undefined) return { cause: "units" };
  return objective.rows.length === 0 || objective.rows.some(({ tasks }) => tasks === 0)
    ? { cause: "no values" }
    : undefined;
}

export function obstacleTo(
  { failSlowerPercent: slower, failWorsePercent: worse }: Gates,
  { untimed, finished, damaged, objective, evidence }: Compared,
): Obstacle | undefined {
  const { times, gone, remembering, disagreesMore } = evidence;
  if (damaged) return { cause: "damaged" };
  if (slower !== undefined && untimed.length > 0) return { cause: "untimed" };
  if (!finished) return { cause: "unfinished" };
  if (gone.solvers.length > 0 || gone.groups.length > 0 || gone.share > MOST_GONE) return { cause: "gone", gone };
  // A better objective may well come with another result.
  if (disagreesMore || (worse === undefined && evidence.hasUncheckedChanges)) return { cause: "other results" };
  const unearned = times.find(({ row }) => row.conclusion === "faster" && remembering.includes(row.solver));
  if (slower !== undefined && unearned) return { cause: "remembers", row: unearned.row };
  return (
    (worse === undefined ? undefined : obstacleToObjective(objective)) ??
    (slower === undefined ? undefined : doubtAboutTimes(times, slower))
  );
}
