// The one reader of numbers, for metrics, scores and best known values. A value is read whole, or not at all.

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** Reads a finite decimal number, which may have blanks around it. Returns undefined for any other text. */
export function parseDecimal(text: string | undefined): number | undefined {
  return text !== undefined && isDecimal(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

interface Quantity {
  value: number;
  /** The unit is empty if the number has none. A unit of time is given in its standard spelling. */
  unit: string;
}

const TIME_UNITS: [unit: string, ms: number, spellings: RegExp][] = [
  ["ns", 1e-6, /^(ns|nsecs?|nanos(econds?)?)$/i],
  ["µs", 1e-3, /^([uµμ]s|[uµμ]secs?|micros(econds?)?)$/i],
  ["ms", 1, /^(ms|msecs?|millis(econds?)?)$/i],
  ["s", 1000, /^(s|secs?|seconds?)$/i],
  ["min", 60_000, /^(mins?|minutes?)$/i],
  ["h", 3_600_000, /^(h|hrs?|hours?)$/i],
];

const standardTimeUnit = (word: string): string | undefined =>
  TIME_UNITS.find(([, , spellings]) => spellings.test(word))?.[0];

const MS_PER = new Map(TIME_UNITS.map(([unit, ms]) => [unit, ms]));

export const isTimeUnit = (word: string): boolean => standardTimeUnit(word) !== undefined;

/**
 * Converts a value to another unit. Returns undefined unless the units are the same, or both are units of time. A
 * stored word that is not a unit counts as no unit.
 */
export function convertUnit(value: number, from: string, to: string): number | undefined {
  if (from === to || ((from === "" || to === "") && !belongsToNumber(from + to))) return value;
  const factor = (MS_PER.get(from) ?? Number.NaN) / (MS_PER.get(to) ?? Number.NaN);
  // Fifteen digits hide the error of the product.
  return Number.isNaN(factor) ? undefined : Number((value * factor).toPrecision(15));
}

const OTHER_UNIT = /^(%|[x×]|[kmgt]i?b)$/i;
/** A number before a multiplier such as `k` or `million` is not the whole value, so it is not read. */
const MULTIPLIER = /^([kKMGTBeE]|[KMG]i|bn|mn|[Mm]io|[Mm]rd)$|^(hundred|thousand|[mb]illion|trillion)s?$/i;

/** Whether the word, after a number and a blank, would belong to that number. */
export const belongsToNumber = (word: string): boolean =>
  isTimeUnit(word) || OTHER_UNIT.test(word) || MULTIPLIER.test(word);

const NUMBER = /^[+-]?(?:\d+(?:\.\d+|\.(?=[eE][+-]?\d))?|\.\d+)(?:[eE][+-]?\d+)?/;
/** Matches a word that may be a unit, perhaps in brackets. In `12 s=4` the word instead names the next value. */
const UNIT = /^\s*[([]?([%×]|\p{L}+(?![\p{L}/]))[)\]]?(?!\s*=)/u;
/**
 * Matches text that may continue a value: a letter or digit that touches it, or only symbols up to another number.
 * The next item of a list, a remark in brackets or after `#`, and a `±` error do not continue it.
 */
const CONTINUATION = /^[\p{L}\p{N}]|^(?![,;|]\s|\s+(?:[([#±]|\+\/?-))[^\p{L}\p{N}]*\p{N}/u;

/**
 * Reads the number that the text starts with, and its unit if the next word is one. Other words are ignored. Returns
 * undefined if anything follows that may be part of the value, as in `1,234`, `1 234`, `1.2 k` and `1 min 30 s`.
 */
export function readQuantity(text: string): Quantity | undefined {
  const [written] = NUMBER.exec(text.trim()) ?? [];
  const value = Number(written);
  if (written === undefined || !Number.isFinite(value)) return undefined;
  const after = text.trim().slice(written.length);
  const [taken, word] = UNIT.exec(after) ?? ["", ""];
  const [unit, rest] = belongsToNumber(word)
    ? [standardTimeUnit(word) ?? word, after.slice(taken.length)]
    : ["", after];
  const hasSecondTime = isTimeUnit(unit) && isTimeUnit(/^(?:,| and) \d+ ?(\p{L}+)/u.exec(rest)?.[1] ?? "");
  return MULTIPLIER.test(unit) || CONTINUATION.test(rest) || hasSecondTime ? undefined : { value, unit };
}
