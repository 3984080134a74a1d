// A user's module in a long-lived child process, which is replaced whenever it dies or has to be stopped.
import { messageOf, SolvepoolError } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { type Failure, judgeLimits } from "../failures.ts";
import { HostProcess } from "./host-process.ts";
import type { Operation, Operations, ProblemOutline, Role } from "./messages.ts";

export type Response<Name extends Operation> =
  { reply: Operations[Name][1]; blobs: Uint8Array[] } | { failure: Failure };

const LOAD_TIMEOUT_MS = 30_000;

export class ModuleProcess {
  private readonly path: string;
  private readonly role: Role;
  private readonly cwd: string;
  private running: { host: HostProcess; memoryBytes: number } | undefined;

  constructor(path: string, role: Role, cwd: string) {
    this.path = path;
    this.role = role;
    this.cwd = cwd;
  }

  /** Loading is timed and limited apart from any task. */
  async load(limits: Limits): Promise<{ host: HostProcess; outline: ProblemOutline }> {
    this.stop();
    const host = new HostProcess(this.cwd, limits.memoryBytes);
    this.running = { host, memoryBytes: limits.memoryBytes };
    const request = { head: ["load", { path: this.path, role: this.role }], blobs: [] };
    const timeoutMs = Math.max(limits.timeoutMs, LOAD_TIMEOUT_MS);
    const response = await host.exchange(request, { ...judgeLimits(limits), timeoutMs });
    if ("failure" in response) {
      this.stop();
      throw new SolvepoolError(`cannot load ${this.path}: ${response.failure.detail}`);
    }
    host.startCountingMemory();
    return { host, outline: (response.head as { outline: ProblemOutline }).outline };
  }

  async call<Name extends Operation>(
    operation: Name,
    request: Operations[Name][0],
    blobs: Uint8Array[],
    limits: Limits,
  ): Promise<Response<Name>> {
    const usable =
      this.running?.host.alive && this.running.memoryBytes >= limits.memoryBytes ? this.running : undefined;
    let host: HostProcess;
    try {
      host = usable?.host ?? (await this.load(limits)).host;
    } catch (error) {
      // It loaded before the run began, so this is one more fault of the module.
      return { failure: { kind: "crash", detail: messageOf(error) } };
    }
    const response = await host.exchange({ head: [operation, request], blobs }, limits);
    if (!("failure" in response)) return { reply: response.head as Operations[Name][1], blobs: response.blobs };
    // What earlier tasks left behind must not fail this one.
    return usable && response.failure.kind === "memory" ? this.call(operation, request, blobs, limits) : response;
  }

  stop(): void {
    this.running?.host.stop();
    this.running = undefined;
  }
}
