// A user's module in a long-lived child process, which is replaced whenever it dies or has to be stopped.

import type { Limits } from "../../core/options.ts";
import { type Failure, limitsForJudging } from "../failures.ts";
import type { Reads } from "../observing/reads.ts";
import type { SolveContext } from "../parts.ts";
import { MOST_MODULES, type ModuleSource, type Plan } from "../protocol.ts";
import { isTooLate, TOO_LATE } from "../queueing.ts";
import { type Call, type Exchange, HostProcess } from "./host-process.ts";
import type { Operation, Operations, ProblemOutline, Role } from "./messages.ts";

export interface Response<Name extends Operation> extends Exchange {
  reply?: Operations[Name][1];
}

const LOAD_TIMEOUT_MS = 30_000;

/** A run's problem and its oracle may be modules too, and a task may run again in a process of its own. */
const MOST_HOSTS = MOST_MODULES + 3;

/** This thread's. */
let hosts: HostProcess[] = [];

function makeRoomFor(host: HostProcess): void {
  hosts = hosts.filter(({ alive }) => alive);
  const idle = hosts.length < MOST_HOSTS ? [] : hosts.filter(({ isIdle }) => isIdle);
  idle.sort((a, b) => a.busyAt - b.busyAt)[0]?.stop();
  hosts.push(host);
}

export class ModuleProcess {
  /** A problem's checker cannot decline, so fewer of its calls are queued where they might turn out slow. */
  readonly depth: number;
  private running: { host: HostProcess; memoryBytes: number; loaded: boolean } | undefined;
  /** The calls that wait for a host to load. */
  private waiting: Call[] = [];
  /** What the host that answered last had read by then. After one that cannot be observed, no other is. */
  reads: Reads | undefined;

  constructor(
    private readonly source: ModuleSource,
    private readonly role: Role,
    private readonly plan: Pick<Plan, "cwd" | "observer">,
  ) {
    this.depth = role === "solver" ? 128 : 8;
  }

  get isRunning(): boolean {
    return this.running?.host.alive === true;
  }

  /** Loading is timed and limited apart from any task. */
  async load(limits: Limits): Promise<ProblemOutline | Failure> {
    const host = new HostProcess(
      this.source,
      this.reads?.isHidden ? { cwd: this.plan.cwd } : this.plan,
      limits.memoryBytes,
    );
    makeRoomFor(host);
    const running = { host, memoryBytes: limits.memoryBytes, loaded: false };
    const before = this.running;
    this.running = running;
    before?.host.stop();
    const exchange = await new Promise<Exchange | undefined>((settle, reject) =>
      host.send({
        ...{ operation: "load", request: { source: this.source, role: this.role }, blobs: [], settle, reject },
        limits: { ...limitsForJudging(limits), timeoutMs: Math.max(limits.timeoutMs, LOAD_TIMEOUT_MS) },
      }),
    );
    running.loaded = true;
    this.reads = exchange?.reads ?? this.reads;
    if (exchange?.reads?.isHidden) return this.load(limits);
    if (exchange?.reply) return (exchange.reply as { outline: ProblemOutline }).outline;
    host.stop();
    return {
      kind: exchange?.failure?.kind ?? "crash",
      detail: `cannot load ${this.source.path}: ${exchange?.failure?.detail}`,
    };
  }

  call<Name extends Operation>(
    operation: Name,
    request: Operations[Name][0],
    blobs: Uint8Array[],
    { limits, startBy, hasSecondTry, memory }: SolveContext,
  ): Promise<Response<Name>> {
    return new Promise((resolve, reject) => {
      const settle = (exchange?: Exchange): void => {
        this.reads = exchange?.reads ?? this.reads;
        if (!exchange || exchange.reads?.isHidden) this.send(call);
        else if (!exchange.reply && !exchange.failure) reject(TOO_LATE);
        // What earlier tasks left behind must not fail this one.
        else if (exchange.failure?.kind === "memory" && !exchange.fresh) this.send({ ...call, startBy: undefined });
        else resolve((exchange.reads || !this.reads ? exchange : { ...exchange, reads: this.reads }) as Response<Name>);
      };
      const call: Call = { operation, request, blobs, limits, startBy, hasSecondTry, memory, settle, reject };
      this.send(call);
    });
  }

  stop(): void {
    this.running?.host.stop();
    this.running = undefined;
  }

  private send(call: Call): void {
    const { running } = this;
    if (running?.loaded && running.host.alive && running.memoryBytes >= call.limits.memoryBytes)
      running.host.send(call);
    else if (isTooLate(call.startBy)) call.reject(TOO_LATE);
    else if (this.waiting.push(call) === 1) queueMicrotask(() => this.loadForWaiting());
  }

  private async loadForWaiting(): Promise<void> {
    const [{ limits }] = this.waiting.toSorted((a, b) => b.limits.memoryBytes - a.limits.memoryBytes);
    try {
      const loaded = await this.load(limits);
      const calls = this.waiting.splice(0);
      // It loaded before the run began, so a failure now is one more fault of the module.
      if ("detail" in loaded)
        calls.shift()?.settle({ failure: { ...loaded, kind: "crash" }, blobs: [], fresh: true, reads: this.reads });
      for (const call of calls) this.send(call);
    } catch (error) {
      for (const { reject } of this.waiting.splice(0)) reject(error);
    }
  }
}
