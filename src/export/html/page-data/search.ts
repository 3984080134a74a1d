// What the page shows of a search.
import { objectiveOf } from "../../../analysis/measures.ts";
import { START, tuningOf } from "../../../analysis/tuning/outcomes.ts";
import { isChoice } from "../../../core/space/space.ts";
import { grouped, settingInWords, shortened } from "../../../core/words.ts";
import { statusesIn } from "../../csv/trials.ts";
import type { RunView } from "../../report.ts";
import type { SearchData } from "../page/data.ts";
import { fitting } from "./room.ts";

const [MOST_PARAMETERS, MOST_TRIALS, LONGEST_SETTING] = [60, 1000, 300];

export function searchDataOf({ record, tuning, search, report }: RunView, bytes: number): SearchData | undefined {
  if (!tuning || !search) return undefined;
  const [statusOf, best] = [statusesIn(tuning), new Map(Object.entries(report.best?.params ?? {}))];
  const settingOf = (variant: number): string =>
    shortened(settingInWords(record.variants[variant].params ?? {}), LONGEST_SETTING);
  const all = tuning.effects
    .slice(0, MOST_PARAMETERS)
    .map(({ parameter, loss, matters, curve }): SearchData["parameters"][0] => {
      const own = tuningOf(record).space.parameters[parameter];
      const scale = isChoice(own) ? "point" : own.isLog ? "log" : "linear";
      return { name: own.name, effect: loss, matters, scale, best: best.get(own.name), curve };
    });
  const rows = tuning.trials
    .slice(0, MOST_TRIALS)
    .map(({ variant, ...trial }) => ({ ...trial, setting: settingOf(variant), status: statusOf(variant) }));
  const [parameters, trials] = [fitting(all, bytes / 2), fitting(rows, bytes / 2)];
  const noteOn = (shown: unknown[], { length }: unknown[], what: string): string | undefined =>
    shown.length < length ? `These are the first ${grouped(shown.length)} of ${grouped(length)} ${what}.` : undefined;
  return {
    objective: objectiveOf(record),
    tables: search.tables,
    lists: search.lists,
    course: tuning.course.map(({ tasks, variant, estimate }) => ({ tasks, estimate, setting: settingOf(variant) })),
    start: tuning.trials.find(({ variant }) => variant === START)?.estimate ?? null,
    parameters,
    parametersNote: noteOn(parameters, tuning.effects, "parameters; --json has every effect"),
    trials,
    trialsNote: noteOn(trials, tuning.trials, "settings; trials.csv has them all"),
  };
}
