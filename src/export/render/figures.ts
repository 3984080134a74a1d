// A document's plots as SVG files that stand alone, at the width of a paper's column. The plots that name the same file
// are drawn one below the other. This file is bundled apart, with its libraries.

import * as Plot from "@observablehq/plot";
import { DOMParser } from "linkedom";
import { groupBy, range } from "../../core/lists.ts";
import { compact, formatThousands, printable } from "../../core/words.ts";
import { columnWithRole, type Document as Report, rowCount, type Table, withRows } from "../document/document.ts";
import { shortLabels } from "../document/labels.ts";
import { pairView } from "../document/pairs.ts";
import { CHARACTER_WIDTH } from "../page/axes.ts";
import { PRINT_LOOKS } from "../page/palette.ts";
import { dots, drawPlot, isMixedLine, type Looks, lines, markLegend, seriesNames } from "../page/plot.ts";

const FIGURE_FILES = ["cactus.svg", "profile.svg", "scatter.svg", "scaling.svg", "parameters.svg"];

/** In a column of 8.5 cm, text of 12 pixels then has 8 points. */
const WIDTH = 360;
const LINE_HEIGHT = 17;
const SAMPLE_WIDTH = 44;
const BETWEEN_PLOTS = 14;
const INK = "#000";
const PAPER = "#fff";

const fitLabels = (texts: string[], room: number): string[] => shortLabels(texts, Math.floor(room / CHARACTER_WIDTH));

/** A plot without axes, whose scales are in pixels. It holds lines of text or a legend. */
const strip = (rows: number, marks: Plot.Markish[]): Plot.PlotOptions => ({
  width: WIDTH,
  height: rows * LINE_HEIGHT + 4,
  margin: 0,
  x: { type: "identity", axis: null },
  y: { type: "identity", axis: null },
  marks,
});

const rowMiddle = (row: number): number => (row + 0.5) * LINE_HEIGHT + 2;

function headingStrip(texts: string[]): Plot.PlotOptions {
  const fitted = texts.flatMap((text) => fitLabels([text], WIDTH - 8));
  return strip(texts.length, [Plot.text(fitted, { x: 4, y: (_, row) => rowMiddle(row), textAnchor: "start" })]);
}

function legendStrip(series: string[], looks: Looks): Plot.PlotOptions {
  const names = fitLabels(series, WIDTH - SAMPLE_WIDTH - 16);
  const widest = SAMPLE_WIDTH + 20 + CHARACTER_WIDTH * Math.max(...names.map(({ length }) => length));
  const across = Math.max(Math.floor(WIDTH / widest), 1);
  const entries = names.map((name, index) => ({
    ...looks(series[index]),
    name,
    x: 6 + (index % across) * widest,
    y: rowMiddle(Math.floor(index / across)),
  }));
  const samples = entries.flatMap((entry) => [entry, { ...entry, x: entry.x + SAMPLE_WIDTH - 4 }]);
  return strip(Math.ceil(series.length / across), [
    lines(samples, { x: "x", y: "y", z: "name", strokeWidth: 2 }),
    dots(entries, { x: "x", y: "y", dx: SAMPLE_WIDTH - 4, r: 4 }),
    Plot.text(entries, { x: "x", y: "y", dx: SAMPLE_WIDTH + 6, text: "name", textAnchor: "start" }),
  ]);
}

/** A figure has no table beside it whose colours it must match, so where a line joins several series, lines get the looks. */
function withLinesAsSeries(chart: Table): Table {
  const [series, line] = [columnWithRole(chart, "series"), columnWithRole(chart, "line")];
  if (!series || !line) return chart;
  const points = series.cells.map((cell, row) => ({ series: `${cell}`, line: line.cells[row] }));
  if (![...groupBy(points, (point) => point.line).values()].some(isMixedLine)) return chart;
  const columns = chart.columns.filter((column) => column !== series);
  return { ...chart, columns: columns.map((column) => (column === line ? { ...line, role: "series" } : column)) };
}

