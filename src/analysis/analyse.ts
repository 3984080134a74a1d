// The entry point of the analysis: turns one run's record into all the data that its reports need.

import { isFailure, type Result } from "../core/result.ts";
import { isGivenUp, isSolverFault, isSuccess, type Verdict } from "../core/verdict.ts";
import type { Revision } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { analyseBenchmark, type Benchmark } from "./benchmark.ts";
import { type Breakdown, breakDown } from "./breakdown.ts";
import type { Change, Matchup, VariantComparer } from "./changes.ts";
import { buildCommitLines, type CommitLine, revisionLines } from "./commits.ts";
import { type Disagreements, findDisagreements } from "./disagreements.ts";
import { FailFastState } from "./fail-fast.ts";
import { applyRunGates, comparedVariants, createComparer, type GatedChange, requestedGates } from "./gates.ts";
import { findGroupOutcomes } from "./group-outcomes.ts";
import { collectObservations, type Observations } from "./observations.ts";
import { compareWithPast, type Past, type PastFindings } from "./past.ts";
import { rankSolvers, type Standings } from "./ranking.ts";
import { fitSingleTimeGrowth, type Growth } from "./scaling.ts";
import { buildSeries, countVerdicts, type Series, seriesByProblem, summarisedMetrics } from "./series.ts";
import { taskDescriber } from "./task-results.ts";
import { testInstancePredicate } from "./tuning/outcomes.ts";
import { analyseTuning, type TuningFindings } from "./tuning/tuning.ts";
import type { GroupOutcomes, SolverSummary, TaskResult } from "./types.ts";

const FAILURES_LISTED = 10;

export interface Analysis {
  record: RunRecord;
  series: Series[];
  verdicts: Record<Verdict, number>;
  solvers: SolverSummary[];
  /** The first few failed tasks. */
  failures: TaskResult[];
  /** Whether the run finished with no disagreement and no failure that counts. A search must have chosen a setting. */
  ok: boolean;
  disagreements: Disagreements;
  observations: Observations;
  standings?: Standings;
  benchmark?: Benchmark;
  growth?: Growth[];
  groups?: GroupOutcomes[];
  /** Each solver compared with each of its revisions, under `--against`. */
  changes?: (Change & { revision: Revision })[];
  commits?: CommitLine[];
  gates?: GatedChange[];
  /** A project's run against its earlier runs. */
  past?: PastFindings;
  breakdowns: Breakdown[];
  /** The findings of a search. In a search, `series` and `solvers` cover only the final test. */
  tuning?: TuningFindings;
}

/** Returns a test for whether a result makes the whole run fail. */
export function failurePredicate(record: RunRecord): (result: Result) => boolean {
  // Under a gate, older revisions are only there for comparison, so their failures do not fail the run.
  const excused = new Set(
    requestedGates(record.request) ? revisionLines(record).flatMap((line) => line.slice(0, -1)) : [],
  );
  return ({ verdict, variant }) =>
    !isSuccess(verdict) &&
    !record.start.tuning &&
    !(record.start.allowTimeouts && isGivenUp(verdict)) &&
    !(excused.has(variant) && isSolverFault(verdict));
}

/** Compares the working tree's version of each solver with each of its revisions. */
function compareWithRevisions(comparer: VariantComparer): Analysis["changes"] {
  const { record } = comparer;
  return revisionLines(record).flatMap((line) => {
    const current = line[line.length - 1];
    return line
      .slice(0, -1)
      .map((old) => ({ ...comparer.between(old, current), revision: record.variants[old].revision as Revision }));
  });
}

/** Each solver is set against its revision, or else against the baseline. A lone one is set against the run before. */
function chooseMatchups(comparer: VariantComparer, past: PastFindings | undefined): Matchup[] {
  const { record } = comparer;
  if (past?.before && record.variants.length === 1) return past.before.matchups;
  return comparedVariants(record).map(([old, current]) => ({
    solver: record.variantLabel(current),
    baseline: record.variantLabel(old),
    old: record,
    pairs: comparer.pairs(old, current),
  }));
}

/** `earlier` is given for a project's run with an objective. */
export function analyse(record: RunRecord, earlier?: Past): Analysis {
  const { start, results, request } = record;
  const allSeries = buildSeries(record);
  const failFast = new FailFastState(record);
  const disagreements = findDisagreements(record);
  const describe = taskDescriber(record);
  const metrics = summarisedMetrics(record);
  const comparer = createComparer(record);
  const failsRun = failurePredicate(record);
  const failures: TaskResult[] = [];
  let ok = record.finished && disagreements.count === 0;
  results.forEachWithNotes((result) => {
    if (!isFailure(result)) return;
    ok &&= !failsRun(result);
    if (failures.length < FAILURES_LISTED) failures.push(describe(result));
  });
  // The settings of a search have run on different instances, so no statistic of those tasks compares them.
  const tuning = start.tuning && analyseTuning(record);
  const series = tuning ? buildSeries(record, testInstancePredicate(record)) : allSeries;
  const benchmark = start.command === "bench" ? analyseBenchmark(comparer, series) : undefined;
  const growth =
    benchmark?.problems.flatMap((race) => race.growth) ??
    [...seriesByProblem(tuning ? [] : series).values()].flatMap(fitSingleTimeGrowth);
  const standings = tuning
    ? undefined
    : rankSolvers(comparer, series, disagreements.byProblem, failFast, benchmark?.problems);
  const past = earlier && standings && compareWithPast(record, earlier, standings);
  return {
    record,
    standings,
    past,
    breakdowns: request.by === undefined ? [] : breakDown(record, series, chooseMatchups(comparer, past)),
    series,
    failures,
    disagreements,
    benchmark,
    tuning,
    changes: request.against?.length ? compareWithRevisions(comparer) : undefined,
    commits: request.commits === undefined ? undefined : buildCommitLines(comparer),
    gates: applyRunGates(comparer),
    ok: tuning ? record.finished && tuning.chosen !== undefined : ok,
    verdicts: countVerdicts(allSeries.flatMap(({ slice }) => slice.buckets)),
    solvers: series.map(({ problem, solver, slice }) => ({ problem, solver, ...slice.statistics(metrics) })),
    observations: collectObservations(record, failFast),
    growth: benchmark || growth.length > 0 ? growth : undefined,
    groups: failures.length > 0 && !tuning ? findGroupOutcomes(record, series, failFast) : undefined,
  };
}
