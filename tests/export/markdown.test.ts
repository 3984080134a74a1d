import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { printable } from "../../src/core/words.ts";
import { markdown } from "../../src/export/markdown.ts";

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
        const tables = [{ headings: ["a", ">b"], rows: [[text, "end"]] }];
        const html = marked.parse(
          markdown({ conclusion: [text], tables, lists: [{ heading: "c", items: [text] }], warnings: [] }),
        );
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
  const table = { headings: range(15).map(() => long), rows: range(300).map(() => range(15).map(() => long)) };
  const items = range(1000).map(() => long.repeat(50));
  const text = markdown({
    conclusion: items,
    tables: [table, table],
    lists: [{ heading: "a", items }],
    warnings: items,
  });
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/more sentences.*more rows/s);
});
