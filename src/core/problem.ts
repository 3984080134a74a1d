// `defineProblem`: checks a user's definition of a problem, and wraps it as a `Problem`, whose functions take bytes.
import { inspect, types } from "node:util";
import { toBytes, toText } from "./bytes.ts";
import { requireKnownKeys } from "./did-you-mean.ts";
import { SolvepoolError } from "./errors.ts";
import { guessInstanceSize } from "./instance-size.ts";
import type { Random } from "./random.ts";
import { ACCEPTED, type Direction, type Judgement, type Metrics, withScore, wrongAnswer } from "./verdict.ts";
import { shortened } from "./words.ts";

/** What a solver gets as its second argument, under `--param` or `--seeds`. The values are text, as they were given. */
export interface Variant {
  params: Record<string, string>;
  seed?: number;
}

type Answer = string | { answer: string; metrics?: Record<string, number> };

/** The default export of a module that solves instances. */
export type ModuleSolver = (input: string, variant: Variant) => Answer | Promise<Answer>;

/** Every member is optional, and every function is synchronous. `Data` is the type of instances and answers. */
export interface ProblemDefinition<Data extends string | Uint8Array = string> {
  /** The name in reports. Default: the module's file name. */
  id?: string;
  /** Without a checker, answers are compared with the reference answers, token by token. */
  check?(
    input: Data,
    output: Data,
    reference?: Data,
  ): boolean | { verdict: "AC" | "WA"; detail?: string; score?: number };
  /** Whether a lower or a higher score is better. */
  objective?: "min" | "max";
  /** Throws on a malformed instance. May return a cleaned one, which solvers then receive. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a validator that only throws has no return statement
  validate?(input: Data): Data | void;
  /** An instance's n. Default: from a DIMACS or TSPLIB header, or the first integer outside a comment. */
  size?(input: Data): number;
  /** Whether a valid instance is inside the contest's bounds. */
  inBounds?(input: Data): boolean;
  /** The first solver is the default. A solver throws `InfeasibleInstanceError` when there is no solution. */
  solvers?: Record<
    string,
    (input: Data, variant: Variant) => Data | { answer: Data; metrics?: Record<string, number> }
  >;
  /** Generators of valid, solvable instances. The first is the default. */
  families?: Record<string, (n: number, random: Random) => string | Uint8Array>;
  /** The sizes that `stress` tries. Default: 1 to 100. */
  sizes?: { min: number; max: number };
  /** Yields smaller versions of an instance, starting with those that remove the most. */
  shrink?(input: Data): Iterable<string | Uint8Array>;
}

/** The answer may be a view of reused memory, valid until the solver's next call. */
export type Solver = (input: Uint8Array, variant?: Variant) => Uint8Array;

export type Family = (n: number, random: Random) => Uint8Array;

/** What `defineProblem` returns. Its members are internal, but a module may get them from another release. */
export interface Problem {
  readonly kind: "solvepool problem";
  readonly id: string;
  readonly check?: (input: Uint8Array, output: Uint8Array, reference?: Uint8Array) => Judgement;
  /** Whether judging may involve the reference answer. */
  readonly needsReference: boolean;
  readonly objective?: Direction;
  readonly clean: (input: Uint8Array) => Uint8Array;
  readonly size: (input: Uint8Array) => number | undefined;
  readonly inBounds?: (input: Uint8Array) => boolean;
  readonly solvers: ReadonlyMap<string, Solver>;
  readonly families: ReadonlyMap<string, Family>;
  readonly sizes: { min: number; max: number };
  readonly shrink?: (input: Uint8Array) => Iterable<Uint8Array>;
}

/** A problem's default solver or family is its first. */
export function defaultChoice<T>(choices: ReadonlyMap<string, T>): T | undefined {
  return choices.values().next().value;
}

function returnedBytes(value: unknown, author: string): Uint8Array {
  if (typeof value === "string" || types.isUint8Array(value)) return toBytes(value);
  throw new SolvepoolError(`the ${author} returned ${shortened(inspect(value), 60)}, not a string or a Uint8Array`);
}

/** Converts what a user's solver returned to bytes, and attaches any metrics that came with the answer. */
export function answerBytes(answer: unknown): Uint8Array | Promise<Uint8Array> {
  if (answer instanceof Uint8Array) return answer;
  const pending = typeof (answer as PromiseLike<unknown> | null)?.then === "function";
  if (pending) return Promise.resolve(answer).then(answerBytes);
  if (typeof answer !== "object" || answer === null || !("answer" in answer)) return returnedBytes(answer, "solver");
  const { metrics } = answer as { metrics?: object };
  const numbers = Object.entries(metrics ?? {}).filter(([, value]) => value !== undefined && value !== null);
  const [invalid] = numbers.filter(([, value]) => !Number.isFinite(value));
  if (invalid)
    throw new SolvepoolError(
      `the solver's metric ${invalid[0]} is ${shortened(inspect(invalid[1]), 60)}, not a finite number`,
    );
  return Object.assign(returnedBytes(answer.answer, "solver").subarray(), { [METRICS]: Object.fromEntries(numbers) });
}

