// Chooses and aggregates what the page shows, so that its size does not grow with the run's.

import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { byProblem, type Series, summarisedMetrics, verdictsOf } from "../../../analysis/series.ts";
import { ALL_GROUPS, type Comparison } from "../../../analysis/types.ts";
import { MIB } from "../../../core/units.ts";
import { grouped, listed, shortened } from "../../../core/words.ts";
import type { RunRecord } from "../../../record/record.ts";
import type { RunView } from "../../report.ts";
import { byRank, leadingRows, notAccepted } from "../../words/figures.ts";
import type { PageData, ProblemData } from "../page/data.ts";
import { curvesOf } from "./curves.ts";
import { duelOf } from "./duel.ts";
import { groupsOf } from "./groups.ts";
import { fitting } from "./room.ts";
import { chooseFailures, chooseRows, rowMaker } from "./rows.ts";
import { searchDataOf } from "./search.ts";
import { settingsOf } from "./settings.ts";
import { sweepsOf } from "./sweeps.ts";

const MOST_SOLVERS = 100;
const MOST_WARNINGS = 50;
const SHORT_ROOT = 20;

/** For all of a run's problems together. */
const BYTES = { duel: 1.25 * MIB, groups: 0.6 * MIB, sweeps: 0.2 * MIB, commits: 0.3 * MIB, search: MIB };

/** Instances are in order, so the first and the last share no more than all do. */
function rootOf({ instances }: RunRecord): string {
  const [first, last] = [instances[0] ?? "", instances.at(-1) ?? ""].map((path) => path.split("/").slice(0, -1));
  const shared = first.findIndex((step, at) => step !== last[at]);
  const root = `${first.slice(0, shared < 0 ? undefined : shared).join("/")}/`;
  return instances.length > 1 && root.length > SHORT_ROOT ? root : "";
}

/** Where that folder is gone, the run folder has most likely moved with it. */
function homeOf(folder: string, { plan: { cwd }, start }: RunRecord): string {
  return relative(existsSync(cwd) ? resolve(folder) : (start.folder ?? resolve(folder)), cwd) || ".";
}

function problemsOf(run: RunView, series: Series[]): ProblemData[] {
  const { record, series: all, report } = run;
  const { ranking } = report;
  const problems = [...byProblem(series)];
  return problems.map(([problem, own]) => {
    const ranked = byRank(own, ranking?.rows.filter((row) => row.problem === problem) ?? []);
    const places = new Map(ranked.map((series, place) => [series, place]));
    const order = own.map((series) => places.get(series) as number);
    return {
      problem,
      solvers: own.map(({ solver }) => solver),
      ranked: ranked.map(({ solver }) => solver),
      ...curvesOf(record, own, byProblem(all).get(problem) ?? []),
      groups: groupsOf(own, order, report, BYTES.groups / problems.length),
      duel: duelOf(record, ranked, ranking?.objective, BYTES.duel / problems.length),
      sweeps: sweepsOf(run, problem, BYTES.sweeps / problems.length),
    };
  });
}

function noteOnSolvers(hidden: Series[]): string | undefined {
  if (hidden.length === 0) return undefined;
  const others = notAccepted(verdictsOf(hidden.flatMap(({ slice }) => slice.buckets)));
  const rest = `the other ${grouped(hidden.length)}${others.length > 0 ? `, with ${listed(others)},` : ""}`;
  return `Tables and charts show the first ${MOST_SOLVERS} solvers of the ranking; ${rest} are in the CSV files.`;
}

export function pageDataOf(run: RunView): PageData {
  const { record, series, report, conclusion, tuning } = run;
  const { warnings, ranking } = report;
  const leading = leadingRows(report, MOST_SOLVERS);
  const overall = (rows: Comparison[] | undefined): Comparison[] =>
    leading(rows).filter(({ group }) => group === ALL_GROUPS);
  const rowOf = rowMaker(report.out, record);
  const more =
    warnings.length > MOST_WARNINGS
      ? [`the terminal and --json have ${grouped(warnings.length - MOST_WARNINGS)} more`]
      : [];
  return {
    warnings: [...warnings.slice(0, MOST_WARNINGS).map((warning) => shortened(warning, 2000)), ...more],
    solvers: leading(report.solvers),
    solversNote: noteOnSolvers(series.filter((own) => leading([own]).length === 0)),
    solverFiles: Object.fromEntries(
      Object.entries(report.solverFiles ?? {}).filter(([solver]) => leading([{ solver }]).length > 0),
    ),
    verdicts: report.verdicts,
    ranking: ranking && { ...ranking, rows: leading(ranking.rows) },
    isRankedByCpu: report.isRankedByCpu,
    isRankingSaid: conclusion.ranking.length > 0,
    root: rootOf(record),
    home: homeOf(report.out, record),
    metrics: summarisedMetrics(record),
    comparisons: overall(report.comparisons),
    leads: overall(report.leads),
    commits: fitting(
      (report.commits ?? []).map((row) => ({
        ...row,
        subject: shortened(row.subject, 200),
        buildError: row.buildError && shortened(row.buildError, 1000),
      })),
      BYTES.commits,
    ),
    scaling: leading(report.scaling),
    problems: tuning ? [] : problemsOf(run, leading(series)),
    search: searchDataOf(run, BYTES.search),
    ...chooseFailures(report.out, record, rowOf),
    ...chooseRows(record, series, rowOf),
    settings: settingsOf(record, report),
  };
}
