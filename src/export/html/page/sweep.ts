// The objective, or else PAR-2, against a parameter.

import * as Plot from "@observablehq/plot";
import { isDecimal } from "../../../core/numbers.ts";
import { said } from "../../../core/words.ts";
import type { Ranking } from "../../types.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import { curveFrame, fittingAxis } from "./axes.ts";
import { chartCard, dots, tips } from "./charts.ts";
import type { Sweep, SweepPoint } from "./data.ts";
import { name } from "./dom.ts";
import { distinctLabels } from "./labels.ts";
import { type Looks, looksOf } from "./palette.ts";
import { type Column, chartFigures, numberColumn, SOLVED } from "./sortable.ts";

export interface Figure {
  label: string;
  text(value?: number | null): string;
}

function sweepChart(
  { parameter, values, points: all }: Sweep,
  { label, text }: Figure,
  looks: Looks,
  width: number,
): Element {
  const isNumeric = values.every(isDecimal);
  const points = all
    .flatMap(({ figure, ...point }) => (figure === null ? [] : { ...point, figure, ...looks(point.solver) }))
    .map((point) => ({
      ...point,
      at: isNumeric ? Number(point.value) : values.indexOf(point.value),
      title: `${point.solver}\n${parameter} = ${point.value}: ${text(point.figure)}\n${point.solved} of ${point.tasks} solved`,
    }))
    .sort((a, b) => a.at - b.at);
  const figures = points.length > 0 ? points.map(({ figure }) => figure) : [1];
  const frame = {
    ...curveFrame(width),
    marginLeft: 18 + 7 * Math.max(6, ...figures.map((figure) => text(figure).length)),
  };
  const y = fittingAxis("y", figures, frame, label, text);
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
    Plot.line(points, { ...place, z: "solver", stroke: "paint" }),
    dots(points, { ...place, r: 4, stroke: "paint", fill: fillOf }),
    tips(points, place),
  ];
  return Plot.plot({ ...frame, x: x.scale, y: y.scale, marks });
}

export function sweepCard(sweep: Sweep, objective: Ranking["objective"] | undefined): HTMLElement {
  const { parameter, values, points } = sweep;
  const figure = objective
    ? { label: `mean ${objective.name}`, text: formatValue }
    : { label: "PAR-2", text: formatTime };
  const looks = looksOf([...new Set(points.map(({ solver }) => solver))]);
  const columns: Column<SweepPoint>[] = [
    ["solver", ({ solver }) => solver, ({ solver }) => name(solver)],
    [`>${parameter}`, ({ value }) => (values.every(isDecimal) ? Number(value) : value), ({ value }) => name(value)],
    numberColumn(figure.label, (point) => point.figure, figure.text),
    SOLVED,
  ];
  const remarks = said(
    `${objective?.direction === "max" ? "Higher" : "Lower"} is better.`,
    points.some(({ solved, tasks }) => solved < tasks) &&
      `A hollow point did not solve every task${objective ? ", and its mean covers only those that it did" : ""}.`,
    sweep.note,
  );
  const draw = (width: number): Element => sweepChart(sweep, figure, looks, width);
  const figures = chartFigures(points, columns, `>${parameter}`);
  return chartCard(`${figure.label} against ${parameter}`, remarks.join(" "), points, looks, draw, figures);
}
