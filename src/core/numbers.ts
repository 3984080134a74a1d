// The one reader of numbers, for metrics, scores and best known values. A value is read whole, or not at all.

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** Undefined for anything but a finite decimal number, with or without blanks around it. */
export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && isDecimal(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export interface Quantity {
  value: number;
  /** Empty without one. Each unit of time has one spelling. */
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

const timeUnitOf = (word: string): string | undefined => TIME_UNITS.find((own) => own[2].test(word))?.[0];

const MS_PER = new Map(TIME_UNITS.map(([unit, ms]) => [unit, ms]));

export const isTimeUnit = (word: string): boolean => timeUnitOf(word) !== undefined;

/** Undefined unless the units are the same, or both of time. A stored word that is no unit counts as none. */
export function converted(value: number, from: string, to: string): number | undefined {
  if (from === to || ((from === "" || to === "") && !belongsToNumber(from + to))) return value;
  const factor = (MS_PER.get(from) ?? Number.NaN) / (MS_PER.get(to) ?? Number.NaN);
  // Fifteen digits hide the error of the product.
  return Number.isNaN(factor) ? undefined : Number((value * factor).toPrecision(15));
}

const OTHER_UNIT = /^(%|[x×]|[kmgt]i?b)$/i;
/** A number before one of these is not the value, so it is not read. */
const MULTIPLIER = /^([kKMGTBeE]|[KMG]i|bn|mn|[Mm]io|[Mm]rd)$|^(hundred|thousand|[mb]illion|trillion)s?$/i;

/** Whether the word, after a number and a blank, would belong to that number. */
export const belongsToNumber = (word: string): boolean =>
  isTimeUnit(word) || OTHER_UNIT.test(word) || MULTIPLIER.test(word);

const NUMBER = /^[+-]?(?:\d+(?:\.\d+|\.(?=[eE][+-]?\d))?|\.\d+)(?:[eE][+-]?\d+)?/;
/** Perhaps in brackets. In `12 s=4` the word names the next value. */
const UNIT = /^\s*[([]?([%×]|\p{L}+(?![\p{L}/]))[)\]]?(?!\s*=)/u;
/** A letter that touches the value, or only symbols between it and another number. A list, a remark or an error may follow. */
const GOES_ON = /^[\p{L}\p{N}]|^(?![,;|]\s|\s+(?:[([#±]|\+\/?-))[^\p{L}\p{N}]*\p{N}/u;

/**
 * The number that the text starts with, and its unit where the next word is one. Other words are not read. Undefined
 * where anything follows that may be a part of the value, as in `1,234`, `1 234`, `1.2 k` and `1 min 30 s`.
 */
export function readQuantity(text: string): Quantity | undefined {
  const [written] = NUMBER.exec(text.trim()) ?? [];
  const value = Number(written);
  if (written === undefined || !Number.isFinite(value)) return undefined;
  const after = text.trim().slice(written.length);
  const [taken, word] = UNIT.exec(after) ?? ["", ""];
  const [unit, rest] = belongsToNumber(word) ? [timeUnitOf(word) ?? word, after.slice(taken.length)] : ["", after];
  const hasSecondTime = isTimeUnit(unit) && isTimeUnit(/^(?:,| and) \d+ ?(\p{L}+)/u.exec(rest)?.[1] ?? "");
  return MULTIPLIER.test(unit) || GOES_ON.test(rest) || hasSecondTime ? undefined : { value, unit };
}
