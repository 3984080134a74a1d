// Reads the other runs of a project, for the reports of one of its runs. Nothing of them is stored with that run, so its
// reports always go by the folders that are there now.

import { join, relative } from "node:path";
import { runObjective } from "../analysis/measures.ts";
import { gatherPast, type Past } from "../analysis/past.ts";
import { digestRun, type RunDigest } from "../analysis/run-digest.ts";
import { attempt } from "../core/errors.ts";
import { isFile, resolveLinks } from "../core/files.ts";
import { readRun } from "../journal/read.ts";
import { reportsFolder } from "../plan/project-file.ts";
import type { RunRecord } from "../record/record.ts";
import { findRunFolders, readDigest } from "./run-index.ts";

interface LookBackOptions {
  /** Whether to write nothing into the other runs' folders. */
  isReadOnly?: boolean;
  /** Whether the runs that started later count too. */
  includesLater?: boolean;
}

/**
 * Makes the best values of the project's runs known to the record, and returns what those runs hold for it. Returns
 * undefined unless it is a project's run with an objective, and its project is still beside it.
 */
export function lookBack(
  folder: string,
  record: RunRecord,
  { isReadOnly, includesLater }: LookBackOptions = {},
): Past | undefined {
  const { projectFile, startedAt } = record.start;
  if (projectFile === undefined || record.isPart || !runObjective(record)) return undefined;
  const project = relative(".", join(folder, projectFile));
  if (!isFile(project)) return undefined;
  const digests = findRunFolders(reportsFolder(project), new Set([resolveLinks(folder)]))
    .map((other) => readDigest(other, { keeps: !isReadOnly }))
    .filter((digest): digest is RunDigest => typeof digest !== "string" && digest.whyUnlisted !== "shard")
    .filter((digest) => includesLater || digest.startedAt < startedAt)
    .sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  const past = gatherPast(digestRun(folder, record), digests, (other) => attempt(() => readRun(other)));
  record.addBestOfRuns(past.best);
  return past;
}
