// The files of a run folder, each with its exporter. They are written in this order.

import { jsonText } from "../core/words.ts";
import type { FileContents } from "../journal/output-files.ts";
import { byInstanceCsv } from "./csv/by-instance.ts";
import { RESULTS_FILE, resultsCsv } from "./csv/results.ts";
import {
  BREAKDOWN_FILE,
  breakdownCsv,
  comparisonCsv,
  rankingCsv,
  samplesCsv,
  scalingCsv,
  statisticsCsv,
} from "./csv/tables.ts";
import { trialsCsv } from "./csv/trials.ts";
import { html } from "./render/html.ts";
import type { RunView } from "./report.ts";
import { runFile } from "./run-file.ts";
import { runDocument } from "./sections/run.ts";

/** Gives the contents of a file, or undefined where the run has nothing for it. */
export type Exporter = (run: RunView) => FileContents | undefined;

export const SEARCH_EXPORTERS: Record<string, Exporter> = {
  "trials.csv": ({ record, tuning }) => tuning && trialsCsv(record, tuning),
  "best.json": ({ report }) => (report.best ? jsonText(report.best) : undefined),
};

export const EXPORTERS: Record<string, Exporter> = {
  [RESULTS_FILE]: ({ record }) => resultsCsv(record),
  "summary.csv": (run) => statisticsCsv(run),
  "by-size.csv": (run) => statisticsCsv(run, "n"),
  "by-group.csv": (run) => statisticsCsv(run, "group"),
  [BREAKDOWN_FILE]: ({ report }) => report.breakdown && breakdownCsv(report.breakdown),
  "by-instance.csv": byInstanceCsv,
  "ranking.csv": ({ report }) => report.ranking && rankingCsv(report.ranking),
  "comparison.csv": ({ report }) => report.comparisons && comparisonCsv(report.comparisons),
  "scaling.csv": ({ report }) => report.scaling && scalingCsv(report.scaling),
  "samples.csv": ({ record, benchmark }) => benchmark && samplesCsv(record),
  "report.html": (run) => html(runDocument(run, "page")),
  // run.json comes last, so that a run which says it is finished has all its reports.
  "run.json": ({ record }) => runFile(record),
};
