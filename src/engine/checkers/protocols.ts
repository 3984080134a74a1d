// How outside checkers are called, and how they answer.

export interface Protocol {
  /** The arguments after the checker's command. `flags` are a Kattis package's, and `feedback` is an empty folder. */
  operands: ("input" | "output" | "reference" | "feedback" | "flags")[];
  stdin?: "output";
  /** The checker may write into its working directory, so each check gets an empty one. */
  hasOwnFolder?: true;
  /** The exit codes that accept and reject an answer. Any other means that the checker itself failed. */
  accepts: number;
  rejects: number[] | "all others";
  /** The files of the feedback folder that give the reason. If the first is empty, the checker's output counts too. */
  messageFiles?: string[];
  /** The file of the feedback folder that may hold a score. */
  scoreFile?: string;
  /** How the output gives a score: as testlib's optional points, or as a `Score = N` that must be printed. */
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
  testlib: { operands: ["input", "output", "reference"], accepts: 0, rejects: [1, 2, 4, 8], scores: "points" },
  score: { operands: ["input", "output"], accepts: 0, rejects: "all others", scores: "printed" },
} satisfies Record<string, Protocol>;

export type CheckerProtocolName = keyof typeof CHECKER_PROTOCOLS;
