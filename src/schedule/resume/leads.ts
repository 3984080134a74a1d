// The course of a search, as far as it still holds when the search is resumed.
import { sum } from "../../core/lists.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Lead, Reuse } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";

/** Results that are redone take their part of the course with them, and so give its time back. */
export function leadsKept(last: RunRecord | undefined, { plan, variants, tuning }: Workload, reuse: Reuse): Lead[] {
  if (!last || !tuning) return [];
  const indexOfKey = new Map(variants.map(({ key }, index) => [key, index]));
  const judgedAgain = sum(Object.values(reuse.judgedAgain ?? {}));
  const isSameObjective = JSON.stringify(last.plan.objective) === JSON.stringify(plan.objective);
  const isChanged = judgedAgain > 0 || Object.keys(reuse.redone).length > 0 || !isSameObjective;
  return last.leads.flatMap(({ variant: earlier, tasks, ms, isFinal }) => {
    const variant = indexOfKey.get(last.variants[earlier]?.key);
    if (variant === undefined || tasks > reuse.reused + judgedAgain) return [];
    return { variant, tasks, ms, isFinal: isChanged ? undefined : isFinal };
  });
}
