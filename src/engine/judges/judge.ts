import type { Limits } from "../../core/options.ts";
import { GIB, MIB } from "../../core/units.ts";
import type { Finding } from "../../core/verdict.ts";
import type { Recipe } from "../protocol.ts";

export type Awaitable<T> = T | Promise<T>;

export interface Instance {
  problem: string;
  /** In clean form. */
  input: Uint8Array;
  n: number | undefined;
  inBounds: boolean | undefined;
}

export interface Refusal {
  problem: string;
  refusal: Finding;
}

export const UNKNOWN_PROBLEM = "unknown";

export interface CheckContext {
  reference: Uint8Array | undefined;
  testGroup: string | undefined;
  limits: Limits;
}

export type Checker = (instance: Instance, output: Uint8Array, context: CheckContext) => Awaitable<Finding>;

/** A problem as the engine sees it, wherever its code runs. */
export interface Judge {
  /** Takes the bytes for a clean instance without validating them, which built-in solvers do as they parse. */
  presume?(bytes: Uint8Array): Instance | undefined;
  admit(bytes: Uint8Array, limits: Limits): Awaitable<Instance | Refusal>;
  /** The proof that the instance has no solution, if there is one. */
  disprove?(instance: Instance, limits: Limits): Awaitable<Finding | undefined>;
  /** Whether `disprove` is cheap enough to come before a user's solver, and not only after its failure. */
  disprovesQuickly?: boolean;
  check: Checker;
  /** Whether `check` needs no reference answer, and so can judge one. */
  hasChecker: boolean;
  /** Whether `check` may look at the reference answer. */
  needsReference?: boolean;
  /** The default solver's answer, if it gives one. */
  rightAnswer?(instance: Instance, limits: Limits): Awaitable<Uint8Array | undefined>;
  generate?(recipe: Recipe): Awaitable<Uint8Array>;
  shrink?(input: Uint8Array): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  close?(): void;
}

/** A tight limit for solvers must not fail the code that judges them. */
export function judgeLimits(limits?: Limits): Limits {
  return {
    timeoutMs: Math.max(limits?.timeoutMs ?? 0, 5000),
    memoryBytes: Math.max(limits?.memoryBytes ?? 0, 2 * GIB),
    outputBytes: Math.max(limits?.outputBytes ?? 0, 256 * MIB),
  };
}
