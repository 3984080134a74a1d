// Which groups each solver passed, as a contest with subtasks would say it.
import { groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { isSolverFault, VERDICTS } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { Series } from "./series.ts";
import type { Stops } from "./stops.ts";
import type { GroupOutcomes } from "./types.ts";

/** Undefined for a run with one group. */
export function groupOutcomesOf(record: RunRecord, series: Series[], stops: Stops): GroupOutcomes[] | undefined {
  const instances = groupBy(
    record.instances.flatMap((_, instance) => instance),
    (instance) => record.groupOf(instance),
  );
  if (instances.size < 2) return undefined;
  const withInvalid = new Set(
    series.flatMap(({ variant, slice }) => (variant < 0 ? slice.byGroup().map(([group]) => group) : [])),
  );
  const groups = [...instances.keys()].sort(naturalOrder);
  return series
    .filter(({ variant }) => variant >= 0)
    .map(({ problem, solver, variant, slice }) => {
      const outcomes: GroupOutcomes = { problem, solver, passed: [], failed: [], undecided: [] };
      const own = new Map(slice.byGroup());
      // Else a group without results holds only other problems.
      const mayLackTasks = !record.finished || stops.firstFailures.has(variant);
      for (const group of groups) {
        const verdicts = own.get(group)?.verdicts;
        if (!verdicts && !mayLackTasks) continue;
        const tasks = mayLackTasks
          ? record.seeds.length * (instances.get(group)?.length ?? 0)
          : sum(Object.values(verdicts ?? {}));
        if (verdicts && VERDICTS.some((verdict) => isSolverFault(verdict) && verdicts[verdict] > 0))
          outcomes.failed.push(group);
        else outcomes[verdicts?.AC === tasks && !withInvalid.has(group) ? "passed" : "undecided"].push(group);
      }
      return outcomes;
    });
}
