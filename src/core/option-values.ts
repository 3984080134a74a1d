// The kinds of value that options take: how each is read from a flag or a batch file, and written as a flag again.

import { attempt, errorMessage, SolvepoolError } from "./errors.ts";
import { parseDecimal } from "./numbers.ts";
import { requireNoSecret } from "./secrets.ts";
import { GIB, parseDuration, parseSize } from "./units.ts";
import { formatSetting, quoted } from "./words.ts";

export interface ValueType<T> {
  /** The value's form in a batch file. */
  json: "string" | "integer" | "number" | "boolean" | "strings" | "integers" | "texts" | "setting" | "object";
  /** Reads a flag's operand. `before` is what earlier uses of the flag gave. */
  parse(text: string, before?: T): T;
  /** Writes the value as the words of a command line that `parse` reads back. */
  words(flag: string, value: T): string[];
}

function scalar<T>(json: "string" | "integer" | "number", parse: (text: string) => T, unit = ""): ValueType<T> {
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

/** Reads a percentage, which is `"10%"` in a flag and may be a plain 10 in the library. */
export const parsePercent = (value: string | number): number => Number.parseFloat(`${value}`);

/** Narrows a type to the values that `isAllowed` accepts. `complaint` follows a refused value in the error. */
function restricted<T>(type: ValueType<T>, isAllowed: (value: T) => boolean, complaint: string): ValueType<T> {
  return {
    ...type,
    parse(text) {
      const value = type.parse(text);
      if (isAllowed(value)) return value;
      throw new SolvepoolError(`${quoted(text)} ${complaint}`);
    },
  };
}

export function isFileName(text: string): boolean {
  return /^(?!\.\.?$)[^/\0]+$/.test(text) && Buffer.byteLength(text) <= 255;
}

export const TEXT = scalar("string", (text) => text);
export const COMMAND = scalar("string", (text) => {
  requireNoSecret(text);
  return text;
});
export const INTEGER = scalar("integer", parseInteger);
export const COUNT = scalar("integer", parseCount);
export const DURATION = scalar("string", parseDuration, "ms");
export const SIZE = scalar("string", parseSize, "B");
export const PERCENT: ValueType<string | number> = {
  json: "string",
  parse(text) {
    if (/^\d+(\.\d+)?%$/.test(text)) return text;
    throw new SolvepoolError(`${quoted(text)} is not a percentage, such as 10%`);
  },
  words: (flag, value) => [flag, typeof value === "number" ? `${value}%` : value],
};
export const TOLERANCE = scalar("number", (text) => {
  const tolerance = parseDecimal(text) ?? -1;
  if (tolerance >= 0) return tolerance;
  throw new SolvepoolError(`${quoted(text)} is not a number from 0 up, such as 1e-6`);
});
export const INVALID_SCORE = scalar<number | "none">("number", (text) => {
  const value = text === "none" ? text : parseDecimal(text);
  if (value !== undefined) return value;
  throw new SolvepoolError(`${quoted(text)} is neither a number nor none`);
});

export const ANSWER_PATTERN = restricted(
  TEXT,
  (text) => /\{(stem|name)}/.test(text) && !/\{(?!(dir|stem|name)})/.test(text),
  "must have {stem} or {name}, and may have {dir}, as in '{dir}/{stem}.res'",
);

export const MEASURE = restricted(
  TEXT,
  (text) => text === "time" || text === "instructions",
  "is neither time nor instructions",
) as ValueType<"time" | "instructions">;

/** A table's column, by its heading or by its number from 1. */
export const COLUMN = scalar<string | number>("number", (text) => text);

/** Results hold a seed in 32 bits, and many solvers read theirs into an `int`. */
const LARGEST_SEED = 2 ** 31 - 1;
const SEED_RANGE = /^\s*(\d+)\.\.(\d+)\s*$/;

/** Reads `--seeds`: a count of seeds from 1, or a range such as `101..110`. */
export function parseSeedRange(seeds: number | string): { first: number; count: number } {
  const [, first = 1, last = parseCount(`${seeds}`)] = SEED_RANGE.exec(`${seeds}`)?.map(Number) ?? [];
  if (first <= last && last <= LARGEST_SEED) return { first, count: last - first + 1 };
  throw new SolvepoolError(`${quoted(`${seeds}`)} must be ascending, and end at ${LARGEST_SEED} at most`);
}

export const SEEDS = scalar<number | string>("number", (text) => {
  if (text.includes("..") && !SEED_RANGE.test(text))
    throw new SolvepoolError(`${quoted(text)} is not a range of seeds from 0 up, such as 101..110`);
  const { first, count } = parseSeedRange(text);
  return first === 1 ? count : text.trim();
});

/** Reads `--shard`: the K-th of N parts, as in `3/16`. */
export function parseShard(text: string): { index: number; count: number } {
  const [, index, count] = /^\s*(-?\d{1,9})\/(\d{1,9})\s*$/.exec(text)?.map(Number) ?? [];
  if (index === undefined || count < 1) throw new SolvepoolError(`${quoted(text)} is not a shard, such as 3/16`);
  if (index >= 1 && index <= count) return { index, count };
  throw new SolvepoolError(`${quoted(text)} is outside its range, which is 1/${count} to ${count}/${count}`);
}

export const SHARD = scalar("string", (text) => Object.values(parseShard(text)).join("/"));

/** The smallest budget that can compare two settings on two instances. */
const FEWEST_TASKS = 4;
const SHORTEST_SEARCH_MS = 100;

export type Budget = { tasks: number; ms?: undefined } | { ms: number; tasks?: undefined };

/** Reads `--budget`: a count of tasks, or a time with its unit. */
export function parseBudget(given: number | string): Budget {
  const text = `${given}`;
  const ms = attempt(() => parseDuration(text));
  const tasks = attempt(() => parseInteger(text));
  if (ms !== undefined && ms >= SHORTEST_SEARCH_MS) return { ms };
  if (tasks !== undefined && tasks >= FEWEST_TASKS) return { tasks };
  throw new SolvepoolError(
    (ms ?? tasks) === undefined
      ? `${quoted(text)} is neither a number of tasks nor a duration, such as 1000 or 10min`
      : `${quoted(text)} is too small to compare two settings; it takes at least ${FEWEST_TASKS} tasks or ${SHORTEST_SEARCH_MS}ms`,
  );
}

export const BUDGET = scalar<number | string>("number", (text) => parseBudget(text).tasks ?? text.trim());

export const EXIT_CODE = restricted(
  INTEGER,
  (code) => code >= 0 && code <= 255,
  "is not an exit code: those go from 0 to 255",
);
export const FILE_NAME = restricted(TEXT, isFileName, "must be a file's name, with no folder");
export const INPUT_SIZE = restricted(
  SIZE,
  (bytes) => bytes <= 2 * GIB,
  "is over 2GB, the most that an instance can have",
);

/** A regular expression with at least one group. The first group that takes part in a match gives the value. */
export const PATTERN = scalar("string", (text) => {
  let groups: number;
  try {
    // The empty alternative always matches, and so shows how many groups there are.
    groups = (new RegExp(`${new RegExp(text).source}|`).exec("")?.length ?? 0) - 1;
  } catch (error) {
    throw new SolvepoolError(
      `${quoted(text)} is not a valid regular expression: ${errorMessage(error).split(": ").at(-1)}`,
    );
  }
  if (groups > 0) return text;
  throw new SolvepoolError(`${quoted(text)} has no group; put the part that is wanted in parentheses`);
});

function splitNamed(text: string): [name: string, value: string | undefined] {
  const [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
  if (/^[A-Za-z][\w.-]{0,59}$/.test(name)) return [name, value];
  throw new SolvepoolError(`${quoted(name)} is not a valid name: it takes a letter, then letters, digits, _, . or -`);
}

/** An option that is one text, or a list of texts where its flag is repeated. `check` throws for a bad text. */
function oneOrMore(check: (text: string) => unknown): ValueType<string | string[]> {
  return {
    json: "texts",
    parse(text, before) {
      check(text);
      return before === undefined ? text : [before, text].flat();
    },
    words: (flag, texts) => [texts].flat().flatMap((text) => [flag, text]),
  };
}

/** One regular expression, or several of which the first that matches counts. */
export const PATTERNS = oneOrMore(PATTERN.parse);

/** A feature of `--feature`. One without a pattern is among the first numbers of the instance. */
export interface FeatureSpec {
  name: string;
  pattern?: string;
}

export function parseFeatures(text: string): FeatureSpec[] {
  if (text.includes("=")) {
    const [name, pattern = ""] = splitNamed(text);
    return [{ name, pattern: PATTERN.parse(pattern) }];
  }
  const names = text.trim().split(/[\s,]+/);
  return names.map((name) => ({ name: splitNamed(name)[0] }));
}

export const FEATURES = oneOrMore(parseFeatures);

/** A breakdown of `--by`: by a feature's values, or in that many ranges. */
export interface BreakdownSpec {
  feature: string;
  ranges?: number;
}

export function parseBreakdown(text: string): BreakdownSpec {
  const [, feature, ranges] = /^(.*?)(?::(-?\d+))?$/s.exec(text.trim()) ?? [];
  return { feature, ranges: ranges === undefined ? undefined : parseCount(ranges) };
}

export const BREAKDOWNS = oneOrMore(parseBreakdown);

/** Each metric's regular expression, or several. `true` or an empty text reads the number from a line `NAME = 12`. */
export type MetricPatterns = Record<string, string | true | (string | true)[]>;

export const METRICS: ValueType<MetricPatterns> = {
  json: "object",
  parse(text, before = {}) {
    const [name, source] = splitNamed(text);
    const pattern: string | true = source ? PATTERN.parse(source) : true;
    return { ...before, [name]: Object.hasOwn(before, name) ? [...[before[name]].flat(), pattern] : pattern };
  },
  words: (flag, metrics) =>
    Object.entries(metrics).flatMap(([name, given]) => {
      const patterns = [given].flat();
      if (patterns.length > 0 && patterns.every((pattern) => pattern === true || typeof pattern === "string"))
        return patterns.flatMap((pattern) => [flag, pattern === true ? name : `${name}=${pattern}`]);
      throw new SolvepoolError(`${name} must be a regular expression as text, a list of those, or true`);
    }),
};

type ParameterValue = string | number | boolean;

/** Each parameter's values: a list, or one text with commas between them, in which `\,` is a comma within a value. */
export type ParameterValues = Record<string, ParameterValue[] | ParameterValue>;

function splitValues(given: ParameterValues[string]): ParameterValue[] {
  if (Array.isArray(given)) return given;
  return typeof given === "string"
    ? given.split(/(?<!\\),/).map((part) => part.trim().replaceAll("\\,", ","))
    : [given];
}

/** Returns a parameter's values as texts, without repeats. */
export function parseParameterValues(name: string, given: ParameterValues[string]): string[] {
  const values = splitValues(given);
  if (values.length === 0 || given === "")
    throw new SolvepoolError(`${name} has no values; give them as in ${name}=1,2`);
  if (values.every((value) => /^(string|number|boolean)$/.test(typeof value) && !`${value}`.includes("\0"))) {
    return [...new Set(values.map(String))];
  }
  throw new SolvepoolError(`the values of ${name} must be numbers or text, with no zero byte`);
}

export const PARAMETERS: ValueType<ParameterValues> = {
  json: "object",
  parse(text, before = {}) {
    requireNoSecret(text);
    const [name, values = ""] = splitNamed(text);
    const earlier = Object.hasOwn(before, name) ? parseParameterValues(name, before[name]) : [];
    return { ...before, [name]: [...earlier, ...parseParameterValues(name, values)] };
  },
  words: (flag, parameters) =>
    Object.entries(parameters).flatMap(([name, values]) => {
      const escaped = parseParameterValues(name, values).map((value) => value.replaceAll(",", "\\,"));
      // A lone empty value is written as a comma, since `name=` would have no values.
      return [flag, `${name}=${escaped.join(",") || ","}`];
    }),
};

/** Captures a range's two ends and a suffix such as `:log`. Some malformed ranges match too, so they can be refused. */
export const RANGE = /^([+-]?[\d.][\d.eE+-]*?)?\s*\.\.\s*([+-]?[\d.][\d.eE+-]*)?(:.*)?$/;

export const looksLikeRange = (text: string): boolean => RANGE.test(text) && /\d/.test(text);

/** A setting is words such as `hot=1`, quoted as in a shell. Batch files and the library may give an object. */
export const SETTING: ValueType<string | Record<string, ParameterValue>> = {
  json: "setting",
  parse: (text, before) => (typeof before === "string" ? `${before} ${text}` : text),
  words: (flag, setting) => [flag, typeof setting === "string" ? setting : formatSetting(setting)],
};

/** A flag without an operand, which sets its option to `setting`. */
export function switchTo(setting: boolean): ValueType<boolean> {
  return { json: "boolean", parse: () => setting, words: (flag, value) => (value === setting ? [flag] : []) };
}

/** Each use of the flag adds to the list: one item, or several where there is a separator. */
export function listOf<T>(item: ValueType<T>, separator?: string): ValueType<T[]> {
  const split = (text: string): string[] => (separator ? text.split(separator).map((part) => part.trim()) : [text]);
  return {
    json: item.json === "integer" ? "integers" : "strings",
    parse: (text, before = []) => [...before, ...split(text).map((part) => item.parse(part))],
    words: (flag, values) => values.flatMap((value) => item.words(flag, value)),
  };
}
