// The document of `run`, `bench` and `tune`. To add a table or a chart, write a function that gives it, and name that in
// `runSections`. It then appears in every format, unless a condition on the extent stands before it.

import { existsSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { isScored } from "../../analysis/measures.ts";
import { type Series, seriesByProblem } from "../../analysis/series.ts";
import { START_VARIANT } from "../../analysis/tuning/outcomes.ts";
import {
  compact,
  counted,
  formatThousands,
  listed,
  listedBriefly,
  shortened,
  solvepoolCommand,
} from "../../core/words.ts";
import { baseSolverLabel } from "../../engine/protocol.ts";
import { type Document, type Extent, type Item, type Section, section } from "../document/document.ts";
import { showCommand } from "../replay.ts";
import type { RunView } from "../report.ts";
import { isOneChangeInProject } from "../sentences/conclusion.ts";
import { breakdownSections } from "./breakdown.ts";
import { commitBlocks } from "./commits.ts";
import { groupBlocks, groupOutcomeTexts, groupsSideBySide } from "./groups.ts";
import { headToHead, instancesSideBySide } from "./instances.ts";
import { failureList, resultsTable } from "./results.ts";
import { searchSections } from "./search.ts";
import { commandList, settingsTable } from "./settings.ts";
import { metricTables, profileTables, shownRanking, solverTable, timeTable } from "./solvers.ts";
import { speedupCharts, speedupTable } from "./speedups.ts";
import { sweepCharts } from "./sweeps.ts";
import { cactusChart, growthTable, profileChart, sizeCharts } from "./times.ts";
import { worstTable } from "./worst.ts";

/** How many solvers of each problem get a curve, a column or a line of their own. The CSV files have them all. */
const MOST_SOLVERS: Record<Extent, number> = { summary: 20, paper: 24, page: 100 };
/** A folder that all instances are in is left out of their names where it is longer than this. */
const SHORT_ROOT = 20;

/** Each problem's series, in the order of its ranking. */
function rankedSeries({ series, standings }: RunView): Series[][] {
  return [...seriesByProblem(series)].map(([problem, rivals]) => {
    const rows = standings?.rankings.find((ranking) => ranking.problem === problem)?.rows ?? [];
    const places = new Map(rows.map(({ solver }, place) => [solver, place]));
    return rivals.toSorted((a, b) => (places.get(a.solver) ?? 0) - (places.get(b.solver) ?? 0));
  });
}

function reuseText({ report: { resumed } }: RunView): string | undefined {
  const part = (verb: string, counts: Record<string, number> = {}): string | false => {
    const reasons = Object.entries(counts).map(([reason, count]) => `${formatThousands(count)} (${reason})`);
    return reasons.length > 0 && `${verb} ${listed(reasons)}`;
  };
  if (!resumed) return undefined;
  const { reused, judgedAgain, redone } = resumed;
  return compact(`Reused ${counted(reused, "result")}`, part("judged again", judgedAgain), part("redid", redone)).join(
    "; ",
  );
}

function passedOverText({ report: { passedOver } }: RunView): string | false {
  const { count, examples } = passedOver;
  return (
    count > 0 &&
    `Passed over ${counted(count, "file")}${count > examples.length ? ", such as" : ":"} ${listed(examples)}`
  );
}

/** `ranked` has each problem's solvers, and `shown` the labels of those that there is room for. */
function runSections(run: RunView, extent: Extent, ranked: Series[][], shown: string[]): Section[] {
  const [isSummary, isPaper, isPage] = [extent === "summary", extent === "paper", extent === "page"];
  const most = MOST_SOLVERS[extent];
  /** A section for each problem. `where` names the problem, if there are several. */
  const byEachProblem = (
    id: string,
    title: string,
    blocks: (series: Series[], where: string, all: Series[]) => Parameters<typeof section>[2],
  ): Section[] =>
    ranked.flatMap((all, index) => {
      const where = ranked.length > 1 ? ` of ${all[0].problem}` : "";
      return section(`${id}-${index}`, title + where, blocks(all.slice(0, most), where, all));
    });
  // Growth is no answer to a question about scores, about a change, or about parameters.
  const isAboutGrowth =
    !isScored(run.record) && !run.changes && !run.commits && (!run.record.plan.params || run.benchmark);
  const isRanked = shownRanking(run, extent).length > 0;
  return [
    ...section("commits", "Commits", commitBlocks(run, extent)),
    ...section(
      "solvers",
      isRanked ? "Ranking" : "Solvers",
      solverTable(run, extent),
      isPage &&
        ranked.some(({ length }) => length > most) &&
        `The charts show the first ${most} solvers of the ranking.`,
    ),
    ...breakdownSections(
      run.breakdowns,
      run.record,
      extent,
      ranked.flatMap((series) => series.slice(0, most).map(({ solver }) => solver)),
    ),
    ...section("worst", "Worst tasks", isPage && run.past && worstTable(run.record, run.past.worst)),
    ...byEachProblem("parameters", "Parameters", (series) => isPage && sweepCharts(run, series)),
    ...section(
      "speedups",
      "Speed-ups",
      !(isSummary && isOneChangeInProject(run)) && speedupTable(run),
      isPage && speedupCharts(run, shown),
    ),
    ...(isPage ? section("failures", "Failures", failureList(run, extent)) : []),
    ...byEachProblem("duel", "Head to head", (series) => isPage && headToHead(run, series)),
    ...section("metrics", "Metrics", isPage && metricTables(run)),
    ...byEachProblem("times", "Times", (series, _, all) => [
      isPage && timeTable(run, all[0].problem),
      ...(isPage ? [...sizeCharts(series), cactusChart(run, series), profileChart(run, all, most)] : []),
      (isPage || isAboutGrowth) && growthTable(run, series, extent),
    ]),
    ...byEachProblem("groups", "Groups", (series) => isPage && groupBlocks(run, series)),
    ...byEachProblem("sides", "Side by side", (series, where, all) => {
      const scope = all.length > most ? `${where}, for the first ${most} solvers of the ranking` : where;
      return isPaper && [groupsSideBySide(run, series, scope), instancesSideBySide(run, series, scope)];
    }),
    ...section("profiles", "Profiles", profileTables(run)),
    ...(isSummary
      ? section("failures", "Failures", failureList(run, extent), !run.commits && groupOutcomeTexts(run))
      : []),
  ];
}

function nextCommand({ report, tuning }: RunView, extent: Extent): Item | undefined {
  const { out, best, failures, solvers, disagreements } = report;
  if (report.saved) return { title: "To run the project with it", command: solvepoolCommand(["run"]) };
  if (tuning)
    return best
      ? { title: `To run ${tuning.chosen === START_VARIANT ? "the start" : "the best setting"}`, command: best.command }
      : undefined;
  // On the page, each failure has its command.
  if (failures.length > 0 && extent !== "page")
    return { title: "To look at the first failure", command: showCommand(out, failures[0], solvers.length > 1) };
  return disagreements?.count ? { title: "To look at the first disagreement", command: showCommand(out) } : undefined;
}

/** What tells one run from the next. What differs most often comes first, since a browser's tab shows only the start. */
function runTitle({ record: { start, variants }, report, series }: RunView): string {
  const ran = series.flatMap(({ variant }) => variants[variant] ?? []);
  const solvers = new Set((ran.length > 0 ? ran : variants).map((spec) => shortened(baseSolverLabel(spec), 30)));
  const time = `${start.startedAt.slice(0, 16).replace("T", " ")} UTC`;
  const note = report.note ? `${shortened(report.note, 200)} · ` : "";
  return `${note}${basename(resolve(report.out))} · ${listedBriefly([...solvers], 4)} on ${basename(start.answersRoot)} · solvepool ${start.command}, ${time}`;
}

function instanceFolders({ record: { instances, plan, start }, report }: RunView): Document["instances"] {
  // The instances are in order, so the first and the last share no more folders than all do.
  const [first, last] = [instances[0] ?? "", instances.at(-1) ?? ""].map((path) => path.split("/").slice(0, -1));
  const parting = first.findIndex((step, index) => step !== last[index]);
  const root = `${first.slice(0, parting < 0 ? undefined : parting).join("/")}/`;
  // Where the working directory is gone, the run folder has most likely moved with it.
  const folder = existsSync(plan.cwd) ? resolve(report.out) : (start.folder ?? resolve(report.out));
  return {
    home: relative(folder, plan.cwd) || ".",
    root: instances.length > 1 && root.length > SHORT_ROOT ? root : "",
  };
}

export function runDocument(run: RunView, extent: Extent): Document {
  const { report, conclusion, tuning } = run;
  const isPage = extent === "page";
  const ranked = tuning ? [] : rankedSeries(run);
  const leading = ranked.flatMap((series) => series.slice(0, MOST_SOLVERS[extent]));
  const shown = [...new Set(leading.sort((a, b) => a.variant - b.variant).map(({ solver }) => solver))];
  const findings = tuning
    ? [
        ...searchSections({ ...run, tuning }, extent),
        ...section("failures", "Failures", !tuning.unsolvedExample && failureList(run, extent)),
      ]
    : runSections(run, extent, ranked, shown);
  // A table of a paper is read without the conclusion, so each says itself that the run is not finished.
  if (extent === "paper" && !report.finished)
    for (const block of findings.flatMap(({ blocks }) => blocks))
      if (block.kind === "table") block.notes.push("The run is not finished.");
  const { changes, ranking, outcome } = conclusion;
  const [answer = [], ...context] = [changes, ranking, outcome].filter(({ length }) => length > 0);
  return {
    title: runTitle(run),
    answer: [...answer, ...run.details],
    context: context.toReversed().flat(),
    warnings: report.warnings,
    sections: [
      ...findings,
      ...section("notes", "Notes", extent === "summary" && [reuseText(run), passedOverText(run)]),
      ...section("results", "Results", isPage && resultsTable(run)),
      ...section("settings", "Machine and settings", isPage && [commandList(run), settingsTable(run)]),
    ],
    files: [`Reports: ${report.out}`, `Open ${join(report.out, "report.html")} for the charts.`],
    next: nextCommand(run, extent),
    solvers: shown,
    instances: isPage ? instanceFolders(run) : undefined,
  };
}
