// The copies of revisions. Each is made where it stays, since a build may hold its own path. Several runs may share one,
// and those that none uses are dropped, the longest unused first.

import { existsSync, lstatSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, tryTo } from "../../core/errors.ts";
import { makeFolder, statOf, textOf } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import { GIB } from "../../core/units.ts";
import { FolderInUse, lockFolder, markFolder, userOf } from "../../journal/lock.ts";
import { writeWhole } from "../../journal/whole-file.ts";
import { stampOfFile } from "../fingerprint.ts";

const MOST_BYTES = 2 * GIB;

/** In an entry. `READY` lists its files, is written last and touched on each use. `USERS` has the marks of runs. */
const [TREE, READY, SIZE, USERS] = ["tree", "ready", "size", "users"];

async function lockWhenFree(entry: string): Promise<() => void> {
  for (;;) {
    tryTo(`create ${entry}`, () => makeFolder(join(entry, USERS)));
    try {
      return lockFolder(entry);
    } catch (error) {
      // It may have been dropped just now.
      if (!(error instanceof FolderInUse) && existsSync(entry)) throw error;
    }
    await sleep(50 + 200 * Math.random());
  }
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? (entry.name === "__pycache__" ? [] : filesIn(path)) : entry.isFile() ? path : [];
  });
}

/** A solver may have changed one of the revision's own files. */
function isIntact(entry: string): boolean {
  const stamps: [path: string, stamp: string][] | undefined = attempt(() => JSON.parse(textOf(join(entry, READY))));
  if (!stamps) return false;
  return userOf(join(entry, USERS)) !== undefined || stamps.every(([path, stamp]) => stampOfFile(path) === stamp);
}

/** `fill` makes the tree, unless that is done. It stays until `release`. */
export async function useEntry(
  entry: string,
  fill: (tree: string) => Promise<void>,
): Promise<{ tree: string; release(): void }> {
  const [tree, unlock] = [join(entry, TREE), await lockWhenFree(entry)];
  try {
    if (!isIntact(entry)) {
      for (const name of [READY, TREE, SIZE]) rmSync(join(entry, name), { recursive: true, force: true });
      await fill(tree);
      writeWhole(join(entry, READY), JSON.stringify(filesIn(tree).map((path) => [path, stampOfFile(path)])));
    }
    utimesSync(join(entry, READY), new Date(), new Date());
    return { tree, release: markFolder(join(entry, USERS)).remove };
  } finally {
    unlock();
  }
}

/** On the disk. Links lead into the user's packages, and are not followed. */
function bytesOf(path: string): number {
  const stats = lstatSync(path);
  const inner = stats.isDirectory() ? readdirSync(path).map((name) => bytesOf(join(path, name))) : [];
  return Math.max(512 * stats.blocks, 512) + sum(inner);
}

function sizeOf(entry: string): number {
  const size = Number(textOf(join(entry, SIZE))) || bytesOf(entry);
  writeFileSync(join(entry, SIZE), `${size}`);
  return size;
}

/** Says whether it is gone. */
function dropUnlessUsed(entry: string): boolean {
  const unlock = lockFolder(entry);
  try {
    if (existsSync(join(entry, USERS)) && userOf(join(entry, USERS))) return false;
    // A kill must leave nothing that looks whole, and a run that comes now gets a new entry.
    rmSync(join(entry, READY), { force: true });
    renameSync(entry, `${entry}-${process.pid}`);
    rmSync(`${entry}-${process.pid}`, { recursive: true, force: true });
    return true;
  } finally {
    unlock();
  }
}

/** What cannot be measured or dropped now is left to a later run. */
export function trimCache(folder: string, mostBytes = MOST_BYTES): void {
  const entries = (attempt(() => readdirSync(folder)) ?? [])
    .map((name) => ({ entry: join(folder, name), usedAt: statOf(join(folder, name, READY))?.mtimeMs }))
    .sort((a, b) => (b.usedAt ?? 0) - (a.usedAt ?? 0));
  let kept = 0;
  for (const { entry, usedAt } of entries) {
    const size = usedAt === undefined ? 0 : (attempt(() => sizeOf(entry)) ?? 0);
    const isWanted = usedAt !== undefined && kept + size <= mostBytes;
    if (isWanted || !attempt(() => dropUnlessUsed(entry))) kept += size;
  }
}
