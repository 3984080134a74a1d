// Makes a request's plan: chooses and builds its problem, solvers and helpers, and refuses options that do not fit
// together.

import { SolvepoolError, withErrorPlaceAsync } from "../core/errors.ts";
import { parseSeedRange } from "../core/option-values.ts";
import {
  flagName,
  type Request,
  resolveLimits,
  type SolverChoice,
  TOKEN_OPTIONS,
  type TokenOptions,
} from "../core/options.ts";
import { INSTRUCTIONS } from "../core/result.ts";
import type { Space } from "../core/space/space.ts";
import { RESOURCE_METRICS } from "../core/verdict.ts";
import { compact, listed } from "../core/words.ts";
import {
  comparesTokens,
  type Fingerprinted,
  hasCode,
  type InstructionCounter,
  type Plan,
  partEntryFile,
  type SolverSpec,
  type VariantSpec,
} from "../engine/protocol.ts";
import { findProjectFolder } from "../journal/project.ts";
import { lackOfKernels } from "../problems/index.ts";
import type { RunStart, UnbuiltRevision } from "../record/entries.ts";
import { sha256FromState } from "../record/file-table.ts";
import type { Assumptions } from "./assumptions.ts";
import { isBuildProduct } from "./cache.ts";
import { programFlagsIn } from "./candidates.ts";
import { chooseVariants, type ReadBy } from "./choose-variants.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { chooseObjective, chooseScoring, outputPatterns, requireFreeNames, requireMeasurable } from "./objective.ts";
import { chooseProblem } from "./problem.ts";
import { ReadRecorder } from "./read-recorder.ts";
import { currentFileState, type PlanningNotes, snapshotReadSet } from "./read-set.ts";
import type { Revisions } from "./revisions/revisions.ts";
import { type Seeds, Sweep, type VariantValues } from "./sweep.ts";

export interface Planned {
  plan: Plan;
  variants: VariantSpec[];
  /** Makes one more variant during the run. Undefined if the run has no such solver with those parameters. */
  variantOf(solver: string, values: VariantValues): Promise<VariantSpec | undefined>;
  /** The settings that a search or a worker may choose from. `variants` then has only the first setting. */
  space: Space | undefined;
  problem: ChosenProblem;
  warnings: string[];
  /** Warnings for commands that report times. */
  timingWarnings: string[];
  /** Holds the files that each part was built or loaded from. */
  recorder: ReadRecorder;
  /** Records the files of a part that is not among the variants, and returns the part's spec. */
  recordPart<Spec extends Fingerprinted>(part: Spec & PlanningNotes): Spec;
  /** For `--commits`: returns the further commits that count, given the files that each revision's tasks have read. */
  moreRevisions(readBy: ReadBy): Promise<{ variants: VariantSpec[]; unbuilt: UnbuiltRevision[] }>;
  unbuilt: RunStart["unbuilt"];
}

export interface PlanOptions {
  /** For each option that a batch file gave, its place in that file, for error messages. */
  places?: Map<string, string>;
  /** For a worker, which only offers its parts. The run that uses them decides how they go together. */
  isOffer?: boolean;
  /** For `tune`: parameters have ranges, and there is one variant at first. */
  isSearch?: boolean;
  revisions?: Revisions;
  assumptions?: Assumptions;
  counter?: InstructionCounter;
}

/** Adds what the part has read to the run's files, and returns the part's spec without its planning notes. */
function addPartReads<Spec extends Fingerprinted>(recorder: ReadRecorder, part: Spec & PlanningNotes): Spec {
  const { reads, warnings: _, ...spec } = part;
  const file = partEntryFile(spec);
  if (!reads || file === undefined) return spec as Spec;
  if (isBuildProduct(file)) recorder.add(snapshotReadSet([file]));
  return { ...(spec as Spec), read: recorder.addPlanned(reads), sha256: sha256FromState(currentFileState(file)) };
}

/** Normalises the options for comparing tokens. Undefined for the defaults. */
function normaliseTokenOptions({ tolerance, ignoreCase, matchLines }: TokenOptions): TokenOptions | undefined {
  if (tolerance === undefined && !ignoreCase && !matchLines) return undefined;
  return { tolerance, ignoreCase: ignoreCase || undefined, matchLines: matchLines || undefined };
}

function tokenFlagsIn(options: TokenOptions): string[] {
  const set = normaliseTokenOptions(options) ?? {};
  return TOKEN_OPTIONS.filter(([key]) => set[key as keyof TokenOptions] !== undefined).map(([, option]) =>
    flagName(option),
  );
}

