import { performance } from "node:perf_hooks";
import type { Queue } from "./parts.ts";

/** Whether a request whose turn comes now is to be declined. */
export const isTooLate = (startBy = Number.POSITIVE_INFINITY): boolean => performance.now() > startBy;

/** Keeps a thread to one solver at a time: requests go to one queue, until that is empty. */
export class Turns {
  private current: Queue | undefined;
  private holders = 0;
  private waiting: { queue: Queue | undefined; go(): void }[] = [];

  /** Without a queue, for a solver in this thread. Returns a promise only where the caller must wait. */
  take(queue: Queue | undefined): Promise<void> | undefined {
    if (this.holders > 0 && queue !== this.current) return new Promise((go) => this.waiting.push({ queue, go }));
    this.current = queue;
    this.holders++;
    return undefined;
  }

  give(): void {
    if (--this.holders > 0 || this.waiting.length === 0) return;
    this.current = this.waiting[0].queue;
    const next = this.waiting.filter(({ queue }) => queue === this.current);
    this.waiting = this.waiting.filter(({ queue }) => queue !== this.current);
    this.holders = next.length;
    for (const { go } of next) go();
  }

  /** After an error, whose task will never give its turn back. */
  abandon(): void {
    this.holders = 0;
    for (const { go } of this.waiting.splice(0)) go();
  }
}
