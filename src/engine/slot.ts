// A built-in solver runs inside a pool thread, which cannot interrupt itself. So the thread names its current task in
// shared memory, where the watchdog can read it, even after it has ended the thread.

import { readlinkSync } from "node:fs";
import { attempt } from "../core/errors.ts";

const [SEQUENCE, POSITION, VARIANT, THREAD] = [0, 1, 2, 3];

let cachedThreadId: number | undefined;

/** The operating system's id for this thread, or 0 if it is unknown. */
function readThreadId(): number {
  return attempt(() => Number(readlinkSync("/proc/thread-self").split("/").at(-1))) ?? 0;
}

export interface SlotReading {
  /** A counter that differs for each call of a solver. */
  sequence: number;
  position: number;
  variant: number;
  thread: number;
}

export class Slot {
  private readonly cells: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(16)) {
    this.cells = new Int32Array(memory);
  }

  /** Marks the start of a call. The counter is odd from `enter` to `leave`. */
  enter(position: number, variant: number): void {
    cachedThreadId ??= readThreadId();
    this.cells[THREAD] = cachedThreadId;
    this.cells[POSITION] = position;
    this.cells[VARIANT] = variant;
    Atomics.add(this.cells, SEQUENCE, 1);
  }

  leave(): void {
    Atomics.add(this.cells, SEQUENCE, 1);
  }

  /** Returns the current task, or undefined if none is running or the task changed during the reading. */
  read(): SlotReading | undefined {
    const sequence = Atomics.load(this.cells, SEQUENCE);
    const [position, variant, thread] = [POSITION, VARIANT, THREAD].map((cell) => Atomics.load(this.cells, cell));
    const reading = { sequence, position, variant, thread };
    return sequence % 2 === 1 && sequence === Atomics.load(this.cells, SEQUENCE) ? reading : undefined;
  }
}
