// A document as a page: its heading, its data as JSON, and the script from page/ that lays the data out. The browser does
// the drawing, so a run does not wait for it.

import { readFileSync } from "node:fs";
import { compact, formatThousands, shortened } from "../../core/words.ts";
import { packageFile } from "../../engine/package-files.ts";
import type { FileContents } from "../../journal/output-files.ts";
import { type Document, limitRows, rowCount, sentenceText, type Table } from "../document/document.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
export const MOST_PAGE_ROWS = 3000;
/** With the script and the style, a page then stays under 5 MB. */
const MOST_DATA_BYTES = 4_400_000;
const MOST_WARNINGS = 50;
const LONGEST_WARNING = 2000;

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Only `</` and `<!` can end or disturb a script element. */
const embeddedJson = (value: unknown): string => JSON.stringify(value).replace(/<(?=[/!])/g, "\\u003c");

const withoutImportance = (shown: Table): Table => ({ ...shown, importance: undefined });

/** Halves the largest table until the whole fits. */
function fittedJson(document: Document, extra: object): string {
  const tables = document.sections.flatMap(({ blocks }) => blocks.filter((block) => block.kind === "table"));
  const limits = new Map(tables.map((whole) => [whole, Math.min(rowCount(whole), MOST_PAGE_ROWS)]));
  const fitted = (whole: Table): Table => withoutImportance(limitRows(whole, limits.get(whole) ?? 0));
  for (;;) {
    const sections = document.sections.map((section) => ({
      ...section,
      blocks: section.blocks.map((block) => (block.kind === "table" ? fitted(block) : block)),
    }));
    const json = embeddedJson({ ...extra, ...document, sections });
    const halvable = [...limits].filter(([, limit]) => limit > 1);
    if (Buffer.byteLength(json) <= MOST_DATA_BYTES || halvable.length === 0) return json;
    const sizes = halvable.map(([whole]) => Buffer.byteLength(embeddedJson(fitted(whole))));
    const [largest, limit] = halvable[sizes.indexOf(Math.max(...sizes))];
    limits.set(largest, limit >> 1);
  }
}

/** `extra` goes into the page's data for other readers than its script. */
export function html(document: Document, extra: object = {}): FileContents {
  const { title, answer, context, warnings } = document;
  const [{ text, reason }, ...others] = [...answer, ...context];
  const heading = reason ? `${text}:` : text;
  const lead = compact(reason, ...others.map(sentenceText)).join(" ");
  const shownWarnings = compact(
    ...warnings.slice(0, MOST_WARNINGS).map((warning) => shortened(warning, LONGEST_WARNING)),
    warnings.length > MOST_WARNINGS &&
      `the terminal and --json have ${formatThousands(warnings.length - MOST_WARNINGS)} more`,
  );
  return [
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
<style>`,
    readFileSync(packageFile("dist/page/style.css")),
    `</style>
<main>
<p class="muted">${escapeHtml(title)}</p>
<h1${heading.length > 70 ? ' class="long"' : ""}>${escapeHtml(heading)}</h1>${lead && `\n<p class="lead">${escapeHtml(lead)}</p>`}
<noscript>The charts need JavaScript. The CSV files beside this page hold the same figures.</noscript>
</main>
<script type="application/json" id="data">${fittedJson({ ...document, warnings: shownWarnings }, extra)}</script>
<script>`,
    readFileSync(packageFile("dist/page/main.js")),
    "</script>\n</html>\n",
  ];
}
