// The tables and the chart of a breakdown by a feature. A summary has one row for each value or range. The page and a
// paper have a row for each solver there too.

import type { Breakdown, PartRow } from "../../analysis/breakdown.ts";
import { contrastRise, contrastSpeedup } from "../../analysis/contrast.ts";
import { runObjective } from "../../analysis/measures.ts";
import { workingLabels } from "../../analysis/past.ts";
import { groupBy } from "../../core/lists.ts";
import { TIME } from "../../core/result.ts";
import { compact, shortened } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { BREAKDOWN_FILE } from "../csv/tables.ts";
import {
  type Cell,
  type ColumnSpec,
  type Extent,
  limitRows,
  type Section,
  section,
  type Table,
  table,
} from "../document/document.ts";
import { NUMBER_FORMATS } from "../document/format.ts";
import { SERIES, SOLVED, SOLVER, signedChange, solvedCell, speedupCell, speedupIntervalCell } from "./columns.ts";

const SOLVERS_IN_SUMMARY = 4;
const PARTS_IN_SUMMARY = 11;
const MOST_LANES = 200;

const ABOUT_INTERVALS = "The intervals are wide enough for all of them to hold together, 95% of the time.";

const isInTime = (rows: PartRow[]): boolean => rows.some(({ change }) => change?.contrast.measure.name === TIME);

/** The change and its interval: as a speed-up for time, and else as a share or a difference. */
function changeCells({ change }: PartRow): [figure: Cell, interval: Cell] {
  if (!change?.contrast.tasks) return [null, null];
  const { contrast } = change;
  if (contrast.measure.name === TIME)
    return [speedupCell(contrastSpeedup(contrast)), speedupIntervalCell(contrastSpeedup(contrast))];
  const { value, ciLow: low, ciHigh: high } = contrastRise(contrast);
  const signed = (figure: number | null): string => signedChange(contrast.sign !== 0, figure);
  return [
    { value: value ?? 0, text: signed(value) },
    low === null || high === null ? null : { low, high, text: `${signed(low)} to ${signed(high)}` },
  ];
}

/** `pick` gives the row that is compared. The columns have roles only for a chart. */
function changeColumns<Row>(rows: PartRow[], pick: (row: Row) => PartRow, isChart = false): ColumnSpec<Row>[] {
  const areShares = rows.every(({ change }) => change?.contrast.sign !== 0);
  const isCounted = rows.some(({ change }) => change?.contrast.clock);
  const [heading, type] = isInTime(rows)
    ? (["speed-up", "ratio"] as const)
    : ([isCounted ? "instructions" : "change", areShares ? "share" : "value"] as const);
  return [
    [heading, type, (row) => changeCells(pick(row))[0], isChart ? { role: "x" } : {}],
    ["interval", type, (row) => changeCells(pick(row))[1], isChart ? { role: "range" } : {}],
    ["conclusion", "status", (row) => pick(row).change?.conclusion],
  ];
}

/** A solver's figures in what the run is ranked by. */
function figureColumns<Row>(
  record: RunRecord,
  rows: PartRow[],
  pick: (row: Row) => PartRow,
): (ColumnSpec<Row> | false)[] {
  const objective = runObjective(record);
  return [
    rows.some(({ solved, tasks }) => solved < tasks) && [
      "solved",
      "count",
      (row, index) => SOLVED[2](pick(row), index),
    ],
    objective
      ? [`mean ${objective.name}`, "value", (row) => pick(row).mean, { isOptional: true }]
      : ["PAR-2", "time", (row) => pick(row).par2Ms],
    ["relative", "relative", (row) => pick(row).relative],
  ];
}

/** What a solver is ranked by in one part, with the tasks that it solved where those are not all. */
function rankedCell({ relative, par2Ms, solved, tasks }: PartRow): Cell {
  const value = relative ?? par2Ms ?? undefined;
  const figure = value !== undefined && NUMBER_FORMATS[relative === null ? "time" : "relative"](value);
  return { value, text: compact(figure, solved < tasks && `(${solvedCell(solved, tasks).text})`).join(" ") };
}

/** A part with a sure conclusion is kept first where room is short, and then the largest. */
const importance = (rows: PartRow[]): number =>
  rows.some(({ change }) => change?.conclusion === "better" || change?.conclusion === "worse")
    ? -1
    : 1 / rows[0].instances;

