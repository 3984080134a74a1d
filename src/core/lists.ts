export function range(length: number): number[] {
  const numbers: number[] = [];
  for (let i = 0; i < length; i++) numbers.push(i);
  return numbers;
}

/** The index of the lowest set bit, which is the first member of a bit set. */
export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) getOrAdd(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

function* slices<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Yields the halves of a list, then its quarters, and so on down to single items. */
export function* everFinerSlices<T>(items: readonly T[]): Generator<T[]> {
  for (let size = Math.ceil(items.length / 2); size > 1; size = Math.ceil(size / 2)) yield* slices(items, size);
  yield* slices(items, 1);
}

/** Picks at most `most` indexes of a list, evenly spaced from the first to the last. */
export function evenlySpacedIndexes(length: number, most: number): number[] {
  const count = Math.min(length, most);
  return range(count).map((step) => Math.round((step * (length - 1)) / Math.max(count - 1, 1)));
}

export function without<T>(items: T[], unwanted: Iterable<T>): T[] {
  const excluded = new Set(unwanted);
  return items.filter((item) => !excluded.has(item));
}
