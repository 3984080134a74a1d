import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { printable } from "../../src/core/words.ts";
import { list, section, table } from "../../src/export/document/document.ts";
import { markdown } from "../../src/export/render/markdown.ts";

const PIECES = [
  ..."\\`*_[]()<>&|~$!#+-=.:@/ \n\t\u0007",
  ...["a", "1", "é", "<b>", "&amp;", "[a](b)", "http://a.b/c", "www.a.b", "me@a.b", "#12", ":+1:", "```", "---", "1. "],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(""));

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&#96;": "`", "&amp;": "&" };
const shown = (html: string) => html.replace(/<\/?code>/g, "").replace(/&(\w+|#\d+);/g, (entity) => ENTITIES[entity]);

test("any text stays text in a sentence, a cell and a list", () => {
  fc.assert(
    fc.property(
      hostile.filter((text) => printable(text).trim() !== ""),
      (text) => {
        const cells = table(
          [text],
          [
            ["a", "detail", String],
            ["b", "value", () => "end"],
          ],
        );
        const sections = section("s", "s", cells, list([{ title: text }], { title: "c" }));
        const html = marked.parse(markdown({ answer: [{ text }], context: [], sections, warnings: [] }));
        const tags = html.match(/(?<=<)\w+/g).filter((tag) => tag !== "code");
        expect(tags.join(" ")).toBe("p table thead tr th th tbody tr td td p strong ul li");
        const texts = ["p", "td", "li"].map((tag) => shown(new RegExp(`<${tag}>(.*?)</${tag}>`).exec(html)[1]));
        expect(texts).toEqual(texts.map(() => printable(text).trim()));
        expect(html.replace(/<code>.*?<\/code>|&#\d+;/g, "")).not.toMatch(/@|#\d/);
      },
    ),
    { numRuns: 500 },
  );
});

test("a summary of any size fits in a comment, and says what it leaves out", () => {
  const long = "<".repeat(100);
  const wide = table(
    range(300),
    range(15).map(() => [long, "text", () => long]),
    { source: "all.csv" },
  );
  const texts = range(1000).map(() => long.repeat(50));
  const text = markdown({
    answer: texts.map((text) => ({ text })),
    context: [],
    sections: section("s", "s", wide, wide, list(texts.map((title) => ({ title })))),
    warnings: texts,
  });
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/more sentences.*more in all\.csv/s);
});
