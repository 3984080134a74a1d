// A remote worker: takes chunks from the queues in Redis, and runs them on a local pool. The main thread does no
// solving, so it is always free to renew its locks on the jobs.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { errorMessage, SolvepoolError } from "../../core/errors.ts";
import { thisMachine } from "../../core/machine.ts";
import { counted, listed, shortened } from "../../core/words.ts";
import type { Chunk } from "../../engine/items.ts";
import { baseSolverLabel } from "../../engine/protocol.ts";
import type { Backend, ChunkReply } from "../backend.ts";
import {
  bestEffort,
  connect,
  isRefusal,
  redisErrorMessage,
  rejectOnHangUps,
  reportOutages,
  requireUsableServer,
} from "./connection.ts";
import { LEASE_SECONDS, leaseKey, PREFIX, repliesKey, SHARED_QUEUE, workerQueue } from "./keys.ts";
import { announce, withdraw } from "./live-workers.ts";
import { describeOffer, extendOffer, findMismatch, type Offer, resolveParts } from "./matching.ts";
import {
  describeObjection,
  envelopeSchema,
  type Needs,
  type Objection,
  type Order,
  orderSchema,
  type Reply,
} from "./messages.ts";
import { packReads, type WorkerReads } from "./read-sets.ts";
import { type DoneBody, packOutcome, unpackChunk } from "./serialize.ts";
import { maskPassword } from "./url.ts";

interface WorkerSetup {
  url: string;
  offered: Offer;
  /**
   * Returns the files that the chunk's tasks have read since `began`. If a file has changed since the worker first read
   * it, returns that file's name instead.
   */
  collectReads(chunk: Chunk, reply: ChunkReply, began: number): WorkerReads | string;
  pool: Backend;
  jobs: number;
  signal: AbortSignal;
  onNotice(message: string): void;
}

const HEARTBEAT_MS = 2000;

/** How long Redis gets to free the memory of a reply that it has refused. */
const FREEING_MS = 500;

const LOCKS = {
  lockDuration: 10_000,
  stalledInterval: 2000,
  // By default, BullMQ abandons a job on its second stall.
  maxStalledCount: 1_000_000,
};

// A script checks the lease and pushes the reply in one atomic step, so that no reply can outlive its run.
const REPLY_WHILE_LEASED = `
  if redis.call("GET", KEYS[1]) == ARGV[1] then
    redis.call("RPUSH", KEYS[2], ARGV[2])
    redis.call("EXPIRE", KEYS[2], ARGV[3])
  end`;

/** Sends replies on a separate connection, which can be dropped when a message is stuck in it. */
class ReplySender {
  private redis: Redis;
  private isClosed = false;

  constructor(private readonly url: string) {
    this.redis = connect(url);
  }

  async send(reply: Reply): Promise<void> {
    const { redis } = this;
    const { run, sitting: lease } = reply;
    const json = JSON.stringify(reply);
    const sending = redis.eval(REPLY_WHILE_LEASED, 2, leaseKey(run), repliesKey(run), lease, json, LEASE_SECONDS);
    try {
      await rejectOnHangUps(redis, json.length, sending);
    } catch (error) {
      // The connection was replaced because of another reply, so this one gets a new try.
      if (redis !== this.redis) return this.send(reply);
      this.reopen();
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    this.redis.disconnect();
  }

  /** Redis frees a partly read message only when its connection closes. */
  private reopen(): void {
    if (this.isClosed) return;
    this.redis.disconnect();
    this.redis = connect(this.url);
  }
}

async function runOrder(
  data: unknown,
  offers: Needs,
  setup: WorkerSetup,
): Promise<DoneBody | Objection | { edited: string }> {
  const parsed = orderSchema.safeParse(data);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    const version = shortened(String((data as Partial<Order>).needs?.version), 20);
    return {
      outcome: "mismatch",
      reason: `runs solvepool ${offers.version} and cannot read the job of version ${version} (${path.join(".")}: ${message})`,
    };
  }
  const order = parsed.data;
  const { offered, pool } = setup;
  try {
    const offer = offered.variantOf ? await extendOffer(offered, order.needs) : offered;
    const mismatch = findMismatch(offer === offered ? offers : describeOffer(offer), order.needs);
    if (mismatch) return { outcome: "mismatch", reason: mismatch };
    const chunk = await unpackChunk(order, resolveParts(offer, order));
    const began = Date.now();
    const reply = await pool.run(chunk);
    const reads = setup.collectReads(chunk, reply, began);
    return typeof reads === "string" ? { edited: reads } : await packOutcome(reply, packReads(reads, chunk));
  } catch (error) {
    return { outcome: "failed", reason: errorMessage(error) };
  }
}

