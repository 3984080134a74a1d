import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { MIB } from "../../src/core/units.ts";
import { type BenchTask, planEpoch, roundsPerEpoch, splitIntoLanes } from "../../src/schedule/bench/steps.ts";

/** Each instance has a task for each of the solvers' times. */
function tasksOf(instances: number, solversMs: number[], more: Partial<BenchTask> = {}): BenchTask[] {
  return range(instances).flatMap((instance) =>
    solversMs.map((solveMs, variant) => ({
      instance,
      variant,
      solveMs,
      checkMs: 0,
      bytes: 1,
      isProgram: false,
      ...more,
    })),
  );
}

const epoch = (tasks: BenchTask[], seed = 1) => planEpoch(tasks, [4, 5, 6], createRandom(seed));
const nameOf = ({ instance, variant }: BenchTask) => `${instance}/${variant}`;

test("after the warm-up, each round has every task once, in an order of its own", () => {
  const tasks = tasksOf(10, [1, 2]);
  const steps = epoch(tasks);
  expect(steps.slice(-60).map(({ round }) => round)).toEqual([4, 5, 6].flatMap((round) => tasks.map(() => round)));
  expect(steps.slice(0, -60).filter(({ round }) => round !== undefined)).toEqual([]);
  const orders = [4, 5, 6].map((round) => steps.filter((step) => step.round === round).map(({ task }) => nameOf(task)));
  for (const order of orders) expect(order.toSorted()).toEqual(tasks.map(nameOf).sort());
  expect(new Set(orders.map(String)).size).toBe(3);
});

test("the seed alone decides the order", () => {
  const tasks = tasksOf(10, [1, 2]);
  expect(epoch(tasks, 7)).toEqual(epoch(tasks, 7));
  expect(epoch(tasks, 7)).not.toEqual(epoch(tasks, 8));
});

test("a solver warms up for 120 ms, a program once, and a very slow solver not at all", () => {
  const warmUps = (tasks: BenchTask[]) => epoch(tasks).filter(({ round }) => round === undefined).length;
  expect(warmUps(tasksOf(3, [10]))).toBe(12);
  expect(warmUps(tasksOf(3, [10], { isProgram: true }))).toBe(1);
  expect(warmUps(tasksOf(3, [2000]))).toBe(0);
});

test("calls too short for the clock are batched, equally for an instance's quick solvers", () => {
  const callsOf = (tasks: BenchTask[]) => tasks.map((task) => epoch(tasks).find((step) => step.task === task)?.calls);
  expect(callsOf(tasksOf(1, [0.002, 0.01, 1]))).toEqual([10, 10, 1]);
  expect(callsOf(tasksOf(1, [0.00001]))).toEqual([64]);
  expect(callsOf(tasksOf(1, [0.01, 0.02]))).toEqual([1, 1]);
  expect(callsOf(tasksOf(1, [0.002], { isProgram: true }))).toEqual([1]);
});

test("an epoch times each solver for about 120 ms, in 1 to 40 rounds", () => {
  expect([0.001, 10, 5000].map((ms) => roundsPerEpoch(tasksOf(3, [ms, ms])))).toEqual([40, 4, 1]);
});

test("lanes share out all the tasks, and keep an instance's solvers together", () => {
  const tasks = tasksOf(7, [1, 2]);
  const lanes = splitIntoLanes(tasks, 3);
  expect(lanes.flat().map(nameOf).sort()).toEqual(tasks.map(nameOf).sort());
  expect(lanes.map((lane) => [lane.length, new Set(lane.map(({ instance }) => instance)).size])).toEqual([
    [6, 3],
    [4, 2],
    [4, 2],
  ]);
  expect(splitIntoLanes(tasksOf(2, [1]), 8)).toHaveLength(2);
  expect(splitIntoLanes(tasksOf(2500, [1]), 1)).toHaveLength(3);
  expect(splitIntoLanes(tasksOf(8, [1], { bytes: 32 * MIB }), 1)).toHaveLength(4);
});
