// How the solvers of one problem fare over its instances: time against n, the cactus plot and the performance profile.

import { buildInstanceColumns, instanceCell, instancesWithResults } from "../../analysis/by-instance.ts";
import { rankedMeasure, runObjective } from "../../analysis/measures.ts";
import type { Series, Slice } from "../../analysis/series.ts";
import { evenlySpacedIndexes } from "../../core/lists.ts";
import { INSTRUCTIONS } from "../../core/result.ts";
import { formatThousands } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { median, quantile } from "../../stats/describe.ts";
import { ratiosToBestSolver } from "../../stats/ranking.ts";
import { type ColumnSpec, type Extent, type Table, table } from "../document/document.ts";
import type { RunView } from "../report.ts";
import { scalingRow } from "../sentences/scaling.ts";
import type { Scaling } from "../types.ts";
import { SERIES, SOLVER } from "./columns.ts";

/** Bounds the points of one curve. */
const MOST_POINTS = 120;
/** Bounds the points of all the curves of a chart. */
const POINTS_IN_ALL = 2800;
const MOST_GROUP_LINES = 8;
const SIZES_SHOWN = 5;

const pointsForEach = ({ length }: Series[]): number => Math.min(Math.floor(POINTS_IN_ALL / length), MOST_POINTS);

const timeHeading = ({ isRankedByCpu }: RunRecord): string => (isRankedByCpu ? "processor time" : "time");

function exponentText({ exponent, ciLow, ciHigh }: Scaling): string | null {
  const [value, low, high] = [exponent, ciLow, ciHigh].map((figure) => figure?.toFixed(2).replace("-0.00", "0.00"));
  return exponent === null ? null : `n^${value} (${low} to ${high})`;
}

/** A summary has this table only where it shows some growth. */
export function growthTable({ record, growth = [] }: RunView, series: Series[], extent: Extent): Table | undefined {
  const isCounted = record.plan.counter !== undefined;
  const rows = series.flatMap(({ problem, solver }) => {
    const found = growth.find((row) => row.problem === problem && row.solver === solver && row.sizes.length > 1);
    return found ? { ...scalingRow(found), bySize: new Map(found.slice.timedSizes()) } : [];
  });
  if (extent === "summary" && rows.every(({ exponent }) => exponent === null)) return undefined;
  const sizes = [...new Set(rows.flatMap(({ bySize }) => [...bySize.keys()]))].sort((a, b) => a - b);
  const medians = evenlySpacedIndexes(sizes.length, SIZES_SHOWN).map((index): ColumnSpec<(typeof rows)[0]> => {
    const n = sizes[index];
    const middle = (part: Slice | undefined): number | null | undefined =>
      part && (isCounted ? part.statistics([INSTRUCTIONS]).metrics?.[INSTRUCTIONS].median : quantile(part.times, 0.5));
    return [
      `n = ${formatThousands(n)}`,
      isCounted ? "value" : "time",
      ({ bySize }) => middle(bySize.get(n)),
      { isOptional: index > 0 && index < sizes.length - 1 },
    ];
  });
  return table(
    rows,
    [
      SOLVER,
      ...medians,
      [`${isCounted ? "count" : "time"} grows as`, "text", exponentText],
      ["note", "detail", ({ note }) => note],
    ],
    {
      title: `Median ${isCounted ? INSTRUCTIONS : "time"} by n, on ${series[0].problem}`,
      source: "scaling.csv",
      notes: [sizes.length > SIZES_SHOWN && "by-size.csv has the other sizes too."],
    },
  );
}

/** A slice's parts by size. Where there are more than `most`, neighbouring sizes are merged. */
function sizeParts(slice: Slice, most: number): Slice[] {
  const sizes = slice.timedSizes();
  if (sizes.length <= most) return sizes.map(([, part]) => part);
  const [smallest, largest] = [sizes[0][0], sizes[sizes.length - 1][0]];
  const step = Math.log(largest / smallest) / (most - 1);
  const bins = slice.splitBy(({ n = 0 }) => (n > 0 ? Math.round(Math.log(n / smallest) / step) : undefined));
  return bins.flatMap(([bin, part]) => (bin !== undefined && part.times.length > 0 ? part : []));
}

/** Groups differ in their constants, so one line through groups with different sizes would show a false slope. */
function sizeLines(slice: Slice): { lines: [group: string, Slice][]; note?: string } {
  const groups = slice.byGroup();
  const counts = groups.map(([, part]) => part.timedSizes().length);
  const all = slice.timedSizes().length;
  if (all <= 1 || counts.every((count) => count === all)) return { lines: [["", slice]] };
  if (groups.length > MOST_GROUP_LINES || counts.every((count) => count <= 1))
    return {
      lines: [["", slice]],
      note: "Groups with different sizes are pooled, so their differences look like growth.",
    };
  return { lines: groups, note: "The groups have different sizes, so each has a line of its own." };
}

