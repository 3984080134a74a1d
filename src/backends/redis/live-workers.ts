// The workers that are alive, and what each can run.
import type { Redis } from "ioredis";
import { HEARTBEAT_SECONDS, heartbeatKey, WORKERS_KEY } from "./keys.ts";
import { type Announcement, announcementSchema, parseMessage } from "./messages.ts";

/** Repeated as the heartbeat, which also restores it after Redis has lost its data. */
export async function announce(redis: Redis, worker: string, announcement: Announcement): Promise<void> {
  await redis
    .multi()
    .set(heartbeatKey(worker), "", "EX", HEARTBEAT_SECONDS)
    .hset(WORKERS_KEY, worker, JSON.stringify(announcement))
    .expire(WORKERS_KEY, HEARTBEAT_SECONDS)
    .exec();
}

export async function withdraw(redis: Redis, worker: string): Promise<void> {
  await redis.multi().del(heartbeatKey(worker)).hdel(WORKERS_KEY, worker).exec();
}

export async function readLiveWorkers(redis: Redis): Promise<Map<string, Announcement>> {
  const entries = Object.entries(await redis.hgetall(WORKERS_KEY));
  const beats = entries.length > 0 ? await redis.mget(entries.map(([worker]) => heartbeatKey(worker))) : [];
  const live = new Map<string, Announcement>();
  for (const [index, [worker, json]] of entries.entries()) {
    const announcement = parseMessage(announcementSchema, json);
    if (beats[index] === null) await withdraw(redis, worker);
    else if (announcement) live.set(worker, announcement);
  }
  return live;
}
