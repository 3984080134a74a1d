// Which groups of instances each solver passed, in the manner of a contest with subtasks.
import { groupBy, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { isSolverFault, VERDICTS } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { FailFastState } from "./fail-fast.ts";
import type { Series } from "./series.ts";
import type { GroupOutcomes } from "./types.ts";

/** Returns undefined for a run with only one group. */
export function findGroupOutcomes(
  record: RunRecord,
  series: Series[],
  failFast: FailFastState,
): GroupOutcomes[] | undefined {
  const instances = groupBy(
    record.instances.flatMap((_, instance) => instance),
    (instance) => record.instanceGroup(instance),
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
      const slices = new Map(slice.byGroup());
      // If no task can be missing, a group without results holds only instances of other problems.
      const mayLackTasks = !record.finished || failFast.firstFailures.has(variant);
      for (const group of groups) {
        const verdicts = slices.get(group)?.verdicts;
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
