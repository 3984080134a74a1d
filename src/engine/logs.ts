// What a solver logs, cut to its head and its tail.
import { readSync } from "node:fs";
import { asBuffer } from "../core/bytes.ts";
import { grouped } from "../core/words.ts";

/** The launcher keeps as much. */
export const LOG_END_BYTES = 16 * 1024;

/** How much of a log goes into a result's `detail`. */
export const LAST_WORDS_BYTES = 600;

export const LOG_STREAMS = ["stderr", "stdout"] as const;

export type LogStream = (typeof LOG_STREAMS)[number];

export type Logs = Partial<Record<LogStream, Uint8Array>>;

/** `bytes` is the whole stream, or at least its head and its tail. */
export function cutLog(bytes: Uint8Array, total = bytes.length): Uint8Array {
  if (total <= 2 * LOG_END_BYTES) return bytes;
  const gap = Buffer.from(`\n[${grouped(total - 2 * LOG_END_BYTES)} bytes left out]\n`);
  return Buffer.concat([bytes.subarray(0, LOG_END_BYTES), gap, bytes.subarray(-LOG_END_BYTES)]);
}

export function readLog(file: number, total: number): Uint8Array {
  const ends = Buffer.alloc(Math.min(total, 2 * LOG_END_BYTES));
  const head = Math.min(total, LOG_END_BYTES);
  readSync(file, ends, 0, head, 0);
  readSync(file, ends, head, ends.length - head, total - (ends.length - head));
  return cutLog(ends, total);
}

export function lastWords(log: Uint8Array | undefined): string {
  return log ? asBuffer(log).toString("utf8", Math.max(log.length - LAST_WORDS_BYTES, 0)) : "";
}
