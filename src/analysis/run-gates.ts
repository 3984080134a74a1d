// The gates of `run` and `bench`. Each solver is held against its own first revision, or else against the baseline.
import { isSuccess } from "../core/verdict.ts";
import { takesProblem } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { type Change, type Changes, hasOtherAnswers, linesOfRevisions } from "./changes.ts";
import type { Untimed } from "./compare-times.ts";
import {
  type Compared,
  type Gates,
  gatesOf,
  type Obstacle,
  obstacleTo,
  type Regressions,
  regressionsOf,
} from "./gates.ts";

export interface GateFinding {
  change: Change;
  regressions: Regressions;
  obstacle?: Obstacle;
  untimed: Untimed[];
  /** The revision solved none of the tasks, or does not even build, so only verdicts count. */
  hasNothingToBeat: boolean;
}

function gatedPairs(record: RunRecord): [old: number, current: number][] {
  const lines = linesOfRevisions(record);
  if (lines.length > 0) return lines.map((line) => [line[0], line[line.length - 1]]);
  const { variants, start } = record;
  const baseline = Math.max(
    variants.findIndex(({ label }) => label === start.baseline),
    0,
  );
  const firstFor = (problem: string): number =>
    takesProblem(variants[baseline], problem) ? baseline : variants.findIndex((spec) => takesProblem(spec, problem));
  return variants.flatMap((spec, variant): [number, number][] => {
    const old = spec.kind === "builtin" ? firstFor(spec.problem) : baseline;
    return old === variant ? [] : [[old, variant]];
  });
}

function whyUntimed(record: RunRecord, { current, solved, times }: Change): Untimed[] {
  const solver = record.labelOf(current);
  if (!record.finished) return [{ cause: "unfinished" }];
  if (solved.length === 0) return [{ cause: "nothing shared", solver }];
  if (record.samples.epochs === 1) return [{ cause: "too few repeats", solver }];
  return times.length === 0 ? [{ cause: "not both", solver }] : [];
}

function findingOf(record: RunRecord, changes: Changes, change: Change, gates: Gates): GateFinding {
  const { old, current, times, uncheckedChanges } = change;
  const hasNothingToBeat =
    record.finished &&
    record.variants[old].revision !== undefined &&
    (old === current || !changes.resultsOf(old).some(({ verdict }) => isSuccess(verdict)));
  const compared: Compared = {
    ...{ finished: record.finished, damaged: record.damage !== undefined, benchmarks: record.samples.epochs > 1 },
    ...{ changedVerdicts: change.changedVerdicts, objective: change.objective, newFailures: [] },
    untimed: whyUntimed(record, change),
    comparisons: times.map(({ row }) => row),
    evidence: {
      times,
      gone: { solvers: [], groups: [], share: 0 },
      remembering: record.remembering.has(current) && !record.remembering.has(old) ? [record.labelOf(current)] : [],
      disagreesMore: hasOtherAnswers(change),
      hasUncheckedChanges: uncheckedChanges > 0,
    },
  };
  return {
    ...{ change, hasNothingToBeat, untimed: compared.untimed },
    regressions: regressionsOf(compared, gates),
    obstacle: hasNothingToBeat ? undefined : obstacleTo(gates, compared),
  };
}

export function gateFindingsOf(record: RunRecord, changes: Changes, gates: Gates): GateFinding[] {
  return gatedPairs(record)
    .map(([old, current]) => changes.between(old, current))
    .filter(({ pairs }) => pairs.length > 0 || !record.finished)
    .map((change) => findingOf(record, changes, change, gates));
}

/** Under a gate, the revisions that are only compared with. Their failures are none of the run's. */
export function excusedVariants(record: RunRecord): Set<number> {
  return new Set(gatesOf(record.request) ? linesOfRevisions(record).flatMap((line) => line.slice(0, -1)) : []);
}
