// The commands that reports offer to the user: to run a task again, to run a tuned setting, and to show a task. A
// `run` command is the run's request, narrowed to one variant and turned back into flags.

import { isAbsolute, relative, resolve } from "node:path";
import { tuningSpec } from "../analysis/tuning/outcomes.ts";
import { isFile } from "../core/files.ts";
import { PROGRAM_OPTIONS, type Request, replayWords, type SolverChoice } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { pathArgument, printable, shellLine, solvepoolCommand } from "../core/words.ts";
import { patternsFor, SEED_PLACEHOLDER, type SolverPatterns, type SolverSpec } from "../engine/protocol.ts";
import type { TaskName } from "../engine/task-files.ts";
import { isBuiltinId } from "../problems/index.ts";
import type { RunRecord } from "../record/record.ts";

/** Unsets the options that are about many tasks. The variant's parameters, seed and revision take their place. */
const WHOLE_RUN_OPTIONS_UNSET = {
  exclude: undefined,
  failFast: undefined,
  answers: undefined,
  minimize: undefined,
  maximize: undefined,
  best: undefined,
  bestColumn: undefined,
  params: undefined,
  seeds: undefined,
  commits: undefined,
  failSlower: undefined,
  failWorse: undefined,
  export: undefined,
  profile: undefined,
  note: undefined,
  feature: undefined,
  features: undefined,
  by: undefined,
  shard: undefined,
  slurm: undefined,
  sbatch: undefined,
};

const PROGRAM_OPTIONS_UNSET = Object.fromEntries(PROGRAM_OPTIONS.map(([key]) => [key, undefined]));

/** The entry in `solvers` that names this solver. */
export function solverChoice(spec: SolverSpec): Exclude<SolverChoice, string> {
  if (spec.revision) return spec.revision.choice;
  if (spec.kind === "builtin") return { solver: spec.name };
  return spec.kind === "module" ? { solver: spec.member ?? spec.path } : (spec.choice ?? { cmd: spec.label });
}

/**
 * The values of `--param` for one variant. A command gets only the parameters that it has a placeholder for, since its
 * `{params}` is already spelled out. An inactive parameter gets an empty value.
 */
function paramOptions({ params = {} }: SolverSpec, names: string[], cmd: string | undefined): Request["params"] {
  const used = names.filter((name) => (cmd === undefined ? Object.hasOwn(params, name) : cmd.includes(`{${name}}`)));
  return Object.fromEntries(used.map((name) => [name, [Object.hasOwn(params, name) ? params[name] : ""]]));
}

/** Turns the patterns of a solver's entry in a batch file into `--result` and `--metric`. */
export function patternOptions({
  result = [],
  reference = result,
  metrics = {},
}: SolverPatterns = {}): Partial<Request> {
  const named = Object.entries(metrics).map(([name, sources]) => [
    name,
    [sources].flat().map((source) => source || true),
  ]);
  return { result: [reference].flat(), metrics: Object.fromEntries(named) };
}

/** What a command is made from. A record has it, and `stress`, which keeps none, has all but the `start`. */
type Replayed = Pick<RunRecord, "request" | "plan"> & { variants: SolverSpec[]; start?: RunRecord["start"] };

