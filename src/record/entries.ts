// The entries that describe what happens in an invocation. A journal lists them, and applying them builds a record.

import type { Machine } from "../core/machine.ts";
import type { Budget } from "../core/option-values.ts";
import type { Request } from "../core/options.ts";
import type { ResultBatch } from "../core/result-columns.ts";
import type { Space } from "../core/space/space.ts";
import type { RemoteProgram } from "../engine/items.ts";
import type { Plan, Revision, VariantSpec } from "../engine/protocol.ts";
import type { FileTableUpdate } from "./file-table.ts";

/** Files that a run skipped: how many, and the first few paths. */
export interface SkippedFiles {
  count: number;
  examples: string[];
}

/** The best known values of the objective, from `--best`. */
export type BestValues = [instance: number, value: number, unit?: string, isProvenOptimum?: boolean][];

/** A property of the instances, by instance. An instance that lacks it has null. */
export interface Feature {
  name: string;
  values: (number | string | null)[];
}

/** What `--resume` did with the earlier results. */
export interface Reuse {
  reused: number;
  /** How many results were out of date and had to run again, by reason. */
  redone: Record<string, number>;
  /** How many results were out of date and could be judged again from their stored output, by reason. */
  judgedAgain?: Record<string, number>;
}

export interface GitState {
  commit: string;
  /** Whether a tracked file differs from the commit. */
  dirty: boolean;
  /** For a shard that builds revisions: a digest of those differences, and of the sources that git does not track. */
  changes?: string;
}

/** A commit at which a solver does not build, or does not exist yet. */
export type UnbuiltRevision = Revision & { reason: string; isMissing?: true };

/** The best setting at some point of a search. */
export interface Lead {
  variant: number;
  /** The tasks and the time that the search had spent by then, over all invocations. */
  tasks: number;
  ms: number;
  /** The search is over, and this setting goes to the final test. */
  isFinal?: true;
}

/** A wrong answer that a setting gave during a search. */
export interface WrongAnswer {
  variant: number;
  /** The instance's path. */
  path: string;
  seed?: number;
  /** The checker's reason. Without one, `results` has this setting's result and the starting setting's. */
  detail?: string;
  results?: [setting: string, start: string];
}

/** What a search is to do. The run's first variant is the setting that it starts from. */
export interface TuningSpec {
  space: Space;
  budget: Budget;
  seed: number;
  /** The instances that are kept for the final test. */
  test: number[];
  /** The test instances that have the same contents as another instance, and so do not run. */
  copies?: number[];
  /** The path arguments that named the training instances. */
  paths: string[];
  /** The leads from earlier invocations. */
  leads: Lead[];
  /** Wrong answers from earlier invocations, on instances that are not in this one. */
  wrongElsewhere?: WrongAnswer[];
}

/** What a search takes over from earlier invocations, besides their results. */
export type SearchProgress = Pick<TuningSpec, "leads" | "wrongElsewhere">;

/** The digests of the variables that programs inherit, by name. */
export interface EnvironmentDigests {
  salt: string;
  digests: Record<string, string>;
}

/** One of the parts into which a run's instances were dealt, and what shows that other parts are of the same set. */
export interface Shard {
  /** From 1 to `count`. */
  index: number;
  count: number;
  /** How many instances the whole set has. */
  total: number;
  /** The deepest folder that holds the whole set. */
  root: string;
  /** A digest of the set's paths from `root`. */
  names: string;
  /** Checksums of some of the set's instances, which are spread evenly over it. */
  sample: number[];
  /** Digests of the whole set's best known values, and of its features. */
  tables: { best: string; features: string };
}

/** An instance's place in the whole set, from its place in a shard. */
export const placeInSet = ({ index, count }: Pick<Shard, "index" | "count">, instance: number): number =>
  index - 1 + count * instance;

/** How many instances a shard has. */
export const shardSize = ({ index, count, total }: Pick<Shard, "index" | "count" | "total">): number =>
  Math.floor((total - index) / count) + 1;

