// What `stress --json` prints, and the library's `stress` returns.
import type { Verdict } from "../../core/verdict.ts";
import type { ShrinkStopReason } from "../../schedule/stress/stop.ts";

export interface Counterexample {
  problem: string;
  /** The solver's label. It is empty if the oracle is at fault. */
  solver: string;
  verdict: Verdict;
  detail: string;
  /** The instance's size after shrinking. `foundAtN` is its size before. */
  n: number | null;
  foundAtN: number | null;
  /** How many steps of shrinking succeeded. */
  steps: number;
  /** Why shrinking ended. */
  shrinking: ShrinkStopReason;
  /** The text of the instance. */
  instance: string;
  answer: string | null;
  /** With an interactor: the head and the tail of what was said. */
  dialogue?: string;
  /** A right answer, if one is known. It is also saved beside `file`. */
  rightAnswer: string | null;
  /** Where the instance is saved. */
  file: string;
  /** With `--gen`: the seed and the command that gave the instance. */
  generated?: { seed: number; command: string };
}

export interface StressReport {
  seed: number;
  /** How many instances of each problem were tried. `sizes` counts them by n. */
  tried: { problem: string; instances: number; sizes: Record<number, number> }[];
  failure: Counterexample | null;
  warnings: string[];
  /** The command that runs the failure again. */
  replay: string | null;
}
