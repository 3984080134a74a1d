// A solver's logs. Only the head and the tail of a long log are kept.
import { readSync } from "node:fs";
import { asBuffer } from "../core/bytes.ts";
import { formatThousands } from "../core/words.ts";

/** How much is kept at each end of a log. workers/launcher/messages.h has the same number. */
export const LOG_END_BYTES = 16 * 1024;

/** How much of a log goes into a result's `detail`. */
export const LOG_EXCERPT_BYTES = 600;

export const LOG_STREAMS = ["stderr", "stdout", "dialogue"] as const;

export type LogStream = (typeof LOG_STREAMS)[number];

export type Logs = Partial<Record<LogStream, Uint8Array>>;

/** Cuts the middle out of a log of `total` bytes. `bytes` is the whole log, or at least its head and its tail. */
export function truncateLog(bytes: Uint8Array, total = bytes.length): Uint8Array {
  if (total <= 2 * LOG_END_BYTES) return bytes;
  const gap = Buffer.from(`\n[${formatThousands(total - 2 * LOG_END_BYTES)} bytes left out]\n`);
  return Buffer.concat([bytes.subarray(0, LOG_END_BYTES), gap, bytes.subarray(-LOG_END_BYTES)]);
}

export function readLog(file: number, total: number): Uint8Array {
  const ends = Buffer.alloc(Math.min(total, 2 * LOG_END_BYTES));
  const head = Math.min(total, LOG_END_BYTES);
  readSync(file, ends, 0, head, 0);
  readSync(file, ends, head, ends.length - head, total - (ends.length - head));
  return truncateLog(ends, total);
}

/** The end of a log, for a result's `detail`. */
export function logExcerpt(log: Uint8Array | undefined): string {
  return log ? asBuffer(log).toString("utf8", Math.max(log.length - LOG_EXCERPT_BYTES, 0)) : "";
}
