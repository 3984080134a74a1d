// A solver that remembers its answers does no work in a repeat, so its repeats say nothing of its speed. Times
// can only suggest that, so it gets a warning and no more.
import { median } from "../../stats/describe.ts";
import type { BenchTask, Step } from "./steps.ts";

/** Caches and the branch predictor gain an honest solver less on an instance that it has just seen. */
const SUSPECT = 3;
const LEAST_SAVED_MS = 0.003;
/** Where the first call is also that of the whole module, compiling accounts for a lot. */
const SUSPECT_ALONE = 30;
/** A program starts afresh each time, and only a file can hold its answers. */
const SUSPECT_PROGRAM = 5;
const LEAST_SAVED_BY_START_MS = 5;
const FEWEST_FOR_PROGRAM = 3;

const MOST_PROBED = 15;
const PROBE_MS = 200;
const WARM_UP_MS = 60;
const MOST_WARM_UP_CALLS = 1000;
const CALLS = 3;

/** An instance's first time, and a later one. */
type Times = [first: number, again: number];

function gainOf(times: Times[], leastSavedMs: number): number {
  return median(times.map(([first, again]) => (first - again < leastSavedMs ? 1 : first / Math.max(again, 1e-5))));
}

const openingTimes = (tasks: BenchTask[]): Times[] => tasks.map(({ openingMs, solveMs }) => [openingMs, solveMs]);

/** By how much the repeats of a program are quicker than its first runs, where that is past explaining. */
export function gainOfProgram(tasks: BenchTask[]): number | undefined {
  const gain = gainOf(openingTimes(tasks), LEAST_SAVED_BY_START_MS);
  return tasks.length >= FEWEST_FOR_PROGRAM && gain >= SUSPECT_PROGRAM ? gain : undefined;
}

/** For a fresh process: a module is warmed up on one instance, and then gets each of the others a few times in a row. */
export function probeOf(tasks: BenchTask[]): Step[] {
  if (gainOf(openingTimes(tasks), LEAST_SAVED_MS) < SUSPECT) return [];
  const [warming, ...others] = tasks;
  const again = (task: BenchTask, count: number, round?: number): Step[] =>
    new Array(count).fill({ task, round, calls: 1 });
  if (others.length === 0) return again(warming, CALLS, 0);
  const affordable = Math.ceil(PROBE_MS / median(others.map(({ openingMs }) => openingMs)));
  const stride = Math.ceil(others.length / Math.min(affordable, MOST_PROBED));
  return [
    ...again(warming, Math.min(Math.ceil(WARM_UP_MS / warming.solveMs), MOST_WARM_UP_CALLS)),
    ...others.flatMap((task, at) => (at % stride === 0 ? again(task, CALLS, 0) : [])),
  ];
}

/** From the times of a probe's steps. */
export function gainOfModule(steps: Step[], stepMs: number[]): number | undefined {
  const probed = stepMs.filter((_, at) => steps[at].round !== undefined);
  const times: Times[] = [];
  for (let at = 0; at + CALLS <= probed.length; at += CALLS)
    times.push([probed[at], Math.min(...probed.slice(at + 1, at + CALLS))]);
  const isAlone = steps[0].round !== undefined;
  const gain = gainOf(times, isAlone ? LEAST_SAVED_BY_START_MS : LEAST_SAVED_MS);
  return gain >= (isAlone ? SUSPECT_ALONE : SUSPECT) ? gain : undefined;
}
