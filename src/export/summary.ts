// What a command found, in short and in no format yet. The terminal and Markdown lay it out.
import { grouped, said, shortened } from "../core/words.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunView } from "./report.ts";
import type { GatedComparison, ObjectiveFigure } from "./types.ts";
import { sentencesOf } from "./words/conclusion.ts";
import { formatShare, formatValue, taskLabel, valuesToldApart } from "./words/figures.ts";
import { comparisonTable, failureLines, runTables } from "./words/run-tables.ts";
import { type List, SOLVER, type Table, tableOf } from "./words/tables.ts";

export interface Summary {
  conclusion: string[];
  tables: Table[];
  lists: List[];
  warnings: string[];
}

const LISTED = 10;

export function summaryOfRun(run: RunView): Summary {
  return {
    conclusion: sentencesOf(run.conclusion),
    tables: run.search?.tables ?? runTables(run),
    lists: run.search?.lists ?? [{ heading: "Failures", items: failureLines(run.report) }],
    warnings: run.report.warnings,
  };
}

function listOf<T extends TaskName>(heading: string, tasks: T[], remark: (task: T) => string = () => ""): List {
  const items = tasks.slice(0, LISTED).map((task) => `${taskLabel(task)}${remark(task)}`.trimEnd());
  const more = tasks.length > LISTED && `… and ${grouped(tasks.length - LISTED)} more; --json lists them all`;
  return { heading: `${heading}: ${grouped(tasks.length)}`, items: said(...items, more) };
}

const changeOf = (task: GatedComparison["changedVerdicts"][0]): string =>
  `: ${task.old} → ${task.new} ${shortened(task.detail, 120)}`;

export function summaryOfComparison(report: GatedComparison): Summary {
  const { onlyInOld, onlyInNew, changedVerdicts, objective, conclusion, warnings } = report;
  const amount = ({ isShare }: ObjectiveFigure, value: number | null): string =>
    `${value && value > 0 ? "+" : ""}${(isShare ? formatShare : formatValue)(value)}`;
  const objectives =
    objective &&
    tableOf(objective.rows, [
      SOLVER,
      [">tasks", ({ tasks }) => grouped(tasks)],
      [`>old mean ${objective.name}`, ({ oldMean, newMean }) => valuesToldApart(oldMean, newMean)[0]],
      [`>new mean ${objective.name}`, ({ oldMean, newMean }) => valuesToldApart(oldMean, newMean)[1]],
      [">on the average instance", (row) => amount(row, row.change)],
      ["95% interval", (row) => (row.ciLow === null ? "" : `${amount(row, row.ciLow)} to ${amount(row, row.ciHigh)}`)],
      ["conclusion", (row) => row.conclusion ?? ""],
    ]);
  return {
    conclusion: [conclusion],
    tables: [
      ...(objectives ? [objectives] : []),
      { caption: "The new run against the old:", ...comparisonTable(report.comparisons) },
    ],
    lists: [
      listOf("Changed verdicts", changedVerdicts, changeOf),
      listOf("Only in the old run", onlyInOld),
      listOf("Only in the new run", onlyInNew),
    ],
    warnings,
  };
}
