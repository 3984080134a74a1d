// After `cp -r tests copy`, a run that goes on with `copy` is about the same instances.
import { join, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { checksumOf } from "../../core/digest.ts";
import { readFile } from "../../engine/sources/read.ts";
import type { Workload } from "../../plan/workload.ts";
import type { RunRecord } from "../../record/record.ts";

/** Changes the records' paths to those of the copy, if all their digests vouch for it. Returns what to say of that. */
export function followCopy(records: RunRecord[], { root, plan, instances }: Workload): string | undefined {
  const last = records.at(-1);
  const from = last?.start.answersRoot ?? root;
  if (!last || isWithin(from, root) || isWithin(root, from)) return undefined;
  const copyOf = (record: RunRecord, path: string): string => {
    const whole = resolve(record.plan.cwd, path);
    return isWithin(from, whole) ? join(root, relative(from, whole)) : whole;
  };
  const digests = new Map<string, number>();
  last.results.forEachNoted(
    ({ instance, notes: { digest } }) =>
      digest === undefined || digests.set(copyOf(last, last.instances[instance]), digest),
  );
  const wanted = new Set(instances.map((path) => resolve(plan.cwd, path)));
  const isSame = ([path, digest]: [string, number]): boolean => {
    const bytes = wanted.has(path) && readFile(path, undefined, plan).bytes;
    return bytes ? checksumOf(bytes) === digest : false;
  };
  if (digests.size === 0 || ![...digests].every(isSame)) return undefined;
  for (const record of records) {
    record.instances.forEach((path, at) => {
      record.instances[at] = copyOf(record, path);
    });
    record.start.answersRoot = root;
  }
  return `the instances in ${root} are copies of those in ${from}, and take over their results`;
}