function summaryTable(
  { feature, rows: all }: Breakdown,
  record: RunRecord,
  solvers: string[],
  options: Partial<Table>,
): Table | undefined {
  const working = workingLabels(record);
  const present = [...new Set(solvers)].filter((solver) => all.some((row) => row.solver === solver));
  const shown = present
    .filter((solver) => working.length === 0 || working.includes(solver))
    .slice(0, SOLVERS_IN_SUMMARY);
  const rows = all.filter(({ solver }) => shown.includes(solver));
  const compared = [...new Set(rows.flatMap(({ solver, change }) => (change ? solver : [])))];
  const picking =
    (label: string) =>
    (part: PartRow[]): PartRow =>
      part.find(({ solver }) => solver === label) as PartRow;
  const bySolver = shown.map(
    (solver): ColumnSpec<PartRow[]> => [
      solver,
      "value",
      (part) => rankedCell(picking(solver)(part)),
      { isSolver: true },
    ],
  );
  const figure = runObjective(record) ? "relative" : "PAR-2";
  const whole = table(
    [...groupBy(rows, ({ value }) => value).values()],
    [
      [shortened(feature, 30), "name", ([{ value }]) => value],
      ["instances", "count", ([{ instances }]) => instances],
      ...(shown.length === 1 ? figureColumns(record, rows, picking(shown[0])) : bySolver),
      ...(compared.length === 1 ? changeColumns(rows, picking(compared[0])) : []),
    ],
    {
      ...options,
      importance,
      notes: [
        compared.length === 1 &&
          rows.some(({ solved, tasks }) => solved < tasks) &&
          "The change covers what both sides solved, but the conclusion also counts failures.",
        shown.length > 1 &&
          `The solvers' columns have their ${figure}${compared.length === 1 ? `, and the change is that of ${compared[0]}` : ""}.`,
      ],
    },
  );
  return whole && limitRows(whole, PARTS_IN_SUMMARY);
}

/** The value is sorted by its place, since a range is no number. */
function valueColumn({ feature, parts }: Breakdown, role?: "group"): ColumnSpec<PartRow> {
  const places = new Map(parts.map(({ value }, place) => [value, place]));
  return [shortened(feature, 60), "name", ({ value }) => ({ value: places.get(value), text: value }), { role }];
}

const itself = (row: PartRow): PartRow => row;

function fullTable(
  breakdown: Breakdown,
  record: RunRecord,
  rows: PartRow[],
  options: Partial<Table>,
): Table | undefined {
  return table(
    rows,
    [
      valueColumn(breakdown),
      SOLVER,
      ["instances", "count", ({ instances }) => instances],
      ...figureColumns(record, rows, itself),
      rows.some(({ solver, change }) => change && change.baseline !== solver) && [
        "against",
        "solver",
        ({ change }) => change?.baseline,
      ],
      ...changeColumns(rows, itself),
    ],
    {
      ...options,
      importance: (row) => importance([row]),
      notes: [rows.some(({ change }) => change) && ABOUT_INTERVALS],
    },
  );
}

/** The changes with their intervals, or without any, what the solvers are ranked by. */
function chart(breakdown: Breakdown, record: RunRecord, rows: PartRow[]): Table | undefined {
  const compared = rows.filter(({ change }) => change?.contrast.tasks);
  if (rows.length > MOST_LANES) return undefined;
  const lanes = [valueColumn(breakdown, "group"), SERIES];
  if (compared.length > 0) {
    const [scale, same] = isInTime(compared) ? (["log", 1] as const) : (["linear", 0] as const);
    return table(compared, [...lanes, ...changeColumns(compared, itself, true)], {
      title: `The change by ${breakdown.feature}`,
      plot: { shape: "lanes", scales: { x: scale }, includes: [same], reference: { value: same } },
    });
  }
  const figure: ColumnSpec<PartRow> = runObjective(record)
    ? ["relative", "relative", ({ relative }) => relative, { role: "x" }]
    : ["PAR-2", "time", ({ par2Ms }) => par2Ms, { role: "x" }];
  return table(rows, [...lanes, figure], { title: `The solvers by ${breakdown.feature}`, plot: { shape: "lanes" } });
}

/** `solvers` are the labels that there is room for, in the order of their importance. */
export function breakdownSections(
  breakdowns: Breakdown[],
  record: RunRecord,
  extent: Extent,
  solvers: string[],
  source = BREAKDOWN_FILE,
): Section[] {
  const hasProblems = breakdowns.some(({ problem }) => problem !== breakdowns[0].problem);
  return breakdowns.flatMap((breakdown, index) => {
    const { feature, problem, kind } = breakdown;
    if (kind === "detail" && extent !== "page") return [];
    const title = `By ${kind === "detail" ? "each value of " : ""}${feature}${hasProblems ? `, on ${problem}` : ""}`;
    const rows = breakdown.rows.filter(({ solver }) => solvers.includes(solver));
    const blocks = {
      summary: () => summaryTable(breakdown, record, solvers, { source, title: hasProblems ? title : undefined }),
      paper: () => fullTable(breakdown, record, rows, { source, title }),
      page: () => [kind !== "detail" && chart(breakdown, record, rows), fullTable(breakdown, record, rows, { source })],
    };
    return section(`by-${index}`, title, blocks[extent]());
  });
}
