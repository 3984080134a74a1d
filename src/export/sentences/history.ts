// What `history` says of its sets of runs, and what it prints with `--json`.

import type { HistoryRow, RunSet } from "../../analysis/history.ts";
import type { RunDifference } from "../../analysis/run-digest.ts";
import { compact, counted, listed } from "../../core/words.ts";
import { type Sentence, sentenceText } from "../document/document.ts";
import type { HistoryReport } from "../types.ts";
import { contrastClause, contrastTone } from "./contrast.ts";
import { runName } from "./names.ts";

const DIFFERENCES: Record<RunDifference, string> = {
  problem: "another problem",
  instances: "other instances",
  checker: "another checker",
  objective: "another objective",
  unit: "an objective in another unit",
};

export interface HistoryView {
  sets: RunSet[];
  report: HistoryReport;
  /** The best run, or else how many there are. */
  answer: Sentence[];
  context: Sentence[];
}

const rowName = ({ solver, run, note }: HistoryRow): string => `${solver} in ${runName(run, note)}`;

function bestRunSentences({ runs, top }: RunSet): Sentence[] {
  const [{ objective }] = runs;
  if (objective === null && runs.length > 1)
    return [{ text: "Times drift from run to run, so none is named the best; bench --against compares them fairly." }];
  if (!top) return [];
  const best = { text: `The closest to the best ${objective?.name} is ${rowName(top.row)}.` };
  if (!top.duel?.contrast.tasks) return [best];
  const { old, current, contrast } = top.duel;
  const name = (row: HistoryRow): string => (row === top.row ? "it" : rowName(row));
  return [
    best,
    { text: `Against ${name(old)}, ${name(current)} ${contrastClause(contrast)}.`, tone: contrastTone(contrast) },
  ];
}

function exclusionTexts([{ runs }, ...others]: RunSet[], leftOut: number): string[] {
  const starved = runs.filter(({ isStarved }) => isStarved).length;
  const apart = others.flatMap((set) => set.runs).length;
  const reasons = new Set(others.map(({ difference = "instances" }) => DIFFERENCES[difference]));
  return compact(
    starved > 0 &&
      `${counted(starved, "run was", "runs were")} starved of a core, and no conclusion rests on ${starved > 1 ? "them" : "it"}.`,
    apart > 0 && `${counted(apart, "other run is", "other runs are")} set apart, for ${listed([...reasons], "or")}.`,
    leftOut > 0 && `${counted(leftOut, "folder is", "folders are")} left out.`,
  );
}

function setWarnings({ runs, differingSettings }: RunSet): string[] {
  return compact(
    ...runs.map(
      ({ folder, isUnderWay }) => isUnderWay && `${folder} is under way, so its figures cover only the tasks so far`,
    ),
    differingSettings.length > 0 && `runs that are set against each other differ in their ${listed(differingSettings)}`,
  );
}

export function historyView(sets: RunSet[], leftOut: HistoryReport["leftOut"]): HistoryView {
  const [{ runs, instances }] = sets;
  const count = { text: `${counted(runs.length, "run")} on ${counted(instances, "instance")}.` };
  const best = bestRunSentences(sets[0]);
  const exclusions = exclusionTexts(sets, leftOut.length).map((text) => ({ text }));
  const report: HistoryReport = {
    conclusion: [count, ...best, ...exclusions].map(sentenceText).join(" "),
    sets: sets.map((set) => ({
      objective: set.runs[0].objective,
      instances: set.instances,
      runs: set.runs.length,
      difference: set.difference ? DIFFERENCES[set.difference] : null,
      rows: set.rows,
    })),
    leftOut,
    warnings: [...new Set(sets.flatMap(setWarnings))],
  };
  return sets[0].top
    ? { sets, report, answer: best, context: [count, ...exclusions] }
    : { sets, report, answer: [count, ...best], context: exclusions };
}
