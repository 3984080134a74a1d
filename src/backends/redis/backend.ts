// The remote backend. Redis may lose a job and BullMQ may deliver one twice, so the truth is kept here: a chunk is
// pending until its first reply, is posted again whenever its job is gone, and later replies are ignored.
// Replies travel in a list of the run's own, since BullMQ trims its events.

import { createHash, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { errorMessage, SolvepoolError } from "../../core/errors.ts";
import type { Machine } from "../../core/machine.ts";
import { MIB } from "../../core/units.ts";
import type { Chunk } from "../../engine/items.ts";
import type { Plan, SolverSpec } from "../../engine/protocol.ts";
import type { Backend, ChunkReply } from "../backend.ts";
import {
  bestEffort,
  connect,
  redisErrorMessage,
  rejectOnHangUps,
  reportOutages,
  requireUsableServer,
} from "./connection.ts";
import { LEASE_SECONDS, leaseKey, repliesKey } from "./keys.ts";
import { EligibleWorkers, readLiveWorkers } from "./live-workers.ts";
import { describePlan } from "./matching.ts";
import {
  type Done,
  describeObjection,
  type Needs,
  type Order,
  parseMessage,
  type Reply,
  replySchema,
} from "./messages.ts";
import { type Posting, Queues } from "./queues.ts";
import { findReadMismatch } from "./read-sets.ts";
import { packChunk, unpackOutcome } from "./serialize.ts";
import { maskPassword } from "./url.ts";

const TICK_MS = 1000;
const MAX_LOSSES = 10;
/**
 * The limit on the orders in flight. Redis also makes several copies of a message: twelve instances of 20 MB took 170
 * MB of its memory, or 198 MB with answers of the same size.
 */
const MAX_BYTES_IN_REDIS = 64 * MIB;

/** Keeps the bytes in use under a limit. A single request may exceed it when it is alone. */
class ByteBudget {
  private used = 0;
  private waiting: (() => void)[] = [];

  constructor(private readonly limit: number) {}

  async use<T>(bytes: number, work: () => Promise<T>): Promise<T> {
    while (this.used > 0 && this.used + bytes > this.limit) await new Promise<void>((wake) => this.waiting.push(wake));
    this.used += bytes;
    try {
      return await work();
    } finally {
      this.used -= bytes;
      for (const wake of this.waiting.splice(0)) wake();
    }
  }
}

/** A chunk that has had no usable reply yet. */
interface Pending {
  order: Order;
  chunk: Chunk;
  /** The worker that is to run the chunk, or undefined for any worker. */
  worker: string | undefined;
  /** Undefined while the job is being posted. */
  posting?: Posting;
  /** Whether a tick has found the job gone. A job also disappears just after its reply, so it must be missed twice. */
  missed: boolean;
  /** How many times in a row the job has disappeared without a reply. */
  losses: number;
  resolve(done: Done): void;
  reject(error: unknown): void;
}

export class RedisBackend implements Backend {
  readonly chunkMs = 60;
  private readonly redis: Redis;
  /** A second connection, since waiting for replies blocks it. */
  private readonly listener: Redis;
  private readonly queues: Queues;
  private readonly budget = new ByteBudget(MAX_BYTES_IN_REDIS);
  private readonly pending = new Map<number, Pending>();
  /** The machine of each worker that has run a chunk. */
  private readonly machines = new Map<string, Machine>();
  private readonly lease = randomBytes(6).toString("hex");
  /** The worker that began each lane of timed repeats. */
  private readonly lanes = new Map<number | undefined, string>();
  private runId: string | undefined;
  private needs: Needs | undefined;
  private readonly eligible: EligibleWorkers;
  private fileState = (_path: string): string => "";
  private chunkCount = 0;
  private failure: SolvepoolError | undefined;
  private closed: Promise<void> | undefined;

  static async open(url: string, onNotice: (message: string) => void): Promise<RedisBackend> {
    await requireUsableServer(url);
    return new RedisBackend(url, onNotice);
  }

  private constructor(
    private readonly url: string,
    onNotice: (message: string) => void,
  ) {
    this.eligible = new EligibleWorkers(maskPassword(url), onNotice);
    this.redis = connect(url);
    this.listener = connect(url);
    this.queues = new Queues(this.redis);
    reportOutages(this.redis, onNotice);
  }

  get capacity(): number {
    return 2 * Math.max(this.eligible.jobs, 1);
  }

  get workers(): Machine[] {
    return [...this.machines.values()];
  }

  async claim(folder: string, plan: Plan, variants: SolverSpec[], fileState: (path: string) => string): Promise<void> {
    this.fileState = fileState;
    this.needs = describePlan(plan, variants);
    const run = createHash("sha256")
      .update(`${hostname()} ${resolve(folder)}`)
      .digest("hex")
      .slice(0, 16);
    this.runId = run;
    try {
      await this.clear(run);
      await this.tick(run);
    } catch (error) {
      throw this.toUserError(error);
    }
    this.repeatUntilClosed(() => this.receive(run));
    this.repeatUntilClosed(async () => {
      await sleep(TICK_MS, undefined, { ref: false });
      if (!this.closed) await this.tick(run);
    });
  }

  async run(chunk: Chunk): Promise<ChunkReply> {
    const order: Order = {
      ...(await packChunk(chunk)),
      run: `${this.runId}`,
      sitting: this.lease,
      chunk: ++this.chunkCount,
    };
    const worker = this.lanes.get(chunk.timing?.lane);
    const done = await this.budget.use(order.contents.base64.length, () => this.postAndWait(order, chunk, worker));
    if (chunk.timing) this.lanes.set(chunk.timing.lane, done.worker);
    this.machines.set(done.worker, done.machine);
    try {
      return await unpackOutcome(done, chunk, order.items.length);
    } catch (error) {
      if (error instanceof SolvepoolError) throw error;
      throw new SolvepoolError(`the reply of the worker on ${done.machine.host} is unusable: ${errorMessage(error)}`);
    }
  }

  close(): Promise<void> {
    this.closed ??= (async () => {
      this.listener.disconnect();
      if (this.runId) await bestEffort(this.clear(this.runId));
      this.redis.disconnect();
    })();
    return this.closed;
  }

  private async clear(run: string): Promise<void> {
    await this.redis.del(leaseKey(run), repliesKey(run));
    await this.queues.clear(run);
  }

  private toUserError(error: unknown): SolvepoolError {
    return error instanceof SolvepoolError
      ? error
      : new SolvepoolError(`Redis at ${maskPassword(this.url)} failed: ${redisErrorMessage(error)}`);
  }

  private fail(error: unknown): void {
    // A server that is starting up or changing roles will be usable again.
    if (this.closed || /^(LOADING|UNBLOCKED)/.test(errorMessage(error))) return;
    this.failure ??= this.toUserError(error);
    for (const { reject } of this.pending.values()) reject(this.failure);
    this.pending.clear();
  }

  private async repeatUntilClosed(step: () => Promise<void>): Promise<void> {
    while (!this.closed && !this.failure) await step().catch((error) => this.fail(error));
  }

  private reviewWorkers(): void {
    if (this.needs && this.pending.size > 0) this.eligible.review(this.needs);
  }

  private postAndWait(order: Order, chunk: Chunk, worker: string | undefined): Promise<Done> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const pending = { order, chunk, worker, missed: false, losses: 0, resolve, reject };
      this.pending.set(order.chunk, pending);
      this.reviewWorkers();
      void this.post(pending);
    });
  }

  private async post(pending: Pending): Promise<void> {
    if (this.closed) return;
    if (pending.worker !== undefined && !this.eligible.fit.includes(pending.worker)) pending.worker = undefined;
    pending.posting = undefined;
    pending.missed = false;
    try {
      const { order, worker } = pending;
      pending.posting = await rejectOnHangUps(
        this.redis,
        order.contents.base64.length,
        this.queues.post(order, worker),
      );
    } catch (error) {
      pending.posting = { jobId: "unposted" };
      this.fail(error);
    }
  }

  /** Renews the run's lease, reads which workers are alive, and posts lost jobs again. */
  private async tick(run: string): Promise<void> {
    await this.redis
      .multi()
      .set(leaseKey(run), this.lease, "EX", LEASE_SECONDS)
      .expire(repliesKey(run), LEASE_SECONDS)
      .exec();
    this.eligible.update(await readLiveWorkers(this.redis));
    this.reviewWorkers();
    await Promise.all([...this.pending.values()].map((pending) => this.repostIfLost(pending)));
  }

  private async repostIfLost(pending: Pending): Promise<void> {
    const { posting, order } = pending;
    if (!posting) return;
    const stranded = posting.worker !== undefined && !this.eligible.isAlive(posting.worker);
    if (!stranded && (await this.queues.holds(posting))) return;
    const isStillWaiting = this.pending.has(order.chunk) && pending.posting === posting;
    if (!pending.missed || !isStillWaiting) {
      pending.missed = true;
      return;
    }
    if (++pending.losses > MAX_LOSSES)
      throw new SolvepoolError(
        `workers took the same tasks over ${MAX_LOSSES} times without replying; see the workers' messages`,
      );
    await this.post(pending);
  }

  private async receive(run: string): Promise<void> {
    const [, json] = (await this.listener.blpop(repliesKey(run), 1)) ?? [];
    if (json === undefined) return;
    const reply = parseMessage(replySchema, json);
    if (!reply) throw new SolvepoolError("a worker's reply cannot be read; does it run another version of solvepool?");
    await this.settle(reply);
  }

  /**
   * Resolves the chunk that a reply is for. If the reply is unusable, excludes its worker and posts the chunk again.
   */
  private async settle(reply: Reply): Promise<void> {
    const pending = reply.sitting === this.lease ? this.pending.get(reply.chunk) : undefined;
    if (!pending) return;
    const objection =
      reply.outcome === "done" ? findReadMismatch(reply, pending.chunk, this.fileState) : describeObjection(reply);
    if (objection === undefined) {
      this.pending.delete(reply.chunk);
      return pending.resolve(reply as Done);
    }
    pending.losses = 0;
    this.eligible.exclude(reply.worker, reply.machine.host, objection);
    this.eligible.update(await readLiveWorkers(this.redis));
    this.reviewWorkers();
    const { fit } = this.eligible;
    // The chunk goes to a named worker, since from the shared queue the excluded one could take it again and again. If
    // no worker is fit, a later tick posts the chunk.
    pending.worker = fit[reply.chunk % fit.length];
    if (pending.worker !== undefined) await this.post(pending);
  }
}
