import type { Limits } from "../core/options.ts";
import type { Direction } from "../core/verdict.ts";
import type { ProblemOutline } from "../engine/modules/messages.ts";
import type { CheckerSpec, ProblemSpec, SolverSpec } from "../engine/protocol.ts";
import type { PlanningNotes } from "./read-set.ts";

/** The problem that `--problem` names, with the files that were read for it and any warnings about it. */
export interface ChosenProblem extends PlanningNotes {
  /** What a thread needs to load the problem. */
  spec: ProblemSpec;
  /** What a problem module offers. */
  outline?: ProblemOutline;
  /** A Kattis package's output validator. This field and all below it are set only for such a package. */
  checker?: CheckerSpec & PlanningNotes;
  /** The validator of an interactive package is its interactor instead. */
  interactor?: CheckerSpec & PlanningNotes;
  packageFolder?: string;
  /** Whether a lower or a higher score is better. */
  direction?: Direction;
  /** A warning for commands that report scores. */
  scoringWarning?: string;
  /** The limits that the package sets for solvers. Flags override them. */
  limits?: Partial<Limits>;
  /** The package leaves its time limit to be derived from its accepted submissions, which solvepool does not do. */
  derivesTimeLimit?: boolean;
  /** Why the solver cannot be judged as the package demands, if it cannot. Its language may not be allowed, for example. */
  obstacleTo?(solver: SolverSpec): string | undefined;
  /** Whether a file is a test, given its path from the package's data folder. */
  isTest?(path: string): boolean;
}
