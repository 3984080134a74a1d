// One solver against another, a point for each instance. An unsolved one lies on the edge where its solver is worst.
import * as Plot from "@observablehq/plot";
import type { InstanceCell } from "../../../analysis/by-instance.ts";
import { TIME } from "../../../core/column-names.ts";
import type { Direction } from "../../../core/verdict.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import { fittingAxis, frameFor } from "./axes.ts";
import { type Chart, tips } from "./charts.ts";
import type { Duel, Measure } from "./data.ts";
import { distinctLabels } from "./labels.ts";

interface DuelPoint {
  cells: [first: InstanceCell, second: InstanceCell];
  title: string;
  paint: string;
}

interface DuelAxes {
  solvers: string[];
  direction: Direction | undefined;
  text(value: number): string;
}

/** How far outside the values the edge lies, as a share of their range. */
const EDGE = 0.05;

function scatter(all: DuelPoint[], { solvers, direction, text }: DuelAxes, room: number): Plot.PlotOptions {
  const shown = all.filter(({ cells }) => !cells.includes(null));
  const numbers = shown.flatMap(({ cells }) => cells.filter((cell) => typeof cell === "number"));
  const values = numbers.length > 0 ? numbers : [1];
  const width = Math.min(room, 560);
  const wide = frameFor(width, [Math.min(...values), Math.max(...values)], text);
  const frame = { ...wide, height: width - wide.marginLeft + 48 };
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
  return { ...frame, x: { ...x.scale, domain }, y: { ...y.scale, domain }, marks };
}

export const isNumber = (cell: InstanceCell): cell is number => typeof cell === "number";

export const textOf = ({ name }: Measure): ((value: number) => string) =>
  name === TIME || name === "cpu_ms" ? formatTime : formatValue;

/** Positive where the first is ahead. Without a direction, that is higher. */
function leadOf([first, second]: DuelPoint["cells"], direction: Direction | undefined): number {
  if (!isNumber(first) || !isNumber(second)) return Number(isNumber(first)) - Number(isNumber(second));
  return direction === "min" ? second - first : first - second;
}

/** `pair` are indexes into the duel's solvers. */
export function duelChart(duel: Duel, measure: Measure, pair: number[]): Chart {
  const [{ direction }, text, solvers] = [measure, textOf(measure), pair.map((solver) => duel.solvers[solver])];
  return {
    ...{ title: `${solvers[0]} against ${solvers[1]}`, remark: "", solvers: [] },
    draw(looks, width) {
      const points = duel.instances.map((instance, at): DuelPoint => {
        const cells: DuelPoint["cells"] = [measure.cells[pair[0]][at], measure.cells[pair[1]][at]];
        const lead = leadOf(cells, direction);
        const figures = cells.map((cell, side) => `${solvers[side]}: ${isNumber(cell) ? text(cell) : cell}`);
        const paint = lead === 0 ? "#8a909c" : looks(solvers[lead > 0 ? 0 : 1]).paint;
        return { cells, title: [instance, ...figures].join("\n"), paint };
      });
      return scatter(points, { solvers, direction, text }, width);
    },
  };
}
