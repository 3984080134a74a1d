// The coordinator's side of the BullMQ queues.
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { getOrAdd } from "../../core/lists.ts";
import { heartbeatKey, PREFIX, SHARED_QUEUE, workerQueue } from "./keys.ts";
import type { Order } from "./messages.ts";

/** Says in which queue a job is, and under which id. */
export interface Posting {
  jobId: string;
  /** The worker whose queue holds the job. Undefined for the shared queue. */
  worker?: string;
}

const EMPTY_JOB_SCRIPT = `if redis.call("EXISTS", KEYS[1]) == 1 then redis.call("HSET", KEYS[1], "data", "{}") end`;

export class Queues {
  private readonly open = new Map<string, Queue>();
  private posted = 0;

  constructor(private readonly redis: Redis) {}

  async post(order: Order, worker: string | undefined): Promise<Posting> {
    const jobId = `${order.run}-${order.sitting}-${++this.posted}`;
    await this.openQueue(worker).add("chunk", order, { jobId, removeOnComplete: true, removeOnFail: true });
    return { jobId, worker };
  }

  async holds({ jobId, worker }: Posting): Promise<boolean> {
    return (await this.redis.exists(`${this.queueKey(worker)}:${jobId}`)) > 0;
  }

  /**
   * Removes the run's jobs, and the queues of dead workers. A job that a worker has locked cannot be removed, so its
   * data is emptied, and the job goes when the worker releases it.
   */
  async clear(run: string): Promise<void> {
    for (const worker of [undefined, ...(await this.queueOwners())]) {
      const queue = this.openQueue(worker);
      if (worker !== undefined && (await this.redis.exists(heartbeatKey(worker))) === 0) {
        await queue.obliterate({ force: true });
        continue;
      }
      const jobIds = await queue.getRanges(["wait", "active"]);
      for (const jobId of jobIds.filter((id) => id.startsWith(`${run}-`))) {
        if ((await queue.remove(jobId)) === 1) continue;
        await this.redis.eval(EMPTY_JOB_SCRIPT, 1, `${this.queueKey(worker)}:${jobId}`);
      }
      // BullMQ's events name the run's jobs, and nothing reads them.
      await this.redis.del(`${this.queueKey(worker)}:events`);
    }
  }

  private async queueOwners(): Promise<Set<string>> {
    const start = `${PREFIX}:${workerQueue("")}`;
    const owners = new Set<string>();
    for await (const keys of this.redis.scanStream({ match: `${start}*`, count: 5000 })) {
      for (const key of keys as string[]) owners.add(key.slice(start.length).split(":")[0]);
    }
    return owners;
  }

  private queueKey(worker: string | undefined): string {
    return `${PREFIX}:${this.openQueue(worker).name}`;
  }

  private openQueue(worker: string | undefined): Queue {
    const name = worker === undefined ? SHARED_QUEUE : workerQueue(worker);
    const options = { connection: this.redis, prefix: PREFIX, streams: { events: { maxLen: 100 } } };
    return getOrAdd(this.open, name, () => new Queue(name, options).on("error", () => {}));
  }
}
