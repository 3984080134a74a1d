// A program's run, as it is asked for and as it ended. launcher.ts and direct.ts each carry one out.

import { totalmem } from "node:os";
import { causeOf, SolvepoolError } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { type LimitKind, logLimit } from "../failures.ts";
import type { Reads } from "../observing/reads.ts";
import type { Command } from "../protocol.ts";

export interface Launch extends Command {
  limits: Limits;
  /** Paths. Without `stdin`, it is empty. A long stdout may go to `spill`. */
  stdin?: string;
  spill: string;
  /** Asks for all of stderr, of which a long one may go there. */
  logSpill?: string;
  /** Where the program writes its answer, if not to stdout. The output limit then applies there. */
  answerFile?: string;
  graceMs?: number;
  hasSecondTry?: boolean;
  /** By `performance.now()`. If its turn comes later, the run rejects with `TOO_LATE`. */
  startBy?: number;
}

export type Stream = Uint8Array | { spill: string; size: number };

export interface Exit {
  stoppedFor?: LimitKind | "starvation";
  exitCode: number | null;
  signal: string | null;
  /** Whether it got SIGTERM at the time limit. */
  toldToStop: boolean;
  /** To stdout, after that. */
  wroteWhenTold: boolean;
  wallMs: number;
  waitedMs: number;
  /** How long its threads ran or waited to, together. */
  wantedMs: number;
  /** Missing where only samples are known. */
  cpuMs?: number;
  peakBytes: number;
  /** The most that a sample found on the stack, and elsewhere. */
  stackBytes: number;
  heapBytes: number;
  stdout: Stream;
  /** Cut to its head and its tail. */
  stderr: Uint8Array;
  /** Where it was cut, and all of it was asked for. */
  wholeStderr?: Stream;
  /** Missing where it was not observed. */
  reads?: Reads;
}

export interface Runner {
  /** Settles once the program and its descendants are gone. */
  run(launch: Launch): Promise<Exit>;
  close(): void;
}

/** Each thread of a program reserves as much as the stack limit, and the kernel refuses more than it has. */
const LARGEST_STACK = Math.floor(totalmem() / 2);

/** Contest solutions recurse deeply, and judges let the stack take all of the memory. */
export function stackBytesFor({ memoryBytes }: Limits): number {
  return Math.max(Math.min(memoryBytes, LARGEST_STACK), 8 * MIB);
}

/** Where the answer is a file, stdout is only a log. */
export function stdoutLimit({ answerFile, limits }: Launch): number {
  return answerFile ? logLimit(limits) : limits.outputBytes;
}

/** The start of a shell script that sets its stack limit, or else raises it as high as it may. */
export const raiseStack = (bytes: number): string =>
  `ulimit -S -s ${Math.floor(bytes / 1024)} 2>/dev/null || ulimit -S -s "$(ulimit -H -s)"`;

export function cannotStart(program: string, error: unknown): SolvepoolError {
  return new SolvepoolError(`cannot start ${program}: ${causeOf(error)}`);
}
