// How outside checkers give their verdicts. Any other exit code is the checker's own failure.

export const KATTIS = { accepts: 42, rejects: [43], messageFile: "judgemessage.txt" };

export const TESTLIB = { accepts: 0, rejects: [1, 2, 4, 8] };
