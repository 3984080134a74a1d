// Runs programs through the C program in workers/launcher, which starts the next one without waiting for this thread.

import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { constants, devNull } from "node:os";
import { getSystemErrorName } from "node:util";
import { describeCause, SolvepoolError } from "../../core/errors.ts";
import { logLimit } from "../failures.ts";
import { truncateLog } from "../logs.ts";
import { observerCommand, parseTaskReads } from "../observing/observed.ts";
import type { Observer } from "../protocol.ts";
import { TOO_LATE } from "../queueing.ts";
import { CHANNEL_FD, Replies } from "./mailbox.ts";
import { findSessionMembers } from "./proc.ts";
import { cannotStart, type Exit, type Launch, type Runner, stackBytesFor, stdoutLimit } from "./runner.ts";
import { scratchPath, signalAll, startChild } from "./supervisor.ts";
import { CLOCK_OFFSET_MS, maxWaitMs } from "./watch.ts";

// The outcomes, and the fields of a request and a reply, are in the order of workers/launcher/messages.h.
const OUTCOMES = [
  "ended",
  "declined",
  "time",
  "processor time",
  "starvation",
  "memory",
  "output",
  "not started",
  "not kept",
  "called off",
  "too quick",
] as const;
const ROLES = [undefined, "solver", "interactor", "tester"];
const RECORDINGS = ["never", "unless quick", "always"];
const FIELD = {
  outcome: 0,
  errno: 1,
  exitCode: 2,
  signal: 3,
  toldToStop: 4,
  wallMs: 5,
  cpuMs: 6,
  waitedMs: 7,
  peakBytes: 8,
  stackBytes: 9,
  heapBytes: 10,
  stdoutBytes: 11,
  stderrBytes: 12,
  stdoutBytesWhenTold: 13,
  wantedMs: 14,
  stdoutSent: 15,
  stderrSent: 16,
  eventsSent: 17,
  wasJoined: 18,
  wasWaiting: 19,
  wasTold: 20,
  hadJudged: 21,
  saidBytes: 22,
  dialogueBytes: 23,
  dialogueSent: 24,
};
const REPLY_FIELDS = Object.keys(FIELD).length;
const REPLY_BYTES = 8 * REPLY_FIELDS;

function encodeRequest(launch: Launch): Buffer {
  const { words, env, limits, answerFile, seat } = launch;
  const variables = Object.keys(env).map((name) => `${name}=${env[name]}`);
  const strings = [launch.cwd, launch.stdin ?? devNull, launch.spill, launch.logSpill ?? "", answerFile ?? ""].concat(
    seat?.folder ?? "",
    words,
    variables,
  );
  if (strings.some((string) => string.includes("\0"))) throw cannotStart(words[0], "an argument contains a NUL byte");
  const text = `${strings.join("\0")}\0`;
  const numbers = [
    Buffer.byteLength(text),
    words.length,
    variables.length,
    (launch.startBy ?? Number.POSITIVE_INFINITY) + CLOCK_OFFSET_MS,
    limits.timeoutMs,
    launch.graceMs ?? 0,
    maxWaitMs(limits.timeoutMs, launch.hasSecondTry),
    limits.cpuLimitMs ?? 0,
    limits.memoryBytes,
    stackBytesFor(limits),
    stdoutLimit(launch),
    logLimit(limits),
    limits.outputBytes,
    ROLES.indexOf(seat?.role),
    RECORDINGS.indexOf(seat?.recording ?? "never"),
    seat?.mostSaidBytes ?? 0,
  ];
  const request = Buffer.allocUnsafe(8 * numbers.length + numbers[0]);
  // A Float64Array needs an offset that is a multiple of 8, which Node's buffers have.
  new Float64Array(request.buffer, request.byteOffset, numbers.length).set(numbers);
  request.write(text, 8 * numbers.length);
  return request;
}

const fields = new Float64Array(REPLY_FIELDS);
const fieldBytes = new Uint8Array(fields.buffer);

function replyLength(bytes: Buffer, start: number, end: number): number {
  if (end - start < REPLY_BYTES) return Number.POSITIVE_INFINITY;
  bytes.copy(fieldBytes, 0, start, start + REPLY_BYTES);
  const logsSent = fields[FIELD.stderrSent] + fields[FIELD.dialogueSent];
  return REPLY_BYTES + fields[FIELD.stdoutSent] + logsSent + fields[FIELD.eventsSent];
}

function systemError(errno: number): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(code), { code });
}

