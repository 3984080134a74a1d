// A user's module in a long-lived child process, which is replaced whenever it dies or has to be stopped.

import type { Limits } from "../../core/options.ts";
import { type Failure, limitsForJudging } from "../failures.ts";
import type { Reads } from "../observing/reads.ts";
import type { SolveContext } from "../parts.ts";
import { MAX_MODULE_PROCESSES, type ModuleSource, type Plan } from "../protocol.ts";
import { isTooLate, TOO_LATE } from "../queueing.ts";
import { type Call, type CallResult, HostProcess } from "./host-process.ts";
import type { ModuleRole, Operation, Operations, ProblemOutline } from "./messages.ts";

interface Response<Name extends Operation> extends CallResult {
  reply?: Operations[Name][1];
}

const LOAD_TIMEOUT_MS = 30_000;

/** The 3 extra hosts are for a problem's module, an oracle's, and a task's second try in a fresh process. */
const MAX_HOSTS = MAX_MODULE_PROCESSES + 3;

/** This thread's hosts. */
let hosts: HostProcess[] = [];

/** Registers a new host. If there are too many, the one that has been idle longest is stopped. */
function makeRoomFor(host: HostProcess): void {
  hosts = hosts.filter(({ alive }) => alive);
  const idle = hosts.length < MAX_HOSTS ? [] : hosts.filter(({ isIdle }) => isIdle);
  idle.sort((a, b) => a.busyAt - b.busyAt)[0]?.stop();
  hosts.push(host);
}

export class ModuleProcess {
  /** How many calls to queue. A problem gets fewer, since its checker's slow calls cannot be handed back. */
  readonly queueDepth: number;
  private running: { host: HostProcess; memoryBytes: number; loaded: boolean } | undefined;
  /** The calls that wait for a host to load. */
  private waiting: Call[] = [];
  /** What the last host to answer had read. Once a host could not be observed, no later one is. */
  reads: Reads | undefined;

  constructor(
    private readonly source: ModuleSource,
    private readonly role: ModuleRole,
    private readonly plan: Pick<Plan, "cwd" | "observer">,
  ) {
    this.queueDepth = role === "solver" ? 128 : 8;
  }

  get isRunning(): boolean {
    return this.running?.host.alive === true;
  }

  /** Starts a new host and loads the module. Loading has its own limits, and does not count towards any task. */
  async load(limits: Limits): Promise<ProblemOutline | Failure> {
    const host = new HostProcess(
      this.source,
      this.reads?.isUnobservable ? { cwd: this.plan.cwd } : this.plan,
      limits.memoryBytes,
    );
    makeRoomFor(host);
    const running = { host, memoryBytes: limits.memoryBytes, loaded: false };
    const previous = this.running;
    this.running = running;
    previous?.host.stop();
    const callResult = await new Promise<CallResult | undefined>((settle, reject) =>
      host.send({
        operation: "load",
        request: { source: this.source, role: this.role },
        blobs: [],
        settle,
        reject,
        limits: { ...limitsForJudging(limits), timeoutMs: Math.max(limits.timeoutMs, LOAD_TIMEOUT_MS) },
      }),
    );
    running.loaded = true;
    this.reads = callResult?.reads ?? this.reads;
    if (callResult?.reads?.isUnobservable) return this.load(limits);
    if (callResult?.reply) return (callResult.reply as { outline: ProblemOutline }).outline;
    host.stop();
    return {
      kind: callResult?.failure?.kind ?? "crash",
      detail: `cannot load ${this.source.path}: ${callResult?.failure?.detail}`,
    };
  }

  call<Name extends Operation>(
    operation: Name,
    request: Operations[Name][0],
    blobs: Uint8Array[],
    { limits, startBy, hasSecondTry, memory }: SolveContext,
  ): Promise<Response<Name>> {
    return new Promise((resolve, reject) => {
      const settle = (callResult?: CallResult): void => {
        this.reads = callResult?.reads ?? this.reads;
        if (!callResult || callResult.reads?.isUnobservable) this.send(call);
        else if (!callResult.reply && !callResult.failure) reject(TOO_LATE);
        // Memory that earlier tasks left behind must not fail this one, so it runs again in a fresh host.
        else if (callResult.failure?.kind === "memory" && !callResult.fresh) this.send({ ...call, startBy: undefined });
        else
          resolve(
            (callResult.reads || !this.reads ? callResult : { ...callResult, reads: this.reads }) as Response<Name>,
          );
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
      // The module loaded before the run began, so a failure to load it again counts as its crash.
      if ("detail" in loaded)
        calls.shift()?.settle({ failure: { ...loaded, kind: "crash" }, blobs: [], fresh: true, reads: this.reads });
      for (const call of calls) this.send(call);
    } catch (error) {
      for (const { reject } of this.waiting.splice(0)) reject(error);
    }
  }
}
