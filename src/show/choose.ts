// The task that a user means.
import { basename, resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { NO_SOLVER, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { shortened, someOf } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import { Stops } from "../journal/stops.ts";

/** The items that pass the first test which any passes. */
function closest<T>(items: T[], tests: ((item: T) => boolean)[]): T[] {
  for (const test of tests) {
    const passing = items.filter(test);
    if (passing.length > 0) return passing;
  }
  return [];
}

/** So that `1` means 1.in and not 10.in, though a part of a name is enough. */
function instancesLike(part: string, { instances, plan }: RunRecord): number[] {
  const wanted = new Set([resolve(part), resolve(plan.cwd, part)]);
  const endsIn = (path: string): boolean => `/${path}`.endsWith(`/${part}`);
  const tests: ((path: string) => boolean)[] = [
    (path) => path.endsWith(basename(part)) && wanted.has(resolve(plan.cwd, path)),
    (path) => endsIn(path) || endsIn(path.replace(/\.[^./]*$/, "")),
    (path) => basename(path).includes(part),
    (path) => path.includes(part),
    (path) => path.toLowerCase().includes(part.toLowerCase()),
  ];
  return closest(
    [...instances.keys()],
    tests.map((test) => (instance) => test(instances[instance] ?? "")),
  );
}

function solversLike(part: string, { plan: { solvers } }: RunRecord): number[] {
  const [, name = part, seed] = /^(.*)@(\d+)$/s.exec(part) ?? [];
  return closest(
    [...solvers.keys()],
    [
      (solver) => [solvers[solver].label, `${solvers[solver].label}@${solvers[solver].seed}`].includes(part),
      (solver) => solvers[solver].label.includes(part),
      (solver) => `${solvers[solver].seed}` === seed && solvers[solver].label.includes(name),
      // As it was given to the run.
      (solver) => solvers[solver].label === basename(part).replace(/\.\w+$/, ""),
    ],
  );
}

const some = (names: string[]): string => someOf([...new Set(names)].map((name) => shortened(name, 60)));

/** Of the tasks that fit, the first failure, or else the first. Without an instance, only a failure. */
export function chooseTask(
  record: RunRecord,
  instance?: string,
  solver?: string,
): { result?: Result; fitting: number } {
  const instances = instance === undefined ? undefined : new Set(instancesLike(instance, record));
  if (instances?.size === 0)
    throw new SolvepoolError(`the run has no instance like ${instance}; it has ${some(record.instances)}`);
  const solvers = solver === undefined ? undefined : new Set(solversLike(solver, record));
  if (solvers?.size === 0)
    throw new SolvepoolError(
      `the run has no solver like ${solver}; it has ${some(record.plan.solvers.map(({ label }) => label))}`,
    );
  let [chosen, fitting]: [Result | undefined, number] = [undefined, 0];
  record.results.forEach((result) => {
    const isFailure = !isSuccess(result.verdict);
    const solverFits = solvers?.has(result.solver) !== false || (instances && result.solver === NO_SOLVER);
    if (!solverFits || !(instances?.has(result.instance) ?? isFailure)) return;
    fitting++;
    if (!chosen || (isFailure && isSuccess(chosen.verdict))) chosen = result;
  });
  if (chosen || !instances) return { result: chosen && record.reported(chosen), fitting };
  const [first] = instances;
  let cause = record.finished ? "it was passed over" : "the run is unfinished";
  if (new Stops(record).firstFailures.size > 0) cause = "--fail-fast stopped the solver before it";
  throw new SolvepoolError(`${record.instances[first]} has no result: ${cause}`);
}