function signalName(number: number): string {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

function decodeReply(reply: Buffer, { words, cwd, spill, logSpill, seat }: Launch, observer?: Observer): Exit {
  reply.copy(fieldBytes);
  const outcome = OUTCOMES[fields[FIELD.outcome]];
  const errno = fields[FIELD.errno];
  const signal = fields[FIELD.signal];
  const stdoutBytes = fields[FIELD.stdoutBytes];
  const stderrBytes = fields[FIELD.stderrBytes];
  const stdoutEnd = REPLY_BYTES + fields[FIELD.stdoutSent];
  const stderrEnd = stdoutEnd + fields[FIELD.stderrSent];
  const dialogueEnd = stderrEnd + fields[FIELD.dialogueSent];
  if (outcome === "declined") throw TOO_LATE;
  const reads = observer && parseTaskReads(reply.toString("utf8", dialogueEnd), observer, cwd);
  if (outcome === "not started") throw cannotStart(words[0], systemError(errno));
  if (outcome === "not kept") throw cannotSaveOutput(errno);
  return {
    stoppedFor: outcome === "ended" || outcome === "called off" || outcome === "too quick" ? undefined : outcome,
    exitCode: signal ? null : fields[FIELD.exitCode],
    signal: signal ? signalName(signal) : null,
    toldToStop: fields[FIELD.toldToStop] !== 0,
    wroteAfterStop: stdoutBytes > fields[FIELD.stdoutBytesWhenTold],
    wantedMs: fields[FIELD.wantedMs],
    wallMs: fields[FIELD.wallMs],
    cpuMs: fields[FIELD.cpuMs],
    waitedMs: fields[FIELD.waitedMs],
    peakBytes: fields[FIELD.peakBytes],
    stackBytes: fields[FIELD.stackBytes],
    heapBytes: fields[FIELD.heapBytes],
    stdout:
      fields[FIELD.stdoutSent] === stdoutBytes ? reply.subarray(REPLY_BYTES, stdoutEnd) : { spill, size: stdoutBytes },
    stderr: truncateLog(reply.subarray(stdoutEnd, stderrEnd), stderrBytes),
    reads,
    wholeStderr:
      logSpill && stderrBytes > fields[FIELD.stderrSent] ? { spill: logSpill, size: stderrBytes } : undefined,
    dialogue: seat && {
      wasJoined: fields[FIELD.wasJoined] !== 0,
      wasWaiting: fields[FIELD.wasWaiting] !== 0,
      wasTold: fields[FIELD.wasTold] !== 0,
      hadJudged: fields[FIELD.hadJudged] !== 0,
      wasTooQuick: outcome === "too quick",
      saidBytes: fields[FIELD.saidBytes],
      unheardBytes: stdoutBytes,
      transcript: truncateLog(reply.subarray(stderrEnd, dialogueEnd), fields[FIELD.dialogueBytes]),
    },
  };
}

function cannotSaveOutput(errno: number): SolvepoolError {
  return new SolvepoolError(
    `cannot keep a program's output in ${scratchPath("")}: ${describeCause(systemError(errno))}`,
  );
}

interface Pending {
  launch: Launch;
  resolve(exit: Exit): void;
  reject(error: unknown): void;
}

export class Launcher implements Runner {
  private readonly pending: Pending[] = [];
  private unsent: Buffer[] = [];
  private running: { socket: Socket; replies: Replies } | undefined;

  constructor(
    private readonly path: string,
    private readonly observer?: Observer,
  ) {}

  run(launch: Launch): Promise<Exit> {
    return new Promise((resolve, reject) => {
      const request = encodeRequest(launch);
      this.running ??= this.start();
      this.pending.push({ launch, resolve, reject });
      if (this.unsent.push(request) === 1) process.nextTick(() => this.flush());
    });
  }

  /** The launcher kills its program and ends as soon as the socket closes. */
  close(cause = new SolvepoolError("the launcher was closed")): void {
    this.running?.socket.destroy();
    this.running?.replies.close();
    this.running = undefined;
    this.unsent = [];
    for (const { reject } of this.pending.splice(0)) reject(cause);
  }

  private flush(): void {
    if (this.unsent.length > 0) this.running?.socket.write(Buffer.concat(this.unsent.splice(0)));
  }

  private start(): { socket: Socket; replies: Replies } {
    const replies = new Replies(replyLength);
    const stdio = ["ignore", "ignore", "ignore", "pipe", replies.file] as const;
    const child = startChild(this.observer ? observerCommand(this.observer) : [this.path], { stdio: [...stdio] }, () =>
      this.close(),
    );
    child.on("error", (error) => this.close(cannotStart(this.path, error)));
    const socket = child.stdio?.[CHANNEL_FD] as Socket | undefined;
    if (!socket) throw cannotStart(this.path, { code: "EMFILE" });
    child.on("close", () => this.running?.socket === socket && this.replace(child));
    socket.on("error", () => {});
    socket.on("data", (data) => {
      const errno = Number(data);
      if (errno > 0) this.close(cannotSaveOutput(errno));
      else this.readReplies();
    });
    return { socket, replies };
  }

  /** Replaces a launcher that died, as when a program kills its parent. That task fails, and the others run again. */
  private replace({ pid = 0, signalCode }: ChildProcess): void {
    signalAll(findSessionMembers(pid), "SIGKILL");
    this.readReplies();
    const [current, ...queued] = this.pending.splice(0);
    this.close();
    const empty = new Uint8Array(0);
    current?.resolve({
      exitCode: null,
      signal: signalCode ?? "SIGTERM",
      toldToStop: false,
      wroteAfterStop: false,
      stdout: empty,
      stderr: empty,
      wallMs: 0,
      waitedMs: 0,
      wantedMs: 0,
      peakBytes: 0,
      stackBytes: 0,
      heapBytes: 0,
      dialogue: current.launch.seat && {
        ...{ wasJoined: true, wasWaiting: false, wasTold: false, hadJudged: false, wasTooQuick: false },
        ...{ saidBytes: 0, unheardBytes: 0, transcript: empty },
      },
    });
    for (const { launch, resolve, reject } of queued) this.run(launch).then(resolve, reject);
  }

  private readReplies(): void {
    for (const reply of this.running?.replies.read() ?? []) {
      const { launch, resolve, reject } = this.pending.shift() as Pending;
      try {
        resolve(decodeReply(reply, launch, this.observer));
      } catch (error) {
        reject(error);
      }
    }
    if (this.pending.length === 0) this.running?.replies.truncateIfLong();
  }
}
