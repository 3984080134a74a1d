// How outside checkers are called, and how they answer.

export interface Protocol {
  /** What follows the checker's own words. `flags` are a Kattis package's, and `feedback` is an empty folder. */
  operands: ("input" | "output" | "reference" | "feedback" | "flags")[];
  stdin?: "output";
  /** Each check may write into its working directory, and so gets one of its own. */
  hasOwnFolder?: true;
  /** Exit codes. Any other is the checker's own failure. */
  accepts: number;
  rejects: number[] | "all others";
  /** In the feedback folder. Where the first is empty, what the checker printed counts too. */
  messageFiles?: string[];
  /** Where a score is: in that file of the feedback folder, in testlib's words, or printed, as it then must be. */
  scoreFile?: string;
  scores?: "points" | "printed";
}

export const PROTOCOLS = {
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

export type ProtocolName = keyof typeof PROTOCOLS;
