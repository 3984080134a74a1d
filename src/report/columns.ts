// The columns of results.csv, which are also the fields of the library's `TaskResult`.
import { columnName, RESULT_COLUMN, SEED_COLUMN, STANDING_FIELDS } from "../core/column-names.ts";
import { isDecimal } from "../core/numbers.ts";
import type { Result } from "../core/result.ts";
import { SCORE, STANDING_METRICS } from "../core/verdict.ts";
import { hasSeeds } from "../engine/protocol.ts";
import { TaskFiles } from "../engine/task-files.ts";
import type { RunRecord } from "../journal/record.ts";
import { type CsvCell, Exact, exact } from "./csv.ts";
import type { TaskResult } from "./types.ts";

export interface Column {
  name: string;
  read(result: Result): CsvCell;
}

export function metricOf({ extras }: Result, name: string): number | null {
  return extras?.metrics && Object.hasOwn(extras.metrics, name) ? extras.metrics[name] : null;
}

type Fields = { [Key in (typeof STANDING_FIELDS)[number]]: (result: Result) => TaskResult[Key] };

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
    cpuMs: (result) => metricOf(result, "cpu_ms"),
    peakKb: (result) => metricOf(result, "peak_kb"),
    host: ({ extras }) => extras?.host ?? "",
    answer: ({ answered, instance, solver }) =>
      answered ? answers.answerPath(record.instances[instance], record.plan.solvers[solver]) : "",
    reference: ({ extras }) => extras?.reference ?? "",
    detail: ({ extras }) => extras?.detail ?? "",
  };
}

/** The metrics that have a column after the last: the run's own, and a score that a checker gives. */
export function metricsOf({ plan, results }: RunRecord): string[] {
  const { patterns, objective, checker } = plan;
  const scores = checker?.protocol === "score" || (objective?.name === SCORE && (!objective.ifScored || !checker));
  const given = [...results.metricNames].filter((name) => !STANDING_METRICS.includes(name)).sort();
  return [...new Set([...Object.keys(patterns?.metrics ?? {}), ...(scores ? [SCORE] : []), ...given])];
}

/** So that a spreadsheet takes -5 for a number, and not for a formula. */
const numberOrText = (text: string | undefined): CsvCell =>
  text && isDecimal(text) ? new Exact(text) : (text ?? null);

export function columnsOf(record: RunRecord): Column[] {
  const { plan } = record;
  const fields = fieldsOf(record);
  const columns: Column[] = STANDING_FIELDS.map((field) => ({ name: columnName(field), read: fields[field] }));
  for (const name of plan.params ?? []) {
    const cells = plan.solvers.map(({ params = {} }) =>
      numberOrText(Object.hasOwn(params, name) ? params[name] : undefined),
    );
    columns.push({ name, read: ({ solver }) => cells[solver] ?? null });
  }
  if (hasSeeds(plan)) columns.push({ name: SEED_COLUMN, read: ({ solver }) => plan.solvers[solver]?.seed ?? null });
  if (plan.patterns?.result !== undefined)
    columns.push({ name: RESULT_COLUMN, read: ({ extras }) => numberOrText(extras?.result) });
  for (const name of metricsOf(record)) columns.push({ name, read: (result) => exact(metricOf(result, name)) });
  return columns;
}

export function taskDescriber(record: RunRecord): (result: Result) => TaskResult {
  const fields = Object.entries(fieldsOf(record));
  return (result) => {
    const row: Record<string, unknown> = {};
    for (const [key, read] of fields) row[key] = read(result);
    const { params, seed } = record.plan.solvers[result.solver] ?? {};
    if (params) row.params = params;
    if (seed !== undefined) row.seed = seed;
    if (result.extras?.result !== undefined) row.result = result.extras.result;
    const others = Object.entries(result.extras?.metrics ?? {}).filter(([name]) => !STANDING_METRICS.includes(name));
    if (others.length > 0) row.metrics = Object.fromEntries(others);
    return row as unknown as TaskResult;
  };
}
