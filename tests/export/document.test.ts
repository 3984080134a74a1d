import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { limitRows, omissionNote, section, table } from "../../src/export/document/document.ts";
import { figures } from "../../src/export/render/figures.ts";
import { html } from "../../src/export/render/html.ts";
import { markdown } from "../../src/export/render/markdown.ts";
import { terminalText } from "../../src/export/render/terminal.ts";
import { tex } from "../../src/export/render/tex.ts";
import { extremes, sampleRows } from "../../src/export/sections/sample.ts";

const documentWith = (...blocks) => ({
  title: "t",
  answer: [{ text: "Done." }],
  context: [],
  warnings: [],
  sections: section("s", "S", ...blocks),
});

const pageData = (document) => JSON.parse(/id="data">(.*)<\/script>/.exec([...html(document)].join(""))[1]);

test("a chart that no renderer knows appears in every format", () => {
  const chart = table(
    [4, 8],
    [
      ["cores", "count", (cores) => cores, { role: "x" }],
      ["wait", "time", (cores) => 12 / cores, { role: "y" }],
    ],
    { title: "Waiting", plot: { shape: "lines", file: "scaling.svg" } },
  );
  const document = documentWith(chart);
  expect(terminalText(document)).toContain("Waiting:\ncores    wait\n    4    3 ms\n    8  1.5 ms\n");
  expect(markdown(document)).toContain("| cores | wait |\n| --: | --: |\n| 4 | 3 ms |\n| 8 | 1.5 ms |");
  expect(tex(document)).toContain("cores & wait \\\\\n\\midrule\n4 & 3 ms \\\\\n8 & 1.5 ms");
  expect(pageData(document).sections[0].blocks).toEqual([chart]);
  expect(figures(document).find(({ svg }) => svg).svg).toMatch(/>cores<.*>wait<|>wait<.*>cores</s);
});

test("a table that lacks room keeps its most important rows in their order, and says so", () => {
  const whole = table([5, 1, 9, 3], [["v", "count", Number]], { importance: (value) => -value, source: "all.csv" });
  const shown = limitRows(whole, 2);
  expect([shown.columns[0].cells, omissionNote(shown), omissionNote(whole)]).toEqual([
    [5, 9],
    "… and 2 more in all.csv",
    undefined,
  ]);
});

test("a page stays under 5 MB by halving its largest table", () => {
  const long = table(range(3000), [["text", "detail", () => "</".repeat(1000)]]);
  const short = table(range(3000), [["v", "count", Number]]);
  const document = documentWith(long, short);
  const rows = pageData(document).sections[0].blocks.map(({ columns }) => columns[0].cells.length);
  expect([rows, Buffer.byteLength([...html(document)].join("")) < 5e6]).toEqual([[375, 3000], true]);
});

test("a sample takes its lists in turns, and then spreads evenly", () => {
  const values = range(1000).map((row) => (row === 3 ? Number.NaN : (row * 7) % 1000));
  const [lowest, highest] = extremes(range(1000), values, 2);
  const sample = sampleRows(range(1000), [lowest, highest], 104);
  expect(sample.slice(0, 4).map((row) => values[row])).toEqual([0, 999, 1, 998]);
  const tenths = range(10).map((tenth) => sample.slice(4).filter((row) => Math.floor(row / 100) === tenth).length);
  expect([sample.length, Math.min(...tenths) >= 8]).toEqual([104, true]);
});
