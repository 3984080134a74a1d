// What follows from the table of options: their types, defaults, limits, batch file keys and replay words.

import { SolvepoolError } from "./errors.ts";
import { type CommandName, OPTIONS, type Option } from "./option-table.ts";
import { listed } from "./words.ts";

type Table = typeof OPTIONS;
type Scope = Option["scope"];
type ValueOf<Key extends keyof Table> = ReturnType<Table[Key]["type"]["parse"]>;

/** Each of the options that these commands take in these scopes, with its value. */
type Values<Name extends CommandName, In extends Scope> = {
  [Key in keyof Table as Table[Key]["scope"] extends In
    ? Name & keyof Table[Key]["help"] extends never
      ? never
      : Key
    : never]?: ValueOf<Key>;
};

export type ProgramSettings = Values<"run", "program">;

export type TokenOptions = Values<"run", "tokens">;

/** An entry in `solvers` can have these of its own too. */
const OWN_MEASURES = ["result", "metrics", "params"] as const;

export type OwnMeasures = Pick<Values<"run", "work">, (typeof OWN_MEASURES)[number]>;

type SolverSettings = Omit<Values<"run", "solver">, "solver" | "cmd"> & ProgramSettings & OwnMeasures;

/** A string is what `--solver` takes. `cwd` is where a command runs. */
export type SolverChoice = string | (({ solver: string } | { cmd: string; cwd?: string }) & SolverSettings);

export type OptionsOf<Name extends CommandName, In extends Scope = "invocation"> = Values<
  Name,
  "work" | "limit" | "program" | "tokens" | In
> & {
  solvers?: SolverChoice[];
};

export type Limits = Required<Omit<Values<"run", "limit">, "cpuLimitMs">> & { cpuLimitMs?: number };

/** What a run is asked to do. The journal stores it, so that a bare `--resume` can repeat it. */
export interface Request extends OptionsOf<"run" | "bench" | "tune", never> {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  cwd: string;
  /** Where the checker, the oracle and the build run, when a batch file names them. */
  checkerCwd?: string;
  oracleCwd?: string;
  buildCwd?: string;
}

export const hasRevisions = ({ against = [], commits }: Partial<Request>): boolean =>
  against.length > 0 || commits !== undefined;

export function optionsOf(commands: CommandName[], ...scopes: Scope[]): [key: string, option: Option][] {
  return Object.entries<Option>(OPTIONS).filter(
    ([, { help, scope }]) => commands.some((name) => name in help) && (scopes.length === 0 || scopes.includes(scope)),
  );
}

export function flagOf({ flag }: Option): string {
  return flag.split(" ")[0];
}

export function batchKeyOf(option: Option): string {
  return (
    option.batchKey ??
    flagOf(option)
      .replace(/^--(no-)?/, "")
      .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())
  );
}

export function defaultOf<Key extends keyof Table>(
  key: Key,
  command: Table[Key] extends { defaults: infer Defaults } ? keyof Defaults & CommandName : never,
): ValueOf<Key> {
  const { type, defaults }: Option = OPTIONS[key];
  return type.parse(`${defaults?.[command]}`) as ValueOf<Key>;
}

const WORK: Scope[] = ["work", "limit", "program", "tokens"];

export const WORK_OPTIONS = optionsOf(["run", "bench", "tune"], ...WORK);

/** What `run` and `bench` take and `tune` does not, or the other way round. Each is refused by name, with this error. */
export function refusalsOf(command: CommandName): [key: string, option: Option, error: () => SolvepoolError][] {
  const sweeps: CommandName[] = ["run", "bench"];
  const [own, others]: CommandName[][] = command === "tune" ? [["tune"], sweeps] : [sweeps, ["tune"]];
  return optionsOf(own.includes(command) ? others : [])
    .filter(([, { help }]) => !own.some((name) => name in help))
    .map(([key, option]) => {
      const takers = listed(others.filter((name) => name in option.help));
      return [
        key,
        option,
        () => new SolvepoolError(`${flagOf(option)} is for ${takers}, and does not work with ${command}`),
      ];
    });
}

