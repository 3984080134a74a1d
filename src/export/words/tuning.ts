// What a search comes to. A gain is stated as a fact only from the final test.

import { objectiveOf } from "../../analysis/measures.ts";
import { type FinalTest, finalistsOf } from "../../analysis/tuning/final-test.ts";
import { START, signOf, tuningOf } from "../../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../../analysis/tuning/tuning.ts";
import { counted, grouped, said, settingInWords, shortened } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { replayOf } from "../replay.ts";
import { failureInWords } from "../tune-findings.ts";
import type { FinalTestSummary, TuneFindings } from "../types.ts";
import { FLAWS } from "./contrast.ts";
import { formatShare, formatTime, formatValue, stateOf } from "./figures.ts";
import { type List, outOf, type Table, tableOf } from "./tables.ts";

const [PARAMETERS_SHOWN, REJECTED_SHOWN, LONGEST_SETTING] = [30, 5, 1000];

export interface Search {
  record: RunRecord;
  tuning: TuningFindings;
  found: TuneFindings;
}

/** All that the terminal, a summary and the page say of a search. */
export interface SearchWords {
  /** The first is the answer. */
  sentences: string[];
  tables: Table[];
  lists: List[];
}

const measureOf = (record: RunRecord): string => objectiveOf(record)?.name ?? "time";

const amountIn = ({ gainIsShare }: FinalTestSummary, amount: number | null): string =>
  amount === null ? "" : gainIsShare ? formatShare(amount) : formatValue(amount);

const intervalIn = (test: FinalTestSummary): string =>
  test.ciLow === null ? "" : `${amountIn(test, test.ciLow)} to ${amountIn(test, test.ciHigh)}`;

function ofTest({ record, tuning }: Search, test: FinalTestSummary): string[] {
  const { conclusion, gain, instances, solved, startSolved, tasks, ciLow, params } = test;
  const [measure, amount, interval] = [measureOf(record), amountIn(test, gain), `95% interval ${intervalIn(test)}`];
  const unseen = `${counted(instances, "instance")} that the search never saw`;
  const counts = `${grouped(solved)} of ${counted(tasks, "task")} in the final test, and the start ${grouped(startSolved)}`;
  const unsolved = Math.min(solved, startSolved) < tasks && `It solved ${counts}.`;
  if (conclusion === "failed") return ["Keep the start: the best setting of the search failed the final test."];
  if (conclusion === "solves more") return [`The best setting solves more than the start: ${counts}.`];
  if (conclusion === "better")
    return said(
      `The best setting improves ${measure} by ${amount} over the start (${interval}), on ${unseen}.`,
      unsolved,
    );
  const advice = tuning.chosen === START ? "Keep the start:" : "The start failed, though";
  const subject = `the best setting of the search, ${shortened(settingInWords(params), LONGEST_SETTING)},`;
  const {
    flaw,
    reason,
    measure: { margin },
  } = (tuning.tests.at(-1) as FinalTest).contrast;
  if (flaw) return [`${advice} ${subject} cannot be judged, since ${FLAWS[flaw].join("; ")}.`];
  if (ciLow === null)
    return said(
      `${advice} ${subject} is unconfirmed, since an interval takes three test instances with a ${measure} for both.`,
      unsolved,
    );
  return said(
    `${advice} ${subject} ${conclusion === "worse" ? "is worse" : "shows no sure gain"} on ${unseen}, where its gain in ${measure} is ${amount} (${interval}).`,
    reason === "within the margin" && `A gain below ${formatShare(margin)} is within the noise of measuring.`,
    reason === "mixed results" && "To tell, --resume with more instances in --test.",
    unsolved,
  );
}

function ofTraining({ record, tuning: { trials, chosen } }: Search): string | false {
  const [own, start] = [chosen, START].map(
    (variant) => trials.find((trial) => trial.variant === variant)?.estimate ?? 0,
  );
  const gain = own * start > 0 ? (signOf(record) * (start - own)) / Math.abs(start) : 0;
  return (
    gain > 0 &&
    `On the training instances, which flatter it, it seems to improve ${measureOf(record)} by ${formatShare(gain)}.`
  );
}

function answerOf(search: Search): string[] {
  const { record, tuning, found } = search;
  const { chosen, hopeless, tests, spent } = tuning;
  if (!record.finished) {
    if (chosen === undefined) return [`The search is ${stateOf(record)}, and has no setting to offer yet.`];
    return said(
      `The search is ${stateOf(record)}, so the gain of its best setting is unconfirmed.`,
      ofTraining(search),
    );
  }
  if (hopeless)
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
  if (found.test) return ofTest(search, found.test);
  const finalist = finalistsOf(record).at(-1)?.variant ?? START;
  if (finalist === START)
    return [
      `Keep the start: the search found no better setting${tests.length > 1 ? " that passed the final test" : ""}.`,
    ];
  const setting = shortened(settingInWords(record.variants[finalist].params ?? {}), LONGEST_SETTING);
  return [
    `${chosen === START ? "Keep the start:" : "The start failed, though"} the best setting of the search, ${setting}, is unconfirmed, since there is no valid test instance.`,
    "To test it, --resume with three new instances in --test.",
  ];
}

