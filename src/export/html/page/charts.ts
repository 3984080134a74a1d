// What all charts are made of.
import * as Plot from "@observablehq/plot";
import { groupBy } from "../../../core/lists.ts";
import { formatGap, formatValue } from "../../words/figures.ts";
import { type Child, card, note, responsive } from "./dom.ts";
import { type Look, type Looks, legend } from "./palette.ts";

/** What an axis or a column holds. */
export interface Figure {
  label: string;
  text(value?: number | null): string;
  /** For the round values of an axis, where `text` would pad them. */
  tick?(value: number): string;
}

export const GAP_FIGURE = { label: "mean gap", text: formatGap, tick: (gap: number): string => `${formatValue(gap)}%` };

/** Logarithmic axes cannot show 0. */
export const visible = (ms: number): number => Math.max(ms, 1e-5);

/** A mark for each shape. */
export function dots<Point extends Look>(points: Point[], options: Plot.DotOptions): Plot.Markish {
  const shapes = [...groupBy(points, ({ shape }) => shape)];
  return shapes.map(([symbol, own]) => Plot.dot(own, { fill: "paint", ...options, symbol }));
}

/** A mark for each kind of dashes. */
export function lines<Point extends Look>(points: Point[], options: Plot.LineOptions): Plot.Markish {
  const kinds = [...groupBy(points, ({ dashes }) => dashes)];
  return kinds.map(([strokeDasharray, own]) => Plot.line(own, { stroke: "paint", ...options, strokeDasharray }));
}

/** One for a whole chart, so that only the nearest point speaks. */
export const tips = (points: { title: string }[], place: Plot.TipOptions): Plot.Markish =>
  Plot.tip(points, Plot.pointer({ ...place, title: "title" }));

/** A chart that the page and a figure can both hold. */
export interface Chart {
  title: string;
  remark: string;
  /** Those that its legend names. */
  solvers: string[];
  draw(looks: Looks, width: number): Plot.PlotOptions;
}

export const solversIn = (rows: { solver: string }[]): string[] => [...new Set(rows.map(({ solver }) => solver))];

export const cardOf = ({ title, remark, solvers, draw }: Chart, looks: Looks, ...more: Child[]): HTMLElement =>
  card(
    title,
    note(remark),
    legend(solvers, looks),
    responsive(title, (width) => draw(looks, width)),
    ...more,
  );
