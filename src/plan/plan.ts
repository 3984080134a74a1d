import { blaming, SolvepoolError } from "../core/errors.ts";
import { seedRangeOf } from "../core/option-values.ts";
import { limitsOf, type Request, type SolverChoice } from "../core/options.ts";
import type { Space } from "../core/space/space.ts";
import { STANDING_METRICS } from "../core/verdict.ts";
import { listed, said } from "../core/words.ts";
import {
  type Fingerprinted,
  fileOf,
  hasCode,
  type Plan,
  type SolverSpec,
  type VariantSpec,
} from "../engine/protocol.ts";
import { projectOf } from "../journal/project.ts";
import { lackOfKernels } from "../problems/index.ts";
import type { RunStart, Unbuilt } from "../record/entries.ts";
import { sha256In } from "../record/file-table.ts";
import type { Assumptions } from "./assumptions.ts";
import { isBuildProduct } from "./cache.ts";
import { flagsIn } from "./candidates.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { requireComparisonForFlags, tokenOptionsOf } from "./judging.ts";
import { chooseObjective, patternsOf, requireFreeNames, requireMeasurable, scoringOf } from "./measures.ts";
import { chooseProblem } from "./problem.ts";
import { ReadRecorder } from "./read-recorder.ts";
import type { Remarks } from "./read-set.ts";
import { readSetOf, stateOf } from "./read-set.ts";
import type { Revisions } from "./revisions/revisions.ts";
import { chooseVariants, type ReadBy } from "./solvers.ts";
import { type Seeds, Sweep, type Values } from "./variants.ts";

export interface Planned {
  plan: Plan;
  variants: VariantSpec[];
  /** For a run that is under way. Undefined where it has no such solver with those parameters. */
  variantOf(solver: string, values: Values): Promise<VariantSpec | undefined>;
  /** Where `variants` has only the first of the settings that can be had. */
  space: Space | undefined;
  problem: ChosenProblem;
  warnings: string[];
  /** For a command that reports times. */
  timingWarnings: string[];
  /** It has what each part was built or loaded from. */
  recorder: ReadRecorder;
  /** For a part that is not among the variants. */
  recorded<Spec extends Fingerprinted>(part: Spec & Remarks): Spec;
  /** `--commits`: those that turn out to count, given the files that the tasks of each revision have read. */
  moreRevisions(readBy: ReadBy): Promise<{ variants: VariantSpec[]; unbuilt: Unbuilt[] }>;
  unbuilt: RunStart["unbuilt"];
}

export interface Circumstances {
  /** For each option that a batch file gave, its place there. */
  places?: Map<string, string>;
  /** The parts are only offered: whoever uses them says how they go together. */
  isOffer?: boolean;
  /** Parameters have ranges, and there is one variant at first. */
  isSearch?: boolean;
  revisions?: Revisions;
  assumptions?: Assumptions;
}

/** Puts what the part has read into the run's files. */
function recordedIn<Spec extends Fingerprinted>(recorder: ReadRecorder, part: Spec & Remarks): Spec {
  const { reads, warnings: _, ...spec } = part;
  const file = fileOf(spec);
  if (!reads || file === undefined) return spec as Spec;
  if (isBuildProduct(file)) recorder.add(readSetOf([file]));
  return { ...(spec as Spec), read: recorder.addPlanned(reads), sha256: sha256In(stateOf(file)) };
}

function requireProgramForFlags(request: Request, solvers: SolverSpec[]): void {
  const flags = listed(flagsIn(request.checker === undefined ? request : { ...request, privateDir: undefined }));
  if (flags !== "" && !solvers.some(({ kind }) => kind === "program"))
    throw new SolvepoolError(`only a program can take ${flags}: give one with --cmd, or a source file with --solver`);
}

async function chooseSweep(
  request: Request,
  seeds: Seeds | undefined,
  { isOffer, isSearch }: Circumstances,
): Promise<{ sweep: Sweep; space?: Space }> {
  const given = new Sweep(request.params, seeds, isOffer || seeds !== undefined);
  if (!isSearch && !isOffer) return { sweep: given };
  const { SearchedSpace } = await import("./space/searched.ts");
  if (!isSearch && !SearchedSpace.isNeededFor(request, given)) return { sweep: given };
  const sweep = await SearchedSpace.of(request, seeds);
  return { sweep, space: sweep.space };
}

/** Refuses a parameter or a metric that has the name of another column. */
function parameterNamesOf(
  request: Request,
  sweep: Sweep,
  space: Space | undefined,
  places: Circumstances["places"],
): string[] {
  const entries = (request.solvers ?? []).filter((own) => typeof own === "object");
  const ownNames = (key: "params" | "metrics"): string[] => entries.flatMap((own) => Object.keys(own[key] ?? {}));
  const names = [...new Set([...sweep.names, ...ownNames("params")])];
  const parameters =
    space?.parameters ??
    names.map((name) => ({ name, place: places?.get(sweep.names.includes(name) ? "params" : "solvers") }));
  // The command that a search ends in spells `{params}` out, so it never names those parameters.
  const isNamed = ({ name }: { name: string }): boolean =>
    !space ||
    !request.solvers?.every((own) => typeof own === "object" && "cmd" in own && !own.cmd.includes(`{${name}}`));
  const metrics = [...Object.keys(request.metrics ?? {}), ...ownNames("metrics")];
  requireFreeNames(metrics, parameters.filter(isNamed), places?.get(request.metrics ? "metrics" : "solvers"));
  return names;
}