function ofEffort({ search: { tasks, settings, failed, stoppedEarly } }: TuneFindings): string {
  return `${said(
    `The search tried ${counted(settings, "setting")} in ${counted(tasks, "task")}`,
    failed > 0 && `${grouped(failed)} failed`,
    stoppedEarly > 0 && `${counted(stoppedEarly, "was", "were")} stopped as too slow to win`,
  ).join("; ")}.`;
}

function parameterTable({ record, found: { best, start, parameters } }: Search): Table {
  const byName = new Map(parameters.map((own) => [own.name, own]));
  const names = [...new Set([...byName.keys(), ...tuningOf(record).space.parameters.map(({ name }) => name)])];
  const valueIn = (setting: Record<string, string>, name: string): string =>
    Object.hasOwn(setting, name) ? setting[name] || '""' : "(inactive)";
  const effectOf = (name: string): number | null => byName.get(name)?.effect ?? null;
  return {
    ...tableOf(best ? names.slice(0, PARAMETERS_SHOWN) : [], [
      ["parameter", (name) => name],
      [">best", (name) => valueIn(best?.params ?? {}, name)],
      [">start", (name) => valueIn(start, name)],
      [">effect", (name) => formatShare(effectOf(name))],
      ["matters", (name) => (!byName.has(name) ? "" : byName.get(name)?.matters ? "yes" : "not shown")],
    ]),
    notes: said(
      names.length > PARAMETERS_SHOWN && `… and ${grouped(names.length - PARAMETERS_SHOWN)} more in best.json`,
      names.some((name) => effectOf(name) !== null) &&
        `Effect is how much worse ${measureOf(record)} is at a parameter's worst value than at its best, as the search estimates it.`,
    ),
  };
}

function testTable({ record, tuning: { tests, chosen } }: Search, test: FinalTestSummary): Table {
  const format = objectiveOf(record) ? formatValue : formatTime;
  const rows = [
    {
      name: tests.at(-1)?.variant === chosen ? "best" : "finalist",
      solved: test.solved,
      mean: test.mean,
    },
    { name: "start", solved: test.startSolved, mean: test.startMean },
  ];
  return {
    caption: "The final test, on the same unseen instances and seeds:",
    ...tableOf(rows, [
      ["setting", ({ name }) => name],
      [">solved", ({ solved }) => outOf(solved, test.tasks)],
      [`>${test.gainIsShare ? "geometric mean" : "mean"} ${measureOf(record)}`, ({ mean }) => format(mean)],
      [">gain", (row) => (row === rows[0] ? amountIn(test, test.gain) : "")],
      ["95% interval", (row) => (row === rows[0] ? intervalIn(test) : "")],
    ]),
    notes: said(Math.min(test.solved, test.startSolved) < test.tasks && "The means cover the tasks that both solved."),
  };
}

function listsOf({ record, tuning: { hopeless, chosen }, found: { rejected, best } }: Search): List[] {
  const shown = hopeless ? [] : rejected.slice(0, REJECTED_SHOWN);
  const more = rejected.length - shown.length;
  return [
    ...shown.map((own) => ({
      heading: `Rejected ${shortened(settingInWords(own.params), LONGEST_SETTING)}`,
      items: [own.reason],
      command: own.command,
    })),
    {
      heading: "Also rejected",
      items: said(!hopeless && more > 0 && `${counted(more, "more setting")}, which trials.csv marks`),
    },
    ...(hopeless
      ? [
          {
            heading: "The first failure",
            items: [failureInWords(record, hopeless)],
            command: replayOf(record, hopeless),
          },
        ]
      : []),
    ...(best
      ? [
          {
            heading: `To run ${chosen === START ? "the start" : "the best setting"}:`,
            items: [],
            command: best.command,
          },
        ]
      : []),
  ];
}

export function searchWordsOf(search: Search): SearchWords {
  const { record, tuning, found } = search;
  const which = !record.finished
    ? "The best setting so far"
    : tuning.chosen === START
      ? "The start"
      : "The best setting";
  const setting = found.best && `${which} is ${shortened(settingInWords(found.best.params), LONGEST_SETTING)}.`;
  const doubt =
    tuning.suspect !== undefined &&
    `Every setting that ran on ${record.instances[tuning.suspect]} was wrong there, so check that instance and its reference answer.`;
  return {
    sentences: said(...answerOf(search), doubt, setting ?? false, ofEffort(found)),
    tables: [parameterTable(search), ...(found.test ? [testTable(search, found.test)] : [])],
    lists: listsOf(search),
  };
}
