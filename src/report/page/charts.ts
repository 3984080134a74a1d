import * as Plot from "@observablehq/plot";
import { formatDuration } from "../../core/units.ts";
import { grouped, shortened } from "../../core/words.ts";
import { NOISE_MARGIN } from "../../stats/speedup.ts";
import { formatInterval, formatRatio } from "../sentences.ts";
import { ALL_GROUPS, type Comparison } from "../types.ts";
import type { Curves } from "./data.ts";

export type Colouring = (solver: string) => string;

const COLOURS = ["#4269d0", "#e8890c", "#3ca951", "#e0524d", "#a463f2", "#1aa7b0", "#e377c2", "#9c6b4e", "#9498a0"];
const STYLE = { fontSize: "12px", fontFamily: "inherit", background: "transparent" };
const HEIGHT = 280;
const LANE_HEIGHT = 13;

/** Logarithmic axes cannot show 0. */
const visible = (ms: number): number => Math.max(ms, 1e-5);

export function colouringOf(solvers: string[]): Colouring {
  return (solver) => COLOURS[solvers.indexOf(solver) % COLOURS.length];
}

/** A logarithmic scale with a little room at both ends, and round ticks that do not crowd. */
function logScale(values: number[], pixels: number, format: (value: number) => string): Plot.ScaleOptions {
  const [low, high] = [Math.min(...values) / 1.15, Math.max(...values) * 1.15];
  const ticksOf = (steps: number[], stride: number): number[] => {
    const ticks: number[] = [];
    for (let power = Math.floor(Math.log10(low) / stride) * stride; 10 ** power <= high; power += stride) {
      ticks.push(...steps.map((step) => Number(`${step}e${power}`)).filter((tick) => tick >= low && tick <= high));
    }
    return ticks;
  };
  const choices = [[1, 1.1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map(
    (steps) => ticksOf(steps, 1),
  );
  const gap = (ticks: number[]): number =>
    Math.min(...ticks.slice(1).map((tick, index) => Math.log(tick / ticks[index])));
  const ticks = choices.find((ticks) => (gap(ticks) / Math.log(high / low)) * pixels >= 48) ?? ticksOf([1], 2);
  return { type: "log", domain: [low, high], ticks, tickFormat: format, grid: true };
}

/** Groups by the part of their paths that differs. */
function groupNamer(groups: string[]): (group: string) => string {
  const paths = groups.filter((group) => group !== ALL_GROUPS).map((group) => group.split("/"));
  let shared = 0;
  while (paths.length > 0 && paths.every((path) => path.length > shared + 1 && path[shared] === paths[0][shared]))
    shared++;
  return (group) => (group === ALL_GROUPS ? "all" : shortened(group.split("/").slice(shared).join("/") || group, 22));
}

/** A band for each group, and in it a lane for each solver. */
function lanes(rows: { group: string; solver: string }[], width: number): Plot.PlotOptions & { marginLeft: number } {
  const groups = [...new Set(rows.map(({ group }) => group))];
  const solvers = [...new Set(rows.map(({ solver }) => solver))];
  const nameOf = groupNamer(groups);
  return {
    width,
    height: 50 + groups.length * (solvers.length * LANE_HEIGHT + 12),
    marginLeft: 16 + 7 * Math.max(...groups.map((group) => nameOf(group).length)),
    marginRight: 20,
    marginTop: 6,
    marginBottom: 42,
    style: STYLE,
    fy: { domain: groups, label: null, axis: "left", tickFormat: nameOf, padding: 0.25 },
    y: { domain: solvers, axis: null, type: "point" },
  };
}

export function speedupChart(rows: Comparison[], colour: Colouring, width: number): Element {
  const frame = lanes(rows, width);
  const ends = rows.flatMap(({ speedup, ciLow, ciHigh }) => [speedup, ciLow, ciHigh].filter((end) => end !== null));
  const place = { fy: "group", y: "solver" };
  const paint = ({ solver }: Comparison): string => colour(solver);
  const title = (row: Comparison): string =>
    `${row.solver}: ${formatRatio(row.speedup)}\n${formatInterval(row)}\n${row.conclusion}`;
  return Plot.plot({
    ...frame,
    x: {
      ...logScale([1, ...ends], width - frame.marginLeft, (ratio) => `${ratio}×`),
      label: `speed-up over ${shortened(rows[0].baseline, 30)} (right is faster)`,
    },
    marks: [
      Plot.rectX([0], { x1: 1 / (1 + NOISE_MARGIN), x2: 1 + NOISE_MARGIN, fill: "currentColor", fillOpacity: 0.12 }),
      Plot.ruleX([1], { strokeOpacity: 0.6 }),
      Plot.ruleY(rows, { ...place, x1: "ciLow", x2: "ciHigh", stroke: paint, strokeWidth: 2 }),
      Plot.dot(rows, { ...place, x: "speedup", fill: paint, r: 4, title, tip: true }),
    ],
  });
}

export function distributionChart(curves: Curves[], colour: Colouring, width: number): Element {
  const rows = curves.flatMap(({ solver, groups }) =>
    groups.map(({ group, ms }) => {
      const [p5, p25, median, p75, p95] = ms.map(visible);
      return {
        solver,
        group,
        p5,
        p25,
        median,
        p75,
        p95,
        paint: colour(solver),
        title: `${solver}: ${formatDuration(median)}\n${group}`,
      };
    }),
  );
  const frame = lanes(rows, width);
  const place = { fy: "group", y: "solver", stroke: "paint" };
  return Plot.plot({
    ...frame,
    x: {
      ...logScale(
        rows.flatMap(({ p5, p95 }) => [p5, p95]),
        width - frame.marginLeft,
        formatDuration,
      ),
      label: "time",
    },
    marks: [
      Plot.ruleY(rows, { ...place, x1: "p5", x2: "p95" }),
      Plot.ruleY(rows, { ...place, x1: "p25", x2: "p75", strokeWidth: 8, strokeOpacity: 0.6 }),
      Plot.dot(rows, { ...place, x: "median", fill: "paint", r: 2.5, title: "title", tip: true }),
    ],
  });
}

const CURVE_FRAME = { height: HEIGHT, marginLeft: 58, marginRight: 20, marginTop: 26, marginBottom: 42, style: STYLE };

export function scalingChart(curves: Curves[], colour: Colouring, width: number): Element {
  const points = curves.flatMap(({ solver, sizes }) =>
    sizes.map(({ n, ms }) => ({
      solver,
      n,
      ms: visible(ms),
      paint: colour(solver),
      title: `${solver}\nn = ${n}: ${formatDuration(ms)}`,
    })),
  );
  return Plot.plot({
    ...CURVE_FRAME,
    width,
    x: {
      ...logScale(
        points.map(({ n }) => n),
        width - 80,
        grouped,
      ),
      label: "n",
    },
    y: {
      ...logScale(
        points.map(({ ms }) => ms),
        1.6 * HEIGHT,
        formatDuration,
      ),
      label: "median time",
    },
    marks: [
      Plot.line(points, { x: "n", y: "ms", z: "solver", stroke: "paint" }),
      Plot.dot(points, { x: "n", y: "ms", fill: "paint", r: 3, title: "title", tip: true }),
    ],
  });
}

export function cactusChart(curves: Curves[], colour: Colouring, width: number): Element {
  const points = curves.flatMap(({ solver, cactus }) =>
    [{ ms: cactus[0].ms, solved: 0 }, ...cactus].map(({ ms, solved }) => {
      return {
        solver,
        ms: visible(ms),
        solved,
        paint: colour(solver),
        title: `${solver}\n${grouped(solved)} within ${formatDuration(ms)}`,
      };
    }),
  );
  return Plot.plot({
    ...CURVE_FRAME,
    width,
    x: {
      ...logScale(
        points.map(({ ms }) => ms),
        width - 80,
        formatDuration,
      ),
      label: "time",
    },
    y: {
      label: "instances solved",
      grid: true,
      ticks: 5,
      tickFormat: (count: number) => (Number.isInteger(count) ? grouped(count) : ""),
    },
    marks: [
      Plot.line(points, {
        x: "ms",
        y: "solved",
        z: "solver",
        stroke: "paint",
        strokeWidth: 2,
        curve: "step-after",
        title: "title",
        tip: true,
      }),
    ],
  });
}
