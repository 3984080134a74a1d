// Each solver's values on each instance, so that the page can set any two against each other. Of a large run it keeps
// the instances on which each solver gains most over each other, each kind of failure, and an even sample.

import {
  cellOf,
  columnsOf,
  type InstanceCell,
  type InstanceColumn,
  instancesIn,
  SOLVED,
} from "../../../analysis/by-instance.ts";
import { rankedMeasureOf } from "../../../analysis/measures.ts";
import { type Series, summarisedMetrics } from "../../../analysis/series.ts";
import { GAP, TIME } from "../../../core/column-names.ts";
import { range } from "../../../core/lists.ts";
import { type Direction, STANDING_METRICS, VERDICTS } from "../../../core/verdict.ts";
import { counted, grouped, said } from "../../../core/words.ts";
import type { RunRecord } from "../../../record/record.ts";
import type { Ranking } from "../../types.ts";
import type { Duel, Measure } from "../page/data.ts";
import { bytesOf, fitting, inTurns } from "./room.ts";

const MOST_INSTANCES = 2000;
/** For each pair and measure, either way, and for all of them together. */
const [MOST_WIDEST, WIDEST_IN_ALL] = [48, 4500];
const MOST_MEASURES = 8;
const BYTES_OF_A_CELL = 9;
/** Where instances are left out, each pair of solvers needs room for its extremes. */
const MOST_SOLVERS_IN_SAMPLE = 16;

/** On how many instances the first has the lower value, and on which by the largest shares. */
function compareValues(
  a: InstanceColumn,
  b: InstanceColumn,
  measure: number,
  depth: number,
): { lower: number; widest: number[] } {
  const [own, other] = [a.values[measure], b.values[measure]];
  const widest: { at: number; gap: number }[] = [];
  let [lower, least] = [0, Number.NEGATIVE_INFINITY];
  for (let at = 0; at < own.length; at++) {
    if (a.outcomes[at] !== SOLVED || b.outcomes[at] !== SOLVED) continue;
    if (own[at] < other[at]) lower++;
    const gap = (other[at] - own[at]) / (Math.abs(other[at]) + Math.abs(own[at]));
    if (!(gap > least)) continue;
    widest.splice(widest.findLastIndex((wider) => wider.gap >= gap) + 1, 0, { at, gap });
    if (widest.length > depth) least = widest.splice(depth)[0].gap;
  }
  return { lower, widest: widest.map(({ at }) => at) };
}

/** How many instances only the first solved, and one of them for each verdict of the second. */
function compareOutcomes(a: InstanceColumn, b: InstanceColumn): { count: number; examples: number[] } {
  const examples: number[] = [];
  let count = 0;
  for (let at = 0; at < a.outcomes.length; at++) {
    if (a.outcomes[at] !== SOLVED || b.outcomes[at] <= 0) continue;
    examples[b.outcomes[at]] ??= at;
    count++;
  }
  return { count, examples: examples.flat() };
}

function directionOf(name: string, objective: Ranking["objective"] | undefined): Direction | undefined {
  if (name === objective?.name) return objective.direction;
  return [TIME, GAP, ...STANDING_METRICS].includes(name) ? "min" : undefined;
}

/** `ranked` are one problem's solvers, the best first. */
export function duelOf(
  record: RunRecord,
  ranked: Series[],
  objective: Ranking["objective"] | undefined,
  bytes: number,
): Duel | undefined {
  if (ranked.length < 2) return undefined;
  const measured = STANDING_METRICS.filter((name) => record.results.metricNames.has(name));
  const known = [...new Set([rankedMeasureOf(record).name, TIME, ...summarisedMetrics(record), ...measured])];
  const names = known.slice(0, MOST_MEASURES);
  const fitsWhole =
    record.instanceCount <= MOST_INSTANCES &&
    record.instanceCount * ranked.length * names.length * BYTES_OF_A_CELL < bytes / 2;
  const series = fitsWhole ? ranked : ranked.slice(0, MOST_SOLVERS_IN_SAMPLE);
  const columns = columnsOf(record, series, names);
  const forPairs = <T>(compare: (a: InstanceColumn, b: InstanceColumn) => T, none: T): T[][] =>
    columns.map((a) => columns.map((b) => (a === b ? none : compare(a, b))));
  const outcomes = forPairs(compareOutcomes, { count: 0, examples: [] });
  const lists = names.length * series.length * (series.length - 1);
  const depth = fitsWhole ? 1 : Math.max(Math.min(Math.floor(WIDEST_IN_ALL / lists), MOST_WIDEST), 1);
  const values = names.map((_, measure) =>
    forPairs((a, b) => compareValues(a, b, measure, depth), { lower: 0, widest: [] }),
  );

  const all = instancesIn(columns);
  const failures = columns.flatMap((column) => VERDICTS.map((_, verdict) => column.outcomes.indexOf(1 + verdict)));
  const notable = [
    ...outcomes.flat().flatMap(({ examples }) => examples),
    ...failures,
    ...inTurns(values.flat(2).map(({ widest }) => widest)),
  ];
  const cellsOf = (at: number): InstanceCell[][] =>
    names.map((name, measure) =>
      columns.map((column) => {
        const cell = cellOf(column, at, measure);
        if (typeof cell !== "number") return cell;
        return Number.isInteger(cell) ? cell : Number(cell.toPrecision(name === TIME ? 6 : 15));
      }),
    );
  const sizeOf = (at: number): number => bytesOf([record.instances[at], cellsOf(at)]);
  const needed = new Set(notable.filter((at) => at >= 0));
  // A stride that is prime to their number visits all instances, and any first few are spread evenly.
  let stride = Math.ceil(all.length * 0.618);
  while (greatestDivisor(stride, all.length) > 1) stride++;
  const spread = range(Math.min(all.length, MOST_INSTANCES)).map((step) => all[(step * stride) % all.length]);
  const wanted = [...new Set([...needed, ...spread])].slice(
    0,
    Math.max(MOST_INSTANCES, needed.size + MOST_INSTANCES / 4),
  );
  const kept = fitting(wanted, bytes, sizeOf).sort((a, b) => a - b);
  const cells = kept.map(cellsOf);
  const choice =
    kept.length < needed.size
      ? "only some of the widest gaps and failures"
      : `each pair's ${counted(depth, "widest gap")} either way, each kind of failure, and an even sample`;
  const notes = said(
    record.plan.seeds !== undefined &&
      "A value is the mean over the seeds, and one failed seed leaves the instance unsolved.",
    kept.length < all.length &&
      `Of ${grouped(all.length)} instances, ${grouped(kept.length)} are shown: ${choice}. The counts cover them all.`,
    series.length < ranked.length && `Only the first ${series.length} solvers of the ranking can be chosen.`,
    names.length < known.length && `Only the first ${names.length} measures can be chosen.`,
  );
  return {
    solvers: series.map(({ solver }) => solver),
    instances: kept.map((at) => record.instances[at]),
    measures: names.map(
      (name, measure): Measure => ({
        name,
        direction: directionOf(name, objective),
        cells: columns.map((_, solver) => cells.map((own) => own[measure][solver])),
        lower: values[measure].map((own) => own.map(({ lower }) => lower)),
      }),
    ),
    onlySolved: outcomes.map((own) => own.map(({ count }) => count)),
    total: all.length,
    note: notes.join(" ") || undefined,
  };
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}
