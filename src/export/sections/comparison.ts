// The document of `compare`.

import { formatThousands } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import { type Document, type List, list, section, type Table, table } from "../document/document.ts";
import type { ComparisonView } from "../sentences/comparison.ts";
import { runName, taskLabel } from "../sentences/names.ts";
import type { GatedComparison } from "../types.ts";
import { breakdownSections } from "./breakdown.ts";
import { distinctValues, SOLVER, signedChange } from "./columns.ts";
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
  return table(
    objective?.rows ?? [],
    [
      SOLVER,
      ["tasks", "count", ({ tasks }) => tasks, { isOptional: true }],
      [`old mean ${objective?.name}`, "value", ({ oldMean, newMean }) => distinctValues([oldMean, newMean])[0]],
      [`new mean ${objective?.name}`, "value", ({ oldMean, newMean }) => distinctValues([oldMean, newMean])[1]],
      [
        "change",
        "value",
        (row) => signedChange(row.isShare, row.change),
        { note: "The change is that on the average instance." },
      ],
      [
        "95% interval",
        "value",
        (row) =>
          row.ciLow === null
            ? null
            : `${signedChange(row.isShare, row.ciLow)} to ${signedChange(row.isShare, row.ciHigh)}`,
      ],
      ["conclusion", "status", ({ conclusion }) => conclusion],
    ],
    { source: "--json" },
  );
}

export function comparisonDocument({ report, answer, differences }: ComparisonView): Document {
  const { current, breakdowns } = differences;
  const [oldName, newName] = report.runs.map(({ folder, note }) => runName(folder, note));
  const { objective, benchmarks, comparisons, changedVerdicts, onlyInOld, onlyInNew, warnings } = report;
  const hasScores = objective?.rows.some(({ tasks }) => tasks > 0);
  const sections = section(
    "comparison",
    "The new run against the old",
    [`Old: ${oldName}`, `New: ${newName}`],
    hasScores && objectiveTable(report),
    // Runs with scores are about those, unless they are benchmarks too.
    (!hasScores || benchmarks) && comparisonTable(comparisons, "The new run against the old"),
    taskList("Changed verdicts", changedVerdicts, (task) => `${task.old} → ${task.new} ${task.detail}`.trimEnd()),
    taskList("Only in the old run", onlyInOld),
    taskList("Only in the new run", onlyInNew),
  );
  const solvers = current.variants.map(({ label }) => label);
  sections.push(...breakdownSections(breakdowns, current, "summary", solvers, "--json"));
  return { title: "solvepool compare", answer, context: [], warnings, sections };
}