function plotParts(given: Table, heading: string | false): Plot.PlotOptions[] {
  const whole = withLinesAsSeries(given);
  const all = seriesNames(whole);
  const series = all.slice(0, PRINT_LOOKS.length);
  const seriesCells = columnWithRole(whole, "series")?.cells;
  const rows = range(rowCount(whole)).filter((row) => !seriesCells || series.includes(`${seriesCells[row]}`));
  const isScatter = whole.plot?.shape === "scatter";
  const solvers = isScatter ? whole.columns.filter(({ isSolver }) => isSolver).map((column) => column.heading) : series;
  const looks: Looks = (name) => PRINT_LOOKS[Math.max(solvers.indexOf(name), 0)];
  const headings = compact(
    heading,
    isScatter && whole.title,
    series.length < all.length && `only the first ${series.length} solvers of the ranking`,
    rowCount(whole) < whole.total &&
      `${formatThousands(rowCount(whole))} of ${formatThousands(whole.total)} ${isScatter ? "instances, with the extremes" : "points"}`,
    ...markLegend(whole),
  );
  return [
    ...(headings.length > 0 ? [headingStrip(headings)] : []),
    drawPlot(withRows(whole, rows), looks, WIDTH).options,
    ...(series.length > 0 ? [legendStrip(series, looks)] : []),
  ];
}

/** XML has no place for control characters, even escaped. */
function cleanTexts(node: Node): void {
  if (node.nodeType === node.TEXT_NODE)
    node.textContent = printable(node.textContent ?? "").replace(/[\ufffe\uffff]/g, "\ufffd");
  for (const child of node.childNodes) cleanTexts(child);
}

function svgText(parts: Plot.PlotOptions[]): string {
  const document = new DOMParser().parseFromString("<svg/>", "image/svg+xml") as unknown as Document;
  let height = 0;
  const groups = parts.map((options) => {
    const drawn = Plot.plot({ ...options, document });
    cleanTexts(drawn);
    const shapes = [...drawn.children]
      .filter(({ localName }) => localName !== "style")
      .map(({ outerHTML }) => outerHTML);
    const group = `<g transform="translate(0,${height})">${shapes.join("\n")}</g>`;
    height += options.height ?? 0;
    return group;
  });
  // Programs that convert figures know little of style sheets. More digits than these only make a file larger.
  const body = groups
    .join("\n")
    .replace(/ [\w-]+="[^"<>]*"(?=[^<]*>)/g, (attribute) =>
      attribute.replace(/currentColor|var\(--\w+\)/, INK).replace(/(?<=\.\d\d)\d+/g, ""),
    );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" fill="${INK}" font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle">
<rect width="${WIDTH}" height="${height}" fill="${PAPER}"/>
${body}
</svg>
`;
}

/** A file has no `svg` where the document has no plot for it. */
export function figures({ sections }: Report): { name: string; svg?: string }[] {
  const charts = sections.flatMap(({ title, blocks }) =>
    blocks.flatMap((block) => {
      if (block.kind !== "table") return [];
      const chart = block.pairs ? pairView(block, block.pairs, [0, 1], block.pairs.printedMeasure).chart : block;
      return chart ? { chart, sectionTitle: title } : [];
    }),
  );
  return FIGURE_FILES.map((name) => {
    const named = charts.filter(({ chart }) => chart.plot?.file === name);
    const hasSections = named.some(({ sectionTitle }) => sectionTitle !== named[0].sectionTitle);
    const parts = named.flatMap(({ chart, sectionTitle }, index) => [
      ...(index > 0 ? [{ ...strip(0, []), height: BETWEEN_PLOTS }] : []),
      ...plotParts(chart, hasSections && sectionTitle),
    ]);
    return { name, svg: parts.length > 0 ? svgText(parts) : undefined };
  });
}
