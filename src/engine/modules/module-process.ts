// A user's module in a long-lived child process, its host, which is replaced whenever it dies or has to be stopped.

import type { Limits } from "../../core/options.ts";
import { type Failure, limitsForJudging } from "../failures.ts";
import type { Reads } from "../observing/reads.ts";
import type { SolveContext } from "../parts.ts";
import { MAX_MODULE_PROCESSES, type ModuleSource, type Plan } from "../protocol.ts";
import { isTooLate, TOO_LATE } from "../queueing.ts";
import { type Call, type CallResult, HostProcess, hostCommand } from "./host-process.ts";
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
  /**
   * How many calls to queue. When a chunk runs out of time, a solver's waiting calls go back to the coordinator. A
   * checker's must run here, where the answers are, so a problem's queue is short.
   */
  readonly queueDepth: number;
  private running: { host: HostProcess; memoryBytes: number; isLoading: boolean } | undefined;
  /** The calls that wait for a host to load. */
  private waiting: Call[] = [];
  /** The files that the last host to answer had read. Once observing them has failed, later hosts run unobserved. */
  reads: Reads | undefined;

  constructor(
    private readonly source: ModuleSource,
    private readonly role: ModuleRole,
    private readonly plan: Pick<Plan, "cwd" | "observer">,
    private readonly command = hostCommand,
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
      this.command(limits.memoryBytes),
    );
    makeRoomFor(host);
    const running = { host, memoryBytes: limits.memoryBytes, isLoading: true };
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
    running.isLoading = false;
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
    { limits, startBy, hasSecondTry, answerBuffer }: SolveContext,
  ): Promise<Response<Name>> {
    return new Promise((resolve, reject) => {
      const settle = (callResult?: CallResult): void => {
        this.reads = callResult?.reads ?? this.reads;
        // Without a result, the host ended before it began this call.
        if (!callResult || callResult.reads?.isUnobservable) this.send(call);
        // A result with no reply and no failure says that the call's turn came after its `startBy`, so it did not run.
        else if (!callResult.reply && !callResult.failure) reject(TOO_LATE);
        // Memory that earlier tasks left behind must not fail this one, so it runs again in a fresh host.
        else if (callResult.failure?.kind === "memory" && !callResult.fresh) this.send({ ...call, startBy: undefined });
        else
          resolve(
            (callResult.reads || !this.reads ? callResult : { ...callResult, reads: this.reads }) as Response<Name>,
          );
      };
      const call: Call = { operation, request, blobs, limits, startBy, hasSecondTry, answerBuffer, settle, reject };
      this.send(call);
    });
  }

  stop(): void {
    this.running?.host.stop();
    this.running = undefined;
  }

  private send(call: Call): void {
    const { running } = this;
    if (running && !running.isLoading && running.host.alive && running.memoryBytes >= call.limits.memoryBytes)
      running.host.send(call);
    else if (isTooLate(call.startBy)) call.reject(TOO_LATE);
    else if (this.waiting.push(call) === 1) queueMicrotask(() => this.loadForWaiting());
  }

  private async loadForWaiting(): Promise<void> {
    const [{ limits }] = this.waiting.toSorted((a, b) => b.limits.memoryBytes - a.limits.memoryBytes);
    try {
      const loaded = await this.load(limits);
      const calls = this.waiting.splice(0);
      // The module loaded before the run began, so a failure to load it again counts as its crash. One call takes
      // the blame, and the others try a new host.
      if ("detail" in loaded)
        calls.shift()?.settle({ failure: { ...loaded, kind: "crash" }, blobs: [], fresh: true, reads: this.reads });
      for (const call of calls) this.send(call);
    } catch (error) {
      for (const { reject } of this.waiting.splice(0)) reject(error);
    }
  }
}
