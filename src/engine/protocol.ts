// What passes between a coordinator and the places where chunks run. All of it is plain data.

import { range } from "../core/lists.ts";
import type { Limits, ProgramSettings, SolverChoice, TokenOptions } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import type { ResultBatch } from "../core/result-columns.ts";
import type { Direction, Finding } from "../core/verdict.ts";
import type { BuiltinId } from "../problems/index.ts";
import type { ProtocolName } from "./checkers/protocols.ts";
import type { Failure } from "./failures.ts";
import type { Logs } from "./logs.ts";

export interface Command {
  words: string[];
  env: Record<string, string>;
  cwd: string;
  /** For a language's runtime: words after the first, and variables. `{heap}`, `{young}` and `{stack}` are in KB. */
  runtime?: { words?: string[]; env?: Record<string, string> };
}

/** The word of a command that stands for the instance's path. */
export const INPUT_PLACEHOLDER = "{}";

export interface NamedFile {
  path: string;
  digest: string;
  /** The only one for which it is named. */
  seed?: number;
  /** The run itself writes it. */
  isOutput?: true;
}

export interface Fingerprinted {
  /** Of the source, so it is equal on every machine. */
  fingerprint: string;
  /** Of what this machine adds to the source, such as the program found on its PATH. */
  localStamp?: string;
  /** A digest of what its compiler or interpreter says of itself, which can change behind one path, as with rustup. */
  toolVersion?: string;
  /** The first line of that. */
  toolName?: string;
  /** The compiler with its flags, after any variables that it takes. */
  compiler?: string[];
  /** The other files that its command names, as in `--with=a.cfg` or `s{seed}.cfg`. */
  namedFiles?: NamedFile[];
}

/** How many modules a schedule may use side by side. */
export const MOST_MODULES = 40;

export interface ModuleSource {
  path: string;
  /** The folder for its files as plain JavaScript, which lasts as long as the process that planned the run. */
  translations: string;
  /** Its working directory, where that is not the plan's, and the variables that differ there. */
  cwd?: string;
  env?: Record<string, string>;
  /** It waits for a debugger, and prints to the user's stderr. */
  inspect?: true;
}

export type ProblemSpec = Fingerprinted &
  (
    | { kind: "builtin"; id?: BuiltinId }
    | ({ kind: "module"; id: string; hasChecker: boolean; needsReference: boolean } & ModuleSource)
    | { kind: "generic"; id: string; kattisFlags?: Record<string, string[]> }
  );

export interface CheckerSpec extends Fingerprinted {
  protocol: ProtocolName;
  command: Command;
  /** The least that it gets. */
  limits?: Partial<Limits>;
  /** Where its package says that it scores each answer that it accepts. */
  scoredGroups?: string[];
  /** `--private-dir`. */
  privateDir?: boolean;
}

export interface GeneratorSpec extends Fingerprinted {
  /** Its command, as it was given. */
  label: string;
  command: Command;
}

/** A solver as it was at a git commit. */
export interface Revision {
  /** The label of the solver itself, and what follows the @ in its revision's. */
  solver: string;
  name: string;
  commit: string;
  subject: string;
  /** Among the run's revisions. */
  place: number;
  /** What names the solver in the working tree. */
  choice: Exclude<SolverChoice, string>;
}

/** What tells the solvers of a run apart. */
export interface Named {
  label: string;
  /** The values that it runs with, and its label without them. */
  params?: Record<string, string>;
  variantOf?: string;
  revision?: Revision;
}

/** Stands after each "{" of a parameter's value, so that nothing in it is taken for a placeholder. No word holds it. */
export const LITERAL = "\0";

export const SEED_PLACEHOLDER = "{seed}";
export const PARAMS_PLACEHOLDER = "{params}";
export const SIZE_PLACEHOLDER = "{n}";

export type SolverSpec = Fingerprinted &
  Named & { /** Those that hold for it alone. */ patterns?: OwnPatterns } & (
    | { kind: "builtin"; problem: BuiltinId; name: string }
    | ({
        kind: "module";
        /** One of a problem module's solvers. */
        member?: string;
      } & ModuleSource)
    | {
        kind: "program";
        command: Command;
        /** What asks for it again. */
        choice?: Exclude<SolverChoice, string>;
        settings?: ProgramSettings;
        /** What to say if it fails. */
        failureHint?: string;
      }
  );

/** A solver with the values of its parameters. */
export type VariantSpec = SolverSpec & {
  /** Made of its solver's label and its values, so it outlasts an edit to the code. */
  key: string;
  /** It joined a run that was under way. */
  added?: true;
};

/** The label of the solver that it is a variant of. */
export const solverOf = ({ label, variantOf = label }: Named): string => variantOf;

