// The coordinator's side of the BullMQ queues.
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { getOrAdd } from "../../core/lists.ts";
import { heartbeatKey, ownQueue, PREFIX, SHARED_QUEUE } from "./keys.ts";
import type { Order } from "./messages.ts";

/** Where a job is. */
export interface Posting {
  jobId: string;
  /** Missing for the shared queue. */
  worker?: string;
}

const EMPTY_IF_THERE = `if redis.call("EXISTS", KEYS[1]) == 1 then redis.call("HSET", KEYS[1], "data", "{}") end`;

export class Queues {
  private readonly open = new Map<string, Queue>();
  private posted = 0;

  constructor(private readonly redis: Redis) {}

  async post(order: Order, worker: string | undefined): Promise<Posting> {
    const jobId = `${order.run}-${order.sitting}-${++this.posted}`;
    await this.queueOf(worker).add("chunk", order, { jobId, removeOnComplete: true, removeOnFail: true });
    return { jobId, worker };
  }

  async holds({ jobId, worker }: Posting): Promise<boolean> {
    return (await this.redis.exists(`${this.keyOf(worker)}:${jobId}`)) > 0;
  }

  /** Removes the run's jobs, and dead workers' queues. A job that a worker holds is emptied, and goes when that worker lets go of it. */
  async clear(run: string): Promise<void> {
    for (const worker of [undefined, ...(await this.queueOwners())]) {
      const queue = this.queueOf(worker);
      if (worker !== undefined && (await this.redis.exists(heartbeatKey(worker))) === 0) {
        await queue.obliterate({ force: true });
        continue;
      }
      const jobIds = await queue.getRanges(["wait", "active"]);
      for (const jobId of jobIds.filter((id) => id.startsWith(`${run}-`))) {
        if ((await queue.remove(jobId)) === 1) continue;
        await this.redis.eval(EMPTY_IF_THERE, 1, `${this.keyOf(worker)}:${jobId}`);
      }
      // Nobody reads the events, and they name the run's jobs.
      await this.redis.del(`${this.keyOf(worker)}:events`);
    }
  }

  private async queueOwners(): Promise<Set<string>> {
    const start = `${PREFIX}:${ownQueue("")}`;
    const owners = new Set<string>();
    for await (const keys of this.redis.scanStream({ match: `${start}*`, count: 5000 })) {
      for (const key of keys as string[]) owners.add(key.slice(start.length).split(":")[0]);
    }
    return owners;
  }

  private keyOf(worker: string | undefined): string {
    return `${PREFIX}:${this.queueOf(worker).name}`;
  }

  private queueOf(worker: string | undefined): Queue {
    const name = worker === undefined ? SHARED_QUEUE : ownQueue(worker);
    const options = { connection: this.redis, prefix: PREFIX, streams: { events: { maxLen: 100 } } };
    return getOrAdd(this.open, name, () => new Queue(name, options).on("error", () => {}));
  }
}
