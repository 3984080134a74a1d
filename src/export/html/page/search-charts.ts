// The charts of a search. Their values are the model's estimates for a typical training instance.
import * as Plot from "@observablehq/plot";
import { grouped } from "../../../core/words.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import { fittingAxis, frameFor, linearAxis, logAxis } from "./axes.ts";
import { type Chart, type Figure, tips } from "./charts.ts";
import type { SearchData } from "./data.ts";
import { distinctLabels } from "./labels.ts";
import { looksOf } from "./palette.ts";

const { paint } = looksOf([])("");

export const estimateOf = ({ objective }: SearchData): Figure => ({
  label: `estimated ${objective?.name ?? "time"}`,
  text: objective ? formatValue : formatTime,
});

export function courseChart({ course, start }: SearchData, figure: Figure, width: number): Plot.PlotOptions {
  const points = course.map((point) => ({
    ...point,
    title: `after ${grouped(point.tasks)} tasks: ${figure.text(point.estimate)}\n${point.setting}`,
  }));
  const starts = start === null ? [] : [start];
  const values = [...starts, ...course.map(({ estimate }) => estimate)];
  const frame = frameFor(width, values, figure.text);
  const y = fittingAxis("y", values, frame, figure.label, figure.text);
  const place = { x: "tasks", y: "estimate" };
  const marks = [
    y.marks,
    Plot.ruleY(starts, { strokeDasharray: "4 3", strokeOpacity: 0.6 }),
    Plot.text(starts, { y: (value) => value, text: () => "start", frameAnchor: "right", dy: 9 }),
    Plot.line(points, { ...place, stroke: paint, strokeWidth: 2, curve: "step-after" }),
    Plot.dot(points, { ...place, fill: paint, r: 2.5 }),
    tips(points, place),
  ];
  const tickFormat = (count: number): string => (Number.isInteger(count) ? grouped(count) : "");
  const x = { label: "tasks spent", labelArrow: false, zero: true, ticks: width / 90, tickFormat };
  return { ...frame, x, y: y.scale, marks };
}

/** `span` has the values that the y axis must hold. */
function parameterChart(
  { name, scale, best, curve }: SearchData["parameters"][0],
  span: number[],
  figure: Figure,
  width: number,
): Plot.PlotOptions {
  const points = curve.map((point, index) => ({
    ...point,
    at: scale === "point" ? index : Number(point.value),
    title: `${name} = ${point.value}: ${figure.text(point.cost)}`,
  }));
  const frame = { ...frameFor(width, span, figure.text), height: 220 };
  const y = fittingAxis("y", span, frame, figure.label, figure.text);
  const places = points.map(({ at }) => at);
  const names = distinctLabels(
    curve.map(({ value }) => value),
    Math.max(Math.floor(width / 9 / curve.length), 4),
  );
  const x =
    scale === "point"
      ? { scale: { type: scale, domain: places, label: name, tickFormat: (at: number) => names[at] }, marks: [] }
      : (scale === "log" ? logAxis : linearAxis)("x", places, frame, name, formatValue);
  const [place, band] = [
    { x: "at", y: "cost" },
    { x: "at", y1: "low", y2: "high", clip: true },
  ];
  const isBest = ({ value, at }: (typeof points)[0]): boolean =>
    value === best || (scale !== "point" && at === Number(best));
  const marks = [
    x.marks,
    y.marks,
    scale === "point"
      ? [
          Plot.ruleX(points, { ...band, stroke: paint, strokeOpacity: 0.3, strokeWidth: 8 }),
          Plot.dot(points, { ...place, fill: paint }),
        ]
      : [
          Plot.areaY(points, { ...band, fill: paint, fillOpacity: 0.2 }),
          Plot.line(points, { ...place, stroke: paint }),
        ],
    Plot.dot(points.filter(isBest), { ...place, r: 7, stroke: "currentColor" }),
    tips(points, place),
  ];
  return { ...frame, x: x.scale, y: y.scale, marks };
}

export function parameterCharts(search: SearchData): Chart[] {
  const [{ parameters }, figure] = [search, estimateOf(search)];
  const costsOf = (own: SearchData["parameters"][0]): number[] => own.curve.map(({ cost }) => cost);
  // On an axis of its own, an effect that is only noise would look as large as any.
  const least = parameters.findLast(({ matters }) => matters) ?? parameters[0];
  return parameters.map((own) => {
    const bands = least.matters ? [] : own.curve.flatMap(({ low, high }) => [low, high]);
    const span = [...costsOf(own), ...(own.matters ? [] : costsOf(least)), ...bands];
    const title = `${figure.label} against ${own.name}`;
    return { title, remark: "", solvers: [], draw: (_, width) => parameterChart(own, span, figure, width) };
  });
}
