// The registry of built-in problems. The rest of solvepool reaches them only through this file.
import { SolvepoolError } from "../core/errors.ts";
import type { Problem } from "../core/problem.ts";
import { formatThousands, listed, quoted } from "../core/words.ts";
import { painter } from "./painter/index.ts";
import { LARGEST_FLOOR } from "./painter/parse.ts";
import type { BuiltinId } from "./recognise.ts";
import { rooks } from "./rooks/index.ts";
import { LARGEST_BOARD } from "./rooks/parse.ts";
import { tournament } from "./tournament/index.ts";
import { LARGEST_TABLE } from "./tournament/parse.ts";

export { drawInstance, NOT_CLEAN } from "./clean-grid.ts";
export { missingKernelsWarning as lackOfKernels } from "./kernels.ts";
export { type BuiltinId, guessProblem, recogniseProblem, startsLikeBuiltin, tryRecognise } from "./recognise.ts";

export const BUILTINS: Record<BuiltinId, Problem> = { tournament, rooks, painter };

export const BUILTIN_IDS = Object.keys(BUILTINS) as BuiltinId[];

/** Whether a valid instance of the problem can lack a solution. Every valid board of rooks can be completed. */
export const mayBeInfeasible = (id: string): boolean => id !== "rooks";

export const LARGEST_N: Record<BuiltinId, number> = {
  tournament: LARGEST_TABLE,
  rooks: LARGEST_BOARD,
  painter: LARGEST_FLOOR,
};

export function isBuiltinId(id: string): id is BuiltinId {
  return Object.hasOwn(BUILTINS, id);
}

export function builtinProblem(id: string): Problem {
  if (isBuiltinId(id)) return BUILTINS[id];
  throw new SolvepoolError(`there is no problem ${quoted(id)}; the built-in ones are ${listed(BUILTIN_IDS)}`);
}

/** Throws if a generator cannot take this n. `id` need not be that of a built-in problem. */
export function requireSize(id: string, n: number): void {
  const builtin = isBuiltinId(id);
  if (Number.isSafeInteger(n) && (builtin ? n >= 1 && n <= LARGEST_N[id] : n >= 0)) return;
  const bounds = builtin ? ` from 1 to ${formatThousands(LARGEST_N[id])} for ${id}` : "";
  throw new SolvepoolError(`n must be a whole number${bounds}, not ${n}`);
}
