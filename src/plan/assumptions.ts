// `--assume-same`: the files, folders and variables whose changes do not count.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { attempt } from "../core/errors.ts";
import { isInListing } from "../engine/observing/reads.ts";
import { fileAt, onPath } from "./read-set.ts";

export class Assumptions {
  readonly names: string[];
  private readonly paths: string[];

  constructor(given: string[] = []) {
    // A run names a variable with its dollar sign.
    this.names = given.map((name) => name.replace(/^\$(?=\w+$)/, ""));
    this.paths = this.names.flatMap((name) => {
      const places = [resolve(name), fileAt(onPath(name))];
      return [...places, ...places.flatMap((path) => attempt(() => realpathSync(path)) ?? []), onPath(name)];
    });
  }

  coversFile(path: string): boolean {
    if (this.paths.length === 0) return false;
    const places = [path, attempt(() => realpathSync(fileAt(path))) ?? path];
    return this.paths.some((own) => places.some((place) => isWithin(own, place)) || isInListing(path, own));
  }

  coversVariable(name: string): boolean {
    return this.names.includes(name);
  }
}
