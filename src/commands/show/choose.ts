// Chooses the task that `show` is to show, from parts of an instance's name and of a solver's label.

import { basename, normalize, resolve } from "node:path";
import { FailFastState } from "../../analysis/fail-fast.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { NO_VARIANT, type Result, type Task } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { listedBriefly, shortened } from "../../core/words.ts";
import { namesakeFiles, unfinishedState } from "../../export/sentences/names.ts";
import type { RunRecord } from "../../record/record.ts";

/** Only the strictest test that any instance passes is used, so that `1` means 1.in and not 10.in too. */
function matchInstances(part: string, { instances, plan }: RunRecord): number[] {
  const wanted = new Set([resolve(part), resolve(plan.cwd, part)]);
  const endsIn = (path: string): boolean => `/${path}`.endsWith(`/${part}`);
  const tests: ((path: string) => boolean)[] = [
    (path) => path.endsWith(basename(part)) && wanted.has(resolve(plan.cwd, path)),
    (path) => endsIn(path) || endsIn(path.replace(/\.[^./]*$/, "")),
    (path) => basename(path).includes(part),
    (path) => path.includes(part),
    (path) => path.toLowerCase().includes(part.toLowerCase()),
  ];
  const fits = tests.find((test) => instances.some(test));
  return instances.flatMap((path, instance) => (fits?.(path) ? instance : []));
}

/**
 * Returns a test of whether a task is by the solver that `part` names, or undefined if it names none. `part` may end in
 * `@SEED`. Only the strictest test that any label passes is used.
 */
function matchSolver(part: string, record: RunRecord): ((task: Task) => boolean) | undefined {
  const { variants, seeds } = record;
  const files = namesakeFiles(record);
  const [, name = part, digits] = /^(.*)@(\d+)$/s.exec(part) ?? [];
  const seed = seeds.find((candidate) => `${candidate}` === digits);
  const tests: [fits: (label: string) => boolean, seed?: number][] = [
    [(label) => label === part],
    [(label) => seed !== undefined && label === name, seed],
    [(label) => Object.hasOwn(files, label) && files[label] === normalize(part)],
    [(label) => label.includes(part)],
    [(label) => seed !== undefined && label.includes(name), seed],
    // The solver's path, as it was given to the run.
    [(label) => label === basename(part).replace(/\.\w+$/, "")],
  ];
  const [fits, wanted] = tests.find(([test]) => variants.some(({ label }) => test(label))) ?? [];
  return (
    fits &&
    ((task) => task.variant !== NO_VARIANT && fits(variants[task.variant].label) && task.seed === (wanted ?? task.seed))
  );
}

const listNames = (names: string[]): string => listedBriefly([...new Set(names)].map((name) => shortened(name, 60)));

/** Like `matchSolver`, but throws if `part` names no solver. */
export function requireSolver(part: string, record: RunRecord): (task: Task) => boolean {
  const isChosen = matchSolver(part, record);
  if (isChosen) return isChosen;
  throw new SolvepoolError(
    `the run has no solver like ${part}; it has ${listNames(record.variants.map(({ label }) => label))}`,
  );
}

/**
 * Among the tasks that fit, chooses the first failure, or else the first task. If no instance is named, only failures
 * fit, or if there are none, the tasks whose results disagree. `fitting` is how many fit.
 */
export function chooseTask(
  record: RunRecord,
  { instance, solver }: { instance?: string; solver?: string },
  disagreements: Result[][],
): { result?: Result; fitting: number } {
  const instances = instance === undefined ? undefined : new Set(matchInstances(instance, record));
  if (instances?.size === 0)
    throw new SolvepoolError(`the run has no instance like ${instance}; it has ${listNames(record.instances)}`);
  const isChosenSolver = solver === undefined ? () => true : requireSolver(solver, record);
  let chosen: Result | undefined;
  let fitting = 0;
  record.forEachReported((result) => {
    const isFailure = !isSuccess(result.verdict);
    // An invalid instance has one result with no solver, which stands for every solver.
    const solverFits = isChosenSolver(result) || (instances && result.variant === NO_VARIANT);
    if (!solverFits || !(instances?.has(result.instance) ?? isFailure)) return;
    fitting++;
    if (!chosen || (isFailure && isSuccess(chosen.verdict))) chosen = result;
  });
  if (chosen) return { result: chosen, fitting };
  const disputed = disagreements.flatMap((tasks) => tasks.find(isChosenSolver) ?? []);
  if (!instances) return { result: disputed[0], fitting: disputed.length };
  const [first] = instances;
  let cause = record.finished ? "it was passed over" : `the run is ${unfinishedState(record)}`;
  if (new FailFastState(record).firstFailures.size > 0) cause = "--fail-fast stopped the solver before it";
  throw new SolvepoolError(`${record.instances[first]} has no result: ${cause}`);
}
