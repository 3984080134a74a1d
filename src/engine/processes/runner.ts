// The interface for running a program: what is asked for, and how the run ended. launcher.ts and direct.ts implement
// it.

import { totalmem } from "node:os";
import { describeCause, SolvepoolError } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { type LimitKind, logLimit } from "../failures.ts";
import type { Reads } from "../observing/reads.ts";
import type { Command } from "../protocol.ts";

/** Whether a dialogue passes through the launcher, which records it. That doubles the time of a quick one. */
export type Recording = "never" | "unless quick" | "always";

/** A program's place in a dialogue. Only the launcher can run such a program. */
export interface Seat {
  /** An empty folder in which the two sides meet. */
  folder: string;
  role: "solver" | "interactor" | "tester";
  /** These are set for the interactor's side. `mostSaidBytes` is the solver's output limit. */
  recording?: Recording;
  mostSaidBytes?: number;
}

export interface DialogueEnd {
  /** Whether the two sides were ever joined. They are not if a tester starts no solver. */
  wasJoined: boolean;
  /** Whether the program was waiting for the other side when it was last sampled. */
  wasWaiting: boolean;
  /** The interactor was shown that the solver had failed. By then a tester may have hung up, or given its score. */
  wasTold: boolean;
  hadJudged: boolean;
  /** The interactor was stopped, so that the task can start again unrecorded. */
  wasTooQuick: boolean;
  /** How much the solver said. The interactor's side counts what it records, and the solver's has an upper bound. */
  saidBytes: number;
  /** What the solver said after the interactor had ended. */
  unheardBytes: number;
  /** The head and the tail of the dialogue, with the speaker before each line. */
  transcript: Uint8Array;
}

export interface Launch extends Command {
  limits: Limits;
  /** The file to read as stdin. Default: empty input. */
  stdin?: string;
  /** The file to which a long stdout may be written. */
  spill: string;
  /** Set if all of stderr is needed. A long one may be written to this file. */
  logSpill?: string;
  /** Where the program writes its answer, if not to stdout. The output limit then applies there. */
  answerFile?: string;
  graceMs?: number;
  hasSecondTry?: boolean;
  /** A deadline on `performance.now()`. A run that would start later rejects with `TOO_LATE`. */
  startBy?: number;
  seat?: Seat;
}

export type Stream = Uint8Array | { spill: string; size: number };

export interface Exit {
  stoppedFor?: LimitKind | "starvation";
  exitCode: number | null;
  signal: string | null;
  /** Whether the program got SIGTERM at the time limit. */
  toldToStop: boolean;
  /** Whether the program wrote to stdout after that SIGTERM. */
  wroteAfterStop: boolean;
  wallMs: number;
  waitedMs: number;
  /** The total time for which the program's threads ran or waited for a core. */
  wantedMs: number;
  /** Unset without the launcher, since samples alone cannot give it. */
  cpuMs?: number;
  peakBytes: number;
  /** The most memory that any sample found on the stack, and outside it. */
  stackBytes: number;
  heapBytes: number;
  stdout: Stream;
  /** The head and the tail of stderr. */
  stderr: Uint8Array;
  /** All of stderr, if `logSpill` asked for it. It may be unset if `stderr` is already whole. */
  wholeStderr?: Stream;
  /** Unset if the program was not observed. */
  reads?: Reads;
  /** Set if the program had a seat. Its `wallMs` then leaves out the other side's time. */
  dialogue?: DialogueEnd;
}

export interface Runner {
  /** Runs a program. The promise settles once the program and its descendants are gone. */
  run(launch: Launch): Promise<Exit>;
  close(): void;
}

/** Each thread of a program reserves as much as the stack limit, and the kernel refuses more than it has. */
const LARGEST_STACK = Math.floor(totalmem() / 2);

/** Contest solutions recurse deeply, and judges let the stack take all of the memory. */
export function stackBytesFor({ memoryBytes }: Limits): number {
  return Math.max(Math.min(memoryBytes, LARGEST_STACK), 8 * MIB);
}

/** If the answer is a file, stdout is only a log and has the limit for logs. */
export function stdoutLimit({ answerFile, limits }: Launch): number {
  return answerFile ? logLimit(limits) : limits.outputBytes;
}

/** A shell command that sets the stack limit, or else raises it as high as is allowed. */
export const stackLimitCommand = (bytes: number): string =>
  `ulimit -S -s ${Math.floor(bytes / 1024)} 2>/dev/null || ulimit -S -s "$(ulimit -H -s)"`;

export function cannotStart(program: string, error: unknown): SolvepoolError {
  return new SolvepoolError(`cannot start ${program}: ${describeCause(error)}`);
}
