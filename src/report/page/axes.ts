// The frames that the charts are drawn in.
import * as Plot from "@observablehq/plot";
import { shortened } from "../../core/words.ts";
import { groupNamer } from "../sentences.ts";

const STYLE = { fontSize: "12px", fontFamily: "inherit", background: "transparent" };
const LANE_HEIGHT = 13;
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

/** A band for each group, and in it a lane for each solver. */
export function laneFrame(rows: { group: string; solver: string }[], width: number): Frame {
  const groups = [...new Set(rows.map(({ group }) => group))];
  const solvers = [...new Set(rows.map(({ solver }) => solver))];
  const fullName = groupNamer(groups);
  const nameOf = (group: string): string => shortened(fullName(group), 22);
  return {
    ...curveFrame(width),
    height: 50 + groups.length * (solvers.length * LANE_HEIGHT + 12),
    marginLeft: 16 + 7 * Math.max(...groups.map((group) => nameOf(group).length)),
    marginTop: 6,
    fy: { domain: groups, label: null, axis: "left", tickFormat: nameOf, padding: 0.25 },
    y: { domain: solvers, axis: null, type: "point" },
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

/** A logarithmic axis with a little room at both ends. Plot's own would leave some of its ticks unlabelled. */
export function logAxis(
  side: "x" | "y",
  values: number[],
  frame: Frame,
  label: string,
  text: (value: number) => string,
): { scale: Plot.ScaleOptions; marks: Plot.Markish } {
  const [low, high] = [Math.min(...values) / 1.15, Math.max(...values) * 1.15];
  const pixels = side === "x" ? frame.width - frame.marginLeft - 20 : frame.height - 68;
  const ticks = roundTicks(low, high, pixels / LEAST_TICK_GAP[side]);
  const options = { label, text };
  const marks =
    side === "x" ? [Plot.gridX(ticks), Plot.axisX(ticks, options)] : [Plot.gridY(ticks), Plot.axisY(ticks, options)];
  return { scale: { type: "log", domain: [low, high] }, marks };
}
