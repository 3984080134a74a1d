// The document of `compare`.

import type { RunComparison } from "../../analysis/compare.ts";
import { without } from "../../core/lists.ts";
import { compact, formatThousands, listedBriefly } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import { type Document, type List, list, section, type Table, table } from "../document/document.ts";
import type { ComparisonView } from "../sentences/comparison.ts";
import { runName, taskLabel } from "../sentences/names.ts";
import type { GatedComparison } from "../types.ts";
import { breakdownSections } from "./breakdown.ts";
import { distinctValues, SOLVER, signedChange } from "./columns.ts";
import { comparisonTable } from "./speedups.ts";

const TASKS_LISTED = 10;
const UNPAIRED_LISTED = 3;

function changedVerdictList({ changedVerdicts: tasks }: GatedComparison): List | undefined {
  const items = tasks
    .slice(0, TASKS_LISTED)
    .map((task) => ({ title: taskLabel(task), text: `${task.old} → ${task.new} ${task.detail}`.trimEnd() }));
  return list(items, {
    title: `Changed verdicts (${formatThousands(tasks.length)})`,
    total: tasks.length,
    source: "--json",
  });
}

/** A solver that has no task in both runs gets one line, in place of all its tasks. */
function unpairedList(title: string, tasks: TaskName[], { changes }: RunComparison): List | undefined {
  const lone = tasks.filter(({ solver }) => solver !== "" && !changes.some((change) => change.solver === solver));
  const solvers = [...new Set(lone.map(({ solver }) => solver))];
  const titles = [
    ...compact(solvers.length > 0 && `every task of ${listedBriefly(solvers)}`),
    ...without(tasks, lone).map(taskLabel),
  ];
  const items = titles.slice(0, UNPAIRED_LISTED).map((text) => ({ title: text }));
  return list(items, { title: `${title} (${formatThousands(tasks.length)})`, total: titles.length, source: "--json" });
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
  const { objective, benchmarks, comparisons, onlyInOld, onlyInNew, warnings } = report;
  const hasScores = objective?.rows.some(({ tasks }) => tasks > 0);
  const sections = section(
    "comparison",
    "The new run against the old",
    [`Old: ${oldName}`, `New: ${newName}`],
    hasScores && objectiveTable(report),
    // Runs with scores are about those, unless they are benchmarks too.
    (!hasScores || benchmarks) && comparisonTable(comparisons, "The new run against the old"),
    changedVerdictList(report),
    unpairedList("Only in the old run", onlyInOld, differences),
    unpairedList("Only in the new run", onlyInNew, differences),
  );
  const solvers = current.variants.map(({ label }) => label);
  sections.push(...breakdownSections(breakdowns, current, "summary", solvers, "--json"));
  return { title: "solvepool compare", answer, context: [], warnings, sections };
}
