// The module host's loop.

import { performance } from "node:perf_hooks";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { formatSize, MIB } from "../../core/units.ts";
import { shortened } from "../../core/words.ts";
import { type Failure, failureFromError } from "../failures.ts";
import { LOG_EXCERPT_BYTES } from "../logs.ts";
import { ownPeakBytes } from "../processes/proc.ts";
import { CLOCK_OFFSET_MS } from "../processes/watch.ts";
import { crash, receive, reply } from "./channel.ts";
import { createHandlers } from "./hosted.ts";
import { isLongTask, type RequestHead } from "./messages.ts";

/** A shorter call cannot touch enough memory to be worth a look. */
const SHORTEST_WATCHED_MS = 2;

/** V8 caps the length of arrays, maps and strings, and one that grows without end meets the cap as a RangeError. */
function ranOutOfMemory(error: unknown): boolean {
  if (!(error instanceof RangeError)) return false;
  if (/allocation failed/i.test(error.message)) return true;
  return /invalid (array|string) length|maximum size/i.test(error.message) && process.memoryUsage.rss() > 256 * MIB;
}

/** Those in neither Node, this host nor a package. */
function usersFrames({ stack }: Error): string[] {
  const ownFolder = fileURLToPath(new URL(".", import.meta.url));
  const frames = String(stack).match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  return frames.filter((frame) => !frame.includes(ownFolder) && !/node:|data:|node_modules/.test(frame));
}

function describe(error: unknown, longestMessage = 2000): string {
  if (!(error instanceof Error)) return `threw ${shortened(inspect(error), 300)}`;
  if (error.name === "SolvepoolError") return error.message;
  const [origin] = usersFrames(error);
  return shortened(`${error.name}: ${error.message}`, longestMessage) + (origin ? ` ${origin.trim()}` : "");
}

function traceOf(error: unknown): string {
  const frames = error instanceof Error ? usersFrames(error) : [];
  return frames.length > 0 ? `${[shortened(`${error}`, 16_000), ...frames].join("\n")}\n` : "";
}

function failureFrom(error: unknown): Failure {
  if (ranOutOfMemory(error)) return { kind: "memory", detail: `ran out of memory: ${describe(error)}` };
  const { kind, detail } = error instanceof Error ? failureFromError(error) : { kind: "crash" as const, detail: "" };
  return { kind, detail: kind === "crash" ? describe(error) : shortened(detail, 2000) };
}

/** Node's own report ends in the stack, and only the end of a log is quoted. A module may have a handler of its own. */
function reportUncaught(error: unknown): void {
  if (process.listenerCount("uncaughtException") === 1)
    crash(`${traceOf(error)}uncaught ${describe(error, LOG_EXCERPT_BYTES / 2)}`);
}

type Reply = Parameters<typeof reply>[0];

function failed(failure?: Failure, trace?: string): Reply {
  return { head: { failure, trace }, times: [0, 0], blobs: [] };
}

const thrown = (error: unknown): Reply => failed(failureFrom(error), traceOf(error));

export function serve(): void {
  const handlers = createHandlers();
  process.prependListener("uncaughtException", reportUncaught);
  // Without this, a promise that never settles would end the process rather than run out of time.
  setInterval(() => {}, 2 ** 30);
  let baseline = Number.POSITIVE_INFINITY;

  const finish = (response: Reply, { operation, request, memoryBytes }: RequestHead, start: number): void => {
    if (operation === "load") baseline = ownPeakBytes();
    const tookTooMuch = performance.now() - start > SHORTEST_WATCHED_MS && ownPeakBytes() - baseline > memoryBytes;
    const detail = tookTooMuch && `exceeded the memory limit of ${formatSize(memoryBytes)}`;
    reply(detail ? failed({ kind: "memory", detail }) : response, "wholeLog" in request && request.wholeLog === true);
    const isSpent = operation === "solve" && isLongTask(request, response.times[0]);
    if (!tookTooMuch && !isSpent && response.head.failure?.kind !== "memory") begin();
    // The next task gets a fresh process, so this one only waits to be killed.
    else for (;;) receive();
  };

  const begin = (): void => {
    let frame = receive();
    for (; performance.now() + CLOCK_OFFSET_MS > frame.times[0]; frame = receive()) reply(failed());
    const head = frame.head as RequestHead;
    const start = performance.now();
    // Not at once, so that a stray rejection ends the task that caused it, and not a later one.
    const finishWith = (response: Reply): void => void setImmediate(() => finish(response, head, start));
    try {
      const response = handlers[head.operation](head.request as never, frame.blobs);
      if (response instanceof Promise) response.then(finishWith, (error) => finishWith(thrown(error)));
      else finishWith(response);
    } catch (error) {
      finishWith(thrown(error));
    }
  };
  begin();
}
