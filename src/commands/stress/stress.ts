// `stress`, from its options to a saved counterexample. It searches one problem after another, until a solver fails.

import { jobsWithCores, openPool } from "../../backends/open.ts";
import { toText } from "../../core/bytes.ts";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import { parseSeedRange } from "../../core/option-values.ts";
import { optionDefault, type SolverChoice } from "../../core/options.ts";
import { listed } from "../../core/words.ts";
import { closeProblem, openProblem } from "../../engine/open.ts";
import { oracleSpec, type Plan, SEED_PLACEHOLDER, takesProblem } from "../../engine/protocol.ts";
import { replayCommandForFile } from "../../export/replay.ts";
import { requireWritable } from "../../journal/output-files.ts";
import type { ChosenProblem } from "../../plan/chosen-problem.ts";
import { isSolverFile } from "../../plan/languages.ts";
import { makePlan, type Planned } from "../../plan/plan.ts";
import { findProjectFile } from "../../plan/project-file.ts";
import { holdResources } from "../../plan/resources.ts";
import { runUsersBuild, withBatchFiles } from "../../plan/workload.ts";
import { BUILTIN_IDS, recogniseProblem } from "../../problems/index.ts";
import { Driver } from "../../schedule/driver.ts";
import { takesSize } from "../../schedule/stress/generator-check.ts";
import { Stress } from "../../schedule/stress/stress.ts";
import type { TrialSetup } from "../../schedule/trial.ts";
import { findSurroundings, readOperand, requestForOperand } from "../operands.ts";
import { requireUnusedFolder } from "../run-folder.ts";
import { safeJobs, safePool } from "../unobserved-jobs.ts";
import { checkerWarnings, describeCounterexample, findRightAnswer, saveFailure } from "./counterexample.ts";
import type { Counterexample, StressReport } from "./report.ts";
import { type SearchOptions, type StressRequest, searchFromFile, searchGenerated } from "./search.ts";

const PROGRESS_INTERVAL_MS = 100;

const GENERATOR_EXAMPLE = "--gen 'gen.py {seed}' --oracle brute.cpp";

/** The problems to search. Without `--problem`, the file to start from decides, or else the built-in solvers do. */
function chooseProblems({ variants, problem }: Planned, input: SearchOptions["input"]): ChosenProblem[] {
  const { spec } = problem;
  if (spec.kind !== "builtin" || spec.id) return [problem];
  if (input) return [{ spec: { ...spec, id: tryTo(`use ${input.name}`, () => recogniseProblem(input.bytes)) } }];
  const ids = BUILTIN_IDS.filter((id) => variants.some((solver) => solver.kind === "builtin" && solver.problem === id));
  if (variants.every(({ kind }) => kind === "builtin")) return ids.map((id) => ({ spec: { ...spec, id } }));
  throw new SolvepoolError(
    `say with --problem what your solver is for: ${listed([...BUILTIN_IDS, "a module"], "or")}; for any other, give ${GENERATOR_EXAMPLE}`,
  );
}

function replayCommand(
  failure: Counterexample,
  variant: number,
  { plan, variants }: TrialSetup,
  { input, ...request }: SearchOptions,
): string {
  const file = input?.name ?? "";
  // A Kattis package's test is replayed where it is, since its validator's flags depend on its place.
  const isInPlace = request.problem !== undefined && isFolder(request.problem) && isFile(file);
  // A saved instance needs no oracle if a right answer is saved beside it.
  const oracle = isInPlace || failure.rightAnswer === null ? request.oracle : undefined;
  const replayed = { request: { ...request, oracle }, plan, variants };
  return replayCommandForFile(replayed, isInPlace ? file : failure.file, { variant });
}

/** Merges the project file into the options, and runs its build. No task has a seed, so a command gets the first. */
async function withProject(given: SearchOptions, projectFile: string): Promise<SearchOptions> {
  const { request } = await withBatchFiles({ ...given, paths: [projectFile], projectFile }, "stress");
  const { build, buildCwd = given.cwd, seeds } = request;
  if (build) await runUsersBuild(build, { cwd: buildCwd, abort: given.signal });
  const withSeed = (choice: SolverChoice): SolverChoice =>
    seeds !== undefined && typeof choice === "object" && "cmd" in choice
      ? { ...choice, cmd: choice.cmd.replaceAll(SEED_PLACEHOLDER, `${parseSeedRange(seeds).first}`) }
      : choice;
  return { ...given, ...request, solvers: request.solvers?.map(withSeed), seeds: undefined };
}

