// Every report of a run, from its record alone.
import { sum } from "../core/lists.ts";
import { UNKNOWN_PROBLEM } from "../core/result.ts";
import { isGivenUp, isSuccess } from "../core/verdict.ts";
import { counted } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { Stops } from "../journal/stops.ts";
import { findingsOf } from "./bench-findings.ts";
import { taskDescriber } from "./columns.ts";
import { findDisagreements } from "./disagreements.ts";
import { groupOutcomesOf } from "./groups.ts";
import { writeHtml } from "./html.ts";
import { rankingOf } from "./ranking.ts";
import { ResultPass } from "./result-pass.ts";
import { benchConclusion, runConclusion } from "./sentences.ts";
import { type Series, Slice, summarisedMetrics } from "./series.ts";
import { writeBenchCsvs, writeRankingCsv, writeStatisticsCsvs } from "./tables-csv.ts";
import type { Report, RunSummary, TaskResult } from "./types.ts";
import { differingAnswerWarnings, HOW_TO_CHECK } from "./unchecked.ts";
import { damageWarnings, warningsOfMeasures, warningsOfResults, warningsOfStops } from "./warnings.ts";

const FAILURES_LISTED = 10;
const EXAMPLES = 3;

function summarise(folder: string, record: RunRecord, series: Series[], stops: Stops): RunSummary {
  const { start, end } = record;
  const describe = taskDescriber(record);
  const failures: TaskResult[] = [];
  let isFine = true;
  record.results.forEachAnnotated((result) => {
    if (isSuccess(result.verdict)) return;
    isFine &&= start.allowTimeouts === true && isGivenUp(result.verdict);
    if (failures.length < FAILURES_LISTED) failures.push(describe(result));
  });
  const { verdicts } = new Slice(series.flatMap(({ slice }) => slice.buckets));
  const { examples, byProblem, compared } = findDisagreements(record);
  const disagreements = { count: sum(byProblem.values()), examples };
  const { ranking, warnings: ofRanking } = rankingOf(record, series, byProblem, stops);
  const warnings = [
    ...damageWarnings(record),
    ...start.warnings,
    ...warningsOfResults(record),
    ...(end?.warnings ?? []),
  ];
  warnings.push(...warningsOfMeasures(record, disagreements), ...ofRanking);
  warnings.push(...warningsOfStops(record, stops, ranking !== undefined), ...differingAnswerWarnings(record));
  if (verdicts.UNCHECKED > 0) {
    const agree = compared > 0 && disagreements.count === 0;
    const comfort = agree
      ? `, but the results agree on the ${counted(compared, "instance")} that several solvers solved`
      : "";
    warnings.push(
      `${counted(verdicts.UNCHECKED, "answer")} had neither a checker nor a reference answer${comfort}; ${HOW_TO_CHECK}`,
    );
  }
  const unknown = series.find(({ problem }) => problem === UNKNOWN_PROBLEM)?.slice.verdicts.INVALID ?? 0;
  if (record.plan.problem.id === undefined && 2 * unknown > record.start.instances) {
    const share = series.length === 1 ? "no file is" : "few files are";
    warnings.push(`${share} of a built-in problem; for others, --problem takes generic, a module or a Kattis package`);
  }
  const passedOver = [start.passedOver, ...(end ? [end.otherProblems] : [])];
  const { finished } = record;
  const metrics = summarisedMetrics(record);
  return {
    out: folder,
    finished,
    ok: finished && isFine && disagreements.count === 0,
    results: record.results.size,
    verdicts,
    wallMs: end?.wallMs ?? null,
    solvers: series.map(({ problem, solver, slice }) => ({
      problem,
      solver,
      ...slice.statistics(record.plan.limits.timeoutMs, metrics),
    })),
    failures,
    passedOver: {
      count: sum(passedOver.map(({ count }) => count)),
      examples: passedOver.flatMap(({ examples }) => examples).slice(0, EXAMPLES),
    },
    resumed: start.resumed ?? null,
    warnings,
    ...(ranking && { ranking }),
    ...(record.plan.patterns?.result !== undefined && { disagreements }),
  };
}

function benchReport(folder: string, record: RunRecord, series: Series[], summary: RunSummary): Report {
  const { ranking, disagreements, warnings } = summary;
  const findings = findingsOf(record, series);
  writeBenchCsvs(folder, record, findings);
  const partial = record.start.allowTimeouts === true;
  const remembering = [...record.remembering.keys()].map((solver) => record.labelOf(solver));
  const isDisputed = Boolean(ranking && disagreements?.count);
  const sentences = [
    ranking?.objective && !isDisputed && "In time alone:",
    isDisputed ? runConclusion(summary) : benchConclusion(summary, findings, remembering, partial),
    (isDisputed || partial || ranking?.objective) && ranking?.conclusion,
  ];
  return {
    conclusion: sentences.filter(Boolean).join(" "),
    ...summary,
    ...findings,
    warnings: [...warnings, ...findings.warnings],
  };
}

export function writeReports(folder: string, record: RunRecord, pass = new ResultPass(folder, record)): Report {
  const series = pass.finish();
  const stops = new Stops(record);
  const summary = summarise(folder, record, series, stops);
  writeStatisticsCsvs(folder, record, series);
  writeRankingCsv(folder, summary.ranking);
  const report: Report =
    record.start.command === "bench"
      ? benchReport(folder, record, series, summary)
      : {
          conclusion: [runConclusion(summary), ...(summary.ranking ? [summary.ranking.conclusion] : [])].join(" "),
          ...summary,
        };
  const groups = summary.failures.length > 0 && groupOutcomesOf(record, series, stops);
  if (groups) report.groups = groups;
  writeHtml(folder, record, series, report);
  // Last, so that a run which says it is finished has all its reports.
  writeRunFile(folder, record);
  return report;
}