/**
 * The key under which an answer carries its metrics, since only the answer passes through a `Problem`. The symbol is
 * global, because another copy of solvepool may have made the problem.
 */
const METRICS = Symbol.for("solvepool metrics");

export function attachedMetrics(answer: Uint8Array): Metrics | undefined {
  return (answer as { [METRICS]?: Metrics })[METRICS];
}

const PLAIN_PARAMETERS = /^(?:[\w$\s]*\([\w$\s,]*\)|[\w$\s]+=>)/;

/** `length` misses a parameter with a default, a rest parameter and `arguments`, so the source is read too. */
function mayTakeThirdArgument(check: (...operands: never[]) => unknown): boolean {
  const source = Function.prototype.toString.call(check);
  return check.length > 2 || !PLAIN_PARAMETERS.test(source) || /\barguments\b|\[native code]/.test(source);
}

function toJudgement(outcome: unknown): Judgement {
  if (typeof outcome === "boolean") return outcome ? ACCEPTED : wrongAnswer("the checker rejected the answer");
  const judgement = outcome as (Judgement & { score?: number | null }) | undefined;
  if (judgement?.verdict !== "AC" && judgement?.verdict !== "WA") {
    throw new SolvepoolError('check must return true, false or { verdict: "AC" | "WA", detail }');
  }
  const score = judgement.score ?? undefined;
  if (score !== undefined && !Number.isFinite(score)) {
    throw new SolvepoolError(`check returned the score ${shortened(inspect(score), 60)}, not a finite number`);
  }
  return withScore(
    typeof judgement.detail === "string" ? judgement : { verdict: judgement.verdict, detail: "" },
    score,
  );
}

function mapEntries<From, To>(record: Record<string, From> | undefined, convert: (value: From) => To): Map<string, To> {
  return new Map(Object.entries(record ?? {}).map(([name, value]) => [name, convert(value)]));
}

function* allAsBytes(instances: Iterable<string | Uint8Array>): Generator<Uint8Array> {
  for (const instance of instances) yield returnedBytes(instance, "shrinker");
}

const MEMBERS = [
  "id",
  "data",
  "check",
  "objective",
  "validate",
  "size",
  "inBounds",
  "solvers",
  "families",
  "sizes",
  "shrink",
];

function requireValidDefinition(definition: Record<string, unknown> & { sizes?: object }): void {
  if (typeof definition !== "object" || definition === null)
    throw new SolvepoolError("defineProblem takes an object, such as { check }");
  requireKnownKeys("defineProblem", definition, MEMBERS, { name: "id", validator: "validate", generators: "families" });
  requireKnownKeys("sizes", definition.sizes ?? {}, ["min", "max"]);
  const invalid = ["check", "validate", "size", "inBounds", "shrink"].find(
    (key) => definition[key] && typeof definition[key] !== "function",
  );
  if (invalid) throw new SolvepoolError(`defineProblem: ${invalid} must be a function`);
}

export function defineProblem(definition: ProblemDefinition<string> & { data?: "text" }): Problem;
export function defineProblem(definition: ProblemDefinition<Uint8Array> & { data: "bytes" }): Problem;
export function defineProblem<Data extends string | Uint8Array>(
  definition: ProblemDefinition<Data> & { data?: "text" | "bytes" },
): Problem {
  requireValidDefinition(definition as Record<string, unknown>);
  const { check, validate, size, inBounds, shrink, objective } = definition;
  if (objective !== undefined && objective !== "min" && objective !== "max") {
    throw new SolvepoolError(`the objective must be "min" or "max", not ${shortened(inspect(objective), 60)}`);
  }
  const takesBytes = definition.data === "bytes";
  const read = (bytes: Uint8Array): Data => (takesBytes ? bytes : toText(bytes)) as Data;
  return {
    kind: "solvepool problem",
    id: definition.id ?? "",
    check:
      check &&
      ((input, output, reference) => toJudgement(check(read(input), read(output), reference && read(reference)))),
    needsReference: check === undefined || mayTakeThirdArgument(check),
    objective,
    clean: (input) => {
      const cleaned: unknown = validate?.(read(input));
      if (cleaned === false) throw new SolvepoolError("the problem's validator rejected the instance");
      return typeof cleaned === "string" || cleaned instanceof Uint8Array ? toBytes(cleaned) : input;
    },
    size: size ? (input) => size(read(input)) : guessInstanceSize,
    inBounds: inBounds && ((input) => inBounds(read(input))),
    solvers: mapEntries(
      definition.solvers,
      (solve) => (input, variant) => answerBytes(solve(read(input), variant as Variant)) as Uint8Array,
    ),
    families: mapEntries(definition.families, (family) => (n, random) => returnedBytes(family(n, random), "generator")),
    sizes: definition.sizes ?? { min: 1, max: 100 },
    shrink: shrink && ((input) => allAsBytes(shrink(read(input)))),
  };
}
