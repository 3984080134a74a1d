// From a request to a plan and its instances, before anything is written to the run folder.

import { resolve } from "node:path";
import { archiveSuffix } from "../core/archives.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { groupBy } from "../core/lists.ts";
import { parseBudget } from "../core/option-values.ts";
import {
  countsInstructions,
  hasFeatureOptions,
  hasRevisions,
  optionDefault,
  overrideRequest,
  type Request,
  withOverrides,
} from "../core/options.ts";
import { firstCapture } from "../core/paths.ts";
import { MIB } from "../core/units.ts";
import { compact, counted, listed, shellLine } from "../core/words.ts";
import type { Item } from "../engine/items.ts";
import {
  baseSolverLabel,
  hasCode,
  hasTestFiles,
  type InstructionCounter,
  listCodeParts,
  oracleSpec,
  readsReference,
  takesPath,
  type VariantSpec,
} from "../engine/protocol.ts";
import type { BestValues, Feature, SearchProgress, Shard, TuningSpec } from "../record/entries.ts";
import { Assumptions } from "./assumptions.ts";
import type { BatchCommand } from "./batch-format.ts";
import type { Step } from "./build-step.ts";
import { companionFinder, findTestFiles } from "./discover/companions.ts";
import { type Discovery, discover, readInstanceHead } from "./discover/discover.ts";
import { recogniseProblem } from "./discover/problem-of-files.ts";
import { requireAnswersAgree } from "./discover/references.ts";
import { packageLayout, packagePaths } from "./discover/test-groups.ts";
import { makePlan, type Planned } from "./plan.ts";
import { PROJECT_FILE } from "./project-file.ts";
import { holdResources } from "./resources.ts";
import type { RevisionOptions, Revisions } from "./revisions/revisions.ts";

export interface Workload
  extends Discovery,
    Pick<Planned, "plan" | "variants" | "variantOf" | "recorder" | "moreRevisions" | "unbuilt"> {
  assumptions: Assumptions;
  /** The code that lists and watches the project's tree. It is loaded only for a run with code of the user's. */
  projectTree: typeof import("./project-tree.ts") | undefined;
  revisions: Revisions | undefined;
  /** The request, with its batch files merged in. */
  request: Request;
  /** The options that were in force, where batch files or a recognised problem added to them. See `RunStart`. */
  settled: Partial<Request> | undefined;
  baseline: string | undefined;
  warnings: string[];
  best: BestValues | undefined;
  features: Feature[] | undefined;
  /** Under `--shard`, `instances` has only those of the shard, and this has all. */
  wholeSet: string[];
  shard: Shard | undefined;
  tuning: Omit<TuningSpec, keyof SearchProgress> | undefined;
  itemFor(instance: number): Item;
  /** Searches for the instances again, as `--watch` does. */
  discoverAgain(): Discovery;
  /** Frees what the solvers were loaded from. */
  release(): Promise<void>;
}

interface PrepareOptions extends RevisionOptions {
  command?: BatchCommand;
  assumeSame?: string[];
  /** Is called with the request once its batch files are merged in, before anything is built. */
  onRequest?(request: Request): void | Promise<void>;
}

/** A module is checked in a fresh process at the last instance. With this few, that would take as long as the run. */
const FEW_INSTANCES = 8;