/** Finds, compiles and loads all that a request names. Whatever is wrong with it fails here, once. */
export async function makePlan(
  request: Request & { gen?: string },
  defaultSolvers: SolverChoice[],
  { places, isOffer, isSearch, revisions, assumptions }: Circumstances = {},
): Promise<Planned> {
  const [{ cwd }, project] = [request, projectOf(request)];
  const seeds = request.seeds === undefined ? undefined : seedRangeOf(request.seeds);
  const { sweep, space } = await chooseSweep(request, seeds, { isOffer, isSearch });
  const names = parameterNamesOf(request, sweep, space, places);
  const under = <T>(key: string, step: Promise<T>): Promise<T> => blaming(places?.get(key), step);
  const problem = await under("problem", chooseProblem(request.problem, cwd));
  const { cpuLimitMs, timeoutMs = cpuLimitMs === undefined ? problem.limits?.timeoutMs : undefined } = request;
  const { memoryBytes = problem.limits?.memoryBytes, outputBytes = problem.limits?.outputBytes } = request;
  const limits = limitsOf({ cpuLimitMs, timeoutMs, memoryBytes, outputBytes });
  const helpers = (request.checker ?? request.oracle ?? request.gen) !== undefined && (await import("./helpers.ts"));
  const checker = helpers ? await under("checker", helpers.chooseChecker(request, problem)) : problem.checker;
  const choices = request.solvers?.length ? request.solvers : defaultSolvers;
  // Side by side, since each may need a compiler.
  const [{ variants: solvers, variantOf, unbuilt, moreRevisions }, oracle, generator] = await Promise.all([
    under("solvers", chooseVariants(choices, problem, { ...request, sweep }, revisions)),
    helpers ? under("oracle", helpers.chooseOracle(request, problem)) : undefined,
    helpers ? helpers.chooseGenerator(request) : undefined,
  ]);
  const obstacle = solvers.map((solver) => problem.obstacleTo?.(solver)).find(Boolean);
  if (obstacle) throw new SolvepoolError(obstacle);
  const hasPrograms = solvers.some(({ kind }) => kind === "program");
  const hasBuiltins = solvers.some(({ kind }) => kind === "builtin");
  const needsLauncher = [...solvers, problem.spec, checker, generator, oracle].some(hasCode);
  const { launcher, lacking } = needsLauncher ? await (await import("./compile.ts")).buildLauncher() : {};
  const observer = launcher ? await (await import("./observer.ts")).observerFor(launcher) : undefined;
  const recorder = new ReadRecorder({ cwd, project, observer }, assumptions);
  const recorded: Planned["recorded"] = (part) => recordedIn(recorder, part);
  const slower = `cpu_ms and peak_kb are empty, and solve_ms includes a few ms of starting the process: ${lacking}`;
  const plan: Plan = {
    ...{ cwd, project, limits, inputBytes: request.inputBytes, launcher, observer },
    problem: recorded({ ...problem.spec, reads: problem.reads }),
    checker: checker && {
      ...recorded(checker),
      privateDir: request.privateDir || undefined,
      ignoresReference: request.reference === false || undefined,
    },
    oracle: oracle && recorded(oracle),
    generator: generator && recorded(generator),
    tokens: tokenOptionsOf(request),
    patterns: patternsOf(request),
    group: request.group,
    params: names.length > 0 ? names : undefined,
    seeds: seeds?.count,
    firstSeed: seeds?.first,
    profile: request.profile || undefined,
  };
  const objective = chooseObjective(request, plan, solvers, problem, lacking);
  requireMeasurable(plan, solvers, lacking);
  requireProgramForFlags(request, oracle ? [...solvers, oracle] : solvers);
  if (request.reference === false && !checker)
    throw new SolvepoolError("only a --checker, or a package's validator, can take --no-reference");
  if (!isOffer) requireComparisonForFlags(plan, request);
  const lacksTimeLimit = problem.derivesTimeLimit && !isOffer && solvers.length > 0 && !(timeoutMs ?? cpuLimitMs);
  const needed =
    STANDING_METRICS.find((name) => name === objective?.name) ?? (limits.cpuLimitMs ? "cpu_ms" : undefined);
  return {
    plan: { ...plan, objective, scoring: scoringOf(request, plan, objective), needed },
    variants: solvers.map(recorded),
    unbuilt: unbuilt.length > 0 ? unbuilt : undefined,
    async variantOf(solver, values) {
      const variant = await variantOf(solver, values);
      return variant && recorded(variant);
    },
    async moreRevisions(readBy) {
      const more = await moreRevisions(readBy);
      return { ...more, variants: more.variants.map(recorded) };
    },
    recorder,
    recorded,
    space,
    problem,
    warnings: [
      ...new Set([...solvers, checker, oracle, generator, problem].flatMap((part) => part?.warnings ?? [])),
      ...(revisions?.warnings ?? []),
      ...sweep.warnings,
      ...said(
        lacksTimeLimit &&
          "a judge derives the time limit from the package's accepted submissions; give the contest's with --timeout",
      ),
    ],
    timingWarnings: [hasPrograms && lacking ? slower : [], (hasBuiltins && lackOfKernels()) || []].flat(),
  };
}
