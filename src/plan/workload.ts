// From a request to a plan and its instances, before anything is written to the run folder.

import { resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import { budgetOf } from "../core/option-values.ts";
import { defaultOf, hasRevisions, overridden, overriddenRequest, type Request, replayWords } from "../core/options.ts";
import type { Following } from "../core/progress.ts";
import { mendable, ownCommand } from "../core/remedy.ts";
import { asPath, counted, listed, said } from "../core/words.ts";
import type { Item } from "../engine/items.ts";
import { oracleOf, solverOf, takesPath, type VariantSpec } from "../engine/protocol.ts";
import type { BestValues, Course, Tuning } from "../record/entries.ts";
import type { RunRecord } from "../record/record.ts";
import { archiveWarnings, requireUnpackers } from "./discover/archives.ts";
import { companionFinder } from "./discover/companions.ts";
import { type Discovery, discover } from "./discover/discover.ts";
import { OneProblem } from "./discover/one-problem.ts";
import { packageOfFiles } from "./discover/problem-of-files.ts";
import { rivalWarnings } from "./discover/rival-answers.ts";
import { requireNoSources } from "./discover/stray-sources.ts";
import { packagePaths, placesIn } from "./discover/test-groups.ts";
import { type Circumstances, makePlan, type Planned } from "./plan.ts";
import type { Revisions } from "./revisions/revisions.ts";
import { holdTranslations } from "./translation-folders.ts";

export interface Workload
  extends Discovery,
    Pick<Planned, "plan" | "variants" | "variantOf" | "watched" | "sources" | "unbuilt"> {
  /** With its batch files read in. */
  request: Request;
  /** See `RunStart`. */
  settled: Partial<Request> | undefined;
  baseline: string | undefined;
  best: BestValues | undefined;
  tuning: Omit<Tuning, keyof Course> | undefined;
  oneProblem: OneProblem | undefined;
  itemFor(instance: number): Item;
  /** The instances as they are now. */
  discoverAgain(): Discovery;
  /** Frees what the solvers were loaded from. */
  release(): Promise<void>;
}

interface Occasion extends Following {
  command?: CommandName;
  /** The invocation that is resumed, without its results. */
  earlier?: RunRecord;
  /** Gets the request with its batch files read in, before anything is built. */
  onRequest?(request: Request): void | Promise<void>;
}

export const mayBeBatchFile = (path: string): boolean => /^[^*?]*\.json$/i.test(path);

async function withBatchFiles(given: Request): Promise<{ request: Request; origin: Map<string, string> }> {
  let settings: Partial<Request> = {};
  let paths: string[] = [];
  const origin = new Map<string, string>();
  for (const path of given.paths ?? []) {
    const batch = mayBeBatchFile(path) && (await (await import("./batch-file.ts")).loadBatchFile(path, given));
    if (!batch) {
      paths.push(path);
      continue;
    }
    paths = paths.concat(batch.paths);
    settings = overriddenRequest(settings, batch);
    for (const key of Object.keys(overridden({}, batch)))
      if (!(key in overridden({}, given))) origin.set(key, `${path}: ${key}`);
  }
  // A baseline among the file's solvers means nothing once flags have replaced them.
  if (given.solvers?.length) settings.baseline = undefined;
  if (given.checker) settings.checkerCwd = undefined;
  if (given.oracle) settings.oracleCwd = undefined;
  if (given.build) settings.buildCwd = undefined;
  return { request: { ...overriddenRequest(settings as Request, given), paths }, origin };
}

/** With the command that would take the commonest kind of the files that were passed over. */
function noInstances(
  paths: string[],
  { passedOver, kindsPassedOver, warnings }: Discovery,
  request: Request,
  command: CommandName,
): SolvepoolError {
  const { count, examples } = passedOver;
  const notes = said(count > 0 && `passed over ${counted(count, "file")}, such as ${listed(examples)}`, ...warnings);
  const message = [`no instance found in ${listed(paths.slice(0, 5))}`, ...notes].join(": ");
  const [[extension] = []] = [...kindsPassedOver].sort(([, a], [, b]) => b - a);
  if (extension === undefined) return mendable(message, { drop: paths, find: "instances" });
  const include = [extension ? `*${extension}` : "+([^./])"];
  const words = replayWords({ ...request, problem: request.problem ?? "generic", include }, command);
  const lacking = request.problem === undefined && !request.solvers?.length ? " --solver FILE" : "";
  return new SolvepoolError(
    `${message}\nIf those are the instances, name them with --include:\n${ownCommand([command, ...paths.map(asPath), ...words])}${lacking}`,
  );
}

/** Those that a schedule had added join again, with today's code, where their solver is still in the run. */
async function restoreAdded({ variants, variantOf, space }: Planned, earlier: VariantSpec[] = []): Promise<void> {
  const keys = new Set(variants.map(({ key }) => key));
  // A search may start from another setting now.
  for (const spec of earlier.filter(({ added, key }) => (added || space) && !keys.has(key))) {
    const variant = await variantOf(solverOf(spec), spec.params ?? {});
    if (variant) variants.push({ ...variant, added: true });
  }
}

function chooseBaseline(request: Request, variants: VariantSpec[], place: string | undefined): string | undefined {
  const labels = [...new Set(variants.map(({ label }) => label))];
  const baseline = request.baseline || variants.find(({ revision }) => revision)?.label;
  if (baseline !== undefined && !labels.includes(baseline)) {
    const cause = `the baseline ${request.baseline} is none of the solvers, which are ${listed(labels)}`;
    throw new SolvepoolError(said(place, cause).join(": "));
  }
  return baseline;
}

async function workloadOf(
  request: Request,
  origin: Map<string, string>,
  built: Pick<Circumstances, "revisions" | "buildStamp">,
  { earlier, command = "run" }: Occasion,
): Promise<Omit<Workload, "release">> {
  const { cwd } = request;
  const early =
    request.problem === undefined && request.paths?.length ? discover(request.paths, request, true) : undefined;
  if (early) await requireNoSources(request, early);
  const recognised = early && packageOfFiles(request.paths ?? [], early, request);
  request.problem ??= recognised;
  const planned = await makePlan(request, ["default"], { places: origin, isSearch: command === "tune", ...built });
  const { plan, variants, variantOf, space, problem, watched, sources, unbuilt } = planned;
  await restoreAdded(planned, earlier?.variants);
  const baseline = chooseBaseline(request, variants, origin.get("baseline"));
  const { packageFolder } = problem;
  const paths = packageFolder ? packagePaths(request.paths ?? [], cwd, packageFolder) : (request.paths ?? []);
  if (paths.length === 0) throw mendable("name at least one file, folder, glob or batch file with instances", {});
  const places = placesIn(problem);
  const discoverIn = (own: string[]): Discovery =>
    discover(own, request, plan.problem.kind === "builtin", places?.isHidden);
  const { test: testPaths = [] } = request;
  const discoverAgain = (): Discovery => discoverIn([...paths, ...testPaths]);
  const found = (!recognised && testPaths.length === 0 && early) || discoverAgain();
  if (!early) await requireNoSources(request, found);
  const { instances, references } = found;
  found.warnings.push(...archiveWarnings(request, found), ...rivalWarnings(found, cwd));
  if (instances.length === 0) throw noInstances(paths, found, request, command);
  if (plan.decompress) await requireUnpackers(found, cwd);
  const instancesIn = (own: string[]): string[] => {
    const side = discoverIn(own);
    if (side.instances.length > 0) return side.instances;
    throw noInstances(own, side, request, command);
  };
  const sides = testPaths.length > 0 ? { training: instancesIn(paths), test: instancesIn(testPaths) } : undefined;
  const heldOut = space && (await import("./held-out.ts")).holdOut(instances, cwd, sides, earlier);
  const budget = budgetOf(request.budget ?? defaultOf("budget", "tune"));
  const seed = request.seed ?? defaultOf("seed", "tune");
  const wanted = { column: request.bestColumn?.toString(), objective: plan.objective?.name };
  const known =
    request.best === undefined
      ? undefined
      : (await import("./best/values.ts")).readBestValues(request.best, instances, cwd, wanted);
  const mayMix = plan.problem.id === undefined && variants.some(({ kind }) => kind !== "builtin");
  const oneProblem = mayMix ? new OneProblem(instances, cwd) : undefined;

  // Those of a package's test are for the judges.
  const companionsOf = !places && [...variants, oracleOf(plan)].some(takesPath) && companionFinder(cwd);
  const itemFor = (instance: number): Item => {
    const source = instances[instance];
    const item: Item = { instance, source };
    if (references.size > 0) item.reference = references.get(source);
    if (companionsOf) item.companions = companionsOf(source, references.get(source));
    if (places) item.testGroup = places.testGroupOf(resolve(cwd, source));
    return item;
  };
  return {
    ...found,
    warnings: [
      planned.warnings,
      planned.timingWarnings,
      planned.sweepWarnings,
      problem.scoringWarning ?? [],
      found.warnings,
      known?.warnings ?? [],
      heldOut?.warnings ?? [],
      plan.group === undefined ? [] : (await import("./groups.ts")).groupWarnings(plan.group, instances),
      oracleOf(plan) && references.size >= instances.length
        ? "every instance has a reference answer, so the oracle is not asked"
        : [],
    ].flat(),
    best: known?.best,
    tuning: heldOut && { space, budget, seed, test: heldOut.test, copies: heldOut.copies, paths },
    request,
    settled: origin.size > 0 || recognised ? { ...request, paths: undefined, solvers: undefined } : undefined,
    baseline,
    ...{ plan, variants, variantOf, watched, sources, unbuilt, oneProblem, itemFor, discoverAgain },
  };
}

export async function prepare(given: Request, occasion: Occasion = {}): Promise<Workload> {
  const letGo = holdTranslations();
  let revisions: Revisions | undefined;
  const release = async (): Promise<void> => {
    await revisions?.release();
    letGo();
  };
  try {
    const { request, origin } = await withBatchFiles(given);
    await occasion.onRequest?.(request);
    const { cwd, build, buildCwd = cwd } = request;
    // First, since a build may take long, and a misspelt revision should not wait for it.
    if (hasRevisions(request))
      revisions = await (await import("./revisions/revisions.ts")).Revisions.open(request, occasion);
    const buildStamp = build && (await (await import("./build-sources.ts")).buildStampOf(request));
    if (build) await (await import("./build-step.ts")).runBuildLine(build, buildCwd, {}, occasion.signal);
    return { ...(await workloadOf(request, origin, { revisions, buildStamp }, occasion)), release };
  } catch (error) {
    await release();
    throw error;
  }
}
