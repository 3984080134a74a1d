// A history in words, and its files.

import type { Difference, HistoryRow, RunSet } from "../analysis/history.ts";
import { checksumOf } from "../core/digest.ts";
import { isTimeUnit } from "../core/numbers.ts";
import { MIB } from "../core/units.ts";
import { counted, grouped, listed, said } from "../core/words.ts";
import type { Contents } from "../journal/output-files.ts";
import { computed, csvLines, exact } from "./csv/cells.ts";
import { tableOf as csvOf } from "./csv/tables.ts";
import { pageOf } from "./html/html.ts";
import { fitting } from "./html/page-data/room.ts";
import type { Case } from "./junit.ts";
import type { Summary } from "./summary.ts";
import type { HistoryReport, HistorySet } from "./types.ts";
import { contrastClause } from "./words/contrast.ts";
import { ABOUT_HISTORY, historyColumns } from "./words/history-columns.ts";
import { ABOUT_RELATIVE, type Table, tableOf } from "./words/tables.ts";

/** Of the first set, and of each other one. */
const [ROWS_SHOWN, OTHER_ROWS_SHOWN] = [40, 5];
const [SETS_SHOWN, SETS_ON_PAGE] = [6, 20];
const FOLDERS_NAMED = 20;

const DIFFERENCES: Record<Difference, string> = {
  problem: "another problem",
  instances: "other instances",
  contents: "instances whose contents differ",
  objective: "another objective",
  unit: "an objective in another unit",
};

const nameOf = ({ solver, run }: HistoryRow): string => `${solver} in ${run}`;

function conclusionOf([{ runs, top, unlike }, ...others]: RunSet[], leftOut: number): string {
  const [{ objective, instances }] = runs;
  const starved = runs.filter(({ isStarved }) => isStarved).length;
  const { old, current, contrast } = top?.duel ?? {};
  const apart = others.flatMap((set) => set.runs).length;
  return said(
    `${counted(runs.length, "run")} on ${counted(instances.names.length, "instance")}.`,
    objective !== null && unlike.includes("checker") && "Their checkers differ, so none is named the best.",
    top && `The closest to the best ${objective?.name} is ${nameOf(top.row)}.`,
    old &&
      current &&
      Boolean(contrast?.tasks) &&
      `Against ${nameOf(old)}, ${nameOf(current)} ${contrastClause(contrast)}.`,
    starved > 0 &&
      `${counted(starved, "run was", "runs were")} starved of a core, and no conclusion rests on ${starved > 1 ? "them" : "it"}.`,
    apart > 0 &&
      `${counted(apart, "other run is", "other runs are")} set apart, for ${listed([...new Set(others.map(({ difference = "contents" }) => DIFFERENCES[difference]))], "or")}${others.length < SETS_SHOWN ? "" : "; history.csv has them all"}.`,
    leftOut > 0 && `${counted(leftOut, "folder is", "folders are")} left out.`,
  ).join(" ");
}

export function historyReportOf(sets: RunSet[], leftOut: HistoryReport["leftOut"]): HistoryReport {
  const cautions = sets.flatMap(({ runs, unverified, unlike }) =>
    said(
      ...runs.map(
        ({ folder, isUnderWay }) => isUnderWay && `${folder} is under way, so its figures cover only the tasks so far`,
      ),
      unverified &&
        `instances such as ${unverified} were written again between the runs, and no digest tells whether they changed`,
      unlike.length > 0 && `runs that are set against each other differ in their ${listed(unlike)}`,
    ),
  );
  return {
    conclusion: conclusionOf(sets, leftOut.length),
    sets: sets.map(({ runs, rows, difference }) => ({
      ...{ objective: runs[0].objective, instances: runs[0].instances.names.length, runs: runs.length },
      ...{ difference: difference ? DIFFERENCES[difference] : null, rows },
    })),
    leftOut,
    warnings: [...new Set(cautions)],
  };
}

const titleOf = ({ runs, instances, difference }: HistorySet): string =>
  difference === null
    ? `${counted(runs, "run")} on ${counted(instances, "instance")}`
    : `Set apart, for ${difference}: ${counted(runs, "run")} on ${counted(instances, "instance")}`;

