// Matches a run's needs with a worker's offer. A worker runs only code that it has itself, so a run names each part
// that it needs by label and fingerprint, and the worker looks for the same part among its own.

import { VERSION } from "../../core/build.generated.ts";
import { OPTIONS } from "../../core/option-table.ts";
import { flagName } from "../../core/options.ts";
import type { Chunk } from "../../engine/items.ts";
import {
  baseSolverLabel,
  type CheckerSpec,
  oracleSpec,
  type Patterns,
  type Plan,
  type ProblemSpec,
  type RegexSources,
  type SolverSpec,
} from "../../engine/protocol.ts";
import { isBuiltinId } from "../../problems/index.ts";
import type { Needs, Order } from "./messages.ts";

type Solver = Needs["solvers"][number];

/** All that a worker may run. */
export interface Offer {
  plan: Plan;
  solvers: SolverSpec[];
  /** Set when the worker has a `--space`. Makes the variant with these values, or undefined if they lie outside it. */
  variantOf?(solver: string, values: Record<string, string>): Promise<SolverSpec | undefined>;
}

function describeSolver(solver: SolverSpec): Solver {
  const { label, fingerprint, variantOf, params, patterns } = solver;
  const settings = solver.kind === "program" ? solver.settings : undefined;
  return { label, fingerprint, builtin: solver.kind === "builtin", settings, variantOf, params, patterns };
}

function describeJudge({ protocol, fingerprint, privateDir, ignoresReference }: CheckerSpec): Needs["checker"] {
  return { label: protocol, fingerprint, privateDir, ignoresReference };
}

export function describePlan(plan: Plan, solvers: SolverSpec[]): Needs {
  const { problem, checker, interactor, patterns, decompress, tokens, scoring, needed } = plan;
  const oracle = oracleSpec(plan);
  return {
    version: VERSION,
    problem: { kind: problem.kind, id: problem.id, fingerprint: problem.fingerprint },
    checker: checker && describeJudge(checker),
    interactor: interactor && describeJudge(interactor),
    solvers: solvers.map(describeSolver),
    oracle: oracle && describeSolver(oracle),
    tokens,
    scoring,
    patterns,
    decompress,
    needed,
  };
}

/** Describes an offer for the worker's announcement. */
export function describeOffer({ plan, solvers, variantOf }: Offer): Needs {
  const offers = describePlan(plan, solvers);
  if (!variantOf) return offers;
  return { ...offers, solvers: offers.solvers.map((solver) => (solver.params ? { ...solver, isOpen: true } : solver)) };
}

/** Extends an offer with the variants that an order asks for, as far as they lie in the worker's space. */
export async function extendOffer(offer: Offer, { solvers }: Needs): Promise<Offer> {
  const made = solvers.map(async ({ label, variantOf, params = {} }) => {
    const variant = variantOf === undefined ? undefined : await offer.variantOf?.(variantOf, params);
    return variant ? [{ ...variant, label }] : [];
  });
  return { plan: offer.plan, solvers: [...offer.solvers, ...(await Promise.all(made)).flat()] };
}

/** The solvers and the oracle. A worker offers a problem's solvers without naming them, and each can be an oracle. */
function solversAndOracle({ solvers, oracle }: Needs): Solver[] {
  return oracle ? [...solvers, oracle] : solvers;
}

/** A built-in solver's fingerprint includes its name, so it matches under any label. */
function solverKey({ builtin, fingerprint, label }: Solver): string {
  return JSON.stringify(builtin ? [fingerprint] : [fingerprint, label]);
}

/**
 * Whether `offer` is the needed solver, with the needed values and perhaps more. A worker gives its `--param` to all
 * its modules, while a run may give each module only some of the values.
 */
const coversValues = (offer: Solver | SolverSpec, need: Solver): boolean =>
  offer.fingerprint === need.fingerprint &&
  baseSolverLabel(offer) === baseSolverLabel(need) &&
  Object.entries(need.params ?? {}).every(([name, value]) => offer.params?.[name] === value);

/** Whether every worker has this problem: a built-in one, or the plain generic one. */
function needsNoCode({ kind, id, fingerprint }: Needs["problem"]): boolean {
  return kind === "builtin"
    ? id === undefined || isBuiltinId(id)
    : kind === "generic" && id === "generic" && fingerprint === id;
}

const otherVersion = (what: string): string => `has another version of ${what}, with different source code`;

/** A file name is a path, so the worker must have been started with it. A run may set a program's other settings. */
function fileNameMismatch(offers: Solver[], needs: Solver[]): string | undefined {
  for (const key of ["inputFile", "outputFile"] as const) {
    const offeredNames = [...new Set(offers.map(({ settings }) => settings?.[key]))];
    const unknown = needs.map(({ settings }) => settings?.[key]).find((name) => name && !offeredNames.includes(name));
    if (unknown) return `was not started with ${flagName(OPTIONS[key])} ${unknown}`;
  }
  return undefined;
}

