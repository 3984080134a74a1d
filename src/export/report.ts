// A run's analysis with its sentences, and with the report that `--json` prints and the library returns.

import type { Analysis } from "../analysis/analyse.ts";
import type { Benchmark } from "../analysis/benchmark.ts";
import { capturedResult } from "../analysis/disagreements.ts";
import { sum } from "../core/lists.ts";
import { withSeed } from "../core/words.ts";
import { type Sentence, sentenceText } from "./document/document.ts";
import { breakdownRows, breakdownSentences } from "./sentences/breakdown.ts";
import { commitRows, revisionChange } from "./sentences/changes.ts";
import { type Conclusion, runConclusion, shardSentences } from "./sentences/conclusion.ts";
import { runGateOutcome } from "./sentences/gates.ts";
import { namesakeFiles, type SolverNamer, solverNamer } from "./sentences/names.ts";
import { bestValueSentences, pastSummary, worstSentences } from "./sentences/past.ts";
import { rankingSentences } from "./sentences/ranking.ts";
import { scalingRow } from "./sentences/scaling.ts";
import { tuneFindings } from "./sentences/tune-findings.ts";
import { searchConclusion } from "./sentences/tuning.ts";
import { runWarnings } from "./sentences/warnings.ts";
import type { BenchFindings, Disagreement, Report } from "./types.ts";

const PASSED_OVER_NAMED = 3;

/** What every exporter works from. */
export interface RunView extends Analysis {
  conclusion: Conclusion;
  /** What follows the answer: the best values, the breakdowns and the worst tasks. */
  details: Sentence[];
  report: Report;
  nameSolver: SolverNamer;
}

function benchFindings({ epochs, repeats, problems }: Benchmark): BenchFindings {
  return {
    epochs,
    repeats,
    comparisons: problems.flatMap(({ comparisons }) => comparisons),
    leads: problems.flatMap(({ lead }) => lead),
  };
}

function disagreementExamples({ record, disagreements }: Analysis): Disagreement[] {
  return disagreements.examples.map((tasks) => ({
    instance: record.instances[tasks[0].instance],
    results: tasks.map((task) => ({
      solver: withSeed(record.variantLabel(task.variant), task.seed),
      result: capturedResult(task),
    })),
  }));
}

export function runView(folder: string, analysis: Analysis): RunView {
  const { record, ok, verdicts, solvers, failures, standings, benchmark, groups, changes, commits, tuning } = analysis;
  const { past, breakdowns } = analysis;
  const { start, end, finished } = record;
  const { note } = record.request;
  const solverFiles = namesakeFiles(record);
  const name = solverNamer(record);
  const ranked = standings ? rankingSentences(standings, finished, name) : [];
  const found = tuning && tuneFindings(record, tuning);
  const conclusion = found ? searchConclusion({ record, tuning, found }) : runConclusion(analysis, ranked, name);
  const details = [
    ...shardSentences(record),
    ...bestValueSentences(analysis, name),
    ...breakdownSentences(breakdowns, name),
    ...worstSentences(analysis),
  ];
  const disagreements = { count: analysis.disagreements.count, examples: disagreementExamples(analysis) };
  const passedOver = [start.passedOver, ...(end ? [end.otherProblems] : [])];
  const ranking = standings && {
    objective: standings.objective,
    rows: standings.rankings.flatMap(({ rows }) => rows),
    conclusion: ranked.map(sentenceText).join(" "),
    meansDiffer: standings.rankings.some(({ meansDiffer }) => meansDiffer) || undefined,
  };
  const gate = runGateOutcome(analysis);
  const report: Report = {
    conclusion: [conclusion.changes, conclusion.outcome, conclusion.ranking, details]
      .flat()
      .map(sentenceText)
      .join(" "),
    out: folder,
    ...(note !== undefined && { note }),
    finished,
    ok: ok && !gate?.regressions?.length && !gate?.undecided,
    results: record.results.size,
    verdicts,
    wallMs: end?.wallMs ?? null,
    solvers,
    failures,
    passedOver: {
      count: sum(passedOver.map(({ count }) => count)),
      examples: passedOver.flatMap(({ examples }) => examples).slice(0, PASSED_OVER_NAMED),
    },
    resumed: start.resumed ?? null,
    warnings: runWarnings(analysis, disagreements.examples[0]),
    ...(ranking && { ranking }),
    ...(record.isRankedByCpu && { isRankedByCpu: true }),
    ...(record.readsResults && { disagreements }),
    ...(benchmark && benchFindings(benchmark)),
    ...(analysis.growth && { scaling: analysis.growth.map(scalingRow) }),
    ...found,
    ...(past && { past: pastSummary(record, past) }),
    ...(breakdowns.length > 0 && { breakdown: breakdownRows(breakdowns) }),
    ...(groups && { groups }),
    ...(changes && { changes: changes.map(revisionChange) }),
    ...(commits && { commits: commits.flatMap((line) => commitRows(analysis, line)) }),
    ...(end?.profiles && { profiles: end.profiles }),
    ...gate,
    ...(Object.keys(solverFiles).length > 0 && { solverFiles }),
  };
  return { ...analysis, conclusion, details, report, nameSolver: name };
}
