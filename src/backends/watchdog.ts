import type { Chunk, Overrun } from "../engine/items.ts";
import { SHORTEST_PAUSE_MS, Watch } from "../engine/processes/watch.ts";
import type { Slot, SlotReading } from "../engine/slot.ts";

/** Watches a chunk's slot, and calls `onOverrun` once a single task has held it for longer than the limit. */
export class Watchdog {
  private readonly timer: NodeJS.Timeout;
  private lastLook = performance.now();
  private pausedMs = 0;

  constructor(slot: Slot, chunk: Chunk, onOverrun: (task: SlotReading, reason: Overrun) => void) {
    const { timeoutMs } = chunk.plan.limits;
    let held: { turn: number; watch: Watch } | undefined;
    const look = (): void => {
      const afterPause = this.notePause();
      const task = slot.read();
      if (!task) return;
      const threads = [`self/task/${task.thread}`];
      // A task that a pause has spoilt is timed again, so it needs only to be stopped some time.
      if (task.turn !== held?.turn || afterPause)
        held = { turn: task.turn, watch: new Watch(performance.now(), threads) };
      else held.watch.look(threads);
      const overrun = held.watch.overrun(timeoutMs, chunk.try === "first");
      if (overrun) onOverrun(task, overrun);
    };
    this.timer = setInterval(look, Math.min(Math.max(timeoutMs / 10, 5), 100));
  }

  /** For how long the whole process seems to have stood still, as after Ctrl-Z, which spoils a task's measured time. */
  longestPauseMs(): number {
    this.notePause();
    return this.pausedMs;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private notePause(): boolean {
    const elapsedMs = performance.now() - this.lastLook;
    this.lastLook += elapsedMs;
    if (elapsedMs > SHORTEST_PAUSE_MS) this.pausedMs = Math.max(this.pausedMs, elapsedMs);
    return elapsedMs > SHORTEST_PAUSE_MS;
  }
}
