// The solvers of one problem side by side on each instance. `series` are in the order of the ranking.

import {
  buildInstanceColumns,
  type InstanceColumn,
  instanceCell,
  instancesWithResults,
  SOLVED,
} from "../../analysis/by-instance.ts";
import { rankedMeasure, runObjective } from "../../analysis/measures.ts";
import { type Series, summarisedMetrics } from "../../analysis/series.ts";
import { groupBy } from "../../core/lists.ts";
import { GAP, TIME } from "../../core/result.ts";
import { type Direction, RESOURCE_METRICS } from "../../core/verdict.ts";
import type { RunRecord } from "../../record/record.ts";
import { type Cell, type Column, type NumberType, type Table, table } from "../document/document.ts";
import { formatGap, NUMBER_FORMATS } from "../document/format.ts";
import { withoutSharedFolders } from "../document/labels.ts";
import { MOST_PAPER_ROWS } from "../render/tex.ts";
import type { RunView } from "../report.ts";
import { markBest, sideBySideColumns } from "./columns.ts";
import { extremes, inOrder, sampleRows } from "./sample.ts";

const MOST_INSTANCES = 2000;
const MOST_MEASURES = 8;
/** Every pair of solvers takes a pass over the instances, so a large run offers only as many as this many cells allow. */
const MOST_PAIRED_CELLS = 2e7;
const FEWEST_PAIRED_SOLVERS = 8;

const measureType = (name: string): NumberType => (name === TIME || name === "cpu_ms" ? "time" : "value");

function measureDirection(record: RunRecord, name: string): Direction | undefined {
  const objective = runObjective(record);
  if (name === objective?.name) return objective.direction;
  return [TIME, GAP, ...RESOURCE_METRICS].includes(name) ? "min" : undefined;
}

/** The relative difference of two solvers on each instance that both solved, and NaN on the others. */
function differences(first: InstanceColumn, second: InstanceColumn, measure: number): Float64Array {
  const [values, rivalValues] = [first.values[measure], second.values[measure]];
  const result = new Float64Array(values.length);
  for (let instance = 0; instance < values.length; instance++) {
    const isShared = first.outcomes[instance] === SOLVED && second.outcomes[instance] === SOLVED;
    const size = Math.abs(values[instance]) + Math.abs(rivalValues[instance]);
    result[instance] = isShared ? (values[instance] - rivalValues[instance]) / size : Number.NaN;
  }
  return result;
}

/** For the page, where the reader sets any two solvers against each other. The counts are of all instances. */
export function headToHead({ record }: RunView, ranked: Series[]): Table | undefined {
  if (ranked.length < 2) return undefined;
  const measured = RESOURCE_METRICS.filter((name) => record.results.metricNames.has(name));
  const known = [...new Set([rankedMeasure(record).name, TIME, ...summarisedMetrics(record), ...measured])];
  const names = known.slice(0, MOST_MEASURES);
  const affordable = Math.floor(Math.sqrt(MOST_PAIRED_CELLS / (record.instanceCount * names.length)));
  const series = ranked.slice(0, Math.max(affordable, FEWEST_PAIRED_SOLVERS));
  const columns = buildInstanceColumns(record, series, names);
  const all = instancesWithResults(columns);
  const counts = (): number[][] => series.map(() => series.map(() => 0));
  const [onlySolved, lower] = [counts(), names.map(counts)];
  const notable: number[][] = [];
  for (const [solver, column] of columns.entries()) {
    const failed = all.filter((instance) => column.outcomes[instance] > 0);
    for (const alike of groupBy(failed, (instance) => column.outcomes[instance]).values())
      notable.push(alike.slice(0, 3));
    for (const [rival, { outcomes }] of columns.entries())
      onlySolved[rival][solver] = failed.filter((instance) => outcomes[instance] === SOLVED).length;
    for (let rival = solver + 1; rival < columns.length; rival++) {
      for (const measure of names.keys()) {
        const gaps = differences(column, columns[rival], measure);
        for (const gap of gaps) {
          if (gap < 0) lower[measure][solver][rival]++;
          if (gap > 0) lower[measure][rival][solver]++;
        }
        notable.push(...extremes(all, gaps, all.length > MOST_INSTANCES ? undefined : 1));
      }
    }
  }
  const { rows, importance } = inOrder(sampleRows(all, notable, MOST_INSTANCES), (a, b) => a - b);
  const instances: Column = { heading: "instance", type: "instance", cells: rows.map((row) => record.instances[row]) };
  const values = names.flatMap((name, measure) =>
    columns.map((column, solver): Column => {
      const cells = rows.map((instance) => {
        const cell = instanceCell(column, instance, measure);
        // More digits would only be errors of rounding, and make the page larger.
        return typeof cell === "number" && !Number.isInteger(cell)
          ? Number(cell.toPrecision(name === TIME ? 6 : 15))
          : cell;
      });
      return { heading: series[solver].solver, type: measureType(name), cells };
    }),
  );
  return {
    kind: "table",
    columns: [instances, ...values],
    total: all.length,
    source: "results.csv",
    sample: "the widest gaps between any two solvers, each kind of failure, and an even sample",
    importance: rows.map(importance),
    pairs: {
      solvers: series.map(({ solver }) => solver),
      measures: names.map((name, measure) => ({
        name: name === TIME ? "time" : name,
        direction: measureDirection(record, name),
        lower: lower[measure],
      })),
      onlySolved,
      // The raw values of instances that differ in size all lie on the diagonal, so a figure prefers the gap.
      printedMeasure: 2 * (record.start.best?.length ?? 0) > all.length ? Math.max(names.indexOf(GAP), 0) : 0,
    },
    notes: [
      record.plan.seeds !== undefined &&
        "A value is the mean over the seeds, and one failed seed leaves the instance unsolved.",
      series.length < ranked.length && `Only the first ${series.length} solvers of the ranking can be chosen.`,
      names.length < known.length && `Only the first ${names.length} measures can be chosen.`,
    ].filter((note) => note !== false),
  };
}

/** For a paper: what the ranking goes by, with the best of each instance in bold. */
export function instancesSideBySide({ record }: RunView, series: Series[], where: string): Table | undefined {
  const { name, direction } = rankedMeasure(record);
  const type = measureType(name);
  const columns = buildInstanceColumns(record, series, record.hasGaps ? [name, GAP] : [name]);
  const all = instancesWithResults(columns);
  const cell = (column: InstanceColumn, instance: number): Cell => {
    const value = instanceCell(column, instance);
    const gap = record.hasGaps ? instanceCell(column, instance, 1) : null;
    if (typeof value !== "number" || typeof gap !== "number") return value;
    return { value, text: `${NUMBER_FORMATS[type](value)} (${formatGap(gap)})` };
  };
  const shown = all.slice(0, MOST_PAPER_ROWS);
  const instanceName = withoutSharedFolders(shown.map((instance) => record.instances[instance]));
  const rows = shown.map((instance) => ({
    name: instanceName(record.instances[instance]),
    cells: markBest(
      columns.map((column) => cell(column, instance)),
      type,
      direction,
    ),
  }));
  const figure = runObjective(record)?.name ?? (record.isRankedByCpu ? "processor time" : "time");
  return table(rows, sideBySideColumns("instance", series, type), {
    title: `The ${figure} on each instance${where}${record.hasGaps ? ", and its gap" : ""}`,
    total: all.length,
    source: "results.csv",
    notes: [
      record.seeds.length > 1 &&
        `Each is the mean over ${record.seeds.length} seeds, or the verdict of the first that failed.`,
    ],
  });
}
