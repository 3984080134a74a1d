// The frames that the charts are drawn in.
import * as Plot from "@observablehq/plot";
import { range } from "../../../core/lists.ts";
import { groupNamer } from "../../words/figures.ts";
import { solversIn } from "./charts.ts";
import { distinctLabels } from "./labels.ts";

const STYLE = { fontSize: "12px", fontFamily: "inherit", background: "transparent" };
const [LANE, NARROW_LANE, NAME_HEIGHT, CHARACTER_WIDTH] = [13, 9, 22, 7.5];
/** A taller chart has its axis at the top too. */
const [TALL, TOP_AXIS] = [700, 24];
const LEAST_TICK_GAP = { x: 50, y: 28 };

/** From fine to coarse. */
const TICKS_PER_DECADE = [
  [1, 1.1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9],
  [1, 1.5, 2, 3, 5, 7],
  [1, 2, 5],
  [1, 3],
  [1],
];

export interface Frame extends Plot.PlotOptions {
  width: number;
  height: number;
  marginLeft: number;
}

export function curveFrame(width: number): Frame {
  return { width, height: 280, marginLeft: 58, marginRight: 20, marginTop: 26, marginBottom: 42, style: STYLE };
}

/** With room on the left for the widest of these values. */
export const frameFor = (width: number, values: number[], text: (value: number) => string): Frame => ({
  ...curveFrame(width),
  marginLeft: 18 + 7 * Math.max(6, ...values.map((value) => text(value).length)),
});

/** A band for each group, under its name, and in it a lane for each solver. */
export function laneFrame(
  rows: { group: string; solver: string }[],
  width: number,
): { frame: Frame; names: Plot.Markish } {
  const groups = [...new Set(rows.map(({ group }) => group))];
  const solvers = solversIn(rows);
  const labels = distinctLabels(groups.map(groupNamer(groups)), Math.floor((width - 40) / CHARACTER_WIDTH));
  const band = solvers.length * (solvers.length > 6 ? NARROW_LANE : LANE) + 6;
  const height = 46 + groups.length * (band + NAME_HEIGHT);
  const isTall = height > TALL;
  const frame: Frame = {
    ...curveFrame(width),
    ...{
      height: height + (isTall ? TOP_AXIS : 0),
      marginLeft: 20,
      marginTop: 4 + NAME_HEIGHT + (isTall ? TOP_AXIS : 0),
    },
    fy: { domain: groups, axis: null, paddingInner: NAME_HEIGHT / (band + NAME_HEIGHT), paddingOuter: 0 },
    y: { domain: solvers, axis: null, type: "point" },
  };
  const text = (_: string, at: number): string => labels[at];
  return {
    frame,
    names: Plot.text(groups, {
      fy: (group) => group,
      text,
      frameAnchor: "top-left",
      dy: -14,
      dx: -16,
      fontWeight: 600,
    }),
  };
}

function roundTicks(low: number, high: number, room: number): number[] {
  const ticksOf = (steps: number[], stride: number): number[] => {
    const ticks: number[] = [];
    for (let power = Math.floor(Math.log10(low) / stride) * stride; 10 ** power <= high; power += stride) {
      ticks.push(...steps.map((step) => Number(`${step}e${power}`)));
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  };
  const uncrowded = (ticks: number[]): boolean =>
    ticks.slice(1).every((tick, index) => Math.log(tick / ticks[index]) * room >= Math.log(high / low));
  return TICKS_PER_DECADE.map((steps) => ticksOf(steps, 1)).find(uncrowded) ?? ticksOf([1], 2);
}

export interface Axis {
  scale: Plot.ScaleOptions & { domain: [low: number, high: number] };
  marks: Plot.Markish;
}

function roomForTicks(side: "x" | "y", frame: Frame): number {
  return (side === "x" ? frame.width - frame.marginLeft - 20 : frame.height - 68) / LEAST_TICK_GAP[side];
}

function marksOf(side: "x" | "y", ticks: number[], label: string, text: (value: number) => string): Plot.Markish {
  const options = { label, text, labelArrow: false };
  return side === "x"
    ? [Plot.gridX(ticks), Plot.axisX(ticks, options)]
    : [Plot.gridY(ticks), Plot.axisY(ticks, options)];
}

/** A logarithmic axis with a little room at both ends. Plot's own would leave some of its ticks unlabelled. */
export function logAxis(
  side: "x" | "y",
  values: number[],
  frame: Frame,
  label: string,
  text: (value: number) => string,
): Axis {
  const [low, high] = [Math.min(...values) / 1.15, Math.max(...values) * 1.15];
  const ticks = roundTicks(low, high, roomForTicks(side, frame));
  const top =
    side === "x" && frame.fy && frame.height > TALL
      ? Plot.axisX(ticks, { anchor: "top", text, label: null, dy: -NAME_HEIGHT })
      : [];
  return { scale: { type: "log", domain: [low, high] }, marks: [marksOf(side, ticks, label, text), top] };
}

export function linearAxis(...[side, values, frame, label, text]: Parameters<typeof logAxis>): Axis {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = 0.06 * (high - low || Math.abs(high) || 1);
  const widest = Math.max(text(low).length, text(high).length, 6);
  const rough =
    (high - low + 2 * margin) / Math.max(Math.min(roomForTicks(side, frame) * (side === "x" ? 6 / widest : 0.7), 8), 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = range(10).map((at) => Number((step * (Math.ceil((low - margin) / step) + at)).toPrecision(12)));
  const marks = marksOf(
    side,
    ticks.filter((tick) => tick <= high + margin),
    label,
    text,
  );
  return { scale: { type: "linear", domain: [low - margin, high + margin] }, marks };
}

/** Logarithmic where the values span a wide range, and are all above zero. */
export function fittingAxis(...operands: Parameters<typeof logAxis>): Axis {
  const [low, high] = [Math.min(...operands[1]), Math.max(...operands[1])];
  return (low > 0 && high >= 8 * low ? logAxis : linearAxis)(...operands);
}
