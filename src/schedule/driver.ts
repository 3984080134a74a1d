// The one loop that feeds a backend. It sizes chunks to the pace of the work, sends again what is handed back, keeps
// an item waiting for one that it needs, gives a second try, alone, to tasks that were starved or met at a file,
// and stops on a signal.

import type { Backend, ChunkReply } from "../backends/backend.ts";
import type { Progress } from "../core/progress.ts";
import type { Chunk, Item, Leftover } from "../engine/items.ts";
import type { SolverSpec } from "../engine/protocol.ts";

const LARGEST_CHUNK = 4096;
/** The last chunks of a run are at most this many times smaller than the others. */
const MOST_SHRINKING = 12;
/** A remote backend's capacity grows when workers join, which no chunk announces. */
const CAPACITY_CHECK_MS = 200;

export interface Reply<Own extends Item = Item> extends Omit<ChunkReply, "rest"> {
  /** As they were sent, and those of them that will be sent again. */
  items: Own[];
  rest: Own[];
  /** By `performance.now()`. */
  sentAt: number;
}

/** What a schedule asks for. */
export interface Work<Own extends Item = Item> {
  settings: Omit<Chunk, "items" | "variants">;
  /** It may grow meanwhile. */
  variants: readonly SolverSpec[];
  /** Undefined when there is nothing for now. It is asked again after each reply, and the work ends when none is to come. */
  next(): Own | undefined;
  /** How many items there are, if that is known, and what to call them. */
  count?: Omit<Progress, "done">;
  /** Gets each item as it is sent, and may change or drop it. */
  revise?(item: Own): Own | undefined;
  /** Whether the instance's other items must wait for this one. */
  leads?(item: Own): boolean;
  /** `alone` gives a chunk the machine to itself. With `unqueued`, none waits, so each is made from the latest results. */
  pace?: "alone" | "unqueued";
  take(reply: Reply<Own>): void;
  /** Ends this work alone. */
  signal?: AbortSignal;
}

export function oneByOne<T>(items: Iterable<T>): () => T | undefined {
  const iterator = items[Symbol.iterator]();
  return () => iterator.next().value;
}

/** A work that is under way. */
interface Feed {
  work: Work;
  /** Handed back, or done waiting. The next is at the end. */
  again: Item[];
  starved: Item[];
  hasClashed?: boolean;
  chunkSize: number;
  /** Counts of items. */
  done: number;
  inFlight: number;
  waiting: number;
  end(failure?: { error: unknown }): void;
}

function leftOf(items: Item[], leftovers: Leftover[]): Item[] {
  return leftovers.map(({ position, variants, timedOut }) => {
    const item = items[position];
    return variants || timedOut ? { ...item, variants: variants ?? item.variants, timedOut } : item;
  });
}

/** A sweep may have thousands, and a chunk carries only its own. */
function variantsOf(items: Item[], all: readonly SolverSpec[]): Chunk["variants"] {
  if (items.some(({ variants }) => !variants)) return new Map(all.entries());
  return new Map(items.flatMap(({ variants = [] }) => variants).map((index) => [index, all[index]]));
}

export class Driver {
  readonly signal: AbortSignal | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
  /** Every work has the pace `alone`. */
  readonly isAlone: boolean;
  private readonly feeds = new Set<Feed>();
  /** For each instance whose leading item is in flight, those that wait for it. */
  private readonly followers = new Map<number, [Feed, Item][]>();
  private chunksInFlight = 0;

  constructor(
    private readonly backend: Backend,
    { signal, onProgress, isAlone = false }: Partial<Pick<Driver, "signal" | "onProgress" | "isAlone">> = {},
  ) {
    this.signal = signal;
    this.onProgress = onProgress;
    this.isAlone = isAlone;
  }

  /** How many chunks run at once. */
  get jobs(): number {
    return this.isAlone ? 1 : Math.ceil(this.backend.capacity / 2);
  }

