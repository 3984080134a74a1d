// The objective, or else PAR-2, against a parameter.

import * as Plot from "@observablehq/plot";
import { isDecimal } from "../../../core/numbers.ts";
import { grouped } from "../../../core/words.ts";
import type { Ranking } from "../../types.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import { curveFrame, fittingAxis } from "./axes.ts";
import { dots, tips } from "./charts.ts";
import type { Sweep, SweepPoint } from "./data.ts";
import { element, folded, name, note, responsive } from "./dom.ts";
import { distinctLabels } from "./labels.ts";
import { type Looks, legend, looksOf } from "./palette.ts";
import { type Column, sortableTable, textFilter } from "./sortable.ts";

interface Figure {
  label: string;
  text(value: number | null): string;
}

function sweepChart(
  { parameter, values, points: all }: Sweep,
  { label, text }: Figure,
  looks: Looks,
  width: number,
): Element {
  const isNumeric = values.every(isDecimal);
  const points = all
    .flatMap(({ figure, ...point }) => (figure === null ? [] : { ...point, figure, ...looks(point.line) }))
    .map((point) => ({
      ...point,
      at: isNumeric ? Number(point.value) : values.indexOf(point.value),
      title: `${point.line}\n${parameter} = ${point.value}: ${text(point.figure)}\n${point.solved} of ${point.tasks} solved`,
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
  const place = { x: "at", y: "figure" };
  const marks = [
    x.marks,
    y.marks,
    Plot.line(points, { ...place, z: "line", stroke: "paint" }),
    dots(
      points.filter(({ solved, tasks }) => solved === tasks),
      { ...place, r: 4 },
    ),
    dots(
      points.filter(({ solved, tasks }) => solved < tasks),
      { ...place, r: 4, fill: "var(--card)", stroke: "paint" },
    ),
    tips(points, place),
  ];
  return Plot.plot({ ...frame, x: x.scale, y: y.scale, marks });
}

export function sweepCard(sweep: Sweep, objective: Ranking["objective"] | undefined): HTMLElement {
  const { parameter, values, points } = sweep;
  const figure = objective
    ? { label: `mean ${objective.name}`, text: formatValue }
    : { label: "PAR-2", text: formatTime };
  const lines = [...new Set(points.map(({ line }) => line))];
  const looks = looksOf(lines);
  const columns: Column<SweepPoint>[] = [
    ["solver", ({ line }) => line, ({ line }) => name(line)],
    [`>${parameter}`, ({ value }) => (values.every(isDecimal) ? Number(value) : value), ({ value }) => name(value)],
    [`>${figure.label}`, (point) => point.figure, (point) => figure.text(point.figure)],
    [">solved", ({ solved }) => solved, ({ solved, tasks }) => `${grouped(solved)}/${grouped(tasks)}`],
  ];
  const title = `${figure.label} against ${parameter}`;
  const hollow = `A hollow point did not solve every task${objective ? ", and its mean covers only those that it did" : ""}.`;
  return element(
    "div.card",
    element("h3", title),
    note(
      `${objective?.direction === "max" ? "Higher" : "Lower"} is better. ${points.some(({ solved, tasks }) => solved < tasks) ? hollow : ""}`,
    ),
    note(sweep.note),
    legend(lines, looks),
    responsive(title, (width) => sweepChart(sweep, figure, looks, width)),
    folded("The figures", () =>
      sortableTable(
        columns,
        points,
        textFilter("Filter by solver", ({ line }: SweepPoint) => line),
        `>${parameter}`,
      ),
    ),
  );
}