export interface RunStart {
  /** The format version of the release that made the invocation. */
  format: number;
  /** The name of the invocation's schedule. */
  command: string;
  version: string;
  commandLine: string[];
  /** The distinct command lines of earlier invocations. */
  earlierCommandLines?: string[][];
  startedAt: string;
  machine: Machine;
  /** How many tasks run at once. Missing for a run on remote workers. */
  jobs?: number;
  /** The user chose `jobs`, and so vouches that unobserved tasks can run side by side. */
  areJobsGiven?: boolean;
  /** The options as they were given, so that a bare `--resume` can repeat them. */
  request: Request;
  /** The options in force, without paths and solvers. Present if batch files or a package added to `request`. */
  settled?: Partial<Request>;
  plan: Plan;
  /** How many instances the invocation began with. */
  instances: number;
  /** The run folder's real path at the time, which reveals a later move. */
  folder?: string;
  /** The folder of instances whose tree the answers mirror. */
  answersRoot: string;
  /** When the last answer was written. Present only in an invocation that was carried over for some of its results. */
  answersUntil?: number;
  /** When reading began, by `Date.now()`. An instance that was written later may differ from what its tasks read. */
  readFrom?: number;
  /** The inherited variables. Missing if only built-ins run, and for a run on remote workers. */
  environment?: EnvironmentDigests;
  /** The names given to `--assume-same`, in this invocation and earlier ones. */
  assumedSame?: string[];
  /** The repository's state, if the working directory is in a repository. */
  git?: GitState;
  /** The revisions that could not be built. Those that were built are among the variants. */
  unbuilt?: UnbuiltRevision[];
  baseline?: string;
  allowTimeouts?: boolean;
  failFast?: boolean;
  best?: BestValues;
  features?: Feature[];
  /** For a project's run: the way from the run folder to the project file. */
  projectFile?: string;
  /** Where tasks may be unobserved: the files of the checker and the problem, from the project's folder. */
  judgeFiles?: string[];
  tuning?: TuningSpec;
  shard?: Shard;
  /** Under `--slurm`: names the folder in which the jobs keep their journals. */
  submission?: string;
  passedOver: SkippedFiles;
  resumed?: Reuse;
  warnings: string[];
}

/** Where a module spent its time, in milliseconds. */
export interface Profile {
  solver: string;
  /** The profile's path from the run folder. */
  file: string;
  sampledMs: number;
  /** The few functions with the most self time. `place` is a file and a line, or empty. */
  functions: { name: string; place: string; selfMs: number; totalMs: number }[];
}

export interface RunEnd {
  finished: boolean;
  wallMs: number;
  /** Instances of a problem that no variant of the run takes. */
  otherProblems: SkippedFiles;
  workers: Machine[];
  remotePrograms?: RemoteProgram[];
  warnings?: string[];
  /** The processor that counted a merged run's instructions, which replaces the plan's. */
  processor?: string;
  /** Says which shards a merged run lacks. */
  lacking?: string;
  profiles?: Profile[];
}

/** One timed repeat of a task in a benchmark. */
export type Sample = [
  instance: number,
  variant: number,
  round: number,
  ns: number,
  seed?: number | null,
  /**
   * Time spent waiting for a core. `ns` includes the counted wait, which only older benchmarks have, but not the other.
   */
  countedWaitNs?: number,
  leftOutWaitNs?: number,
];

export type Entry =
  | { type: "instances"; first: number; paths: string[] }
  | { type: "variant"; index: number; variant: VariantSpec }
  | ({ type: "results" } & ResultBatch)
  | { type: "epoch"; samples: Sample[]; probeMs: number }
  // An epoch under valgrind. Each sample has a count of instructions in place of its `ns`.
  | { type: "counts"; samples: Sample[] }
  | ({ type: "files" } & FileTableUpdate)
  | { type: "unbuilt"; revision: UnbuiltRevision }
  // The variant answers an instance that it has seen much faster than a new instance.
  | { type: "remembers"; variant: number }
  | ({ type: "lead" } & Lead)
  | ({ type: "end" } & RunEnd);
