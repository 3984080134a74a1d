// Single tasks: the list of failures, and the page's table of results.

import { existsSync } from "node:fs";
import { summarisedMetrics } from "../../analysis/series.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import { isFailure, type Result } from "../../core/result.ts";
import { isSuccess, VERDICT_NAMES, VERDICTS } from "../../core/verdict.ts";
import { compact, formatThousands, listedBriefly, shortened } from "../../core/words.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import {
  type ColumnSpec,
  type Extent,
  type Item,
  type List,
  list,
  type Span,
  type Table,
  table,
} from "../document/document.ts";
import { MOST_PAGE_ROWS } from "../render/html.ts";
import { showCommand } from "../replay.ts";
import type { RunView } from "../report.ts";
import { featureColumns, problemColumn } from "./columns.ts";
import { extremes, inOrder, inTurns, sampleRows } from "./sample.ts";

const FAILURES_SHOWN = 5;
const FAILURES_ON_PAGE = 12;
/** Bounds the memory for a run in which every task fails in its own words. */
const MOST_KINDS = 200;
const LONGEST_REASON = 20_000;
const LONGEST_REASON_IN_TABLE = 2000;
const LONGEST_RESULT = 200;

/** Gives a function that links to a task's answer and logs, from the run folder. */
function fileLinker({ record, report }: RunView): (result: Result) => Span[] | undefined {
  const paths = record.taskFiles(report.out);
  return (result) => {
    if (!result.answered && !result.notes?.logged) return undefined;
    const task = record.taskName(result);
    const logs = (result.notes?.logged ? LOG_STREAMS : []).map((text) => ({ text, link: paths.logPath(task, text) }));
    const links: Span[] = logs.filter(({ link }) => existsSync(paths.fullPath(link)));
    if (result.answered) links.unshift({ text: "answer", link: paths.answerPath(task) });
    return links.length > 0 ? links : undefined;
  };
}

/** The results that failed on one instance with the same verdict, in the same words. */
type Failure = Result[];

/** The run's first failure leads. Each verdict, each solver and each kind of reason comes once before any comes twice. */
function chooseFailures({ record, tuning }: RunView, most: number): { failures: Failure[]; total: number } {
  const kindsByVerdict = new Map<string, Map<string, Failure[]>>();
  const onInstance = new Map<string, Failure>();
  let lastInstance = -1;
  let total = 0;
  record.results.forEachWithNotes((result) => {
    const { instance, verdict, variant } = result;
    const { detail = "" } = result.notes;
    // A search lists its wrong answers as rejected settings.
    if (!isFailure(result) || (tuning && verdict === "WA")) return;
    if (instance !== lastInstance) onInstance.clear();
    lastInstance = instance;
    const failure = getOrAdd(onInstance, verdict + detail, (): Failure => []);
    if (failure.push(result) > 1) return;
    total++;
    const kinds = getOrAdd(kindsByVerdict, verdict, () => new Map());
    const kind = `${variant} ${detail.slice(0, 60).replace(/"[^"]*"?|\d+/g, "")}`;
    const alike = kinds.size < MOST_KINDS ? getOrAdd(kinds, kind, (): Failure[] => []) : kinds.get(kind);
    if (alike && alike.length < most) alike.push(failure);
  });
  const bySolver = (kinds: Map<string, Failure[]>): Failure[][] =>
    inTurns([...groupBy(kinds.values(), ([[result]]) => result.variant).values()]);
  return { failures: inTurns(inTurns([...kindsByVerdict.values()].map(bySolver))).slice(0, most), total };
}

export function failureList(run: RunView, extent: Extent): List | undefined {
  const { record, report, nameSolver: name } = run;
  if (report.failures.length === 0) return undefined;
  const { failures, total } = chooseFailures(run, extent === "page" ? FAILURES_ON_PAGE : FAILURES_SHOWN);
  const fileLinks = fileLinker(run);
  const items = failures.map(([result, ...others]): Item => {
    const { verdict, seed, notes, answered } = result;
    const task = record.taskName(result);
    const rivals = new Set(
      others.map(({ variant }) => record.variantLabel(variant)).filter((label) => label !== task.solver),
    );
    const by = listedBriefly([
      compact(name(task.solver), seed !== undefined && `seed ${seed}`).join(", "),
      ...[...rivals].map(name),
    ]);
    const item = { status: verdict, instance: task.instance, by, text: shortened(notes?.detail ?? "", LONGEST_REASON) };
    if (extent !== "page") return item;
    return {
      ...item,
      picture: notes?.picture,
      links: fileLinks(result),
      note:
        verdict === "WA" && !answered
          ? "The run kept no answer, as with bench or --no-answers. This prints a command that gives it again:"
          : undefined,
      command: showCommand(report.out, task, record.variants.length > 1),
    };
  });
  return list(items, { total, source: "results.csv" });
}

