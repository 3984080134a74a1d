import type { Limits } from "../core/options.ts";
import type { Direction } from "../core/verdict.ts";
import type { ProblemOutline } from "../engine/modules/messages.ts";
import type { CheckerSpec, ProblemSpec, SolverSpec } from "../engine/protocol.ts";
import type { PlanningNotes } from "./read-set.ts";

/** The problem that `--problem` names, with what planning has found out about it. */
export interface ChosenProblem extends PlanningNotes {
  spec: ProblemSpec;
  /** What a problem module offers. */
  outline?: ProblemOutline;
  /** A Kattis package's output validator. This field and all below it are set only for such a package. */
  checker?: CheckerSpec & PlanningNotes;
  packageFolder?: string;
  direction?: Direction;
  /** A warning for commands that report scores. */
  scoringWarning?: string;
  /** The limits that the package sets for solvers. Flags override them. */
  limits?: Partial<Limits>;
  /** Whether a judge would derive the time limit from the accepted submissions. */
  derivesTimeLimit?: boolean;
  /** Why the solver cannot be judged as the package demands, if it cannot. */
  obstacleTo?(solver: SolverSpec): string | undefined;
  /** Whether a file is a test, given its path from the package's data folder. */
  isTest?(path: string): boolean;
}