export function asVariantSpec(spec: SolverSpec): VariantSpec {
  const values = Object.entries(spec.params ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  // Built-ins of different problems may share a label.
  return { ...spec, key: JSON.stringify([solverOf(spec), values, spec.kind === "builtin" ? spec.problem : ""]) };
}

/** A regular expression, or several of which the first that matches counts. */
export type Sources = string | string[];

/** A metric's expression is empty where a line `NAME = 12` gives it. */
export interface Patterns {
  result?: Sources;
  size?: string;
  metrics?: Record<string, Sources>;
}

export type OwnPatterns = Omit<Patterns, "size">;

/** For one solver. A reference answer may be in the words of the others, so `reference` has the run's expressions too. */
export type SolverPatterns = Patterns & { reference?: Sources };

export function patternsFor(
  { patterns }: Pick<Plan, "patterns">,
  solver?: Pick<SolverSpec, "patterns">,
): SolverPatterns | undefined {
  const own = solver?.patterns;
  if (!own) return patterns;
  return {
    size: patterns?.size,
    result: own.result ?? patterns?.result,
    metrics: (own.metrics ?? patterns?.metrics) && { ...patterns?.metrics, ...own.metrics },
    reference: own.result && [own.result, patterns?.result ?? []].flat(),
  };
}

/** The metrics that any solver of a run is searched for. */
export const metricsNamedIn = (parts: { patterns?: OwnPatterns }[]): string[] => [
  ...new Set(parts.flatMap(({ patterns }) => Object.keys(patterns?.metrics ?? {}))),
];

export const sameSources = (a: Sources | undefined, b: Sources | undefined): boolean =>
  JSON.stringify([a].flat()) === JSON.stringify([b].flat());

/** What a checker's score means for the verdict. */
export interface Scoring {
  /** The score of a rejected answer. */
  invalid?: number;
  /** testlib's points are minimised, so none is no rejection. */
  isCost?: boolean;
}

export interface Objective {
  name: string;
  direction: Direction;
  /** It counts only if the checker turns out to give scores. */
  ifScored?: true;
}

/** What all the tasks of a run share. */
export interface Plan {
  /** What relative paths start from. */
  cwd: string;
  problem: ProblemSpec;
  checker?: CheckerSpec;
  /** What answers where a reference answer is missing. The problem's default solver may fail to, and that is no error. */
  oracle?: SolverSpec | "default";
  /** Takes the place of the problem's own. */
  generator?: GeneratorSpec;
  tokens?: TokenOptions;
  scoring?: Scoring;
  limits: Limits;
  /** Where `limits` are tighter than the user's, from which the oracle and the generator get theirs. */
  fullLimits?: Limits;
  /** The largest instance or reference answer, where that is not the default. */
  inputBytes?: number;
  decompress?: boolean;
  patterns?: Patterns;
  /** What it captures in an instance's path is the instance's group. */
  group?: string;
  objective?: Objective;
  /** `cpu_ms` or `peak_kb`, where every task must have it, even if that takes a module longer. */
  needed?: string;
  /** Modules leave samples of their stacks beside their translations. */
  profile?: true;
  /** The names of the parameters. */
  params?: string[];
  /** Each variant runs with this many seeds, from `firstSeed` or else from 1. */
  seeds?: number;
  firstSeed?: number;
  /** The compiled launcher, where there is one. */
  launcher?: string;
}

export interface Recipe {
  family: string;
  n: number;
  seed: number;
  /** A longer instance is of no interest, and is refused. */
  mostBytes?: number;
}

/** A file's bytes, or the reason why it has none. `modified` is in microseconds. See `Notes` for the rest. */
export type Content = { size?: number; modified?: number; packedBytes?: number; unpacking?: string } & (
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

export interface ChunkOutcome {
  results: ResultBatch;
  returned: Returned[];
  /** For each instance on which the oracle was asked. Of generated ones, only where something failed. */
  oracleReplies: [instance: number, reply: OracleReply][];
  /** The positions of the items whose instance none of their variants takes. */
  passedOver: number[];
  /** What was left when the chunk had run for long enough. */
  rest: Leftover[];
  /** What is to have a second try. */
  starved: Leftover[];
  busyMs: number;
  /** How long the solvers waited for a core, in all. */
  waitedMs: number;
}

export function rewritten(command: Command, rewrite: (word: string) => string): Command {
  const env = Object.entries(command.env).map(([name, value]) => [name, rewrite(value)]);
  return { ...command, words: command.words.map(rewrite), env: Object.fromEntries(env) };
}

export function hasPrivateFolder({ privateDir, inputFile, outputFile }: ProgramSettings = {}): boolean {
  return privateDir === true || inputFile !== undefined || outputFile !== undefined;
}

export function kattisFlagsOf({ problem }: Pick<Plan, "problem">): Record<string, string[]> | undefined {
  return problem.kind === "generic" ? problem.kattisFlags : undefined;
}

export const seedsOf = ({ seeds, firstSeed = 1 }: Plan): (number | undefined)[] =>
  seeds ? range(seeds).map((at) => firstSeed + at) : [undefined];

export function oracleOf({ oracle }: Plan): SolverSpec | undefined {
  return oracle === "default" ? undefined : oracle;
}

export function comparesTokens({ problem, checker }: Plan): boolean {
  return !checker && (problem.kind === "generic" || (problem.kind === "module" && !problem.hasChecker));
}

export const takesPath = (solver: SolverSpec | undefined): boolean =>
  solver?.kind === "program" && solver.command.words.slice(1).some((word) => word.includes(INPUT_PLACEHOLDER));

export function answersOnStdout(solver: SolverSpec): boolean {
  return solver.kind !== "program" || solver.settings?.outputFile === undefined;
}

/** Whether anything is looked for in what the solver prints. */
export function readsOutput(plan: Plan, solver: SolverSpec): boolean {
  const patterns = patternsFor(plan, solver);
  return patterns?.result !== undefined || patterns?.metrics !== undefined;
}

export function takesProblem(solver: SolverSpec, problem: string): boolean {
  return solver.kind !== "builtin" || solver.problem === problem;
}

/** The file that is started or loaded. */
export function fileOf(part: SolverSpec | CheckerSpec): string | undefined {
  return "command" in part ? part.command.words[0] : "path" in part ? part.path : undefined;
}
