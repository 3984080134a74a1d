import { groupBy } from "../core/lists.ts";
import type { Task } from "../core/result.ts";
import type { Estimate } from "../stats/intervals.ts";
import { ALL_GROUPS, type Comparison } from "./types.ts";

/** From the logarithm of a speed-up. */
export function ratioOf(estimate: Estimate | undefined): Pick<Comparison, "speedup" | "ciLow" | "ciHigh"> {
  const [ciLow = null, ciHigh = null] = estimate?.interval?.map(Math.exp) ?? [];
  return { speedup: estimate ? Math.exp(estimate.value) : null, ciLow, ciHigh };
}

export const countInstances = (tasks: { instance: number | string }[]): number =>
  new Set(tasks.map(({ instance }) => instance)).size;

/** All the items, then each group's. */
export function withGroups<T>(items: T[], groupOf: (item: T) => string): [string, T[]][] {
  return [[ALL_GROUPS, items], ...groupBy(items, groupOf)];
}

/** Of two variants' tasks, those with the same instance and seed. */
export function pairUp<Own extends Task>(ones: Own[], others: Own[]): [Own[], Own[]] {
  const keyOf = ({ instance, seed }: Task): string => `${instance} ${seed}`;
  const [ownKeys, otherKeys] = [ones, others].map((tasks) => new Set(tasks.map(keyOf)));
  return [ones.filter((task) => otherKeys.has(keyOf(task))), others.filter((task) => ownKeys.has(keyOf(task)))];
}
