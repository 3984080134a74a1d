// `stress` from request to saved counterexample.

import { jobsWithCores, openPool } from "../../backends/open.ts";
import { toText } from "../../core/bytes.ts";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import { optionDefault, replayWords } from "../../core/options.ts";
import { listed, pathArgument, solvepoolCommand } from "../../core/words.ts";
import { closeProblem, openProblem } from "../../engine/open.ts";
import { oracleSpec, type Plan, takesProblem } from "../../engine/protocol.ts";
import { requireWritable } from "../../journal/output-files.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import { isSolverFile } from "../../plan/languages.ts";
import { makePlan, type Planned } from "../../plan/plan.ts";
import { holdResources } from "../../plan/resources.ts";
import { BUILTIN_IDS, recogniseProblem } from "../../problems/index.ts";
import { Driver } from "../../schedule/driver.ts";
import { takesSize } from "../../schedule/stress/generator-check.ts";
import { Stress } from "../../schedule/stress/stress.ts";
import { detailsOf, requestFor } from "../one-instance.ts";
import { readOperand } from "../operands.ts";
import { requireUnused, saveFailure } from "../run-folder.ts";
import { safeJobs, safePool } from "../unobserved-jobs.ts";
import { checkerWarnings, counterexampleOf, referenceFor } from "./counterexample.ts";
import type { Counterexample, StressReport } from "./report.ts";
import { type StressOptions, type StressRequest, searchFile, searchGenerated } from "./search.ts";

const PROGRESS_MS = 100;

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

function replayOf(failure: Counterexample, problem: string | undefined, options: StressOptions): string {
  const file = options.input?.name ?? "";
  // A package's test has its flags only where it stands. Elsewhere, a saved answer makes the oracle needless.
  const isInPlace = problem !== undefined && isFolder(problem) && isFile(file);
  const again = { ...options, problem, oracle: isInPlace || failure.rightAnswer === null ? options.oracle : undefined };
  return solvepoolCommand(["run", pathArgument(isInPlace ? file : failure.file), ...replayWords(again)]);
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
  const { file, gen, signal = new AbortController().signal } = request;
  if (file !== undefined && gen !== undefined)
    throw new SolvepoolError(
      `give --gen or a file to start from, such as ${file}, not both; the words of --gen go in quotes`,
    );
  const input = file === undefined ? undefined : { ...(await readOperand(file, request)), name: file };
  const letGo = holdResources();
  return searchAll({ ...request, input, signal }).finally(letGo);
}

async function searchAll(options: StressOptions): Promise<StressReport> {
  const { out, input, gen, signal, onStatus = () => {}, timeMs = optionDefault("timeMs", "stress") } = options;
  const seed = options.seed ?? Math.floor(Math.random() * 1e9);
  requireSound(options);
  // Before the hunt, so that no find is lost to a folder that cannot take it.
  if (out !== undefined) requireUnused(out, false, { resumes: false });
  if (out !== undefined) requireWritable(out);
  const jobs = jobsWithCores(options.cores, options.jobs);
  const backend = await openPool(jobs);
  try {
    const given = options.problem;
    const problem = input ? requestFor(input, options).problem : (given ?? (gen === undefined ? undefined : "generic"));
    const planned = await makePlan({ ...options, problem, cwd: process.cwd() }, ["default"]);
    const targets = targetsOf(planned, input);
    const report: StressReport = { seed, tried: [], failure: null, warnings: planned.warnings, replay: null };
    const isAlone = options.jobs === undefined && safeJobs(planned, jobs, options.onNotice) < jobs;
    const driver = new Driver(options.jobs === undefined ? safePool(backend, jobs, options.onNotice) : backend, {
      isAlone,
    });
    options.onPlanned?.();
    for (const target of targets) {
      const plan: Plan = { ...planned.plan, oracle: oracleSpec(planned.plan) ?? "default", problem: target.spec };
      const variants = planned.variants.filter((spec) => takesProblem(spec, `${target.spec.id}`));
      const setup = { driver, plan, variants, signal };
      const parts = await openProblem(plan);
      const stress = new Stress({
        ...{ ...setup, problem: parts, timeMs: timeMs / targets.length, onStatus },
        shrinks: target.outline?.shrinks ?? target.spec.kind === "builtin",
        capsSizeForOracle: plan.generator !== undefined && takesSize(plan.generator) && options.maxN === undefined,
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
      report.warnings.push(...(await checkerWarnings(caught, reference, setup)));
      report.failure = counterexampleOf(caught, setup, reference, saveFailure(caught.best.input, reference, out, seed));
      report.replay = replayOf(report.failure, problem, options);
      break;
    }
    return report;
  } finally {
    await backend.close();
  }
}
