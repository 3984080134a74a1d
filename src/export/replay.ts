// Commands that run a part of a run again.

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

/** These are about many tasks. The variant's own parameters, seed and revision take their place. */
const LEFT_OUT = {
  exclude: undefined,
  failFast: undefined,
  answers: undefined,
  minimize: undefined,
  maximize: undefined,
  best: undefined,
  bestColumn: undefined,
  params: undefined,
  seeds: undefined,
  ...{ commits: undefined, failSlower: undefined, failWorse: undefined, export: undefined, profile: undefined },
};

const NO_PROGRAM_FLAGS = Object.fromEntries(PROGRAM_OPTIONS.map(([key]) => [key, undefined]));

function choiceOf(spec: SolverSpec): Exclude<SolverChoice, string> {
  if (spec.revision) return spec.revision.choice;
  if (spec.kind === "builtin") return { solver: spec.name };
  return spec.kind === "module" ? { solver: spec.member ?? spec.path } : (spec.choice ?? { cmd: spec.label });
}

/** A search has too many instances to name, unless they were named by a few paths. */
const MOST_PATHS = 10;

/** `{params}` is spelled out in a variant's command, and a parameter that is inactive is empty. */
function paramsOf({ params: own = {} }: SolverSpec, names: string[], cmd: string | undefined): Request["params"] {
  const taken = names.filter((name) => (cmd === undefined ? Object.hasOwn(own, name) : cmd.includes(`{${name}}`)));
  return Object.fromEntries(taken.map((name) => [name, [Object.hasOwn(own, name) ? own[name] : ""]]));
}

/** The flags for what a solver's own entry gave. */
function measuresIn({ result = [], reference = result, metrics = {} }: SolverPatterns = {}): Partial<Request> {
  const named = Object.entries(metrics).map(([name, sources]) => [name, [sources].flat().map((own) => own || true)]);
  return { result: [reference].flat(), metrics: Object.fromEntries(named) };
}

/** `seed` goes into a program's command, and `changes` replace the run's options. */
function commandFor(
  { request, plan, start }: RunRecord,
  spec: SolverSpec,
  paths: string[],
  changes: Partial<Request>,
  seed?: number,
): string {
  const choice = choiceOf(spec);
  // What a batch file names runs in that file's folder.
  const cwd = resolve(plan.cwd, ("cmd" in choice ? choice.cwd : (request.checkerCwd ?? request.oracleCwd)) ?? ".");
  const from = (path: string): string =>
    cwd === plan.cwd && !isAbsolute(path) ? path : relative(cwd, resolve(plan.cwd, path)) || ".";
  const isPath = (name: string | undefined): name is string =>
    name !== undefined && name !== "generic" && !isBuiltinId(name);
  const rebased = (line: string | undefined, home = plan.cwd): string | undefined =>
    home === cwd
      ? line
      : line?.replace(/[\w./+-]+/g, (word) => (isFile(resolve(home, word)) ? resolve(home, word) : word));
  const params = paramsOf(
    spec,
    (start.tuning && plan.params) ?? Object.keys(spec.params ?? {}),
    "cmd" in choice ? choice.cmd : undefined,
  );
  const isInFile = spec.kind === "program" || (spec.kind === "module" && spec.member === undefined);
  const own =
    "cmd" in choice
      ? { cmd: seed === undefined ? choice.cmd : choice.cmd.replaceAll(SEED_PLACEHOLDER, `${seed}`) }
      : { solver: isInFile ? from(choice.solver) : choice.solver };
  const words = replayWords({
    ...{ ...request, ...LEFT_OUT, ...(spec.kind === "program" ? spec.settings : {}) },
    ...(spec.patterns && measuresIn(patternsFor(plan, spec))),
    against: spec.revision && [spec.revision.commit],
    keep: spec.revision && request.keep?.map(from),
    problem: isPath(request.problem) ? from(request.problem) : request.problem,
    checker: rebased(request.checker, request.checkerCwd),
    oracle: rebased(request.oracle, request.oracleCwd),
    ...{ params, solvers: [own] },
    ...(plan.scoring?.isCost && { minimize: request.minimize }),
    ...(spec.kind !== "program" && plan.oracle === undefined && NO_PROGRAM_FLAGS),
    ...changes,
  });
  const line = solvepoolCommand(["run", ...paths.map((path) => pathArgument(from(path))), ...words]);
  return cwd === process.cwd() ? line : `(cd ${shellLine([cwd])} && ${line})`;
}

export const replayOf = (record: RunRecord, result: Result): string =>
  replayOn(record, record.instances[result.instance], result);

export function replayOn(
  record: RunRecord,
  path: string,
  { variant, seed }: { variant: number; seed?: number },
): string {
  const spec = record.variants[variant] ?? record.variants[0];
  const seeds = spec.kind === "module" && seed !== undefined ? `${seed}..${seed}` : undefined;
  return commandFor(record, spec, [path], { seeds }, seed);
}

/** Runs a setting that a search has found, on the instances that the search was given. */
export function commandWithSetting(record: RunRecord, variant: number): string {
  const [spec, { paths }] = [record.variants[variant], tuningSpec(record)];
  const [{ exclude, minimize, maximize, seeds = 1 }, choice] = [record.request, choiceOf(spec)];
  const takesSeed = !("cmd" in choice) || choice.cmd.includes(SEED_PLACEHOLDER);
  const root = relative(record.plan.cwd, resolve(record.plan.cwd, record.start.answersRoot)) || ".";
  const changes = { exclude, minimize, maximize, seeds: takesSeed ? seeds : undefined };
  return commandFor(record, spec, paths.length > MOST_PATHS ? [root] : paths, changes);
}

/** `show` needs no more than the folder, which is all that it gets where a name cannot be printed as it is. */
export function showCommand(folder: string, task?: TaskName, hasRivals = false): string {
  const { instance, solver = "", seed } = task ?? {};
  const which =
    solver !== "" && (hasRivals || seed !== undefined)
      ? ["--solver", seed === undefined ? solver : `${solver}@${seed}`]
      : [];
  const names = instance === undefined ? [] : [pathArgument(instance), ...which];
  const isPlain = names.every((name) => printable(name) === name && name.length <= 200);
  return solvepoolCommand(["show", pathArgument(folder), ...(isPlain ? names : [])]);
}
