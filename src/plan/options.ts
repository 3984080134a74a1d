import { SolvepoolError } from "../core/errors.ts";
import { GIB, MIB } from "../core/units.ts";
import type { Limits } from "../engine/protocol.ts";

/** A string is what `--solver` takes. `cwd` is where a command runs. */
export type SolverChoice = string | { solver: string; label?: string } | { cmd: string; label?: string; cwd?: string };

/** What is to be solved by what. Each is the flag of the same name. */
export interface PlanOptions {
  problem?: string;
  solvers?: SolverChoice[];
  checker?: string;
  timeoutMs?: number;
  memoryBytes?: number;
  outputBytes?: number;
}

export interface BatchOptions extends PlanOptions {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  include?: string[];
  exclude?: string[];
  /** Whether to keep the answer files. Default: true. */
  answers?: boolean;
}

export interface BenchSettings {
  repeat?: number;
  baseline?: string;
  timeMs?: number;
  seed?: number;
}

export interface Request extends BatchOptions, BenchSettings {
  cwd: string;
  /** Where the checker runs, when a batch file names it. */
  checkerCwd?: string;
}

export const DEFAULT_LIMITS: Limits = { timeoutMs: 10_000, memoryBytes: 2 * GIB, outputBytes: 256 * MIB };

export function limitsOf(options: PlanOptions): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of ["timeoutMs", "memoryBytes", "outputBytes"] as const) {
    limits[name] = options[name] ?? limits[name];
    if (!(limits[name] > 0 && Number.isFinite(limits[name]))) {
      throw new SolvepoolError(`${name} must be a positive number, not ${limits[name]}`);
    }
  }
  return limits;
}

/** `base`, with whatever `overrides` sets. */
export function overridden<T extends object>(base: T, overrides: Partial<T>): T {
  const set = Object.entries(overrides).filter(
    ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  );
  return { ...base, ...Object.fromEntries(set) };
}
