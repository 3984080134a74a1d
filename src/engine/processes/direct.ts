// Runs programs where there is no launcher: one at a time, from this thread, and measured by samples alone.

import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, openSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { devNull } from "node:os";
import { performance } from "node:perf_hooks";
import type { Readable } from "node:stream";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { within } from "../../core/promises.ts";
import { logLimit } from "../failures.ts";
import { LOG_END_BYTES, truncateLog } from "../logs.ts";
import { isTooLate, TOO_LATE } from "../queueing.ts";
import { cannotStart, type Exit, type Launch, type Runner, raiseStack, stackBytesFor, stdoutLimit } from "./launch.ts";
import { Limiter } from "./limiter.ts";
import { descendantsOf, groupOf, threadsOf } from "./proc.ts";
import { HAS_PROCESS_GROUPS, killGroup, scratchPath, signalAll, startSupervised } from "./supervisor.ts";
import { LINGER_MS, LOOK_MS } from "./watch.ts";

/** For the ends of the streams, which a descendant that escaped could hold open for ever. */
const LAST_WORDS_MS = 1000;

let pipesSpoilt = 0;

/** What Node calls a pipe is a socket, which a program cannot open as /dev/stdout. */
function openPipe(name: string): { reader: Readable; writer: number } {
  const path = scratchPath(`${name}-${pipesSpoilt}`);
  return tryTo(`make the pipe ${path}`, () => {
    if (!existsSync(path)) execFileSync("mkfifo", [path], { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, "w");
    return { reader: new Socket({ fd, writable: false }), writer };
  });
}

interface Started {
  child: ChildProcess;
  streams: Readable[];
  limiter: Limiter;
}

function start(launch: Launch): Started {
  const { words, env, cwd, stdin, limits } = launch;
  const pipes = HAS_PROCESS_GROUPS ? ["stdout", "stderr"].map(openPipe) : undefined;
  const files = [openSync(stdin ?? devNull, "r"), ...(pipes?.map(({ writer }) => writer) ?? [])];
  // Not earlier, since making the pipes can take longer than a task.
  const limiter = new Limiter(launch, performance.now());
  try {
    const child = startSupervised(words, {
      cwd,
      env: { ...process.env, ...env },
      stdio: pipes ? files : [...files, "pipe", "pipe"],
      setUp: raiseStack(stackBytesFor(limits)),
    });
    // Once Node has reaped a quick program, nothing tells how long it waited to start.
    limiter.watch.look(threadsOf(child.pid ?? 0));
    const streams = pipes?.map(({ reader }) => reader) ?? ([child.stdout, child.stderr] as Readable[]);
    return { child, streams, limiter };
  } finally {
    for (const file of files) closeSync(file);
  }
}

class DirectRun {
  private readonly child: ChildProcess;
  private readonly streams: Readable[];
  private readonly limiter: Limiter;
  private readonly seen = { toldToStop: false, wroteWhenTold: false };
  private readonly stdout: Buffer[] = [];
  private readonly wholeStderr: Buffer[] = [];
  private stderr: Buffer = Buffer.alloc(0);
  private readonly sizes = { stdout: 0, stderr: 0 };
  private stoppedFor: Exit["stoppedFor"];

  constructor(private readonly launch: Launch) {
    ({ child: this.child, streams: this.streams, limiter: this.limiter } = start(launch));
    this.streams[0].on("data", (data: Buffer) => {
      this.sizes.stdout += data.length;
      this.seen.wroteWhenTold = this.seen.toldToStop;
      if (this.hasTooMuchOutput()) this.stop("output");
      this.stdout.push(data);
    });
    this.streams[1].on("data", (data: Buffer) => {
      this.sizes.stderr += data.length;
      if (launch.logSpill && !this.hasTooMuchOutput()) this.wholeStderr.push(data);
      const all = Buffer.concat([this.stderr, data]);
      const ends = [all.subarray(0, LOG_END_BYTES), all.subarray(LOG_END_BYTES).subarray(-LOG_END_BYTES)];
      this.stderr = Buffer.concat(ends);
    });
  }

  async finish(): Promise<Exit> {
    const { child, seen, streams } = this;
    const { watch, memory } = this.limiter;
    const closed = streams.map((stream) => once(stream, "close").catch(() => {}));
    const stopLooking = this.keepLooking();
    try {
      const [exitCode, signal] = await once(child, "exit").catch((error) => {
        throw cannotStart(this.launch.words[0], error);
      });
      // A wrapper script dies of SIGTERM at once, while the solver below it is still writing its answer.
      if (seen.toldToStop && signal && !this.stoppedFor) await closed[0];
      stopLooking();
      watch.look([]);
      if (!signal && !this.stoppedFor) await this.linger(closed[0]);
      killGroup(child);
      await within(LAST_WORDS_MS, Promise.all(closed)).catch(() => pipesSpoilt++);
      return {
        ...memory,
        ...{ ...seen, exitCode, signal, wallMs: watch.wallMs, waitedMs: watch.waitedMs, wantedMs: watch.wantedMs },
        stoppedFor: this.stoppedFor ?? (this.hasTooMuchOutput() || this.hasTooLongAnAnswer() ? "output" : undefined),
        stdout: Buffer.concat(this.stdout),
        stderr: truncateLog(this.stderr, this.sizes.stderr),
        wholeStderr: this.launch.logSpill ? Buffer.concat(this.wholeStderr) : undefined,
      };
    } finally {
      stopLooking();
      for (const stream of streams) stream.destroy();
    }
  }

  /** A look comes after Node has read the pipes, so that earlier output never passes for a reply to SIGTERM. */
  private keepLooking(): () => void {
    let due: NodeJS.Immediate | undefined;
    const timer = setInterval(() => {
      due = setImmediate(() => this.look());
    }, LOOK_MS);
    return () => {
      clearInterval(timer);
      clearImmediate(due);
    };
  }

  private async linger(closed: Promise<unknown>): Promise<void> {
    const [{ sizes, launch }, { watch }] = [this, this.limiter];
    const onOutput = (): void => watch.look([]);
    this.streams[0].on("data", onOutput);
    for (let before = -1; sizes.stdout !== before && watch.ownMs < launch.limits.timeoutMs; ) {
      before = sizes.stdout;
      await within(LINGER_MS, closed).catch(() => {});
    }
    this.streams[0].off("data", onOutput);
  }

  private hasTooMuchOutput(): boolean {
    const { stdout, stderr } = this.sizes;
    return stdout > stdoutLimit(this.launch) || stderr > logLimit(this.launch.limits);
  }

  private hasTooLongAnAnswer(): boolean {
    const { limits, answerFile } = this.launch;
    return answerFile !== undefined && existsSync(answerFile) && statSync(answerFile).size > limits.outputBytes;
  }

  private stop(reason: Exit["stoppedFor"]): void {
    this.stoppedFor ??= reason;
    killGroup(this.child);
    if (reason !== "output" && this.child.signalCode === null) return;
    pipesSpoilt++;
    this.streams[0].destroy();
  }

  private look(): void {
    const [{ seen }, { graceMs = 0 }, { pid = 0 }] = [this, this.launch, this.child];
    const pids = [pid, ...descendantsOf(pid)];
    const overrun = this.limiter.look(pids, { ms: seen.toldToStop ? graceMs : 0, bytes: 0 });
    if (overrun !== "memory" && (this.hasTooMuchOutput() || this.hasTooLongAnAnswer())) this.stop("output");
    else if (overrun === "time" && graceMs > 0 && !seen.toldToStop) {
      seen.toldToStop = true;
      signalAll(
        [...pids.slice(1).filter((other) => groupOf(other) !== pid), HAS_PROCESS_GROUPS ? -pid : pid],
        "SIGTERM",
      );
    } else if (overrun) this.stop(overrun);
  }
}

export class DirectRunner implements Runner {
  private last: Promise<unknown> = Promise.resolve();

  run(launch: Launch): Promise<Exit> {
    // Only a remote worker gets this far.
    if (launch.limits.cpuLimitMs !== undefined)
      throw new SolvepoolError(
        "--cpu-limit cannot be held here: measuring processor time needs Linux and a C compiler",
      );
    const exit = this.last.then(() =>
      isTooLate(launch.startBy) ? Promise.reject(TOO_LATE) : new DirectRun(launch).finish(),
    );
    this.last = exit.catch(() => {});
    return exit;
  }

  close(): void {}
}
