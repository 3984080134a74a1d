// All that one run's record shows.

import { isGivenUp, isSuccess, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { type Benchmark, benchmarkOf } from "./benchmark.ts";
import { type Disagreements, findDisagreements } from "./disagreements.ts";
import { groupOutcomesOf } from "./groups.ts";
import { type Observations, observationsOf } from "./observations.ts";
import { type Standings, standingsOf } from "./ranking.ts";
import { type Series, SeriesGatherer, summarisedMetrics, verdictsOf } from "./series.ts";
import { Stops } from "./stops.ts";
import { taskDescriber } from "./task-results.ts";
import type { GroupOutcomes, SolverSummary, TaskResult } from "./types.ts";

const FAILURES_LISTED = 10;

export interface Analysis {
  record: RunRecord;
  series: Series[];
  verdicts: Record<Verdict, number>;
  solvers: SolverSummary[];
  /** The first few. */
  failures: TaskResult[];
  /** The run is finished, with no failure that counts and no disagreement. */
  ok: boolean;
  disagreements: Disagreements;
  observations: Observations;
  standings?: Standings;
  benchmark?: Benchmark;
  groups?: GroupOutcomes[];
}

export function analyse(record: RunRecord, series = new SeriesGatherer(record).series()): Analysis {
  const { start, results } = record;
  const [stops, disagreements] = [new Stops(record), findDisagreements(record)];
  const [describe, metrics] = [taskDescriber(record), summarisedMetrics(record)];
  const failures: TaskResult[] = [];
  let ok = record.finished && disagreements.count === 0;
  results.forEachNoted((result) => {
    if (isSuccess(result.verdict)) return;
    ok &&= start.allowTimeouts === true && isGivenUp(result.verdict);
    if (failures.length < FAILURES_LISTED) failures.push(describe(result));
  });
  const benchmark = start.command === "bench" ? benchmarkOf(record, series) : undefined;
  return {
    ...{ record, series, failures, ok, disagreements, benchmark },
    verdicts: verdictsOf(series.flatMap(({ slice }) => slice.buckets)),
    solvers: series.map(({ problem, solver, slice }) => ({ problem, solver, ...slice.statistics(metrics) })),
    observations: observationsOf(record, stops),
    standings: standingsOf(record, series, disagreements.byProblem, stops, benchmark?.races),
    groups: failures.length > 0 ? groupOutcomesOf(record, series, stops) : undefined,
  };
}
