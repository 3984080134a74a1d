// The instances that a search never sees, so that its final test is honest.

import { resolve } from "node:path";
import { digestFile } from "../core/digest.ts";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { realOf, statOf } from "../core/files.ts";
import { getOrAdd, groupBy, range } from "../core/lists.ts";
import { createRandom } from "../core/random.ts";
import { said } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";

const ONE_IN = 5;

/** An interval needs three test instances, and the search gets at least as many. */
const FEWEST_TESTS = 3;

/** Paths. */
interface Sides {
  training: string[];
  test: string[];
}

const realPathOf = (cwd: string, path: string): string => realOf(resolve(cwd, path));

/** One of each stretch of five, or of fewer where that would give too few, so that every group and size has its share. */
function spreadOver(instances: number[], count: number): number[] {
  const [random, stretch] = [createRandom(0), Math.min(Math.floor(instances.length / count), ONE_IN)];
  return range(count).map((at) => instances[stretch * at + random.int(0, stretch - 1)]);
}

/** For each instance, the first that has the same bytes. */
function originalsOf(paths: string[]): number[] {
  const originals = range(paths.length);
  for (const sameSize of groupBy(originals, (at) => statOf(paths[at])?.size).values()) {
    const digestOf = (at: number): string => attempt(() => digestFile(paths[at])) ?? paths[at];
    for (const copies of sameSize.length > 1 ? groupBy(sameSize, digestOf).values() : [])
      for (const copy of copies) originals[copy] = copies[0];
  }
  return originals;
}

/** Indexes into `instances`. On `--resume`, those of the `earlier` invocation keep their sides. */
export function holdOut(
  instances: string[],
  cwd: string,
  given: Sides | undefined,
  earlier: RunRecord | undefined,
): { test: number[]; copies: number[]; warnings: string[] } {
  const real = (path: string): string => realPathOf(cwd, path);
  const wereTest = new Set(earlier?.start.tuning?.test);
  const wasTest = new Map<string, boolean>();
  earlier?.instances.forEach(
    (path, index) => void wasTest.set(realPathOf(earlier.plan.cwd, path), wereTest.has(index)),
  );
  const training = new Set(given?.training.map(real));
  for (const path of given?.test ?? []) {
    if (training.has(real(path)))
      throw new SolvepoolError(
        `--test: ${path} is also a training instance; the final test needs instances that the search never sees`,
      );
    if (wasTest.get(real(path)) === false)
      throw new SolvepoolError(
        `--test: ${path} was a training instance of the search that is resumed; choose other instances, or another --out`,
      );
  }

  const [named, paths] = [new Set(given?.test.map(real)), instances.map(real)];
  const originals = originalsOf(paths);
  const those = (fits: (path: string, at: number) => boolean | undefined): number[] =>
    range(paths.length).filter((at) => fits(paths[at], at));
  const kept = those((path) => (given ? named.has(path) : wasTest.get(path)));
  const known = new Set(those((path) => wasTest.has(path)).map((at) => originals[at]));
  const fresh = given ? [] : those((_, at) => originals[at] === at && !known.has(at));
  const wanted = Math.max(Math.floor(fresh.length / ONE_IN), FEWEST_TESTS - kept.length);
  const picked = known.size + fresh.length < 2 * FEWEST_TESTS ? [] : spreadOver(fresh, Math.min(wanted, fresh.length));
  // A new copy goes where its original is.
  const contents = new Set([...kept, ...picked].map((at) => originals[at]));
  const test = given ? kept : those((path, at) => wasTest.get(path) ?? contents.has(originals[at]));
  if (test.length === instances.length)
    throw new SolvepoolError("every instance is kept for the final test, so none is left for the search");

  const isTest = new Set(test);
  const firstWith = new Map(those((_, at) => !isTest.has(at)).map((at) => [originals[at], at]));
  const copies = test.filter((at) => getOrAdd(firstWith, originals[at], () => at) !== at);
  for (const copy of given ? copies : []) {
    const twin = firstWith.get(originals[copy]) as number;
    if (!isTest.has(twin))
      throw new SolvepoolError(
        `--test: ${instances[copy]} is a copy of the training instance ${instances[twin]}; the final test needs instances that the search never sees`,
      );
  }
  const tooFew = `a final test needs ${FEWEST_TESTS} instances that the search never sees, and without one tune offers the start; give them with --test, or give ${2 * FEWEST_TESTS} different instances`;
  return { test, copies, warnings: said(test.length - copies.length < FEWEST_TESTS && tooFew) };
}
