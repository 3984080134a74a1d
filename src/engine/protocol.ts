// The plan of a run, as a coordinator tells it to the places where chunks run. All of it is plain data.

import { dirname, resolve } from "node:path";
import { isSystemProgram } from "../core/files.ts";
import { range } from "../core/lists.ts";
import type { Limits, ProgramSettings, SolverChoice, TokenOptions } from "../core/options.ts";
import { isUsersFile } from "../core/paths.ts";
import type { Direction } from "../core/verdict.ts";
import type { BuiltinId } from "../problems/index.ts";
import { CHECKER_PROTOCOLS, type CheckerProtocolName } from "./checkers/protocols.ts";

export interface Command {
  words: string[];
  env: Record<string, string>;
  cwd: string;
  /**
   * What a language's runtime needs: words to insert after the first, and environment variables. `{heap}`, `{young}`
   * and `{stack}` in them stand for sizes in KB.
   */
  runtime?: { words?: string[]; env?: Record<string, string> };
}

/** The word of a command that stands for the instance's path. */
export const INPUT_PLACEHOLDER = "{}";

/** Identifies one version of a solver, a checker or a problem, together with the files that its tasks read. */
export interface Fingerprinted {
  /** A digest of the part's command and entry file, which is the same on every machine. */
  fingerprint: string;
  /** The command as the user gave it, with the compiler's flags and the source in place of the built file. */
  asked?: string[];
  /** The part's entry file, unless that is found on the PATH. */
  source?: string;
  /** What the part read while it was built or loaded, as ranges of the run's files. */
  read?: string;
  /** The digest of the file that is started or loaded, as `sha256sum` prints it. */
  sha256?: string;
  /** The version of Node, or a digest of the version text of the compiler or interpreter. */
  toolVersion?: string;
  /** A digest of the built file, where the build was not observed. It shows that a header has changed. */
  builtDigest?: string;
  /** The first line of the compiler's or interpreter's version text. */
  toolName?: string;
  /** The compiler's command: its environment variables, its name and its flags. */
  compiler?: string[];
}

export interface Observer {
  launcher: string;
  /** The folder in which tasks claim files. It lies in the scratch folder of the thread that planned the run. */
  claims: string;
  /** Whether each write to a file is observed too. That slows writing, so it is on only after an unexplained change. */
  seesWrites?: boolean;
}

/** How many module processes a schedule may use at once in a thread. */
export const MAX_MODULE_PROCESSES = 16;

export interface ModuleSource {
  path: string;
  /** The folder for the module's files as plain JavaScript. It lasts as long as the process that planned the run. */
  translations: string;
  /** The module's working directory, if that is not the plan's, and the environment variables that differ there. */
  cwd?: string;
  env?: Record<string, string>;
  /** The module waits for a debugger, and prints to the user's stderr. */
  inspect?: true;
}

export type ProblemSpec = Fingerprinted &
  (
    | { kind: "builtin"; id?: BuiltinId }
    | ({ kind: "module"; id: string; hasChecker: boolean; needsReference: boolean } & ModuleSource)
    | {
        kind: "generic";
        id: string;
        /** A Kattis package's validator flags and solver arguments, by test group. */
        kattisFlags?: Record<string, string[]>;
        kattisArgs?: Record<string, string[]>;
        /** A program finds its item's companions in its working directory. */
        hasTestFiles?: true;
      }
  );

/** A checker or an interactor that is a program. */
export interface CheckerSpec extends Fingerprinted {
  protocol: CheckerProtocolName;
  command: Command;
  /** The checker's limits are at least these. */
  limits?: Partial<Limits>;
  /** The test groups in which, by its package, the checker must score each answer that it accepts. */
  scoredGroups?: string[];
  /** Set by `--private-dir`. */
  privateDir?: boolean;
  /** Set by `--no-reference`. */
  ignoresReference?: boolean;
}

export interface GeneratorSpec extends Fingerprinted {
  /** The generator's command, as the user gave it. */
  label: string;
  command: Command;
}

/** A solver as it was at a git commit. */
export interface Revision {
  /** A revision's label is `solver@name`. */
  solver: string;
  name: string;
  commit: string;
  subject: string;
  /** The position among the run's revisions. */
  place: number;
  /** The choice that selects this solver in the working tree. */
  choice: Exclude<SolverChoice, string>;
  /** Today's values of the parameters for which the revision has its own. */
  inPlaceOf?: Record<string, string>;
}

/** What tells the solvers of a run apart. */
export interface VariantIdentity {
  label: string;
  /** `params` has the values that the variant runs with, and `variantOf` is its label without them. */
  params?: Record<string, string>;
  variantOf?: string;
  revision?: Revision;
}

/** Marks each "{" in a parameter's value, so that it is not taken for a placeholder. No real word holds a zero byte. */
export const LITERAL_BRACE_MARK = "\0";

export const SEED_PLACEHOLDER = "{seed}";
export const PARAMS_PLACEHOLDER = "{params}";
export const SIZE_PLACEHOLDER = "{n}";

