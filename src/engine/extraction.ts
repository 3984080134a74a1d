// Extracts values with the run's regular expressions: a result and metrics from a solver's output, and n from an
// instance.

import { belongsToNumber, parseDecimal, readQuantity } from "../core/numbers.ts";
import type { Notes } from "../core/result.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { type Finding, type Metrics, SCORE, type ValueNote, type ValueNotes } from "../core/verdict.ts";
import type { SolverOutput } from "./parts.ts";
import type { Patterns, RegexSources } from "./protocol.ts";
import { type Match, type Pattern, SearchTooSlow, search, searchStreams } from "./search.ts";

export interface Extraction extends Pick<Notes, "returned"> {
  result?: string;
  metrics: Metrics;
  values: ValueNotes;
  /** Why the search was given up, if it was. */
  searchError?: string;
}

/** A larger reference answer is searched without being decoded, whatever its encoding. */
const MAX_DECODED_BYTES = 1 << 20;

/** The patterns to try, in order. An empty source matches a line `name = …`, in exact case or else in any case. */
export function buildSearchPatterns(sources: RegexSources, name = ""): Pattern[] {
  const line = String.raw`^[ \t]*${name.replaceAll(".", "\\.")}[ \t]*(?:=(?![=:])|:(?![=:])(?=.*\S))[ \t]*(.*)`;
  return [sources]
    .flat()
    .flatMap((source) =>
      source ? { source } : [false, true].map((ignoresCase) => ({ source: line, ignoresCase, isSafe: true })),
    );
}

/** Whether the group captured only part of a number. A blank ends a number, since output may have columns. */
function isPartOfNumber({ text, before, after, hasComma }: Match): boolean {
  const head = /^\d/.test(text) ? before : "";
  const tail = /\d$/.test(text) ? after : "";
  if (/(\d[.:]?|\d[eE][+-]?|(?<![\w-])[-.])$/.test(head) || /^([.:'_\u00a0\u202f]?\d|[eE][+-]?\d|\p{L}+\d)/u.test(tail))
    return true;
  // `1,234,567` and `1,5` are numbers, and `3,7,512` is a list.
  const around = `${/(\d+,)*$/.exec(head)?.[0]}${text}${/^(,\d+)*/.exec(tail)?.[0]}`;
  return !hasComma && around !== text && /^[+-]?(\d{1,3}(,\d{3})+(\.\d+)?|\d+,\d+)$/.test(around);
}

/** Reads a number and its unit. A group at the edge of its expression, as in `t (\d+)`, must not cut either off. */
export function readValue(match: Match): { value?: number; note?: ValueNote } {
  const { text, line, after } = match;
  const word = /^\s*[([]?(\p{L}+|%)(?![\w/])/u.exec(after)?.[1] ?? "";
  const hasSuffix = /\d$/.test(text) && belongsToNumber(word);
  // After the unit, only a further time, as in `1 min 30 s`, can belong to the value.
  const whole = hasSuffix ? text + after.replace(/^(\s*\S+)\s+[\d.]+(?![\d.]|\s*(s|min|ms)\b).*/, "$1") : text;
  const quantity = isPartOfNumber(match) ? undefined : readQuantity(whole);
  const unit = quantity?.unit || undefined;
  const quote = quantity ? undefined : line;
  return { value: quantity?.value, note: (unit ?? quote) === undefined ? undefined : { unit, quote } };
}

function readMetrics(
  extraction: Extraction,
  { metrics = {} }: Patterns,
  output: SolverOutput,
  streams: () => Uint8Array[],
): void {
  const { reported = {}, earlier } = output;
  const { notes: before = {} } = earlier?.result ?? {};
  for (const [name, sources] of Object.entries(metrics)) {
    let found: ReturnType<typeof readValue> | undefined;
    if (earlier && !Object.hasOwn(earlier.changed.metrics ?? {}, name)) {
      const isCheckerScore = name === SCORE && !before.ownScore && before.metrics?.[SCORE] !== undefined;
      if (!isCheckerScore) found = { value: getOwn(before.metrics, name), note: getOwn(before.values, name) };
    } else if (Object.hasOwn(reported, name)) found = { value: reported[name] };
    else {
      const match = searchStreams(streams(), buildSearchPatterns(sources, name));
      found = match && readValue(match);
    }
    if (found?.value !== undefined) extraction.metrics[name] = found.value;
    if (found?.note) extraction.values[name] = found.note;
  }
}

const getOwn = <T>(record: Record<string, T> = {}, name: string): T | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined;

export function readOutput(patterns: Patterns, output: SolverOutput): Extraction {
  const { earlier, reported } = output;
  const extraction: Extraction = { metrics: {}, values: {}, returned: reported };
  let printed: Uint8Array[] | undefined;
  const streams = (): Uint8Array[] => {
    printed ??= output.printed?.() ?? output.answers.slice(0, 1);
    return printed;
  };
  try {
    if (patterns.result !== undefined) {
      const isKnown = earlier && earlier.changed.result === undefined;
      extraction.result = isKnown
        ? earlier.result.notes?.result
        : searchStreams(streams(), buildSearchPatterns(patterns.result))?.text.trim();
    }
    readMetrics(extraction, patterns, output, streams);
  } catch (error) {
    if (!(error instanceof SearchTooSlow)) throw error;
    extraction.searchError = error.message;
  }
  return extraction;
}

/** Returns what the result pattern finds in a reference answer, or else the whole answer. */
export function extractReferenceResult(reference: Uint8Array, sources: RegexSources): Uint8Array {
  const text = reference.length <= MAX_DECODED_BYTES ? Buffer.from(decodeSavedText(reference)) : reference;
  const found = searchStreams([text], buildSearchPatterns(sources));
  return found ? Buffer.from(found.text) : reference;
}

export function readSize(input: Uint8Array, source: string, path = "the instance"): number | undefined {
  try {
    return parseDecimal(search(input, { source }, "first")?.text);
  } catch (error) {
    throw error instanceof SearchTooSlow ? new SearchTooSlow(`${path}: --size: ${error.message}`) : error;
  }
}

/** The notes that a result keeps of a solver's output. A checker's score replaces the solver's. */
export function outputNotes(output: SolverOutput, extraction: Extraction | undefined, finding: Finding): Notes {
  const { result, returned, metrics: solverMetrics = {} } = extraction ?? {};
  const solverValues = Object.entries(extraction?.values ?? {}).filter(
    ([name]) => getOwn(finding.metrics, name) === undefined,
  );
  const values = { ...Object.fromEntries(solverValues), ...finding.values };
  const metrics = { ...solverMetrics, ...output.metrics, ...finding.metrics };
  return {
    metrics: Object.keys(metrics).length > 0 ? metrics : undefined,
    ownScore: Object.hasOwn(solverMetrics, SCORE) && finding.metrics?.[SCORE] === undefined ? true : undefined,
    exitCode: output.failure?.exitCode,
    values: Object.keys(values).length > 0 ? values : undefined,
    result,
    returned,
  };
}
