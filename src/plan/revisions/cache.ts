// The copies of revisions. Each is made where it stays, since a build may hold its own path. Several runs may share one.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stampOfFile } from "../../core/digest.ts";
import { attempt, tryTo } from "../../core/errors.ts";
import { makeFolder, textOf } from "../../core/files.ts";
import { FolderInUse, livingMarks, lockFolder, markFolder } from "../../journal/lock.ts";
import { writeWhole } from "../../journal/output-files.ts";
import { SIZE_FILE } from "../cache.ts";

/** In an entry. `READY` lists its files, and is written last. `USERS` has the marks of runs. */
const [TREE, READY, USERS] = ["tree", "ready", "users"];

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
  return livingMarks(join(entry, USERS)).length > 0 || stamps.every(([path, stamp]) => stampOfFile(path) === stamp);
}

/** `fill` makes the tree, unless that is done. It stays until `release`. */
export async function useEntry(
  entry: string,
  fill: (tree: string) => Promise<void>,
): Promise<{ tree: string; release(): void }> {
  const [tree, unlock] = [join(entry, TREE), await lockWhenFree(entry)];
  try {
    if (!isIntact(entry)) {
      for (const name of [READY, TREE, SIZE_FILE]) rmSync(join(entry, name), { recursive: true, force: true });
      await fill(tree);
      writeWhole(join(entry, READY), JSON.stringify(filesIn(tree).map((path) => [path, stampOfFile(path)])));
    }
    return { tree, release: markFolder(join(entry, USERS)).remove };
  } finally {
    unlock();
  }
}
