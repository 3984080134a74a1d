// Programs that write into their working directory can spoil each other's files. That shows only as a failure
// beside a folder that has changed.
import { fstatSync, lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { isSolverFault } from "../core/verdict.ts";
import { hasPrivateFolder, type Plan, type SolverSpec } from "../engine/protocol.ts";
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
      const isOurs = isWithin(join(folder, name), runFolder) || ours.includes(stats?.ino ?? -1);
      if (stats && !isOurs) times.set(name, stats.mtimeMs);
    }
  } catch {
    // Then there is no hint.
  }
  return times;
}

function warningFor({ command, settings }: SolverSpec & { kind: "program" }, changed: string[]): string[] {
  if (hasPrivateFolder(settings)) {
    const named = changed.find(
      (name) => name !== "" && command.words.some((word) => word.split(/=|^\.\//).at(-1) === name),
    );
    const advice = "all tasks share a file that exists here; if it is a scratch file, remove it, and each gets its own";
    return named ? [`tasks failed, and ${named}, which the command names, changed during the run: ${advice}`] : [];
  }
  // Python keeps what it has compiled there.
  const example = changed.find((name) => name !== "" && name !== "__pycache__");
  if (!example && (changed.length === 0 || changed.includes("__pycache__"))) return [];
  return [
    `tasks failed, and the working directory changed during the run${example ? ` (${example})` : ""}; ` +
      "if a solver keeps scratch files there, --private-dir gives each task a folder of its own",
  ];
}

export class SharedFolders {
  private readonly runFolder: string;
  private readonly before = new Map<string, Map<string, number>>();

  constructor({ solvers }: Plan, runFolder: string) {
    this.runFolder = runFolder;
    for (const folder of new Set(solvers.flatMap((solver) => (solver.kind === "program" ? solver.command.cwd : [])))) {
      if (folder !== runFolder) this.before.set(folder, changeTimes(folder, runFolder));
    }
  }

  warnings({ results, plan }: RunRecord): string[] {
    const failed = new Set<SolverSpec>();
    if (this.before.size > 0) {
      results.forEachAnnotated(({ solver, verdict }) => isSolverFault(verdict) && failed.add(plan.solvers[solver]));
    }
    const warnings = [...failed].flatMap((solver) => {
      const before = solver.kind === "program" && this.before.get(solver.command.cwd);
      if (!before) return [];
      const changed = [...changeTimes(solver.command.cwd, this.runFolder)].filter(
        ([name, time]) => before.get(name) !== time,
      );
      return warningFor(
        solver,
        changed.map(([name]) => name),
      );
    });
    return [...new Set(warnings)];
  }
}
