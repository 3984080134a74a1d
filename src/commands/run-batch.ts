import { SolvepoolError } from "../core/errors.ts";
import { requireKnownKeys } from "../core/keys.ts";
import { batchKeyOf, optionsOf } from "../core/options.ts";
import type { RunSummary } from "../export/types.ts";
import type { RunOptions } from "./run-options.ts";

function requireSoundSolver(choice: unknown): void {
  const named =
    typeof choice === "object" && choice !== null
      ? ((choice as { solver?: unknown }).solver ?? (choice as { cmd?: unknown }).cmd)
      : choice;
  if (typeof named === "function")
    throw new SolvepoolError(
      "solvers: a function cannot be sent to another process; give the path of a module that exports it as its default",
    );
  if (typeof choice === "object" && choice !== null)
    requireKnownKeys("a solver", choice, [...optionsOf(["run"], "solver", "program").map(([key]) => key), "cwd"]);
  if (typeof named !== "string")
    throw new SolvepoolError("solvers: each must be a name, a path, { solver } or { cmd }");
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
  const { paths = [], solvers = [] } = options;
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
