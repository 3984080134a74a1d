// One solver against another, a point for each instance. An unsolved one lies on the edge where its solver is worst.
import * as Plot from "@observablehq/plot";
import type { Direction } from "../../../core/verdict.ts";
import { curveFrame, fittingAxis } from "./axes.ts";
import { tips } from "./charts.ts";
import type { DuelCell } from "./data.ts";
import { distinctLabels } from "./labels.ts";

export interface DuelPoint {
  cells: [first: DuelCell, second: DuelCell];
  title: string;
  paint: string;
}

export interface DuelAxes {
  solvers: string[];
  direction: Direction | undefined;
  text(value: number): string;
}

/** How far outside the values the edge lies, as a share of their range. */
const EDGE = 0.05;

export function duelChart(all: DuelPoint[], { solvers, direction, text }: DuelAxes, room: number): Element {
  const shown = all.filter(({ cells }) => !cells.includes(null));
  const numbers = shown.flatMap(({ cells }) => cells.filter((cell) => typeof cell === "number"));
  const values = numbers.length > 0 ? numbers : [1];
  const width = Math.min(room, 560);
  const marginLeft = 18 + 7 * Math.max(text(Math.min(...values)).length, text(Math.max(...values)).length, 6);
  const frame = { ...curveFrame(width), marginLeft, height: width - marginLeft + 48 };
  const labels = distinctLabels(solvers, Math.floor(width / 8));
  const [x, y] = (["x", "y"] as const).map((side, at) => fittingAxis(side, values, frame, labels[at], text));
  const [low, high] = x.scale.domain;
  const at = (share: number): number =>
    x.scale.type === "log" ? low * (high / low) ** share : low + (high - low) * share;
  const hasUnsolved = numbers.length < 2 * shown.length;
  const isTop = direction !== "max";
  const edge = at(isTop ? 1 + EDGE : -EDGE);
  const domain = hasUnsolved ? [at(isTop ? 0 : -2 * EDGE), at(isTop ? 1 + 2 * EDGE : 1)] : [low, high];
  const points = shown.map(({ cells, ...point }) => {
    const [first, second] = cells.map((cell) => (typeof cell === "number" ? cell : edge));
    return { ...point, first, second, isSolved: cells.every((cell) => typeof cell === "number") };
  });
  const place = { x: "first", y: "second" };
  const dashed = { strokeDasharray: "3 3", strokeOpacity: 0.5 };
  const marks = [
    x.marks,
    y.marks,
    Plot.line([low, high], { x: (value) => value, y: (value) => value, strokeOpacity: 0.5, strokeWidth: 1 }),
    hasUnsolved
      ? [
          Plot.ruleX([edge], dashed),
          Plot.ruleY([edge], dashed),
          Plot.text(["unsolved"], {
            x: at(isTop ? 0.02 : 0.98),
            y: edge,
            textAnchor: isTop ? "start" : "end",
            dy: isTop ? -9 : 9,
          }),
        ]
      : [],
    Plot.dot(
      points.filter(({ isSolved }) => isSolved),
      { ...place, fill: "paint", fillOpacity: 0.7, r: points.length > 300 ? 2 : 3.5 },
    ),
    Plot.dot(
      points.filter(({ isSolved }) => !isSolved),
      { ...place, stroke: "paint", symbol: "times", r: 4 },
    ),
    tips(points, place),
  ];
  return Plot.plot({ ...frame, x: { ...x.scale, domain }, y: { ...y.scale, domain }, marks });
}
