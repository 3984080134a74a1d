// TypeScript would have caught these mistakes in a call, and JavaScript does not.
import { SolvepoolError } from "../core/errors.ts";
import { requireKnownKeys } from "../core/keys.ts";
import type { CommandName } from "../core/option-table.ts";
import {
  batchKeyOf,
  entryOptionsOf,
  OWN_MEASURE_OPTIONS,
  optionsOf,
  requireNoneRefused,
  requireValid,
} from "../core/options.ts";

function requireSoundSolver(given: unknown, command: CommandName): void {
  const choice: Record<string, unknown> = typeof given === "object" ? { ...given } : { solver: given };
  const names = [choice.solver, choice.cmd].filter((name) => name !== undefined);
  if (typeof names[0] === "function")
    throw new SolvepoolError(
      "solvers: a function cannot be sent to another process; give the path of a module that exports it as its default",
    );
  requireKnownKeys("a solver", choice, [...entryOptionsOf(command).map(([key]) => key), "cwd"]);
  if (names.length !== 1 || [names[0], choice.label ?? "", choice.cwd ?? ""].some((text) => typeof text !== "string"))
    throw new SolvepoolError(
      "solvers: each must be a string, { solver, label? } or { cmd, label?, cwd? }, made of strings",
    );
  requireValid(choice, OWN_MEASURE_OPTIONS);
}

/** Later checks know more of these, and say it better. */
const CHECKED_LATER = ["jobs", "cores", "timeoutMs", "cpuLimitMs", "memoryBytes", "outputBytes", "redis"];

/** `ownKeys` are those that are no flags. An option that is null is left out. */
export function soundOptions<Options>(call: string, command: CommandName, given: Options, ownKeys: string[]): Options {
  if (typeof given !== "object" || given === null || Array.isArray(given))
    throw new SolvepoolError(
      `${call} takes an object of options${ownKeys.includes("paths") ? ', such as { paths: ["data"] }' : ""}`,
    );
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  if (options.watch && command === "run")
    throw new SolvepoolError(
      "watch is for the command alone; call runBatch again with resume, and only what changed runs",
    );
  if (options.profile && command === "bench")
    throw new SolvepoolError("profile is for runBatch, since it changes the times");
  requireNoneRefused(command, options);
  const table = optionsOf([command]).filter(([, { scope }]) => scope !== "solver");
  const otherNames = Object.fromEntries(table.map(([key, option]) => [batchKeyOf(option), key]));
  if (ownKeys.includes("solvers")) otherNames.cmd = "solvers";
  requireKnownKeys(call, options, [...ownKeys, ...table.map(([key]) => key)], otherNames);
  const { paths = [], solvers = [], signal } = options;
  if (signal && typeof (signal as AbortSignal).addEventListener !== "function")
    throw new SolvepoolError("signal: it must be an AbortSignal, such as a controller's signal");
  for (const key of ["onResult", "onProgress"])
    if (options[key] && typeof options[key] !== "function") throw new SolvepoolError(`${key}: it must be a function`);
  if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string"))
    throw new SolvepoolError("paths: it must be a list of strings");
  if (!Array.isArray(solvers)) throw new SolvepoolError("solvers: it must be a list");
  for (const solver of solvers) requireSoundSolver(solver, command);
  for (const key of [
    "problem",
    "oracle",
    "checker",
    "gen",
    "best",
    "out",
    "file",
    "build",
    "commits",
    "baseline",
    "space",
  ])
    if (typeof (options[key] ?? "") !== "string")
      throw new SolvepoolError(`${key}: it must be a string; for code of your own, give the path of its file`);
  requireValid(
    options,
    table.filter(([key, { type }]) => type.json !== "boolean" && !CHECKED_LATER.includes(key)),
  );
  return options as Options;
}
