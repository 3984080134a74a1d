// The columns of results.csv, which are also the fields of the library's `TaskResult`.
import type { Result } from "../core/result.ts";
import { TaskFiles } from "../engine/task-files.ts";
import type { RunRecord } from "../journal/record.ts";
import type { TaskResult } from "./types.ts";

export interface Column {
  name: string;
  read(result: Result): string | number | boolean | null;
}

/** The metrics that every run has a column for. */
const STANDING_METRICS = ["cpu_ms", "peak_kb"];

function metric(name: string): (result: Result) => number | null {
  return ({ extras }) => (extras?.metrics && Object.hasOwn(extras.metrics, name) ? extras.metrics[name] : null);
}

type Fields = { [Key in Exclude<keyof TaskResult, "metrics">]: (result: Result) => TaskResult[Key] };

/** In the order of the columns, whose names are these in snake case. */
function fieldsOf(record: RunRecord): Fields {
  const answers = new TaskFiles(record.plan.cwd, { runFolder: "", root: record.start.answersRoot });
  return {
    instance: ({ instance }) => record.instances[instance],
    group: ({ instance }) => record.groupOf(instance),
    problem: ({ problem }) => problem,
    n: ({ n }) => n ?? null,
    bytes: ({ bytes }) => bytes ?? null,
    inBounds: ({ inBounds }) => inBounds ?? null,
    solver: ({ solver }) => record.labelOf(solver),
    verdict: ({ verdict }) => verdict,
    solveMs: ({ solveMs }) => solveMs ?? null,
    checkMs: ({ checkMs }) => checkMs ?? null,
    cpuMs: metric("cpu_ms"),
    peakKb: metric("peak_kb"),
    host: ({ extras }) => extras?.host ?? "",
    answer: ({ answered, instance, solver }) =>
      answered ? answers.answerPath(record.instances[instance], record.labelOf(solver)) : "",
    reference: ({ extras }) => extras?.reference ?? "",
    detail: ({ extras }) => extras?.detail ?? "",
  };
}

/** Any other metric gets a column after the last, in the runs that have it. */
export function columnsOf(record: RunRecord): Column[] {
  const others = [...record.results.metricNames].filter((name) => !STANDING_METRICS.includes(name)).sort();
  return [
    ...Object.entries(fieldsOf(record)).map(([key, read]) => ({
      name: key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      read,
    })),
    ...others.map((name) => ({ name, read: metric(name) })),
  ];
}

export function taskDescriber(record: RunRecord): (result: Result) => TaskResult {
  const fields = Object.entries(fieldsOf(record));
  return (result) => {
    const row: Record<string, unknown> = {};
    for (const [key, read] of fields) row[key] = read(result);
    const others = Object.entries(result.extras?.metrics ?? {}).filter(([name]) => !STANDING_METRICS.includes(name));
    if (others.length > 0) row.metrics = Object.fromEntries(others);
    return row as unknown as TaskResult;
  };
}
