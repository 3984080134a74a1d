// The document of `compare`.

import { formatThousands } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import { type Document, type List, list, section, type Table, table } from "../document/document.ts";
import { formatShare, formatValue } from "../document/format.ts";
import type { ComparisonView } from "../sentences/comparison.ts";
import { taskLabel } from "../sentences/names.ts";
import type { GatedComparison, ObjectiveFigure } from "../types.ts";
import { distinctValues, SOLVER } from "./columns.ts";
import { comparisonTable } from "./speedups.ts";

const TASKS_LISTED = 10;

function taskList<Task extends TaskName>(
  title: string,
  tasks: Task[],
  remark?: (task: Task) => string,
): List | undefined {
  const items = tasks.slice(0, TASKS_LISTED).map((task) => ({ title: taskLabel(task), text: remark?.(task) }));
  return list(items, { title: `${title} (${formatThousands(tasks.length)})`, total: tasks.length, source: "--json" });
}

function objectiveTable({ objective }: GatedComparison): Table | undefined {
  const signed = ({ isShare }: ObjectiveFigure, value: number | null): string =>
    `${value && value > 0 ? "+" : ""}${(isShare ? formatShare : formatValue)(value)}`;
  return table(
    objective?.rows ?? [],
    [
      SOLVER,
      ["tasks", "count", ({ tasks }) => tasks, { isOptional: true }],
      [`old mean ${objective?.name}`, "value", ({ oldMean, newMean }) => distinctValues([oldMean, newMean])[0]],
      [`new mean ${objective?.name}`, "value", ({ oldMean, newMean }) => distinctValues([oldMean, newMean])[1]],
      ["change", "value", (row) => signed(row, row.change), { note: "The change is that on the average instance." }],
      [
        "95% interval",
        "value",
        (row) => (row.ciLow === null ? null : `${signed(row, row.ciLow)} to ${signed(row, row.ciHigh)}`),
      ],
      ["conclusion", "status", ({ conclusion }) => conclusion],
    ],
    { source: "--json" },
  );
}

export function comparisonDocument({ report, answer }: ComparisonView): Document {
  const { objective, benchmarks, comparisons, changedVerdicts, onlyInOld, onlyInNew, warnings } = report;
  const hasScores = objective?.rows.some(({ tasks }) => tasks > 0);
  const sections = section(
    "comparison",
    "The new run against the old",
    hasScores && objectiveTable(report),
    // Runs with scores are about those, unless they are benchmarks too.
    (!hasScores || benchmarks) && comparisonTable(comparisons, "The new run against the old"),
    taskList("Changed verdicts", changedVerdicts, (task) => `${task.old} → ${task.new} ${task.detail}`.trimEnd()),
    taskList("Only in the old run", onlyInOld),
    taskList("Only in the new run", onlyInNew),
  );
  return { title: "solvepool compare", answer, context: [], warnings, sections };
}
