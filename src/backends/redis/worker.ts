// Takes chunks from the queue and runs them on a local pool. This thread does no solving, so it is always free to
// renew its locks.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Queue, Worker } from "bullmq";
import { messageOf, SolvepoolError } from "../../core/errors.ts";
import { thisMachine } from "../../core/machine.ts";
import { counted, listed, shortened } from "../../core/words.ts";
import type { Plan } from "../../engine/protocol.ts";
import type { Backend } from "../backend.ts";
import { connect, ifPossible, reportOutages, requireUsable } from "./connect.ts";
import { LEASE_SECONDS, leaseKey, ownQueue, PREFIX, repliesKey, SHARED_QUEUE } from "./keys.ts";
import { announce, withdraw } from "./live-workers.ts";
import { describePlan, mismatchOf, planFor } from "./matching.ts";
import { envelopeSchema, type Order, orderSchema } from "./messages.ts";
import { type DoneBody, packOutcome, unpackChunk } from "./serialize.ts";
import { withoutPassword } from "./url.ts";

export interface Service {
  url: string;
  /** All that this worker may run. */
  offered: Plan;
  /** The files of that code which were written since then, and whether each differs from its fingerprint. */
  editedSince(time: number): { path: string; differs: boolean }[];
  pool: Backend;
  jobs: number;
  signal: AbortSignal;
  onNotice(message: string): void;
}

type Objection = { outcome: "mismatch" | "failed"; reason: string };

const HEARTBEAT_MS = 2000;

const LOCKS = {
  lockDuration: 10_000,
  stalledInterval: 2000,
  // BullMQ's default gives a job up for good on its second stall.
  maxStalledCount: 1_000_000,
};

// In one step, so that no reply can outlive its run.
const REPLY_WHILE_LEASED = `
  if redis.call("GET", KEYS[1]) == ARGV[1] then
    redis.call("RPUSH", KEYS[2], ARGV[2])
    redis.call("EXPIRE", KEYS[2], ARGV[3])
  end`;

async function carryOut(data: unknown, { offered, pool }: Service): Promise<DoneBody | Objection> {
  const offers = describePlan(offered);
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
  const mismatch = mismatchOf(offers, order.needs);
  if (mismatch) return { outcome: "mismatch", reason: mismatch };
  try {
    return await packOutcome(await pool.run(await unpackChunk(order, planFor(offered, order.needs, order.limits))));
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
  const leaving = new AbortController();
  signal.addEventListener("abort", () => leaving.abort());
  let edited: string | undefined;
  let lastNotice = "";
  const noteOnce = (message: string): void => {
    if (message !== lastNotice) onNotice(message);
    lastNotice = message;
  };

  const handle = async ({ data }: { data: unknown }): Promise<void> => {
    const envelope = envelopeSchema.safeParse(data).data;
    if (!envelope) return noteOnce("dropped a job that is not solvepool's");
    const { run, sitting: lease } = envelope;
    if ((await redis.get(leaseKey(run))) !== lease) return;
    const began = performance.now();
    const body = await carryOut(data, service);
    const edits = service.editedSince(began);
    edited ??= edits.find(({ differs }) => differs)?.path;
    if (edited) leaving.abort();
    // With no reply, the coordinator finds the job gone and sends it again.
    if (leaving.signal.aborted || edits.length > 0) return;
    if (body.outcome !== "done")
      noteOnce(`turned a chunk down: this worker ${body.outcome === "failed" ? "failed: " : ""}${body.reason}`);
    const reply = JSON.stringify({ ...envelope, worker, machine, ...body });
    await redis.eval(REPLY_WHILE_LEASED, 2, leaseKey(run), repliesKey(run), lease, reply, LEASE_SECONDS);
  };

  const beat = (): Promise<void> =>
    announce(redis, worker, { machine, jobs, offers: describePlan(offered) }).catch(() => {});
  await beat();
  const options = { connection: redis, prefix: PREFIX, concurrency: jobs, ...LOCKS };
  // Errors here are lost connections and lost locks, which the coordinator makes good.
  const consumers = [SHARED_QUEUE, ownQueue(worker)].map((name) =>
    new Worker(name, handle, options).on("error", () => {}),
  );
  const heartbeat = setInterval(() => redis.status === "ready" && beat(), HEARTBEAT_MS);
  const own = offered.solvers.filter(({ kind }) => kind !== "builtin").map(({ label }) => label);
  onNotice(`serving ${withoutPassword(url)} with ${counted(jobs, "job")}: ${listed(["the built-in solvers", ...own])}`);

  if (!signal.aborted) await once(leaving.signal, "abort");
  clearInterval(heartbeat);
  const closing = Promise.all(consumers.map((consumer) => consumer.close()));
  await service.pool.close();
  const leftovers = new Queue(ownQueue(worker), { connection: redis, prefix: PREFIX }).on("error", () => {});
  await ifPossible(Promise.all([withdraw(redis, worker), closing.then(() => leftovers.obliterate({ force: true }))]));
  redis.disconnect();
  if (edited) throw new SolvepoolError(`${edited} has changed since this worker started; start the worker again`);
}
