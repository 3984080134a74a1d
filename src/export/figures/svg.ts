// Charts of the page as a file that stands alone, one below the other, at the width of a paper's column.
import * as Plot from "@observablehq/plot";
import { DOMParser } from "linkedom";
import { printable } from "../../core/words.ts";
import { type Chart, dots, lines } from "../html/page/charts.ts";
import { distinctLabels } from "../html/page/labels.ts";
import { type Looks, PRINTED } from "../html/page/palette.ts";

/** In a column of 8.5 cm, text of 12 pixels then has 8 points. */
const WIDTH = 360;
const [LINE_HEIGHT, CHARACTER_WIDTH, SAMPLE_WIDTH] = [17, 7, 44];
const BETWEEN_PANELS = 14;
const [INK, PAPER] = ["#000", "#fff"];

export interface Panel {
  chart: Chart;
  /** In the order of their looks. */
  solvers: string[];
  /** Lines of text above it. */
  headings: string[];
}

const fitted = (texts: string[], room: number): string[] => distinctLabels(texts, Math.floor(room / CHARACTER_WIDTH));

/** Its scales are in pixels. */
const stripOf = (rows: number, marks: Plot.Markish[]): Plot.PlotOptions => ({
  ...{ width: WIDTH, height: rows * LINE_HEIGHT + 4, margin: 0, marks },
  ...{ x: { type: "identity", axis: null }, y: { type: "identity", axis: null } },
});

const middleOf = (row: number): number => (row + 0.5) * LINE_HEIGHT + 2;

function headingsOf(texts: string[]): Plot.PlotOptions {
  const text = texts.flatMap((own) => fitted([own], WIDTH - 8));
  return stripOf(texts.length, [Plot.text(text, { x: 4, y: (_, row) => middleOf(row), textAnchor: "start" })]);
}

function legendOf(solvers: string[], looks: Looks): Plot.PlotOptions {
  const names = fitted(solvers, WIDTH - SAMPLE_WIDTH - 16);
  const widest = SAMPLE_WIDTH + 20 + CHARACTER_WIDTH * Math.max(...names.map(({ length }) => length));
  const across = Math.max(Math.floor(WIDTH / widest), 1);
  const entries = solvers.map((solver, at) => ({
    ...{ ...looks(solver), solver, name: names[at] },
    ...{ x: 6 + (at % across) * widest, y: middleOf(Math.floor(at / across)) },
  }));
  const samples = entries.flatMap((entry) => [entry, { ...entry, x: entry.x + SAMPLE_WIDTH - 4 }]);
  return stripOf(Math.ceil(solvers.length / across), [
    lines(samples, { x: "x", y: "y", z: "solver", strokeWidth: 2 }),
    dots(entries, { x: "x", y: "y", dx: SAMPLE_WIDTH - 4, r: 4 }),
    Plot.text(entries, { x: "x", y: "y", dx: SAMPLE_WIDTH + 6, text: "name", textAnchor: "start" }),
  ]);
}

function partsOf({ chart, solvers, headings }: Panel): Plot.PlotOptions[] {
  const looks: Looks = (solver) => PRINTED[solvers.indexOf(solver)];
  return [
    ...(headings.length > 0 ? [headingsOf(headings)] : []),
    chart.draw(looks, WIDTH),
    ...(chart.solvers.length > 0 ? [legendOf(chart.solvers, looks)] : []),
  ];
}

/** XML has no place for control characters, even escaped. */
function cleanTexts(node: Node): void {
  if (node.nodeType === node.TEXT_NODE)
    node.textContent = printable(node.textContent ?? "").replace(/[\ufffe\uffff]/g, "\ufffd");
  for (const child of node.childNodes) cleanTexts(child);
}

export function svgOf(panels: Panel[]): string {
  const document = new DOMParser().parseFromString("<svg/>", "image/svg+xml") as unknown as Document;
  let height = 0;
  const groups = panels
    .flatMap((panel, at) => [...(at > 0 ? [{ ...stripOf(0, []), height: BETWEEN_PANELS }] : []), ...partsOf(panel)])
    .map(({ marks = [], style: _style, ...options }) => {
      const still = (marks as unknown[]).flat(Number.POSITIVE_INFINITY).filter((mark) => !(mark instanceof Plot.Tip));
      const drawn = Plot.plot({ ...options, document, marks: still as Plot.Markish[] });
      cleanTexts(drawn);
      const shapes = [...drawn.children]
        .filter(({ localName }) => localName !== "style")
        .map(({ outerHTML }) => outerHTML);
      const group = `<g transform="translate(0,${height})">${shapes.join("\n")}</g>`;
      height += options.height ?? 0;
      return group;
    });
  // Programs that convert figures know little of style sheets. More digits than these only make a file larger.
  const body = groups.join("\n").replace(/ [\w-]+="[^"<>]*"(?=[^<]*>)/g, (attribute) =>
    attribute
      .replace("currentColor", INK)
      .replace("var(--card)", PAPER)
      .replace(/(?<=\.\d\d)\d+/g, ""),
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" fill="${INK}" font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle">
<rect width="${WIDTH}" height="${height}" fill="${PAPER}"/>
${body}
</svg>
`;
}
