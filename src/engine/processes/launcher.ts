// Runs programs through workers/launcher. Requests queue in its socket, so the next program starts without
// waiting for this thread.
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { constants, devNull } from "node:os";
import { getSystemErrorName } from "node:util";
import { causeOf, SolvepoolError } from "../../core/errors.ts";
import { logLimit } from "../failures.ts";
import { cutLog } from "../logs.ts";
import { cannotStart, type Exit, type Launch, type Runner, stackBytesFor } from "./launch.ts";
import { membersOfSession } from "./proc.ts";
import { signalAll, startChild } from "./supervisor.ts";
import { CLOCK_OFFSET_MS, mostWaitedMs } from "./watch.ts";

// These follow workers/launcher/messages.h.
const OUTCOMES = ["ended", "declined", "time", "starvation", "memory", "output", "not started", "not kept"] as const;
const REPLY_FIELDS = 15;
const REPLY_BYTES = 8 * REPLY_FIELDS;

function encodeRequest(launch: Launch): Buffer {
  const { words, limits, answerFile } = launch;
  const variables = Object.entries(launch.env).map(([name, value]) => `${name}=${value}`);
  const strings = [launch.cwd, launch.stdin ?? devNull, launch.spill, answerFile ?? "", ...words, ...variables];
  if (strings.some((string) => string.includes("\0"))) throw cannotStart(words[0], "a word holds a zero byte");
  const text = Buffer.from(`${strings.join("\0")}\0`);
  const numbers = Float64Array.of(
    ...[text.length, words.length, variables.length],
    (launch.startBy ?? Number.POSITIVE_INFINITY) + CLOCK_OFFSET_MS,
    ...[limits.timeoutMs, launch.graceMs ?? 0, mostWaitedMs(limits.timeoutMs, launch.hasSecondTry)],
    ...[limits.memoryBytes, stackBytesFor(limits)],
    ...[answerFile ? logLimit(limits) : limits.outputBytes, logLimit(limits), limits.outputBytes],
  );
  return Buffer.concat([new Uint8Array(numbers.buffer), text]);
}

function signalName(number: number): string {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

function decodeReply(fields: Float64Array, streams: Buffer, { words, spill }: Launch): Exit | undefined {
  const [code, errno, exitCode, signal, toldToStop, wallMs, cpuMs, waitedMs, peakBytes, stackBytes, heapBytes] = fields;
  const [stdoutBytes, stderrBytes, stdoutSent] = fields.subarray(11);
  const outcome = OUTCOMES[code];
  if (outcome === "declined") return undefined;
  if (outcome === "not started" || outcome === "not kept") {
    const name = getSystemErrorName(-errno);
    const error = Object.assign(new Error(name), { code: name });
    if (outcome === "not started") throw cannotStart(words[0], error);
    throw new SolvepoolError(`cannot keep a program's output in ${spill}: ${causeOf(error)}`);
  }
  return {
    stoppedFor: outcome === "ended" ? undefined : outcome,
    exitCode: signal ? null : exitCode,
    signal: signal ? signalName(signal) : null,
    toldToStop: toldToStop !== 0,
    ...{ wallMs, cpuMs, waitedMs, peakBytes, stackBytes, heapBytes },
    stdout: stdoutSent === stdoutBytes ? streams.subarray(0, stdoutSent) : { spill, size: stdoutBytes },
    stderr: cutLog(streams.subarray(stdoutSent), stderrBytes),
  };
}

interface Pending {
  launch: Launch;
  resolve(exit: Exit | undefined): void;
  reject(error: unknown): void;
}

export class Launcher implements Runner {
  private readonly path: string;
  private readonly pending: Pending[] = [];
  private socket: Socket | undefined;
  private received: Buffer = Buffer.alloc(0);

  constructor(path: string) {
    this.path = path;
  }

  run(launch: Launch): Promise<Exit | undefined> {
    return new Promise((resolve, reject) => {
      const request = encodeRequest(launch);
      this.socket ??= this.start();
      this.pending.push({ launch, resolve, reject });
      this.socket.write(request);
    });
  }

  /** The launcher kills its program and ends as soon as the socket closes. */
  close(): void {
    this.socket?.destroy();
    this.socket = undefined;
    this.received = Buffer.alloc(0);
    this.rejectAll(new SolvepoolError("the launcher was closed"));
  }

  private rejectAll(error: SolvepoolError): void {
    for (const { reject } of this.pending.splice(0)) reject(error);
  }

  private start(): Socket {
    const child = startChild([this.path], { stdio: ["ignore", "ignore", "ignore", "pipe"] }, () => this.close());
    child.on("error", (error) => {
      this.rejectAll(cannotStart(this.path, error));
      this.close();
    });
    const socket = child.stdio?.[3] as Socket | undefined;
    if (!socket) throw cannotStart(this.path, "too many files are open");
    child.on("close", () => this.socket === socket && this.replace(child));
    return socket.on("data", (data) => this.receive(data)).on("error", () => {});
  }

  /** A program can kill its parent. That costs its own task, and the others go to a new launcher. */
  private replace({ pid = 0, exitCode, signalCode }: ChildProcess): void {
    signalAll(membersOfSession(pid), "SIGKILL");
    const [guilty, ...others] = this.pending.splice(0);
    this.close();
    const nothing = new Uint8Array(0);
    guilty?.resolve({
      ...{ exitCode: null, signal: signalCode ?? (exitCode === 0 ? "SIGTERM" : "SIGKILL"), toldToStop: false },
      ...{ wallMs: 0, waitedMs: 0, peakBytes: 0, stackBytes: 0, heapBytes: 0, stdout: nothing, stderr: nothing },
    });
    for (const { launch, resolve, reject } of others) this.run(launch).then(resolve, reject);
  }

  private receive(data: Buffer): void {
    this.received = this.received.length > 0 ? Buffer.concat([this.received, data]) : data;
    while (this.received.length >= REPLY_BYTES) {
      const fields = new Float64Array(new Uint8Array(this.received.subarray(0, REPLY_BYTES)).buffer);
      const length = REPLY_BYTES + fields[REPLY_FIELDS - 2] + fields[REPLY_FIELDS - 1];
      if (this.received.length < length) return;
      const { launch, resolve, reject } = this.pending.shift() as Pending;
      try {
        resolve(decodeReply(fields, this.received.subarray(REPLY_BYTES, length), launch));
      } catch (error) {
        reject(error);
      }
      this.received = this.received.subarray(length);
    }
  }
}
