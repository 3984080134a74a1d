// The table of a run's worst tasks, for its page and for `show --worst`.

import { runObjective } from "../../analysis/measures.ts";
import { isBehind, type WorstTask } from "../../analysis/worst.ts";
import { compact, printable } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { type Table, table } from "../document/document.ts";
import { type Screen, tableLines } from "../render/terminal.ts";
import { showCommand } from "../replay.ts";
import { runName } from "../sentences/names.ts";
import { worstRows } from "../sentences/past.ts";
import { damageWarnings } from "../sentences/warnings.ts";
import type { WorstTaskRow } from "../types.ts";
import { distinctValues, featureColumns } from "./columns.ts";

export function worstTable(record: RunRecord, worst: WorstTask[], title?: string): Table | undefined {
  const hasBest = worst.some(isBehind);
  const values = ({ value, best }: WorstTask): ReturnType<typeof distinctValues> => distinctValues([value, best]);
  return table(
    worst,
    [
      ["instance", "instance", ({ result }) => record.instances[result.instance]],
      record.variants.length > 1 && ["solver", "solver", ({ result }) => record.variantLabel(result.variant)],
      ["seed", "integer", ({ result }) => result.seed],
      ["verdict", "status", ({ result }) => result.verdict],
      !record.start.features?.length && ["n", "integer", ({ result }) => result.n, { isOptional: true }],
      ...featureColumns<WorstTask>(record, ({ result }) => result.instance),
      [`${runObjective(record)?.name}`, "value", (task) => values(task)[0]],
      hasBest && ["best", "value", (task) => values(task)[1]],
      hasBest && ["relative", "relative", ({ relative }) => relative],
      ["time", "time", ({ result }) => result.solveMs],
    ],
    { title },
  );
}

/** What `show --worst --json` prints. */
export function worstReport(
  folder: string,
  record: RunRecord,
  worst: WorstTask[],
): { run: string; finished: boolean; warnings: string[]; worst: WorstTaskRow[] } {
  return { run: folder, finished: record.finished, warnings: damageWarnings(record), worst: worstRows(record, worst) };
}

export function worstText(folder: string, record: RunRecord, worst: WorstTask[], screen: Screen): string {
  const run = `${runName(folder, record.request.note)}${record.finished ? "" : ", so far"}`;
  const order = worst.some(isBehind) ? "The tasks furthest from their best known value" : "The slowest tasks";
  const shown = worstTable(record, worst, `${order}, in ${run}`);
  if (!shown) return `${printable(`No task has a value or a time in ${run}.`)}\n`;
  const next = showCommand(folder, record.taskName(worst[0].result), record.variants.length > 1);
  const isAtBest = runObjective(record) !== null && !worst.some(isBehind);
  const lines = [...tableLines(shown, screen), ...compact(isAtBest && "No task is behind its best known value.")];
  return `${[...lines, "", "To look at the first:", printable(next)].join("\n")}\n`;
}
