// What follows from the table of options: their types, defaults, limits, batch file keys and replay words.

import { SolvepoolError } from "./errors.ts";
import { without } from "./lists.ts";
import { type CommandName, OPTIONS, type Option } from "./option-table.ts";
import { parseFeatures } from "./option-values.ts";
import { listed } from "./words.ts";

type Table = typeof OPTIONS;
type Scope = Option["scope"];
type OptionValue<Key extends keyof Table> = ReturnType<Table[Key]["type"]["parse"]>;

/** An object with a key for each option that these commands take in these scopes. */
type Values<Name extends CommandName, In extends Scope> = {
  [Key in keyof Table as Table[Key]["scope"] extends In
    ? Name & keyof Table[Key]["help"] extends never
      ? never
      : Key
    : never]?: OptionValue<Key>;
};

export type ProgramSettings = Values<"run", "program">;

export type TokenOptions = Values<"run", "tokens">;

/** The options that can be set for the whole run, and also for a single entry in `solvers`. */
const PER_SOLVER_KEYS = ["result", "metrics", "params"] as const;

type PerSolverOptions = Pick<Values<"run", "work">, (typeof PER_SOLVER_KEYS)[number]>;

type SolverSettings = Omit<Values<"run", "solver">, "solver" | "cmd"> & ProgramSettings & PerSolverOptions;

/** An entry in `solvers`. A string is what `--solver` takes. `cwd` is the folder in which a command runs. */
export type SolverChoice = string | (({ solver: string } | { cmd: string; cwd?: string }) & SolverSettings);

export type CommandOptions<Name extends CommandName, In extends Scope = "invocation"> = Values<
  Name,
  "work" | "limit" | "program" | "tokens" | In
> & {
  solvers?: SolverChoice[];
};

export type Limits = Required<Omit<Values<"run", "limit">, "cpuLimitMs">> & { cpuLimitMs?: number };

/** What a run is asked to do. The journal stores it, so that a bare `--resume` can repeat it. */
export interface Request extends CommandOptions<"run" | "bench" | "tune", never> {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  cwd: string;
  /** Where the checker, the interactor, the oracle, the build and the generator run, when a batch file names them. */
  checkerCwd?: string;
  interactorCwd?: string;
  oracleCwd?: string;
  buildCwd?: string;
  genCwd?: string;
  /** The path of solvepool.json, for a command that named no paths. It is then the only one of `paths`. */
  projectFile?: string;
  /** For `tune`: the parameters to which the project file gives one value, which make the setting to beat. */
  savedParams?: Record<string, string>;
  /** For other commands: the names of those that nothing has overridden. A revision has its own values of them. */
  projectParams?: string[];
}

export const hasRevisions = ({ against = [], commits }: Partial<Request>): boolean =>
  against.length > 0 || commits !== undefined;

/** `run` passes over a batch file's `measure`, as it does the other keys of `bench`. */
export const countsInstructions = ({ measure }: Partial<Request>, command: CommandName): boolean =>
  measure === "instructions" && command in OPTIONS.measure.help;

export type FeatureOptions = Pick<Request, "feature" | "features" | "by">;

export const hasFeatureOptions = ({ feature, features, by }: FeatureOptions): boolean =>
  [feature, features, by].flat().some(Boolean);

/** The options that any of these commands takes, in these scopes or else in all. */
export function selectOptions(commands: CommandName[], ...scopes: Scope[]): [key: string, option: Option][] {
  return Object.entries<Option>(OPTIONS).filter(
    ([, { help, scope }]) => commands.some((name) => name in help) && (scopes.length === 0 || scopes.includes(scope)),
  );
}

export function flagName({ flag }: Option): string {
  return flag.split(" ")[0];
}

export function batchFileKey(option: Option): string {
  return (
    option.batchKey ??
    flagName(option)
      .replace(/^--(no-)?/, "")
      .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())
  );
}

export function optionDefault<Key extends keyof Table>(
  key: Key,
  command: Table[Key] extends { defaults: infer Defaults } ? keyof Defaults & CommandName : never,
): OptionValue<Key> {
  const { type, defaults }: Option = OPTIONS[key];
  return type.parse(`${defaults?.[command]}`) as OptionValue<Key>;
}

export const WORK_SCOPES: Scope[] = ["work", "limit", "program", "tokens"];

export const WORK_OPTIONS = selectOptions(["run", "bench", "tune"], ...WORK_SCOPES);

/**
 * The options that another of `run`, `bench` and `tune` takes and this command refuses, each with its error. `run` and
 * `bench` share batch files, so they refuse each other's options only `asFlags`.
 */
export function refusedOptions(
  command: CommandName,
  asFlags = false,
): [key: string, option: Option, error: () => SolvepoolError][] {
  const commands: CommandName[] = ["run", "bench", "tune"];
  const family = commands.filter((name) => name === command || (!asFlags && name !== "tune" && command !== "tune"));
  const others = commands.filter((name) => !family.includes(name));
  return selectOptions(family.includes(command) ? others : [])
    .filter(([, { help }]) => !family.some((name) => name in help))
    .map(([key, option]) => {
      const takers = listed(others.filter((name) => name in option.help));
      return [
        key,
        option,
        () => new SolvepoolError(`${flagName(option)} is for ${takers}, and does not work with ${command}`),
      ];
    });
}

