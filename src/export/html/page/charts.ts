import * as Plot from "@observablehq/plot";
import type { Comparison } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { formatDuration } from "../../../core/units.ts";
import { grouped, shortened } from "../../../core/words.ts";
import { NOISE_MARGIN } from "../../../stats/speedup.ts";
import { formatInterval, formatSpeedup } from "../../words/figures.ts";
import { curveFrame, laneFrame, logAxis } from "./axes.ts";
import type { Curves } from "./data.ts";
import { type Child, card, note, responsive } from "./dom.ts";
import { type Look, type Looks, legend } from "./palette.ts";

const IN_LANE = { fy: "group", y: "solver" };

/** Logarithmic axes cannot show 0. */
export const visible = (ms: number): number => Math.max(ms, 1e-5);

/** A mark for each shape. */
export function dots<Point extends Look>(points: Point[], options: Plot.DotOptions): Plot.Markish {
  const shapes = [...groupBy(points, ({ shape }) => shape)];
  return shapes.map(([symbol, own]) => Plot.dot(own, { fill: "paint", ...options, symbol }));
}

/** One for a whole chart, so that only the nearest point speaks. */
export const tips = (points: { title: string }[], place: Plot.TipOptions): Plot.Markish =>
  Plot.tip(points, Plot.pointer({ ...place, title: "title" }));

/** `draw` gets the width, whenever that changes. */
export function chartCard(
  title: string,
  remark: string,
  rows: { solver: string }[],
  looks: Looks,
  draw: (width: number) => Element,
  ...more: Child[]
): HTMLElement {
  return card(title, note(remark), legend(rows, looks), responsive(title, draw), ...more);
}

export interface Lane {
  group: string;
  solver: string;
}

type Speedup = Lane & Pick<Comparison, "speedup" | "ciLow" | "ciHigh" | "conclusion">;

export function speedupCard(title: string, rows: Speedup[], baseline: string, looks: Looks): HTMLElement {
  const remark = "Geometric means with 95% intervals. The grey band is the noise margin.";
  return chartCard(title, remark, rows, looks, (width) => speedupChart(rows, baseline, looks, width));
}

function speedupChart(comparisons: Speedup[], baseline: string, looks: Looks, width: number): Element {
  const rows = comparisons.map((row) => {
    const title = `${row.solver}: ${formatSpeedup(row.speedup)}\n${formatInterval(row)}\n${row.conclusion}`;
    return { ...row, title, ...looks(row.solver) };
  });
  const { frame, names } = laneFrame(rows, width);
  const ends = rows.flatMap(({ speedup, ciLow, ciHigh }) => [speedup, ciLow, ciHigh].filter((end) => end !== null));
  const label = `speed-up over ${shortened(baseline, 30)}`;
  const x = logAxis("x", [1, ...ends], frame, label, (ratio) => `${ratio}×`);
  const marks = [
    x.marks,
    Plot.rectX([0], { x1: 1 / (1 + NOISE_MARGIN), x2: 1 + NOISE_MARGIN, fill: "currentColor", fillOpacity: 0.12 }),
    Plot.ruleX([1], { strokeOpacity: 0.6 }),
    Plot.ruleY(rows, { ...IN_LANE, x1: "ciLow", x2: "ciHigh", stroke: "paint", strokeWidth: 2 }),
    dots(rows, { ...IN_LANE, x: "speedup", r: 4 }),
    names,
    tips(rows, { ...IN_LANE, x: "speedup" }),
  ];
  return Plot.plot({ ...frame, x: x.scale, marks });
}

export function distributionChart(lanes: (Lane & { ms: number[] })[], looks: Looks, width: number): Element {
  const rows = lanes.map(({ solver, group, ms }) => {
    const [p5, p25, median, p75, p95] = ms.map(visible);
    const title = `${solver}: ${formatDuration(median)}\n${group}`;
    return { solver, group, p5, p25, median, p75, p95, title, ...looks(solver) };
  });
  const { frame, names } = laneFrame(rows, width);
  const ends = rows.flatMap(({ p5, p95 }) => [p5, p95]);
  const x = logAxis("x", ends, frame, "time", formatDuration);
  const marks = [
    x.marks,
    Plot.ruleY(rows, { ...IN_LANE, x1: "p5", x2: "p95", stroke: "paint" }),
    Plot.ruleY(rows, { ...IN_LANE, x1: "p25", x2: "p75", stroke: "paint", strokeWidth: 8, strokeOpacity: 0.5 }),
    dots(rows, { ...IN_LANE, x: "median", r: 4 }),
    names,
    tips(rows, { ...IN_LANE, x: "median" }),
  ];
  return Plot.plot({ ...frame, x: x.scale, marks });
}

export function scalingChart(curves: Curves[], looks: Looks, width: number): Element {
  const points = curves.flatMap(({ solver, sizes }) =>
    sizes.map(({ n, ms, line }) => {
      const title = `${solver}\nn = ${n}: ${formatDuration(ms)}`;
      return { line: `${line} ${solver}`, n, ms: visible(ms), title, ...looks(solver) };
    }),
  );
  const frame = curveFrame(width);
  const [sizes, times] = [points.map(({ n }) => n), points.map(({ ms }) => ms)];
  const x = logAxis("x", sizes, frame, "n", grouped);
  const y = logAxis("y", times, frame, "median time", formatDuration);
  const marks = [
    x.marks,
    y.marks,
    Plot.line(points, { x: "n", y: "ms", z: "line", stroke: "paint" }),
    dots(points, { x: "n", y: "ms", r: 3.5 }),
    tips(points, { x: "n", y: "ms" }),
  ];
  return Plot.plot({ ...frame, x: x.scale, y: y.scale, marks });
}

export function cactusChart(curves: Curves[], looks: Looks, width: number): Element {
  const points = curves.flatMap(({ solver, cactus }) =>
    [{ ms: cactus[0].ms, solved: 0 }, ...cactus].map(({ ms, solved }) => {
      const title = `${solver}\n${grouped(solved)} within ${formatDuration(ms)}`;
      return { solver, ms: visible(ms), solved, title, ...looks(solver) };
    }),
  );
  const frame = curveFrame(width);
  const times = points.map(({ ms }) => ms);
  const x = logAxis("x", times, frame, "time", formatDuration);
  const tickFormat = (count: number): string => (Number.isInteger(count) ? grouped(count) : "");
  const ends = points.filter(({ solver }, at) => points[at + 1]?.solver !== solver);
  const steps = { x: "ms", y: "solved", z: "solver", stroke: "paint", strokeWidth: 2, curve: "step-after" } as const;
  const marks = [
    x.marks,
    Plot.line(points, steps),
    curves.length > 6 ? dots(ends, { x: "ms", y: "solved", r: 4 }) : [],
    tips(points, { x: "ms", y: "solved" }),
  ];
  return Plot.plot({
    ...frame,
    x: x.scale,
    y: { label: "tasks solved", labelArrow: false, grid: true, ticks: 5, tickFormat },
    marks,
  });
}
