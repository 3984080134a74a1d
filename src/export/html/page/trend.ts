// A figure along commits or runs.
import * as Plot from "@observablehq/plot";
import { range } from "../../../core/lists.ts";
import { curveFrame, fittingAxis } from "./axes.ts";
import { cardOf, dots, solversIn, tips } from "./charts.ts";
import type { Child } from "./dom.ts";
import type { Looks } from "./palette.ts";

export interface TrendPoint {
  solver: string;
  /** An index into the trend's `places`. */
  at: number;
  value: number | null;
  low?: number | null;
  high?: number | null;
  title: string;
  isMarked?: boolean;
}

export interface Trend {
  title: string;
  remark: string;
  /** Of the two axes. */
  labels: [x: string, y: string];
  places: string[];
  points: TrendPoint[];
  format(value: number): string;
}

const TICK_WIDTH = 84;

function trendChart({ labels, places, points: all, format }: Trend, looks: Looks, width: number): Plot.PlotOptions {
  const points = all.flatMap((point) => (point.value === null ? [] : { ...point, ...looks(point.solver) }));
  const frame = { ...curveFrame(width), marginRight: 34 };
  const ends = points.flatMap(({ value, low, high }) => [value, low ?? value, high ?? value] as number[]);
  const y = fittingAxis("y", ends, frame, labels[1], format);
  const stride = Math.ceil(places.length / Math.max(Math.floor((width - 90) / TICK_WIDTH), 1));
  const ticks = range(places.length).filter((at) => at % stride === 0);
  const marked = all.filter(({ isMarked }) => isMarked);
  const marks = [
    y.marks,
    Plot.axisX(ticks, { text: (at: number) => places[at], label: labels[0], labelArrow: false }),
    Plot.ruleX(marked, { x: "at", stroke: "var(--wary)", strokeDasharray: "4 3" }),
    Plot.ruleX(points, { x: "at", y1: "low", y2: "high", stroke: "paint", strokeOpacity: 0.5 }),
    Plot.line(points, { x: "at", y: "value", z: "solver", stroke: "paint" }),
    dots(points, { x: "at", y: "value", r: places.length > 100 ? 1.5 : 3.5 }),
    tips(points, { x: "at", y: "value" }),
  ];
  return { ...frame, x: { domain: [-0.5, places.length - 0.5] }, y: y.scale, marks };
}

/** Nothing where no point has a value. */
export function trendCard(trend: Trend, looks: Looks): Child {
  const { title, remark, points } = trend;
  const valued = points.filter(({ value }) => value !== null);
  return (
    valued.length > 0 &&
    cardOf({ title, remark, solvers: solversIn(valued), draw: (...operands) => trendChart(trend, ...operands) }, looks)
  );
}
