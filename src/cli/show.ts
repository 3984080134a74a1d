import type { TaskResult } from "../analysis/types.ts";
import type { ShownTask } from "../commands/show/show.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { counted, shortened } from "../core/words.ts";
import { paragraphs } from "../export/render/terminal.ts";
import { taskLabel } from "../export/sentences/names.ts";
import { printResult, printWarnings } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

const REASON_LINES = 20;

export function verdictLines(task: TaskResult): string[] {
  const { verdict, solveMs, peakKb, result, metrics = {}, detail } = task;
  const figures = [
    solveMs !== null && formatDuration(solveMs),
    peakKb !== null && formatSize(1024 * peakKb),
    result !== undefined && `result ${shortened(result, 100)}`,
    ...Object.entries(metrics).map(([name, value]) => `${name} ${value}`),
  ].filter(Boolean);
  const reason = detail === "" ? [] : shortened(detail, 2000).replaceAll("\t", "  ").split(/\r?\n/, REASON_LINES);
  return [`${verdict} ${taskLabel(task)}${figures.length > 0 ? `: ${figures.join(", ")}` : ""}`, ...reason];
}

/** If no instance is named, the task was chosen for having failed, or else because its result is disputed. */
function describeOtherTasks({ verdict }: TaskResult, count: number, isNamed: boolean): string {
  if (isNamed) return counted(count, "other task fits", "other tasks fit");
  if (isSuccess(verdict)) return `The results disagree on ${counted(count, "other instance")}`;
  return counted(count, "other task failed", "other tasks failed");
}

function taskParagraphs({ task, fitting, finished, sections, replay }: ShownTask, isNamed: boolean): string[][] {
  if (!task) return [[`No task has failed${finished ? "" : " so far"}. To see one, name its instance.`]];
  const others = describeOtherTasks(task, fitting - 1, isNamed);
  return [
    verdictLines(task),
    ...sections.map(({ heading, lines }) => [...heading.split("\n"), ...lines.map((line) => `  ${line}`)]),
    fitting > 1 ? [`${others} too; an instance's name and --solver choose among them.`] : [],
    ["To replay it:", `${replay}`],
  ];
}

async function printWorst(
  folder: string,
  count: number,
  solver: string | undefined,
  json: boolean | undefined,
): Promise<void> {
  const { showWorst } = await import("../commands/show/show.ts");
  const { worstReport, worstText } = await import("../export/sections/worst.ts");
  const { record, worst } = showWorst(folder, count, solver);
  printResult(worstReport(folder, record, worst), json, (screen) => worstText(folder, record, worst, screen));
}

/** A lone operand that is no folder names an instance of the last run. */
async function readOperands(operands: string[]): Promise<[folder: string, instance?: string]> {
  const [first, second] = operands;
  if (second !== undefined || (first !== undefined && isFolder(first))) return [first, second];
  const { findLastRun, listRuns } = await import("../commands/run-index.ts");
  const last = first === undefined ? findLastRun() : listRuns().at(-1)?.folder;
  return last === undefined ? [first] : [last, first];
}

async function showAndPrint({ solvers = [], worst, json }: Flags<"show">, operands: string[]): Promise<void> {
  if (solvers.length > 1) throw new SolvepoolError("show takes one solver");
  const { solver } = (solvers[0] ?? {}) as { solver?: string };
  const [folder, instance] = await readOperands(operands);
  if (worst !== undefined) {
    if (instance !== undefined)
      throw new SolvepoolError(`--worst takes no instance, and ${instance} is not a run folder`);
    return printWorst(folder, worst, solver, json);
  }
  const { showTask } = await import("../commands/show/show.ts");
  const shown = showTask(folder, { instance, solver }, Math.max((process.stdout.columns || 100) - 2, 60));
  printWarnings(shown.warnings);
  printResult(shown, json, () => paragraphs(...taskParagraphs(shown, instance !== undefined)));
}

export const show: CommandDefinition<"show"> = {
  name: "show",
  description: "one task: its answer beside the right one, and its replay",
  operands: [
    ["[folder]", "a run folder (default: the last run)"],
    ["[instance]", "a part of its name (default: the first failure)"],
  ],
  examples: ["show", "show --worst 5", "show reports/today 17 --solver sol"],
  act: showAndPrint,
};
