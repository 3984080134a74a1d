// Takes chunks from the queue and runs them on a local pool. This thread does no solving, so it is always free to
// renew its locks.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { messageOf, SolvepoolError } from "../../core/errors.ts";
import { thisMachine } from "../../core/machine.ts";
import { counted, listed, shortened } from "../../core/words.ts";
import type { Chunk } from "../../engine/items.ts";
import { solverOf } from "../../engine/protocol.ts";
import type { Backend, ChunkReply } from "../backend.ts";
import { connect, ifPossible, reportOutages, requireUsable } from "./connect.ts";
import { leaseKey, ownQueue, PREFIX, SHARED_QUEUE } from "./keys.ts";
import { announce, withdraw } from "./live-workers.ts";
import { describeOffer, mismatchOf, type Offer, offerFor, partsFor } from "./matching.ts";
import { envelopeSchema, type Needs, type Order, orderSchema } from "./messages.ts";
import { packReads, type WorkerReads } from "./read-files.ts";
import { isRefusal, wordsOfRedis } from "./refusals.ts";
import { Replies } from "./replies.ts";
import { type DoneBody, packOutcome, unpackChunk } from "./serialize.ts";
import { withoutPassword } from "./url.ts";

interface Service {
  url: string;
  offered: Offer;
  /** What the chunk's tasks have read since that time. It is the name of a file where that has changed since the worker first read it. */
  readsOf(chunk: Chunk, reply: ChunkReply, began: number): WorkerReads | string;
  pool: Backend;
  jobs: number;
  signal: AbortSignal;
  onNotice(message: string): void;
}

type Objection = { outcome: "mismatch" | "failed"; reason: string };

const HEARTBEAT_MS = 2000;

/** For Redis to free the memory of a reply that it has refused. */
const FREEING_MS = 500;

const LOCKS = {
  lockDuration: 10_000,
  stalledInterval: 2000,
  // BullMQ's default gives a job up for good on its second stall.
  maxStalledCount: 1_000_000,
};

async function carryOut(
  data: unknown,
  offers: Needs,
  service: Service,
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
  const [order, { offered, pool }] = [parsed.data, service];
  try {
    const offer = offered.variantOf ? await offerFor(offered, order.needs) : offered;
    const mismatch = mismatchOf(offer === offered ? offers : describeOffer(offer), order.needs);
    if (mismatch) return { outcome: "mismatch", reason: mismatch };
    const chunk = await unpackChunk(order, partsFor(offer, order));
    const began = Date.now();
    const reply = await pool.run(chunk);
    const reads = service.readsOf(chunk, reply, began);
    return typeof reads === "string" ? { edited: reads } : await packOutcome(reply, packReads(reads, chunk));
  } catch (error) {
    return { outcome: "failed", reason: messageOf(error) };
  }
}

export async function serveQueue(service: Service): Promise<void> {
  const { url, offered, jobs, signal, onNotice } = service;
  await requireUsable(url);
  const redis = connect(url);
  reportOutages(redis, onNotice);
  const worker = randomBytes(8).toString("hex");
  const machine = thisMachine();
  const offers = describeOffer(offered);
  const leaving = new AbortController();
  signal.addEventListener("abort", () => leaving.abort());
  let edited: string | undefined;
  let lastNotice = "";
  const noteOnce = (message: string): void => {
    if (message !== lastNotice) onNotice(message);
    lastNotice = message;
  };

  let fault: string | undefined;
  // Other errors are lost connections and lost locks, which the coordinator makes good.
  const onError = (error: unknown): void => {
    if (!isRefusal(error)) return;
    const refusal = `Redis refuses a command: ${wordsOfRedis(error)}`;
    // The run that has filled it ends with an error of its own.
    if (/\bOOM\b/.test(refusal)) noteOnce(refusal);
    else if (!leaving.signal.aborted) {
      fault = refusal;
      leaving.abort();
    }
  };
  const replies = new Replies(url);

  const handle = async ({ data }: { data: unknown }): Promise<void> => {
    const envelope = envelopeSchema.safeParse(data).data;
    if (!envelope) return noteOnce("dropped a job that is not solvepool's");
    const { run, sitting: lease } = envelope;
    if ((await redis.get(leaseKey(run))) !== lease) return;
    const body = await carryOut(data, offers, service);
    if ("edited" in body) edited ??= body.edited;
    if (edited) leaving.abort();
    // With no reply, the coordinator finds the job gone and sends it again.
    if (leaving.signal.aborted || "edited" in body) return;
    if (body.outcome !== "done")
      noteOnce(`turned a chunk down: this worker ${body.outcome === "failed" ? "failed: " : ""}${body.reason}`);
    try {
      await replies.send({ ...envelope, worker, machine, ...body });
    } catch (error) {
      if (leaving.signal.aborted) return;
      const reason = `Redis does not take a reply: ${wordsOfRedis(error)}`;
      noteOnce(reason);
      await sleep(FREEING_MS);
      await replies.send({ ...envelope, worker, machine, outcome: "failed", reason }).catch(onError);
    }
  };

  const beat = (): Promise<void> => announce(redis, worker, { machine, jobs, offers, fault }).catch(onError);
  // Only a worker needs this command, and BullMQ would try it for ever.
  await redis.bzpopmin(`${PREFIX}:nothing`, 0.01).catch(onError);
  await beat();
  const options = { connection: redis, prefix: PREFIX, concurrency: jobs, ...LOCKS };
  const consumers = [SHARED_QUEUE, ownQueue(worker)].map((name) =>
    new Worker(name, handle, options).on("error", onError).on("failed", (_, error) => onError(error)),
  );
  const heartbeat = setInterval(() => redis.status === "ready" && beat(), HEARTBEAT_MS);
  const own = offered.solvers
    .filter(({ kind }) => kind !== "builtin")
    .map(offered.variantOf ? solverOf : ({ label }) => label);
  if (!fault)
    onNotice(
      `serving ${withoutPassword(url)} with ${counted(jobs, "job")}: ${listed(["the built-in solvers", ...own])}`,
    );

  if (!signal.aborted && !leaving.signal.aborted) await once(leaving.signal, "abort");
  clearInterval(heartbeat);
  const closing = Promise.all(consumers.map((consumer) => consumer.close()));
  await service.pool.close();
  const leftovers = new Queue(ownQueue(worker), { connection: redis, prefix: PREFIX }).on("error", () => {});
  // A fault stays announced for a few seconds, so that a run which waits for this worker learns of it.
  await ifPossible(
    Promise.all([fault ? beat() : withdraw(redis, worker), closing.then(() => leftovers.obliterate({ force: true }))]),
  );
  redis.disconnect();
  replies.close();
  if (fault) throw new SolvepoolError(fault);
  if (edited) throw new SolvepoolError(`${edited} has changed since this worker started; start the worker again`);
}
