import type { Slot, SlotReading } from "../engine/slot.ts";

const SHORTEST_PAUSE_MS = 400;

/** Watches a chunk's slot, and calls `onOverrun` once a single task has held it for longer than the limit. */
export class Watchdog {
  private readonly timer: NodeJS.Timeout;
  private lastLook = performance.now();
  private paused = false;

  constructor(slot: Slot, timeoutMs: number, onOverrun: (task: SlotReading) => void) {
    let turn = 0;
    let heldMs = 0;
    const look = (): void => {
      const elapsedMs = this.runningTimeSinceLastLook();
      const task = slot.read();
      if (!task) return;
      heldMs = task.turn === turn ? heldMs + elapsedMs : 0;
      turn = task.turn;
      if (heldMs > timeoutMs) onOverrun(task);
    };
    this.timer = setInterval(look, Math.min(Math.max(timeoutMs / 10, 5), 100));
  }

  /** Whether the whole process seems to have stood still, as after Ctrl-Z, which spoils a task's measured time. */
  sawPause(): boolean {
    this.runningTimeSinceLastLook();
    return this.paused;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private runningTimeSinceLastLook(): number {
    const elapsedMs = performance.now() - this.lastLook;
    this.lastLook += elapsedMs;
    this.paused ||= elapsedMs > SHORTEST_PAUSE_MS;
    return elapsedMs > SHORTEST_PAUSE_MS ? 0 : elapsedMs;
  }
}
