// A journal holds absolute paths, which go stale when the project is moved or copied with its run folder.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { asVariantSpec } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";

type Move = [from: string, to: string];

const WITNESSES = 50;

function along([from, to]: Move, path: string): string {
  return isWithin(from, path) ? resolve(to, `.${path.slice(from.length)}`) : path;
}

/** The largest folder that can have been moved, given that one folder in it went from here to there. */
function widest(from: string, to: string): Move {
  const isShared = basename(from) === basename(to) && dirname(from) !== sep && dirname(to) !== sep;
  return isShared ? widest(dirname(from), dirname(to)) : [from, to];
}

const ancestorsOf = (folder: string): string[] =>
  folder === dirname(folder) ? [] : [folder, ...ancestorsOf(dirname(folder))];

/** The likeliest first. While the run folder and the working directory are both in place, nothing has moved. */
function possibleMoves({ start, plan: { cwd } }: RunRecord, folder: string): Move[] {
  const hasMoved = start.folder !== undefined && start.folder !== folder;
  const wasInside = hasMoved && isWithin(cwd, `${start.folder}`) && !isWithin(cwd, folder);
  const isGone = !existsSync(cwd);
  const homes = [...(wasInside || isGone ? ancestorsOf(folder) : []), ...(isGone ? [process.cwd()] : [])];
  return [...(hasMoved ? [widest(`${start.folder}`, folder)] : []), ...homes.map((to): Move => [cwd, to])];
}

/** Changes every text in a value. One in a list has the list's key. */
function rewrite(value: object, change: (text: string, key: string) => string, outerKey = ""): void {
  for (const [place, inner] of Object.entries(value)) {
    const key = Array.isArray(value) ? outerKey : place;
    if (typeof inner === "string") Object.assign(value, { [place]: change(inner, key) });
    else if (inner && typeof inner === "object") rewrite(inner, change, key);
  }
}

/** A move counts only if one of the run's instances or solvers is where it would have taken them. */
function moveOf(record: RunRecord, folder: string): Move | undefined {
  const moves = possibleMoves(record, folder);
  if (moves.length === 0) return undefined;
  const { cwd } = record.plan;
  const files = record.instances.slice(0, WITNESSES).concat(record.instances.slice(-WITNESSES));
  const code = record.variants.slice(0, WITNESSES).flatMap((solver) => {
    if (solver.kind !== "program") return solver.kind === "module" ? solver.path : [];
    return [...solver.command.words, ...Object.values(solver.choice ?? {})].flatMap((text) => `${text}`.split(" "));
  });
  const witnesses = [...files, ...code].filter(Boolean).map((path) => resolve(cwd, path));
  const arrived = (move: Move, path: string): boolean =>
    path !== move[0] && along(move, path) !== path && existsSync(along(move, path));
  return moves.find((move) => witnesses.some((path) => path !== cwd && arrived(move, path)));
}

const PATH_KEYS = ["paths", "problem", "solvers", "solver", "best", "space", "test"];
const COMMAND_KEYS = ["cmd", "checker", "oracle"];

/** Changes the record's paths to where those files are now. Returns what the user should know of that. */
export function followMove(record: RunRecord, given: string): string | undefined {
  const { start, plan } = record;
  const [folder, cwd] = [realpathSync(given), plan.cwd];
  const move = moveOf(record, folder);
  if (!move) {
    const hasLeft = start.folder !== undefined && isWithin(cwd, start.folder) && !isWithin(cwd, folder);
    return hasLeft ? `the run folder has moved, and the files of its run are still those in ${cwd}` : undefined;
  }
  const moved = (path: string): string => {
    if (isAbsolute(path)) return along(move, path) !== path && !isStaying(path) ? along(move, path) : path;
    // A path from a working directory above the project leads into it.
    const leadsIn = !isWithin(move[0], cwd) && isWithin(move[0], resolve(cwd, path));
    return leadsIn ? relative(cwd, along(move, resolve(cwd, path))) : path;
  };
  // What lies in the working directory goes with it. Its neighbours may not have.
  const isStaying = (path: string): boolean =>
    !isWithin(cwd, path) && existsSync(path) && !existsSync(along(move, path));
  for (const request of [start.request, start.settled ?? {}, { paths: start.tuning?.paths }]) {
    rewrite(request, (text, key) => {
      if (COMMAND_KEYS.includes(key)) return text.replace(/(?<![\w./-])[\w./+-]*\/[\w./+-]+/g, moved);
      return PATH_KEYS.includes(key) || isAbsolute(text) ? moved(text) : text;
    });
  }
  rewrite([plan, record.variants, start.sources], (text) => (isAbsolute(text) ? moved(text) : text));
  // A command's label may have been a path.
  for (const variant of record.variants) variant.key = asVariantSpec(variant).key;
  rewrite(record.instances, moved);
  start.answersRoot = moved(start.answersRoot);
  start.folder = folder;
  return `the run was made in ${move[0]}, and its files are now taken from ${move[1]}`;
}
