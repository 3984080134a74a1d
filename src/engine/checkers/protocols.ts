// How outside checkers and interactors are called, and how they answer.

export interface Protocol {
  /** Default: a checker. */
  role?: "interactor";
  /**
   * The arguments after the checker's command. `output` is the answer, `flags` are the validator flags of a Kattis
   * package, `feedback` is an empty folder, and `solver` is a program that stands in for the solver.
   */
  operands: ("input" | "output" | "reference" | "feedback" | "flags" | "solver")[];
  stdin?: "input" | "output";
  /** The checker may write into its working directory, so each check gets an empty one. */
  hasOwnFolder?: true;
  /** The exit codes that accept and reject an answer. Any other, or a signal, means that the checker itself failed. */
  accepts: number;
  rejects: number[] | "all others" | "with a score";
  /** The files of the feedback folder that give the reason. If the first is empty, what the checker printed is added. */
  messageFiles?: string[];
  /** The file of the feedback folder that may hold a score. */
  scoreFile?: string;
  /** How the checker prints a score: as testlib's optional points, which have exit codes of their own, or as `Score = N`. */
  scores?: "points" | "printed";
}

export const CHECKER_PROTOCOLS = {
  kattis: {
    operands: ["input", "reference", "feedback", "flags"],
    stdin: "output",
    hasOwnFolder: true,
    accepts: 42,
    rejects: [43],
    messageFiles: ["judgemessage.txt", "judgeerror.txt", "teammessage.txt"],
    scoreFile: "score.txt",
  },
  // testlib's codes are for a wrong answer, a wrong format, extra output, and an early end of the answer.
  testlib: { operands: ["input", "output", "reference"], accepts: 0, rejects: [1, 2, 4, 8], scores: "points" },
  // The scorers of heuristic contests fail with any code on an illegal answer.
  score: { operands: ["input", "output"], accepts: 0, rejects: "all others", scores: "printed" },
} satisfies Record<string, Protocol>;

export type CheckerProtocolName = keyof typeof CHECKER_PROTOCOLS;

/** An interactor talks through its stdin and stdout, unless it is a tester, which starts the solver itself. */
export const INTERACTOR_PROTOCOLS: Record<CheckerProtocolName, Protocol> = {
  kattis: { ...CHECKER_PROTOCOLS.kattis, role: "interactor", stdin: undefined },
  testlib: { ...CHECKER_PROTOCOLS.testlib, role: "interactor" },
  // A tester prints a score even after an illegal move, so one that fails without a score has crashed.
  score: {
    ...CHECKER_PROTOCOLS.score,
    role: "interactor",
    operands: ["solver"],
    stdin: "input",
    rejects: "with a score",
  },
};
