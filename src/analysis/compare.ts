// Two runs, task by task.

import { isSuccess, type Verdict } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import { mean } from "../stats/describe.ts";
import { type SuspectScore, suspectScoreIn } from "./best-values.ts";
import { compareObjectives, type ObjectiveChange } from "./compare-objective.ts";
import { compareTimes, logProbeTimes, type TimeChange, type Untimed, whyUntimed } from "./compare-times.ts";
import { findDisagreements, resultsAgree } from "./disagreements.ts";
import { type NamedResult, type Pair, type Pairing, pairRuns } from "./pairing.ts";
import { objectiveOf } from "./ranking.ts";
import type { Comparison } from "./types.ts";

export interface VerdictChange extends TaskName {
  old: Verdict;
  new: Verdict;
  detail: string;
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
    /** The instances of the solved tasks whose result differs. */
    otherResults: string[];
    /** See `Pairing`. */
    changed: string[];
    unverified: string[];
    /** How many times as fast the machine itself ran, where that is notable. */
    drift?: number;
    suspectScore?: SuspectScore;
  };
  /** For the gates. */
  evidence: {
    times: TimeChange[];
    gone: Gone;
    /** The solvers that seem to remember their answers, and did not before. */
    remembering: string[];
    /** The new run's results disagree on more instances. */
    disagreesMore: boolean;
    /** A task has another result now, and nothing has checked it. */
    hasUncheckedChanges: boolean;
  };
}

/** What the old run has and the new one lacks altogether. */
export interface Gone {
  solvers: string[];
  groups: string[];
  /** Of the old run's tasks. */
  share: number;
}

const NOTABLE_DRIFT = 0.05;

function goneOf(old: RunRecord, { pairs, unpaired: [lost] }: Pairing): Gone {
  const kept = pairs.map(([task]) => task);
  const lacking = (keyOf: (task: NamedResult) => string): string[] => {
    const names = new Set(kept.map(keyOf));
    return [...new Set(lost.map(keyOf))].filter((name) => name !== "" && !names.has(name));
  };
  return {
    solvers: lacking(({ solver }) => solver),
    groups: lacking(({ result }) => old.groupOf(result.instance)),
    share: lost.length / old.results.size,
  };
}

const nameOf = ({ instance, solver, seed }: TaskName): TaskName => ({ instance, solver, seed });

export function changedVerdictsIn(pairs: Pair[]): VerdictChange[] {
  return pairs
    .filter(([a, b]) => a.result.verdict !== b.result.verdict)
    .map(([a, b]) => ({
      ...nameOf(a.solver ? a : b),
      ...{ old: a.result.verdict, new: b.result.verdict, detail: b.result.notes?.detail ?? "" },
    }));
}

export function otherResultsIn({ plan }: RunRecord, pairs: Pair[]): Pair[] {
  const agree = resultsAgree(plan);
  const hasResult = ({ result }: NamedResult): boolean =>
    isSuccess(result.verdict) && result.notes?.result !== undefined;
  return pairs.filter(([a, b]) => hasResult(a) && hasResult(b) && !agree(a.result, b.result));
}

function cautionsOf(
  old: RunRecord,
  current: RunRecord,
  { changed, unverified }: Pairing,
  otherResults: Pair[],
  benchmarks: boolean,
): Differences["cautions"] {
  const drift = benchmarks ? mean(logProbeTimes(old.samples)) - mean(logProbeTimes(current.samples)) : 0;
  return {
    ...{ otherResults: otherResults.map(([, { instance }]) => instance), changed, unverified },
    drift: Math.abs(drift) > NOTABLE_DRIFT ? Math.exp(drift) : undefined,
    suspectScore: suspectScoreIn(current, objectiveOf(current) ?? objectiveOf(old), old),
  };
}

export function compareRuns(old: RunRecord, current: RunRecord): Differences {
  const pairing = pairRuns(old, current);
  const { pairs, unpaired } = pairing;
  const benchmarks = [old, current].every(({ samples }) => samples.epochs > 1);
  const remembering = (run: RunRecord): string[] => [...run.remembering.keys()].map((variant) => run.labelOf(variant));
  const otherResults = otherResultsIn(current, pairs);
  const times = compareTimes(old, current, pairs, benchmarks);
  return {
    benchmarks,
    finished: current.finished,
    damaged: old.damage !== undefined || current.damage !== undefined,
    paired: pairs.length,
    changedVerdicts: changedVerdictsIn(pairs),
    onlyInOld: unpaired[0].map(nameOf),
    onlyInNew: unpaired[1].map(nameOf),
    newFailures: unpaired[1]
      .filter(({ result: { verdict } }) => verdict === "JE" || disqualifies(verdict, current.start.allowTimeouts))
      .map((task) => ({ ...nameOf(task), verdict: task.result.verdict })),
    untimed: whyUntimed(old, current, pairs),
    comparisons: times.map(({ row }) => row),
    objective: compareObjectives(old, current, pairs),
    cautions: cautionsOf(old, current, pairing, otherResults, benchmarks),
    evidence: {
      times,
      gone: goneOf(old, pairing),
      remembering: remembering(current).filter((solver) => !remembering(old).includes(solver)),
      disagreesMore: findDisagreements(current).count > findDisagreements(old).count,
      hasUncheckedChanges: otherResults.some(([, { result }]) => result.verdict === "UNCHECKED"),
    },
  };
}
