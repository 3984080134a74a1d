// The course of a search, as far as it still holds when the search is resumed.

import { relative, resolve } from "node:path";
import { isFile } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Course, Reuse } from "../../record/entries.ts";
import type { History } from "./history.ts";
import type { ReadReview } from "./reads.ts";

export function courseKept(history: History, { plan, variants }: Workload, reuse: Reuse, reads: ReadReview): Course {
  const last = history.records.at(-1);
  const indexOfKey = new Map(variants.map(({ key }, index) => [key, index]));
  const judgedAgain = sum(Object.values(reuse.judgedAgain ?? {}));
  const isSameObjective = JSON.stringify(last?.plan.objective) === JSON.stringify(plan.objective);
  const isChanged = judgedAgain > 0 || Object.keys(reuse.redone).length > 0 || !isSameObjective;
  // Results that are redone take their part of the course with them, and so give its time back.
  const leads = (last?.leads ?? []).flatMap(({ variant: earlier, tasks, ms, isFinal }) => {
    const variant = last && indexOfKey.get(last.variants[earlier]?.key);
    if (variant === undefined || tasks > reuse.reused + judgedAgain) return [];
    return { variant, tasks, ms, isFinal: isChanged ? undefined : isFinal };
  });
  const wrongElsewhere = history.setAside().flatMap(([record, result]) => {
    const { instance, variant: earlier, seed, verdict, notes } = result;
    const [spec, path] = [record.variants[earlier], resolve(record.plan.cwd, record.instances[instance])];
    const variant = verdict === "WA" ? indexOfKey.get(spec.key) : undefined;
    if (
      variant === undefined ||
      reads.of({ ...result, variant }, { record, variant: spec }).changes.solver ||
      !isFile(path)
    )
      return [];
    return { variant, path: relative(plan.cwd, path), seed, detail: notes?.detail };
  });
  return { leads, wrongElsewhere };
}