export function requireNoneRefused(command: CommandName, options: object): void {
  for (const [key, , error] of refusalsOf(command))
    if ([options[key as keyof object]].flat().some((value) => value !== undefined && value !== false)) throw error();
}

export const TOKEN_OPTIONS = optionsOf(["run"], "tokens");

export const PROGRAM_OPTIONS = optionsOf(["run"], "program");

const OWN_MEASURE_OPTIONS = OWN_MEASURES.map((key): [string, Option] => [key, OPTIONS[key]]);

/** The keys of an entry in `solvers`. */
export const entryOptionsOf = (command: CommandName): [key: string, option: Option][] => [
  ...optionsOf(["run"], "solver", "program"),
  ...OWN_MEASURE_OPTIONS.filter(([, { help }]) => command in help),
];

/** What names the solver again. Each of its variants holds this, and has no room for the values of all. */
export function withoutMeasures<Choice extends OwnMeasures>({
  result: _,
  metrics: __,
  params: ___,
  ...choice
}: Choice): Choice {
  return choice as Choice;
}

export function limitsOf(options: Partial<Limits>): Limits {
  const { cpuLimitMs } = options;
  return {
    ...(cpuLimitMs !== undefined && { cpuLimitMs }),
    timeoutMs: options.timeoutMs ?? (cpuLimitMs === undefined ? defaultOf("timeoutMs", "run") : 2 * cpuLimitMs),
    memoryBytes: options.memoryBytes ?? defaultOf("memoryBytes", "run"),
    outputBytes: options.outputBytes ?? defaultOf("outputBytes", "run"),
  };
}

/** The one that solvers are ranked under. */
export const timeLimitOf = ({ cpuLimitMs, timeoutMs }: Limits): number => cpuLimitMs ?? timeoutMs;

/** The part of the options that says what is to be done. */
export function workOf({ paths, solvers, ...others }: Omit<Request, "cwd">): Omit<Request, "cwd"> {
  const work = WORK_OPTIONS.map(([key]) => [key, others[key as keyof typeof others]]);
  return { paths, solvers, ...Object.fromEntries(work) };
}

export const asChoice = (given: SolverChoice): Exclude<SolverChoice, string> =>
  typeof given === "string" ? { solver: given } : given;

/** The flags that ask `run` for the same work. */
export function replayWords(options: OptionsOf<"run">, command: CommandName = "run"): string[] {
  const wordsOf = (values: object, key: string, option: Option): string[] => {
    const value = (values as Record<string, unknown>)[key];
    return value === undefined ? [] : option.type.words(flagOf(option), value);
  };
  const solverWords = (options.solvers ?? [])
    .map(asChoice)
    .flatMap((choice) => optionsOf(["run"], "solver").flatMap((entry) => wordsOf(choice, ...entry)));
  return [...optionsOf([command], ...WORK).flatMap((entry) => wordsOf(options, ...entry)), ...solverWords];
}

function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `base`, with whatever `overrides` sets. Metrics and parameters are replaced name by name. */
export function overridden<T extends object>(base: T, overrides: Partial<T>): T {
  const before = base as Record<string, unknown>;
  const set = Object.entries(overrides)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([key, value]) => [key, isRecord(value) && isRecord(before[key]) ? { ...before[key], ...value } : value]);
  return { ...base, ...Object.fromEntries(set) };
}

/**
 * A request has one objective, whichever way it points, and its best known values go with that. It has one choice of
 * revisions too, and one setting to start from.
 */
export function overriddenRequest<T extends Partial<Request>>(base: T, overrides: Partial<T>): T {
  const objective = overrides.minimize ?? overrides.maximize;
  const isOther = objective !== undefined && objective !== (base.minimize ?? base.maximize ?? objective);
  const dropped = [
    ...(objective === undefined ? [] : ["minimize", "maximize"]),
    ...(isOther ? ["best"] : []),
    ...(overrides.start === undefined ? [] : ["start"]),
    ...(hasRevisions(overrides) ? ["against", "commits"] : []),
    ...(isOther || (overrides.best ?? base.best) !== base.best ? ["bestColumn"] : []),
  ];
  return overridden(Object.fromEntries(Object.entries(base).filter(([key]) => !dropped.includes(key))) as T, overrides);
}
