// A worker runs only what it has itself. A run names what it needs by label and fingerprint.

import { VERSION } from "../../core/build.generated.ts";
import { OPTIONS } from "../../core/option-table.ts";
import { flagOf } from "../../core/options.ts";
import type { Chunk } from "../../engine/items.ts";
import {
  oracleOf,
  type Patterns,
  type Plan,
  type ProblemSpec,
  type SolverSpec,
  type Sources,
  solverOf,
} from "../../engine/protocol.ts";
import { isBuiltinId } from "../../problems/index.ts";
import type { Needs, Order } from "./messages.ts";

type Solver = Needs["solvers"][number];

/** All that a worker may run. */
export interface Offer {
  plan: Plan;
  solvers: SolverSpec[];
  /** Where it has a space of settings: one of those, and undefined for any other. */
  variantOf?(solver: string, values: Record<string, string>): Promise<SolverSpec | undefined>;
}

function describeSolver(solver: SolverSpec): Solver {
  const { label, fingerprint, variantOf, params, patterns } = solver;
  const settings = solver.kind === "program" ? solver.settings : undefined;
  return { label, fingerprint, builtin: solver.kind === "builtin", settings, variantOf, params, patterns };
}

export function describePlan(plan: Plan, solvers: SolverSpec[]): Needs {
  const { problem, checker, patterns, decompress, tokens, scoring, needed } = plan;
  const oracle = oracleOf(plan);
  return {
    version: VERSION,
    problem: { kind: problem.kind, id: problem.id, fingerprint: problem.fingerprint },
    checker: checker && {
      label: checker.protocol,
      fingerprint: checker.fingerprint,
      privateDir: checker.privateDir,
      ignoresReference: checker.ignoresReference,
    },
    solvers: solvers.map(describeSolver),
    oracle: oracle && describeSolver(oracle),
    ...{ tokens, scoring, patterns, decompress, needed },
  };
}

/** What a worker announces. */
export function describeOffer({ plan, solvers, variantOf }: Offer): Needs {
  const offers = describePlan(plan, solvers);
  if (!variantOf) return offers;
  return { ...offers, solvers: offers.solvers.map((own) => (own.params ? { ...own, isOpen: true } : own)) };
}

/** With the variants that an order asks for, as far as they lie in the worker's own space. */
export async function offerFor(offer: Offer, { solvers }: Needs): Promise<Offer> {
  const made = solvers.map(async ({ label, variantOf, params = {} }) => {
    const own = variantOf === undefined ? undefined : await offer.variantOf?.(variantOf, params);
    return own ? [{ ...own, label }] : [];
  });
  return { plan: offer.plan, solvers: [...offer.solvers, ...(await Promise.all(made)).flat()] };
}

/** A problem's own solvers are offered without being named, and can be oracles too. */
function allOf({ solvers, oracle }: Needs): Solver[] {
  return oracle ? [...solvers, oracle] : solvers;
}

/** A built-in's fingerprint holds its name, so a run may label it as it likes. */
function keyOf({ builtin, fingerprint, label }: Solver): string {
  return JSON.stringify(builtin ? [fingerprint] : [fingerprint, label]);
}

/** A worker's `--param` goes to all its modules, of which a run may give each only some. */
const hasMoreValues = (own: Solver | SolverSpec, need: Solver): boolean =>
  own.fingerprint === need.fingerprint &&
  solverOf(own) === solverOf(need) &&
  Object.entries(need.params ?? {}).every(([name, value]) => own.params?.[name] === value);

function needsNoCode({ kind, id, fingerprint }: Needs["problem"]): boolean {
  return kind === "builtin"
    ? id === undefined || isBuiltinId(id)
    : kind === "generic" && id === "generic" && fingerprint === id;
}

const differs = (what: string): string => `has another version of ${what}: the fingerprints of their source differ`;

/** A file's name is a path, so it must be the worker's own. The other flags of a program are the run's to give. */
function unknownFileName(offers: Solver[], needs: Solver[]): string | undefined {
  for (const key of ["inputFile", "outputFile"] as const) {
    const own = [...new Set(offers.map(({ settings }) => settings?.[key]))];
    const unknown = needs.map(({ settings }) => settings?.[key]).find((name) => name && !own.includes(name));
    if (unknown) return `was not started with ${flagOf(OPTIONS[key])} ${unknown}`;
  }
  return undefined;
}

