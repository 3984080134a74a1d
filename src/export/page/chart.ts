// The page's one chart: a plot, a readout of the point under the pointer, and the figures as a table. Also the chart in
// which the reader chooses two solvers.

import * as Plot from "@observablehq/plot";
import { compact } from "../../core/words.ts";
import { type Pairs, type Table, tableNotes } from "../document/document.ts";
import { cellText } from "../document/format.ts";
import { shortLabels } from "../document/labels.ts";
import { pairView, sharedMeasures } from "../document/pairs.ts";
import { remember } from "./address.ts";
import { type Child, choice, element, note, solverLook, solverName } from "./dom.ts";
import { drawPlot, markLegend, type Point, seriesNames } from "./plot.ts";
import { tableElement } from "./table.ts";

const STYLE = { fontSize: "12px", fontFamily: "inherit", background: "transparent" };
const MOST_IN_LEGEND = 24;
const LONGEST_OPTION = 60;

/** Draws again whenever its width changes. A tooltip inside the plot would be cut off on a phone, so the readout is below. */
function plotElement(chart: Table): Child[] {
  const frame = Object.assign(element("div.chart"), { role: "img", ariaLabel: chart.title });
  const readout = element("p.readout.muted");
  const draw = (width: number): void => {
    const { options, points } = drawPlot(chart, solverLook, width);
    const pointer = Plot.dot(points, Plot.pointer({ x: "x", y: "y", r: 7, stroke: "currentColor" }));
    const svg = Plot.plot({ ...options, style: STYLE, marks: [options.marks, pointer] });
    svg.addEventListener("input", () => {
      const row = (svg.value as Point | null)?.row;
      const figures = chart.columns.map(({ heading, type, cells }) => {
        const text = row === undefined ? "" : cellText(type, cells[row]);
        return text && `${heading}: ${text}`;
      });
      readout.textContent = compact(...figures).join(" · ");
    });
    frame.replaceChildren(svg);
  };
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (frame.clientWidth === drawnWidth || frame.clientWidth === 0) return;
    drawnWidth = frame.clientWidth;
    requestAnimationFrame(() => draw(drawnWidth));
  }).observe(frame);
  return [frame, readout];
}

/** The table is made when the reader first opens it. */
function foldedFigures(chart: Table, key: string): HTMLElement {
  const details = element("details", element("summary", "The figures"));
  details.addEventListener("toggle", () => details.append(tableElement(chart, key)), { once: true });
  return details;
}

export function chartContent(chart: Table, key: string): Child[] {
  const series = seriesNames(chart);
  const more = series.length > MOST_IN_LEGEND && `and ${series.length - MOST_IN_LEGEND} more`;
  return [
    note([...tableNotes(chart), ...markLegend(chart)].join(" ")),
    series.length > 0 && element("p.legend", ...series.slice(0, MOST_IN_LEGEND).map(solverName), more),
    ...plotElement(chart),
    chart.browse ? tableElement(chart, key) : foldedFigures(chart, key),
  ];
}

export function pairsContent(whole: Table, pairs: Pairs, key: string): Child[] {
  const numbered = (labels: string[]): string[][] => labels.map((label, index) => [`${index}`, label]);
  const solvers = numbered(shortLabels(pairs.solvers, LONGEST_OPTION));
  const sides = [choice(key, "first", solvers), choice(key, "second", solvers, 1)];
  const measure = choice(key, "measure", numbered(pairs.measures.map(({ name }) => name)));
  const options = [...measure.select.options];
  const body = element("div");
  const render = (): void => {
    const pair = sides.map(({ select }) => Number(select.value));
    const [shared, wanted] = [sharedMeasures(whole, pairs, pair), Number(measure.select.value)];
    const chosen = shared.includes(wanted) ? wanted : 0;
    measure.select.replaceChildren(...shared.map((index) => options[index]));
    measure.select.value = `${chosen}`;
    if (chosen !== wanted) remember(`${key}.measure`, undefined);
    const { chart, counts } = pairView(whole, pairs, pair, chosen);
    const content = [
      ...counts.map((sentence) => element("p", sentence)),
      ...(chart ? chartContent(chart, key) : [note("They have no values to set against each other.")]),
    ];
    body.replaceChildren(element("div", ...(pair[0] === pair[1] ? ["Choose two different solvers."] : content)));
  };
  render();
  const controls = element("div.controls", ...[...sides, measure].map(({ field }) => field));
  controls.onchange = render;
  return [controls, body];
}
