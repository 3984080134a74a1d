// Searches bytes with a user's regular expression, a window at a time, so that time and memory stay in proportion.
import { stripVTControlCharacters } from "node:util";
import { createContext, Script } from "node:vm";
import { asBuffer } from "../core/bytes.ts";
import { errorCode, SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { MIB } from "../core/units.ts";
import { quoted } from "../core/words.ts";

const WINDOW_BYTES = MIB;
/** Windows overlap by this much, so a longer match may be missed. */
const MARGIN_BYTES = 64 * 1024;
const SEARCH_TIMEOUT_MS = 5000;

/** Thrown when a regular expression backtracks for too long. */
export class SearchTooSlow extends SolvepoolError {}

const compiled = new Map<string, RegExp>();
let guard: { script: Script; context: { work?: () => unknown } } | undefined;

/** Runs `work` under a time limit. It runs inside a `vm` script, since nothing else can stop a regular expression. */
export function withRegexTimeout<T>(pattern: string, work: () => T): T {
  guard ??= { script: new Script("work()"), context: createContext({}) };
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: SEARCH_TIMEOUT_MS });
  } catch (error) {
    if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && !(error instanceof RangeError)) throw error;
    throw new SearchTooSlow(
      `the regular expression ${quoted(pattern)} takes too long; start it with literal text, and avoid nested + or *`,
    );
  } finally {
    guard.context.work = undefined;
  }
}

/** The start of the UTF-8 character that `offset` is in. */
function characterStart(bytes: Buffer, offset: number): number {
  let at = Math.min(Math.max(offset, 0), bytes.length);
  for (let back = 0; back < 3 && at > 0 && (bytes[at] & 0xc0) === 0x80; back++) at--;
  return at;
}

export interface Match {
  /** The text of the first group that took part in the match. */
  text: string;
  line: string;
  /** The text before and after the group. Each is empty unless the group is at that edge of the match. */
  before: string;
  after: string;
  /** The expression matched a comma outside the group, so commas there are separators and not part of a number. */
  hasComma?: boolean;
}

const LONGEST_QUOTED = 200;
const ESCAPE = 0x1b;

function describeMatch({ input, indices }: RegExpExecArray, group: number): Match {
  const [matchStart, matchEnd] = (indices as RegExpIndicesArray)[0] as [number, number];
  const [start, end] = (indices as RegExpIndicesArray)[group] as [number, number];
  const head = /.*$/.exec(input.slice(Math.max(start - LONGEST_QUOTED / 4, 0), start))?.[0] ?? "";
  const tail = /^.*/.exec(input.slice(end, end + LONGEST_QUOTED))?.[0] ?? "";
  const text = input.slice(start, end);
  const line = head + text.slice(0, LONGEST_QUOTED) + tail;
  return {
    text,
    line,
    before: start === matchStart ? head : "",
    after: end === matchEnd ? tail : "",
    hasComma: (input.slice(matchStart, start) + input.slice(end, matchEnd)).includes(","),
  };
}

/** The first or the last match that starts in a window. */
function searchWindow(bytes: Buffer, window: number, regex: RegExp, which: Which, isRaw: boolean): Match | undefined {
  const start = window * WINDOW_BYTES;
  const edges = [start - MARGIN_BYTES, start, start + WINDOW_BYTES, start + WINDOW_BYTES + MARGIN_BYTES];
  const textUpTo = (edge: number): string => {
    const text = bytes.toString("utf8", characterStart(bytes, edges[0]), characterStart(bytes, edges[edge]));
    const withoutBom = window === 0 ? text.replace(/^\ufeff/, "") : text;
    return isRaw ? withoutBom : stripVTControlCharacters(withoutBom);
  };
  const text = textUpTo(3);
  const from = textUpTo(1).length;
  const to = edges[2] < bytes.length ? textUpTo(2).length : Number.POSITIVE_INFINITY;
  const firstGroup = (match: string[]): number => match.findIndex((part, group) => group > 0 && part !== undefined);
  let found: number | undefined;
  for (const match of text.matchAll(regex)) {
    if (match.index >= to) break;
    if (match.index < from || firstGroup(match) < 0) continue;
    found = match.index;
    if (which === "first") break;
  }
  if (found === undefined) return undefined;
  // The match is repeated with the `d` flag for its groups' offsets, since that flag would slow every match above.
  const withIndices = compile(regex.source, `${regex.flags}d`);
  withIndices.lastIndex = found;
  const match = withIndices.exec(text) as RegExpExecArray;
  return describeMatch(match, firstGroup(match));
}

export interface Pattern {
  source: string;
  ignoresCase?: boolean;
  /** The expression is solvepool's own, and needs no time limit. */
  isSafe?: boolean;
}

type Which = "first" | "last";

const compile = (source: string, flags: string): RegExp =>
  getOrAdd(compiled, `${flags} ${source}`, () => new RegExp(source, flags));

/** Searches in multiline mode, without colour codes. The raw text is tried only if that finds nothing. */
export function search(content: Uint8Array, { source, ignoresCase, isSafe }: Pattern, which: Which): Match | undefined {
  const bytes = asBuffer(content);
  const regex = compile(source, ignoresCase ? "gim" : "gm");
  const windows = Math.ceil(bytes.length / WINDOW_BYTES);
  for (const isRaw of bytes.includes(ESCAPE) ? [false, true] : [true]) {
    for (let step = 0; step < windows; step++) {
      const work = (): Match | undefined =>
        searchWindow(bytes, which === "first" ? step : windows - 1 - step, regex, which, isRaw);
      const found = isSafe ? work() : withRegexTimeout(source, work);
      if (found) return found;
    }
  }
  return undefined;
}

/** Returns the last match in the first stream that has one. A later pattern is only a fallback for earlier ones. */
export function searchStreams(streams: Uint8Array[], patterns: Pattern[]): Match | undefined {
  for (const pattern of patterns) {
    for (const stream of streams) {
      const found = search(stream, pattern, "last");
      if (found) return found;
    }
  }
  return undefined;
}
