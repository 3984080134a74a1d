// A chunk of items, and its outcome. All of it is plain data, since it passes between threads and machines.

import type { Reader, Result } from "../core/result.ts";
import type { ResultBatch } from "../core/result-columns.ts";
import type { Finding } from "../core/verdict.ts";
import type { Failure } from "./failures.ts";
import type { Logs } from "./logs.ts";
import type { Reads } from "./observing/reads.ts";
import type { Patterns, Plan, SolverSpec } from "./protocol.ts";

/** What a generator needs to make one instance. */
export interface Recipe {
  family: string;
  n: number;
  seed: number;
  /** A generated instance that is longer than this is refused. */
  mostBytes?: number;
}

/** A file's bytes, or why it has none. `modified` is in microseconds, and `packedBytes` is an archive's size. */
export type Content = { size?: number; modified?: number; packedBytes?: number } & (
  | { bytes: Uint8Array; refusal?: undefined }
  | { bytes?: undefined; refusal: string; generatorFailure?: Failure["kind"] }
);

/** A file's size and modification time, which show cheaply whether it has changed. */
export function contentStamp({ size, modified, packedBytes }: Omit<Content, "bytes" | "refusal">): string {
  return `${packedBytes ?? size}:${modified}`;
}

/** Why a task was stopped: it used up its time, or it waited too long for a core. */
export type TimeoutReason = "time" | "starvation";

/** A task that an earlier invocation ran. Its stored output stands in for the solver. */
export interface EarlierTask {
  result: Result;
  /** Whether the earlier verdict still holds. */
  stands: boolean;
  /** Whether to ask the oracle. The oracle's failure overrules even a verdict that still holds. */
  needsOracle: boolean;
  /** The patterns to search for again. What the other patterns found is kept. */
  changed: Patterns;
  /** The paths of the task's stored files. */
  files: Partial<Record<"answer" | "stdout" | "stderr", string>>;
}

/** What the oracle gave for an instance. */
export type OracleReply = { answer: Uint8Array } | { fault: Finding };

/** An instance, with the variants that are to run on it. */
export interface Item {
  instance: number;
  source: string | Content | Recipe;
  /** The file's name, if `source` is not a path. `referenceName` is the same for `reference`. */
  name?: string;
  reference?: string | Content;
  referenceName?: string;
  /** The files beside the instance that share its stem, each by its name and its path or contents. */
  companions?: { name: string; source: string | Content }[];
  /** Set if the oracle was asked before. Either `reference` holds its answer, or this is its failure. */
  oracle?: "answered" | Finding;
  /** Selects a Kattis package's flags. It names a test group, or a single test that has flags of its own. */
  testGroup?: string;
  /** Indexes into the run's variants. Default: all that take the instance's problem. */
  variants?: number[];
  seed?: number;
  /** A shorter time limit, past which the task is of no interest. */
  capMs?: number;
  /** How many calls to time together, for a solver that is too quick for the clock. */
  calls?: number;
  /** What a module's process must be. An `unseen` one has not had this instance, and a `warm` one is also warmed up. */
  process?: "fresh" | "unseen" | "warm";
  /** Marks the run's last instance, on which any state that a module has kept is most likely to show. */
  isLast?: boolean;
  /** Variants that had to be stopped on this instance, and are not to run again. */
  timedOut?: Record<number, TimeoutReason>;
  /** Set if the item's single task is only to be judged again. */
  earlier?: EarlierTask;
}

export interface AnswerFolder {
  runFolder: string;
  /** The folder whose tree the answers mirror. */
  root: string;
  /** The run was resumed, so a task may find the files of an earlier try. */
  isResumed?: boolean;
}

/** How to count the instructions of repeats. */
export interface Counting {
  /** The time after which a counted task is taken to hang. */
  timeoutMs: number;
  /** valgrind is to run at a slower pace, at which a solver with a deadline gets less done. */
  slowly?: boolean;
  /** The solver's clocks are to run slowly, so that one with a deadline gets more done. A host is of no use after that. */
  slowsClock?: boolean;
}

export interface ChunkSettings {
  /**
   * Set if the items are timed repeats. They run one by one in one place, stop at a solver's fault, and have only their
   * answers checked. A new `generation` asks for fresh threads and processes, and a `lane` stays on one machine.
   * With `counting`, the repeats run under valgrind, and have a count of instructions in place of a time.
   */
  timing?: { generation: string; lane: number; counting?: Counting };
  /** On a first try, a task that is starved of a core gets no result, and is handed back for a second. */
  try?: "first" | "second";
  /** Other chunks run at the same time, so a task that wanted several cores and timed out gets a second try too. */
  isShared?: boolean;
  /** Every instance gets a digest, however quick its task is, as when its tasks will be repeated. */
  digestsAll?: boolean;
  /** The remaining items are handed back as soon as a solver is at fault. */
  stopAtFault?: boolean;
  /** The run has several variants, so unchecked answers of any length get a digest by which to compare them. */
  hasRivals?: boolean;
  /** Built-ins are ranked beside solvers that are called once, and so are not called again for a better time. */
  timesOnce?: boolean;
  /** Other items wait for the oracle's answer, so the item is handed back with that answer before any solver runs. */
  oracleFirst?: boolean;
}

export interface Chunk extends ChunkSettings {
  plan: Plan;
  /** The variants that the items name, by index. */
  variants: Map<number, SolverSpec>;
  items: Item[];
  /** Where answers go. Default: nowhere. */
  answers?: AnswerFolder | "returned";
  /** Where logs go. If answers are not kept, only the logs of failed tasks are. */
  logs?: AnswerFolder | "returned";
}

/** The unfinished part of the item at `position` in its chunk. */
export interface Leftover extends Pick<Item, "variants" | "timedOut"> {
  position: number;
}

/** The answer, logs or input of one result, sent back to the coordinator. */
interface Returned extends Logs {
  row: number;
  answer?: Uint8Array;
  /** A generated instance on which a task failed. The generator may not make the same one again. */
  input?: Uint8Array;
}

/** What a part read for the results in `rows`. For the oracle, `rows` holds instances instead. */
export interface ReadsOfRows {
  reader: Reader;
  reads: Reads;
  rows: number[];
}

/** A program that a task started on a remote worker. */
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
  /** A file that a task of this chunk and a task of another thread both used. The tasks then in flight run again. */
  clash?: string;
  returned: Returned[];
  /** The oracle's reply for each instance that it was asked. A generated instance has one only if something failed. */
  oracleReplies: [instance: number, reply: OracleReply][];
  /** The positions of the items that were skipped, since none of their variants solves their problem. */
  passedOver: number[];
  /** The work that was left when the chunk paused or stopped. */
  rest: Leftover[];
  /** The tasks that get a second try, alone. */
  starved: Leftover[];
  busyMs: number;
}
