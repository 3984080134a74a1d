// What a search comes to, in sentences. A gain is stated as a fact only from the final test.

import { runObjective } from "../../analysis/measures.ts";
import { currentFinalists, type FinalTest } from "../../analysis/tuning/final-test.ts";
import { objectiveSign, START_VARIANT } from "../../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../../analysis/tuning/tuning.ts";
import { compact, counted, formatSetting, formatThousands, shortened } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Sentence } from "../document/document.ts";
import { formatShare, formatValue } from "../document/format.ts";
import type { FinalTestSummary, TuneFindings } from "../types.ts";
import type { Conclusion } from "./conclusion.ts";
import { contrastClause, FLAWS } from "./contrast.ts";
import { unfinishedState } from "./names.ts";

const LONGEST_SETTING = 1000;

interface Search {
  record: RunRecord;
  tuning: TuningFindings;
  found: TuneFindings;
}

export const measureName = (record: RunRecord): string => runObjective(record)?.name ?? "time";

export const settingText = (params: Record<string, string> = {}): string =>
  shortened(formatSetting(params), LONGEST_SETTING);

function finalTestTexts({ record, tuning }: Search, test: FinalTestSummary): string[] {
  const { conclusion, gain, instances, solved, startSolved, tasks, ciLow, params } = test;
  const format = test.gainIsShare ? formatShare : formatValue;
  const measure = measureName(record);
  const amount = format(gain);
  const interval = `95% interval ${format(ciLow)} to ${format(test.ciHigh)}`;
  const unseen = `${counted(instances, "instance")} that the search never saw`;
  const counts = `${formatThousands(solved)} of ${counted(tasks, "task")} in the final test, and the start ${formatThousands(startSolved)}`;
  const unsolved = Math.min(solved, startSolved) < tasks && `It solved ${counts}.`;
  if (conclusion === "failed") return ["Keep the start: the best setting of the search failed the final test."];
  if (conclusion === "solves more") return [`The best setting solves more than the start: ${counts}.`];
  if (conclusion === "better")
    return compact(
      `The best setting improves ${measure} by ${amount} over the start (${interval}), on ${unseen}.`,
      unsolved,
    );
  const advice = tuning.chosen === START_VARIANT ? "Keep the start:" : "The start failed, though";
  const subject = `the best setting of the search, ${settingText(params)},`;
  const { contrast } = tuning.tests.at(-1) as FinalTest;
  const { flaw, reason } = contrast;
  if (flaw) return [`${advice} ${subject} cannot be judged, since ${FLAWS[flaw].join("; ")}.`];
  if (reason === "times disagree") return [`${advice} on ${unseen}, ${subject} ${contrastClause(contrast)}.`];
  if (ciLow === null)
    return compact(
      `${advice} ${subject} is unconfirmed, since an interval takes three test instances with a ${measure} for both.`,
      unsolved,
    );
  return compact(
    `${advice} ${subject} ${conclusion === "worse" ? "is worse" : "shows no sure gain"} on ${unseen}, where its gain in ${measure} is ${amount} (${interval}).`,
    reason === "within the margin" &&
      `A gain below ${formatShare(contrast.measure.margin)} is within the noise of measuring.`,
    reason === "mixed results" && "To tell, --resume with more instances in --test.",
    unsolved,
  );
}

function trainingGainText({ record, tuning: { trials, chosen } }: Search): string | false {
  const [best, start] = [chosen, START_VARIANT].map(
    (variant) => trials.find((trial) => trial.variant === variant)?.estimate ?? 0,
  );
  const gain = best * start > 0 ? (objectiveSign(record) * (start - best)) / Math.abs(start) : 0;
  return (
    gain > 0 &&
    `On the training instances, which flatter it, it seems to improve ${measureName(record)} by ${formatShare(gain)}.`
  );
}

function answerTexts(search: Search): string[] {
  const { record, tuning, found } = search;
  const { chosen, unsolvedExample, tests, spent } = tuning;
  if (!record.finished) {
    if (chosen === undefined) return [`The search is ${unfinishedState(record)}, and has no setting to offer yet.`];
    return compact(
      `The search is ${unfinishedState(record)}, so the gain of its best setting is unconfirmed.`,
      trainingGainText(search),
    );
  }
  if (unsolvedExample)
    return [
      spent.tasks > 0
        ? `The search stopped, since its first ${counted(spent.tasks, "task")} all failed.`
        : "No training instance is valid.",
    ];
  if (chosen === undefined)
    return [
      tests.length > 0
        ? "No setting passed the final test."
        : "No setting can be chosen: those that were checked have failed, or have given a wrong answer.",
    ];
  if (found.test) return finalTestTexts(search, found.test);
  const finalist = currentFinalists(record).at(-1)?.variant ?? START_VARIANT;
  if (finalist === START_VARIANT)
    return [
      `Keep the start: the search found no better setting${tests.length > 1 ? " that passed the final test" : ""}.`,
    ];
  const setting = settingText(record.variants[finalist].params);
  return [
    `${chosen === START_VARIANT ? "Keep the start:" : "The start failed, though"} the best setting of the search, ${setting}, is unconfirmed, since there is no valid test instance.`,
    "To test it, --resume with three new instances in --test.",
  ];
}

function effortText({ search: { tasks, settings, failed, stoppedEarly } }: TuneFindings): string {
  return `${compact(
    `The search tried ${counted(settings, "setting")} in ${counted(tasks, "task")}`,
    failed > 0 && `${formatThousands(failed)} failed`,
    stoppedEarly > 0 && `${counted(stoppedEarly, "was", "were")} stopped as too slow to win`,
  ).join("; ")}.`;
}

export function searchConclusion(search: Search): Conclusion {
  const { record, tuning, found } = search;
  const chosen = tuning.chosen === START_VARIANT ? "The start" : "The best setting";
  const texts = compact(
    ...answerTexts(search),
    tuning.suspectInstance !== undefined &&
      `Every setting that ran on ${record.instances[tuning.suspectInstance]} was wrong there, so check that instance and its reference answer.`,
    found.best !== null &&
      `${record.finished ? chosen : "The best setting so far"} is ${settingText(found.best.params)}.`,
  );
  const changes = texts.map((text): Sentence => ({ text }));
  if (record.finished && tuning.chosen === undefined) changes[0].tone = "bad";
  else if (found.test?.conclusion === "better" || found.test?.conclusion === "solves more") changes[0].tone = "good";
  return { changes, ranking: [], outcome: [{ text: effortText(found) }] };
}