/** Refuses flags such as `--tolerance` where they have no effect, since answers are not compared by tokens. */
function requireComparisonForFlags(plan: Plan, request: Request): void {
  const flags = listed(tokenFlagsIn(request));
  if (flags === "" || comparesTokens(plan)) return;
  const judge = plan.interactor ? "an interactor" : "a checker";
  const cause = plan.problem.id === undefined && !plan.checker ? "add --problem generic" : `here ${judge} decides`;
  throw new SolvepoolError(`only the comparison with reference answers can take ${flags}: ${cause}`);
}

function requireProgramForFlags(request: Request, solvers: SolverSpec[]): void {
  const flags = listed(programFlagsIn(request.checker === undefined ? request : { ...request, privateDir: undefined }));
  if (flags !== "" && !solvers.some(({ kind }) => kind === "program"))
    throw new SolvepoolError(`only a program can take ${flags}: give one with --cmd, or a source file with --solver`);
}

async function chooseSweep(
  request: Request,
  seeds: Seeds | undefined,
  { isOffer, isSearch }: PlanOptions,
): Promise<{ sweep: Sweep; space?: Space }> {
  const given = new Sweep(request.params, seeds, isOffer || seeds !== undefined);
  if (!isSearch && !isOffer) return { sweep: given };
  const { SearchedSpace } = await import("./space/searched.ts");
  if (!isSearch && !SearchedSpace.isNeededFor(request, given)) return { sweep: given };
  const sweep = await SearchedSpace.open(request, seeds);
  return { sweep, space: sweep.space };
}

/** Returns the names of all parameters. Refuses a parameter or a metric that has the name of another column. */
function checkParameterNames(
  request: Request,
  sweep: Sweep,
  space: Space | undefined,
  places: PlanOptions["places"],
): string[] {
  const entries = (request.solvers ?? []).filter((entry) => typeof entry === "object");
  const namesInEntries = (key: "params" | "metrics"): string[] =>
    entries.flatMap((entry) => Object.keys(entry[key] ?? {}));
  const names = [...new Set([...sweep.names, ...namesInEntries("params")])];
  const parameters =
    space?.parameters ??
    names.map((name) => ({ name, place: places?.get(sweep.names.includes(name) ? "params" : "solvers") }));
  // The command that a search ends with has `{params}` written out, so those parameters never become its columns.
  const isNamed = ({ name }: { name: string }): boolean =>
    !space ||
    !request.solvers?.every((entry) => typeof entry === "object" && "cmd" in entry && !entry.cmd.includes(`{${name}}`));
  const metrics = [...Object.keys(request.metrics ?? {}), ...namesInEntries("metrics")];
  requireFreeNames(metrics, parameters.filter(isNamed), places?.get(request.metrics ? "metrics" : "solvers"));
  return names;
}

