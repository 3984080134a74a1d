const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const SLASH = 0x2f;

function digitsEnd(text: string, from: number): number {
  let end = from;
  while (end < text.length && isDigit(text.charCodeAt(end))) end++;
  return end;
}

/** "2" before "10", and a folder's files together. Several times faster than Intl.Collator, and the same anywhere. */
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

/** Sorts names that come in plain order. Putting the shorter first leaves little to do for the slower comparison. */
export function sortNaturally(names: string[]): string[] {
  const byLength: string[][] = [];
  for (const name of names) {
    byLength[name.length] ??= [];
    byLength[name.length].push(name);
  }
  return ([] as string[]).concat(...byLength.filter(Boolean)).sort(naturalOrder);
}