/** The command that runs one variant on `paths`. `changes` replace the run's options, and `seed` fills `{seed}`. */
function buildRunCommand(
  { request, plan, start }: Replayed,
  spec: SolverSpec,
  paths: string[],
  changes: Partial<Request>,
  seed?: number,
): string {
  const choice = solverChoice(spec);
  // A program that a batch file names runs in that file's folder, so the whole command must run there.
  const cwd = resolve(
    plan.cwd,
    ("cmd" in choice ? choice.cwd : (request.checkerCwd ?? request.interactorCwd ?? request.oracleCwd)) ?? ".",
  );
  const fromCwd = (path: string): string =>
    cwd === plan.cwd && !isAbsolute(path) ? path : relative(cwd, resolve(plan.cwd, path)) || ".";
  const isPath = (name: string | undefined): name is string =>
    name !== undefined && name !== "generic" && !isBuiltinId(name);
  /** Makes the files in a checker's or an oracle's command absolute, if that command is meant for another folder. */
  const withAbsolutePaths = (line: string | undefined, home = plan.cwd): string | undefined =>
    home === cwd
      ? line
      : line?.replace(/[\w./+-]+/g, (word) => (isFile(resolve(home, word)) ? resolve(home, word) : word));
  const params = paramOptions(
    spec,
    (start?.tuning && plan.params) ?? Object.keys(spec.params ?? {}),
    "cmd" in choice ? choice.cmd : undefined,
  );
  const isInFile = spec.kind === "program" || (spec.kind === "module" && spec.member === undefined);
  const solver =
    "cmd" in choice
      ? { cmd: seed === undefined ? choice.cmd : choice.cmd.replaceAll(SEED_PLACEHOLDER, `${seed}`) }
      : { solver: isInFile ? fromCwd(choice.solver) : choice.solver };
  const words = replayWords({
    ...request,
    ...WHOLE_RUN_OPTIONS_UNSET,
    ...(spec.kind === "program" && spec.settings),
    ...(spec.patterns && patternOptions(patternsFor(plan, spec))),
    against: spec.revision && [spec.revision.commit],
    keep: spec.revision && request.keep?.map(fromCwd),
    problem: isPath(request.problem) ? fromCwd(request.problem) : request.problem,
    checker: withAbsolutePaths(request.checker, request.checkerCwd),
    interactor: withAbsolutePaths(request.interactor, request.interactorCwd),
    oracle: withAbsolutePaths(request.oracle, request.oracleCwd),
    params,
    solvers: [solver],
    // Here `--minimize` affects the verdict, since it keeps a checker's zero points from rejecting the answer.
    ...(plan.scoring?.isCost && { minimize: request.minimize }),
    ...(spec.kind !== "program" && plan.oracle === undefined && PROGRAM_OPTIONS_UNSET),
    ...changes,
  });
  const line = solvepoolCommand(["run", ...paths.map((path) => pathArgument(fromCwd(path))), ...words]);
  return cwd === process.cwd() ? line : `(cd ${shellLine([cwd])} && ${line})`;
}

/** The command that runs a result's task again. */
export const replayCommand = (record: RunRecord, result: Result): string =>
  replayCommandForFile(record, record.instances[result.instance], result);

/** The command that runs a variant on one file. A task without a variant, on an invalid instance, takes the first. */
export function replayCommandForFile(
  record: Replayed,
  path: string,
  { variant, seed }: { variant: number; seed?: number },
): string {
  const spec = record.variants[variant] ?? record.variants[0];
  const seeds = spec.kind === "module" && seed !== undefined ? `${seed}..${seed}` : undefined;
  return buildRunCommand(record, spec, [path], { seeds }, seed);
}

/** If a search was given more paths than this, its command names the folder that holds the instances instead. */
const MAX_PATHS = 10;

/** The command that runs a setting which a search has found, on the instances that the search was given. */
export function commandWithSetting(record: RunRecord, variant: number): string {
  const spec = record.variants[variant];
  const { paths } = tuningSpec(record);
  const { exclude, minimize, maximize, seeds = 1 } = record.request;
  const choice = solverChoice(spec);
  const takesSeed = !("cmd" in choice) || choice.cmd.includes(SEED_PLACEHOLDER);
  const root = relative(record.plan.cwd, resolve(record.plan.cwd, record.start.answersRoot)) || ".";
  const changes = { exclude, minimize, maximize, seeds: takesSeed ? seeds : undefined };
  return buildRunCommand(record, spec, paths.length > MAX_PATHS ? [root] : paths, changes);
}

/**
 * The `show` command for a task. `hasRivals` says that the run has several solvers. If a name is too long or cannot be
 * printed as it is, the command names only the folder, and so shows the first failure.
 */
export function showCommand(folder: string, task?: TaskName, hasRivals = false): string {
  const { instance, solver = "", seed } = task ?? {};
  const solverFlag =
    solver !== "" && (hasRivals || seed !== undefined)
      ? ["--solver", seed === undefined ? solver : `${solver}@${seed}`]
      : [];
  const names = instance === undefined ? [] : [pathArgument(instance), ...solverFlag];
  const isPlain = names.every((name) => printable(name) === name && name.length <= 200);
  return solvepoolCommand(["show", pathArgument(folder), ...(isPlain ? names : [])]);
}
