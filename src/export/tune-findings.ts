// What a search has found, as `--json` and the library give it.
import type { FinalTest } from "../analysis/tuning/final-test.ts";
import { START, tuningOf } from "../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../analysis/tuning/tuning.ts";
import type { Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { quoted, said, shortened } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";
import { commandWithSetting, replayOf } from "./replay.ts";
import type { FinalTestSummary, TuneFindings } from "./types.ts";

const LONGEST_DETAIL = 300;

export const settingIn = ({ variants }: RunRecord, variant: number): Record<string, string> => ({
  ...variants[variant].params,
});

/** A task that is solved has failed only where it gave no value. */
export function failureInWords(record: RunRecord, { instance, verdict, notes }: Result): string {
  if (isSuccess(verdict)) return `no ${record.plan.objective?.name} in the output for ${record.instances[instance]}`;
  return said(`${verdict} on ${record.instances[instance]}`, shortened(notes?.detail ?? "", LONGEST_DETAIL)).join(": ");
}

function faultInWords(record: RunRecord, { fault, own, start, tasks }: FinalTest, task: Result): string {
  if (fault?.kind !== "results disagree")
    return `it solved ${own.solved} of ${tasks} tasks in the final test, and the start ${start.solved}; ${failureInWords(record, task)}`;
  const [mine, other] = [task, record.results.get({ ...task, variant: START })].map((one) =>
    quoted(`${one?.notes?.result}`),
  );
  return `on ${record.instances[task.instance]} it says ${mine}, and the start says ${other}`;
}

function rejectedIn(record: RunRecord, { wrong, tests }: TuningFindings): TuneFindings["rejected"] {
  const rejection = (task: Result, reason: string): TuneFindings["rejected"][0] => ({
    params: settingIn(record, task.variant),
    reason,
    command: replayOf(record, task),
  });
  return [
    ...wrong.map((task) => rejection(task, failureInWords(record, task))),
    ...tests.flatMap((test) => {
      const { task, kind } = test.fault ?? {};
      return task && kind !== "wrong answer" ? rejection(task, faultInWords(record, test, task)) : [];
    }),
  ];
}

function summaryOfTest(record: RunRecord, test: FinalTest): FinalTestSummary {
  const { variant, instances, tasks, own, start, gain, isShare, conclusion, fault } = test;
  return {
    params: settingIn(record, variant),
    ...{ instances, tasks, solved: own.solved, startSolved: start.solved, mean: own.mean, startMean: start.mean },
    gain: gain?.value ?? null,
    gainIsShare: isShare,
    ciLow: gain?.interval?.[0] ?? null,
    ciHigh: gain?.interval?.[1] ?? null,
    conclusion: fault ? "failed" : conclusion,
  };
}

export function tuneFindingsOf(record: RunRecord, tuning: TuningFindings): TuneFindings {
  const { chosen, spent, trials, tests, effects } = tuning;
  const [last, { parameters }] = [tests.at(-1), tuningOf(record).space];
  return {
    best:
      chosen === undefined ? null : { params: settingIn(record, chosen), command: commandWithSetting(record, chosen) },
    start: settingIn(record, START),
    search: { tasks: spent.tasks, settings: trials.length, failed: spent.failed, stoppedEarly: spent.capped },
    test: last && last.variant !== START ? summaryOfTest(record, last) : null,
    parameters: effects.map(({ parameter, loss, matters }) => ({
      name: parameters[parameter].name,
      effect: loss,
      matters,
    })),
    rejected: rejectedIn(record, tuning),
  };
}