/** Time against n, and the gap against n. */
export function sizeCharts(series: Series[]): (Table | undefined)[] {
  const notes: (string | false | undefined)[] = [];
  const rows = series.flatMap(({ solver, slice }) => {
    const { lines, note } = sizeLines(slice);
    const most = Math.max(Math.floor(pointsForEach(series) / lines.length), 3);
    const isMerged = lines.some(([, line]) => line.timedSizes().length > most);
    notes.push(note, isMerged && "Neighbouring sizes are merged; by-size.csv has each.");
    return lines.flatMap(([group, line]) =>
      sizeParts(line, most)
        .map((part) => ({
          solver,
          line: group && `${solver} in ${group}`,
          part,
          n: median(part.buckets.map(({ n = 0 }) => n)),
        }))
        .sort((a, b) => a.n - b.n),
    );
  });
  if (rows.every(({ n }) => n === rows[0].n)) return [];
  type Spec = ColumnSpec<(typeof rows)[0]>;
  const chart = (title: string, measure: Spec, remark: string, scale: "log" | "linear"): Table | undefined =>
    table(
      rows,
      [
        SERIES,
        ["line", "name", ({ line }) => line, { role: "line" }],
        ["n", "count", ({ n }) => n, { role: "x" }],
        measure,
      ],
      {
        title,
        plot: {
          shape: "lines",
          scales: { x: "log", y: scale },
          includes: scale === "log" ? [] : [0],
          file: "scaling.svg",
        },
        notes: [remark, ...notes],
      },
    );
  return [
    chart(
      "Time against n",
      ["median time", "time", ({ part }) => quantile(part.times, 0.5), { role: "y" }],
      "Medians of the solved tasks. Both axes are logarithmic, so a slope is an exponent.",
      "log",
    ),
    chart(
      "Gap against n",
      ["mean gap", "gap", ({ part }) => part.meanGap, { role: "y" }],
      "The solved tasks against the listed best values. Lower is better.",
      "linear",
    ),
  ];
}

export function cactusChart({ record }: RunView, series: Series[]): Table | undefined {
  const most = pointsForEach(series);
  const rows = series.flatMap(({ solver, slice: { rankedTimes } }) =>
    (rankedTimes.length > 0 ? [-1, ...evenlySpacedIndexes(rankedTimes.length, most)] : []).map((rank) => ({
      solver,
      ms: rankedTimes[Math.max(rank, 0)],
      solved: rank + 1,
    })),
  );
  return table(
    rows,
    [
      SERIES,
      [timeHeading(record), "time", ({ ms }) => ms, { role: "x" }],
      ["tasks solved", "count", ({ solved }) => solved, { role: "y" }],
    ],
    {
      title: "Solved within a time",
      plot: { shape: "steps", scales: { x: "log", y: "linear" }, file: "cactus.svg" },
      notes: [
        "A cactus plot. Higher and further left is better.",
        series.some(({ slice }) => slice.times.length > most) && `Each curve is drawn through ${most} of its points.`,
      ],
    },
  );
}

/** From this ratio on, a profile's axis is logarithmic. */
const WIDE_RATIO = 4;

/** `rivals` are all of the problem's solvers, of which the chart has room for the first `count`. */
export function profileChart({ record }: RunView, rivals: Series[], count: number): Table | undefined {
  if (rivals.length < 2) return undefined;
  const { name, direction } = rankedMeasure(record);
  const columns = buildInstanceColumns(record, rivals, [name]);
  // An unfinished run counts only the instances that every solver has had.
  const instances = instancesWithResults(columns).filter(
    (instance) => record.finished || record.hasAllResults(instance),
  );
  const values = columns.map((column) =>
    new Float64Array(instances).map((instance) => {
      const cell = instanceCell(column, instance);
      return typeof cell === "number" ? cell : Number.NaN;
    }),
  );
  const curves = ratiosToBestSolver(values, direction).slice(0, count);
  if (curves.every(({ length }) => length === 0)) return undefined;
  // Every curve goes on a little past the last step of any.
  const widest = Math.max(...curves.map((ratios) => ratios.at(-1) ?? 1));
  const end = widest > 1 ? widest ** 1.04 : 1.1;
  const rows = curves.flatMap((ratios, index) => {
    const point = (ratio: number, within: number) => ({
      solver: rivals[index].solver,
      ratio,
      share: within / instances.length,
    });
    // A curve starts at how often its solver is the best, so that point is exact.
    const wins = ratios.lastIndexOf(1) + 1;
    const ranks = evenlySpacedIndexes(ratios.length - wins, pointsForEach(rivals.slice(0, count))).map(
      (step) => wins + step,
    );
    return [point(1, wins), ...ranks.map((rank) => point(ratios[rank], rank + 1)), point(end, ratios.length)];
  });
  const measure = runObjective(record)?.name ?? timeHeading(record);
  return table(
    rows,
    [
      SERIES,
      [`factor from the best ${measure}`, "ratio", ({ ratio }) => ratio, { role: "x" }],
      ["share of instances", "share", ({ share }) => share, { role: "y" }],
    ],
    {
      title: "Performance profile",
      plot: {
        shape: "steps",
        scales: { x: end > WIDE_RATIO ? "log" : "linear", y: "linear" },
        includes: [0, 1],
        file: "profile.svg",
      },
      notes: [
        `The share of the instances on which a solver's ${measure} is within a factor of the best solver's. Higher is better, and an unsolved instance never counts.`,
      ],
    },
  );
}