export type SolverSpec = Fingerprinted &
  VariantIdentity & { patterns?: PatternOverrides } & (
    | { kind: "builtin"; problem: BuiltinId; name: string }
    | ({
        kind: "module";
        /** The solver's name, if it is one of a problem module's solvers. */
        member?: string;
      } & ModuleSource)
    | {
        kind: "program";
        command: Command;
        /** The choice that selects this solver again. */
        choice?: Exclude<SolverChoice, string>;
        settings?: ProgramSettings;
      }
  );

/** A solver with the values of its parameters. */
export type VariantSpec = SolverSpec & {
  /** The key is made of the solver's label and the parameters' values, so an edit to the code does not change it. */
  key: string;
  /** The variant joined a run that was under way. */
  added?: true;
};

/** The label of a variant's solver, without the parameters' values. */
export const baseSolverLabel = ({ label, variantOf = label }: VariantIdentity): string => variantOf;

export function asVariantSpec(spec: SolverSpec): VariantSpec {
  const values = Object.entries(spec.params ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  // Built-ins of different problems may share a label.
  return { ...spec, key: JSON.stringify([baseSolverLabel(spec), values, spec.kind === "builtin" ? spec.problem : ""]) };
}

/** A regular expression, or several of which the first that matches counts. */
export type RegexSources = string | string[];

/** What to extract from outputs and instances. A metric with an empty expression is read from a line `NAME = 12`. */
export interface Patterns {
  result?: RegexSources;
  size?: string;
  metrics?: Record<string, RegexSources>;
}

/** The patterns that one solver sets for itself, over those of the run. */
export type PatternOverrides = Omit<Patterns, "size">;

/**
 * The patterns in effect for one solver. A reference answer may be worded like another solver's output, so `reference`
 * has the run's result expressions as well as the solver's.
 */
export type SolverPatterns = Patterns & { reference?: RegexSources };

export function patternsFor(
  { patterns }: Pick<Plan, "patterns">,
  solver?: Pick<SolverSpec, "patterns">,
): SolverPatterns | undefined {
  const overrides = solver?.patterns;
  if (!overrides) return patterns;
  return {
    size: patterns?.size,
    result: overrides.result ?? patterns?.result,
    metrics: (overrides.metrics ?? patterns?.metrics) && { ...patterns?.metrics, ...overrides.metrics },
    reference: overrides.result && [overrides.result, patterns?.result ?? []].flat(),
  };
}

/** The names of the metrics that any of these parts has a pattern for. */
export const metricsNamedIn = (parts: { patterns?: PatternOverrides }[]): string[] => [
  ...new Set(parts.flatMap(({ patterns }) => Object.keys(patterns?.metrics ?? {}))),
];

export const sameRegexSources = (a: RegexSources | undefined, b: RegexSources | undefined): boolean =>
  JSON.stringify([a].flat()) === JSON.stringify([b].flat());

/** What a checker's score means for the verdict. */
export interface Scoring {
  /** The score of a rejected answer. */
  invalid?: number;
  /** The objective's name, if it is a metric. `invalid` then applies to that metric. */
  metric?: string;
  /** testlib's points are to be minimised, so zero points do not reject the answer. */
  isCost?: boolean;
}

export interface Objective {
  name: string;
  direction: Direction;
  /** The objective counts only if the checker turns out to give scores. */
  ifScored?: true;
}

/** What counts a run's instructions. */
export interface InstructionCounter {
  /** The path of valgrind. */
  valgrind: string;
  /** The path of the library that workers/slow-clock is compiled to. */
  slowClock: string;
  /** The processor's model, and a digest of its features. The C library and V8 choose their instructions by those. */
  processor: string;
}

/** What all the tasks of a run share. */
export interface Plan {
  /** The folder that relative paths start from. */
  cwd: string;
  /** The folder that holds the user's files. Stored paths are relative to it, so the project can be moved. */
  project: string;
  problem: ProblemSpec;
  checker?: CheckerSpec;
  interactor?: CheckerSpec;
  /** The solver that supplies missing reference answers. If the problem's default solver fails to, that is no error. */
  oracle?: SolverSpec | "default";
  /** A program that replaces the problem's generator. */
  generator?: GeneratorSpec;
  tokens?: TokenOptions;
  scoring?: Scoring;
  limits: Limits;
  /** The user's limits, if `limits` are tighter. The oracle's and the generator's limits derive from these. */
  fullLimits?: Limits;
  /** The size limit for an instance or a reference answer, if it is not the default. */
  inputBytes?: number;
  decompress?: boolean;
  patterns?: Patterns;
  /** A regular expression that captures an instance's group from its path. */
  group?: string;
  objective?: Objective;
  /** `cpu_ms` or `peak_kb`, if every task must have that metric, even where measuring it slows a module. */
  needed?: string;
  /** Set under `--measure instructions`. */
  counter?: InstructionCounter;
  /** Modules leave samples of their stacks beside their translations. */
  profile?: true;
  /** The names of the parameters. */
  params?: string[];
  /** Each variant runs with this many seeds, from `firstSeed` or else from 1. */
  seeds?: number;
  firstSeed?: number;
  /** The compiled launcher, where there is one. */
  launcher?: string;
  /** Unset if the system does not let files be observed, or if only built-ins run. */
  observer?: Observer;
}

/** Applies `rewrite` to each word of a command, and to the value of each of its variables. */
export function rewriteCommand(command: Command, rewrite: (word: string) => string): Command {
  const env = Object.entries(command.env).map(([name, value]) => [name, rewrite(value)]);
  return { ...command, words: command.words.map(rewrite), env: Object.fromEntries(env) };
}

export function kattisValidatorFlags({ problem }: Pick<Plan, "problem">): Record<string, string[]> | undefined {
  return problem.kind === "generic" ? problem.kattisFlags : undefined;
}

export const listSeeds = ({ seeds, firstSeed = 1 }: Plan): (number | undefined)[] =>
  seeds ? range(seeds).map((index) => firstSeed + index) : [undefined];

export function oracleSpec({ oracle }: Plan): SolverSpec | undefined {
  return oracle === "default" ? undefined : oracle;
}

/** The parts of a run that may be the user's code. */
export const listCodeParts = (plan: Plan, solvers: Iterable<SolverSpec>): (ProblemSpec | CheckerSpec | SolverSpec)[] =>
  [plan.problem, plan.checker, plan.interactor, oracleSpec(plan), ...solvers].filter((part) => part !== undefined);

/** Whether the part is a program or a module, and so has files. */
export const hasCode = (part: object | undefined): boolean => part !== undefined && partEntryFile(part) !== undefined;

/** Whether any of the user's code would run without the observer. */
export const isUnobserved = ({ plan, variants }: { plan: Plan; variants: Iterable<SolverSpec> }): boolean =>
  !plan.observer && listCodeParts(plan, variants).some(hasCode);

export function comparesTokens({ problem, checker, interactor }: Plan): boolean {
  return !checker && !interactor && (problem.kind === "generic" || (problem.kind === "module" && !problem.hasChecker));
}

/** The program that gives a task's score, if any does. */
export const scoringProgram = ({
  checker,
  interactor,
}: Pick<Plan, "checker" | "interactor">): CheckerSpec | undefined => checker ?? interactor;

export const judgeName = ({ interactor }: Plan): string => (interactor ? "interactor" : "checker");

/** Whether a solved task has an answer. A Kattis interactor writes none. */
export const leavesAnswers = ({ interactor }: Plan): boolean => interactor?.protocol !== "kattis";

/** Whether each task is timed once. A user's solver always is, and so are the built-ins that are ranked beside it. */
export const areTimedOnce = (solvers: readonly SolverSpec[]): boolean => solvers.some(({ kind }) => kind !== "builtin");

export const takesPath = (solver: SolverSpec | undefined): boolean =>
  solver?.kind === "program" && solver.command.words.slice(1).some((word) => word.includes(INPUT_PLACEHOLDER));

export const kattisSolverArgs = ({ problem }: Plan): Record<string, string[]> | undefined =>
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

/** The file that a part starts or loads. */
export function partEntryFile(part: object): string | undefined {
  const { command, path } = part as { command?: Command; path?: string };
  return command?.words[0] ?? path;
}

/** The paths that a part's command may name. */
export function namedPaths({ source, command }: Fingerprinted & { command?: Command }): string[] {
  return [source ?? [], command?.words.slice(1).map((word) => resolve(command.cwd, word)) ?? []].flat();
}

/**
 * Returns a test for whether a file that the part has read is its code or its data, which must be the same on every
 * machine. Those are the user's files, and wherever they lie, the files that its command names and their neighbours.
 */
export function ownFilePredicate(
  project: string,
  part: Fingerprinted & { command?: Command },
): (path: string) => boolean {
  const named = namedPaths(part);
  const folders = named.flatMap((path) =>
    isSystemProgram(path) || path === part.command?.words[0] ? [] : dirname(path),
  );
  return (path) => isUsersFile(project, path) || named.includes(path) || folders.includes(dirname(path));
}

const SCRIPT_RUNNER = /\/((ba|da|k|z)?sh|[gm]?awk|env|Rscript|lua\w*|dotnet|mono)$/;

/**
 * The SHA-256 of the program that a part starts, wherever it is installed. Undefined for a shell, an interpreter and
 * what a compiler made, since those differ between machines that run the same code.
 */
export const programDigest = (part: Fingerprinted): string | undefined =>
  part.toolVersion !== undefined || SCRIPT_RUNNER.test(partEntryFile(part) ?? "") ? undefined : part.sha256;

/** Whether the verdicts of a plan depend on reference answers. */
export function readsReference({ problem, checker, interactor }: Plan): boolean {
  const judge = interactor ?? checker;
  if (judge) return (CHECKER_PROTOCOLS[judge.protocol].operands as string[]).includes("reference");
  return problem.kind === "module" ? problem.needsReference : problem.kind === "generic";
}
