// What happens in an invocation. A record is the sum of these entries, and a journal is the list of them.

import type { Machine } from "../core/machine.ts";
import type { Budget } from "../core/option-values.ts";
import type { Request } from "../core/options.ts";
import type { ResultBatch } from "../core/result-columns.ts";
import type { Space } from "../core/space/space.ts";
import type { RemoteProgram } from "../engine/items.ts";
import type { Plan, Revision, VariantSpec } from "../engine/protocol.ts";
import type { FileNews } from "./file-table.ts";

export interface PassedOver {
  count: number;
  examples: string[];
}

export type BestValues = [instance: number, value: number, unit?: string, isProvenOptimum?: boolean][];

export interface Reuse {
  reused: number;
  /** How many results were out of date, by reason. */
  redone: Record<string, number>;
  /** Likewise, where the stored output was enough. */
  judgedAgain?: Record<string, number>;
}

export interface GitState {
  commit: string;
  /** Whether a tracked file differs from that commit. */
  dirty: boolean;
}

/** A commit at which a solver does not build, or is missing since it is newer. */
export type Unbuilt = Revision & { reason: string; isMissing?: true };

/** The best setting at some point of a search. */
export interface Lead {
  variant: number;
  /** What the search had spent, over all invocations. */
  tasks: number;
  ms: number;
  /** The search is over, and this one goes to the final test. */
  isFinal?: true;
}

/** Of a setting in a search. */
export interface WrongAnswer {
  variant: number;
  /** Of the instance. */
  path: string;
  seed?: number;
  /** The checker's reason, or else the result that it gave and the start's. */
  detail?: string;
  results?: [own: string, start: string];
}

/** What a search is to do. The run's first variant is the setting that it starts from. */
export interface Tuning {
  space: Space;
  budget: Budget;
  seed: number;
  /** The instances that are kept for the final test. */
  test: number[];
  /** Those of them that have the contents of another instance, and do not run. */
  copies?: number[];
  /** What named the others. */
  paths: string[];
  /** Those of earlier invocations. */
  leads: Lead[];
  /** Theirs, on instances that have left the run. */
  wrongElsewhere?: WrongAnswer[];
}

/** What a search takes over from earlier invocations, besides their results. */
export type Course = Pick<Tuning, "leads" | "wrongElsewhere">;

/** The digests of the variables that programs inherit, by name. */
export interface Environment {
  salt: string;
  digests: Record<string, string>;
}

export interface RunStart {
  /** That of the release which made the invocation. */
  format: number;
  /** The name of its schedule. */
  command: string;
  version: string;
  commandLine: string[];
  /** Those of the invocations before it, each once. */
  earlierCommandLines?: string[][];
  startedAt: string;
  machine: Machine;
  /** Missing for a run on remote workers. */
  jobs?: number;
  /** The user chose them, and so vouches that unobserved tasks can run side by side. */
  areJobsGiven?: boolean;
  /** The options as they were given, so that a bare `--resume` can repeat them. */
  request: Request;
  /** Where batch files or a package add to them: the options that were in force, less the paths and the solvers. */
  settled?: Partial<Request>;
  plan: Plan;
  /** How many it began with. */
  instances: number;
  /** The run folder's real path at the time, by which a move is noticed. */
  folder?: string;
  answersRoot: string;
  /** Only where the invocation is carried over for the sake of some results: when its last answer was written. */
  answersUntil?: number;
  /** By `Date.now()`. An instance that was written later may not be the one that a result is about. */
  readFrom?: number;
  /** Missing where only built-ins run, and on remote workers. */
  environment?: Environment;
  /** `--assume-same`, of this invocation and those before it. */
  assumedSame?: string[];
  /** Where the working directory is in a repository. */
  git?: GitState;
  /** The other revisions are among the variants. */
  unbuilt?: Unbuilt[];
  baseline?: string;
  allowTimeouts?: boolean;
  failFast?: boolean;
  best?: BestValues;
  tuning?: Tuning;
  passedOver: PassedOver;
  resumed?: Reuse;
  warnings: string[];
}

/** Where a module spent its time, in milliseconds. */
export interface Profile {
  solver: string;
  /** From the run folder. */
  file: string;
  sampledMs: number;
  /** The first few, by the time in each itself. `place` is a file and a line, or empty. */
  functions: { name: string; place: string; selfMs: number; totalMs: number }[];
}

export interface RunEnd {
  finished: boolean;
  wallMs: number;
  /** Instances of a problem that no variant of the run takes. */
  otherProblems: PassedOver;
  workers: Machine[];
  remotePrograms?: RemoteProgram[];
  warnings?: string[];
  profiles?: Profile[];
}

export type Sample = [
  instance: number,
  variant: number,
  round: number,
  ns: number,
  seed?: number | null,
  /** Its waits for a core: those that are part of its time, as in a stored benchmark they may be, and those left out. */
  countedWaitNs?: number,
  leftOutWaitNs?: number,
];

export type Entry =
  | { type: "instances"; first: number; paths: string[] }
  | { type: "variant"; index: number; variant: VariantSpec }
  | ({ type: "results" } & ResultBatch)
  | { type: "epoch"; samples: Sample[]; probeMs: number }
  | ({ type: "files" } & FileNews)
  | { type: "unbuilt"; revision: Unbuilt }
  // It answers an instance that it has seen much faster than a new one.
  | { type: "remembers"; variant: number }
  | ({ type: "lead" } & Lead)
  | ({ type: "end" } & RunEnd);
