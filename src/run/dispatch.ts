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
  /** One chunk at a time, so that its tasks have the machine to themselves. */
  alone?: boolean;
  /** `sentAt` is by `performance.now()`. */
  onOutcome(outcome: ChunkReply, itemsDone: number, sentAt: number): void;
  /** Whether an item that was handed back is still worth doing. */
  stillWanted?(item: Item): boolean;
  signal?: AbortSignal;
}

/** Resolves when all is done, or at once on the signal. Chunks then in flight are left to the backend's `close`. */
export function dispatch(request: Dispatch): Promise<void> {
  const { backend, settings, items, count, alone, onOutcome, stillWanted, signal } = request;
  const capacity = (): number => (alone ? 1 : backend.capacity);
  let handedBack: Item[] = [];
  let unsent = count ?? Number.POSITIVE_INFINITY;
  let size = 1;
  let inFlight = 0;
  let over = false;

  const nextChunk = (): Item[] => {
    // Chunks shrink towards the end, so that the threads finish together.
    const wanted = Math.min(size, Math.ceil(Math.max(unsent, 1) / capacity()));
    const chunk = handedBack.splice(0, wanted);
    while (chunk.length < wanted) {
      const next = items.next();
      if (next.done) break;
      chunk.push(next.value);
    }
    unsent -= chunk.length;
    return chunk;
  };

  const absorb = (sent: number, outcome: ChunkReply, sentAt: number): void => {
    const done = sent - outcome.rest.length;
    const fitting = Math.floor((backend.chunkMs * done) / Math.max(outcome.busyMs, 0.01));
    size = Math.max(1, Math.min(fitting, 4 * Math.max(size, sent), LARGEST_CHUNK));
    onOutcome(outcome, done, sentAt);
    unsent += outcome.rest.length;
    handedBack = outcome.rest.concat(handedBack);
    if (stillWanted) handedBack = handedBack.filter(stillWanted);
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
