// Runs programs where there is no launcher. They run one at a time from this thread, and are measured only by sampling.

import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, openSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { devNull } from "node:os";
import { performance } from "node:perf_hooks";
import type { Readable } from "node:stream";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { withTimeout } from "../../core/promises.ts";
import { logLimit } from "../failures.ts";
import { LOG_END_BYTES, truncateLog } from "../logs.ts";
import { isTooLate, TOO_LATE } from "../queueing.ts";
import { findDescendants, listThreads, processGroupId } from "./proc.ts";
import {
  cannotStart,
  type Exit,
  type Launch,
  type Runner,
  stackBytesFor,
  stackLimitCommand,
  stdoutLimit,
} from "./runner.ts";
import { HAS_PROCESS_GROUPS, killGroup, scratchPath, signalAll, startSupervised } from "./supervisor.ts";
import { LINGER_MS, Limiter, SAMPLE_INTERVAL_MS } from "./watch.ts";

/** How long to wait for the streams to close, since a descendant that escaped could hold them open for ever. */
const STREAM_CLOSE_MS = 1000;

/** Counts the times that the named pipes were abandoned to such a descendant. New pipes then get new names. */
let pipeGeneration = 0;

/** Opens a named pipe. What Node calls a pipe is a socket, which a program cannot open as /dev/stdout. */
function openPipe(name: string): { reader: Readable; writer: number } {
  const path = scratchPath(`${name}-${pipeGeneration}`);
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
  // The clock starts only here, since making the pipes can take longer than a task.
  const limiter = new Limiter(launch, performance.now());
  try {
    const child = startSupervised(words, {
      cwd,
      env: { ...process.env, ...env },
      stdio: pipes ? files : [...files, "pipe", "pipe"],
      setUp: stackLimitCommand(stackBytesFor(limits)),
    });
    // Sample at once: after Node has reaped a quick program, nothing shows how long it waited to start.
    limiter.watch.sample(listThreads(child.pid ?? 0));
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
  private readonly stopRequest = { toldToStop: false, wroteAfterStop: false };
  private readonly stdout: Buffer[] = [];
  private readonly wholeStderr: Buffer[] = [];
  private stderr: Buffer = Buffer.alloc(0);
  private readonly sizes = { stdout: 0, stderr: 0 };
  private stoppedFor: Exit["stoppedFor"];

  constructor(private readonly launch: Launch) {
    ({ child: this.child, streams: this.streams, limiter: this.limiter } = start(launch));
    this.streams[0].on("data", (data: Buffer) => {
      this.sizes.stdout += data.length;
      this.stopRequest.wroteAfterStop = this.stopRequest.toldToStop;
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
    const { child, stopRequest, streams } = this;
    const { watch, memory } = this.limiter;
    const closed = streams.map((stream) => once(stream, "close").catch(() => {}));
    const stopSampling = this.startSampling();
    try {
      const [exitCode, signal] = await once(child, "exit").catch((error) => {
        throw cannotStart(this.launch.words[0], error);
      });
      // A wrapper script dies of SIGTERM at once, while the solver below it is still writing its answer.
      if (stopRequest.toldToStop && signal && !this.stoppedFor) await closed[0];
      stopSampling();
      watch.sample([]);
      if (!signal && !this.stoppedFor) await this.linger(closed[0]);
      killGroup(child);
      await withTimeout(STREAM_CLOSE_MS, Promise.all(closed)).catch(() => pipeGeneration++);
      return {
        ...memory,
        ...stopRequest,
        exitCode,
        signal,
        wallMs: watch.wallMs,
        waitedMs: watch.waitedMs,
        wantedMs: watch.wantedMs,
        stoppedFor: this.stoppedFor ?? (this.hasTooMuchOutput() || this.hasTooLongAnAnswer() ? "output" : undefined),
        stdout: Buffer.concat(this.stdout),
        stderr: truncateLog(this.stderr, this.sizes.stderr),
        wholeStderr: this.launch.logSpill ? Buffer.concat(this.wholeStderr) : undefined,
      };
    } finally {
      stopSampling();
      for (const stream of streams) stream.destroy();
    }
  }

  /** Each sample is taken after Node has read the pipes, so that earlier output never passes for a reply to SIGTERM. */
  private startSampling(): () => void {
    let due: NodeJS.Immediate | undefined;
    const timer = setInterval(() => {
      due = setImmediate(() => this.sample());
    }, SAMPLE_INTERVAL_MS);
    return () => {
      clearInterval(timer);
      clearImmediate(due);
    };
  }

  /** Waits for more output from a child of the program, such as `tee`, until stdout closes or stays quiet. */
  private async linger(closed: Promise<unknown>): Promise<void> {
    const { sizes, launch } = this;
    const { watch } = this.limiter;
    const onOutput = (): void => watch.sample([]);
    this.streams[0].on("data", onOutput);
    for (let before = -1; sizes.stdout !== before && watch.ownMs < launch.limits.timeoutMs; ) {
      before = sizes.stdout;
      await withTimeout(LINGER_MS, closed).catch(() => {});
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
    pipeGeneration++;
    this.streams[0].destroy();
  }

  private sample(): void {
    const { stopRequest } = this;
    const { graceMs = 0 } = this.launch;
    const { pid = 0 } = this.child;
    const pids = [pid, ...findDescendants(pid)];
    const overrun = this.limiter.check(pids, { ms: stopRequest.toldToStop ? graceMs : 0, bytes: 0 });
    if (overrun !== "memory" && (this.hasTooMuchOutput() || this.hasTooLongAnAnswer())) this.stop("output");
    else if (overrun === "time" && graceMs > 0 && !stopRequest.toldToStop) {
      stopRequest.toldToStop = true;
      signalAll(
        [...pids.slice(1).filter((descendant) => processGroupId(descendant) !== pid), HAS_PROCESS_GROUPS ? -pid : pid],
        "SIGTERM",
      );
    } else if (overrun) this.stop(overrun);
  }
}

export class DirectRunner implements Runner {
  private previousRun: Promise<unknown> = Promise.resolve();

  run(launch: Launch): Promise<Exit> {
    // Planning refuses this limit where there is no launcher, so only a remote worker gets here.
    if (launch.limits.cpuLimitMs !== undefined)
      throw new SolvepoolError(
        "--cpu-limit cannot be enforced on this machine: measuring processor time needs Linux and a C compiler",
      );
    const exit = this.previousRun.then(() =>
      isTooLate(launch.startBy) ? Promise.reject(TOO_LATE) : new DirectRun(launch).finish(),
    );
    this.previousRun = exit.catch(() => {});
    return exit;
  }

  close(): void {}
}
