import type { Limits } from "../core/options.ts";
import type { Direction } from "../core/verdict.ts";
import type { ProblemOutline } from "../engine/modules/messages.ts";
import type { CheckerSpec, ProblemSpec, SolverSpec } from "../engine/protocol.ts";
import type { Remarks } from "./read-set.ts";

export interface ChosenProblem extends Remarks {
  spec: ProblemSpec;
  /** Of a module. */
  outline?: ProblemOutline;
  /** Of a Kattis package. */
  checker?: CheckerSpec & Remarks;
  packageFolder?: string;
  direction?: Direction;
  /** For a command that reports scores. */
  scoringWarning?: string;
  /** Those that it states for solvers. Flags come first. */
  limits?: Partial<Limits>;
  derivesTimeLimit?: boolean;
  obstacleTo?(solver: SolverSpec): string | undefined;
  /** Whether a file under its data folder, by its path from there, is a test. */
  isTest?(path: string): boolean;
}
