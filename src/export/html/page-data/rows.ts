// The rows of the page's table, and its cards of failures.

import { existsSync } from "node:fs";
import type { Series } from "../../../analysis/series.ts";
import { phasesOf } from "../../../analysis/task-results.ts";
import { getOrAdd, groupBy } from "../../../core/lists.ts";
import { isFailure, type Result } from "../../../core/result.ts";
import { MIB } from "../../../core/units.ts";
import { isSuccess, type Verdict } from "../../../core/verdict.ts";
import { counted, grouped, shortened } from "../../../core/words.ts";
import { LOG_STREAMS } from "../../../engine/logs.ts";
import type { RunRecord } from "../../../record/record.ts";
import { showCommand } from "../../replay.ts";
import type { FailureCard, PageData, PageRow } from "../page/data.ts";
import { fitting, inTurns } from "./room.ts";

const MOST_ROWS = 3000;
const MOST_ROW_BYTES = 1.25 * MIB;
const MOST_CARDS = 12;
const MOST_KINDS = 200;
const OTHERS_NAMED = 4;
/** Where there is room, and where there is none. */
const [LONGEST_DETAIL, SHORT_DETAIL] = [20_000, 200];
/** Each solver has so many rows of each of its verdicts before failures fill the rest. */
const ROWS_FOR_ALL = 3;

export type RowMaker = (result: Result) => PageRow;

export function rowMaker(folder: string, record: RunRecord): RowMaker {
  const paths = record.filesIn(folder);
  return (result) => {
    const { problem, verdict, n = null, solveMs = null, answered, notes } = result;
    const task = record.nameOf(result);
    const logs = notes?.logged && LOG_STREAMS.map((stream) => [stream, paths.logPath(task, stream)]);
    const files = logs ? logs.filter(([, path]) => existsSync(paths.located(path))) : [];
    if (answered) files.unshift(["answer", paths.answerPath(task)]);
    return {
      instance: task.instance,
      problem,
      solver: task.solver,
      seed: task.seed,
      verdict,
      n,
      solveMs,
      detail: shortened(notes?.detail ?? "", LONGEST_DETAIL),
      result: notes?.result && shortened(notes.result, SHORT_DETAIL),
      metrics: notes?.metrics && Object.fromEntries(record.metricsOf(result)),
      files: files.length > 0 ? Object.fromEntries(files) : undefined,
    };
  };
}

/** For each solver and verdict: its slowest task, and then the next slowest successes or the first failures. */
function candidatesOf(record: RunRecord, series: Series[]): Result[][] {
  const { results } = record;
  const quota = Math.ceil(MOST_ROWS / series.length);
  const lists: Result[][] = [];
  for (const { slice } of series) {
    const slowest = slice.slowest(quota).map((row) => record.reported(row));
    for (const verdict of ["AC", "UNCHECKED"] as const) {
      const own = slowest.filter((result) => result.verdict === verdict);
      const isIt = (row: number): boolean => results.read(row).verdict === verdict;
      const row =
        own.length === 0 && slice.verdicts[verdict] > 0
          ? slice.buckets.flatMap(({ rows }) => rows).find(isIt)
          : undefined;
      lists.push(row === undefined ? own : [record.reported(row)]);
    }
  }
  const failures = new Map<string, Result[]>();
  let count = 0;
  results.forEachNoted((result) => {
    if (isSuccess(result.verdict)) return;
    const own = getOrAdd(failures, `${result.variant} ${result.verdict} ${result.problem}`, () => []);
    if (own.length > 0 && (result.solveMs ?? 0) > (own[0].solveMs ?? 0)) own.unshift(result);
    else own.push(result);
    if (++count > MOST_ROWS && own.length > quota + 1) own.pop();
  });
  return [...failures.values(), ...lists].filter(({ length }) => length > 0);
}