/** Serves chunks until `signal` fires. Throws if Redis refuses a command, or if one of the worker's files changes. */
export async function serveQueue(setup: WorkerSetup): Promise<void> {
  const { url, offered, jobs, signal, onNotice } = setup;
  await requireUsableServer(url);
  const redis = connect(url);
  reportOutages(redis, onNotice);
  const worker = randomBytes(8).toString("hex");
  const machine = thisMachine();
  const offers = describeOffer(offered);
  const shutdown = new AbortController();
  signal.addEventListener("abort", () => shutdown.abort());
  let edited: string | undefined;
  let lastNotice = "";
  const noticeOnce = (message: string): void => {
    if (message !== lastNotice) onNotice(message);
    lastNotice = message;
  };

  let fault: string | undefined;
  // Errors other than refusals are lost connections and lost locks, which the coordinator recovers from.
  const onError = (error: unknown): void => {
    if (!isRefusal(error)) return;
    const refusal = `Redis refuses a command: ${redisErrorMessage(error)}`;
    // A full Redis does not stop the worker. The run that filled it ends with an error.
    if (/\bOOM\b/.test(refusal)) noticeOnce(refusal);
    else if (!shutdown.signal.aborted) {
      fault = refusal;
      shutdown.abort();
    }
  };
  const replies = new ReplySender(url);

  const handle = async ({ data }: { data: unknown }): Promise<void> => {
    const envelope = envelopeSchema.safeParse(data).data;
    if (!envelope) return noticeOnce("dropped a job that is not solvepool's");
    const { run, sitting: lease } = envelope;
    if ((await redis.get(leaseKey(run))) !== lease) return;
    const body = await runOrder(data, offers, setup);
    if ("edited" in body) edited ??= body.edited;
    if (edited) shutdown.abort();
    // With no reply, the coordinator finds the job gone and sends it again.
    if (shutdown.signal.aborted || "edited" in body) return;
    if (body.outcome !== "done") noticeOnce(`turned a chunk down: this worker ${describeObjection(body)}`);
    try {
      await replies.send({ ...envelope, worker, machine, ...body });
    } catch (error) {
      if (shutdown.signal.aborted) return;
      const reason = `Redis does not take a reply: ${redisErrorMessage(error)}`;
      noticeOnce(reason);
      await sleep(FREEING_MS);
      await replies.send({ ...envelope, worker, machine, outcome: "failed", reason }).catch(onError);
    }
  };

  const sendHeartbeat = (): Promise<void> => announce(redis, worker, { machine, jobs, offers, fault }).catch(onError);
  // Tests that BZPOPMIN is allowed. Only a worker needs that command, and BullMQ would retry it for ever.
  await redis.bzpopmin(`${PREFIX}:nothing`, 0.01).catch(onError);
  await sendHeartbeat();
  const options = { connection: redis, prefix: PREFIX, concurrency: jobs, ...LOCKS };
  const consumers = [SHARED_QUEUE, workerQueue(worker)].map((name) =>
    new Worker(name, handle, options).on("error", onError).on("failed", (_, error) => onError(error)),
  );
  const heartbeat = setInterval(() => redis.status === "ready" && sendHeartbeat(), HEARTBEAT_MS);
  const userSolvers = offered.solvers
    .filter(({ kind }) => kind !== "builtin")
    .map(offered.variantOf ? baseSolverLabel : ({ label }) => label);
  if (!fault)
    onNotice(
      `serving ${maskPassword(url)} with ${counted(jobs, "job")}: ${listed(["the built-in solvers", ...userSolvers])}`,
    );

  if (!signal.aborted && !shutdown.signal.aborted) await once(shutdown.signal, "abort");
  clearInterval(heartbeat);
  const closing = Promise.all(consumers.map((consumer) => consumer.close()));
  await setup.pool.close();
  const privateQueue = new Queue(workerQueue(worker), { connection: redis, prefix: PREFIX }).on("error", () => {});
  // A fault stays announced for a few seconds, so that a run which waits for this worker learns of it.
  await bestEffort(
    Promise.all([
      fault ? sendHeartbeat() : withdraw(redis, worker),
      closing.then(() => privateQueue.obliterate({ force: true })),
    ]),
  );
  redis.disconnect();
  replies.close();
  if (fault) throw new SolvepoolError(fault);
  if (edited) throw new SolvepoolError(`${edited} has changed since this worker started; start the worker again`);
}