function requireValidOptions({ input, gen, families, maxN, problem }: SearchOptions): void {
  if (input && (isSolverFile(input.name) || /^(#!|.ELF)/.test(toText(input.bytes.subarray(0, 4))))) {
    throw new SolvepoolError(
      `${input.name} is a program, not an instance; a generator is given as --gen '${input.name} {seed}'`,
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
  const options = { ...request, input, signal, cwd: process.cwd() };
  const projectFile = input ? undefined : findProjectFile();
  const endHold = holdResources();
  try {
    return await searchAll(projectFile ? await withProject(options, projectFile) : options);
  } finally {
    endHold();
  }
}

async function searchAll(options: SearchOptions): Promise<StressReport> {
  const { out, input, gen, signal, onStatus = () => {}, timeMs = optionDefault("timeMs", "stress") } = options;
  const seed = options.seed ?? Math.floor(Math.random() * 1e9);
  requireValidOptions(options);
  // The folder is checked before the hunt, so that no failure is found and then cannot be saved.
  if (out !== undefined) {
    requireUnusedFolder(out, false, { canResume: false });
    requireWritable(out);
  }
  const jobs = jobsWithCores(options.cores, options.jobs);
  const backend = await openPool(jobs);
  try {
    let { problem } = options;
    if (input) problem = requestForOperand(input, options).problem;
    else if (gen !== undefined) problem ??= "generic";
    const planned = await makePlan({ ...options, problem }, ["default"]);
    const targets = chooseProblems(planned, input);
    const report: StressReport = { seed, tried: [], failure: null, warnings: planned.warnings, replay: null };
    const isAlone = options.jobs === undefined && safeJobs(planned, jobs, options.onNotice) < jobs;
    const pool = options.jobs === undefined ? safePool(backend, jobs, options.onNotice) : backend;
    const driver = new Driver(pool, { isAlone });
    options.onPlanned?.();
    for (const target of targets) {
      const plan: Plan = { ...planned.plan, oracle: oracleSpec(planned.plan) ?? "default", problem: target.spec };
      const variants = planned.variants.filter((spec) => takesProblem(spec, `${target.spec.id}`));
      const setup = { driver, plan, variants, signal };
      const parts = await openProblem(plan);
      const stress = new Stress({
        ...setup,
        problem: parts,
        timeMs: timeMs / targets.length,
        onStatus,
        shrinks: target.outline?.shrinks ?? target.spec.kind === "builtin",
        capsSizeForOracle: plan.generator !== undefined && takesSize(plan.generator) && options.maxN === undefined,
      });
      const search = { stress, target, options, report };
      const searching = input ? searchFromFile(search, input) : searchGenerated(search, plan, parts);
      const triedBefore = sum(report.tried.map(({ instances }) => instances));
      const reportProgress = (): void =>
        options.onProgress?.({
          unit: "instances",
          done: triedBefore + stress.tally.instances,
          total: Number.POSITIVE_INFINITY,
        });
      const timer = setInterval(reportProgress, PROGRESS_INTERVAL_MS);
      const caught = await searching.finally(() => {
        clearInterval(timer);
        closeProblem(parts);
      });
      reportProgress();
      if (!caught) continue;
      const referencePath = input && findSurroundings(input.path, target).reference;
      const reference = await findRightAnswer(caught, setup, target, referencePath);
      report.warnings.push(...(await checkerWarnings(caught, reference, setup)));
      const savedFile = saveFailure(caught.best.input, reference, options, seed);
      report.failure = describeCounterexample(caught, setup, reference, savedFile);
      report.replay = replayCommand(report.failure, caught.best.result.variant, setup, { ...options, problem });
      break;
    }
    return report;
  } finally {
    await backend.close();
  }
}
