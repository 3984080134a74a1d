// One child process that hosts a user's module, watched from the outside.

import type { ChildProcess } from "node:child_process";
import { closeSync, fstatSync } from "node:fs";
import type { Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { type ReusedBuffer, toText } from "../../core/bytes.ts";
import { attempt, causeOf, SolvepoolError } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { crashed, type Failure, limitExceeded, logLimit, OUT_OF_MEMORY, withStderr } from "../failures.ts";
import { logExcerpt, readLog, truncateLog } from "../logs.ts";
import { ObservedProcess } from "../observing/observed.ts";
import type { Reads } from "../observing/reads.ts";
import { moduleHostArguments } from "../package-files.ts";
import { raiseStack } from "../processes/launch.ts";
import { Limiter } from "../processes/limiter.ts";
import { CHANNEL_FD, openNamelessFile, REPLIES_FD, Replies } from "../processes/mailbox.ts";
import { bytesOf, descendantsOf } from "../processes/proc.ts";
import { HAS_PROCESS_GROUPS, killGroup, scratchPath, startSupervised } from "../processes/supervisor.ts";
import { CLOCK_OFFSET_MS, coresWanted, LOOK_MS } from "../processes/watch.ts";
import type { ModuleSource, Plan } from "../protocol.ts";
import { type Frame, Framing, frameLength, takeFrom } from "./frames.ts";
import { isLongTask, type Operation, type ReplyHead, type RequestHead } from "./messages.ts";
import { pack, unpack } from "./parcels.ts";

export interface Call {
  operation: Operation;
  request: object;
  blobs: Uint8Array[];
  limits: Limits;
  startBy?: number;
  hasSecondTry?: boolean;
  /** Where a large answer may go. */
  memory?: ReusedBuffer;
  /** Without an exchange, the host ended before the call's turn. */
  settle(exchange?: Exchange): void;
  reject(error: unknown): void;
}

export interface Exchange extends ReplyHead {
  blobs: Uint8Array[];
  times?: Frame["times"];
  log?: Uint8Array;
  isCut?: boolean;
  /** See `Notes`. */
  cores?: number;
  /** Whether no other call has used the host. */
  fresh: boolean;
  /** All that the host has read since it began, since a module may keep any of it. */
  reads?: Reads;
}

/** For the bytes to travel; the module's own time is measured inside the host. */
const TRANSFER_ALLOWANCE_MS = 50;
const TRANSFER_BYTES_PER_MS = 50_000;
/** A look costs as much as many a call, so one that has only just begun waits for the next. */
const YOUNGEST_WATCHED_MS = 5;
const STDERR_FD = 2;
const LARGEST_STACK = 256 * MIB;

/** V8 must stop short of the system's limit, so that deep recursion ends in an error that names the stack. */
const WITH_DEEP_STACK = 'kb=$(ulimit -s); exec "$0" --stack-size=$((kb - kb / 16)) "$@"';

function hostWords(memoryBytes: number): string[] {
  const node = [
    process.execPath,
    `--max-old-space-size=${Math.ceil(memoryBytes / MIB) + 32}`,
    ...moduleHostArguments(),
  ];
  const stackBytes = Math.max(Math.min(0.75 * memoryBytes, LARGEST_STACK), 8 * MIB);
  return HAS_PROCESS_GROUPS ? ["/bin/sh", "-c", `${raiseStack(stackBytes)}; ${WITH_DEEP_STACK}`, ...node] : node;
}

export class HostProcess {
  alive = true;
  /** When its first pending call began, or else its last one ended. */
  busyAt = 0;
  private readonly child: ChildProcess;
  private readonly observed: ObservedProcess | undefined;
  private readonly channel: Socket | undefined;
  private readonly replies = new Replies(frameLength);
  /** Its stdout and stderr. */
  private readonly log = openNamelessFile();
  private readonly parcelFile = openNamelessFile("wx+");
  private parcelCall: Call | undefined;
  private readonly pending: Call[] = [];
  private readonly framing = new Framing();
  private head: RequestHead | undefined;
  private answered = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Of the first pending call. */
  private limiter: Limiter | undefined;
  private baseline: number | undefined;

  /** Its first call must be `load`. */
  constructor(source: ModuleSource, plan: Pick<Plan, "cwd" | "observer">, memoryBytes: number) {
    const [cwd, env] = [source.cwd ?? plan.cwd, source.env && { ...process.env, ...source.env }];
    const output = source.inspect ? STDERR_FD : this.log;
    const stdio = ["ignore" as const, output, output, "pipe" as const, this.replies.file, this.log, this.parcelFile];
    const words = hostWords(memoryBytes);
    this.observed = plan.observer && new ObservedProcess(plan.observer, words, { cwd, env, stdio });
    this.child = this.observed?.child ?? startSupervised(words, { cwd, env, stdio });
    this.channel = this.child.stdio?.[CHANNEL_FD] as Socket | undefined;
    this.channel?.on("data", (data) => this.hear(toText(data).trim())).on("error", () => {});
    this.child.on("error", (error) => this.breakOff(`cannot start Node: ${causeOf(error)}`));
    this.child.on("exit", (exitCode, signal) => this.ended(exitCode, signal));
  }

  get isIdle(): boolean {
    return this.pending.length === 0;
  }

  send(call: Call): void {
    const { operation, request, blobs, limits, startBy = Number.POSITIVE_INFINITY } = call;
    // Where the disk is full, the socket still serves.
    const parcel = this.parcelCall ? undefined : attempt(() => pack(this.parcelFile, blobs));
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
    // All the calls of this turn travel together.
    const { channel } = this;
    if (channel?.writableCorked === 0) {
      channel.cork();
      process.nextTick(() => channel.uncork());
    }
    for (const piece of this.framing.encode(frame)) channel?.write(piece);
    this.timer ??= setInterval(() => this.look(), LOOK_MS);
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

  /** The host, and then all that it has started. */
  private processes(): number[] {
    const { pid = 0 } = this.child;
    return this.observed ? descendantsOf(pid) : [pid, ...descendantsOf(pid)];
  }

  private hear(code: string): void {
    if (code === "") this.readReplies();
    else if (!["ENOSPC", "EDQUOT", "EFBIG"].includes(code)) this.fail(() => misused(CHANNEL_FD));
    else this.breakOff(`cannot keep a module's answer in ${scratchPath("")}: ${causeOf({ code })}`);
  }

  /** For what is no fault of the module. */
  private breakOff(cause: string): void {
    for (const { reject } of this.pending.splice(0)) reject(new SolvepoolError(cause));
    this.stop();
  }

  /** Ends the host, and blames the call that it was on. */
  private fail(failureFor: (log: Uint8Array) => Failure, knownLog?: Uint8Array): void {
    if (!this.alive) return;
    const log = knownLog ?? readLog(this.log, fstatSync(this.log).size);
    const [guilty, fresh] = [this.pending.shift(), this.answered <= 1];
    const [others, reads] = [this.pending.splice(0), this.observed?.reads];
    this.stop();
    guilty?.settle({
      failure: failureFor(log),
      blobs: [],
      log,
      isCut: true,
      fresh,
      reads,
      cores: this.limiter && coresWanted(this.limiter.watch),
    });
    for (const call of others) call.settle();
  }

  private ended(exitCode: number | null, signal: string | null): void {
    this.readReplies();
    this.fail((log) =>
      signal && OUT_OF_MEMORY.test(toText(log))
        ? { kind: "memory", detail: `V8 ran out of memory (${signal})` }
        : crashed({ exitCode, signal, stderr: logExcerpt(log) }),
    );
  }

  private look(): void {
    this.readReplies();
    const [call] = this.pending;
    if (!call) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    if (!this.limiter && performance.now() - this.busyAt < YOUNGEST_WATCHED_MS) return;
    const { limits, blobs } = call;
    const pids = this.processes();
    const bytes = blobs.reduce((total, blob) => total + blob.length, this.replies.unfinishedBytes);
    // A first look knows nothing of the call's waits for a core, and so cannot tell whether it is late.
    const ms = this.limiter ? TRANSFER_ALLOWANCE_MS + bytes / TRANSFER_BYTES_PER_MS : Number.POSITIVE_INFINITY;
    this.limiter ??= new Limiter(call, this.busyAt, pids);
    // This stops a call that goes on. One that ends is judged by the host's own, exact figures.
    const overrun = this.limiter.look(pids, { ms, bytes: this.baseline ?? Number.POSITIVE_INFINITY });
    if (fstatSync(this.log).size > logLimit(limits)) this.fail((log) => loggedTooMuch(limits, log));
    else if (overrun) this.fail((log) => limitExceeded(overrun, limits, logExcerpt(log)));
  }

  private readReplies(): void {
    const replies = this.alive ? this.replies.read() : [];
    const reads = replies.length > 0 ? this.observed?.reads : undefined;
    try {
      for (const reply of replies) if (this.alive) this.take(this.framing.decode(takeFrom(reply)), reads);
    } catch {
      this.fail(() => misused(REPLIES_FD));
    }
    if (replies.length > 0) this.busyAt = performance.now();
    if (this.alive && this.pending.length === 0) this.replies.tidy();
  }

  private take({ head, times, blobs }: Frame, reads: Reads | undefined): void {
    const { reply, failure, trace, logged = 0, parcel } = head as ReplyHead;
    const { limits, operation, memory, settle } = this.pending[0];
    const log = logged > 0 ? blobs.pop() : undefined;
    const answers = parcel ? unpack(this.parcelFile, parcel, memory) : blobs;
    const refusal = failure?.kind === "memory" ? failure : logged > logLimit(limits) && loggedTooMuch(limits, log);
    if (refusal) {
      this.fail(() => refusal, log?.length === logged ? truncateLog(log) : log);
      return;
    }
    // From now on, memory beyond what Node and the loaded module take counts against the limit.
    if (operation === "load") this.baseline = bytesOf(this.processes().slice(0, 1), "VmHWM");
    if (this.pending[0] === this.parcelCall) this.parcelCall = undefined;
    const { request } = this.pending.shift() as Call;
    const endsAfter = operation === "solve" && isLongTask(request, times[0]);
    this.limiter = undefined;
    const told =
      failure?.kind === "crash" ? { ...failure, detail: withStderr(failure.detail, logExcerpt(log)) } : failure;
    const whole = trace ? Buffer.concat([log ?? Buffer.alloc(0), Buffer.from(trace)]) : log;
    settle({
      reply,
      failure: told,
      times,
      blobs: answers,
      log: whole,
      isCut: (log?.length ?? 0) !== logged,
      fresh: ++this.answered <= 2,
      reads,
    });
    if (endsAfter) this.stop();
  }
}

function misused(file: number): Failure {
  return { kind: "crash", detail: `the module wrote to file descriptor ${file}, which is solvepool's` };
}

function loggedTooMuch(limits: Limits, log: Uint8Array | undefined): Failure {
  return limitExceeded("output", { ...limits, outputBytes: logLimit(limits) }, logExcerpt(log));
}
