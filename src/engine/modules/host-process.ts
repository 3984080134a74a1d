// A thread's handle on one child process that hosts a user's module. It sends calls, reads replies and enforces limits.
// serve.ts is the other end.

import type { ChildProcess } from "node:child_process";
import { closeSync, fstatSync } from "node:fs";
import type { Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { type ReusedBuffer, toText } from "../../core/bytes.ts";
import { attempt, describeCause, SolvepoolError } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { crashed, type Failure, limitExceeded, logLimit, OUT_OF_MEMORY, withStderr } from "../failures.ts";
import { logExcerpt, readLog, truncateLog } from "../logs.ts";
import { ObservedProcess } from "../observing/observed.ts";
import type { Reads } from "../observing/reads.ts";
import { hostArguments } from "../package-files.ts";
import { CHANNEL_FD, openUnlinkedFile, REPLIES_FD, Replies } from "../processes/mailbox.ts";
import { findDescendants, readMemoryField } from "../processes/proc.ts";
import { stackLimitCommand } from "../processes/runner.ts";
import { HAS_PROCESS_GROUPS, killGroup, scratchPath, startSupervised } from "../processes/supervisor.ts";
import { CLOCK_OFFSET_MS, coresWanted, Limiter, SAMPLE_INTERVAL_MS } from "../processes/watch.ts";
import type { ModuleSource, Plan } from "../protocol.ts";
import { type Frame, Framing, frameLength, readParcel, takeFrom, writeParcel } from "./frames.ts";
import { isLongTask, type Operation, type ReplyHead, type RequestHead } from "./messages.ts";

export interface Call {
  operation: Operation;
  request: object;
  blobs: Uint8Array[];
  limits: Limits;
  startBy?: number;
  hasSecondTry?: boolean;
  /** A buffer that a large answer may be read into. */
  answerBuffer?: ReusedBuffer;
  /** `exchange` is undefined if the host ended before the call began. */
  settle(callResult?: CallResult): void;
  reject(error: unknown): void;
}

export interface CallResult extends ReplyHead {
  blobs: Uint8Array[];
  times?: Frame["times"];
  log?: Uint8Array;
  /** Whether `log` is already cut to its head and its tail. */
  isLogTruncated?: boolean;
  /** As in `Notes`. */
  cores?: number;
  /** Whether this was the host's first call after loading the module. */
  fresh: boolean;
  /** All that the host has read since it started, since a module may have kept any of it. */
  reads?: Reads;
}

/** The time allowed for a call's bytes to travel. The module's own time is measured inside the host. */
const TRANSFER_ALLOWANCE_MS = 50;
const TRANSFER_BYTES_PER_MS = 50_000;
/** A sample costs as much as many calls do, so a call that has only just begun is not sampled. */
const MIN_SAMPLED_MS = 5;
const STDERR_FD = 2;
const LARGEST_STACK = 256 * MIB;

/** V8 must stop short of the system's limit, so that deep recursion ends in an error that names the stack. */
const WITH_DEEP_STACK = 'kb=$(ulimit -s); exec "$0" --stack-size=$((kb - kb / 16)) "$@"';

export const heapFlag = (memoryBytes: number): string => `--max-old-space-size=${Math.ceil(memoryBytes / MIB) + 32}`;

export const hostStackBytes = (memoryBytes: number): number =>
  Math.max(Math.min(0.75 * memoryBytes, LARGEST_STACK), 8 * MIB);

export function hostCommand(memoryBytes: number): string[] {
  const node = [process.execPath, heapFlag(memoryBytes), ...hostArguments("module-host")];
  const script = `${stackLimitCommand(hostStackBytes(memoryBytes))}; ${WITH_DEEP_STACK}`;
  return HAS_PROCESS_GROUPS ? ["/bin/sh", "-c", script, ...node] : node;
}

export class HostProcess {
  alive = true;
  /** When the first pending call began or, if there is none, when the last call ended. */
  busyAt = 0;
  private readonly child: ChildProcess;
  private readonly observed: ObservedProcess | undefined;
  private readonly channel: Socket | undefined;
  private readonly replies = new Replies(frameLength);
  /** The file behind the host's stdout and stderr. */
  private readonly log = openUnlinkedFile();
  private readonly parcelFile = openUnlinkedFile("wx+");
  private parcelCall: Call | undefined;
  private readonly pending: Call[] = [];
  private readonly framing = new Framing();
  private head: RequestHead | undefined;
  /** How many calls the host has answered, including `load`. */
  private answered = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The limiter of the first pending call. */
  private limiter: Limiter | undefined;
  private baselineBytes: number | undefined;

  /** The host's first call must be `load`. */
  constructor(source: ModuleSource, plan: Pick<Plan, "cwd" | "observer">, words: string[]) {
    const cwd = source.cwd ?? plan.cwd;
    const env = source.env && { ...process.env, ...source.env };
    const output = source.inspect ? STDERR_FD : this.log;
    const stdio = ["ignore" as const, output, output, "pipe" as const, this.replies.file, this.log, this.parcelFile];
    this.observed = plan.observer && new ObservedProcess(plan.observer, words, { cwd, env, stdio });
    this.child = this.observed?.child ?? startSupervised(words, { cwd, env, stdio });
    this.channel = this.child.stdio?.[CHANNEL_FD] as Socket | undefined;
    this.channel?.on("data", (data) => this.onSocketData(toText(data).trim())).on("error", () => {});
    this.child.on("error", (error) => this.abort(`cannot start Node: ${describeCause(error)}`));
    this.child.on("exit", (exitCode, signal) => this.onExit(exitCode, signal));
  }

  get isIdle(): boolean {
    return this.pending.length === 0;
  }

  send(call: Call): void {
    const { operation, request, blobs, limits, startBy = Number.POSITIVE_INFINITY } = call;
    // If the disk is full, the blobs go through the socket instead.
    const parcel = this.parcelCall ? undefined : attempt(() => writeParcel(this.parcelFile, blobs));
    if (parcel) this.parcelCall = call;
    if (this.pending.push(call) === 1) this.busyAt = performance.now();
    const { head } = this;
    const { memoryBytes } = limits;
    if (
      head?.operation !== operation ||
      head.request !== request ||
      head.memoryBytes !== memoryBytes ||
      head.parcel !== parcel
    )
      this.head = { operation, request, memoryBytes, parcel };
    const frame: Frame = { head: this.head, times: [startBy + CLOCK_OFFSET_MS, 0], blobs: parcel ? [] : blobs };
    // All the calls of this turn of the event loop go in one write.
    const { channel } = this;
    if (channel?.writableCorked === 0) {
      channel.cork();
      process.nextTick(() => channel.uncork());
    }
    for (const piece of this.framing.encode(frame)) channel?.write(piece);
    this.timer ??= setInterval(() => this.sample(), SAMPLE_INTERVAL_MS);
  }

  stop(): void {
    if (!this.alive) return;
    this.alive = false;
    clearInterval(this.timer);
    killGroup(this.child);
    this.channel?.destroy();
    this.replies.close();
    for (const file of [this.log, this.parcelFile]) closeSync(file);
    this.observed?.close();
    for (const call of this.pending.splice(0)) call.settle();
  }

  /** The ids of the host and then of its descendants. */
  private processes(): number[] {
    const { pid = 0 } = this.child;
    return this.observed ? findDescendants(pid) : [pid, ...findDescendants(pid)];
  }

  private onSocketData(code: string): void {
    if (code === "") this.readReplies();
    else if (!["ENOSPC", "EDQUOT", "EFBIG"].includes(code)) this.fail(() => wroteToReservedFd(CHANNEL_FD));
    else this.abort(`cannot keep a module's answer in ${scratchPath("")}: ${describeCause({ code })}`);
  }

  /** Rejects all pending calls and ends the host, after an error that is not the module's fault. */
  private abort(cause: string): void {
    for (const { reject } of this.pending.splice(0)) reject(new SolvepoolError(cause));
    this.stop();
  }

  /** Ends the host, and blames the call that it was running. */
  private fail(failureFor: (log: Uint8Array) => Failure, knownLog?: Uint8Array): void {
    if (!this.alive) return;
    const log = knownLog ?? readLog(this.log, fstatSync(this.log).size);
    const current = this.pending.shift();
    const fresh = this.answered <= 1;
    const queued = this.pending.splice(0);
    const reads = this.observed?.reads;
    this.stop();
    current?.settle({
      failure: failureFor(log),
      blobs: [],
      log,
      isLogTruncated: true,
      fresh,
      reads,
      cores: this.limiter && coresWanted(this.limiter.watch),
    });
    for (const call of queued) call.settle();
  }

  private onExit(exitCode: number | null, signal: string | null): void {
    this.readReplies();
    this.fail((log) =>
      signal && OUT_OF_MEMORY.test(toText(log))
        ? { kind: "memory", detail: `V8 ran out of memory (${signal})` }
        : crashed({ exitCode, signal, stderr: logExcerpt(log) }),
    );
  }

  private sample(): void {
    this.readReplies();
    const [call] = this.pending;
    if (!call) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    if (!this.limiter && performance.now() - this.busyAt < MIN_SAMPLED_MS) return;
    const { limits, blobs } = call;
    const pids = this.processes();
    const bytes = blobs.reduce((total, blob) => total + blob.length, this.replies.unfinishedBytes);
    // The first sample knows nothing of the call's waits for a core, and so cannot tell whether the call is late.
    const ms = this.limiter ? TRANSFER_ALLOWANCE_MS + bytes / TRANSFER_BYTES_PER_MS : Number.POSITIVE_INFINITY;
    this.limiter ??= new Limiter(call, this.busyAt, pids);
    // Sampling only stops a call that is still running. A finished call is judged by the host's exact figures.
    const overrun = this.limiter.check(pids, { ms, bytes: this.baselineBytes ?? Number.POSITIVE_INFINITY });
    if (fstatSync(this.log).size > logLimit(limits)) this.fail((log) => loggedTooMuch(limits, log));
    else if (overrun) this.fail((log) => limitExceeded(overrun, limits, logExcerpt(log)));
  }

  private readReplies(): void {
    const replies = this.alive ? this.replies.read() : [];
    const reads = replies.length > 0 ? this.observed?.reads : undefined;
    try {
      for (const reply of replies) if (this.alive) this.settleFirstCall(this.framing.decode(takeFrom(reply)), reads);
    } catch {
      this.fail(() => wroteToReservedFd(REPLIES_FD));
    }
    if (replies.length > 0) this.busyAt = performance.now();
    if (this.alive && this.pending.length === 0) this.replies.truncateIfLong();
  }

  private settleFirstCall({ head, times, blobs }: Frame, reads: Reads | undefined): void {
    const { reply, failure, trace, logged = 0, parcel } = head as ReplyHead;
    const { limits, operation, answerBuffer, settle } = this.pending[0];
    const log = logged > 0 ? blobs.pop() : undefined;
    const answers = parcel ? readParcel(this.parcelFile, parcel, answerBuffer) : blobs;
    const refusal = failure?.kind === "memory" ? failure : logged > logLimit(limits) && loggedTooMuch(limits, log);
    if (refusal) {
      this.fail(() => refusal, log?.length === logged ? truncateLog(log) : log);
      return;
    }
    // From now on, memory beyond what Node and the loaded module take counts against the limit.
    if (operation === "load") this.baselineBytes = readMemoryField(this.processes().slice(0, 1), "VmHWM");
    if (this.pending[0] === this.parcelCall) this.parcelCall = undefined;
    const { request } = this.pending.shift() as Call;
    const endsAfter = operation === "solve" && isLongTask(request, times[0]);
    this.limiter = undefined;
    const failureWithLog =
      failure?.kind === "crash" ? { ...failure, detail: withStderr(failure.detail, logExcerpt(log)) } : failure;
    const logWithTrace = trace ? Buffer.concat([log ?? Buffer.alloc(0), Buffer.from(trace)]) : log;
    settle({
      reply,
      failure: failureWithLog,
      times,
      blobs: answers,
      log: logWithTrace,
      isLogTruncated: (log?.length ?? 0) !== logged,
      fresh: ++this.answered <= 2,
      reads,
    });
    if (endsAfter) this.stop();
  }
}

function wroteToReservedFd(file: number): Failure {
  return { kind: "crash", detail: `the module wrote to file descriptor ${file}, which is solvepool's` };
}

function loggedTooMuch(limits: Limits, log: Uint8Array | undefined): Failure {
  return limitExceeded("output", { ...limits, outputBytes: logLimit(limits) }, logExcerpt(log));
}
