// Feeds items to a backend in chunks whose size follows the pace of the work.
import type { Backend, ChunkReply, ChunkRequest } from "../backends/backend.ts";
import type { Item } from "../engine/protocol.ts";

const LARGEST_CHUNK = 1024;
/** A remote backend's capacity grows when workers join, which no chunk announces. */
const CAPACITY_CHECK_MS = 200;

export interface Dispatch {
  backend: Backend;
  settings: Omit<ChunkRequest, "items">;
  items: Iterator<Item>;
  /** How many items there are, if that is known. */
  count?: number;
  /** `alone` gives a chunk the machine to itself. With `unqueued`, none waits, so each is made from the latest results. */
  pace?: "alone" | "unqueued";
  /** `sentAt` is by `performance.now()`. */
  onOutcome(outcome: ChunkReply, itemsDone: number, sentAt: number): void;
  /** Gets each item as it is sent, and may change or drop it. */
  revise?(item: Item): Item | undefined;
  signal?: AbortSignal;
}

/** Resolves when all is done, or at once on the signal. Chunks then in flight are left to the backend's `close`. */
export function dispatch(request: Dispatch): Promise<void> {
  const { backend, settings, items, count, pace, onOutcome, revise, signal } = request;
  const capacity = (): number => (pace === "alone" ? 1 : Math.ceil(backend.capacity / (pace ? 2 : 1)));
  let handedBack: Item[] = [];
  let unsent = count ?? Number.POSITIVE_INFINITY;
  let size = 1;
  let inFlight = 0;
  let over = false;

  const nextChunk = (): Item[] => {
    // Chunks shrink towards the end, so that the threads finish together.
    const wanted = Math.min(size, Math.ceil(Math.max(unsent, 1) / capacity()));
    const chunk: Item[] = [];
    while (chunk.length < wanted) {
      const next: Item | undefined = handedBack.shift() ?? items.next().value;
      if (!next) break;
      const item = revise ? revise(next) : next;
      if (item) chunk.push(item);
      unsent--;
    }
    return chunk;
  };

  const absorb = (sent: number, outcome: ChunkReply, sentAt: number): void => {
    const done = sent - outcome.rest.length;
    const fitting = Math.floor((backend.chunkMs * done) / Math.max(outcome.busyMs, 0.01));
    size = Math.max(1, Math.min(fitting, 4 * Math.max(size, sent), LARGEST_CHUNK));
    onOutcome(outcome, done, sentAt);
    unsent += outcome.rest.length;
    handedBack = outcome.rest.concat(handedBack);
  };

  return new Promise((resolve, reject) => {
    const finish = (settle: () => void): void => {
      over = true;
      clearInterval(timer);
      signal?.removeEventListener("abort", succeed);
      settle();
    };
    const succeed = (): void => finish(resolve);
    const fill = (): void => {
      while (!over && inFlight < capacity()) {
        const chunk = nextChunk();
        if (chunk.length === 0) break;
        inFlight++;
        const sentAt = performance.now();
        backend
          .run({ ...settings, items: chunk })
          .then((outcome) => {
            inFlight--;
            if (!over) absorb(chunk.length, outcome, sentAt);
            fill();
          })
          .catch((error) => finish(() => reject(error)));
      }
      if (inFlight === 0) succeed();
    };
    const timer = setInterval(fill, CAPACITY_CHECK_MS);
    signal?.addEventListener("abort", succeed);
    if (signal?.aborted) succeed();
    else fill();
  });
}
