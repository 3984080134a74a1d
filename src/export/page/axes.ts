// The axes of the plots. Plot's own would crowd a narrow screen, and leave some ticks of a logarithmic axis unlabelled.

import * as Plot from "@observablehq/plot";
import { range } from "../../core/lists.ts";
import type { Column } from "../document/document.ts";
import { formatValue, isNumeric, NUMBER_FORMATS } from "../document/format.ts";
import { shortLabels } from "../document/labels.ts";

export const CHARACTER_WIDTH = 7;
const LEAST_TICK_GAP = { x: 50, y: 28 };
/** In pixels: the room that a label needs along its axis when it is turned. */
const TURNED_LABEL = 15;
const LONGEST_TICK = 14;

/** From fine to coarse. */
const TICKS_PER_DECADE = [
  [1, 1.1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9],
  [1, 1.5, 2, 3, 5, 7],
  [1, 2, 5],
  [1, 3],
  [1],
];

export interface Axis {
  scale: { type: "log" | "linear"; domain: [low: number, high: number] };
  ticks: number[];
  tickText(value: number): string;
  marks: Plot.Markish;
  /** In pixels: what the labels need beside the plot. */
  margin: number;
}

function logTicks(low: number, high: number, most: number): number[] {
  const ticksAt = (steps: number[], stride: number): number[] => {
    const ticks: number[] = [];
    for (let power = Math.floor(Math.log10(low) / stride) * stride; 10 ** power <= high; power += stride)
      ticks.push(...steps.map((step) => Number(`${step}e${power}`)));
    return ticks.filter((tick) => tick >= low && tick <= high);
  };
  const isUncrowded = (ticks: number[]): boolean =>
    ticks.slice(1).every((tick, index) => Math.log(tick / ticks[index]) * most >= Math.log(high / low));
  const coarsest = ticksAt([1], Math.ceil(Math.log10(high / low) / most));
  return TICKS_PER_DECADE.map((steps) => ticksAt(steps, 1)).find(isUncrowded) ?? coarsest;
}

function linearTicks(low: number, high: number, most: number): number[] {
  const rough = (high - low) / Math.max(Math.min(most, 8), 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = range(10).map((index) => Number((step * (Math.ceil(low / step) + index)).toPrecision(12)));
  return ticks.filter((tick) => tick <= high);
}

/** A tick is a round number, which needs none of the zeros that pad a table's figures. */
function tickFormat({ type }: Column): (value: number) => string {
  if (type === "ratio") return (value) => `${formatValue(value)}×`;
  if (type === "gap") return (value) => `${formatValue(value)}%`;
  return isNumeric(type) && type !== "relative" ? NUMBER_FORMATS[type] : formatValue;
}

/** `length` is in pixels. By default the axis is logarithmic where the values span a wide range above zero. */
export function numberAxis(
  side: "x" | "y",
  column: Column,
  values: number[],
  length: number,
  type?: "log" | "linear",
): Axis {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isLog = type ? type === "log" : least > 0 && most >= 8 * least;
  const slack = 0.06 * (most - least || Math.abs(most) || 1);
  const [low, high] = isLog ? [least / 1.15, most * 1.15] : [least - slack, most + slack];
  const tickText = tickFormat(column);
  const widest = Math.max(...[least, most].map((value) => tickText(Number(value.toPrecision(3))).length), 6);
  const room = (length / LEAST_TICK_GAP[side]) * (side === "x" ? 6 / widest : isLog ? 1 : 0.7);
  const ticks = (isLog ? logTicks : linearTicks)(low, high, room).filter(
    (tick) => Number.isInteger(tick) || column.type !== "count",
  );
  const options = { label: column.heading, text: tickText, labelArrow: false };
  return {
    scale: { type: isLog ? "log" : "linear", domain: [low, high] },
    ticks,
    tickText,
    marks:
      side === "x" ? [Plot.gridX(ticks), Plot.axisX(ticks, options)] : [Plot.gridY(ticks), Plot.axisY(ticks, options)],
    margin: side === "x" ? 42 : 18 + CHARACTER_WIDTH * Math.max(4, ...ticks.map((tick) => tickText(tick).length)),
  };
}

/** An x axis of names, such as commits, at the places 0, 1, 2 and so on. The `favoured` places get their labels first. */
export function nameAxis(column: Column, names: string[], favoured: number[], length: number): Axis {
  const labels = shortLabels(names, LONGEST_TICK);
  const step = length / names.length;
  const widest = CHARACTER_WIDTH * Math.max(...labels.map((label) => label.length));
  const isTurned = widest + 6 > step;
  const ticks: number[] = [];
  const gap = isTurned ? TURNED_LABEL : 0;
  for (const place of [...favoured, ...range(names.length)])
    if (ticks.every((tick) => tick !== place && Math.abs(tick - place) * step >= gap)) ticks.push(place);
  const tickText = (place: number): string => labels[place];
  const options = { text: tickText, label: column.heading, labelArrow: false, tickRotate: isTurned ? -90 : 0 };
  return {
    scale: { type: "linear", domain: [-0.5, names.length - 0.5] },
    ticks,
    tickText,
    marks: Plot.axisX(ticks, options),
    margin: isTurned ? 32 + widest : 42,
  };
}
