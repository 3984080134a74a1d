// The only loop that feeds a backend. It sizes chunks to the pace of the work, sends again the items that are handed
// back, and stops on a signal. It can hold an instance's items back until one of them has finished. Tasks that were
// starved of a core, or clashed over a file, get a second try with the machine to themselves.

import { setTimeout as sleep } from "node:timers/promises";
import type { Backend, ChunkReply } from "../backends/backend.ts";
import type { Progress } from "../core/progress.ts";
import { isFailure } from "../core/result.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Chunk, Item, Leftover } from "../engine/items.ts";
import type { SolverSpec } from "../engine/protocol.ts";

const LARGEST_CHUNK = 4096;
/** The last chunks of a run are smaller than the others by at most this factor. */
const MAX_SHRINK_FACTOR = 12;
/** A remote backend's capacity grows when workers join. No reply announces that, so it is polled. */
const CAPACITY_CHECK_MS = 200;
/**
 * Slurm ends a job by signalling all its processes, one after another. A solver may die of that, or answer early, before
 * this process hears of it. So in a job, a reply counts only if no signal has come by this long afterwards.
 */
const SIGNAL_SPREAD_MS = 200;
/** Where no work goes on during that wait, chunks aim at this many times its length. */
const WAITS_PER_CHUNK = 10;

export interface Reply<ItemType extends Item = Item> extends Omit<ChunkReply, "rest"> {
  /** The chunk's items, as they were sent. */
  items: ItemType[];
  /** The items that were handed back, and will be sent again. */
  rest: ItemType[];
  /** When the chunk was sent, by `performance.now()`. */
  sentAt: number;
}

/** A stream of items that a schedule asks the driver to run. */
export interface Work<ItemType extends Item = Item> {
  settings: Omit<Chunk, "items" | "variants">;
  /** The run's variants. The list may grow while the work runs. */
  variants: readonly SolverSpec[];
  /**
   * Gives the next item, or undefined if none is ready. It is asked again after each reply. The work ends when this
   * gives nothing and no item is under way.
   */
  next(): ItemType | undefined;
  /** For progress reports: how many items there are, if that is known, and what to call them. */
  count?: Omit<Progress, "done">;
  /** Is called with each item just before it is sent, and may change the item or drop it. */
  revise?(item: ItemType): ItemType | undefined;
  /** Whether the instance's other items must wait until this item has come back. */
  blocksInstance?(item: ItemType): boolean;
  /**
   * With `alone`, only one chunk runs at a time. With `unqueued`, no chunk waits in the backend's queue, so each is
   * made from the latest results.
   */
  pace?: "alone" | "unqueued";
  /** Is called with each reply. */
  take(reply: Reply<ItemType>): void;
  /** Ends this work, and leaves other works running. */
  signal?: AbortSignal;
}

/** Turns a list of items into a work's `next`. */
export function oneByOne<T>(items: Iterable<T>): () => T | undefined {
  const iterator = items[Symbol.iterator]();
  return () => iterator.next().value;
}

/** The state of a work that is under way. */
interface Feed {
  work: Work;
  /** A stack of items to send before new ones: those that were handed back, or have finished waiting. */
  returned: Item[];
  /** The items that are to get a second try, since they were starved of a core or clashed over a file. */
  starved: Item[];
  hasClashed?: boolean;
  chunkSize: number;
  /** `done`, `inFlight` and `waiting` count items. */
  done: number;
  inFlight: number;
  waiting: number;
  end(failure?: { error: unknown }): void;
}

function leftoverItems(items: Item[], leftovers: Leftover[]): Item[] {
  return leftovers.map(({ position, variants, timedOut }) => {
    const item = items[position];
    return variants || timedOut ? { ...item, variants: variants ?? item.variants, timedOut } : item;
  });
}

