// The nearest spelling of a name that is not known.

import { readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { attempt, SolvepoolError } from "./errors.ts";
import { range } from "./lists.ts";
import { listed, quoted } from "./words.ts";

const MOST_NEIGHBOURS = 1000;

const startsWith = (text: string, start: string): boolean => text.toLowerCase().startsWith(start.toLowerCase());

/** How many letters must be added, dropped or replaced. */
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

function nearestTo(key: string, known: readonly string[], otherNames: Record<string, string> = {}): string[] {
  const alike = known.filter((name) => startsWith(name, key) || startsWith(key, name));
  if (alike.length > 0) return alike;
  const names = [...known, ...Object.keys(otherNames)];
  const distances = names.map((name) => editDistance(key.toLowerCase(), name.toLowerCase()));
  const least = Math.min(...distances, Math.ceil(key.length / 3));
  return [
    ...new Set(
      names.filter((_, at) => distances[at] === least).map((name) => (known.includes(name) ? name : otherNames[name])),
    ),
  ];
}

/** Ends the message about a name that is not known. Empty where none of the known ones is near. */
export function didYouMean(name: string, known: readonly string[]): string {
  const meant = nearestTo(name, known).slice(0, 3);
  return meant.length > 0 ? `; did you mean ${listed(meant, "or")}?` : "";
}

/** `didYouMean`, for a path that leads nowhere. */
export function didYouMeanPath(path: string, cwd: string): string {
  const names = attempt(() => readdirSync(resolve(cwd, dirname(path)))) ?? [];
  return didYouMean(basename(path), names.length > MOST_NEIGHBOURS ? [] : names);
}

/** An option that was passed over would look as if it had taken effect. `otherNames` are what keys are called elsewhere. */
export function requireKnownKeys(
  owner: string,
  given: object,
  known: readonly string[],
  otherNames: Record<string, string> = {},
): void {
  for (const key in given) {
    if (known.includes(key) || given[key as keyof object] === undefined) continue;
    const meant = Object.hasOwn(otherNames, key) ? [otherNames[key]] : nearestTo(key, known, otherNames);
    const advice = meant.length > 0 ? `did you mean ${listed(meant, "or")}?` : `it takes ${listed(known)}`;
    throw new SolvepoolError(`${owner} has no option ${quoted(key)}; ${advice}`);
  }
}
