// results.csv: a row for each task. A bulk run has millions, so they are written straight from the record's columns.
import { extraMetricNames, phaseLookup } from "../../analysis/task-results.ts";
import { FIXED_COLUMNS, GAP, printedMetric, RESULT_COLUMN, type Result, SEED_COLUMN } from "../../core/result.ts";
import { VERDICTS } from "../../core/verdict.ts";
import type { RunRecord } from "../../record/record.ts";
import { type CsvCell, csvCell, csvLines, csvNumber, exact, freeNames, numberOrText } from "./cells.ts";

export const RESULTS_FILE = "results.csv";
const PHASE_COLUMN = "phase";

const ROWS_AT_ONCE = 500;

type Column = [name: string, read: (result: Result) => CsvCell];

/** A feature gets `_` only after a name that is taken as it is spelled, since contests call their sizes N and M. */
function featureColumns({ start: { features = [] } }: RunRecord, taken: string[]): Column[] {
  const names = freeNames(
    features.map(({ name }) => name),
    taken,
    (name) => name,
  );
  return features.map(
    ({ values }, at): Column => [
      names[at],
      ({ instance }) => {
        const value = values[instance];
        return typeof value === "number" ? exact(value) : value;
      },
    ],
  );
}

/** The columns after the standing ones, which only some runs have. */
function furtherColumns(record: RunRecord): Column[] {
  const { plan, variants } = record;
  const phaseOf = phaseLookup(record);
  const metrics = extraMetricNames(record);
  const parameters = plan.params ?? [];
  // Only a search allows a parameter whose name is that of a column.
  const taken = phaseOf ? [...FIXED_COLUMNS, SEED_COLUMN, RESULT_COLUMN, PHASE_COLUMN] : [];
  const names = freeNames([...metrics, ...parameters], taken);
  const columns = parameters.map(
    (name, at): Column => [
      names[metrics.length + at],
      ({ variant }) => numberOrText(variants[variant]?.params?.[name]),
    ],
  );
  if (plan.seeds || phaseOf) columns.push([SEED_COLUMN, ({ seed }) => seed]);
  if (record.readsResults) columns.push([RESULT_COLUMN, ({ notes }) => numberOrText(notes?.result)]);
  for (const [at, name] of metrics.entries())
    columns.push([names[at], (result) => exact(record.units.displayValue(result, name))]);
  if (phaseOf) columns.push([PHASE_COLUMN, phaseOf]);
  if (record.hasGaps) columns.push([GAP, (result) => exact(record.measuredValue(result, GAP))]);
  return [...columns, ...featureColumns(record, [...FIXED_COLUMNS, ...columns.map(([name]) => name)])];
}

/** Writes the cells from `group` to `verdict`. They mostly repeat those of the variant's last row, so those are reused. */
function factsWriter(record: RunRecord): (row: number) => string {
  const { problems } = record.results;
  const latest: { row: number; group: string; cells: string }[] = [];
  return (row) => {
    const { instance, variant, problem, n, bytes, inBounds, verdict } = record.results.columns;
    const group = record.instanceGroup(instance[row]);
    const last = latest[variant[row] + 1];
    const at = last?.row;
    const isAlike = group === last?.group && problem[row] === problem[at] && verdict[row] === verdict[at];
    if (isAlike && n[row] === n[at] && bytes[row] === bytes[at] && inBounds[row] === inBounds[at]) return last.cells;
    const bounds = inBounds[row] < 0 ? null : inBounds[row] === 1;
    const facts = [
      group,
      problems[problem[row]],
      n[row],
      bytes[row],
      bounds,
      record.variantLabel(variant[row]),
      VERDICTS[verdict[row]],
    ];
    // The array from `map` changes its kind once this is optimised, and V8 then compiles it again.
    latest[variant[row] + 1] = { row, group, cells: `,${Array.from(facts, csvCell).join(",")},` };
    return latest[variant[row] + 1].cells;
  };
}

export function* resultsCsv(record: RunRecord): Generator<string> {
  const { results, instances } = record;
  const further = furtherColumns(record);
  const factCells = factsWriter(record);
  const files = record.taskFiles("");
  const { instance, answered, checkMs } = results.columns;
  const times = record.reportedTimes();
  const { sortedRows } = results;
  const answerCell = (row: number): string =>
    answered[row] ? csvCell(files.answerPath(record.taskName(results.taskAt(row)))) : "";
  const remainingCells = (row: number, result: Result): string => {
    const { host, reference, detail } = result.notes ?? {};
    const before = [printedMetric(result, "cpu_ms"), printedMetric(result, "peak_kb"), host].map(csvCell);
    const after = [reference, detail, ...further.map(([, read]) => read(result))].map(csvCell);
    return `,${before},${answerCell(row)},${after}\n`;
  };
  const rowLines = (first: number, end: number): string => {
    let text = "";
    for (let at = first; at < end; at++) {
      const row = sortedRows[at];
      const isPlain = further.length === 0 && !results.notesAt(row);
      const rest = isPlain ? `,,,,${answerCell(row)},,\n` : remainingCells(row, results.read(row));
      text += `${csvCell(instances[instance[row]])}${factCells(row)}${csvNumber(times[row])},${csvNumber(checkMs[row])}${rest}`;
    }
    return text;
  };
  yield csvLines([[...FIXED_COLUMNS, ...further.map(([name]) => name)]]);
  for (let first = 0; first < sortedRows.length; first += ROWS_AT_ONCE)
    yield rowLines(first, Math.min(first + ROWS_AT_ONCE, sortedRows.length));
}
