// The order of work in an epoch: each solver's warm-up, then rounds in which every task runs once, shuffled.
// That interleaves the solvers, and keeps the branch predictor from learning an instance.

import { groupBy, range, sum } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import type { SeededVariant, Task } from "../../core/result.ts";
import { MIB } from "../../core/units.ts";

export interface BenchTask extends Task {
  bytes: number;
  isProgram: boolean;
  /** The task's time in the benchmark's first run, before any repeat. */
  firstRunMs: number;
  /** The latest estimates. */
  solveMs: number;
  checkMs: number;
}

export interface Step {
  task: BenchTask;
  /** The round's number. Missing in the warm-up. */
  round?: number;
  calls: number;
  inFreshProcess?: boolean;
}

/** The cost of a step beyond solving and checking: reading the instance, and the trip to a child process. */
const OVERHEAD_MS = 0.05;
const WARM_UP_MS = 120;
/** A solver this slow is warm long before its first call ends. */
const SELF_WARMING_MS = 1000;
const TIMED_MS_PER_SOLVER = 120;
const MOST_ROUNDS = 40;
/** Reading the clock takes about 0.1 µs, so a call under 5 µs is timed in a batch of about 20 µs. */
const SHORTEST_SINGLE_MS = 0.005;
const BATCH_MS = 0.02;
const LARGEST_BATCH = 64;
const LANE_INSTANCES = 1000;
const LANE_BYTES = 64 * MIB;

/** How many calls to time together. An instance's quick solvers all get the same count, since more calls run faster. */
function callsByTask(tasks: BenchTask[]): Map<BenchTask, number> {
  const calls = new Map<BenchTask, number>();
  for (const rivals of groupBy(tasks, ({ instance }) => instance).values()) {
    const fastest = Math.min(...rivals.map(({ solveMs }) => solveMs));
    const batch = fastest < SHORTEST_SINGLE_MS ? Math.min(Math.ceil(BATCH_MS / fastest), LARGEST_BATCH) : 1;
    for (const task of rivals) calls.set(task, task.isProgram || task.solveMs > 4 * BATCH_MS ? 1 : batch);
  }
  return calls;
}

/** Tasks with the same key warm up together, since a module has one process for each variant and seed. */
export const processKey = ({ variant, seed }: SeededVariant): string => `${variant} ${seed}`;

function costMs({ solveMs, checkMs }: BenchTask, calls = 1): number {
  return calls * (solveMs + checkMs) + OVERHEAD_MS;
}

export function roundMs(tasks: BenchTask[]): number {
  return sum(tasks.map((task) => costMs(task)));
}

export function roundsPerEpoch(tasks: BenchTask[]): number {
  const solvers = groupBy(tasks, processKey).size;
  return Math.min(Math.ceil((solvers * TIMED_MS_PER_SOLVER) / roundMs(tasks)), MOST_ROUNDS);
}

export function planEpoch(tasks: BenchTask[], rounds: number[], random: Random): Step[] {
  const calls = callsByTask(tasks);
  const toStep = (task: BenchTask, round?: number): Step => ({ task, round, calls: calls.get(task) ?? 1 });
  const warmUp: Step[] = [];
  for (const processTasks of groupBy(tasks, processKey).values()) {
    const quick = random.shuffle(processTasks.filter(({ solveMs }) => solveMs < SELF_WARMING_MS));
    for (let spent = 0, turn = 0; quick.length > 0 && spent < WARM_UP_MS; turn++) {
      const step = toStep(quick[turn % quick.length]);
      warmUp.push(step);
      // A program has only the system's caches to warm.
      spent += step.task.isProgram ? WARM_UP_MS : costMs(step.task, step.calls);
    }
  }
  const timed = rounds.flatMap((round) => random.shuffle(tasks.map((task) => toStep(task, round))));
  return random.shuffle(warmUp).concat(timed);
}

/** Splits the tasks into lanes, each of which runs as one chunk. All the solvers of an instance share a lane. */
export function splitIntoLanes(tasks: BenchTask[], parallel: number): BenchTask[][] {
  const instances = [...groupBy(tasks, ({ instance }) => instance).values()];
  const bytes = sum(instances.map(([task]) => task.bytes));
  const wanted = Math.max(parallel, instances.length / LANE_INSTANCES, bytes / LANE_BYTES);
  const lanes = Math.min(Math.ceil(wanted), instances.length);
  return range(lanes).map((lane) => instances.filter((_, index) => index % lanes === lane).flat());
}
