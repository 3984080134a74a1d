// The charts with a band for each group, and in it a lane for each solver. Each is undefined without a lane.
import * as Plot from "@observablehq/plot";
import type { Comparison } from "../../../analysis/types.ts";
import { formatDuration } from "../../../core/units.ts";
import { shortened } from "../../../core/words.ts";
import { NOISE_MARGIN } from "../../../stats/intervals.ts";
import { formatGap, formatInterval, formatSpeedup } from "../../words/figures.ts";
import { ABOUT_GAP } from "../../words/tables.ts";
import { laneFrame, linearAxis, logAxis } from "./axes.ts";
import { type Chart, dots, GAP_FIGURE, solversIn, tips, visible } from "./charts.ts";
import type { Looks } from "./palette.ts";

const IN_LANE = { fy: "group", y: "solver" };

interface Lane {
  group: string;
  solver: string;
}

type Speedup = Lane & Pick<Comparison, "speedup" | "ciLow" | "ciHigh" | "conclusion">;

function drawSpeedups(comparisons: Speedup[], baseline: string, looks: Looks, width: number): Plot.PlotOptions {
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

function drawTimes(lanes: (Lane & { ms: number[] })[], looks: Looks, width: number): Plot.PlotOptions {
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

function drawGaps(lanes: (Lane & { gap: number })[], looks: Looks, width: number): Plot.PlotOptions {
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

const chartOf = (title: string, remark: string, lanes: Lane[], draw: Chart["draw"]): Chart | undefined =>
  lanes.length > 0 ? { title, remark, solvers: solversIn(lanes), draw } : undefined;

export function speedupChart(title: string, lanes: Speedup[], baseline: string): Chart | undefined {
  const remark = "Geometric means with 95% intervals. The grey band is the noise margin.";
  return chartOf(title, remark, lanes, (looks, width) => drawSpeedups(lanes, baseline, looks, width));
}

export function timeChart(all: (Lane & { ms: number[] })[]): Chart | undefined {
  const lanes = all.filter(({ ms }) => ms.length > 0);
  const remark = "The median, the middle half, and the 5th to 95th percentile of the solved tasks.";
  return chartOf("Time by group", remark, lanes, (looks, width) => drawTimes(lanes, looks, width));
}

export function gapChart(all: (Lane & { gap?: number })[]): Chart | undefined {
  const lanes = all.flatMap(({ gap, ...lane }) => (gap === undefined ? [] : { ...lane, gap }));
  return chartOf("Gap by group", ABOUT_GAP, lanes, (looks, width) => drawGaps(lanes, looks, width));
}