/** Finds, compiles and loads all that a request names. Whatever is wrong with it fails here, once. */
export async function makePlan(
  request: Request & { gen?: string },
  defaultSolvers: SolverChoice[],
  { places, isOffer, isSearch, revisions, assumptions, counter }: PlanOptions = {},
): Promise<Planned> {
  const { cwd } = request;
  const project = findProjectFolder(request);
  const seeds = request.seeds === undefined ? undefined : parseSeedRange(request.seeds);
  const { sweep, space } = await chooseSweep(request, seeds, { isOffer, isSearch });
  const names = checkParameterNames(request, sweep, space, places);
  const blamingOption = <T>(key: string, step: Promise<T>): Promise<T> => withErrorPlaceAsync(places?.get(key), step);
  const problem = await blamingOption("problem", chooseProblem(request.problem, cwd));
  const { cpuLimitMs, timeoutMs = cpuLimitMs === undefined ? problem.limits?.timeoutMs : undefined } = request;
  const { memoryBytes = problem.limits?.memoryBytes, outputBytes = problem.limits?.outputBytes } = request;
  const limits = resolveLimits({ cpuLimitMs, timeoutMs, memoryBytes, outputBytes });
  const namesHelper = (request.checker ?? request.interactor ?? request.oracle ?? request.gen) !== undefined;
  const helpers = namesHelper && (await import("./helpers.ts"));
  const chooseJudge = async (role: "checker" | "interactor"): Promise<ChosenProblem["checker"]> =>
    helpers ? blamingOption(role, helpers.chooseJudge(role, request, problem)) : problem[role];
  const [checker, interactor] = [await chooseJudge("checker"), await chooseJudge("interactor")];
  const runsSolvers = !isOffer && defaultSolvers.length > 0;
  const interactive = interactor && runsSolvers ? await import("./interactive.ts") : undefined;
  if (interactor) interactive?.requireInteractiveOptions(interactor, request, problem);
  const choices = request.solvers?.length ? request.solvers : defaultSolvers;
  // These are built in parallel, since each may need a compiler.
  const [{ variants: solvers, variantOf, unbuilt, moreRevisions }, oracle, generator] = await Promise.all([
    blamingOption("solvers", chooseVariants(choices, problem, { ...request, sweep }, revisions)),
    helpers ? blamingOption("oracle", helpers.chooseOracle(request, problem)) : undefined,
    helpers ? helpers.chooseGenerator(request) : undefined,
  ]);
  const obstacle = solvers.map((solver) => problem.obstacleTo?.(solver)).find(Boolean);
  if (obstacle) throw new SolvepoolError(obstacle);
  interactive?.requireInteractiveSolvers(solvers);
  const hasPrograms = solvers.some(({ kind }) => kind === "program");
  const hasBuiltins = solvers.some(({ kind }) => kind === "builtin");
  const needsLauncher = [...solvers, problem.spec, checker, interactor, generator, oracle].some(hasCode);
  const { launcher, lacking } = needsLauncher ? await (await import("./compile.ts")).buildLauncher() : {};
  if (interactor && !launcher && solvers.length > 0)
    throw new SolvepoolError(`an interactor and its solver must be measured apart, and ${lacking}`);
  const observer = launcher ? await (await import("./observer.ts")).observerFor(launcher) : undefined;
  const recorder = new ReadRecorder({ cwd, project, observer }, assumptions);
  const recordPart = <Spec extends Fingerprinted>(part: Spec & PlanningNotes): Spec => addPartReads(recorder, part);
  const recordJudge = (judge: ChosenProblem["checker"], ignoresReference?: boolean): Plan["checker"] =>
    judge && {
      ...recordPart(judge),
      privateDir: request.privateDir || undefined,
      ignoresReference: request.reference === false || ignoresReference || undefined,
    };
  const noLauncherWarning = `cpu_ms and peak_kb are empty, and solve_ms includes a few ms of starting the process: ${lacking}`;
  const plan: Plan = {
    cwd,
    project,
    limits,
    inputBytes: request.inputBytes,
    launcher,
    observer,
    problem: recordPart({ ...problem.spec, reads: problem.reads }),
    checker: recordJudge(checker),
    interactor: recordJudge(interactor, interactor && interactive?.isBuiltWithTestlib(interactor)),
    oracle: oracle && recordPart(oracle),
    generator: generator && recordPart(generator),
    tokens: normaliseTokenOptions(request),
    patterns: outputPatterns(request),
    group: request.group,
    params: names.length > 0 ? names : undefined,
    seeds: seeds?.count,
    firstSeed: seeds?.first,
    profile: request.profile || undefined,
    counter,
  };
  if (counter) (await import("./counter.ts")).requireCountable(plan, solvers, request, isSearch);
  const objective = chooseObjective(request, plan, solvers, problem, lacking);
  requireMeasurable(plan, solvers, lacking);
  requireProgramForFlags(request, oracle ? [...solvers, oracle] : solvers);
  if (request.reference === false && !checker && !interactor)
    throw new SolvepoolError("only a --checker, an --interactor or a package's validator can take --no-reference");
  if (!isOffer) requireComparisonForFlags(plan, request);
  const lacksTimeLimit = problem.derivesTimeLimit && !isOffer && solvers.length > 0 && !(timeoutMs ?? cpuLimitMs);
  const needed =
    RESOURCE_METRICS.find((name) => name === objective?.name) ?? (limits.cpuLimitMs ? "cpu_ms" : undefined);
  return {
    plan: {
      ...plan,
      objective: counter && isSearch ? { name: INSTRUCTIONS, direction: "min" } : objective,
      scoring: chooseScoring(request, plan, objective),
      needed,
    },
    variants: solvers.map(recordPart),
    unbuilt: unbuilt.length > 0 ? unbuilt : undefined,
    async variantOf(solver, values) {
      const variant = await variantOf(solver, values);
      return variant && recordPart(variant);
    },
    async moreRevisions(readBy) {
      const more = await moreRevisions(readBy);
      return { ...more, variants: more.variants.map(recordPart) };
    },
    recorder,
    recordPart,
    space,
    problem,
    warnings: [
      ...new Set([...solvers, checker, interactor, oracle, generator, problem].flatMap((part) => part?.warnings ?? [])),
      ...(revisions?.warnings ?? []),
      ...sweep.warnings,
      ...compact(
        lacksTimeLimit &&
          "a judge derives the time limit from the package's accepted submissions; give the contest's with --timeout",
      ),
    ],
    timingWarnings: [hasPrograms && lacking ? noLauncherWarning : [], (hasBuiltins && lackOfKernels()) || []].flat(),
  };
}
