// The kinds of value that options take: how each is read from a flag or a batch file, and written as a flag again.
import { SolvepoolError } from "./errors.ts";
import { parseDuration, parseSize } from "./units.ts";
import { quoted } from "./words.ts";

export interface ValueType<T> {
  /** Its form in a batch file. */
  json: "string" | "integer" | "boolean" | "strings";
  /** `before` is what earlier uses of the flag gave. */
  parse(text: string, before?: T): T;
  /** The words that give the value again. */
  words(flag: string, value: T): string[];
}

function scalar<T>(json: "string" | "integer", parse: (text: string) => T, unit = ""): ValueType<T> {
  return { json, parse, words: (flag, value) => [flag, `${value}${unit}`] };
}

function parseInteger(text: string): number {
  if (/^\s*-?\d+\s*$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new SolvepoolError(`${quoted(text)} is not an integer`);
}

function parseCount(text: string): number {
  if (parseInteger(text) >= 1) return Number(text);
  throw new SolvepoolError(`${quoted(text)} is less than 1`);
}

function parsePercent(text: string): number {
  if (/^\d+(\.\d+)?%$/.test(text)) return Number.parseFloat(text);
  throw new SolvepoolError(`${quoted(text)} is not a percentage, such as 10%`);
}

export const TEXT = scalar("string", (text) => text);
export const INTEGER = scalar("integer", parseInteger);
export const COUNT = scalar("integer", parseCount);
export const DURATION = scalar("string", parseDuration, "ms");
export const SIZE = scalar("string", parseSize, "B");
export const PERCENT = scalar("string", parsePercent, "%");

/** A flag without an operand, which sets its option to `setting`. */
export function switchTo(setting: boolean): ValueType<boolean> {
  return { json: "boolean", parse: () => setting, words: (flag, value) => (value === setting ? [flag] : []) };
}

/** Each use of the flag adds to the list: one item, or several where there is a separator. */
export function listOf<T>(item: ValueType<T>, separator?: string): ValueType<T[]> {
  const split = (text: string): string[] => (separator ? text.split(separator).map((part) => part.trim()) : [text]);
  return {
    json: "strings",
    parse: (text, before = []) => [...before, ...split(text).map((part) => item.parse(part))],
    words: (flag, values) => values.flatMap((value) => item.words(flag, value)),
  };
}
