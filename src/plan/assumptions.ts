// `--assume-same`: the files, folders and variables whose changes do not count.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../core/errors.ts";
import { isWithin } from "../core/paths.ts";
import { isInListing } from "../engine/observing/reads.ts";
import { onPath, resolveReadPath } from "./read-set.ts";

export class Assumptions {
  readonly names: string[];
  /** Every path that a name may stand for: as given, as a program on the PATH, and with links followed. */
  private readonly paths: string[];

  constructor(given: string[] = []) {
    // Messages write a variable as `$NAME`, so users may give it that way too.
    this.names = given.map((name) => name.replace(/^\$(?=\w+$)/, ""));
    this.paths = this.names.flatMap((name) => {
      const places = [resolve(name), resolveReadPath(onPath(name))];
      return [...places, ...places.flatMap((path) => attempt(() => realpathSync(path)) ?? []), onPath(name)];
    });
  }

  coversFile(path: string): boolean {
    if (this.paths.length === 0) return false;
    const places = [path, attempt(() => realpathSync(resolveReadPath(path))) ?? path];
    return this.paths.some((assumed) => places.some((place) => isWithin(assumed, place)) || isInListing(path, assumed));
  }

  coversVariable(name: string): boolean {
    return this.names.includes(name);
  }
}
