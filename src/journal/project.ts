// The project is the folder that holds the user's own files. A run belongs to it, and goes along when it is moved.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { nearest } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import { asPattern } from "../core/words.ts";
import { asVariantSpec } from "../engine/protocol.ts";
import { sha256In } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** The repository around the working directory. Without one, that directory, or as far above it as `..` in the request leads. */
export function projectOf({ cwd, ...request }: Request): string {
  const repository = nearest(".git", cwd);
  const ways = JSON.stringify(request).match(/(?<![\w./])(\.\.\/)+/g) ?? [];
  return repository ? dirname(repository) : resolve(cwd, ways.sort().at(-1) ?? ".");
}

type Move = [from: string, to: string];

/** From a folder that was there and is here, up to the one that was moved. What is left around the project has stayed. */
function moveOf([from, to]: Move, project: string): Move {
  const [above, aboveNow] = [dirname(from), dirname(to)];
  const isInner = from !== to && basename(from) === basename(to) && (isWithin(project, above) || !existsSync(above));
  return isInner ? moveOf([above, aboveNow], project) : [from, to];
}

const WITNESSES = 50;

/** The run folder or the working directory shows a move, which counts if some of the run's files have arrived. */
function findMove(
  { start, plan, instances, files }: RunRecord,
  folder: string,
  isAskedHere: boolean,
): Move | undefined {
  const { project, cwd } = plan;
  const isElsewhere = !existsSync(project) || (isAskedHere && !isWithin(project, process.cwd()));
  const moves: Move[] = [
    [dirname(start.folder ?? folder), dirname(folder)],
    [cwd, isElsewhere ? process.cwd() : cwd],
  ];
  const read = files.files.flatMap((file) => (file && sha256In(file[1]) ? file[0] : []));
  const witnesses = [...instances.slice(0, WITNESSES), ...read].map((path) => resolve(cwd, path));
  const hasArrived = ([from, to]: Move): boolean =>
    from !== to && witnesses.some((path) => isWithin(from, path) && existsSync(to + path.slice(from.length)));
  return moves.map((move) => moveOf(move, project)).find(hasArrived);
}

/**
 * Changes the record's paths to where its project is now, and returns what to say of that. `isAskedHere` is whether a
 * whole command was given in the working directory.
 */
export function followProject(record: RunRecord, folder: string, isAskedHere = false): string | undefined {
  const move = findMove(record, realpathSync(folder), isAskedHere);
  if (!move) return undefined;
  const { start, plan, variants, instances, files } = record;
  // From a working directory that has stayed, relative paths lead into the project too.
  const spellings = isWithin(move[0], plan.cwd) ? [move] : [move, move.map((path) => relative(plan.cwd, path))];
  const swaps = spellings.map(([from, to]) => {
    const pattern = new RegExp(`(?<![\\w./-])${asPattern(from)}(?![^/\\s'":;,])`, "g");
    return (text: string): string => text.replace(pattern, () => to);
  });
  const moved = (text: string): string => swaps.reduce((sofar, swap) => swap(sofar), text);
  const seen = new Set<object>([start.commandLine, start.earlierCommandLines ?? []]);
  const rewrite = (value: object): void => {
    for (const [key, inner] of seen.has(value) ? [] : Object.entries(value)) {
      if (typeof inner === "string" && inner.includes("/")) Object.assign(value, { [key]: moved(inner) });
      else if (inner && typeof inner === "object") rewrite(inner);
    }
    seen.add(value);
  };
  rewrite([start, variants, instances]);
  files.rename(moved);
  // A command's label may have been a path.
  for (const variant of variants) variant.key = asVariantSpec(variant).key;
  return `the run was made in ${move[0]}, and its files are now taken from ${move[1]}`;
}