/** The variants that the items name. A sweep may have thousands, so a chunk carries only those that it needs. */
function chunkVariants(items: Item[], all: readonly SolverSpec[]): Chunk["variants"] {
  if (items.some(({ variants }) => !variants)) return new Map(all.entries());
  return new Map(items.flatMap(({ variants = [] }) => variants).map((index) => [index, all[index]]));
}

export class Driver {
  readonly signal: AbortSignal | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
  /** Runs every work at the pace `alone`. */
  readonly isAlone: boolean;
  /** How long a reply waits before it counts. See `SIGNAL_SPREAD_MS`. */
  private readonly holdMs: number;
  private readonly feeds = new Set<Feed>();
  /** For each instance with a blocking item in flight, the items that wait for it. */
  private readonly waiters = new Map<number, [Feed, Item][]>();
  private chunksInFlight = 0;

  constructor(
    private readonly backend: Backend,
    {
      signal,
      onProgress,
      isAlone = false,
      isInJob,
    }: Partial<Pick<Driver, "signal" | "onProgress" | "isAlone">> & { isInJob?: boolean } = {},
  ) {
    this.signal = signal;
    this.onProgress = onProgress;
    this.isAlone = isAlone;
    this.holdMs = isInJob ? SIGNAL_SPREAD_MS : 0;
  }

  /** How many chunks run at once. */
  get jobs(): number {
    return this.isAlone ? 1 : Math.ceil(this.backend.capacity / 2);
  }

  /**
   * Resolves when the work is done, or at once on a signal. Chunks that are then in flight are left to the backend's
   * `close`. Works may overlap, and the earlier work is served first.
   */
  async run<ItemType extends Item>(work: Work<ItemType>, isRetry = false): Promise<void> {
    const { starved, hasClashed } = await this.feed(work as unknown as Work);
    if (starved.length === 0) return;
    const retry = {
      ...work,
      next: oneByOne(starved as ItemType[]),
      count: { unit: "tasks tried again", total: starved.length },
    };
    // After a clash, first retry side by side: the file may be written only once, as a build is.
    if (hasClashed && !isRetry) await this.run(retry, true);
    else await this.run({ ...retry, settings: { ...work.settings, try: "second" }, pace: "alone" }, true);
  }

