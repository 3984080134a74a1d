// One child process that hosts a user's module, watched from the outside.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { causeOf } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import {
  crashed,
  type Failure,
  type LimitKind,
  limitExceeded,
  logLimit,
  OUT_OF_MEMORY,
  STDERR_TAIL_BYTES,
  withStderr,
} from "../failures.ts";
import { moduleHostArguments } from "../package-files.ts";
import { descendantBytes, peakResidentBytes, WATCH_INTERVAL_MS } from "../processes/proc.ts";
import { HAS_PROCESS_GROUPS, killGroup, supervise } from "../processes/supervisor.ts";
import {
  CHANNEL_FD,
  decodeFrame,
  encodeFrame,
  type Frame,
  frameLength,
  PREFIX_BYTES,
  type Thrown,
} from "./messages.ts";

export type Exchange = Frame | { failure: Failure };

/** For the bytes to travel; the module's own time is measured inside the host. */
const TRANSFER_ALLOWANCE_MS = 50;
const TRANSFER_BYTES_PER_MS = 50_000;
/** A shorter call cannot touch enough memory to be worth a look. */
const SHORTEST_WATCHED_MS = 2;
const LAST_WORDS_MS = 200;

interface Pending {
  limits: Limits;
  start: number;
  logged: number;
  settle(exchange: Exchange): void;
}

export class HostProcess {
  alive = true;
  private readonly child: ChildProcess;
  private readonly channel: Socket;
  private pending: Pending | undefined;
  private received: Buffer[] = [];
  private receivedBytes = 0;
  private stderr = "";
  private saidOutOfMemory = false;
  private baseline: number | undefined;

  constructor(cwd: string, memoryBytes: number) {
    const heapMib = Math.ceil(memoryBytes / MIB) + 32;
    this.child = spawn(process.execPath, [`--max-old-space-size=${heapMib}`, ...moduleHostArguments()], {
      cwd,
      detached: HAS_PROCESS_GROUPS,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    supervise(this.child);
    this.channel = this.child.stdio[CHANNEL_FD] as Socket;
    this.channel.on("data", (data) => this.receive(data)).on("error", () => {});
    this.child.stdout?.on("data", (data) => this.countLog(data));
    this.child.stderr?.on("data", (data) => this.keepStderr(data));
    this.child.on("error", (error) => this.fail({ kind: "crash", detail: `cannot start Node: ${causeOf(error)}` }));
    this.child.on("exit", (exitCode, signal) => this.ended(exitCode, signal));
  }

  /** From now on, memory beyond what Node and the loaded module take counts against the limit. */
  startCountingMemory(): void {
    this.baseline = this.memoryBytes();
  }

  exchange(frame: Frame, limits: Limits): Promise<Exchange> {
    const bytes = encodeFrame(frame);
    const allowedMs = limits.timeoutMs + TRANSFER_ALLOWANCE_MS + bytes.length / TRANSFER_BYTES_PER_MS;
    return new Promise((resolve) => {
      const start = performance.now();
      let overdue = false;
      const timer = setInterval(() => {
        if (this.overMemory(limits)) this.stopAt("memory", limits);
        else if (overdue) this.stopAt("time", limits);
        // Acted on a tick later, so that a reply which is already waiting gets read first.
        overdue = performance.now() - start > allowedMs + this.receivedBytes / TRANSFER_BYTES_PER_MS;
      }, WATCH_INTERVAL_MS);
      const settle = (exchange: Exchange): void => {
        clearInterval(timer);
        this.pending = undefined;
        resolve(exchange);
      };
      this.pending = { limits, start, logged: 0, settle };
      this.stderr = "";
      this.channel.write(bytes);
    });
  }

  stop(): void {
    this.alive = false;
    killGroup(this.child);
    for (const stream of this.child.stdio) stream?.destroy();
  }

  private memoryBytes(): number {
    const pid = this.child.pid ?? 0;
    return peakResidentBytes(pid) + descendantBytes(pid);
  }

  private overMemory({ memoryBytes }: Limits): boolean {
    return this.baseline !== undefined && this.memoryBytes() - this.baseline > memoryBytes;
  }

  private fail(failure: Failure): void {
    this.stop();
    this.pending?.settle({ failure });
  }

  private stopAt(limit: LimitKind, limits: Limits): void {
    this.fail(limitExceeded(limit, limits, this.stderr));
  }

  private countLog(data: Buffer): void {
    if (!this.pending) return;
    const { limits } = this.pending;
    this.pending.logged += data.length;
    const outputBytes = logLimit(limits);
    if (this.pending.logged > outputBytes) this.stopAt("output", { ...limits, outputBytes });
  }

  private keepStderr(data: Buffer): void {
    const text = this.stderr + data.toString();
    this.saidOutOfMemory ||= OUT_OF_MEMORY.test(text);
    this.stderr = text.slice(-STDERR_TAIL_BYTES);
    this.countLog(data);
  }

  private ended(exitCode: number | null, signal: string | null): void {
    if (!this.alive) return;
    this.alive = false;
    killGroup(this.child);
    const report = (): void => {
      clearTimeout(timer);
      if (this.saidOutOfMemory && signal) this.fail({ kind: "memory", detail: `V8 ran out of memory (${signal})` });
      else this.fail(crashed({ exitCode, signal, stderr: this.stderr }));
    };
    // The end of stderr may still be in the pipe, which an escaped descendant could hold open for ever.
    const timer = setTimeout(report, LAST_WORDS_MS);
    this.child.once("close", report);
  }

  private receive(data: Buffer): void {
    this.received.push(data);
    this.receivedBytes += data.length;
    if (this.received[0].length < PREFIX_BYTES) this.received = [Buffer.concat(this.received)];
    if (this.receivedBytes < PREFIX_BYTES || this.receivedBytes < frameLength(this.received[0])) return;
    const bytes = this.received.length === 1 ? this.received[0] : Buffer.concat(this.received);
    this.received = [];
    this.receivedBytes = 0;
    try {
      this.answered(decodeFrame(bytes));
    } catch {
      this.fail({ kind: "crash", detail: `the module wrote to file descriptor ${CHANNEL_FD}, which is solvepool's` });
    }
  }

  private answered(frame: Frame): void {
    if (!this.pending) return;
    const { limits, start, settle } = this.pending;
    const { failure } = frame.head as Partial<Thrown>;
    if (failure?.kind === "memory") this.fail(failure);
    else if (performance.now() - start > SHORTEST_WATCHED_MS && this.overMemory(limits)) this.stopAt("memory", limits);
    else if (failure?.kind !== "crash") settle(failure ? { failure } : frame);
    // What it wrote before it threw may be read later in this turn of the event loop.
    else
      setImmediate(() =>
        this.pending?.settle({ failure: { ...failure, detail: withStderr(failure.detail, this.stderr) } }),
      );
  }
}
