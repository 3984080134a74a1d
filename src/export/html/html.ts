// A page: its data and a script that draws it. The browser does the drawing, so a run does not wait for it.

import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { said, shortened, someOf } from "../../core/words.ts";
import { packageFile } from "../../engine/package-files.ts";
import { solverOf } from "../../engine/protocol.ts";
import type { Contents } from "../../journal/output-files.ts";
import type { RunView } from "../report.ts";
import { sentencesOf } from "../words/conclusion.ts";
import type { HistoryData, PageData } from "./page/data.ts";
import { pageDataOf } from "./page-data/page-data.ts";
import { embeddedJson } from "./page-data/room.ts";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** What tells one run from the next, and first what differs most often: a tab shows only the start. */
function titleOf({ record: { start, variants }, report, series }: RunView): string {
  const ran = series.flatMap(({ variant }) => variants[variant] ?? []);
  const solvers = someOf(
    [...new Set((ran.length > 0 ? ran : variants).map((spec) => shortened(solverOf(spec), 30)))],
    4,
  );
  const instances = basename(start.answersRoot);
  const time = `${start.startedAt.slice(0, 16).replace("T", " ")} UTC`;
  return `${basename(resolve(report.out))} · ${solvers} on ${instances} · solvepool ${start.command}, ${time}`;
}

/** The heading says what a change has done, or who won, or else how the run went. */
function sentencesFor({ conclusion, standings }: RunView): string[] {
  const [winner] = standings?.isMixed || conclusion.changes.length > 0 ? [] : conclusion.ranking;
  return winner
    ? said(
        winner.claim,
        winner.reason?.replace(/^./, (letter) => letter.toUpperCase()),
        ...conclusion.opening,
      )
    : sentencesOf(conclusion);
}

/** The first of the sentences is its heading. */
export function pageOf(title: string, [first, ...others]: string[], data: PageData | HistoryData): Contents {
  const rest = escapeHtml(others.join(" "));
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
<h1${first.length > 70 ? ' class="long"' : ""}>${escapeHtml(first)}</h1>${rest && `\n<p class="lead">${rest}</p>`}
<noscript>The charts need JavaScript. The CSV files beside this page hold the same figures.</noscript>
</main>
<script type="application/json" id="data">${embeddedJson(data)}</script>
<script>`,
    readFileSync(packageFile("dist/page/main.js")),
    "</script>\n</html>\n",
  ];
}

export const page = (run: RunView): Contents => pageOf(titleOf(run), sentencesFor(run), pageDataOf(run));
