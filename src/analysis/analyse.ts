// All that one run's record shows.

import { isFailure, type Result } from "../core/result.ts";
import { isGivenUp, isSolverFault, isSuccess, type Verdict } from "../core/verdict.ts";
import type { Revision } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { type Benchmark, benchmarkOf } from "./benchmark.ts";
import type { Change, Changes } from "./changes.ts";
import { type CommitLine, commitLinesOf, linesOfRevisions } from "./commits.ts";
import { type Disagreements, findDisagreements } from "./disagreements.ts";
import { changesWithin, type GatedChange, gatedWithin, gatesOf } from "./gates.ts";
import { groupOutcomesOf } from "./groups.ts";
import { type Observations, observationsOf } from "./observations.ts";
import { type Standings, standingsOf } from "./ranking.ts";
import { type Growth, growthOfSingleTimes } from "./scaling.ts";
import { byProblem, type Series, seriesOf, summarisedMetrics, verdictsOf } from "./series.ts";
import { Stops } from "./stops.ts";
import { taskDescriber } from "./task-results.ts";
import { testsIn } from "./tuning/outcomes.ts";
import { type TuningFindings, tuningFindingsOf } from "./tuning/tuning.ts";
import type { GroupOutcomes, SolverSummary, TaskResult } from "./types.ts";

const FAILURES_LISTED = 10;

export interface Analysis {
  record: RunRecord;
  series: Series[];
  verdicts: Record<Verdict, number>;
  solvers: SolverSummary[];
  /** The first few. */
  failures: TaskResult[];
  /** The run is finished, with no failure that counts and no disagreement, or a search has chosen a setting. */
  ok: boolean;
  disagreements: Disagreements;
  observations: Observations;
  standings?: Standings;
  benchmark?: Benchmark;
  growth?: Growth[];
  groups?: GroupOutcomes[];
  /** With `--against`: each solver against each of its revisions. */
  changes?: (Change & { revision: Revision })[];
  commits?: CommitLine[];
  gates?: GatedChange[];
  /** Of a search, whose `series` and `solvers` cover only the final test. */
  tuning?: TuningFindings;
}

/** Whether a result keeps the run from being in order. */
export function failureTest(record: RunRecord): (result: Result) => boolean {
  // Under a gate, the revisions are only compared with, and their failures are none of the run's.
  const excused = new Set(gatesOf(record.request) ? linesOfRevisions(record).flatMap((line) => line.slice(0, -1)) : []);
  return ({ verdict, variant }) =>
    !isSuccess(verdict) &&
    !record.start.tuning &&
    !(record.start.allowTimeouts && isGivenUp(verdict)) &&
    !(excused.has(variant) && isSolverFault(verdict));
}

function comparedVariants(changes: Changes): Pick<Analysis, "changes" | "commits" | "gates"> {
  const { request, variants } = changes.record;
  const withToday = (line: number[]): NonNullable<Analysis["changes"]> =>
    line
      .slice(0, -1)
      .map((old) => ({ ...changes.between(old, line[line.length - 1]), revision: variants[old].revision as Revision }));
  return {
    changes: request.against?.length ? linesOfRevisions(changes.record).flatMap(withToday) : undefined,
    commits: request.commits === undefined ? undefined : commitLinesOf(changes),
    gates: gatedWithin(changes),
  };
}

export function analyse(record: RunRecord): Analysis {
  const all = seriesOf(record);
  const { start, results } = record;
  const [stops, disagreements] = [new Stops(record), findDisagreements(record)];
  const [describe, metrics] = [taskDescriber(record), summarisedMetrics(record)];
  const failures: TaskResult[] = [];
  const [changes, counts] = [changesWithin(record), failureTest(record)];
  let ok = record.finished && disagreements.count === 0;
  results.forEachNoted((result) => {
    if (!isFailure(result)) return;
    ok &&= !counts(result);
    if (failures.length < FAILURES_LISTED) failures.push(describe(result));
  });
  // The settings of a search have run on different instances, so no statistic of those tasks compares them.
  const tuning = start.tuning && tuningFindingsOf(record);
  const series = tuning ? seriesOf(record, testsIn(record)) : all;
  const benchmark = start.command === "bench" ? benchmarkOf(changes, series) : undefined;
  const growth =
    benchmark?.races.flatMap((race) => race.growth) ??
    [...byProblem(tuning ? [] : series).values()].flatMap(growthOfSingleTimes);
  return {
    ...{ record, series, failures, disagreements, benchmark, tuning },
    ...comparedVariants(changes),
    ok: tuning ? record.finished && tuning.chosen !== undefined : ok,
    verdicts: verdictsOf(all.flatMap(({ slice }) => slice.buckets)),
    solvers: series.map(({ problem, solver, slice }) => ({ problem, solver, ...slice.statistics(metrics) })),
    observations: observationsOf(record, stops),
    standings: tuning ? undefined : standingsOf(changes, series, disagreements.byProblem, stops, benchmark?.races),
    growth: benchmark || growth.length > 0 ? growth : undefined,
    groups: failures.length > 0 && !tuning ? groupOutcomesOf(record, series, stops) : undefined,
  };
}
