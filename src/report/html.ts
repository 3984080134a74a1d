// report.html: the data and a script that draws it. The browser does the drawing, so a run does not wait for it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../engine/package-files.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { embeddedJson, pageDataOf } from "./page-data.ts";
import type { Series } from "./series.ts";
import type { Report } from "./types.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function writeHtml(folder: string, record: RunRecord, series: Series[], report: Report): void {
  const parts = [
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>solvepool ${record.start.command}</title>
<style>`,
    readFileSync(packageFile("dist/page/style.css")),
    `</style>
<main>
<p class="kicker">solvepool ${record.start.command === "bench" ? "benchmark" : "run"}</p>
<h1>${escapeHtml(report.conclusion)}</h1>
<noscript>The charts need JavaScript. The CSV files beside this page hold the same figures.</noscript>
</main>
<script type="application/json" id="data">${embeddedJson(pageDataOf(record, series, report))}</script>
<script>`,
    readFileSync(packageFile("dist/page/main.js")),
    "</script>\n</html>\n",
  ];
  writeWhole(join(folder, "report.html"), (append) => {
    for (const part of parts) append(part);
  });
}
