// `stress` from request to saved counterexample.

import { once } from "node:events";
import { jobsWithCores, openPool } from "../../backends/open.ts";
import { toText } from "../../core/bytes.ts";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import { defaultOf, replayWords } from "../../core/options.ts";
import { ownCommand } from "../../core/remedy.ts";
import { asPath, counted, listed, said } from "../../core/words.ts";
import { closeProblem, openProblem } from "../../engine/open.ts";
import type { Generator, ProblemParts } from "../../engine/parts.ts";
import { oracleOf, type Plan, takesProblem } from "../../engine/protocol.ts";
import { failureHints } from "../../export/words/warnings.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import { chooseFamilies, generatorOf } from "../../plan/generate.ts";
import { isSolverFile } from "../../plan/languages.ts";
import { makePlan, type Planned } from "../../plan/plan.ts";
import { holdTranslations } from "../../plan/translation-folders.ts";
import { BUILTIN_IDS, recogniseProblem } from "../../problems/index.ts";
import { Driver } from "../../schedule/driver.ts";
import { checkGenerator, takesSize } from "../../schedule/stress/generator-check.ts";
import type { Space } from "../../schedule/stress/recipes.ts";
import { type Catch, Stress } from "../../schedule/stress/stress.ts";
import { detailsOf, nameOf, type Operand, requestFor } from "../one-instance.ts";
import { readOperand } from "../operands.ts";
import type { StressOptions as Given } from "../run-options.ts";
import { checkerWarnings, counterexampleOf, referenceFor } from "./counterexample.ts";
import { requireRoomForFailure, saveFailure } from "./failure-folder.ts";
import type { Counterexample, StressReport } from "./report.ts";

type Input = Operand & { name: string };

export interface StressRequest extends Given {
  onStatus?(status: () => string): void;
  onPlanned?(): void;
}

interface StressOptions extends StressRequest {
  /** The `file`, read. */
  input?: Input;
  signal: AbortSignal;
}

const PROGRESS_MS = 100;

const SIZES_FOR_A_PROGRAM = { min: 1, max: 100 };

const GENERATOR_EXAMPLE = "--gen 'gen.py {seed}' --oracle brute.cpp";

/** The problems to hunt in, one after the other. */
function targetsOf({ variants, problem }: Planned, input: StressOptions["input"]): ChosenProblem[] {
  const { spec } = problem;
  if (spec.kind !== "builtin" || spec.id) return [problem];
  if (input) return [{ spec: { ...spec, id: tryTo(`use ${input.name}`, () => recogniseProblem(input.bytes)) } }];
  const ids = BUILTIN_IDS.filter((id) => variants.some((solver) => solver.kind === "builtin" && solver.problem === id));
  if (variants.every(({ kind }) => kind === "builtin")) return ids.map((id) => ({ spec: { ...spec, id } }));
  throw new SolvepoolError(
    `say with --problem what your solver is for: ${listed([...BUILTIN_IDS, "a module"], "or")}; for any other, give ${GENERATOR_EXAMPLE}`,
  );
}

/** The search in one problem. */
interface Search {
  stress: Stress;
  target: ChosenProblem;
  options: StressOptions;
  report: StressReport;
}

