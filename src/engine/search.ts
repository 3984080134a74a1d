// Searches bytes with a user's regular expression, a window at a time, so that time and memory stay in proportion.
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
function withPatience<T>(pattern: string, work: () => T): T {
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

/** The first group of the first or the last match that starts in a window. */
function searchWindow(bytes: Buffer, window: number, regex: RegExp, which: "first" | "last"): string | undefined {
  const start = window * WINDOW_BYTES;
  const edges = [start - MARGIN_BYTES, start, start + WINDOW_BYTES, start + WINDOW_BYTES + MARGIN_BYTES];
  const [before, own, after] = [0, 1, 2].map((part) => {
    const text = bytes.toString("utf8", characterAt(bytes, edges[part]), characterAt(bytes, edges[part + 1]));
    return part === 1 && window === 0 ? text.replace(/^\ufeff/, "") : text;
  });
  let found: string | undefined;
  for (const match of (before + own + after).matchAll(regex)) {
    if (match.index >= before.length + own.length) break;
    if (match.index < before.length || match[1] === undefined) continue;
    found = match[1];
    if (which === "first") break;
  }
  return found;
}

export interface Pattern {
  source: string;
  /** It is solvepool's own, and needs no time limit. */
  isSafe?: boolean;
}

/** The first group of that match, in multiline mode. */
export function search(bytes: Uint8Array, { source, isSafe }: Pattern, which: "first" | "last"): string | undefined {
  const regex = getOrAdd(compiled, source, () => new RegExp(source, "gm"));
  const windows = Math.ceil(bytes.length / WINDOW_BYTES);
  for (let step = 0; step < windows; step++) {
    const work = (): string | undefined =>
      searchWindow(asBuffer(bytes), which === "first" ? step : windows - 1 - step, regex, which);
    const found = isSafe ? work() : withPatience(source, work);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The last match in the first of the streams that has one. */
export function searchStreams(streams: Uint8Array[], pattern: Pattern): string | undefined {
  for (const stream of streams) {
    const found = search(stream, pattern, "last");
    if (found !== undefined) return found;
  }
  return undefined;
}
