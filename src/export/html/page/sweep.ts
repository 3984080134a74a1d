// What the ranking goes by, and the gap, against a parameter.

import * as Plot from "@observablehq/plot";
import { isDecimal } from "../../../core/numbers.ts";
import { said } from "../../../core/words.ts";
import { formatRatio, formatTime, formatValue } from "../../words/figures.ts";
import { ABOUT_RELATIVE } from "../../words/tables.ts";
import { fittingAxis, frameFor } from "./axes.ts";
import { type Chart, cardOf, dots, type Figure, GAP_FIGURE, lines, solversIn, tips } from "./charts.ts";
import type { Sweep, SweepPoint } from "./data.ts";
import { name } from "./dom.ts";
import { distinctLabels } from "./labels.ts";
import { type Looks, looksOf } from "./palette.ts";
import { type Column, chartFigures, numberColumn, SOLVED } from "./sortable.ts";

const MEASURES: Record<Sweep["measure"], Figure & { remark: string }> = {
  relative: {
    label: "relative",
    text: formatValue,
    remark: `${ABOUT_RELATIVE} Higher is better. A bar spans the middle half of the instances.`,
  },
  "speed-up": { label: "speed-up", text: formatRatio, remark: "Higher is better. A bar is the 95% interval." },
  "PAR-2": {
    label: "PAR-2",
    text: formatTime,
    remark:
      "Lower is better. A bar spans the middle half of the instances, each scaled by the first variant's time on it.",
  },
};

function sweepChart(
  { parameter, values, points: all }: Sweep,
  { label, text, tick = text }: Figure,
  looks: Looks,
  width: number,
): Plot.PlotOptions {
  const isNumeric = values.every(isDecimal);
  const points = all
    .flatMap(({ figure, ...point }) => (figure === null ? [] : { ...point, figure, ...looks(point.solver) }))
    .map((point) => ({
      ...point,
      at: isNumeric ? Number(point.value) : values.indexOf(point.value),
      title: `${point.solver}\n${parameter} = ${point.value}: ${text(point.figure)}\n${point.solved} of ${point.tasks} solved`,
    }))
    .sort((a, b) => a.at - b.at);
  const figures = points.length > 0 ? points.flatMap(({ figure, spread = [] }) => [figure, ...spread]) : [1];
  const frame = frameFor(width, figures, (figure) => text(Number(figure.toPrecision(4))));
  const y = fittingAxis("y", figures, frame, label, tick);
  const names = distinctLabels(values, Math.max(Math.floor(width / 8 / values.length), 6));
  const x = isNumeric
    ? fittingAxis("x", values.map(Number), frame, parameter, formatValue)
    : {
        scale: {
          type: "point",
          domain: [...values.keys()],
          label: parameter,
          tickFormat: (at: number) => names[at],
        } as const,
        marks: [],
      };
  const fillOf = ({ solved, tasks, paint }: (typeof points)[0]): string => (solved < tasks ? "var(--card)" : paint);
  const place = { x: "at", y: "figure" };
  const marks = [
    x.marks,
    y.marks,
    Plot.ruleX(
      points.filter(({ spread }) => spread),
      {
        x: "at",
        y1: ({ spread }) => spread[0],
        y2: ({ spread }) => spread[1],
        stroke: "paint",
        strokeOpacity: 0.3,
        strokeWidth: 6,
      },
    ),
    Plot.dot(
      points.filter(({ isWinner }) => isWinner),
      { ...place, r: 9, stroke: "currentColor", ariaLabel: () => "first in the ranking" },
    ),
    lines(points, { ...place, z: "solver" }),
    dots(points, { ...place, r: 4, stroke: "paint", fill: fillOf }),
    tips(points, place),
  ];
  return { ...frame, x: x.scale, y: y.scale, marks };
}

export function sweepCharts(sweep: Sweep): (Chart & { figure: Figure; points: SweepPoint[] })[] {
  const gaps = sweep.points.map((point) => ({ ...point, figure: point.gap ?? null, spread: undefined }));
  const gapRemark = "The solved tasks against the listed best values. Lower is better.";
  const views = [
    { figure: MEASURES[sweep.measure], points: sweep.points },
    ...(gaps.some(({ figure }) => figure !== null)
      ? [{ figure: { ...GAP_FIGURE, remark: gapRemark }, points: gaps }]
      : []),
  ];
  const hollow = gaps.some(({ solved, tasks }) => solved < tasks) && "A hollow point did not solve every task.";
  return views.map(({ figure, points }) => ({
    ...{ figure, points, title: `${figure.label} against ${sweep.parameter}` },
    remark: said(
      figure.remark,
      points.some(({ isWinner }) => isWinner) && "The first of the ranking has a ring.",
      hollow,
      sweep.note,
    ).join(" "),
    solvers: solversIn(points),
    draw: (looks, width) => sweepChart({ ...sweep, points }, figure, looks, width),
  }));
}

export function sweepCards(sweep: Sweep): HTMLElement[] {
  const { parameter, values } = sweep;
  const isNumeric = values.every(isDecimal);
  return sweepCharts(sweep).map(({ figure, points, ...chart }) => {
    const columns: Column<SweepPoint>[] = [
      ["solver", ({ solver }) => solver, ({ solver }) => name(solver)],
      [`>${parameter}`, ({ value }) => (isNumeric ? Number(value) : value), ({ value }) => name(value)],
      numberColumn(figure.label, (point) => point.figure, figure.text),
      SOLVED,
    ];
    return cardOf(chart, looksOf(chart.solvers), chartFigures(points, columns, `>${parameter}`));
  });
}
