// Finds the runs below a folder, and reads their digests.
//
// A project keeps each run's digest in a hidden file of that run's own folder. So there is no shared file for two runs
// to race over, and deleting a folder forgets its run. The file is only a cache, and is made again whenever it does not
// fit the journal.

import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { digestRun, type RunDigest } from "../analysis/run-digest.ts";
import { computeChecksum, sizeAndTimeStamp } from "../core/digest.ts";
import { attempt, errorMessage, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFolder, readTextOrEmpty, tryStat } from "../core/files.ts";
import { sortNaturally } from "../core/natural-order.ts";
import { FAILURE_FILE, JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { readRun } from "../journal/read.ts";
import { findProjectFile, reportsFolder } from "../plan/project-file.ts";
import type { RunRecord } from "../record/record.ts";

export type LeftOut = { folder: string; reason: string }[];

const DIGEST_FILE = ".digest";
/** Raise this whenever a digest gets another form or meaning. */
const DIGEST_FORMAT = 2;
const CHECKSUM_BYTES = 4;

/**
 * Finds the run folders at or under `folder`. `seen` has the real paths visited, so that links give no run twice. A
 * folder that cannot be read may be a run too, so it is added to `leftOut`.
 */
export function findRunFolders(folder: string, seen = new Set<string>(), leftOut: LeftOut = []): string[] {
  try {
    const [real, entries] = tryTo(
      "read it",
      () => [realpathSync.native(folder), readdirSync(folder, { withFileTypes: true })] as const,
    );
    if (seen.has(real)) return [];
    seen.add(real);
    const has = (file: string): boolean => entries.some(({ name }) => name === file);
    // A failure that `stress` has saved has a run.json too.
    if (has(JOURNAL_FILE) || has(RUN_FILE)) return has(JOURNAL_FILE) || !has(FAILURE_FILE) ? [folder] : [];
    const inner = entries.filter((entry) => !entry.isFile() && !/^(\.|node_modules$)/.test(entry.name));
    return sortNaturally(inner.map(({ name }) => name))
      .map((name) => join(folder, name))
      .flatMap((path) => (isFolder(path) ? findRunFolders(path, seen, leftOut) : []));
  } catch (error) {
    leftOut.push({ folder, reason: errorMessage(error) });
    return [];
  }
}

/** The runs of the project, or else of `reports`, oldest first. Their run.json is much quicker to read than a journal. */
export function listRuns(): { folder: string; isSearch: boolean }[] {
  const runs = findRunFolders(reportsFolder(findProjectFile())).map((folder) => {
    const { startedAt, command } = attempt(() => JSON.parse(readTextOrEmpty(join(folder, RUN_FILE)))) ?? {};
    const time = Date.parse(startedAt) || (tryStat(join(folder, JOURNAL_FILE))?.mtimeMs ?? 0);
    return { folder, time, isSearch: command === "tune" };
  });
  return runs.sort((a, b) => a.time - b.time);
}

export const tooFewRunsError = (lack: string): SolvepoolError =>
  new SolvepoolError(`${reportsFolder(findProjectFile())} has ${lack}; start with solvepool run, or name a run folder`);

export function findLastRun(): string {
  const last = listRuns().at(-1);
  if (!last) throw tooFewRunsError("no run");
  return last.folder;
}

const loadSerializer = (): typeof import("node:v8") => createRequire(import.meta.url)("node:v8");

function readKeptDigest(folder: string, key: string, { deserialize } = loadSerializer()): RunDigest | undefined {
  const bytes = readFileSync(join(folder, DIGEST_FILE));
  const body = bytes.subarray(CHECKSUM_BYTES);
  const kept = bytes.readUInt32LE() === computeChecksum(body) && deserialize(body);
  return kept?.key === key ? { ...kept.digest, folder } : undefined;
}

function keepDigest(folder: string, key: string, digest: RunDigest): void {
  const body = loadSerializer().serialize({ key, digest });
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(computeChecksum(body));
  writeAtomically(join(folder, DIGEST_FILE), [checksum, body], `.${process.pid}`);
}

export interface DigestOptions {
  /** Whether to keep a new digest in the run's folder. */
  keeps?: boolean;
  /** Is called with the run's whole record, which is then read in any case. */
  onRecord?(record: RunRecord): void;
}

/** Returns the digest of the folder's run, or else the reason why it has none. */
export function readDigest(folder: string, { keeps, onRecord }: DigestOptions): RunDigest | string {
  // The stamp is taken first, so that a journal which grows meanwhile does not fit the digest.
  const key = `${DIGEST_FORMAT} ${attempt(() => sizeAndTimeStamp(join(folder, JOURNAL_FILE)))}`;
  const kept = onRecord ? undefined : attempt(() => readKeptDigest(folder, key));
  if (kept) return kept;
  let record: RunRecord;
  try {
    record = readRun(folder);
  } catch (error) {
    if (error instanceof SolvepoolError) return error.message.split("\n")[0];
    throw error;
  }
  onRecord?.(record);
  if (record.damage) return `its journal is damaged: ${record.damage}`;
  const digest = digestRun(folder, record);
  // A folder that cannot be written is only slower to read next time.
  const mayGrow = record.isUnderWay || (record.start.submission !== undefined && !record.finished);
  if (keeps && !mayGrow) attempt(() => keepDigest(folder, key, digest));
  return digest;
}
