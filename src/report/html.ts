// report.html: the data and a script that draws it. The browser does the drawing, so a run does not wait for it.
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { shortened, someOf } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { pageDataOf } from "./page-data/page-data.ts";
import { embeddedJson } from "./page-data/room.ts";
import type { Series } from "./series.ts";
import type { Report } from "./types.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** What tells one run from the next, and first what differs most often: a tab shows only the start. */
function titleOf(folder: string, { start, plan }: RunRecord): string {
  const solvers = someOf([...new Set(plan.solvers.map(({ label, variantOf = label }) => shortened(variantOf, 30)))], 4);
  const instances = basename(start.answersRoot);
  const time = `${start.startedAt.slice(0, 16).replace("T", " ")} UTC`;
  return `${basename(resolve(folder))} · ${solvers} on ${instances} · solvepool ${start.command}, ${time}`;
}

/** The heading says who won, or else how the run went. The rest of the conclusion follows it. */
function headingOf({ conclusion, ranking }: Report): string {
  const isRanked = ranking && conclusion.endsWith(ranking.conclusion) && !ranking.conclusion.startsWith("On ");
  const sentences = isRanked
    ? `${ranking.conclusion.replace(": it ", "\0It ")}\0${conclusion.slice(0, -ranking.conclusion.length)}`
    : conclusion.replace(". On ", ".\0On ");
  const [first, ...others] = sentences.split("\0");
  const rest = escapeHtml(others.join(" ").trim());
  return `<h1${first.length > 70 ? ' class="long"' : ""}>${escapeHtml(first)}</h1>${rest && `\n<p class="lead">${rest}</p>`}`;
}

export function writeHtml(folder: string, record: RunRecord, series: Series[], report: Report): void {
  const title = escapeHtml(titleOf(folder, record));
  const parts = [
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>`,
    readFileSync(packageFile("dist/page/style.css")),
    `</style>
<main>
<p class="kicker">${title}</p>
${headingOf(report)}
<noscript>The charts need JavaScript. The CSV files beside this page hold the same figures.</noscript>
</main>
<script type="application/json" id="data">${embeddedJson(pageDataOf(folder, record, series, report))}</script>
<script>`,
    readFileSync(packageFile("dist/page/main.js")),
    "</script>\n</html>\n",
  ];
  writeWhole(join(folder, "report.html"), (append) => {
    for (const part of parts) append(part);
  });
}
