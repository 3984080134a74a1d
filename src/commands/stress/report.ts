// What `stress --json` prints.
import type { Verdict } from "../../core/verdict.ts";
import type { ShrinkStopReason } from "../../schedule/stress/stop.ts";

export interface Counterexample {
  problem: string;
  /** Empty where the oracle is at fault. */
  solver: string;
  verdict: Verdict;
  detail: string;
  n: number | null;
  foundAtN: number | null;
  steps: number;
  shrinking: ShrinkStopReason;
  instance: string;
  answer: string | null;
  /** It is saved beside the file. */
  rightAnswer: string | null;
  file: string;
  /** With `--gen`: the seed and the command that gave the instance. */
  generated?: { seed: number; command: string };
}

export interface StressReport {
  seed: number;
  tried: { problem: string; instances: number; sizes: Record<number, number> }[];
  failure: Counterexample | null;
  warnings: string[];
  /** The command that runs the failure again. */
  replay: string | null;
}