async function searchFile({ stress, target, options, report }: Search, input: Input): Promise<Catch | undefined> {
  const outcome = await stress.fromInstance(input.bytes, { ...detailsOf(input.path, target), name: nameOf(input) });
  if (!Array.isArray(outcome)) return outcome;
  const unusable = outcome.find(({ verdict }) => verdict === "INVALID" || verdict === "INFEASIBLE");
  if (unusable)
    throw new SolvepoolError(
      `${input.name} is ${unusable.verdict}, so no solver is to blame: ${unusable.notes?.detail}`,
    );
  if (outcome.length === 0 && !options.signal.aborted)
    throw new SolvepoolError(`${input.name} is no instance of the solver's problem`);
  if (outcome.some(({ verdict }) => verdict === "UNCHECKED")) {
    throw new SolvepoolError(
      `${input.name} has neither a checker nor a reference answer, and the solver does not crash on it; see --oracle`,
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

async function searchGenerated(search: Search, plan: Plan, parts: ProblemParts): Promise<Catch | undefined> {
  const { stress, target, options, report } = search;
  const { signal } = options;
  const problem = `${target.spec.id}`;
  const space = spaceOf(target, plan, options, report.seed);
  const { max } = space.sizes;
  const checking =
    plan.generator && !signal.aborted && checkGenerator(plan.generator, parts.generator as Generator, space);
  if (checking) report.warnings.push(...(await Promise.race([checking, once(signal, "abort").then(() => [])])));
  const caught = await stress.fromGenerated(space);
  const { tally } = stress;
  report.tried.push({ problem, instances: tally.instances, sizes: Object.fromEntries(tally.sizes) });
  if (!caught && tally.instances === 0 && !signal.aborted) {
    throw new SolvepoolError(
      `no instance of ${problem} was tried: all that were generated are invalid, infeasible or out of bounds`,
    );
  }
  const largest = [...tally.sizes.keys()].reduce((most, n) => Math.max(most, n), 0);
  const warnings = said(
    !caught &&
      !signal.aborted &&
      largest < space.sizes.max &&
      `only sizes up to n = ${largest} were tried, and the largest is ${space.sizes.max}; more --time reaches further`,
    space.sizes.max < max && `the oracle got slow, so {n} was kept to ${space.sizes.max}; --max-n sets another bound`,
    tally.unusable > 0 && `${tally.unusable} generated instances were invalid, infeasible or out of bounds`,
    tally.unchecked > 0 &&
      `${counted(tally.unchecked, "instance")} had no reference answer, which an --oracle would give; ` +
        "unless a checker can do without, only crashes and exceeded limits can be found there",
    tally.objection && `some accepted answers have ${tally.objection}, which the contest's judge rejects`,
  );
  report.warnings.push(...warnings);
  return caught;
}

function replayOf(failure: Counterexample, problem: string | undefined, options: StressOptions): string {
  const file = options.input?.name ?? "";
  // A package's test has its flags only where it stands. Elsewhere, a saved answer makes the oracle needless.
  const isInPlace = problem !== undefined && isFolder(problem) && isFile(file);
  const again = { ...options, problem, oracle: isInPlace || failure.rightAnswer === null ? options.oracle : undefined };
  return ownCommand(["run", asPath(isInPlace ? file : failure.file), ...replayWords(again)]);
}

function requireSound({ input, gen, families, maxN, problem }: StressOptions): void {
  if (input && (isSolverFile(input.name) || /^(#!|.ELF)/.test(toText(input.bytes.subarray(0, 4))))) {
    throw new SolvepoolError(
      `${input.name} is a program, and no instance; a generator is given as --gen '${input.name} {seed}'`,
    );
  }
  if (gen === undefined) {
    if (problem === "generic" && !input)
      throw new SolvepoolError(`generic has no generator; give ${GENERATOR_EXAMPLE}`);
    return;
  }
  if (families) throw new SolvepoolError("--family is for a problem's own generators, and --gen takes their place");
  if (maxN !== undefined && !gen.includes("{n}")) throw new SolvepoolError("--max-n bounds {n}, and --gen has none");
}

export async function runStress(request: StressRequest): Promise<StressReport> {
  const { file, gen, inputBytes, signal = new AbortController().signal } = request;
  if (file !== undefined && gen !== undefined)
    throw new SolvepoolError(
      `give --gen or a file to start from, such as ${file}, not both; the words of --gen go in quotes`,
    );
  const input = file === undefined ? undefined : { ...(await readOperand(file, inputBytes)), name: file };
  const letGo = holdTranslations();
  return searchAll({ ...request, input, signal }).finally(letGo);
}

async function searchAll(options: StressOptions): Promise<StressReport> {
  const { out, input, gen, signal, onStatus = () => {}, timeMs = defaultOf("timeMs", "stress") } = options;
  const seed = options.seed ?? Math.floor(Math.random() * 1e9);
  requireSound(options);
  if (out !== undefined) requireRoomForFailure(out);
  const { cores, jobs } = options;
  const backend = await openPool(cores === undefined ? (jobs ?? jobsWithCores(1)) : jobsWithCores(cores, jobs));
  try {
    const given = options.problem;
    const problem = input
      ? requestFor(input, { problem: given }).problem
      : (given ?? (gen === undefined ? undefined : "generic"));
    const driver = new Driver(backend);
    const planned = await makePlan({ ...options, problem, cwd: process.cwd() }, ["default"]);
    const targets = targetsOf(planned, input);
    const report: StressReport = { seed, tried: [], failure: null, warnings: planned.warnings, replay: null };
    options.onPlanned?.();
    for (const target of targets) {
      const plan: Plan = { ...planned.plan, oracle: oracleOf(planned.plan) ?? "default", problem: target.spec };
      const variants = planned.variants.filter((spec) => takesProblem(spec, `${target.spec.id}`));
      const setup = { driver, plan, variants, signal };
      const parts = await openProblem(plan);
      const stress = new Stress({
        ...{ ...setup, problem: parts, timeMs: timeMs / targets.length, onStatus },
        shrinks: target.outline?.shrinks ?? target.spec.kind === "builtin",
        sparesOracle: plan.generator !== undefined && takesSize(plan.generator) && options.maxN === undefined,
      });
      const search = { stress, target, options, report };
      const searching = input ? searchFile(search, input) : searchGenerated(search, plan, parts);
      const before = sum(report.tried.map(({ instances }) => instances));
      const tell = (): void =>
        options.onProgress?.({
          unit: "instances",
          done: before + stress.tally.instances,
          total: Number.POSITIVE_INFINITY,
        });
      const timer = setInterval(tell, PROGRESS_MS);
      const caught = await searching.finally(() => {
        clearInterval(timer);
        closeProblem(parts);
      });
      tell();
      if (!caught) continue;
      const reference = await referenceFor(caught, setup, target, input && detailsOf(input.path, target).reference);
      report.warnings.push(
        ...failureHints(variants, caught.best.result),
        ...(await checkerWarnings(caught, reference, setup)),
      );
      report.failure = counterexampleOf(caught, setup, reference, saveFailure(caught.best.input, reference, out, seed));
      report.replay = replayOf(report.failure, problem, options);
      break;
    }
    return report;
  } finally {
    await backend.close();
  }
}
