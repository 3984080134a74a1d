// Time against n, the cactus plot and the performance profile.

import { cellOf, columnsOf, instancesIn } from "../../../analysis/by-instance.ts";
import { rankedMeasureOf } from "../../../analysis/measures.ts";
import type { Series, Slice } from "../../../analysis/series.ts";
import { evenSteps } from "../../../core/lists.ts";
import type { RunRecord } from "../../../record/record.ts";
import { median, quantile } from "../../../stats/describe.ts";
import { ratiosToBestSolver } from "../../../stats/profile.ts";
import type { Curves, ProblemData } from "../page/data.ts";
import { rounded } from "./room.ts";

const MOST_POINTS = 120;
const POINTS_IN_ALL = 3000;
const MOST_LINES = 8;

function sizeCurve(slice: Slice, line: number, most: number, notes: Set<string>): Curves["sizes"] {
  let parts: [number | undefined, Slice][] = slice.timedSizes();
  if (parts.length > most) {
    const [smallest = 1, largest = 1] = [parts[0][0], parts[parts.length - 1][0]];
    const step = Math.log(largest / smallest) / (most - 1);
    parts = slice.splitBy(({ n = 0 }) => (n > 0 ? Math.round(Math.log(n / smallest) / step) : undefined));
    parts = parts.filter(([bin, { times }]) => bin !== undefined && times.length > 0);
    notes.add("Neighbouring sizes are merged; by-size.csv has each.");
  }
  const points = parts.map(([, part]) => ({
    n: median(part.buckets.map(({ n = 0 }) => n)),
    ms: rounded(quantile(part.times, 0.5)),
    gap: part.meanGap,
    line,
  }));
  return points.sort((a, b) => a.n - b.n);
}

/** Groups differ in their constants, so one line through groups with different sizes would show a false slope. */
function sizeCurves(slice: Slice, most: number, notes: Set<string>): Curves["sizes"] {
  const groups = slice.byGroup().map(([, part]) => part);
  const count = slice.timedSizes().length;
  if (count <= 1 || groups.every((part) => part.timedSizes().length === count)) return sizeCurve(slice, 0, most, notes);
  if (groups.length > MOST_LINES || groups.every((part) => part.timedSizes().length <= 1)) {
    notes.add("Groups with different sizes are pooled, so their differences look like growth.");
    return sizeCurve(slice, 0, most, notes);
  }
  notes.add("The groups have different sizes, so each has a line of its own.");
  return groups.flatMap((part, line) => sizeCurve(part, line, Math.max(Math.floor(most / groups.length), 3), notes));
}

/** For each series. An unfinished run counts only the instances that every solver has had. */
function profilesOf(record: RunRecord, series: Series[], most: number): Curves["profile"][] {
  if (series.length < 2) return [];
  const { name, direction } = rankedMeasureOf(record);
  const columns = columnsOf(record, series, [name]);
  const instances = instancesIn(columns).filter((at) => record.finished || record.isSettled(at));
  const values = columns.map((column) =>
    new Float64Array(instances).map((at) => {
      const cell = cellOf(column, at);
      return typeof cell === "number" ? cell : Number.NaN;
    }),
  );
  return ratiosToBestSolver(values, direction).map((ratios) => {
    // How often it is the best is where its curve starts, so that is exact.
    const wins = ratios.lastIndexOf(1) + 1;
    const ranks = evenSteps(ratios.length - wins, most).map((rank) => wins + rank);
    return [
      { ratio: 1, share: wins / Math.max(instances.length, 1) },
      ...ranks.map((rank) => ({ ratio: Number(ratios[rank].toPrecision(7)), share: (rank + 1) / instances.length })),
    ];
  });
}

/** `rivals` are all of the problem's solvers, of which the page has room for `series`. */
export function curvesOf(
  record: RunRecord,
  series: Series[],
  rivals: Series[],
): Pick<ProblemData, "curves" | "curvesNote"> {
  const notes = new Set<string>();
  const most = Math.min(Math.ceil(POINTS_IN_ALL / series.length), MOST_POINTS);
  const profiles = profilesOf(record, rivals, most);
  const curves = series.flatMap((own) => {
    const { solver, slice } = own;
    const times = slice.rankedTimes;
    if (most < times.length) notes.add(`Each curve of solved instances is drawn through ${most} of its points.`);
    const cactus = evenSteps(times.length, most).map((rank) => ({ ms: rounded(times[rank]), solved: rank + 1 }));
    const profile = profiles[rivals.indexOf(own)] ?? [];
    return times.length === 0 ? [] : { solver, sizes: sizeCurves(slice, most, notes), cactus, profile };
  });
  return { curves, curvesNote: [...notes].join(" ") || undefined };
}
