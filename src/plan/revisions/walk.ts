// `--commits`: which commits of a range changed a solver. Where that cannot be known, a commit counts.

import { readFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { digest } from "../fingerprint.ts";
import { isBuildFile, isNamedAsCode } from "../sources.ts";
import type { Copy } from "./copy.ts";
import { type Earlier, filesOf } from "./lineage.ts";

/** Debug information holds the path of its copy, so even these would give another program. */
const DOCUMENT = /\.(md|rst|adoc)$|(^|\/)(README|LICENSE|CHANGELOG|\.gitignore)[^/]*$/;

export type Built = Earlier & { copy?: Copy };

interface Walk {
  /** For each commit, the paths that differ from the one before. */
  changes: string[][];
  /** With `--build`, any file may have gone into the program, and any code into a library that it loads. */
  isBuilt: boolean;
  /** A gate must see the end of the range, whatever is known of it. */
  keepsLast: boolean;
  /** Builds the solver at that place in the range, once. */
  at(place: number): Promise<Built>;
}

/** What a solver is known to rest on. Paths start from the root. */
interface Reach {
  fingerprint: string;
  holds(path: string): boolean;
  /** Whether its code or its command has the name of that file, or of the folder of that data. */
  mentions(path: string): boolean;
}

/** Undefined for one that does not build, and for a command that names no file. */
async function reachOf({ candidate, copy }: Built): Promise<Reach | undefined> {
  if (!candidate || !copy) return undefined;
  const combinations = candidate.sweep.combinations(candidate.takes);
  const specs = await Promise.all(combinations.map(candidate.withValues));
  const code = [...new Set(specs.flatMap(filesOf))].filter((path) => isWithin(copy.root, path)).sort();
  if (code.length === 0) return undefined;
  const commands = specs.flatMap((spec) => (spec.kind === "program" ? [spec.command.words, spec.command.env] : []));
  const words = copy.withoutOwnPaths(JSON.stringify([commands, combinations]));
  const texts = [...code.map((path) => readFileSync(path)), Buffer.from(words)];
  const files = code.map((path) => relative(copy.root, path));
  const isSaid = (name: string): boolean => texts.some((text) => text.includes(name));
  // Python may have found it anywhere on its path.
  const statements = texts.flatMap(
    (text, at) => (/\.py3?$/.test(code[at]) && `${text}`.match(/^\s*(from|import)\s.*/gm)) || [],
  );
  const imported = new Set(statements.flatMap((line) => line.match(/\w+/g) ?? []));
  return {
    // A solver's own holds its command, and so the path of its copy.
    fingerprint: digest(...files, ...texts.slice(0, -1)),
    // A submodule changes as a whole.
    holds: (path) => files.some((file) => isWithin(path, file)),
    mentions: (path) =>
      isSaid(basename(path, ".json")) ||
      (path.endsWith(".py") && imported.has(basename(path, ".py"))) ||
      (!isNamedAsCode(path) && path.includes("/") && [...`/"'`].some((end) => isSaid(basename(dirname(path)) + end))),
  };
}

export async function commitsThatChanged({ changes, isBuilt, keepsLast, at }: Walk): Promise<Earlier[]> {
  const kept = [await at(0)];
  let reach = await reachOf(kept[0]);
  const isWanted = (place: number): boolean =>
    (keepsLast && place === changes.length - 1) ||
    (isBuilt && changes[place].some((path) => isNamedAsCode(path) || isBuildFile(path)));
  const mayChange = (place: number): boolean =>
    (isBuilt && changes[place].some((path) => !DOCUMENT.test(path))) ||
    isWanted(place) ||
    changes[place].some((path) => !reach || reach.holds(path) || reach.mentions(path) || isBuildFile(path));
  const places = [...changes.keys()].slice(1);
  // What the first commit's solver rests on is a good guess, so those are built side by side.
  for (const place of places.filter(mayChange)) at(place).catch(() => {});
  for (const place of places) {
    if (!mayChange(place)) continue;
    const [before, built] = [reach, await at(place)];
    reach = await reachOf(built);
    const hasOtherData = changes[place].some((path) => before?.mentions(path) && !before.holds(path));
    if (!before || before.fingerprint !== reach?.fingerprint || hasOtherData || isWanted(place)) kept.push(built);
  }
  return kept;
}
