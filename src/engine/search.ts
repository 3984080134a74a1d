// Searches bytes with a user's regular expression, a window at a time, so that time and memory stay in proportion.
import { stripVTControlCharacters } from "node:util";
import { createContext, Script } from "node:vm";
import { asBuffer } from "../core/bytes.ts";
import { codeOf, SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { MIB } from "../core/units.ts";
import { quoted } from "../core/words.ts";

const WINDOW_BYTES = MIB;
/** A longer match may be missed. */
const MARGIN_BYTES = 64 * 1024;
const PATIENCE_MS = 5000;

/** The expression backtracks without end. */
export class SearchTooSlow extends SolvepoolError {}

const compiled = new Map<string, RegExp>();
let guard: { script: Script; context: { work?: () => unknown } } | undefined;

/** Only a script's time limit can stop a regular expression. */
export function withPatience<T>(pattern: string, work: () => T): T {
  guard ??= { script: new Script("work()"), context: createContext({}) };
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: PATIENCE_MS });
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && !(error instanceof RangeError)) throw error;
    throw new SearchTooSlow(
      `the regular expression ${quoted(pattern)} takes too long; start it with fixed text, and nest no + or *`,
    );
  } finally {
    guard.context.work = undefined;
  }
}

/** The start of the UTF-8 character that `offset` is in. */
function characterAt(bytes: Buffer, offset: number): number {
  let at = Math.min(Math.max(offset, 0), bytes.length);
  for (let back = 0; back < 3 && at > 0 && (bytes[at] & 0xc0) === 0x80; back++) at--;
  return at;
}

export interface Match {
  /** What the first group that took part holds. */
  text: string;
  line: string;
  /** What stands next to it, on each side where the expression says nothing of that. */
  before: string;
  after: string;
  /** The expression itself takes a comma beside the group, which is then no part of a number. */
  hasComma?: boolean;
}

const LONGEST_QUOTED = 200;
const ESCAPE = 0x1b;

function matchOf({ input, indices }: RegExpExecArray, group: number): Match {
  const [[first, last], [start, end]] = [0, group].map((at) => indices?.[at] as [number, number]);
  const head = /.*$/.exec(input.slice(Math.max(start - LONGEST_QUOTED / 4, 0), start))?.[0] ?? "";
  const tail = /^.*/.exec(input.slice(end, end + LONGEST_QUOTED))?.[0] ?? "";
  const text = input.slice(start, end);
  const line = head + text.slice(0, LONGEST_QUOTED) + tail;
  return {
    text,
    line,
    before: start === first ? head : "",
    after: end === last ? tail : "",
    hasComma: (input.slice(first, start) + input.slice(end, last)).includes(","),
  };
}

/** The first or the last match that starts in a window. */
function searchWindow(bytes: Buffer, window: number, regex: RegExp, which: Which, isRaw: boolean): Match | undefined {
  const start = window * WINDOW_BYTES;
  const edges = [start - MARGIN_BYTES, start, start + WINDOW_BYTES, start + WINDOW_BYTES + MARGIN_BYTES];
  const textUpTo = (edge: number): string => {
    const text = bytes.toString("utf8", characterAt(bytes, edges[0]), characterAt(bytes, edges[edge]));
    const unmarked = window === 0 ? text.replace(/^\ufeff/, "") : text;
    return isRaw ? unmarked : stripVTControlCharacters(unmarked);
  };
  const text = textUpTo(3);
  const [from, to] = [textUpTo(1).length, edges[2] < bytes.length ? textUpTo(2).length : Number.POSITIVE_INFINITY];
  const groupOf = (match: string[]): number => match.findIndex((part, group) => group > 0 && part !== undefined);
  let found: number | undefined;
  for (const match of text.matchAll(regex)) {
    if (match.index >= to) break;
    if (match.index < from || groupOf(match) < 0) continue;
    found = match.index;
    if (which === "first") break;
  }
  if (found === undefined) return undefined;
  // Only now with the places of its groups, which would slow each of many matches.
  const placing = compile(regex.source, `${regex.flags}d`);
  placing.lastIndex = found;
  const match = placing.exec(text) as RegExpExecArray;
  return matchOf(match, groupOf(match));
}

export interface Pattern {
  source: string;
  ignoresCase?: boolean;
  /** It is solvepool's own, and needs no time limit. */
  isSafe?: boolean;
}

type Which = "first" | "last";

const compile = (source: string, flags: string): RegExp =>
  getOrAdd(compiled, `${flags} ${source}`, () => new RegExp(source, flags));

/** In multiline mode, and in the text as a terminal shows it. Colour codes count only where that has no match. */
export function search(given: Uint8Array, { source, ignoresCase, isSafe }: Pattern, which: Which): Match | undefined {
  const [bytes, regex] = [asBuffer(given), compile(source, ignoresCase ? "gim" : "gm")];
  const windows = Math.ceil(bytes.length / WINDOW_BYTES);
  for (const isRaw of bytes.includes(ESCAPE) ? [false, true] : [true]) {
    for (let step = 0; step < windows; step++) {
      const work = (): Match | undefined =>
        searchWindow(bytes, which === "first" ? step : windows - 1 - step, regex, which, isRaw);
      const found = isSafe ? work() : withPatience(source, work);
      if (found) return found;
    }
  }
  return undefined;
}

/** For the first of the patterns that matches at all: its last match in the first of the streams that has one. */
export function searchStreams(streams: Uint8Array[], patterns: Pattern[]): Match | undefined {
  for (const pattern of patterns) {
    for (const stream of streams) {
      const found = search(stream, pattern, "last");
      if (found) return found;
    }
  }
  return undefined;
}