/** A regular expression is code of a kind, so it too must be the worker's own. */
function unknownPattern(offers: Patterns = {}, needs: Patterns = {}): string | undefined {
  const lacking = (own: Sources = [], needed: Sources = []): string | undefined =>
    [needed].flat().find((source) => ![own].flat().includes(source));
  for (const key of ["result", "size"] as const) {
    const source = lacking(offers[key], needs[key]);
    if (source !== undefined) return `was not started with ${flagOf(OPTIONS[key])} '${source}'`;
  }
  const own = new Map(Object.entries(offers.metrics ?? {}));
  for (const [name, sources] of Object.entries(needs.metrics ?? {})) {
    const source = lacking(own.get(name), sources);
    if (source !== undefined) return `was not started with --metric ${name}${source && `='${source}'`}`;
  }
  return undefined;
}

/** Why a worker cannot serve a run, as words that follow the worker's name. */
export function mismatchOf(offers: Needs, needs: Needs): string | undefined {
  const { problem, checker } = needs;
  if (offers.version !== needs.version)
    return `runs solvepool ${offers.version}, and the run has version ${needs.version}`;
  if (
    problem.kind === "builtin" &&
    !offers.solvers.some(({ fingerprint }) => fingerprint.startsWith(`${problem.fingerprint}:`))
  ) {
    return differs("the built-in problems");
  }
  if (!needsNoCode(problem)) {
    if (offers.problem.kind !== problem.kind || offers.problem.id !== problem.id)
      return `was not started with the problem ${problem.id}`;
    if (offers.problem.fingerprint !== problem.fingerprint) return differs(`the problem ${problem.id}`);
  }
  if (checker && offers.checker?.label !== checker.label)
    return `was not started with the run's ${checker.label} checker`;
  if (checker && offers.checker?.fingerprint !== checker.fingerprint) return differs("the checker");
  const { oracle } = needs;
  if (oracle && !allOf(offers).some(({ fingerprint }) => fingerprint === oracle.fingerprint))
    return offers.oracle?.label === oracle.label ? differs("the oracle") : `was not started with the run's --oracle`;
  const offered = new Set(offers.solvers.map(keyOf));
  const open = offers.solvers.filter(({ isOpen }) => isOpen);
  const missing = needs.solvers.find(
    (need) =>
      !offered.has(keyOf(need)) &&
      !open.some((own) => own.variantOf === need.variantOf) &&
      !offers.solvers.some((own) => hasMoreValues(own, need)),
  );
  if (!missing) {
    const patterns = [needs, ...needs.solvers].map((own) => unknownPattern(offers.patterns, own.patterns));
    return unknownFileName(allOf(offers), allOf(needs)) ?? patterns.find(Boolean);
  }
  const namesake = offers.solvers.some(({ label }) => label === missing.label);
  if (namesake) return differs(`the solver ${missing.label}`);
  const hasSolver =
    missing.params && offers.solvers.some(({ label, variantOf = label }) => variantOf === missing.variantOf);
  return `was not started with the solver ${missing.label}${hasSolver ? ": its --param or --space lacks those values" : ""}`;
}

function problemFor(own: ProblemSpec, needed: Needs["problem"]): ProblemSpec {
  const { kind, id, fingerprint } = needed;
  if (!needsNoCode(needed)) return own;
  if (kind === "generic") return { kind, id: "generic", fingerprint };
  return { kind: "builtin", id: id !== undefined && isBuiltinId(id) ? id : undefined, fingerprint };
}

/** For an order that has no mismatch: its plan and its variants, made of the worker's own parts. */
export function partsFor(
  { plan, solvers }: Offer,
  { needs, limits, variants }: Order,
): Pick<Chunk, "plan" | "variants"> {
  const offers = new Map(solvers.map((own) => [keyOf(describeSolver(own)), own]));
  const asNeeded = (own: SolverSpec, { settings, patterns }: Solver): SolverSpec =>
    own.kind === "program" ? { ...own, patterns, settings } : { ...own, patterns };
  const offerOf = (need: Solver): SolverSpec =>
    offers.get(keyOf(need)) ?? {
      ...(solvers.find((own) => hasMoreValues(own, need)) as SolverSpec),
      params: need.params,
    };
  const oracle = [oracleOf(plan), ...solvers].find((own) => own?.fingerprint === needs.oracle?.fingerprint);
  return {
    plan: {
      ...plan,
      limits,
      oracle: oracle && needs.oracle && { ...asNeeded(oracle, needs.oracle), params: undefined },
      tokens: needs.tokens,
      scoring: needs.scoring,
      patterns: needs.patterns,
      decompress: needs.decompress,
      needed: needs.needed,
      problem: problemFor(plan.problem, needs.problem),
      checker: needs.checker &&
        plan.checker && {
          ...plan.checker,
          privateDir: needs.checker.privateDir,
          ignoresReference: needs.checker.ignoresReference,
        },
    },
    variants: new Map(needs.solvers.map((need, at) => [variants[at], asNeeded(offerOf(need), need)])),
  };
}
