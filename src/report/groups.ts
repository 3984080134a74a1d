// Which groups each solver passed, as a contest with subtasks would say it.
import { sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { isSolverFault, VERDICTS } from "../core/verdict.ts";
import { hasSeeds } from "../engine/protocol.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Stops } from "../journal/stops.ts";
import type { Series } from "./series.ts";
import type { GroupOutcomes } from "./types.ts";

function sizesOfGroups(record: RunRecord): Map<string, number> {
  const counts = new Map<string, number>();
  for (let instance = 0; instance < record.instances.length; instance++) {
    if (record.instances[instance] === undefined) continue;
    counts.set(record.groupOf(instance), (counts.get(record.groupOf(instance)) ?? 0) + 1);
  }
  return counts;
}

/** Undefined for a run with one group. */
export function groupOutcomesOf(record: RunRecord, series: Series[], stops: Stops): GroupOutcomes[] | undefined {
  const instances = sizesOfGroups(record);
  if (instances.size < 2) return undefined;
  const seeds = hasSeeds(record.plan) ? (record.plan.solvers.at(-1)?.seed ?? 1) : 1;
  const withInvalid = new Set(
    series.flatMap(({ index, slice }) => (index < 0 ? slice.byGroup().map(([group]) => group) : [])),
  );
  const groups = [...instances.keys()].sort(naturalOrder);
  return series
    .filter(({ index }) => index >= 0)
    .map(({ problem, solver, index, slice }) => {
      const outcomes: GroupOutcomes = { problem, solver, passed: [], failed: [], undecided: [] };
      const own = new Map(slice.byGroup());
      // Else a group without results holds only other problems.
      const mayLackTasks = !record.finished || stops.firstFailures.has(index);
      for (const group of groups) {
        const verdicts = own.get(group)?.verdicts;
        if (!verdicts && !mayLackTasks) continue;
        const tasks = mayLackTasks ? seeds * (instances.get(group) ?? 0) : sum(Object.values(verdicts ?? {}));
        if (verdicts && VERDICTS.some((verdict) => isSolverFault(verdict) && verdicts[verdict] > 0))
          outcomes.failed.push(group);
        else outcomes[verdicts?.AC === tasks && !withInvalid.has(group) ? "passed" : "undecided"].push(group);
      }
      return outcomes;
    });
}
