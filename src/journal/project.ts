// The project is the folder that holds the user's files. A stored run has paths into its project, so when the project
// has been moved or copied, this file detects the move and rewrites those paths.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { findUpwards } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import { isWithin } from "../core/paths.ts";
import { escapeRegExp } from "../core/words.ts";
import { asVariantSpec } from "../engine/protocol.ts";
import { sha256FromState } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/**
 * Finds the project: the git repository around the working directory. Without a repository, it is the working
 * directory, or the highest folder that a path of the request reaches with `..`.
 */
export function findProjectFolder({ cwd, ...request }: Request): string {
  const repository = findUpwards(".git", cwd);
  const parentPaths = JSON.stringify(request).match(/(?<![\w./])(\.\.\/)+/g) ?? [];
  return repository ? dirname(repository) : resolve(cwd, parentPaths.sort().at(-1) ?? ".");
}

export type Move = [from: string, to: string];

/**
 * Widens the move of one folder to the outermost folder that moved with it. A folder above the project that still
 * exists has not moved.
 */
function widenMove([from, to]: Move, project: string): Move {
  const [oldParent, newParent] = [dirname(from), dirname(to)];
  const parentMoved =
    from !== to && basename(from) === basename(to) && (isWithin(project, oldParent) || !existsSync(oldParent));
  return parentMoved ? widenMove([oldParent, newParent], project) : [from, to];
}

const MAX_SAMPLED_INSTANCES = 50;

/**
 * A new place of the run folder or of the working directory suggests a move. The move counts only if some of the run's
 * files exist at the new place.
 */
function findMove(
  { start, plan, instances, files }: RunRecord,
  folder: string,
  namesInstances: boolean,
): Move | undefined {
  const { project, cwd } = plan;
  const isElsewhere = !existsSync(project) || (namesInstances && !isWithin(project, process.cwd()));
  const moves: Move[] = [
    [dirname(start.folder ?? folder), dirname(folder)],
    [cwd, isElsewhere ? process.cwd() : cwd],
  ];
  const readPaths = files.files.flatMap((file) => (file && sha256FromState(file[1]) ? file[0] : []));
  const samplePaths = [...instances.slice(0, MAX_SAMPLED_INSTANCES), ...readPaths].map((path) => resolve(cwd, path));
  const hasArrived = ([from, to]: Move): boolean =>
    from !== to && samplePaths.some((path) => isWithin(from, path) && existsSync(to + path.slice(from.length)));
  return moves.map((move) => widenMove(move, project)).find(hasArrived);
}

/**
 * Rewrites the record's paths if its project has moved, and then returns a notice for the user. `namesInstances` says
 * that the command names its instances, and so is meant for the project in the working directory.
 */
export function relocateRecord(record: RunRecord, folder: string, namesInstances = false): string | undefined {
  const move = findMove(record, realpathSync(folder), namesInstances);
  if (!move) return undefined;
  moveRecord(record, move);
  return `the run was made in ${move[0]}, and its files are now taken from ${move[1]}`;
}

/** Rewrites the record's paths for a folder that has moved. */
export function moveRecord({ start, plan, variants, instances, files }: RunRecord, move: Move): void {
  if (move[0] === move[1]) return;
  // If the working directory is outside the moved folder, relative paths that lead into that folder change too.
  const spellings = isWithin(move[0], plan.cwd) ? [move] : [move, move.map((path) => relative(plan.cwd, path))];
  const replacers = spellings.map(([from, to]) => {
    // A revision's copy ends in the path of its working tree.
    const pattern = new RegExp(`(?:(?<![\\w./-])|(?<=/[\\da-f]{16}/tree))${escapeRegExp(from)}(?![^/\\s'":;,])`, "g");
    return (text: string): string => text.replace(pattern, () => to);
  });
  const relocate = (text: string): string => replacers.reduce((replaced, replace) => replace(replaced), text);
  // Command lines stay as the user typed them.
  const seen = new Set<object>([start.commandLine, start.earlierCommandLines ?? []]);
  const rewrite = (value: object): void => {
    for (const [key, child] of seen.has(value) ? [] : Object.entries(value)) {
      if (typeof child === "string" && child.includes("/")) Object.assign(value, { [key]: relocate(child) });
      else if (child && typeof child === "object") rewrite(child);
    }
    seen.add(value);
  };
  rewrite([start, variants, instances]);
  files.relocatePaths(relocate);
  // A key is made from the label, which may hold a path that has just changed.
  for (const variant of variants) variant.key = asVariantSpec(variant).key;
}