/** Whether the path names one JSON file, and is neither a glob nor a list of paths. */
export const mayBeBatchFile = (path: string, cwd = "."): boolean =>
  /\.json$/i.test(path) && (!/^@|[*?[{(]/.test(path) || isFile(resolve(cwd, path)));

/** Merges batch files into the request, under its flags. `origin` has the place of each option that a file gave. */
export async function withBatchFiles(
  given: Request,
  command: BatchCommand,
): Promise<{ request: Request; origin: Map<string, string> }> {
  let settings: Partial<Request> = {};
  let paths: string[] = [];
  const origin = new Map<string, string>();
  for (const path of given.paths ?? []) {
    const batch =
      mayBeBatchFile(path, given.cwd) && (await (await import("./batch-file.ts")).loadBatchFile(path, given, command));
    if (!batch) {
      paths.push(path);
      continue;
    }
    paths = paths.concat(batch.paths);
    settings = overrideRequest(settings, batch);
    for (const key of Object.keys(withOverrides({}, batch)))
      if (!(key in withOverrides({}, given))) origin.set(key, `${path}: ${key}`);
  }
  // A baseline among the file's solvers means nothing once flags have replaced them.
  if (given.solvers?.length) settings.baseline = undefined;
  if (given.checker) settings.checkerCwd = undefined;
  if (given.interactor) settings.interactorCwd = undefined;
  if (given.oracle) settings.oracleCwd = undefined;
  if (given.build) settings.buildCwd = undefined;
  if ("gen" in given) settings.genCwd = undefined;
  return { request: { ...overrideRequest(settings as Request, given), paths }, origin };
}

const noPathsError = ({ projectFile }: Request): SolvepoolError =>
  new SolvepoolError(
    projectFile === undefined
      ? `name at least one file, folder, glob or batch file with instances; solvepool init keeps them in ${PROJECT_FILE}`
      : `${projectFile} names no instances; list their folders under "paths"`,
  );

function noInstancesError(
  paths: string[],
  { passedOver: { count, examples }, kindsPassedOver }: Discovery,
): SolvepoolError {
  const flags = [...kindsPassedOver].slice(0, 3).map((kind) => shellLine(["--include", kind]));
  return new SolvepoolError(
    compact(
      `no instance found in ${listed(paths.slice(0, 5))}`,
      count > 0 && `passed over ${counted(count, "file")}, such as ${listed(examples)}`,
      flags.length > 0 && `say which are instances, as with ${listed(flags, "or")}`,
    ).join("; "),
  );
}

/** Whether any file is to be unpacked. One archive of each kind is tried, so that a missing tool shows early. */
function hasArchives({ instances, references }: Discovery, request: Request): boolean {
  const all = [...(request.decompress === false ? [] : instances), ...references.values()];
  const archives = all.filter(archiveSuffix);
  const trying = { ...request, decompress: true, inputBytes: MIB };
  for (const [path] of groupBy(archives, archiveSuffix).values()) readInstanceHead(path, trying);
  return archives.length > 0 && request.decompress !== false;
}

/** Tries `--group` on every path under a time limit, since the record later applies the expression without one. */
async function requireGroups(source: string, instances: string[]): Promise<void> {
  const { withRegexTimeout } = await import("../engine/search.ts");
  const pattern = new RegExp(source);
  if (withRegexTimeout(source, () => instances.filter((path) => firstCapture(path, pattern))).length === 0)
    throw new SolvepoolError(`--group captures nothing in any path, such as ${instances[0]}`);
}

/** Restores the variants that a schedule added to the resumed run, with today's code, if their solver remains. */
async function restoreAdded({ variants, variantOf, space }: Planned, earlier: VariantSpec[] = []): Promise<void> {
  const keys = new Set(variants.map(({ key }) => key));
  // A search may resume with another start, so its earlier start is restored too.
  for (const spec of earlier.filter(({ added, key }) => (added || space) && !keys.has(key))) {
    const variant = await variantOf(baseSolverLabel(spec), spec.params ?? {});
    if (variant) variants.push({ ...variant, added: true });
  }
}

function chooseBaseline(request: Request, variants: VariantSpec[], place: string | undefined): string | undefined {
  const labels = [...new Set(variants.map(({ label }) => label))];
  const baseline = request.baseline || variants.find(({ revision }) => revision)?.label;
  if (baseline !== undefined && !labels.includes(baseline)) {
    const cause = `the baseline ${request.baseline} is not one of the solvers, which are ${listed(labels)}`;
    throw new SolvepoolError(compact(place, cause).join(": "));
  }
  return baseline;
}

async function buildWorkload(
  request: Request,
  origin: Map<string, string>,
  revisions: Revisions | undefined,
  counter: InstructionCounter | undefined,
  { earlier, assumeSame, command = "run" }: PrepareOptions,
): Promise<Omit<Workload, "release">> {
  const { cwd } = request;
  /** Without `--problem`, the instances are found first, since they show which problem it is. */
  const early =
    request.problem === undefined && request.paths?.length ? discover(request.paths, request, true) : undefined;
  const { problem: recognised, refusal } = early ? recogniseProblem(request.paths ?? [], early, request) : {};
  request.problem ??= recognised;
  const assumptions = new Assumptions(assumeSame);
  const circumstances = { places: origin, isSearch: command === "tune", revisions, assumptions, counter };
  const planned = await makePlan((await revisions?.withBuiltHelpers(request)) ?? request, ["default"], circumstances);
  const { plan, variants, variantOf, space, problem, recorder, moreRevisions, unbuilt } = planned;
  if (refusal) throw new SolvepoolError(refusal);
  await restoreAdded(planned, earlier?.variants);
  const baseline = chooseBaseline(request, variants, origin.get("baseline"));
  const { packageFolder } = problem;
  const paths = packageFolder ? packagePaths(request.paths ?? [], cwd, packageFolder) : (request.paths ?? []);
  if (paths.length === 0) throw noPathsError(request);
  const places = packageLayout(problem);
  const discoverIn = (roots: string[]): Discovery =>
    discover(roots, request, plan.problem.kind === "builtin", places?.isHidden);
  const { test: testPaths = [] } = request;
  const discoverAgain = (): Discovery => discoverIn([...paths, ...testPaths]);
  const found = (plan.problem.kind === "builtin" && testPaths.length === 0 && early) || discoverAgain();
  const { instances, references } = found;
  if (instances.length === 0) throw noInstancesError(paths, found);
  plan.decompress = hasArchives(found, request) || undefined;
  if (request.references !== undefined && references.size === 0)
    throw new SolvepoolError(`--answers ${request.references} fits no instance, such as ${instances[0]}`);
  if (readsReference(plan)) for (const answers of found.rivals) requireAnswersAgree(answers, cwd);
  if (plan.group !== undefined) await requireGroups(plan.group, instances);
  const instancesIn = (roots: string[]): string[] => {
    const side = discoverIn(roots);
    if (side.instances.length > 0) return side.instances;
    throw noInstancesError(roots, side);
  };
  const sides = testPaths.length > 0 ? { training: instancesIn(paths), test: instancesIn(testPaths) } : undefined;
  const heldOut = space && (await import("./held-out.ts")).holdOut(instances, cwd, sides, earlier);
  const budget = parseBudget(request.budget ?? optionDefault("budget", "tune"));
  const seed = request.seed ?? optionDefault("seed", "tune");
  const hints = { column: request.bestColumn?.toString(), objective: plan.objective?.name };
  const bestValues =
    request.best === undefined
      ? undefined
      : (await import("./best-values.ts")).readBestValues(request.best, instances, cwd, hints);

  // A package's test gives a solver only its `.files` folder. The other files beside it are for the judges.
  const findCompanions = places
    ? hasTestFiles(plan) && ((path: string) => findTestFiles(path, cwd))
    : [...variants, oracleSpec(plan)].some(takesPath) && companionFinder(cwd);
  const hasModule = variants.some(({ kind }) => kind === "module");
  const features = hasFeatureOptions(request)
    ? (await import("./features.ts")).readFeatures(request, instances)
    : undefined;
  const whole = { instances, best: bestValues?.best, features, shard: undefined };
  const part = request.shard === undefined ? whole : (await import("./shard.ts")).takeShard(request, found, whole);
  const itemFor = (instance: number): Item => {
    const source = part.instances[instance];
    const item: Item = { instance, source };
    if (references.size > 0) item.reference = references.get(source);
    if (findCompanions) item.companions = findCompanions(source, references.get(source));
    if (places) item.testGroup = places.findTestGroup(resolve(cwd, source));
    if (space) item.process = plan.objective && !plan.needed && !counter ? "unseen" : "warm";
    else if (hasModule) item.isLast = instance === Math.max(part.instances.length - 1, FEW_INSTANCES);
    return item;
  };
  return {
    ...found,
    ...part,
    wholeSet: instances,
    warnings: [
      planned.warnings,
      planned.timingWarnings,
      problem.scoringWarning ?? [],
      bestValues?.warnings ?? [],
      heldOut?.warnings ?? [],
    ].flat(),
    tuning: heldOut && { space, budget, seed, test: heldOut.test, copies: heldOut.copies, paths },
    request,
    settled: origin.size > 0 || recognised ? { ...request, paths: undefined, solvers: undefined } : undefined,
    baseline,
    projectTree: listCodeParts(plan, variants).some(hasCode) ? await import("./project-tree.ts") : undefined,
    plan,
    variants,
    variantOf,
    recorder,
    moreRevisions,
    revisions,
    assumptions,
    unbuilt,
    itemFor,
    discoverAgain,
  };
}

/** Runs `--build` in the working tree. Results depend only on what it makes, so it is observed only for `--watch`. */
export async function runUsersBuild(line: string, step: Step): Promise<void> {
  const [{ runBuildLine }, { newTrace }, { planningListeners }] = await Promise.all([
    import("./build-step.ts"),
    import("./compile.ts"),
    import("./observer.ts"),
  ]);
  if (planningListeners.size === 0) return runBuildLine(line, step);
  const trace = await newTrace();
  await trace.record([], () => runBuildLine(line, { ...step, trace }));
}

/** Plans a request, and finds its instances. The caller must call the workload's `release` when it is done. */
export async function prepareWorkload(given: Request, options: PrepareOptions = {}): Promise<Workload> {
  const endHold = holdResources();
  let revisions: Revisions | undefined;
  const release = async (): Promise<void> => {
    await revisions?.release();
    endHold();
  };
  try {
    const { command = "run" } = options;
    const { request, origin } = await withBatchFiles(given, command);
    await options.onRequest?.(request);
    const counter = countsInstructions(request, command)
      ? await (await import("./counter.ts")).findCounter(request)
      : undefined;
    const { cwd, build, buildCwd = cwd } = request;
    if (hasRevisions(request))
      revisions = await (await import("./revisions/revisions.ts")).Revisions.open(request, options);
    else if (build && !options.isBuilt) await runUsersBuild(build, { cwd: buildCwd, abort: options.signal });
    return { ...(await buildWorkload(request, origin, revisions, counter, options)), release };
  } catch (error) {
    await release();
    throw error;
  }
}
