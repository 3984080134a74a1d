// A chunk of items, and its outcome. All of it is plain data, since it passes between threads and machines.

import type { Reader, Result } from "../core/result.ts";
import type { ResultBatch } from "../core/result-columns.ts";
import type { Finding } from "../core/verdict.ts";
import type { Failure } from "./failures.ts";
import type { Logs } from "./logs.ts";
import type { Reads } from "./observing/reads.ts";
import type { Patterns, Plan, SolverSpec } from "./protocol.ts";

export interface Recipe {
  family: string;
  n: number;
  seed: number;
  /** A longer instance is of no interest, and is refused. */
  mostBytes?: number;
}

/** A file's bytes, or the reason why it has none. `modified` is in microseconds. See `Notes` for the rest. */
export type Content = { size?: number; modified?: number; packedBytes?: number } & (
  | { bytes: Uint8Array; refusal?: undefined }
  | { bytes?: undefined; refusal: string; generatorFailure?: Failure["kind"] }
);

export function stampOf({ size, modified, packedBytes }: Omit<Content, "bytes" | "refusal">): string {
  return `${packedBytes ?? size}:${modified}`;
}

export type Overrun = "time" | "starvation";

/** A task that an earlier invocation ran. What it left in the run folder stands in for the solver. */
export interface Earlier {
  result: Result;
  /** Whether its verdict still holds. */
  stands: boolean;
  /** Whether the oracle is to be asked, whose failure overrules even a verdict that holds. */
  needsOracle: boolean;
  /** The patterns that are to be searched again. What the others found is kept. */
  changed: Patterns;
  /** Paths. */
  files: Partial<Record<"answer" | "stdout" | "stderr", string>>;
}

/** What the oracle gave for an instance. */
export type OracleReply = { answer: Uint8Array } | { fault: Finding };

/** An instance, with the variants that are to run on it. */
export interface Item {
  instance: number;
  source: string | Content | Recipe;
  /** The file's name, where `source` is not its path. Likewise `referenceName`. */
  name?: string;
  reference?: string | Content;
  referenceName?: string;
  /** The files beside the instance that share its stem, each by its name and its path or contents. */
  companions?: { name: string; source: string | Content }[];
  /** Where the oracle was asked before: whether `reference` is its answer, or how it failed. */
  oracle?: "answered" | Finding;
  /** Selects the flags of a Kattis package: those of a group, or of a test that has its own. */
  testGroup?: string;
  /** Indexes into the run's variants. Default: all that take the instance's problem. */
  variants?: number[];
  seed?: number;
  /** A shorter time limit, past which the task is of no interest. */
  capMs?: number;
  /** How many calls to time together, for a solver that is too quick for the clock. */
  calls?: number;
  /** What a module's process must be: new, or one that has not seen the instance, or that and warm too. */
  process?: "fresh" | "unseen" | "warm";
  /** The run's last instance, which meets the most that a module may have kept. */
  isLast?: boolean;
  /** Variants that had to be stopped on this instance, and are not to run again. */
  timedOut?: Record<number, Overrun>;
  /** Its one task is only to be judged again. */
  earlier?: Earlier;
}

export interface AnswerFolder {
  runFolder: string;
  /** The folder whose tree the answers mirror. */
  root: string;
  /** A task may find the files of an earlier try. */
  isResumed?: boolean;
}

export interface ChunkSettings {
  /**
   * Its items are timed repeats. They run one by one and in one place, up to a solver's fault, and only their answers
   * are checked. A new `generation` asks for fresh threads and processes, and a `lane` stays on one machine.
   */
  timing?: { generation: string; lane: number };
  /** On a first try, a task that is starved of a core gets no result, and is handed back for a second. */
  try?: "first" | "second";
  /** Other chunks run beside it, so a task that wanted several cores and met the time limit gets a second try too. */
  isShared?: boolean;
  /** Every instance gets a digest, since its tasks will be repeated. */
  digestsAll?: boolean;
  /** Hand the rest back as soon as a solver is at fault. */
  stopAtFault?: boolean;
  /** The run has several variants, whose unchecked answers are worth a digest however long they are. */
  hasRivals?: boolean;
  /** A built-in is ranked beside solvers that are called once, and so is not called again for a better time. */
  timesOnce?: boolean;
  /** Other items wait for the oracle's answer, so it is handed back before any solver runs. */
  oracleFirst?: boolean;
}

export interface Chunk extends ChunkSettings {
  plan: Plan;
  /** Those that the items name, by their indexes. */
  variants: Map<number, SolverSpec>;
  items: Item[];
  /** Where answers go. Default: nowhere. */
  answers?: AnswerFolder | "returned";
  /** Where logs go. Without answers, only those of failed tasks do. */
  logs?: AnswerFolder | "returned";
}

/** What is left to do of the item at that position in its chunk. */
export interface Leftover extends Pick<Item, "variants" | "timedOut"> {
  position: number;
}

/** The bytes that belong to one result. */
export interface Returned extends Logs {
  row: number;
  answer?: Uint8Array;
  /** Of a generated instance on which something failed, since its generator may not give it again. */
  input?: Uint8Array;
}

/** What a part read for the results in these rows. For the oracle, they are the instances that it was asked. */
export interface ReadsOfRows {
  reader: Reader;
  reads: Reads;
  rows: number[];
}

/** One that a task started on a remote worker. */
export interface RemoteProgram {
  host: string;
  path: string;
  sha256?: string;
  /** A solver's label, or the name of another part. */
  user: string;
}

export interface ChunkOutcome {
  results: ResultBatch;
  reads: ReadsOfRows[];
  /** A file at which a task met another thread's. The tasks that were then under way are to run again. */
  clash?: string;
  returned: Returned[];
  /** For each instance on which the oracle was asked. Of generated ones, only where something failed. */
  oracleReplies: [instance: number, reply: OracleReply][];
  /** The positions of the items whose instance none of their variants takes. */
  passedOver: number[];
  /** What was left when the chunk had run for long enough. */
  rest: Leftover[];
  /** What is to have a second try, alone. */
  starved: Leftover[];
  busyMs: number;
}
