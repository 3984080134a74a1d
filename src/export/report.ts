// An analysis with its words, from which every exporter works.

import type { Analysis } from "../analysis/analyse.ts";
import type { Benchmark } from "../analysis/benchmark.ts";
import { resultOf } from "../analysis/disagreements.ts";
import { sum } from "../core/lists.ts";
import { withSeed } from "../core/words.ts";
import { tuneFindingsOf } from "./tune-findings.ts";
import type { BenchFindings, Disagreement, Report } from "./types.ts";
import { commitRowsOf, revisionChangeOf } from "./words/changes.ts";
import { type Conclusion, conclusionOf, sentencesOf } from "./words/conclusion.ts";
import { gateOutcomeOf } from "./words/gates.ts";
import { namesakesOf } from "./words/labels.ts";
import { rankingSentences, wholeSentence } from "./words/ranking.ts";
import { scalingOf } from "./words/scaling.ts";
import { type SearchWords, searchWordsOf } from "./words/tuning.ts";
import { warningsOf } from "./words/warnings.ts";

const EXAMPLES = 3;

export interface RunView extends Analysis {
  conclusion: Conclusion;
  report: Report;
  search?: SearchWords;
}

function findingsOf({ epochs, repeats, races }: Benchmark): BenchFindings {
  return {
    ...{ epochs, repeats },
    comparisons: races.flatMap(({ comparisons }) => comparisons),
    leads: races.flatMap(({ lead }) => lead),
  };
}

function disagreementsOf({ record, disagreements }: Analysis): Disagreement[] {
  return disagreements.examples.map((tasks) => ({
    instance: record.instances[tasks[0].instance],
    results: tasks.map((task) => ({
      solver: withSeed(record.labelOf(task.variant), task.seed),
      result: resultOf(task),
    })),
  }));
}

export function viewOf(folder: string, analysis: Analysis): RunView {
  const { record, ok, verdicts, solvers, failures, standings, benchmark, groups, changes, commits, tuning } = analysis;
  const { start, end, finished } = record;
  const solverFiles = namesakesOf(record);
  const ranked = standings ? rankingSentences(standings, finished, solverFiles) : [];
  const found = tuning && tuneFindingsOf(record, tuning);
  const search = found && searchWordsOf({ record, tuning, found });
  const conclusion = search
    ? { changes: [], opening: search.sentences, ranking: [] }
    : conclusionOf(analysis, ranked, solverFiles);
  const disagreements = { count: analysis.disagreements.count, examples: disagreementsOf(analysis) };
  const passedOver = [start.passedOver, ...(end ? [end.otherProblems] : [])];
  const ranking = standings && {
    objective: standings.objective,
    rows: standings.contests.flatMap(({ rows }) => rows),
    conclusion: ranked.map(wholeSentence).join(" "),
    meansDiffer: standings.contests.some(({ meansDiffer }) => meansDiffer) || undefined,
  };
  const gate = gateOutcomeOf(analysis);
  const report: Report = {
    conclusion: sentencesOf(conclusion).join(" "),
    ...{
      out: folder,
      finished,
      ok: ok && !gate?.regressions?.length && !gate?.undecided,
      results: record.results.size,
      verdicts,
      wallMs: end?.wallMs ?? null,
      solvers,
      failures,
    },
    passedOver: {
      count: sum(passedOver.map(({ count }) => count)),
      examples: passedOver.flatMap(({ examples }) => examples).slice(0, EXAMPLES),
    },
    resumed: start.resumed ?? null,
    warnings: warningsOf(analysis, disagreements.examples[0]),
    ...(ranking && { ranking }),
    ...(record.isRankedByCpu && { isRankedByCpu: true }),
    ...(record.readsResults && { disagreements }),
    ...(benchmark && findingsOf(benchmark)),
    ...(analysis.growth && { scaling: analysis.growth.map(scalingOf) }),
    ...found,
    ...(groups && { groups }),
    ...(changes && { changes: changes.map(revisionChangeOf) }),
    ...(commits && { commits: commits.flatMap((line) => commitRowsOf(analysis, line)) }),
    ...(end?.profiles && { profiles: end.profiles }),
    ...gate,
    ...(Object.keys(solverFiles).length > 0 && { solverFiles }),
  };
  return { ...analysis, conclusion, report, search };
}
