const [TURN, POSITION, SOLVER] = [0, 1, 2];

export interface SlotReading {
  /** Different for each task. */
  turn: number;
  position: number;
  solver: number;
}

/** Shared memory in which a thread says which task it is on. It outlives the thread. */
export class Slot {
  readonly memory: SharedArrayBuffer;
  private readonly cells: Int32Array;

  constructor(memory = new SharedArrayBuffer(12)) {
    this.memory = memory;
    this.cells = new Int32Array(memory);
  }

  /** To the item at this position in the chunk. */
  moveTo(position: number): void {
    this.cells[POSITION] = position;
  }

  /** The turn is odd from `enter` to `leave`. */
  enter(solver: number): void {
    this.cells[SOLVER] = solver;
    Atomics.add(this.cells, TURN, 1);
  }

  leave(): void {
    Atomics.add(this.cells, TURN, 1);
  }

  read(): SlotReading | undefined {
    const turn = Atomics.load(this.cells, TURN);
    const reading = { turn, position: Atomics.load(this.cells, POSITION), solver: Atomics.load(this.cells, SOLVER) };
    return turn % 2 === 1 && turn === Atomics.load(this.cells, TURN) ? reading : undefined;
  }
}
