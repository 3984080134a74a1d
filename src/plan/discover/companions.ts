// Companions are the files that belong to an instance, as x.tim does to x.cor. A solver that is given the instance's
// path may open them beside it.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { withoutArchiveSuffix } from "../../core/archives.ts";
import { attempt } from "../../core/errors.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import type { Item } from "../../engine/items.ts";
import { hasAnswerExtension } from "./names.ts";
import { splitPath } from "./references.ts";

const fileStem = (name: string): string => withoutArchiveSuffix(name).replace(/(?<=.)\.[^.]*$/, "");

/** Returns a function that finds the files named like an instance but for the extension. Answers are left out. */
export function companionFinder(cwd: string): (instance: string, reference?: string) => Item["companions"] {
  const folders = new Map<string, Map<string, string[]>>();
  const list = (prefix: string): Map<string, string[]> => {
    const entries = attempt(() => readdirSync(resolve(cwd, prefix), { withFileTypes: true })) ?? [];
    const names = entries.flatMap((entry) =>
      entry.isDirectory() || hasAnswerExtension(withoutArchiveSuffix(entry.name)) ? [] : entry.name,
    );
    return groupBy(names.sort(), fileStem);
  };
  return (instance, reference) => {
    const [prefix, fileName] = splitPath(instance);
    const byStem = getOrAdd(folders, prefix, () => list(prefix));
    const stems = new Set([fileStem(fileName), withoutArchiveSuffix(fileName)]);
    const names = [...stems]
      .flatMap((stem) => byStem.get(stem) ?? [])
      .filter((name) => withoutArchiveSuffix(name) !== withoutArchiveSuffix(fileName) && prefix + name !== reference);
    return names.length > 0 ? names.map((name) => ({ name, source: prefix + name })) : undefined;
  };
}

/** The companions of a Kattis package's test: the files in `1.files/` for `1.in`. */
export function findTestFiles(instance: string, cwd: string): Item["companions"] {
  const folder = instance.replace(/\.in(\.\w+)?$/, ".files");
  return attempt(() => readdirSync(resolve(cwd, folder)))
    ?.sort()
    .map((name) => ({ name, source: `${folder}/${name}` }));
}
