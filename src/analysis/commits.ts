// `--commits`: each solver along its commits, and those at which its speed, its objective or its verdicts changed.
import { isTimeUnit } from "../core/numbers.ts";
import { isSuccess, STANDING_METRICS } from "../core/verdict.ts";
import { type Revision, solverOf } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { around, type Estimate } from "../stats/intervals.ts";
import { levelsOf, stepsIn } from "../stats/steps.ts";
import { type Change, type Changes, linesOfRevisions, timedPairs } from "./changes.ts";

export interface CommitPoint {
  revision: Revision;
  /** Missing where it does not build, and `reason` says why. */
  variant?: number;
  reason?: string;
  /** Against the last commit before it that builds. */
  change?: Change;
  /** Logarithms of speed-ups: over the first commit that was timed, and at this commit where it made a step. */
  speed?: Estimate;
  step?: Estimate;
  changesObjective?: boolean;
}

export interface CommitLine {
  /** With its parameters. */
  solver: string;
  points: CommitPoint[];
  /** The last commit against the first, where those are two. */
  overall?: Change;
  /** The least ratio that a single commit's step would need to be named. */
  resolution?: number;
}

interface TimedPoint {
  point: CommitPoint;
  values: number[];
}

/**
 * The logarithm of each point's time in each epoch. A point is set against the last one that shares tasks with it, so a
 * commit that solves fewer is still placed.
 */
function timesAlong(record: RunRecord, changes: Changes, points: CommitPoint[]): TimedPoint[] {
  const rows: TimedPoint[] = [];
  for (const point of points) {
    const { variant = 0 } = point;
    const last = rows.at(-1);
    const pairs = timedPairs(record, changes.between(last?.point.variant ?? variant, variant).solved);
    if (pairs.length === 0) continue;
    const [before, own] = [0, 1].map((side) => record.samples.logTimes(pairs.map((pair) => pair[side].result)));
    rows.push({ point, values: own.map((value, epoch) => value - (last ? before[epoch] - last.values[epoch] : 0)) });
  }
  return rows;
}

function noteSpeeds(record: RunRecord, changes: Changes, points: CommitPoint[]): number | undefined {
  if (record.samples.epochs < 2) return undefined;
  const rows = timesAlong(record, changes, points);
  if (rows.length < 2) return undefined;
  const levels = levelsOf(rows.map(({ values }) => values));
  const { values, error, freedom } = levels;
  const { steps, smallest } = stepsIn(levels);
  for (const [place, { point }] of rows.entries()) {
    point.speed = place === 0 ? { value: 0 } : around(values[0] - values[place], Math.SQRT2 * error, freedom);
    point.step = steps.get(place);
  }
  return Math.exp(smallest);
}

/** One that is measured differs in every run, so only a step counts, with the tasks as its trials. */
function noteObjectives(record: RunRecord, points: CommitPoint[]): void {
  const name = points.find(({ change }) => change?.objective)?.change?.objective?.name;
  if (name === undefined) return;
  if (!STANDING_METRICS.includes(name) && !isTimeUnit(record.units.of(name) ?? "")) {
    for (const point of points) {
      const [row] = point.change?.objective?.rows ?? [];
      point.changesObjective = Boolean(row?.change || row?.lostValues);
    }
    return;
  }
  const valuesOf = points.map(({ variant = 0 }) =>
    record.instances.flatMap((_, instance) =>
      record.seeds.map((seed) => {
        const result = record.results.get({ instance, variant, seed });
        return Math.log((result && isSuccess(result.verdict) && record.units.comparable(result, name)) || 0);
      }),
    ),
  );
  const valued = [...points.keys()].filter((at) => valuesOf[at].some(Number.isFinite));
  const shared = [...valuesOf[0].keys()].filter((task) => valued.every((at) => Number.isFinite(valuesOf[at][task])));
  const table = valued.map((at) => shared.map((task) => valuesOf[at][task]));
  if (table.length < 2 || table[0].length < 2) return;
  for (const place of stepsIn(levelsOf(table)).steps.keys()) points[valued[place]].changesObjective = true;
}

export function commitLinesOf(record: RunRecord, changes: Changes): CommitLine[] {
  return linesOfRevisions(record).map((line) => {
    const built = line.map(
      (variant, at): CommitPoint => ({
        variant,
        revision: record.variants[variant].revision as Revision,
        change: at > 0 ? changes.between(line[at - 1], variant) : undefined,
      }),
    );
    const first = record.variants[line[0]];
    const { solver } = built[0].revision;
    const unbuilt = (record.start.unbuilt ?? []).filter((own) => own.solver === solver);
    noteObjectives(record, built);
    return {
      solver: solver + first.label.slice(solverOf(first).length),
      points: [...built, ...unbuilt.map((revision) => ({ revision, reason: revision.reason }))].sort(
        (a, b) => a.revision.place - b.revision.place,
      ),
      overall: line.length > 1 ? changes.between(line[0], line[line.length - 1]) : undefined,
      resolution: noteSpeeds(record, changes, built),
    };
  });
}
