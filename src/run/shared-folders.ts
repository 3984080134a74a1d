// Programs that write into their working directory can spoil each other's files. That shows only as a failure
// beside a folder that has changed.
import { fstatSync, lstatSync, readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { isSolverFault } from "../core/verdict.ts";
import { hasPrivateFolder, type Plan } from "../engine/protocol.ts";
import type { RunRecord } from "../journal/record.ts";

const MOST_ENTRIES = 5000;

/** When the folder and what it holds were last changed. Instances are left out, of which there may be many. */
function changeTimes(folder: string, runFolder: string): Map<string, number> {
  const times = new Map<string, number>();
  try {
    times.set("", statSync(folder).mtimeMs);
    // Where our own output is redirected to.
    const ours = [1, 2].map((file) => fstatSync(file).ino);
    const names = readdirSync(folder).filter((name) => !/\.(in|ans)$/.test(name));
    for (const name of names.slice(0, MOST_ENTRIES)) {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      const isOurs = `${runFolder}${sep}`.startsWith(join(folder, name) + sep) || ours.includes(stats?.ino ?? -1);
      if (stats && !isOurs) times.set(name, stats.mtimeMs);
    }
  } catch {
    // Then there is no hint.
  }
  return times;
}

export class SharedFolders {
  private readonly runFolder: string;
  private readonly folderOfSolver: (string | undefined)[];
  private readonly before = new Map<string, Map<string, number>>();

  constructor({ solvers }: Plan, runFolder: string) {
    this.runFolder = runFolder;
    this.folderOfSolver = solvers.map((solver) =>
      solver.kind === "program" && !hasPrivateFolder(solver.settings) ? solver.command.cwd : undefined,
    );
    for (const folder of new Set(this.folderOfSolver)) {
      if (folder && folder !== runFolder) this.before.set(folder, changeTimes(folder, runFolder));
    }
  }

  warnings({ results }: RunRecord): string[] {
    const failedIn = new Set<string | undefined>();
    if (this.before.size > 0) {
      results.forEachAnnotated(
        ({ solver, verdict }) => isSolverFault(verdict) && failedIn.add(this.folderOfSolver[solver]),
      );
    }
    return [...this.before].flatMap(([folder, before]) => {
      const now = failedIn.has(folder) ? [...changeTimes(folder, this.runFolder)] : [];
      const changed = now.filter(([name, time]) => before.get(name) !== time).map(([name]) => name);
      // Python keeps what it has compiled there.
      if (changed.includes("__pycache__") && changed.every((name) => name === "" || name === "__pycache__")) return [];
      const example = changed.find((name) => name !== "" && name !== "__pycache__");
      return changed.length === 0
        ? []
        : `tasks failed, and the working directory changed during the run${example ? ` (${example})` : ""}; ` +
            "if a solver keeps scratch files there, --private-dir gives each task a folder of its own";
    });
  }
}