export function requireNoneRefused(command: CommandName, options: object): void {
  for (const [key, , error] of refusedOptions(command))
    if ([options[key as keyof object]].flat().some((value) => value !== undefined && value !== false)) throw error();
}

export const TOKEN_OPTIONS = selectOptions(["run"], "tokens");

export const PROGRAM_OPTIONS = selectOptions(["run"], "program");

const PER_SOLVER_OPTIONS = PER_SOLVER_KEYS.map((key): [string, Option] => [key, OPTIONS[key]]);

/** The options that an entry in `solvers` can have. */
export const solverEntryOptions = (command: CommandName): [key: string, option: Option][] => [
  ...selectOptions(["run"], "solver", "program"),
  ...PER_SOLVER_OPTIONS.filter(([, { help }]) => command in help),
];

/** Keeps only what names a solver. Each variant stores this, and has no room for the values of all the variants. */
export function withoutPerSolverOptions<Choice extends PerSolverOptions>({
  result: _,
  metrics: __,
  params: ___,
  ...choice
}: Choice): Choice {
  return choice as Choice;
}

export function resolveLimits(options: Partial<Limits>): Limits {
  const { cpuLimitMs } = options;
  return {
    ...(cpuLimitMs !== undefined && { cpuLimitMs }),
    timeoutMs: options.timeoutMs ?? (cpuLimitMs === undefined ? optionDefault("timeoutMs", "run") : 2 * cpuLimitMs),
    memoryBytes: options.memoryBytes ?? optionDefault("memoryBytes", "run"),
    outputBytes: options.outputBytes ?? optionDefault("outputBytes", "run"),
  };
}

/** The time limit under which solvers are ranked: the limit on processor time if there is one. */
export const rankedTimeLimit = ({ cpuLimitMs, timeoutMs }: Limits): number => cpuLimitMs ?? timeoutMs;

/** The part of the options that says what is to be done. */
export function pickWorkOptions({ paths, solvers, ...others }: Omit<Request, "cwd">): Omit<Request, "cwd"> {
  const work = WORK_OPTIONS.map(([key]) => [key, others[key as keyof typeof others]]);
  return { paths, solvers, ...Object.fromEntries(work) };
}

export const asChoice = (given: SolverChoice): Exclude<SolverChoice, string> =>
  typeof given === "string" ? { solver: given } : given;

/** The flags that ask the command for the same work again. */
export function replayWords(options: CommandOptions<"run">, command: CommandName = "run"): string[] {
  const flagWords = (values: object, key: string, option: Option): string[] => {
    const value = (values as Record<string, unknown>)[key];
    return value === undefined ? [] : option.type.words(flagName(option), value);
  };
  const solverWords = (options.solvers ?? [])
    .map(asChoice)
    .flatMap((choice) => selectOptions(["run"], "solver").flatMap((entry) => flagWords(choice, ...entry)));
  return [...selectOptions([command], ...WORK_SCOPES).flatMap((entry) => flagWords(options, ...entry)), ...solverWords];
}

function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Copies `base` with whatever `overrides` sets. Metrics and parameters are replaced name by name. */
export function withOverrides<T extends object>(base: T, overrides: Partial<T>): T {
  const before = base as Record<string, unknown>;
  const set = Object.entries(overrides)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([key, value]) => [key, isRecord(value) && isRecord(before[key]) ? { ...before[key], ...value } : value]);
  return { ...base, ...Object.fromEntries(set) };
}

/** A feature is replaced by a later one of its name, and names for the first numbers by later such names. */
function overrideFeatures(base: string | string[], overrides: string | string[]): string[] {
  const slot = (text: string): string => {
    const [{ name, pattern }] = parseFeatures(text);
    return pattern === undefined ? "" : name;
  };
  const replaced = [overrides].flat().map(slot);
  return [[base].flat().filter((text) => !replaced.includes(slot(text))), overrides].flat();
}

/**
 * Overrides a request, and drops what the overrides replace under another key. A request has one objective, to which
 * its best known values belong. It also has one choice of revisions, one setting to start from, and one way to be split.
 */
export function overrideRequest<T extends Partial<Request>>(base: T, overrides: Partial<T>): T {
  const objective = overrides.minimize ?? overrides.maximize;
  const isNewObjective = objective !== undefined && objective !== (base.minimize ?? base.maximize ?? objective);
  const dropped = [
    ...(objective === undefined ? [] : ["minimize", "maximize"]),
    ...(isNewObjective ? ["best"] : []),
    ...(overrides.start === undefined ? [] : ["start"]),
    ...(hasRevisions(overrides) ? ["against", "commits"] : []),
    ...(overrides.shard === undefined ? [] : ["slurm", "sbatch"]),
    ...(overrides.slurm === undefined ? [] : ["shard"]),
    ...(isNewObjective || (overrides.best ?? base.best) !== base.best ? ["bestColumn"] : []),
  ];
  const kept = Object.fromEntries(Object.entries(base).filter(([key]) => !dropped.includes(key))) as T;
  const feature = base.feature && overrides.feature && overrideFeatures(base.feature, overrides.feature);
  if (kept.projectParams) kept.projectParams = without(kept.projectParams, Object.keys(overrides.params ?? {}));
  return withOverrides(kept, { ...overrides, ...(feature && { feature }) });
}
