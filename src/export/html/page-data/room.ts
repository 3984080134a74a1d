// The page stays under 5 MB, so each part has a share of that.

/** Safe inside a script element. */
export function embeddedJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

export const bytesOf = (value: unknown): number => Buffer.byteLength(embeddedJson(value));

/** The first items that fit. */
export function fitting<T>(items: T[], bytes: number, sizeOf: (item: T) => number = bytesOf): T[] {
  // Mostly all do, which one look at the whole shows.
  if (sizeOf === bytesOf && bytesOf(items) <= bytes) return items;
  let used = 0;
  const end = items.findIndex((item) => {
    used += sizeOf(item);
    return used > bytes;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** The first of each list, then the second of each, and so on. */
export function inTurns<T>(lists: T[][]): T[] {
  const items: T[] = [];
  for (let turn = 0, open = lists; open.length > 0; turn++) {
    open = open.filter(({ length }) => length > turn);
    if (open.length === 1) return items.concat(open[0].slice(turn));
    for (const list of open) items.push(list[turn]);
  }
  return items;
}

/** Enough for a time, and short in JSON. */
export const rounded = (value: number): number => Number(value.toPrecision(4));
