// Every report of a run, from its record alone.
import { sum } from "../core/lists.ts";
import { UNKNOWN_PROBLEM } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { counted } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { findingsOf } from "./bench-findings.ts";
import { taskDescriber } from "./columns.ts";
import { writeHtml } from "./html.ts";
import { ResultPass } from "./result-pass.ts";
import { benchConclusion, runConclusion } from "./sentences.ts";
import { type Series, Slice } from "./series.ts";
import { writeBenchCsvs, writeStatisticsCsvs } from "./tables-csv.ts";
import type { Report, RunSummary, TaskResult } from "./types.ts";
import { warningsOfResults } from "./warnings.ts";

const FAILURES_LISTED = 10;
const EXAMPLES = 3;

function summarise(folder: string, record: RunRecord, series: Series[]): RunSummary {
  const { start, end } = record;
  const describe = taskDescriber(record);
  const failures: TaskResult[] = [];
  record.results.forEachAnnotated((result) => {
    if (!isSuccess(result.verdict) && failures.length < FAILURES_LISTED) failures.push(describe(result));
  });
  const { verdicts } = new Slice(series.flatMap(({ slice }) => slice.buckets));
  const warnings = [...start.warnings, ...warningsOfResults(record), ...(end?.warnings ?? [])];
  if (verdicts.UNCHECKED > 0)
    warnings.push(`${counted(verdicts.UNCHECKED, "answer")} had neither a checker nor a reference answer`);
  if (series.length === 1 && series[0].problem === UNKNOWN_PROBLEM) {
    warnings.push(
      "no file is of a built-in problem; for others, --problem takes generic, a module or a Kattis package",
    );
  }
  const passedOver = [start.passedOver, ...(end ? [end.otherProblems] : [])];
  const finished = end?.finished ?? false;
  return {
    out: folder,
    finished,
    ok: finished && failures.length === 0,
    results: record.results.size,
    verdicts,
    wallMs: end?.wallMs ?? null,
    solvers: series.map(({ problem, solver, slice }) => ({
      problem,
      solver,
      ...slice.statistics(record.plan.limits.timeoutMs),
    })),
    failures,
    passedOver: {
      count: sum(passedOver.map(({ count }) => count)),
      examples: passedOver.flatMap(({ examples }) => examples).slice(0, EXAMPLES),
    },
    resumed: start.resumed ?? null,
    warnings,
  };
}

export function writeReports(folder: string, record: RunRecord, pass = new ResultPass(folder, record)): Report {
  const series = pass.finish();
  const summary = summarise(folder, record, series);
  let report: Report = { conclusion: runConclusion(summary), ...summary };
  writeStatisticsCsvs(folder, series, record.plan.limits.timeoutMs);
  if (record.start.command === "bench") {
    const findings = findingsOf(record, series);
    writeBenchCsvs(folder, record, findings);
    const warnings = [...summary.warnings, ...findings.warnings];
    report = { ...report, ...findings, warnings, conclusion: benchConclusion(summary, findings.comparisons) };
  }
  writeHtml(folder, record, series, report);
  // Last, so that a run which says it is finished has all its reports.
  writeRunFile(folder, record);
  return report;
}
