// The project is the folder that holds the user's own files. A run belongs to it, and goes along when it is moved.

import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { nearest } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import { asVariantSpec } from "../engine/protocol.ts";
import { sha256In } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** The repository around the working directory. Without one, that directory, or as far above it as `..` in the request leads. */
export function projectOf({ cwd, ...request }: Request): string {
  const repository = nearest(".git", cwd);
  const ways = JSON.stringify(request).match(/(?<![\w./])(\.\.\/)+/g) ?? [];
  return repository ? dirname(repository) : resolve(cwd, ways.sort().at(-1) ?? ".");
}

/** The folder above `path` from which `inner` leads to it. */
function folderHolding(inner: string, path: string): string | undefined {
  const folder = resolve(path, ...inner.split(sep).map((step) => step && ".."));
  return !inner.startsWith("..") && resolve(folder, inner) === path ? folder : undefined;
}

const WITNESSES = 50;

/** Where the run folder or the working directory is as it was in the project, and some of the run's files are too. */
function placeOf(
  { start, plan, instances, files }: RunRecord,
  folder: string,
  isAskedHere: boolean,
): string | undefined {
  const { project, cwd } = plan;
  const isElsewhere = !existsSync(project) || (isAskedHere && !isWithin(project, process.cwd()));
  const places = [
    folderHolding(relative(project, start.folder ?? folder), folder),
    isElsewhere ? folderHolding(relative(project, cwd), process.cwd()) : undefined,
  ];
  const witnesses = [
    ...instances.slice(0, WITNESSES),
    ...files.files.flatMap((file) => (sha256In(file?.[1]) && file?.[0]) || []),
  ]
    .map((path) => relative(project, resolve(cwd, path)))
    .filter((path) => !path.startsWith(".."));
  return places.find(
    (place) => place && place !== project && witnesses.some((path) => existsSync(resolve(place, path))),
  );
}

/**
 * Changes the record's paths to where its project is now, and returns what to say of that. `isAskedHere` is whether a
 * whole command was given in the working directory.
 */
export function followProject(record: RunRecord, folder: string, isAskedHere = false): string | undefined {
  const from = record.plan.project;
  const to = placeOf(record, realpathSync(folder), isAskedHere);
  if (to === undefined) return undefined;
  const inText = new RegExp(`(?<![\\w./-])${from.replace(/[^\w/]/g, "\\$&")}(?![^/\\s'":;,])`, "g");
  const seen = new Set<object>();
  const rewrite = (value: object): void => {
    for (const [key, inner] of seen.has(value) ? [] : Object.entries(value)) {
      if (typeof inner === "string") Object.assign(value, { [key]: inner.replace(inText, () => to) });
      else if (inner && typeof inner === "object" && !/^(earlierC|c)ommandLines?$/.test(key)) rewrite(inner);
    }
    seen.add(value);
  };
  rewrite([record.start, record.variants, record.instances, record.files.files]);
  // A command's label may have been a path.
  for (const variant of record.variants) variant.key = asVariantSpec(variant).key;
  return `the run was made in ${from}, and its files are now taken from ${to}`;
}
