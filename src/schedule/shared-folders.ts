// Programs that write into their working directory can spoil each other's files. That shows only as a failure
// beside a folder that has changed.

import { fstatSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { attempt } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import type { ProgramSettings } from "../core/options.ts";
import { isFailure } from "../core/result.ts";
import { isSolverFault } from "../core/verdict.ts";
import { PROTOCOLS, type Protocol } from "../engine/checkers/protocols.ts";
import { type Command, hasPrivateFolder, type SolverSpec } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";

const MOST_ENTRIES = 5000;

/** The folder itself is "". Instances are left out, of which there may be many. */
function changedSince(time: number, folder: string, runFolder: string): string[] {
  // Where our own output is redirected to.
  const ours = [1, 2].map((file) => fstatSync(file).ino);
  const names = readdirSync(folder).filter(
    (name) => !/\.(in|ans)$/.test(name) && !isWithin(join(folder, name), runFolder),
  );
  return ["", ...names.slice(0, MOST_ENTRIES)].filter((name) => {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    return stats && stats.mtimeMs > time + 1 && !ours.includes(stats.ino);
  });
}

function warningFor(
  { command, settings }: { command: Command; settings?: ProgramSettings },
  changed: string[],
): string[] {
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
      "if a solver or the checker keeps scratch files there, --private-dir gives each task a folder of its own",
  ];
}

export function sharedFolderWarnings({ results, variants, start }: RunRecord, since: number): string[] {
  const failed = new Set<SolverSpec>();
  // Remote workers have their own folders.
  if (start.jobs !== undefined)
    results.forEachNoted((own) => isSolverFault(own.verdict) && isFailure(own) && failed.add(variants[own.variant]));
  const changed = new Map<string, string[]>();
  const changedIn = (cwd: string): string[] =>
    getOrAdd(changed, cwd, () => attempt(() => changedSince(since, cwd, `${start.folder}`)) ?? []);
  const warnings = [...failed].flatMap((spec) => {
    if (spec.kind !== "program" || spec.command.cwd === start.folder) return [];
    return warningFor(spec, changedIn(spec.command.cwd));
  });
  const { checker } = start.plan;
  const isShared = checker && !checker.privateDir && !(PROTOCOLS[checker.protocol] as Protocol).hasOwnFolder;
  if (isShared && failed.size > 0 && checker.command.cwd !== start.folder)
    warnings.push(...warningFor(checker, changedIn(checker.command.cwd)));
  return [...new Set(warnings)];
}
