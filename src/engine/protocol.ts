// The plan of a run, as a coordinator tells it to the places where chunks run. All of it is plain data.

import { range } from "../core/lists.ts";
import type { Limits, ProgramSettings, SolverChoice, TokenOptions } from "../core/options.ts";
import type { Direction } from "../core/verdict.ts";
import type { BuiltinId } from "../problems/index.ts";
import type { ProtocolName } from "./checkers/protocols.ts";

export interface Command {
  words: string[];
  env: Record<string, string>;
  cwd: string;
  /** For a language's runtime: words after the first, and variables. `{heap}`, `{young}` and `{stack}` are in KB. */
  runtime?: { words?: string[]; env?: Record<string, string> };
}

/** The word of a command that stands for the instance's path. */
export const INPUT_PLACEHOLDER = "{}";

/** What tells one version of a solver, a checker or a problem from another, beside what its tasks are seen to read. */
export interface Fingerprinted {
  /** Of its command and the file that it starts from, so it is equal on every machine. */
  fingerprint: string;
  /** Its command as it was asked for: with its compiler's flags and its source in place of what was built. */
  asked?: string[];
  /** The file that it starts from, unless that is found on the PATH. */
  source?: string;
  /** What it read while it was built or loaded, as ranges of the run's files. */
  read?: string;
  /** Of the file that is started or loaded, as `sha256sum` prints it. */
  sha256?: string;
  /** Digests that show another Node, and where nothing is observed another tool behind one path, or another header. */
  toolVersion?: string;
  builtDigest?: string;
  /** The first line of what its compiler or interpreter says of itself. */
  toolName?: string;
  /** The compiler with its flags, after any variables that it takes. */
  compiler?: string[];
}

export interface Observer {
  launcher: string;
  /** The folder in which tasks claim files. It is in the scratch folder of the thread that planned the run. */
  claims: string;
  /** Each write to a file is seen too. That slows writing, so it waits until a change has left a doubt. */
  seesWrites?: boolean;
}

/** How many processes of modules a schedule may use side by side in a thread. */
export const MOST_MODULES = 16;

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
    | {
        kind: "generic";
        id: string;
        /** Of a Kattis package, by test group: its validator's flags, and a solver's arguments. */
        kattisFlags?: Record<string, string[]>;
        kattisArgs?: Record<string, string[]>;
        /** A program finds its item's companions in its working directory. */
        hasTestFiles?: true;
      }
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
  /** `--no-reference`. */
  ignoresReference?: boolean;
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
  /** The objective, where that is a metric, to which `invalid` then applies. */
  metric?: string;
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
  /** The folder that holds the user's own files. Stored paths start from it, so it can be moved. */
  project: string;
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
  /** Missing where the system does not let files be observed, and where only built-ins run. */
  observer?: Observer;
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

/** All that may be the user's code. */
export const partsOf = (plan: Plan, solvers: Iterable<SolverSpec>): (ProblemSpec | CheckerSpec | SolverSpec)[] =>
  [plan.problem, plan.checker, oracleOf(plan), ...solvers].filter((part) => part !== undefined);

/** Whether it is a program or a module, and so has files of its own. */
export const hasCode = (part: object | undefined): boolean => part !== undefined && fileOf(part) !== undefined;

export function comparesTokens({ problem, checker }: Plan): boolean {
  return !checker && (problem.kind === "generic" || (problem.kind === "module" && !problem.hasChecker));
}

/** A solver of the user's is called once for a task. So are the built-ins that are ranked beside it. */
export const areTimedOnce = (solvers: readonly SolverSpec[]): boolean => solvers.some(({ kind }) => kind !== "builtin");

export const takesPath = (solver: SolverSpec | undefined): boolean =>
  solver?.kind === "program" && solver.command.words.slice(1).some((word) => word.includes(INPUT_PLACEHOLDER));

export const kattisArgsOf = ({ problem }: Plan): Record<string, string[]> | undefined =>
  problem.kind === "generic" ? problem.kattisArgs : undefined;

export const hasTestFiles = ({ problem }: Plan): boolean => problem.kind === "generic" && problem.hasTestFiles === true;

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
export function fileOf(part: object): string | undefined {
  const { command, path } = part as { command?: Command; path?: string };
  return command?.words[0] ?? path;
}
