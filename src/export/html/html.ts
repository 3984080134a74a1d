// report.html: the data and a script that draws it. The browser does the drawing, so a run does not wait for it.

import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { said, shortened, someOf } from "../../core/words.ts";
import { packageFile } from "../../engine/package-files.ts";
import { solverOf } from "../../engine/protocol.ts";
import type { RunRecord } from "../../record/record.ts";
import type { RunView } from "../report.ts";
import { wholeSentence } from "../words/ranking.ts";
import { pageDataOf } from "./page-data/page-data.ts";
import { embeddedJson } from "./page-data/room.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** What tells one run from the next, and first what differs most often: a tab shows only the start. */
function titleOf(folder: string, { start, variants }: RunRecord): string {
  const solvers = someOf([...new Set(variants.map((spec) => shortened(solverOf(spec), 30)))], 4);
  const instances = basename(start.answersRoot);
  const time = `${start.startedAt.slice(0, 16).replace("T", " ")} UTC`;
  return `${basename(resolve(folder))} · ${solvers} on ${instances} · solvepool ${start.command}, ${time}`;
}

/** The heading says who won, or else how the run went. The rest of the conclusion follows it. */
function headingOf({ conclusion: { opening, ranking }, standings }: RunView): string {
  const [winner] = standings?.isMixed ? [] : ranking;
  const [first, ...others] = winner
    ? said(winner.claim, winner.reason && `It ${winner.reason}`, ...opening)
    : [...opening, ...ranking.map(wholeSentence)];
  const rest = escapeHtml(others.join(" "));
  return `<h1${first.length > 70 ? ' class="long"' : ""}>${escapeHtml(first)}</h1>${rest && `\n<p class="lead">${rest}</p>`}`;
}

export function page(run: RunView): (string | Uint8Array)[] {
  const title = escapeHtml(titleOf(run.report.out, run.record));
  return [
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
<p class="muted">${title}</p>
${headingOf(run)}
<noscript>The charts need JavaScript. The CSV files beside this page hold the same figures.</noscript>
</main>
<script type="application/json" id="data">${embeddedJson(pageDataOf(run))}</script>
<script>`,
    readFileSync(packageFile("dist/page/main.js")),
    "</script>\n</html>\n",
  ];
}
