// The module host's loop. It reads and writes its channel synchronously, which makes a round trip several times
// cheaper than Node's own IPC, and leaves stdout and stderr to the module.
import { readSync, writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { codeOf } from "../../core/errors.ts";
import { MIB } from "../../core/units.ts";
import { shortened } from "../../core/words.ts";
import { failureOf } from "../failures.ts";
import { createHandlers } from "./hosted.ts";
import {
  CHANNEL_FD,
  decodeFrame,
  encodeFrame,
  type Frame,
  frameLength,
  PREFIX_BYTES,
  type Thrown,
} from "./messages.ts";

const exit = process.exit.bind(process);
const pause = new Int32Array(new SharedArrayBuffer(4));

function transfer(move: () => number): number {
  for (;;) {
    try {
      // Nothing moves once the thread at the other end is gone.
      return move() || exit(0);
    } catch (error) {
      if (codeOf(error) !== "EAGAIN" && codeOf(error) !== "EINTR") exit(0);
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

const inbox = Buffer.allocUnsafeSlow(64 * 1024);

function receive(): Frame {
  let filled = 0;
  while (filled < PREFIX_BYTES)
    filled += transfer(() => readSync(CHANNEL_FD, inbox, filled, inbox.length - filled, null));
  const frame = Buffer.allocUnsafe(frameLength(inbox));
  inbox.copy(frame, 0, 0, filled);
  while (filled < frame.length)
    filled += transfer(() => readSync(CHANNEL_FD, frame, filled, frame.length - filled, null));
  return decodeFrame(frame);
}

function send(frame: Frame): void {
  const bytes = encodeFrame(frame);
  for (let sent = 0; sent < bytes.length; ) sent += transfer(() => writeSync(CHANNEL_FD, bytes, sent));
}

/** V8 caps the length of arrays, maps and strings, and one that grows without end meets the cap as a RangeError. */
function ranOutOfMemory(error: unknown): boolean {
  if (!(error instanceof RangeError)) return false;
  if (/allocation failed/i.test(error.message)) return true;
  return /invalid (array|string) length|maximum size/i.test(error.message) && process.memoryUsage.rss() > 256 * MIB;
}

function describe(error: unknown): string {
  if (!(error instanceof Error)) return `threw ${shortened(inspect(error), 300)}`;
  if (error.name === "SolvepoolError") return error.message;
  const ownFolder = fileURLToPath(new URL(".", import.meta.url));
  const frames = String(error.stack).match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  const origin = frames.find((frame) => !frame.includes(ownFolder) && !/node:|data:|node_modules/.test(frame));
  const thrown = shortened(`${error.name}: ${error.message}`, 1000) + (origin ? ` ${origin.trim()}` : "");
  // tsx tags the paths that it loads.
  return thrown.replace(/\?(tsx-)?namespace=[\w-]+/g, "");
}

function replyTo(error: unknown): Thrown {
  if (ranOutOfMemory(error)) return { failure: { kind: "memory", detail: `ran out of memory: ${describe(error)}` } };
  const { kind, detail } = error instanceof Error ? failureOf(error) : { kind: "crash" as const, detail: "" };
  return { failure: { kind, detail: kind === "crash" ? describe(error) : shortened(detail, 1000) } };
}

export async function serve(): Promise<never> {
  const handlers = createHandlers();
  // Without this, a promise that never settles would end the process rather than run out of time.
  setInterval(() => {}, 2 ** 30);
  for (;;) {
    const { head, blobs } = receive();
    const [operation, request] = head as [keyof typeof handlers, never];
    let response: Frame;
    try {
      const [reply, ...results] = await handlers[operation](request, blobs);
      response = { head: reply, blobs: results };
    } catch (error) {
      response = { head: replyTo(error), blobs: [] };
    }
    // A turn of the event loop, so that a stray rejection ends the task that caused it, and not a later one.
    await new Promise(setImmediate);
    send(response);
  }
}
