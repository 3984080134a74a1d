// What the run's regular expressions find: a result and metrics in a solver's output, and n in an instance.

import { FIGURE_SOURCE, figureIn, numberIn } from "../core/numbers.ts";
import type { Notes } from "../core/result.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { type Finding, type Metrics, SCORE } from "../core/verdict.ts";
import type { SolverOutput } from "./parts.ts";
import type { Patterns } from "./protocol.ts";
import { type Pattern, SearchTooSlow, search, searchStreams } from "./search.ts";

export interface Reading extends Pick<Notes, "returned" | "unreadMetrics"> {
  result?: string;
  metrics: Metrics;
  /** Why the search was given up. */
  trouble?: string;
}

/** A larger reference answer is searched as it is, whatever its encoding. */
const LARGEST_DECODED = 1 << 20;

export function metricPattern(name: string, source: string): Pattern {
  if (source !== "") return { source };
  return { source: String.raw`^[ \t]*${name.replaceAll(".", "\\.")}[ \t]*[=:][ \t]*(${FIGURE_SOURCE})`, isSafe: true };
}

function readMetrics(
  reading: Reading,
  { metrics = {} }: Patterns,
  output: SolverOutput,
  streams: () => Uint8Array[],
): void {
  const { reported = {}, earlier } = output;
  const { notes: before = {} } = earlier?.result ?? {};
  for (const [name, source] of Object.entries(metrics)) {
    let value: number | undefined;
    let unread: boolean | undefined;
    if (earlier && !Object.hasOwn(earlier.changed.metrics ?? {}, name)) {
      const isOwn = before.metrics && Object.hasOwn(before.metrics, name) && (name !== SCORE || before.ownScore);
      [value, unread] = [isOwn ? before.metrics?.[name] : undefined, before.unreadMetrics?.includes(name)];
    } else if (Object.hasOwn(reported, name)) value = reported[name];
    else {
      const text = searchStreams(streams(), metricPattern(name, source));
      value = figureIn(text);
      unread = text !== undefined && value === undefined;
    }
    if (value !== undefined) reading.metrics[name] = value;
    if (unread) reading.unreadMetrics = [...(reading.unreadMetrics ?? []), name];
  }
}

export function readOutput(patterns: Patterns, output: SolverOutput): Reading {
  const { earlier, reported } = output;
  const reading: Reading = { metrics: {}, returned: reported };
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
        : searchStreams(streams(), { source: patterns.result })?.trim();
    }
    readMetrics(reading, patterns, output, streams);
  } catch (error) {
    if (!(error instanceof SearchTooSlow)) throw error;
    reading.trouble = error.message;
  }
  return reading;
}

/** Its own match, or else all of it. */
export function resultOfReference(reference: Uint8Array, source: string): Uint8Array {
  const text = reference.length <= LARGEST_DECODED ? Buffer.from(decodeSavedText(reference)) : reference;
  const found = search(text, { source }, "last");
  return found === undefined ? reference : Buffer.from(found);
}

export function readSize(input: Uint8Array, source: string, path = "the instance"): number | undefined {
  try {
    return numberIn(search(input, { source }, "first"));
  } catch (error) {
    throw error instanceof SearchTooSlow ? new SearchTooSlow(`${path}: --size: ${error.message}`) : error;
  }
}

/** What a result keeps of a solver's output. A checker's score takes the place of the solver's own. */
export function notesOf(output: SolverOutput, reading: Reading | undefined, finding: Finding): Notes {
  const { result, returned, unreadMetrics, metrics: own = {} } = reading ?? {};
  const metrics = { ...own, ...output.metrics, ...finding.metrics };
  return {
    metrics: Object.keys(metrics).length > 0 ? metrics : undefined,
    ownScore: Object.hasOwn(own, SCORE) && finding.metrics?.[SCORE] === undefined ? true : undefined,
    exitCode: output.failure?.exitCode,
    ...{ result, returned, unreadMetrics },
  };
}
