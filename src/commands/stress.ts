// `stress` from request to saved counterexample.

import { defaultJobs, openPool } from "../backends/open.ts";
import { toText } from "../core/bytes.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { defaultOf, type OptionsOf } from "../core/options.ts";
import { unlessAborted } from "../core/promises.ts";
import { counted, listed } from "../core/words.ts";
import { closeProblem, openProblem } from "../engine/open.ts";
import type { Generator, ProblemParts } from "../engine/parts.ts";
import { oracleOf, type Plan, takesProblem } from "../engine/protocol.ts";
import type { ChosenProblem } from "../plan/chosen-problem.ts";
import { isSolverFile } from "../plan/languages.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { BUILTIN_IDS, recogniseProblem } from "../problems/index.ts";
import { failureHints } from "../report/warnings.ts";
import { chooseFamilies, generatorOf } from "../run/generate.ts";
import { type Counterexample, counterexampleOf, referenceFor, referenceWarnings } from "../stress/counterexample.ts";
import { requireRoomForFailure, saveFailure } from "../stress/failure-folder.ts";
import { checkGenerator, takesSize } from "../stress/generator-check.ts";
import type { Tally } from "../stress/hunt.ts";
import type { Space } from "../stress/recipes.ts";
import { type Catch, Stress } from "../stress/stress.ts";
import { detailsOf, nameOf, type Operand, requestFor } from "./one-instance.ts";

type Start = Operand & { name: string };

export interface StressOptions extends OptionsOf<"stress"> {
  /** An instance to start from, in place of the hunt. */
  start?: Start;
  signal: AbortSignal;
  onStatus(status: string): void;
  onPlanned(): void;
}

export interface StressReport {
  seed: number;
  tried: { problem: string; instances: number; sizes: Record<number, number> }[];
  failure: Counterexample | null;
  warnings: string[];
}

const SIZES_FOR_A_PROGRAM = { min: 1, max: 100 };

const GENERATOR_EXAMPLE = "--gen 'gen.py {seed}' --oracle brute.cpp";

/** The problems to hunt in, one after the other. */
function targetsOf({ plan, problem }: Planned, start: StressOptions["start"]): ChosenProblem[] {
  const { spec } = problem;
  if (spec.kind !== "builtin" || spec.id) return [problem];
  if (start) return [{ spec: { ...spec, id: tryTo(`use ${start.name}`, () => recogniseProblem(start.bytes)) } }];
  const ids = BUILTIN_IDS.filter((id) =>
    plan.solvers.some((solver) => solver.kind === "builtin" && solver.problem === id),
  );
  if (plan.solvers.every(({ kind }) => kind === "builtin")) return ids.map((id) => ({ spec: { ...spec, id } }));
  throw new SolvepoolError(
    `say with --problem what your solver is for: ${listed([...BUILTIN_IDS, "a module"], "or")}; for any other, give ${GENERATOR_EXAMPLE}`,
  );
}

async function searchFile(
  stress: Stress,
  target: ChosenProblem,
  start: Start,
  options: StressOptions,
  report: StressReport,
): Promise<Catch | undefined> {
  const outcome = await stress.fromInstance(start.bytes, { ...detailsOf(start.path, target), name: nameOf(start) });
  if (!Array.isArray(outcome)) return outcome;
  const unusable = outcome.find(({ verdict }) => verdict === "INVALID" || verdict === "INFEASIBLE");
  if (unusable)
    throw new SolvepoolError(
      `${start.name} is ${unusable.verdict}, so no solver is to blame: ${unusable.extras?.detail}`,
    );
  if (outcome.length === 0 && !options.signal.aborted)
    throw new SolvepoolError(`${start.name} is no instance of the solver's problem`);
  if (outcome.some(({ verdict }) => verdict === "UNCHECKED")) {
    throw new SolvepoolError(
      `${start.name} has neither a checker nor a reference answer, and the solver does not crash on it; see --oracle`,
    );
  }
  report.tried.push({ problem: `${target.spec.id}`, instances: 1, sizes: { [outcome[0]?.n ?? 0]: 1 } });
  return undefined;
}

function spaceOf(target: ChosenProblem, { generator }: Plan, { maxN, families }: StressOptions, seed: number): Space {
  const own = target.spec.kind === "builtin" ? generatorOf(target).sizes : target.outline?.sizes;
  const { min, max } = generator ? (own ?? SIZES_FOR_A_PROGRAM) : generatorOf(target).sizes;
  if ((maxN ?? max) < min) throw new SolvepoolError(`--max-n must be at least ${min} for ${target.spec.id}`);
  if (generator && !takesSize(generator)) return { families: [], sizes: { min: 0, max: 0 }, seed };
  if (generator) return { families: [], sizes: { min, max: maxN ?? max }, seed };
  return {
    families: chooseFamilies(target, families ?? ["all"]),
    sizes: { min, max: Math.min(maxN ?? max, max) },
    seed,
  };
}

