// How outside checkers are called, and how they answer.

export interface Protocol {
  /** What follows the checker's own words. `flags` are a Kattis package's, and `feedback` is an empty folder. */
  operands: ("input" | "output" | "reference" | "feedback" | "flags")[];
  stdin?: "output";
  /** Exit codes. Any other is the checker's own failure. */
  accepts: number;
  rejects: number[];
  /** In the feedback folder. Where it is empty, the reason is on stderr. */
  messageFile?: string;
}

export const PROTOCOLS = {
  kattis: {
    operands: ["input", "reference", "feedback", "flags"],
    stdin: "output",
    accepts: 42,
    rejects: [43],
    messageFile: "judgemessage.txt",
  },
  testlib: { operands: ["input", "output", "reference"], accepts: 0, rejects: [1, 2, 4, 8] },
} satisfies Record<string, Protocol>;

export type ProtocolName = keyof typeof PROTOCOLS;