/** A regular expression is a kind of code, so the worker must have been started with it. */
function patternMismatch(offers: Patterns = {}, needs: Patterns = {}): string | undefined {
  const lacking = (offered: RegexSources = [], needed: RegexSources = []): string | undefined =>
    [needed].flat().find((source) => ![offered].flat().includes(source));
  for (const key of ["result", "size"] as const) {
    const source = lacking(offers[key], needs[key]);
    if (source !== undefined) return `was not started with ${flagName(OPTIONS[key])} '${source}'`;
  }
  const offeredMetrics = new Map(Object.entries(offers.metrics ?? {}));
  for (const [name, sources] of Object.entries(needs.metrics ?? {})) {
    const source = lacking(offeredMetrics.get(name), sources);
    if (source !== undefined) return `was not started with --metric ${name}${source && `='${source}'`}`;
  }
  return undefined;
}

/** Returns why a worker cannot serve a run, in words that follow the worker's name, or undefined if it can. */
export function findMismatch(offers: Needs, needs: Needs): string | undefined {
  const { problem } = needs;
  if (offers.version !== needs.version)
    return `runs solvepool ${offers.version}, and the run has version ${needs.version}`;
  if (
    problem.kind === "builtin" &&
    !offers.solvers.some(({ fingerprint }) => fingerprint.startsWith(`${problem.fingerprint}:`))
  ) {
    return otherVersion("the built-in problems");
  }
  if (!needsNoCode(problem)) {
    if (offers.problem.kind !== problem.kind || offers.problem.id !== problem.id)
      return `was not started with the problem ${problem.id}`;
    if (offers.problem.fingerprint !== problem.fingerprint) return otherVersion(`the problem ${problem.id}`);
  }
  for (const role of ["checker", "interactor"] as const) {
    const judge = needs[role];
    if (judge && offers[role]?.label !== judge.label) return `was not started with the run's ${judge.label} ${role}`;
    if (judge && offers[role]?.fingerprint !== judge.fingerprint) return otherVersion(`the ${role}`);
  }
  const { oracle } = needs;
  if (oracle && !solversAndOracle(offers).some(({ fingerprint }) => fingerprint === oracle.fingerprint))
    return offers.oracle?.label === oracle.label
      ? otherVersion("the oracle")
      : `was not started with the run's --oracle`;
  const offered = new Set(offers.solvers.map(solverKey));
  const open = offers.solvers.filter(({ isOpen }) => isOpen);
  const missing = needs.solvers.find(
    (need) =>
      !offered.has(solverKey(need)) &&
      !open.some((offer) => offer.variantOf === need.variantOf) &&
      !offers.solvers.some((offer) => coversValues(offer, need)),
  );
  if (!missing) {
    const patterns = [needs, ...needs.solvers].map((need) => patternMismatch(offers.patterns, need.patterns));
    return fileNameMismatch(solversAndOracle(offers), solversAndOracle(needs)) ?? patterns.find(Boolean);
  }
  const namesake = offers.solvers.some(({ label }) => label === missing.label);
  if (namesake) return otherVersion(`the solver ${missing.label}`);
  const hasSolver =
    missing.params && offers.solvers.some(({ label, variantOf = label }) => variantOf === missing.variantOf);
  return `was not started with the solver ${missing.label}${hasSolver ? ": its --param or --space lacks those values" : ""}`;
}

function resolveProblem(offered: ProblemSpec, needed: Needs["problem"]): ProblemSpec {
  const { kind, id, fingerprint } = needed;
  if (!needsNoCode(needed)) return offered;
  if (kind === "generic") return { kind, id: "generic", fingerprint };
  return { kind: "builtin", id: id !== undefined && isBuiltinId(id) ? id : undefined, fingerprint };
}

const resolveJudge = (offered: CheckerSpec | undefined, needed: Needs["checker"]): CheckerSpec | undefined =>
  needed && offered && { ...offered, privateDir: needed.privateDir, ignoresReference: needed.ignoresReference };

/** Builds an order's plan and variants from the worker's own parts. The order must have no mismatch. */
export function resolveParts(
  { plan, solvers }: Offer,
  { needs, limits, variants }: Order,
): Pick<Chunk, "plan" | "variants"> {
  const offers = new Map(solvers.map((solver) => [solverKey(describeSolver(solver)), solver]));
  const withRunSettings = (solver: SolverSpec, { settings, patterns }: Solver): SolverSpec =>
    solver.kind === "program" ? { ...solver, patterns, settings } : { ...solver, patterns };
  const findOffer = (need: Solver): SolverSpec =>
    offers.get(solverKey(need)) ?? {
      ...(solvers.find((solver) => coversValues(solver, need)) as SolverSpec),
      params: need.params,
    };
  const oracle = [oracleSpec(plan), ...solvers].find((solver) => solver?.fingerprint === needs.oracle?.fingerprint);
  return {
    plan: {
      ...plan,
      limits,
      oracle: oracle && needs.oracle && { ...withRunSettings(oracle, needs.oracle), params: undefined },
      tokens: needs.tokens,
      scoring: needs.scoring,
      patterns: needs.patterns,
      decompress: needs.decompress,
      needed: needs.needed,
      problem: resolveProblem(plan.problem, needs.problem),
      checker: resolveJudge(plan.checker, needs.checker),
      interactor: resolveJudge(plan.interactor, needs.interactor),
    },
    variants: new Map(needs.solvers.map((need, at) => [variants[at], withRunSettings(findOffer(need), need)])),
  };
}
