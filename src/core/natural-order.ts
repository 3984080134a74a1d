const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const SLASH = 0x2f;

function digitsEnd(text: string, from: number): number {
  let end = from;
  while (end < text.length && isDigit(text.charCodeAt(end))) end++;
  return end;
}

/**
 * Compares names so that "2" comes before "10" and a folder's files stay together. It is several times faster than
 * Intl.Collator, and gives the same order on every machine.
 */
export function naturalOrder(a: string, b: string): number {
  // Names in one folder share long beginnings.
  let i = 0;
  while (i < a.length && i < b.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  while (i > 0 && isDigit(a.charCodeAt(i - 1))) i--;
  let j = i;
  while (i < a.length && j < b.length) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(j);
    if (isDigit(x) && isDigit(y)) {
      const endA = digitsEnd(a, i);
      const endB = digitsEnd(b, j);
      while (i < endA && a.charCodeAt(i) === 0x30) i++;
      while (j < endB && b.charCodeAt(j) === 0x30) j++;
      if (endA - i !== endB - j) return endA - i - (endB - j);
      for (; i < endA; i++, j++) if (a.charCodeAt(i) !== b.charCodeAt(j)) return a.charCodeAt(i) - b.charCodeAt(j);
    } else if (x !== y) {
      return x === SLASH ? -1 : y === SLASH ? 1 : x - y;
    } else {
      i++;
      j++;
    }
  }
  return a.length - i - (b.length - j) || (a < b ? -1 : a > b ? 1 : 0);
}

/** Whether the names differ only in one number without leading zeros, as those in a folder of instances mostly do. */
function areNumbered(names: string[]): boolean {
  const [first, last] = [names[0], names[names.length - 1]];
  let start = 0;
  while (start < first.length && first[start] === last[start]) start++;
  while (start > 0 && isDigit(first.charCodeAt(start - 1))) start--;
  const [before, after] = [first.slice(0, start), first.slice(digitsEnd(first, start))].map((text) =>
    text.replace(/[^\w]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  const pattern = new RegExp(`^${before}(?:[1-9]\\d*|0)${after}$`);
  return names.every(pattern.test, pattern);
}

/**
 * Sorts by `naturalOrder`, fastest for names that arrive in plain order. Numbered names are in natural order once they
 * are sorted plainly and then by length, so they need no call of the slower comparison.
 */
export function sortNaturally(names: string[]): string[] {
  if (names.length < 100) return names.toSorted(naturalOrder);
  const plain = names.toSorted();
  const lengths = [...new Set(plain.map(({ length }) => length))].sort((a, b) => a - b);
  const shortestFirst = ([] as string[]).concat(
    ...lengths.map((length) => plain.filter((name) => name.length === length)),
  );
  return areNumbered(plain) ? shortestFirst : shortestFirst.sort(naturalOrder);
}
