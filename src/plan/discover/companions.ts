// The files that belong to an instance, as x.tim does to x.cor. A solver that is given a path may open them beside it.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { innerName } from "../../core/archives.ts";
import { attempt } from "../../core/errors.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import type { Item } from "../../engine/items.ts";
import { hasAnswerExtension } from "./names.ts";
import { splitPath } from "./references.ts";

const stemOf = (name: string): string => innerName(name).replace(/(?<=.)\.[^.]*$/, "");

/** The finder gives those whose names differ from the instance's in the extension, or add one. No answer is among them. */
export function companionFinder(cwd: string): (instance: string, reference?: string) => Item["companions"] {
  const folders = new Map<string, Map<string, string[]>>();
  const list = (prefix: string): Map<string, string[]> => {
    const entries = attempt(() => readdirSync(resolve(cwd, prefix), { withFileTypes: true })) ?? [];
    const names = entries.flatMap((entry) =>
      entry.isDirectory() || hasAnswerExtension(innerName(entry.name)) ? [] : entry.name,
    );
    return groupBy(names.sort(), stemOf);
  };
  return (instance, reference) => {
    const [prefix, own] = splitPath(instance);
    const byStem = getOrAdd(folders, prefix, () => list(prefix));
    const stems = new Set([stemOf(own), innerName(own)]);
    const names = [...stems]
      .flatMap((stem) => byStem.get(stem) ?? [])
      .filter((name) => innerName(name) !== innerName(own) && prefix + name !== reference);
    return names.length > 0 ? names.map((name) => ({ name, source: prefix + name })) : undefined;
  };
}

/** Those of a Kattis package's test: `1.files/` for `1.in`. */
export function testFilesOf(instance: string, cwd: string): Item["companions"] {
  const folder = instance.replace(/\.in(\.\w+)?$/, ".files");
  return attempt(() => readdirSync(resolve(cwd, folder)))
    ?.sort()
    .map((name) => ({ name, source: `${folder}/${name}` }));
}