/** Every result of a small run. What must go, for its bytes or its number, goes from the end of each solver's and verdict's list. */
export function chooseRows(record: RunRecord, series: Series[], rowOf: RowMaker): Pick<PageData, "rows" | "rowsNote"> {
  const { results } = record;
  const bySlowness = (a: Result, b: Result): number => (b.solveMs ?? 0) - (a.solveMs ?? 0);
  // A search has too many variants to list each, so its phases take their place.
  const phaseOf = phasesOf(record);
  const all = results.size <= MOST_ROWS || phaseOf ? results.order.map((row) => record.reported(row)) : undefined;
  const lists = all
    ? [...groupBy(all.sort(bySlowness), (own) => `${phaseOf?.(own) ?? own.variant} ${own.verdict}`).values()]
    : candidatesOf(record, series);
  // Where even one row for each list is too many, no verdict goes without.
  const ordered = inTurns([
    ...groupBy(
      lists.sort(([a], [b]) => bySlowness(a, b)),
      ([{ verdict }]) => verdict,
    ).values(),
  ]);
  const rest = (isSolved: boolean): Result[] =>
    inTurns(ordered.flatMap((own) => (isSuccess(own[0].verdict) === isSolved ? [own.slice(ROWS_FOR_ALL)] : [])));
  const chosen = [...inTurns(ordered.map((own) => own.slice(0, ROWS_FOR_ALL))), ...rest(false), ...rest(true)].slice(
    0,
    MOST_ROWS,
  );
  const whole = chosen.map(rowOf);
  const isCrowded = fitting(whole, MOST_ROW_BYTES).length < whole.length;
  const brief = (row: PageRow): PageRow => ({ ...row, detail: shortened(row.detail, SHORT_DETAIL) });
  const kept = isCrowded ? fitting(whole.map(brief), MOST_ROW_BYTES) : whole;
  const isCut = kept.some(({ detail }, at) => detail !== whole[at].detail);
  const inOrder = (a: Result, b: Result): number =>
    Number(isSuccess(a.verdict)) - Number(isSuccess(b.verdict)) ||
    a.instance - b.instance ||
    a.variant - b.variant ||
    (a.seed ?? 0) - (b.seed ?? 0);
  const rows = [...kept.keys()].sort((a, b) => inOrder(chosen[a], chosen[b])).map((at) => kept[at]);
  if (rows.length === results.size)
    return { rows, rowsNote: isCut ? "Long reasons are cut; results.csv has them whole." : undefined };
  const what =
    rows.length >= lists.length && !phaseOf
      ? "each solver's slowest with each verdict, then the failures, and then the next slowest"
      : "some with each verdict, but not of every solver";
  return {
    rows,
    rowsNote: `The table holds ${grouped(rows.length)} of ${grouped(results.size)} results: ${what}. results.csv has them all${isCut ? ", and the long reasons whole" : ""}.`,
  };
}

/** One card for what several solvers have in common. Each verdict, solver and kind of reason comes before any comes twice. */
export function chooseFailures(
  folder: string,
  record: RunRecord,
  rowOf: RowMaker,
): Pick<PageData, "failures" | "failuresNote"> {
  type Card = { result: Result; others: number[] };
  const kinds = new Map<Verdict, Map<string, Card[]>>();
  const ofInstance = new Map<string, Card>();
  let [instance, distinct] = [-1, 0];
  record.results.forEachNoted((result) => {
    const {
      verdict,
      variant,
      notes: { detail = "" },
    } = result;
    if (!isFailure(result)) return;
    if (result.instance !== instance) ofInstance.clear();
    instance = result.instance;
    const same = ofInstance.get(verdict + detail);
    if (same) return void same.others.push(variant);
    const card = { result, others: [] };
    ofInstance.set(verdict + detail, card);
    distinct++;
    const own = getOrAdd(kinds, verdict, () => new Map());
    const kind = `${variant} ${detail.slice(0, 60).replace(/"[^"]*"?|\d+/g, "")}`;
    const cards = own.size < MOST_KINDS ? getOrAdd(own, kind, (): Card[] => []) : own.get(kind);
    if (cards && cards.length < MOST_CARDS) cards.push(card);
  });
  const bySolver = (own: Map<string, Card[]>): Card[][] =>
    inTurns([...groupBy(own.values(), ([{ result }]) => result.variant).values()]);
  const cards = inTurns(inTurns([...kinds.values()].map(bySolver))).slice(0, MOST_CARDS);
  const failures = cards.map(({ result, others }): FailureCard => {
    const labels = [...new Set(others)].filter((own) => own !== result.variant).map((own) => record.labelOf(own));
    return {
      ...rowOf(result),
      picture: result.notes?.picture,
      others: labels.slice(0, OTHERS_NAMED),
      otherCount: labels.length,
      command: showCommand(folder, record.nameOf(result), record.variants.length > 1),
    };
  });
  const note = `These are ${cards.length} of ${counted(distinct, "distinct failure")}, with every verdict among them. results.csv has them all.`;
  return { failures, failuresNote: distinct > cards.length ? note : undefined };
}
