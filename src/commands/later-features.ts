// `--feature`, `--features` and `--by` for a run that has been made, in `report` and `compare`. They hold for that one
// command, and leave the journal as it is.

import { computeChecksum } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { type FeatureOptions, hasFeatureOptions, withOverrides } from "../core/options.ts";
import { readSource } from "../engine/sources/read.ts";
import { relocateRecord } from "../journal/project.ts";
import { readFeatures } from "../plan/features.ts";
import type { RunRecord } from "../record/record.ts";

/** The features of a file that has changed would not be those of the instance that was solved. */
function isAsSolved({ instances, results, plan }: RunRecord, instance: number): boolean {
  const tasks = results.instanceRows(instance).map((row) => results.read(row));
  const { bytes } = tasks.length > 0 ? readSource(instances[instance], undefined, plan) : {};
  if (!bytes) return false;
  const checksum = computeChecksum(bytes);
  return tasks.every((task) => task.bytes === bytes.length && (task.notes?.digest ?? checksum) === checksum);
}

/** Gives the record the features and the breakdowns that the options name, and returns it. */
export function withFeatures(record: RunRecord, folder: string, options: FeatureOptions): RunRecord {
  if (!hasFeatureOptions(options)) return record;
  const { feature, features, by } = options;
  const { start, plan } = record;
  if (start.tuning)
    throw new SolvepoolError(`${folder} was made by tune, which takes no --feature, --features or --by`);
  relocateRecord(record, folder);
  const instances = Array.from(record.instances, (path = "") => path);
  const areAsSolved = feature === undefined ? [] : instances.map((_, instance) => isAsSolved(record, instance));
  if (feature !== undefined && !areAsSolved.includes(true))
    throw new SolvepoolError(
      `--feature reads the run's instances, and all have changed or are gone, such as ${instances[0]}`,
    );
  start.settled = withOverrides(start.settled ?? {}, { by });
  const request = { feature, features, by: record.request.by, cwd: plan.cwd, inputBytes: plan.inputBytes };
  const isUnchanged = (instance: number): boolean => areAsSolved[instance];
  start.features = readFeatures(request, instances, { stored: start.features, isUnchanged, tableCwd: process.cwd() });
  return record;
}
