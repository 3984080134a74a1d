// What a search has found, as `--json` and the library give it.

import { contrastGain } from "../../analysis/contrast.ts";
import type { FinalTest } from "../../analysis/tuning/final-test.ts";
import { START_VARIANT, tuningSpec } from "../../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../../analysis/tuning/tuning.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { compact, quoted, shortened } from "../../core/words.ts";
import type { WrongAnswer } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { commandWithSetting, replayCommand, replayCommandForFile } from "../replay.ts";
import type { FinalTestSummary, TuneFindings } from "../types.ts";

const LONGEST_DETAIL = 300;

const settingValues = ({ variants }: RunRecord, variant: number): Record<string, string> => ({
  ...variants[variant].params,
});

/** In a search, a solved task has failed too if it gave no value of the objective. */
export function describeFailure(record: RunRecord, { instance, verdict, notes }: Result): string {
  if (isSuccess(verdict)) return `no ${record.plan.objective?.name} in the output for ${record.instances[instance]}`;
  return compact(`${verdict} on ${record.instances[instance]}`, shortened(notes?.detail ?? "", LONGEST_DETAIL)).join(
    ": ",
  );
}

function describeWrongAnswer({ path, detail = "", results }: WrongAnswer): string {
  if (results) return `on ${path} it says ${quoted(results[0])}, and the start says ${quoted(results[1])}`;
  return compact(`WA on ${path}`, shortened(detail, LONGEST_DETAIL)).join(": ");
}

function rejectedSettings(record: RunRecord, { wrong, tests }: TuningFindings): TuneFindings["rejected"] {
  const failed = tests.flatMap(({ variant, fault, solved: [startSolved, solved], tasks }) => {
    if (!fault?.task) return [];
    const counts = `it solved ${solved} of ${tasks} tasks in the final test, and the start ${startSolved}`;
    const reason = `${counts}; ${describeFailure(record, fault.task)}`;
    return { params: settingValues(record, variant), reason, command: replayCommand(record, fault.task) };
  });
  const rejection = (answer: WrongAnswer): TuneFindings["rejected"][0] => ({
    params: settingValues(record, answer.variant),
    reason: describeWrongAnswer(answer),
    command: replayCommandForFile(record, answer.path, answer),
  });
  return [...wrong.map(rejection), ...failed];
}

function summariseTest(record: RunRecord, test: FinalTest): FinalTestSummary {
  const { variant, tasks, contrast, conclusion, fault } = test;
  const [startSolved, solved] = test.solved;
  const [startMean = null, mean = null] = contrast.tasks > 0 ? contrast.levels : [];
  const { value: gain, ...interval } = contrastGain(contrast);
  return {
    params: settingValues(record, variant),
    instances: contrast.instances,
    tasks,
    solved,
    startSolved,
    mean,
    startMean,
    gain,
    gainIsShare: contrast.sign !== 0,
    ...interval,
    conclusion: fault ? "failed" : conclusion,
  };
}

export function tuneFindings(record: RunRecord, tuning: TuningFindings): TuneFindings {
  const { chosen, spent, trials, tests, effects } = tuning;
  const last = tests.at(-1);
  const { parameters } = tuningSpec(record).space;
  return {
    best:
      chosen === undefined
        ? null
        : { params: settingValues(record, chosen), command: commandWithSetting(record, chosen) },
    start: settingValues(record, START_VARIANT),
    search: { tasks: spent.tasks, settings: trials.length, failed: spent.failed, stoppedEarly: spent.capped },
    test: last && last.variant !== START_VARIANT ? summariseTest(record, last) : null,
    parameters: effects.map(({ parameter, loss, matters }) => ({
      name: parameters[parameter].name,
      effect: loss,
      matters,
    })),
    rejected: rejectedSettings(record, tuning),
  };
}
