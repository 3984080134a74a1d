// A worker's replies have a connection of their own, which can be given up with a message that is stuck in it.
import type { Redis } from "ioredis";
import { connect } from "./connect.ts";
import { LEASE_SECONDS, leaseKey, repliesKey } from "./keys.ts";
import type { Reply } from "./messages.ts";
import { unlessDropped } from "./refusals.ts";

// In one step, so that no reply can outlive its run.
const REPLY_WHILE_LEASED = `
  if redis.call("GET", KEYS[1]) == ARGV[1] then
    redis.call("RPUSH", KEYS[2], ARGV[2])
    redis.call("EXPIRE", KEYS[2], ARGV[3])
  end`;

export class Replies {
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
      await unlessDropped(redis, json.length, sending);
    } catch (error) {
      if (redis !== this.redis) return this.send(reply);
      this.reopen();
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    this.redis.disconnect();
  }

  /** Redis frees what it has read of the message only when the connection goes. */
  private reopen(): void {
    if (this.isClosed) return;
    this.redis.disconnect();
    this.redis = connect(this.url);
  }
}