  private feed(work: Work): Promise<Feed> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => this.fill(), CAPACITY_CHECK_MS);
      const stop = (): void => feed.end();
      const feed: Feed = {
        work,
        returned: [],
        starved: [],
        chunkSize: 1,
        done: 0,
        inFlight: 0,
        waiting: 0,
        end: (failure) => {
          this.feeds.delete(feed);
          clearInterval(timer);
          work.signal?.removeEventListener("abort", stop);
          if (this.feeds.size === 0) this.signal?.removeEventListener("abort", this.endAll);
          if (failure) reject(failure.error);
          else resolve(feed);
        },
      };
      if (this.signal?.aborted || work.signal?.aborted) return stop();
      work.signal?.addEventListener("abort", stop);
      this.signal?.addEventListener("abort", this.endAll);
      this.feeds.add(feed);
      if (work.count) this.onProgress?.({ ...work.count, done: 0 });
      this.fill();
    });
  }

  /** One listener for all works, since Node warns of more than ten. */
  private readonly endAll = (): void => {
    for (const feed of this.feeds) feed.end();
  };

  private get capacity(): number {
    const paces = [...this.feeds].map(({ work }) => work.pace);
    if (this.isAlone || paces.includes("alone")) return 1;
    return paces.includes("unqueued") ? this.jobs : this.backend.capacity;
  }

  /** Sends chunks until the backend is full, and ends the works that have nothing left. */
  private fill(): void {
    const { capacity } = this;
    for (const feed of this.feeds) {
      try {
        while (this.chunksInFlight < capacity && this.feeds.has(feed)) {
          const { items, blockedInstances } = this.nextChunk(feed, capacity);
          if (items.length > 0) void this.send(feed, items, blockedInstances);
          else if (feed.inFlight + feed.waiting === 0) feed.end();
          else break;
        }
      } catch (error) {
        feed.end({ error });
      }
    }
  }

  private nextChunk(feed: Feed, capacity: number): { items: Item[]; blockedInstances: number[] } {
    const { work } = feed;
    const unsent = (work.count?.total ?? Number.POSITIVE_INFINITY) - feed.done - feed.inFlight;
    // Chunks shrink towards the end, so that the threads finish together, but stay worth their round trip.
    const share = Math.max(unsent / capacity, feed.chunkSize / MAX_SHRINK_FACTOR);
    const size = Math.min(feed.chunkSize, Math.ceil(share));
    const items: Item[] = [];
    const blockedInstances: number[] = [];
    // Timed repeats all travel in one chunk.
    while (items.length < size || work.settings.timing) {
      const next = feed.returned.pop() ?? work.next();
      if (!next) break;
      const waiters = work.blocksInstance && this.waiters.get(next.instance);
      if (waiters) {
        waiters.push([feed, next]);
        feed.waiting++;
        continue;
      }
      const item = work.revise ? work.revise(next) : next;
      if (item) items.push(item);
      else feed.done++;
      if (!item || !work.blocksInstance?.(item)) continue;
      blockedInstances.push(item.instance);
      this.waiters.set(item.instance, []);
    }
    return { items, blockedInstances };
  }

  private async send(feed: Feed, items: Item[], blockedInstances: number[]): Promise<void> {
    const { settings, variants } = feed.work;
    const sentAt = performance.now();
    this.chunksInFlight++;
    feed.inFlight += items.length;
    let isInFlight = true;
    try {
      const reply = await this.backend.run({ ...settings, items, variants: chunkVariants(items, variants) });
      if (this.holdMs > 0 && this.mayOverlap(feed.work, reply)) {
        isInFlight = false;
        this.chunksInFlight--;
        this.fill();
      }
      if (this.holdMs > 0) await sleep(this.holdMs);
      if (this.feeds.has(feed)) this.handleReply(feed, items, reply, sentAt);
    } catch (error) {
      if (this.holdMs > 0) await sleep(this.holdMs);
      feed.end({ error });
    }
    if (isInFlight) this.chunksInFlight--;
    feed.inFlight -= items.length;
    for (const instance of blockedInstances) this.release(instance);
    this.fill();
  }

  /** Whether the next chunk may start while this reply is held. What follows a failure may depend on it. */
  private mayOverlap({ pace, settings }: Work, reply: ChunkReply): boolean {
    if (this.isAlone || pace === "alone" || settings.timing) return false;
    return !pace || !unpackResults(reply.results).some(isFailure);
  }

  private handleReply(feed: Feed, items: Item[], reply: ChunkReply, sentAt: number): void {
    const { work } = feed;
    const rest = leftoverItems(items, reply.rest);
    const done = items.length - rest.length;
    const chunkMs = Math.max(this.backend.chunkMs, this.isAlone ? WAITS_PER_CHUNK * this.holdMs : 0);
    const fitting = Math.floor((chunkMs * done) / Math.max(reply.busyMs, 0.01));
    feed.chunkSize = Math.max(1, Math.min(fitting, 4 * Math.max(feed.chunkSize, items.length), LARGEST_CHUNK));
    feed.done += done;
    feed.hasClashed ||= reply.clash !== undefined;
    for (const item of rest.toReversed()) feed.returned.push(item);
    for (const item of leftoverItems(items, reply.starved)) feed.starved.push({ ...item, timedOut: undefined });
    work.take({ ...reply, items, rest, sentAt });
    if (work.count) this.onProgress?.({ ...work.count, done: feed.done });
  }

  private release(instance: number): void {
    for (const [feed, item] of this.waiters.get(instance)?.reverse() ?? []) {
      feed.waiting--;
      feed.returned.push(item);
    }
    this.waiters.delete(instance);
  }
}