  /**
   * Resolves when all is done, or at once on a signal. Chunks then in flight are left to the backend's `close`. Works
   * may overlap, and the earlier is served first.
   */
  async run<Own extends Item>(work: Work<Own>, isRetried = false): Promise<void> {
    const { starved, hasClashed } = await this.feed(work as unknown as Work);
    if (starved.length === 0) return;
    const again = {
      ...work,
      next: oneByOne(starved as Own[]),
      count: { unit: "tasks tried again", total: starved.length },
    };
    // The file may have been written only once, as a build is, and then they can still run side by side.
    if (hasClashed && !isRetried) await this.run(again, true);
    else await this.run({ ...again, settings: { ...work.settings, try: "second" }, pace: "alone" }, true);
  }

  private feed(work: Work): Promise<Feed> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => this.fill(), CAPACITY_CHECK_MS);
      const stop = (): void => feed.end();
      const feed: Feed = {
        ...{ work, again: [], starved: [], chunkSize: 1, done: 0, inFlight: 0, waiting: 0 },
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

  private fill(): void {
    const { capacity } = this;
    for (const feed of this.feeds) {
      try {
        while (this.chunksInFlight < capacity && this.feeds.has(feed)) {
          const { items, leaders } = this.nextChunk(feed, capacity);
          if (items.length > 0) void this.send(feed, items, leaders);
          else if (feed.inFlight + feed.waiting === 0) feed.end();
          else break;
        }
      } catch (error) {
        feed.end({ error });
      }
    }
  }

  private nextChunk(feed: Feed, capacity: number): { items: Item[]; leaders: number[] } {
    const { work } = feed;
    const unsent = (work.count?.total ?? Number.POSITIVE_INFINITY) - feed.done - feed.inFlight;
    // Chunks shrink towards the end, so that the threads finish together, but stay worth their round trip.
    const share = Math.max(unsent / capacity, feed.chunkSize / MOST_SHRINKING);
    const size = Math.min(feed.chunkSize, Math.ceil(share));
    const [items, leaders]: [Item[], number[]] = [[], []];
    while (items.length < size || work.settings.timing) {
      const next = feed.again.pop() ?? work.next();
      if (!next) break;
      const followers = work.leads && this.followers.get(next.instance);
      if (followers) {
        followers.push([feed, next]);
        feed.waiting++;
        continue;
      }
      const item = work.revise ? work.revise(next) : next;
      if (item) items.push(item);
      else feed.done++;
      if (!item || !work.leads?.(item)) continue;
      leaders.push(item.instance);
      this.followers.set(item.instance, []);
    }
    return { items, leaders };
  }

  private async send(feed: Feed, items: Item[], leaders: number[]): Promise<void> {
    const { settings, variants } = feed.work;
    const sentAt = performance.now();
    this.chunksInFlight++;
    feed.inFlight += items.length;
    try {
      const reply = await this.backend.run({ ...settings, items, variants: variantsOf(items, variants) });
      if (this.feeds.has(feed)) this.absorb(feed, items, reply, sentAt);
    } catch (error) {
      feed.end({ error });
    }
    this.chunksInFlight--;
    feed.inFlight -= items.length;
    for (const instance of leaders) this.release(instance);
    this.fill();
  }

  private absorb(feed: Feed, items: Item[], reply: ChunkReply, sentAt: number): void {
    const { work } = feed;
    const rest = leftOf(items, reply.rest);
    const done = items.length - rest.length;
    const fitting = Math.floor((this.backend.chunkMs * done) / Math.max(reply.busyMs, 0.01));
    feed.chunkSize = Math.max(1, Math.min(fitting, 4 * Math.max(feed.chunkSize, items.length), LARGEST_CHUNK));
    feed.done += done;
    feed.hasClashed ||= reply.clash !== undefined;
    for (const item of rest.toReversed()) feed.again.push(item);
    for (const item of leftOf(items, reply.starved)) feed.starved.push({ ...item, timedOut: undefined });
    work.take({ ...reply, items, rest, sentAt });
    if (work.count) this.onProgress?.({ ...work.count, done: feed.done });
  }

  private release(instance: number): void {
    for (const [feed, item] of this.followers.get(instance)?.reverse() ?? []) {
      feed.waiting--;
      feed.again.push(item);
    }
    this.followers.delete(instance);
  }
}
