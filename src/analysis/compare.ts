// Two runs, solver by solver.

import { groupBy } from "../core/lists.ts";
import { NO_VARIANT } from "../core/result.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import { comparisonsIn } from "./benchmark.ts";
import { type Change, changeIn, type Pair } from "./changes.ts";
import { type Gates, risksUnder } from "./gates.ts";
import { type NamedResult, type Pairing, pairRuns } from "./pairing.ts";
import type { Comparison } from "./types.ts";

export interface Differences extends Pairing {
  old: RunRecord;
  current: RunRecord;
  /** For each solver on each problem. */
  changes: Change[];
  comparisons: Comparison[];
}

export function compareRuns(old: RunRecord, current: RunRecord, gates?: Gates): Differences {
  const pairing = pairRuns(old, current);
  // The one result of an invalid instance has no solver, and joins that of the other side.
  const solvers = pairing.pairs.map((pair) => ({
    pair,
    task: pair.findLast(({ result }) => result.variant !== NO_VARIANT),
  }));
  const bySolver = groupBy(solvers, ({ task }) => task && `${task.solver}\0${task.result.problem}`);
  bySolver.delete(undefined);
  const risks = gates && risksUnder(gates, current, bySolver.size);
  const differences: Differences = { ...pairing, old, current, changes: [], comparisons: [] };
  for (const tasks of bySolver.values()) {
    const { solver, result } = tasks[0].task as NamedResult;
    const pairs = tasks.map(({ pair }): Pair => [pair[0].result, pair[1].result]);
    const change = changeIn([old, current], { solver, baseline: solver }, pairs, { risks });
    const groups = [...new Set(pairs.map(([, { instance }]) => current.groupOf(instance)))];
    const isDisqualified = pairs.some(([, { verdict }]) => disqualifies(verdict, current.start.allowTimeouts));
    differences.changes.push(change);
    differences.comparisons.push(...comparisonsIn(change, result.problem, groups, isDisqualified));
  }
  return differences;
}
