import * as Plot from "@observablehq/plot";
import { formatDuration } from "../../core/units.ts";
import { grouped, shortened } from "../../core/words.ts";
import { NOISE_MARGIN } from "../../stats/speedup.ts";
import { formatInterval, formatRatio } from "../sentences.ts";
import type { Comparison } from "../types.ts";
import { curveFrame, laneFrame, logAxis } from "./axes.ts";
import type { Curves } from "./data.ts";

export type Colouring = (solver: string) => string;

const COLOURS = ["#4269d0", "#e8890c", "#3ca951", "#e0524d", "#a463f2", "#1aa7b0", "#e377c2", "#9c6b4e", "#9498a0"];
const IN_LANE = { fy: "group", y: "solver" };
const WITH_TIP = { title: "title", tip: true };

/** Logarithmic axes cannot show 0. */
const visible = (ms: number): number => Math.max(ms, 1e-5);

export function colouringOf(solvers: string[]): Colouring {
  return (solver) => COLOURS[solvers.indexOf(solver) % COLOURS.length];
}

export function speedupChart(comparisons: Comparison[], colour: Colouring, width: number): Element {
  const rows = comparisons.map((row) => {
    const title = `${row.solver}: ${formatRatio(row.speedup)}\n${formatInterval(row)}\n${row.conclusion}`;
    return { ...row, title, paint: colour(row.solver) };
  });
  const frame = laneFrame(rows, width);
  const ends = rows.flatMap(({ speedup, ciLow, ciHigh }) => [speedup, ciLow, ciHigh].filter((end) => end !== null));
  const label = `speed-up over ${shortened(rows[0].baseline, 30)}`;
  const x = logAxis("x", [1, ...ends], frame, label, (ratio) => `${ratio}×`);
  const marks = [
    x.marks,
    Plot.rectX([0], { x1: 1 / (1 + NOISE_MARGIN), x2: 1 + NOISE_MARGIN, fill: "currentColor", fillOpacity: 0.12 }),
    Plot.ruleX([1], { strokeOpacity: 0.6 }),
    Plot.ruleY(rows, { ...IN_LANE, x1: "ciLow", x2: "ciHigh", stroke: "paint", strokeWidth: 2 }),
    Plot.dot(rows, { ...IN_LANE, ...WITH_TIP, x: "speedup", fill: "paint", r: 4 }),
  ];
  return Plot.plot({ ...frame, x: x.scale, marks });
}

export function distributionChart(curves: Curves[], colour: Colouring, width: number): Element {
  const rows = curves.flatMap(({ solver, groups }) =>
    groups.map(({ group, ms }) => {
      const [p5, p25, median, p75, p95] = ms.map(visible);
      const title = `${solver}: ${formatDuration(median)}\n${group}`;
      return { solver, group, p5, p25, median, p75, p95, title, paint: colour(solver) };
    }),
  );
  const frame = laneFrame(rows, width);
  const ends = rows.flatMap(({ p5, p95 }) => [p5, p95]);
  const x = logAxis("x", ends, frame, "time", formatDuration);
  const marks = [
    x.marks,
    Plot.ruleY(rows, { ...IN_LANE, x1: "p5", x2: "p95", stroke: "paint" }),
    Plot.ruleY(rows, { ...IN_LANE, x1: "p25", x2: "p75", stroke: "paint", strokeWidth: 8, strokeOpacity: 0.5 }),
    Plot.dot(rows, { ...IN_LANE, ...WITH_TIP, x: "median", fill: "paint", r: 4 }),
  ];
  return Plot.plot({ ...frame, x: x.scale, marks });
}

export function scalingChart(curves: Curves[], colour: Colouring, width: number): Element {
  const points = curves.flatMap(({ solver, sizes }) =>
    sizes.map(({ n, ms }) => {
      const title = `${solver}\nn = ${n}: ${formatDuration(ms)}`;
      return { solver, n, ms: visible(ms), title, paint: colour(solver) };
    }),
  );
  const frame = curveFrame(width);
  const [sizes, times] = [points.map(({ n }) => n), points.map(({ ms }) => ms)];
  const x = logAxis("x", sizes, frame, "n", grouped);
  const y = logAxis("y", times, frame, "median time", formatDuration);
  const marks = [
    x.marks,
    y.marks,
    Plot.line(points, { x: "n", y: "ms", z: "solver", stroke: "paint" }),
    Plot.dot(points, { ...WITH_TIP, x: "n", y: "ms", fill: "paint", r: 3 }),
  ];
  return Plot.plot({ ...frame, x: x.scale, y: y.scale, marks });
}

export function cactusChart(curves: Curves[], colour: Colouring, width: number): Element {
  const points = curves.flatMap(({ solver, cactus }) =>
    [{ ms: cactus[0].ms, solved: 0 }, ...cactus].map(({ ms, solved }) => {
      const title = `${solver}\n${grouped(solved)} within ${formatDuration(ms)}`;
      return { solver, ms: visible(ms), solved, title, paint: colour(solver) };
    }),
  );
  const frame = curveFrame(width);
  const times = points.map(({ ms }) => ms);
  const x = logAxis("x", times, frame, "time", formatDuration);
  const tickFormat = (count: number): string => (Number.isInteger(count) ? grouped(count) : "");
  const steps = { x: "ms", y: "solved", z: "solver", stroke: "paint", strokeWidth: 2, curve: "step-after" } as const;
  const marks = [x.marks, Plot.line(points, { ...WITH_TIP, ...steps })];
  return Plot.plot({ ...frame, x: x.scale, y: { label: "instances solved", grid: true, ticks: 5, tickFormat }, marks });
}
