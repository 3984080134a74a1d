// The stored form of a run. Later releases must go on reading it: add fields, or else raise the version and teach
// upgrade.ts the old one.
import type { StoredBatch } from "../core/result-columns.ts";
import type { VariantSpec } from "../engine/protocol.ts";
import type { Entry, RunStart } from "../record/entries.ts";

export const FORMAT_VERSION = 4;
export const JOURNAL_FILE = "journal.ndjson";
export const RUN_FILE = "run.json";
export const FAILURE_FILE = "failure.in";
export const FAILURE_ANSWER_FILE = "failure.ans";

/**
 * Opens an invocation, which holds the whole run so far, reused results included. A `spare` is the start once more,
 * since nothing can be read without it.
 */
export interface StartLine {
  type: "start" | "spare";
  format: number;
  run: RunStart;
  variants: VariantSpec[];
}

/** One line of the journal, less its seal. A line of files has the project's with paths that start from it. */
export type Line = StartLine | Exclude<Entry, { type: "results" }> | ({ type: "results" } & StoredBatch);
