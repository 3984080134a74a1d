import { readlinkSync } from "node:fs";
import { attempt } from "../core/errors.ts";

const [TURN, POSITION, VARIANT, THREAD] = [0, 1, 2, 3];

let ownId: number | undefined;

/** The system's number for this thread, or 0. */
function threadId(): number {
  return attempt(() => Number(readlinkSync("/proc/thread-self").split("/").at(-1))) ?? 0;
}

export interface SlotReading {
  /** Different for each task. */
  turn: number;
  position: number;
  variant: number;
  thread: number;
}

/** Shared memory in which a thread says which task it is on. It outlives the thread. */
export class Slot {
  private readonly cells: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(16)) {
    this.cells = new Int32Array(memory);
  }

  /** The turn is odd from `enter` to `leave`. */
  enter(position: number, variant: number): void {
    ownId ??= threadId();
    this.cells[THREAD] = ownId;
    this.cells[POSITION] = position;
    this.cells[VARIANT] = variant;
    Atomics.add(this.cells, TURN, 1);
  }

  leave(): void {
    Atomics.add(this.cells, TURN, 1);
  }

  read(): SlotReading | undefined {
    const turn = Atomics.load(this.cells, TURN);
    const [position, variant, thread] = [POSITION, VARIANT, THREAD].map((cell) => Atomics.load(this.cells, cell));
    const reading = { turn, position, variant, thread };
    return turn % 2 === 1 && turn === Atomics.load(this.cells, TURN) ? reading : undefined;
  }
}
