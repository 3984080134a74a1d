// The one rule for choosing rows where a run has more than a table can hold. A table names the lists of rows that a
// reader would miss most, such as the extremes of each column and the failures. Those are taken in turns, so that no list
// crowds out another, and an even sample fills the room that is left.

import { range } from "../../core/lists.ts";

/** How many rows a table keeps at each end of an order. */
const EXTREMES = 48;

/** The first of each list, then the second of each, and so on. */
export function inTurns<T>(lists: T[][]): T[] {
  const items: T[] = [];
  for (let turn = 0, open = lists; open.length > 0; turn++) {
    open = open.filter(({ length }) => length > turn);
    for (const list of open) items.push(list[turn]);
  }
  return items;
}

/** The rows with the lowest values and those with the highest, each from the most extreme. A NaN is neither. */
export function extremes(rows: number[], values: ArrayLike<number>, count = EXTREMES): [number[], number[]] {
  const lowest: number[] = [];
  const highest: number[] = [];
  /** Returns the value that a later row must pass to be kept. */
  const keep = (kept: number[], row: number, sign: number): number => {
    kept.splice(kept.findLastIndex((other) => sign * values[other] <= sign * values[row]) + 1, 0, row);
    if (kept.length > count) kept.pop();
    return kept.length < count ? sign * Number.POSITIVE_INFINITY : values[kept[count - 1]];
  };
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    if (value < low) low = keep(lowest, rows[index], 1);
    if (value > high) high = keep(highest, rows[index], -1);
  }
  return [lowest, highest];
}

const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

/** At most `most` of `all`, from the most important. Any first part of the result is a good sample too. */
export function sampleRows<T>(all: T[], notable: T[][], most: number): T[] {
  // A stride that is prime to the length visits every row, and at the golden ratio any first few are spread evenly.
  let stride = Math.ceil(all.length * 0.618);
  while (greatestDivisor(stride, all.length) > 1) stride++;
  const spread = range(Math.min(all.length, most)).map((step) => all[(step * stride) % all.length]);
  return [...new Set([...inTurns(notable), ...spread])].slice(0, most);
}

/** Puts a sample into the order in which it is shown, and gives each row's importance to its table. */
export function inOrder<T>(sample: T[], compare: (a: T, b: T) => number): { rows: T[]; importance(row: T): number } {
  const places = new Map(sample.map((row, place) => [row, place]));
  return { rows: sample.toSorted(compare), importance: (row) => places.get(row) as number };
}
