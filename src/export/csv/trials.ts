// trials.csv: a row for each setting of a search, from the best.
import { START_VARIANT } from "../../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../../analysis/tuning/tuning.ts";
import type { RunRecord } from "../../record/record.ts";
import { csvLines, exact, freeNames, numberOrText } from "./cells.ts";

const COLUMNS = ["tasks", "solved", "estimate", "status", "solver"];

/** Gives a function that says what became of a setting. A later entry overrides an earlier one. */
export function settingStatuses({ chosen, wrong, tests }: TuningFindings): (variant: number) => string {
  const statuses = new Map<number | undefined, string>([
    ...tests.map(
      ({ variant, fault, conclusion }) =>
        [
          variant,
          fault ? "failed the final test" : `${conclusion === "worse" ? "worse" : "no sure gain"} in the final test`,
        ] as const,
    ),
    [
      START_VARIANT,
      tests.some(({ variant, fault }) => variant === START_VARIANT && fault) ? "failed the final test" : "start",
    ],
    ...wrong.map(({ variant }) => [variant, "wrong answer"] as const),
    [chosen, "best"],
  ]);
  return (variant) => statuses.get(variant) ?? "";
}

export function trialsCsv(record: RunRecord, tuning: TuningFindings): string {
  const names = record.plan.params ?? [];
  const status = settingStatuses(tuning);
  const rows = tuning.trials.map(({ variant, tasks, solved, estimate }) => {
    const { params, label } = record.variants[variant];
    const shown = exact(estimate && Number(estimate.toPrecision(6)));
    return [...names.map((name) => numberOrText(params?.[name])), tasks, solved, shown, status(variant), label];
  });
  return csvLines([[...freeNames(names, COLUMNS), ...COLUMNS], ...rows]);
}
