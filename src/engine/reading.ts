// What the run's regular expressions find: a result and metrics in a solver's output, and n in an instance.

import { belongsToNumber, numberIn, readQuantity } from "../core/numbers.ts";
import type { Notes } from "../core/result.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { type Finding, type Metrics, SCORE, type ValueNote, type ValueNotes } from "../core/verdict.ts";
import type { SolverOutput } from "./parts.ts";
import type { Patterns, Sources } from "./protocol.ts";
import { type Match, type Pattern, SearchTooSlow, search, searchStreams } from "./search.ts";

export interface Reading extends Pick<Notes, "returned"> {
  result?: string;
  metrics: Metrics;
  values: ValueNotes;
  /** Why the search was given up. */
  trouble?: string;
}

/** A larger reference answer is searched as it is, whatever its encoding. */
const LARGEST_DECODED = 1 << 20;

/** Without a source, a line of the metric's own name: as it is spelled, or else in any letter case. */
export function searchesFor(sources: Sources, name = ""): Pattern[] {
  const line = String.raw`^[ \t]*${name.replaceAll(".", "\\.")}[ \t]*(?:=(?![=:])|:(?![=:])(?=.*\S))[ \t]*(.*)`;
  return [sources]
    .flat()
    .flatMap((source) =>
      source ? { source } : [false, true].map((ignoresCase) => ({ source: line, ignoresCase, isSafe: true })),
    );
}

/** Whether the group is only a part of the number that stands there. A blank ends one, since output has columns. */
function isCut({ text, before, after, hasComma }: Match): boolean {
  const [head, tail] = [/^\d/.test(text) ? before : "", /\d$/.test(text) ? after : ""];
  if (/(\d[.:]?|\d[eE][+-]?|(?<![\w-])[-.])$/.test(head) || /^([.:'_\u00a0\u202f]?\d|[eE][+-]?\d|\p{L}+\d)/u.test(tail))
    return true;
  // `1,234,567` and `1,5` are numbers, and `3,7,512` is a list.
  const around = `${/(\d+,)*$/.exec(head)?.[0]}${text}${/^(,\d+)*/.exec(tail)?.[0]}`;
  return !hasComma && around !== text && /^[+-]?(\d{1,3}(,\d{3})+(\.\d+)?|\d+,\d+)$/.test(around);
}

/** A group at the edge of its expression, as in `t (\d+)`, must not cut the value short, nor leave its unit. */
export function readValue(match: Match): { value?: number; note?: ValueNote } {
  const { text, line, after } = match;
  const word = /^\s*[([]?(\p{L}+|%)(?![\w/])/u.exec(after)?.[1] ?? "";
  const goesOn = /\d$/.test(text) && belongsToNumber(word);
  // After the unit, only another time can belong to it.
  const whole = goesOn ? text + after.replace(/^(\s*\S+)\s+[\d.]+(?![\d.]|\s*(s|min|ms)\b).*/, "$1") : text;
  const quantity = isCut(match) ? undefined : readQuantity(whole);
  const [unit, quote] = [quantity?.unit || undefined, quantity ? undefined : line];
  return { value: quantity?.value, note: (unit ?? quote) === undefined ? undefined : { unit, quote } };
}

function readMetrics(
  reading: Reading,
  { metrics = {} }: Patterns,
  output: SolverOutput,
  streams: () => Uint8Array[],
): void {
  const { reported = {}, earlier } = output;
  const { notes: before = {} } = earlier?.result ?? {};
  for (const [name, sources] of Object.entries(metrics)) {
    let found: ReturnType<typeof readValue> | undefined;
    if (earlier && !Object.hasOwn(earlier.changed.metrics ?? {}, name)) {
      const isCheckers = name === SCORE && !before.ownScore && before.metrics?.[SCORE] !== undefined;
      if (!isCheckers) found = { value: ownOf(before.metrics, name), note: ownOf(before.values, name) };
    } else if (Object.hasOwn(reported, name)) found = { value: reported[name] };
    else {
      const match = searchStreams(streams(), searchesFor(sources, name));
      found = match && readValue(match);
    }
    if (found?.value !== undefined) reading.metrics[name] = found.value;
    if (found?.note) reading.values[name] = found.note;
  }
}

const ownOf = <T>(record: Record<string, T> = {}, name: string): T | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined;

export function readOutput(patterns: Patterns, output: SolverOutput): Reading {
  const { earlier, reported } = output;
  const reading: Reading = { metrics: {}, values: {}, returned: reported };
  let printed: Uint8Array[] | undefined;
  const streams = (): Uint8Array[] => {
    printed ??= output.printed?.() ?? output.answers.slice(0, 1);
    return printed;
  };
  try {
    if (patterns.result !== undefined) {
      const isKnown = earlier && earlier.changed.result === undefined;
      reading.result = isKnown
        ? earlier.result.notes?.result
        : searchStreams(streams(), searchesFor(patterns.result))?.text.trim();
    }
    readMetrics(reading, patterns, output, streams);
  } catch (error) {
    if (!(error instanceof SearchTooSlow)) throw error;
    reading.trouble = error.message;
  }
  return reading;
}

/** Its own match, or else all of it. */
export function resultOfReference(reference: Uint8Array, sources: Sources): Uint8Array {
  const text = reference.length <= LARGEST_DECODED ? Buffer.from(decodeSavedText(reference)) : reference;
  const found = searchStreams([text], searchesFor(sources));
  return found ? Buffer.from(found.text) : reference;
}

export function readSize(input: Uint8Array, source: string, path = "the instance"): number | undefined {
  try {
    return numberIn(search(input, { source }, "first")?.text);
  } catch (error) {
    throw error instanceof SearchTooSlow ? new SearchTooSlow(`${path}: --size: ${error.message}`) : error;
  }
}

/** What a result keeps of a solver's output. A checker's score takes the place of the solver's own. */
export function notesOf(output: SolverOutput, reading: Reading | undefined, finding: Finding): Notes {
  const { result, returned, metrics: own = {} } = reading ?? {};
  const ownValues = Object.entries(reading?.values ?? {}).filter(
    ([name]) => ownOf(finding.metrics, name) === undefined,
  );
  const values = { ...Object.fromEntries(ownValues), ...finding.values };
  const metrics = { ...own, ...output.metrics, ...finding.metrics };
  return {
    metrics: Object.keys(metrics).length > 0 ? metrics : undefined,
    ownScore: Object.hasOwn(own, SCORE) && finding.metrics?.[SCORE] === undefined ? true : undefined,
    exitCode: output.failure?.exitCode,
    values: Object.keys(values).length > 0 ? values : undefined,
    result,
    returned,
  };
}
