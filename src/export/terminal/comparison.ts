// Two runs side by side, as text.

import type { VerdictChange } from "../../analysis/compare.ts";
import { counted, grouped, listed, shortened } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import type { GatedComparison } from "../words/comparison.ts";
import { type ComparisonReport, changeInWords, objectiveClause } from "../words/comparison.ts";
import { valuesToldApart } from "../words/figures.ts";
import { paragraphs, SOLVER, table, taskLabel } from "./layout.ts";
import { comparisonTable } from "./run.ts";

const SHOWN = 10;

function listing<T extends TaskName>(heading: string, tasks: T[], remark: (task: T) => string = () => ""): string[] {
  const lines = tasks.slice(0, SHOWN).map((task) => `  ${taskLabel(task)}${remark(task)}`.trimEnd());
  const more = tasks.length > SHOWN ? [`  … and ${grouped(tasks.length - SHOWN)} more; --json lists them all`] : [];
  return tasks.length === 0 ? [] : [`${heading}: ${grouped(tasks.length)}`, ...lines, ...more];
}

const changeOf = (task: VerdictChange): string => `: ${task.old} → ${task.new} ${shortened(task.detail, 120)}`;

function objectiveTable({ objective }: ComparisonReport): string[] {
  if (!objective) return [];
  return table(objective.rows, [
    SOLVER,
    [">tasks", ({ tasks }) => grouped(tasks)],
    [`>old mean ${objective.name}`, ({ oldMean, newMean }) => valuesToldApart(oldMean, newMean)[0]],
    [`>new mean ${objective.name}`, ({ oldMean, newMean }) => valuesToldApart(oldMean, newMean)[1]],
    ["on the average task", (row) => changeInWords(objective, row)],
  ]);
}

export function comparisonText(report: GatedComparison): string {
  const { paired, onlyInOld, onlyInNew, changedVerdicts, objective, regressions } = report;
  const unjudged = onlyInOld.length > 0 ? `, and ${grouped(onlyInOld.length)} of the old run left unjudged` : "";
  const changes =
    objective?.rows.filter(({ change }) => change !== null).map((row) => objectiveClause(objective, row)) ?? [];
  return paragraphs(
    objectiveTable(report),
    ["The new run against the old:", ...comparisonTable(report.comparisons)],
    listing("Changed verdicts", changedVerdicts, changeOf),
    listing("Only in the old run", onlyInOld),
    listing("Only in the new run", onlyInNew),
    report.warnings.map((warning) => `Warning: ${warning}`),
    [
      regressions.length > 0
        ? `Regression: ${listed(regressions.slice(0, SHOWN))}.`
        : `${[`${counted(paired, "task")} paired${unjudged}`, ...changes.slice(0, SHOWN)].join("; ")}.`,
    ],
  );
}
