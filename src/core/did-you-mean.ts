// Suggests the nearest known spelling for a mistyped name, path or option.

import { readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { attempt, SolvepoolError } from "./errors.ts";
import { range } from "./lists.ts";
import { listed, quoted } from "./words.ts";

/** A folder with more names than this gets no suggestion. */
const MOST_NEIGHBOURS = 1000;

const startsWith = (text: string, start: string): boolean => text.toLowerCase().startsWith(start.toLowerCase());

/** How many letters must be added, dropped or replaced to turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let row = range(b.length + 1);
  for (const letter of a) {
    const next = [row[0] + 1];
    for (let at = 0; at < b.length; at++)
      next.push(Math.min(row[at] + Number(letter !== b[at]), row[at + 1] + 1, next[at] + 1));
    row = next;
  }
  return row[b.length];
}

function nearestNames(key: string, known: readonly string[], aliases: Record<string, string> = {}): string[] {
  const alike = known.filter((name) => startsWith(name, key) || startsWith(key, name));
  if (alike.length > 0) return alike;
  const names = [...known, ...Object.keys(aliases)];
  const distances = names.map((name) => editDistance(key.toLowerCase(), name.toLowerCase()));
  const least = Math.min(...distances, Math.ceil(key.length / 3));
  return [
    ...new Set(
      names.filter((_, at) => distances[at] === least).map((name) => (known.includes(name) ? name : aliases[name])),
    ),
  ];
}

/** Returns the ending "; did you mean …?" for a message about an unknown name, or nothing if no known name is near. */
export function didYouMean(name: string, known: readonly string[]): string {
  const meant = nearestNames(name, known).slice(0, 3);
  return meant.length > 0 ? `; did you mean ${listed(meant, "or")}?` : "";
}

/** Like `didYouMean`, for a path that does not exist. The candidates are the names in its folder. */
export function didYouMeanPath(path: string, cwd: string): string {
  const names = attempt(() => readdirSync(resolve(cwd, dirname(path)))) ?? [];
  return didYouMean(basename(path), names.length > MOST_NEIGHBOURS ? [] : names);
}

/**
 * Throws for an unknown key, since an ignored option would look as if it had taken effect. `aliases` maps the names
 * that options have elsewhere to their keys.
 */
export function requireKnownKeys(
  owner: string,
  given: object,
  known: readonly string[],
  aliases: Record<string, string> = {},
): void {
  for (const key in given) {
    if (known.includes(key) || given[key as keyof object] === undefined) continue;
    const meant = Object.hasOwn(aliases, key) ? [aliases[key]] : nearestNames(key, known, aliases);
    const advice = meant.length > 0 ? `did you mean ${listed(meant, "or")}?` : `it takes ${listed(known)}`;
    throw new SolvepoolError(`${owner} has no option ${quoted(key)}; ${advice}`);
  }
}
