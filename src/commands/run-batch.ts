import { SolvepoolError } from "../core/errors.ts";
import { requireKnownKeys } from "../core/keys.ts";
import { batchKeyOf, optionsOf, requireValid } from "../core/options.ts";
import type { RunSummary } from "../export/types.ts";
import type { RunOptions } from "./run-options.ts";

function requireSoundSolver(given: unknown): void {
  const choice: Record<string, unknown> = typeof given === "object" ? { ...given } : { solver: given };
  const names = [choice.solver, choice.cmd].filter((name) => name !== undefined);
  if (typeof names[0] === "function")
    throw new SolvepoolError(
      "solvers: a function cannot be sent to another process; give the path of a module that exports it as its default",
    );
  requireKnownKeys("a solver", choice, [...optionsOf(["run"], "solver", "program").map(([key]) => key), "cwd"]);
  if (names.length !== 1 || [names[0], choice.label ?? "", choice.cwd ?? ""].some((text) => typeof text !== "string"))
    throw new SolvepoolError(
      "solvers: each must be a string, { solver, label? } or { cmd, label?, cwd? }, made of strings",
    );
}

/** TypeScript would have caught these, and JavaScript does not. */
function requireSound(options: RunOptions): void {
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw new SolvepoolError('runBatch takes an object, such as { paths: ["data"] }');
  const table = optionsOf(["run"]).filter(([, { scope }]) => scope !== "solver");
  const otherNames = { ...Object.fromEntries(table.map(([key, option]) => [batchKeyOf(option), key])), cmd: "solvers" };
  requireKnownKeys(
    "runBatch",
    options,
    ["paths", "solvers", "signal", "onResult", ...table.map(([key]) => key)],
    otherNames,
  );
  requireValid(
    options,
    table.filter(([, { type }]) => type.json === "strings"),
  );
  const { paths = [], solvers = [], signal, onResult } = options;
  if (signal && typeof signal.addEventListener !== "function")
    throw new SolvepoolError("signal: it must be an AbortSignal, such as a controller's signal");
  if (onResult && typeof onResult !== "function") throw new SolvepoolError("onResult: it must be a function");
  if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string"))
    throw new SolvepoolError("paths: it must be a list of strings");
  if (!Array.isArray(solvers)) throw new SolvepoolError("solvers: it must be a list");
  solvers.forEach(requireSoundSolver);
  for (const key of ["problem", "oracle", "checker", "best", "out"] as const)
    if (typeof (options[key] ?? "") !== "string")
      throw new SolvepoolError(`${key}: it must be a string; for code of your own, give the path of its file`);
}

/** What `solvepool run` does. Rejects with a SolvepoolError where the command would exit with 2. */
export async function runBatch(options: RunOptions): Promise<RunSummary> {
  requireSound(options);
  const [{ executeBatch }, { SCHEDULES }] = await Promise.all([import("./batch.ts"), import("../schedule/index.ts")]);
  return (await executeBatch(SCHEDULES.run, options)).report;
}
