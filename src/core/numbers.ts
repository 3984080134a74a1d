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
  /** It was written with more digits than a double holds. */
  isRounded: boolean;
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

/** Undefined unless the units are the same, or both of time. `12 nodes` and a bare `15` are taken to count the same. */
export function converted(value: number, from: string, to: string): number | undefined {
  if (from === to || ((from === "" || to === "") && !belongsToNumber(from + to))) return value;
  const factor = (MS_PER.get(from) ?? Number.NaN) / (MS_PER.get(to) ?? Number.NaN);
  // Fifteen digits hide the error of the product.
  return Number.isNaN(factor) ? undefined : Number((value * factor).toPrecision(15));
}

/** Only these may touch the number: in `1F` or `12ab` the letters may be digits. */
const OTHER_UNIT = /^(%|[x×]|[kmgt]i?b)$/i;
const MULTIPLIER = /^([kKMGTBeE]|[KMG]i|bn|mn|[Mm]io|[Mm]rd)$|^(hundred|thousand|[mb]illion|trillion)s?$/i;
/** These go on with the sentence or remark on the value, and are no units. */
const PROSE = /^(after|and|at|by|for|from|in|is|of|on|out|over|using|vs|was|with)$/i;
const REMARK =
  /^((sub)?optimal|optimum|(in)?feasible|(in)?valid|(un)?sat|(un)?prove[dn]|best|ok|done|found|final|new|improved|accepted|timeout|exact)$/i;

/** Whether the word, after a number and a blank, would belong to that number. */
export const belongsToNumber = (word: string): boolean =>
  isTimeUnit(word) || OTHER_UNIT.test(word) || MULTIPLIER.test(word);

const NUMBER_AND_WORD =
  /^([+-]?(?:\d+(?:\.\d+|\.(?=[eE][+-]?\d))?|\.\d+)(?:[eE][+-]?\d+)?)(\s*)([%×]|\p{L}[\p{L}/]*)?(.*)$/su;
/** What may follow a value. */
const ENDINGS = [
  /^[.,;:)]?\s*$/,
  // The end of a clause. Without a blank, a comma may be inside a number.
  /^\s*(?:[,;|]\s+|[,;|][^\d.+-])|^[.:]\s+\D/,
  // Words, a remark in brackets or an error.
  /^\s+(?:[([#\p{L}±]|\+\/?-)/u,
  // Symbols that lead to no other number, as the * of `12 * 3` does.
  /^\s+[^\s\p{N}\p{L}.,]+\s*(?:\p{L}|$)/u,
];
const NEXT_NAME = /^\s+\p{L}[\w.-]*\s*(?:=|:\s*[\d+-])/u;
const UNIT_IN_BRACKETS = /(?<=^[^\s([]+)\s*[([](\p{L}+|%)[)\]]/u;

const digitsOf = (written: string): string => written.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

function isRounded(written: string, value: number): boolean {
  const digits = digitsOf(written);
  const forms = () => [`${value}`, value.toExponential(Math.min(digits.length - 1, 100))];
  return digits !== "" && !forms().some((form) => digitsOf(form) === digits);
}

/**
 * The number that the text starts with, and the word after it as its unit. Undefined where anything follows that may be
 * a part of the value, as in `1,234`, `1 234`, `1.2 k` and `1 min 30 s`.
 */
export function readQuantity(text: string): Quantity | undefined {
  const plain = text.trim().replace(UNIT_IN_BRACKETS, (whole, word) => (belongsToNumber(word) ? ` ${word}` : whole));
  const [, written, gap, word = "", rest] = NUMBER_AND_WORD.exec(plain) ?? [];
  const value = Number(written);
  if (!Number.isFinite(value)) return undefined;
  const isProse = gap !== "" && (PROSE.test(word) || REMARK.test(word) || NEXT_NAME.test(gap + word + rest));
  const unit = isProse ? "" : (timeUnitOf(word) ?? word);
  if (MULTIPLIER.test(unit) || (gap === "" && unit !== "" && !belongsToNumber(unit))) return undefined;
  const following = word === "" ? gap + rest : rest;
  // In `12 steps 4` the word names the next value, and in `1 min 30` it does not.
  const namesNext = gap !== "" && unit.length > 2 && !belongsToNumber(unit) && /^\s+[\d+-]/.test(rest);
  if (!isProse && !namesNext && !ENDINGS.some((ending) => ending.test(following))) return undefined;
  if (isTimeUnit(unit) && isTimeUnit(/^(?:,| and) \d+ ?(\p{L}+)/u.exec(rest)?.[1] ?? "")) return undefined;
  // One node and two nodes have one unit.
  return { value, unit: namesNext ? "" : unit.replace(/(?<=^[a-z]{3,})s$/, ""), isRounded: isRounded(written, value) };
}
