// A journal holds absolute paths, which go stale when the project is moved or copied with its run folder.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import type { RunRecord } from "./record.ts";

type Move = [from: string, to: string];

function along([from, to]: Move, path: string): string {
  return path === from || path.startsWith(from + sep) ? resolve(to, `.${path.slice(from.length)}`) : path;
}

/** Each pair of folders that could have been moved with the run folder in it, the deepest first. */
function movesOf(from: string, to: string): Move[] {
  if (from === to || from === dirname(from)) return [];
  return [[from, to], ...(basename(from) === basename(to) ? movesOf(dirname(from), dirname(to)) : [])];
}

const withAncestors = (folder: string): string[] =>
  folder === dirname(folder) ? [] : [folder, ...withAncestors(dirname(folder))];

/** An instance shows the way: a move counts only if that instance is where the move would have taken it. */
function moveOf({ start, plan: { cwd }, instances }: RunRecord, folder: string): Move | undefined {
  const first = instances.find((path) => path !== undefined);
  const instance = first === undefined ? start.answersRoot : resolve(cwd, first);
  const withFolder = start.folder === undefined ? undefined : movesOf(start.folder, folder).at(-1);
  const guesses = existsSync(instance) ? [] : [...withAncestors(folder), process.cwd()].map((to): Move => [cwd, to]);
  const isTaken = (move: Move, path: string): boolean => along(move, path) !== path && existsSync(along(move, path));
  const found = [...(withFolder ? [withFolder] : []), ...guesses].find((move) => isTaken(move, instance));
  // The instances may lie outside the project.
  return found ?? (withFolder && !existsSync(cwd) && isTaken(withFolder, cwd) ? withFolder : undefined);
}

function rewrite(value: object, change: (text: string) => string): void {
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === "string") Object.assign(value, { [key]: change(inner) });
    else if (inner && typeof inner === "object") rewrite(inner, change);
  }
}

/** Changes the record's paths to where those files are now. */
export function followMove(record: RunRecord, folder: string): RunRecord {
  const move = moveOf(record, realpathSync(folder));
  if (!move) return record;
  const moved = (path: string): string => {
    const target = along(move, path);
    return target === path || existsSync(target) || !existsSync(path) ? target : path;
  };
  rewrite(record.start, moved);
  rewrite(record.instances, moved);
  return record;
}
