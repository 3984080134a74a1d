import * as Plot from "@observablehq/plot";
import type { Comparison } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { formatDuration } from "../../../core/units.ts";
import { shortened } from "../../../core/words.ts";
import { NOISE_MARGIN } from "../../../stats/speedup.ts";
import { formatGap, formatInterval, formatSpeedup, formatValue } from "../../words/figures.ts";
import { laneFrame, linearAxis, logAxis } from "./axes.ts";
import { type Child, card, note, responsive } from "./dom.ts";
import { type Look, type Looks, legend } from "./palette.ts";

const IN_LANE = { fy: "group", y: "solver" };

/** What an axis or a column holds. */
export interface Figure {
  label: string;
  text(value?: number | null): string;
  /** For the round values of an axis, where `text` would pad them. */
  tick?(value: number): string;
}

export const GAP_FIGURE = { label: "mean gap", text: formatGap, tick: (gap: number): string => `${formatValue(gap)}%` };

/** Logarithmic axes cannot show 0. */
export const visible = (ms: number): number => Math.max(ms, 1e-5);

/** A mark for each shape. */
export function dots<Point extends Look>(points: Point[], options: Plot.DotOptions): Plot.Markish {
  const shapes = [...groupBy(points, ({ shape }) => shape)];
  return shapes.map(([symbol, own]) => Plot.dot(own, { fill: "paint", ...options, symbol }));
}

/** A mark for each kind of dashes. */
export function lines<Point extends Look>(points: Point[], options: Plot.LineOptions): Plot.Markish {
  const kinds = [...groupBy(points, ({ dashes }) => dashes)];
  return kinds.map(([strokeDasharray, own]) => Plot.line(own, { stroke: "paint", ...options, strokeDasharray }));
}

/** One for a whole chart, so that only the nearest point speaks. */
export const tips = (points: { title: string }[], place: Plot.TipOptions): Plot.Markish =>
  Plot.tip(points, Plot.pointer({ ...place, title: "title" }));

/** A chart that the page and a figure can both hold. */
export interface Chart {
  title: string;
  remark: string;
  /** Those that its legend names. */
  solvers: string[];
  draw(looks: Looks, width: number): Plot.PlotOptions;
}

export const cardOf = ({ title, remark, solvers, draw }: Chart, looks: Looks, ...more: Child[]): HTMLElement =>
  chartCard(
    title,
    remark,
    solvers.map((solver) => ({ solver })),
    looks,
    (width) => draw(looks, width),
    ...more,
  );

/** `draw` gets the width, whenever that changes. */
export function chartCard(
  title: string,
  remark: string,
  rows: { solver: string }[],
  looks: Looks,
  draw: (width: number) => Plot.PlotOptions,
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

function speedupChart(comparisons: Speedup[], baseline: string, looks: Looks, width: number): Plot.PlotOptions {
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
  return { ...frame, x: x.scale, marks };
}

export function distributionChart(lanes: (Lane & { ms: number[] })[], looks: Looks, width: number): Plot.PlotOptions {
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
  return { ...frame, x: x.scale, marks };
}

export function gapChart(lanes: (Lane & { gap: number })[], looks: Looks, width: number): Plot.PlotOptions {
  const rows = lanes.map((lane) => ({
    ...{ ...lane, ...looks(lane.solver) },
    title: `${lane.solver}: ${formatGap(lane.gap)}\n${lane.group}`,
  }));
  const { frame, names } = laneFrame(rows, width);
  const x = linearAxis("x", [0, ...rows.map(({ gap }) => gap)], frame, GAP_FIGURE.label, GAP_FIGURE.tick);
  const marks = [
    x.marks,
    Plot.ruleY(rows, { ...IN_LANE, x1: 0, x2: "gap", stroke: "paint" }),
    dots(rows, { ...IN_LANE, x: "gap", r: 4 }),
    names,
    tips(rows, { ...IN_LANE, x: "gap" }),
  ];
  return { ...frame, x: x.scale, marks };
}
