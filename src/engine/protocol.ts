// What passes between a coordinator and the places where chunks run. All of it is plain data.

import type { Limits, ProgramSettings, SolverChoice, TokenOptions } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import type { Direction } from "../core/verdict.ts";
import type { BuiltinId } from "../problems/index.ts";
import type { ProtocolName } from "./checkers/protocols.ts";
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

export interface Fingerprinted {
  /** Of the source, so it is equal on every machine. */
  fingerprint: string;
  /** Of what this machine adds to the source, such as the program found on its PATH. */
  localStamp?: string;
}

export interface ModuleSource {
  path: string;
  /** Plain JavaScript to load in its place. */
  transpiled?: string;
  importsOwnPackage?: boolean;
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
}

export interface GeneratorSpec extends Fingerprinted {
  /** Its command, as it was given. */
  label: string;
  command: Command;
}

export interface Named {
  /** A variant's seeds are solvers of their own, with one label. */
  label: string;
  seed?: number;
  /** The values that it runs with, and its label without them. */
  params?: Record<string, string>;
  variantOf?: string;
}

/** Stands after each "{" of a parameter's value, so that nothing in it is taken for a placeholder. No word holds it. */
export const LITERAL = "\0";

export const SEED_PLACEHOLDER = "{seed}";
export const SIZE_PLACEHOLDER = "{n}";

export type SolverSpec = Fingerprinted &
  Named &
  (
    | { kind: "builtin"; problem: BuiltinId; name: string }
    | ({ kind: "module" /** One of a problem module's solvers. */; member?: string } & ModuleSource)
    | {
        kind: "program";
        command: Command;
        /** What asks for it again. */
        choice?: Exclude<SolverChoice, string>;
        settings?: ProgramSettings /** What to say if it fails. */;
        failureHint?: string;
      }
  );

/** Regular expressions. A metric's is empty where a line `NAME = 12` gives it. */
export interface Patterns {
  result?: string;
  size?: string;
  metrics?: Record<string, string>;
}

export interface Objective {
  name: string;
  direction: Direction;
  /** It counts only if the checker turns out to give scores. */
  ifScored?: true;
}

export interface Plan {
  /** What relative paths start from. */
  cwd: string;
  problem: ProblemSpec;
  checker?: CheckerSpec;
  solvers: SolverSpec[];
  /** What answers where a reference answer is missing. The problem's default solver may fail to, and that is no error. */
  oracle?: SolverSpec | "default";
  /** Takes the place of the problem's own. */
  generator?: GeneratorSpec;
  tokens?: TokenOptions;
  limits: Limits;
  /** Where `limits` are tighter than the user's, from which the oracle and the generator get theirs. */
  fullLimits?: Limits;
  /** The largest instance or reference answer, where that is not the default. */
  inputBytes?: number;
  decompress?: boolean;
  patterns?: Patterns;
  objective?: Objective;
  /** The names of the parameters. */
  params?: string[];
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

/** A file's bytes, or the reason why it has none. `modified` is in microseconds. */
export type Content = { size?: number; modified?: number; packedBytes?: number } & (
  | { bytes: Uint8Array }
  | { refusal: string }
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
  /** The patterns that are to be searched again. What the others found is kept. */
  changed: Patterns;
  /** Paths. */
  files: Partial<Record<"answer" | "stdout" | "stderr", string>>;
}

/** An instance, with the solvers that are to run on it. */
export interface Item {
  instance: number;
  source: string | Content | Recipe;
  /** The file's name, where `source` is not its path. Likewise `referenceName`. */
  name?: string;
  reference?: string | Content;
  referenceName?: string;
  /** The reference answer is one that the oracle gave before. */
  fromOracle?: boolean;
  /** Selects the flags of a Kattis package: those of a group, or of a test that has its own. */
  testGroup?: string;
  /** Indexes into the plan's solvers. Default: all that take the instance's problem. */
  solvers?: number[];
  /** How many calls to time together, for a solver that is too quick for the clock. */
  calls?: number;
  /** Solvers that had to be stopped on this instance, and are not to run again. */
  timedOut?: Record<number, Overrun>;
  /** Solvers whose tasks are only to be judged again. */
  earlier?: Record<number, Earlier>;
}

export interface AnswerFolder {
  runFolder: string;
  /** The folder whose tree the answers mirror. */
  root: string;
}

export interface ChunkSettings {
  /** Have the checker judge the reference answers too. */
  checkReferences?: boolean;
  /** Pass over an instance of a problem that the plan does not take, even where it is invalid. */
  skipOtherProblems?: boolean;
  /** Finish every item in one place, however long that takes, rather than hand the rest back. */
  indivisible?: boolean;
  /** On a first try, a task that is starved of a core gets no result, and is handed back for a second. */
  try?: "first" | "second";
  /** Hand the rest back as soon as a solver is at fault. */
  stopAtFault?: boolean;
  /** Keep the oracle's answers in the run folder, or without one return them. */
  keepOracle?: boolean;
  /** Note a digest of each answer that nothing checked. */
  digestAnswers?: boolean;
}

export interface Chunk extends ChunkSettings {
  plan: Plan;
  items: Item[];
  /** Where answers go. Default: nowhere. */
  answers?: AnswerFolder | "returned";
  /** Where logs go. Without answers, only those of failed tasks do. */
  logs?: AnswerFolder | "returned";
}

export interface Evidence {
  /** Index into the results. */
  row: number;
  input: Uint8Array;
  answer?: Uint8Array;
  oracleAnswer?: Uint8Array;
}

export interface ChunkOutcome {
  /** See `encodeResults`. */
  results: string;
  /** One for each result, when they were asked to be returned. */
  answers: (Uint8Array | undefined)[];
  /** Likewise. */
  logs: (Logs | undefined)[];
  oracleAnswers: [instance: number, answer: Uint8Array][];
  /** For each generated instance on which something failed, since its generator may not give it again. */
  evidence: Evidence[];
  /** Instances that belong to a problem outside the plan. */
  passedOver: number[];
  /** What was left when the chunk had run for long enough. */
  rest: Item[];
  /** What is to have a second try. */
  starved: Item[];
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

export function oracleOf({ oracle }: Plan): SolverSpec | undefined {
  return oracle === "default" ? undefined : oracle;
}

export function hasSeeds({ solvers }: Plan): boolean {
  return solvers[0]?.seed !== undefined;
}

export function isSweep(plan: Plan): boolean {
  return plan.params !== undefined || hasSeeds(plan);
}

export function answersOnStdout(solver: SolverSpec): boolean {
  return solver.kind !== "program" || solver.settings?.outputFile === undefined;
}

/** Whether anything is looked for in what solvers print. */
export function readsOutput({ patterns }: Plan): boolean {
  return patterns?.result !== undefined || patterns?.metrics !== undefined;
}

export function takesProblem(solver: SolverSpec, problem: string): boolean {
  return solver.kind !== "builtin" || solver.problem === problem;
}

export function planTakes({ problem: { id }, solvers }: Plan, problem: string): boolean {
  return (id ?? problem) === problem && solvers.some((solver) => takesProblem(solver, problem));
}