async function searchGenerated(
  stress: Stress,
  target: ChosenProblem,
  plan: Plan,
  parts: ProblemParts,
  options: StressOptions,
  report: StressReport,
): Promise<Catch | undefined> {
  const { signal } = options;
  const problem = `${target.spec.id}`;
  const space = spaceOf(target, plan, options, report.seed);
  const { max } = space.sizes;
  const checking = plan.generator && checkGenerator(plan.generator, parts.generator as Generator, space);
  report.warnings.push(...((checking && (await unlessAborted(checking, signal))) ?? []));
  const tally: Tally = { instances: 0, sizes: new Map(), unusable: 0, unchecked: 0 };
  const caught = await stress.fromGenerated(space, tally);
  report.tried.push({ problem, instances: tally.instances, sizes: Object.fromEntries(tally.sizes) });
  if (!caught && tally.instances === 0 && !signal.aborted) {
    throw new SolvepoolError(
      `no instance of ${problem} was tried: all that were generated are invalid, infeasible or out of bounds`,
    );
  }
  const warnings = [
    space.sizes.max < max && `the oracle got slow, so {n} was kept to ${space.sizes.max}; --max-n sets another bound`,
    tally.unusable > 0 && `${tally.unusable} generated instances were invalid, infeasible or out of bounds`,
    tally.unchecked > 0 &&
      `${counted(tally.unchecked, "instance")} had no reference answer, which an --oracle would give; ` +
        "unless a checker can do without, only crashes and exceeded limits can be found there",
    tally.objection && `some accepted answers have ${tally.objection}, which the contest's judge rejects`,
  ];
  report.warnings.push(...warnings.filter((warning) => typeof warning === "string"));
  return caught;
}

/** What `run` must be given besides, and with that what the hunt is for. */
export function problemOf({
  problem,
  gen,
  start,
}: Pick<StressOptions, "problem" | "gen" | "start">): string | undefined {
  return start ? requestFor(start, { problem }).problem : (problem ?? (gen === undefined ? undefined : "generic"));
}

function requireSound({ start, gen, families, maxN, problem }: StressOptions): void {
  if (start && (isSolverFile(start.name) || /^(#!|.ELF)/.test(toText(start.bytes.subarray(0, 4))))) {
    throw new SolvepoolError(
      `${start.name} is a program, and no instance; a generator is given as --gen '${start.name} {seed}'`,
    );
  }
  if (gen === undefined) {
    if (problem === "generic" && !start)
      throw new SolvepoolError(`generic has no generator; give ${GENERATOR_EXAMPLE}`);
    return;
  }
  if (families) throw new SolvepoolError("--family is for a problem's own generators, and --gen takes their place");
  if (maxN !== undefined && !gen.includes("{n}")) throw new SolvepoolError("--max-n bounds {n}, and --gen has none");
}

export async function runStress(options: StressOptions): Promise<StressReport> {
  const { out, start, signal, onStatus, timeMs = defaultOf("timeMs", "stress") } = options;
  const seed = options.seed ?? Math.floor(Math.random() * 1e9);
  requireSound(options);
  if (out !== undefined) requireRoomForFailure(out);
  const backend = await openPool(options.jobs ?? defaultJobs());
  try {
    const planned = await makePlan({ ...options, problem: problemOf(options), cwd: process.cwd() }, ["default"]);
    const targets = targetsOf(planned, start);
    const report: StressReport = { seed, tried: [], failure: null, warnings: planned.warnings };
    options.onPlanned();
    for (const target of targets) {
      const plan: Plan = {
        ...planned.plan,
        oracle: oracleOf(planned.plan) ?? "default",
        problem: target.spec,
        solvers: planned.plan.solvers.filter((solver) => takesProblem(solver, `${target.spec.id}`)),
      };
      const parts = await openProblem(plan);
      const stress = new Stress({
        ...{ backend, plan, problem: parts, timeMs: timeMs / targets.length, signal, onStatus },
        shrinks: target.outline?.shrinks ?? target.spec.kind === "builtin",
        sparesOracle: plan.generator !== undefined && takesSize(plan.generator) && options.maxN === undefined,
      });
      const searching = start
        ? searchFile(stress, target, start, options, report)
        : searchGenerated(stress, target, plan, parts, options, report);
      const caught = await searching.finally(() => closeProblem(parts));
      if (!caught) continue;
      report.warnings.push(...failureHints(plan, caught.best.result));
      const reference = await referenceFor(
        caught,
        backend,
        plan,
        target,
        start && detailsOf(start.path, target).reference,
      );
      report.warnings.push(
        ...((await unlessAborted(referenceWarnings(caught, reference, backend, plan), signal)) ?? []),
      );
      report.failure = counterexampleOf(caught, plan, reference, saveFailure(caught.best.input, reference, out, seed));
      break;
    }
    return report;
  } finally {
    await backend.close();
  }
}