/** The rows of each variant and verdict. A search has a variant for nearly every task, so there only verdicts count. */
function rowsByKind({ record: { results }, tuning }: RunView): number[][] {
  const { sortedRows } = results;
  const { variant, verdict } = results.columns;
  const kinds: number[][] = [];
  for (let index = 0; index < sortedRows.length; index++) {
    const row = sortedRows[index];
    const kind = (tuning ? 0 : variant[row] + 1) * VERDICTS.length + verdict[row];
    kinds[kind] ??= [];
    kinds[kind].push(row);
  }
  return kinds.filter(Boolean);
}

/** The rows that a reader would miss: the extremes of each solver and verdict in each measure, and the failures. */
function notableRows(run: RunView, metrics: string[]): number[][] {
  const { record } = run;
  const { columns, sortedRows } = record.results;
  const measures: ArrayLike<number>[] = [record.reportedTimes()];
  for (const metric of metrics) {
    const values = new Float64Array(record.results.rowCount);
    for (const row of sortedRows) values[row] = record.measuredValue(record.results.read(row), metric) ?? Number.NaN;
    measures.push(values);
  }
  const kinds = rowsByKind(run);
  return [
    ...kinds.flatMap((rows) => measures.flatMap((values) => extremes(rows, values))),
    ...extremes(sortedRows, columns.n, 1),
    ...kinds.filter(([row]) => !isSuccess(VERDICTS[columns.verdict[row]])).map((rows) => rows.slice(0, MOST_PAGE_ROWS)),
  ];
}

export function resultsTable(run: RunView): Table | undefined {
  const { record, verdicts } = run;
  const { results } = record;
  const metrics = summarisedMetrics(record);
  const isFailed = (row: number): number => Number(!isSuccess(VERDICTS[results.columns.verdict[row]]));
  const { rows: chosen, importance } = inOrder(
    sampleRows(results.sortedRows, notableRows(run, metrics), MOST_PAGE_ROWS),
    (a, b) => isFailed(b) - isFailed(a) || results.compareRows(a, b),
  );
  const rows = chosen.map((row) => record.reportedResult(row));
  const solvers = compact(...new Set(rows.map(({ variant }) => record.variantLabel(variant))));
  const verdictChoices = VERDICTS.filter((verdict) => verdicts[verdict] > 0).map((verdict): [string, string] => [
    verdict,
    `${verdict}: ${VERDICT_NAMES[verdict]} (${formatThousands(verdicts[verdict])})`,
  ]);
  const shownMetrics = rows.map((result) => (metrics.length > 0 ? new Map(record.reportedMetrics(result)) : undefined));
  return table(
    rows,
    [
      ["instance", "instance", ({ instance }) => record.instances[instance]],
      rows.some(({ problem }) => problem !== rows[0].problem) && problemColumn(rows),
      [
        "solver",
        "solver",
        ({ variant }) => record.variantLabel(variant),
        { choices: solvers.length > 1 ? solvers.map((label) => [label, shortened(label, 120)]) : undefined },
      ],
      ["seed", "integer", ({ seed }) => seed],
      ["verdict", "status", ({ verdict }) => verdict, { choices: verdictChoices }],
      ["n", "integer", ({ n }) => n],
      ...featureColumns<Result>(record, ({ instance }) => instance),
      ["time", "time", ({ solveMs }) => solveMs],
      ["result", "name", ({ notes }) => notes?.result && shortened(notes.result, LONGEST_RESULT)],
      ...metrics.map((name): ColumnSpec<Result> => [name, "value", (_, index) => shownMetrics[index]?.get(name)]),
      ["detail", "detail", ({ notes }) => notes?.detail && shortened(notes.detail, LONGEST_REASON_IN_TABLE)],
      ["files", "text", fileLinker(run)],
    ],
    {
      total: results.size,
      source: "results.csv",
      sample: "each solver's fastest and slowest tasks, its extremes in each metric, the failures, and an even sample",
      browse: {},
      importance: (_, index) => importance(chosen[index]),
    },
  );
}
