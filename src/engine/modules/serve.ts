// The main loop of a module's host process: it receives a request, runs its handler and replies. It reads and writes
// synchronously, which is several times cheaper than Node's IPC. host-process.ts is the other end.

import { fstatSync, ftruncateSync, readSync, writeSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { errorCode } from "../../core/errors.ts";
import { formatSize, GIB, MIB } from "../../core/units.ts";
import { shortened } from "../../core/words.ts";
import { type Failure, failureFromError } from "../failures.ts";
import { LOG_EXCERPT_BYTES, readLog } from "../logs.ts";
import { CHANNEL_FD, REPLIES_FD, WAKE_UP } from "../processes/mailbox.ts";
import { selfPeakBytes } from "../processes/proc.ts";
import { CLOCK_OFFSET_MS } from "../processes/watch.ts";
import { readWhole, writeAll } from "../sources/file.ts";
import { type Frame, Framing, LARGE_BLOB, PARCEL_FD, type Parcel, readParcel, writeParcel } from "./frames.ts";
import type { Handlers } from "./handlers.ts";
import { isLongTask, LOG_FD, type ReplyHead, type RequestHead } from "./messages.ts";

type Reply = Frame & { head: ReplyHead };

const exit = process.exit.bind(process);
const pause = new Int32Array(new SharedArrayBuffer(4));

/** Repeats a read or a write on the socket until it moves some bytes, and returns their count. */
function transfer(move: () => number): number {
  for (;;) {
    try {
      // A count of 0 means that the thread at the other end is gone.
      return move() || exit(0);
    } catch (error) {
      if (errorCode(error) !== "EAGAIN" && errorCode(error) !== "EINTR") exit(0);
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

const framing = new Framing();
let inbox = Buffer.alloc(0);
let inboxStart = 0;
let inboxEnd = 0;
let owesWakeUp = false;

function wakeThread(text = WAKE_UP): void {
  transfer(() => writeSync(CHANNEL_FD, text));
  owesWakeUp = false;
}

/** Reads the next bytes. They are never overwritten, since a module may keep them. A large blob gets a buffer alone. */
function readBytes(length: number): Buffer {
  if (inboxStart + length > inbox.length) {
    const fresh = Buffer.allocUnsafeSlow(Math.max(length, LARGE_BLOB));
    inboxEnd = inbox.copy(fresh, 0, inboxStart, inboxEnd);
    inboxStart = 0;
    inbox = fresh;
  }
  while (inboxEnd < inboxStart + length) {
    if (owesWakeUp) wakeThread();
    inboxEnd += transfer(() => readSync(CHANNEL_FD, inbox, inboxEnd, Math.min(inbox.length - inboxEnd, GIB), null));
  }
  inboxStart += length;
  const taken = inbox.subarray(inboxStart - length, inboxStart);
  // A buffer that is handed out whole is not used again, since the module may detach it.
  if (length === inbox.length) {
    inbox = Buffer.alloc(0);
    inboxStart = 0;
    inboxEnd = 0;
  }
  return taken;
}

/** The parcel of the request that is being served. */
let requestParcel: Parcel | undefined;

function receive(): Frame {
  const frame = framing.decode(readBytes);
  ({ parcel: requestParcel } = frame.head as RequestHead);
  return requestParcel ? { ...frame, blobs: readParcel(PARCEL_FD, requestParcel) } : frame;
}

function crash(message: string): void {
  try {
    writeSync(LOG_FD, `${message}\n`);
  } finally {
    exit(1);
  }
}

const firstByte = Buffer.alloc(1);

/** Sends a reply, together with what the module has logged since the last one. */
function sendReply(frame: Reply, wholeLog = false): void {
  try {
    const packed = requestParcel && writeParcel(PARCEL_FD, frame.blobs);
    if (packed) {
      frame.head = { ...frame.head, parcel: packed };
      frame.blobs = [];
    }
    if (readSync(LOG_FD, firstByte, 0, 1, 0) > 0) {
      const logged = fstatSync(LOG_FD).size;
      frame.head = { ...frame.head, logged };
      frame.blobs = [...frame.blobs, wholeLog && logged < GIB ? readWhole(LOG_FD, logged) : readLog(LOG_FD, logged)];
      ftruncateSync(LOG_FD, 0);
    }
    for (const piece of framing.encode(frame)) writeAll(REPLIES_FD, piece);
    owesWakeUp = true;
  } catch (error) {
    // EBADF means that the module closed the host's files, which counts as its own crash.
    if (errorCode(error) !== "EBADF") wakeThread(`${errorCode(error)}`);
    exit(1);
  }
}

/** A shorter call cannot touch enough memory to be worth checking. */
const SHORTEST_WATCHED_MS = 2;

/** V8 caps the length of arrays, maps and strings, and one that grows without end meets the cap as a RangeError. */
function ranOutOfMemory(error: unknown): boolean {
  if (!(error instanceof RangeError)) return false;
  if (/allocation failed/i.test(error.message)) return true;
  return /invalid (array|string) length|maximum size/i.test(error.message) && process.memoryUsage.rss() > 256 * MIB;
}

/** The stack frames of the user's code, without those of Node, this host and packages. */
function usersFrames({ stack }: Error): string[] {
  const hostFolder = fileURLToPath(new URL(".", import.meta.url));
  const frames = String(stack).match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  return frames.filter((frame) => !frame.includes(hostFolder) && !/node:|data:|node_modules/.test(frame));
}

function describeError(error: unknown, longestMessage = 2000): string {
  if (!(error instanceof Error)) return `threw ${shortened(inspect(error), 300)}`;
  if (error.name === "SolvepoolError") return error.message;
  const [origin] = usersFrames(error);
  return shortened(`${error.name}: ${error.message}`, longestMessage) + (origin ? ` ${origin.trim()}` : "");
}

function usersTrace(error: unknown): string {
  const frames = error instanceof Error ? usersFrames(error) : [];
  return frames.length > 0 ? `${[shortened(`${error}`, 16_000), ...frames].join("\n")}\n` : "";
}

function classifyError(error: unknown): Failure {
  if (ranOutOfMemory(error)) return { kind: "memory", detail: `ran out of memory: ${describeError(error)}` };
  const { kind, detail } = error instanceof Error ? failureFromError(error) : { kind: "crash" as const, detail: "" };
  return { kind, detail: kind === "crash" ? describeError(error) : shortened(detail, 2000) };
}

/** Node's report would end in the stack, and only a log's end is quoted. A module's own handler takes precedence. */
function reportUncaught(error: unknown): void {
  if (process.listenerCount("uncaughtException") === 1)
    crash(`${usersTrace(error)}uncaught ${describeError(error, LOG_EXCERPT_BYTES / 2)}`);
}

function failureReply(failure?: Failure, trace?: string): Reply {
  return { head: { failure, trace }, times: [0, 0], blobs: [] };
}

const errorReply = (error: unknown): Reply => failureReply(classifyError(error), usersTrace(error));

export function serve(handlers: Handlers): void {
  process.prependListener("uncaughtException", reportUncaught);
  // Without this, a promise that never settles would end the process rather than run out of time.
  setInterval(() => {}, 2 ** 30);
  let baseline = Number.POSITIVE_INFINITY;

  const finish = (response: Reply, { operation, request, memoryBytes }: RequestHead, start: number): void => {
    if (operation === "load") baseline = selfPeakBytes();
    const tookTooMuch = performance.now() - start > SHORTEST_WATCHED_MS && selfPeakBytes() - baseline > memoryBytes;
    const detail = tookTooMuch && `exceeded the memory limit of ${formatSize(memoryBytes)}`;
    sendReply(
      detail ? failureReply({ kind: "memory", detail }) : response,
      "wholeLog" in request && request.wholeLog === true,
    );
    const isSpent = operation === "solve" && isLongTask(request, response.times[0]);
    if (!tookTooMuch && !isSpent && response.head.failure?.kind !== "memory") serveNext();
    // The next task gets a fresh process, so this one only waits to be killed.
    else for (;;) receive();
  };

  const serveNext = (): void => {
    let frame = receive();
    for (; performance.now() + CLOCK_OFFSET_MS > frame.times[0]; frame = receive()) sendReply(failureReply());
    const head = frame.head as RequestHead;
    const start = performance.now();
    // The reply waits for the next turn, so that a stray rejection ends the task that caused it and not a later one.
    const finishWith = (response: Reply): void => void setImmediate(() => finish(response, head, start));
    try {
      const response = handlers[head.operation](head.request as never, frame.blobs);
      if (response instanceof Promise) response.then(finishWith, (error) => finishWith(errorReply(error)));
      else finishWith(response);
    } catch (error) {
      finishWith(errorReply(error));
    }
  };
  serveNext();
}
