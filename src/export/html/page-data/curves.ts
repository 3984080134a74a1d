// Time against n, and instances solved against time.

import type { Series, Slice } from "../../../analysis/series.ts";
import { range } from "../../../core/lists.ts";
import { median, quantile } from "../../../stats/describe.ts";
import type { Curves, ProblemData } from "../page/data.ts";
import { rounded } from "./room.ts";

const MOST_POINTS = 120;
const POINTS_IN_ALL = 3000;
const MOST_LINES = 8;

const sizesOf = (slice: Slice): [number | undefined, Slice][] =>
  slice.bySize().filter(([n = 0, { times }]) => n > 0 && times.length > 0);

function sizeCurve(slice: Slice, line: number, most: number, notes: Set<string>): Curves["sizes"] {
  let parts = sizesOf(slice);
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
    line,
  }));
  return points.sort((a, b) => a.n - b.n);
}

/** Groups differ in their constants, so one line through groups with different sizes would show a false slope. */
function sizeCurves(slice: Slice, most: number, notes: Set<string>): Curves["sizes"] {
  const groups = slice.byGroup().map(([, part]) => part);
  const count = sizesOf(slice).length;
  if (count <= 1 || groups.every((part) => sizesOf(part).length === count)) return sizeCurve(slice, 0, most, notes);
  if (groups.length > MOST_LINES || groups.every((part) => sizesOf(part).length <= 1)) {
    notes.add("Groups with different sizes are pooled, so their differences look like growth.");
    return sizeCurve(slice, 0, most, notes);
  }
  notes.add("The groups have different sizes, so each has a line of its own.");
  return groups.flatMap((part, line) => sizeCurve(part, line, Math.max(Math.floor(most / groups.length), 3), notes));
}

export function curvesOf(series: Series[]): Pick<ProblemData, "curves" | "curvesNote"> {
  const notes = new Set<string>();
  const most = Math.min(Math.ceil(POINTS_IN_ALL / series.length), MOST_POINTS);
  const curves = series.flatMap(({ solver, slice }) => {
    const { times } = slice;
    const points = Math.min(times.length, most);
    if (points < times.length) notes.add(`Each curve of solved instances is drawn through ${most} of its points.`);
    const ranks = range(points).map((point) => Math.round((point * (times.length - 1)) / Math.max(points - 1, 1)));
    const cactus = ranks.map((rank) => ({ ms: rounded(times[rank]), solved: rank + 1 }));
    return points === 0 ? [] : { solver, sizes: sizeCurves(slice, most, notes), cactus };
  });
  return { curves, curvesNote: [...notes].join(" ") || undefined };
}