const leftOutLines = ({ leftOut }: HistoryReport): string[] =>
  said(
    ...leftOut.slice(0, FOLDERS_NAMED).map(({ folder, reason }) => `${folder}: ${reason}`),
    leftOut.length > FOLDERS_NAMED && `… and ${grouped(leftOut.length - FOLDERS_NAMED)} more; --json lists them all`,
  );

export function summaryOfHistory(report: HistoryReport): Summary {
  const { sets } = report;
  const tables = sets.slice(0, SETS_SHOWN).map((set, at): Table => {
    const rows = set.rows.slice(-(at === 0 ? ROWS_SHOWN : OTHER_ROWS_SHOWN));
    const earlier = set.rows.length - rows.length;
    return {
      caption: `${titleOf(set)}:`,
      ...tableOf(rows, historyColumns(set)),
      notes: said(
        earlier > 0 && `These are the latest rows. The ${grouped(earlier)} before them are in history.csv and --json.`,
        at === 0 && ABOUT_HISTORY,
        at === 0 && set.objective !== null && ABOUT_RELATIVE,
      ),
    };
  });
  return {
    ...{ conclusion: [report.conclusion], tables, lists: [{ heading: "Left out", items: leftOutLines(report) }] },
    warnings: report.warnings,
  };
}

/** A case for each run, since its tasks would be too many. */
export function casesOfHistory({ sets, leftOut }: HistoryReport): Case[] {
  const runs = sets.flatMap(({ rows }) => rows);
  return [
    ...runs.map(({ solver, run, problem, solved, tasks, totalMs, underWay }): Case => {
      const message = `${grouped(solved)} of ${counted(tasks, "task")} solved${underWay ? " so far; the run is under way" : ""}`;
      return {
        suite: solver,
        name: `${run} (${problem})`,
        ms: totalMs ?? 0,
        ...(underWay && { outcome: "skipped", message }),
        ...(solved < tasks && { outcome: "failure", message }),
      };
    }),
    ...leftOut.map(
      ({ folder, reason }): Case => ({ suite: "(left out)", name: folder, outcome: "error", message: reason }),
    ),
  ];
}

const FIELDS = [
  ...["run", "startedAt", "command", "commit", "dirty", "set", "problem", "solver", "tasks", "solved"],
  ...["medianMs", "totalMs", "par2Ms", "objective", "mean", "relative", "starved"],
] as const;

function historyCsv({ sets }: HistoryReport): string {
  const rows = sets.flatMap(({ rows: own, objective }, at) =>
    own.map((row) => ({
      ...row,
      set: at + 1,
      objective: objective?.name,
      mean: computed(row.mean),
      relative: computed(row.relative),
      underWay: row.underWay ?? false,
      starved: row.starved ?? false,
    })),
  );
  return csvOf(
    [...FIELDS, ...(rows.some(({ underWay }) => underWay) ? (["underWay"] as const) : [])],
    rows.sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt)),
  );
}

/** As `--best` reads it. Only a time needs its unit there. */
function bestCsv({ best, unit }: RunSet): string {
  const cellOf = (value: number) => (isTimeUnit(unit) ? `${value} ${unit}` : exact(value));
  const rows = best.map(({ instance, value, run, solver }) => [
    /^[\w./]/.test(instance) ? instance : `./${instance}`,
    cellOf(value),
    run,
    solver,
  ]);
  return csvLines([["instance", "best", "run", "solver"], ...rows]);
}

function historyPage(report: HistoryReport, bestChecksum: number): Contents {
  const sets = report.sets.slice(0, SETS_ON_PAGE).map((set, at) => {
    const rows = fitting(set.rows.toReversed(), (at === 0 ? 3 : 0.05) * MIB).toReversed();
    const note =
      rows.length < set.rows.length ? `The latest ${grouped(rows.length)} rows; history.csv has all.` : undefined;
    return { ...set, rows, title: titleOf(set), note };
  });
  const warnings = [...leftOutLines(report).map((line) => `left out: ${line}`), ...report.warnings];
  return pageOf("solvepool history", report.conclusion.split(/(?<=^[^.]*\.) /), { bestChecksum, warnings, sets });
}

export function historyFiles(report: HistoryReport, [main]: RunSet[]): Record<string, Contents> {
  const best = Buffer.from(bestCsv(main));
  return { "history.csv": historyCsv(report), "history.html": historyPage(report, checksumOf(best)), "best.csv": best };
}
