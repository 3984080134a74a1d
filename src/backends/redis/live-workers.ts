// Which workers are alive, and which of them a run can use. Each worker announces what it can run and keeps a
// heartbeat. The coordinator reads the announcements, and excludes the workers that do not match its run.
import type { Redis } from "ioredis";
import { SolvepoolError } from "../../core/errors.ts";
import { sum } from "../../core/lists.ts";
import { HEARTBEAT_SECONDS, heartbeatKey, WORKERS_KEY } from "./keys.ts";
import { findMismatch } from "./matching.ts";
import { type Announcement, announcementSchema, type Needs, parseMessage } from "./messages.ts";

/** A worker repeats this call as its heartbeat, which also restores the announcement if Redis has lost its data. */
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

/** Returns the announcements by worker, and removes those of workers whose heartbeat has expired. */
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

/**
 * The workers as one run sees them. A worker that does not match the run, or that has failed, is excluded. The run ends
 * when every worker that it has seen is excluded. If a fit worker has merely gone away, the run waits for it.
 */
export class EligibleWorkers {
  private readonly waitingNotice: string;
  private live = new Map<string, Announcement>();
  /** For each excluded worker, a sentence that says why. */
  private readonly objections = new Map<string, string>();
  /** Every worker that was found fit and has not been excluded since, whether or not it is alive. */
  private readonly trusted = new Set<string>();
  private readonly noticed = new Set<string>();

  constructor(
    shownUrl: string,
    private readonly onNotice: (message: string) => void,
  ) {
    this.waitingNotice = `waiting for a worker; start one with: solvepool worker --redis ${shownUrl}`;
  }

  /** The live workers that are not excluded. */
  get fit(): string[] {
    return [...this.live.keys()].filter((worker) => !this.objections.has(worker));
  }

  get jobs(): number {
    return sum(this.fit.map((worker) => this.live.get(worker)?.jobs ?? 0));
  }

  isAlive(worker: string): boolean {
    return this.live.has(worker);
  }

  update(live: Map<string, Announcement>): void {
    this.live = live;
  }

  /** `reason` completes a sentence that begins "the worker on HOST". */
  exclude(worker: string, host: string, reason: string): void {
    this.objections.set(worker, `the worker on ${host} ${reason}`);
    this.trusted.delete(worker);
  }

  /** Checks new workers against the run's needs, and tells the user of problems. Throws if waiting would be in vain. */
  review(needs: Needs): void {
    for (const [worker, { machine, offers, fault }] of this.live) {
      if (fault) this.exclude(worker, machine.host, `failed: ${fault}`);
      if (this.objections.has(worker) || this.trusted.has(worker)) continue;
      const mismatch = findMismatch(offers, needs);
      if (mismatch) this.exclude(worker, machine.host, mismatch);
      else this.trusted.add(worker);
    }
    const objections = [...this.objections.values()];
    if (objections.length > 0 && this.trusted.size === 0) throw new SolvepoolError(objections[objections.length - 1]);
    for (const objection of objections) this.noticeOnce(`${objection}; going on without it`);
    const hasUserCode =
      needs.checker || needs.problem.kind === "module" || needs.solvers.some(({ builtin }) => !builtin);
    const parts = `the solvers, problem and ${needs.interactor ? "interactor" : "checker"}`;
    const waiting = `${this.waitingNotice}${hasUserCode ? `, and ${parts} of this run` : ""}`;
    if (this.fit.length === 0) this.noticeOnce(waiting);
    else this.noticed.delete(waiting);
  }

  private noticeOnce(message: string): void {
    if (!this.noticed.has(message)) this.onNotice(message);
    this.noticed.add(message);
  }
}
