// Picks the test instances of `tune`. The search never sees them or copies of them, so that its final test is honest.

import { resolve } from "node:path";
import { digestFile } from "../core/digest.ts";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { resolveLinks, tryStat } from "../core/files.ts";
import { getOrAdd, groupBy, range } from "../core/lists.ts";
import { createRandom } from "../core/random.ts";
import { compact } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";

/** One instance in this many is held out. */
const ONE_IN = 5;

/** A confidence interval needs three test instances, and the search gets at least as many. */
const FEWEST_TESTS = 3;

/** The instance paths on each side, where `--test` is given. */
interface Split {
  training: string[];
  test: string[];
}

const realPathFrom = (cwd: string, path: string): string => resolveLinks(resolve(cwd, path));

/** Picks one instance from each stretch of five, or of fewer if need be, so that every group and size has its share. */
function pickEvenly(instances: number[], count: number): number[] {
  const random = createRandom(0);
  const stretch = Math.min(Math.floor(instances.length / count), ONE_IN);
  return range(count).map((index) => instances[stretch * index + random.int(0, stretch - 1)]);
}

/** For each instance, returns the index of the first one that has the same bytes. */
function findOriginals(paths: string[]): number[] {
  const originals = range(paths.length);
  for (const sameSize of groupBy(originals, (index) => tryStat(paths[index])?.size).values()) {
    const contentKey = (index: number): string => attempt(() => digestFile(paths[index])) ?? paths[index];
    for (const copies of sameSize.length > 1 ? groupBy(sameSize, contentKey).values() : [])
      for (const copy of copies) originals[copy] = copies[0];
  }
  return originals;
}

/**
 * Returns indexes into `instances`: the test instances, and those of them that only repeat another's bytes. On
 * `--resume`, the instances of the `earlier` invocation keep their sides.
 */
export function holdOut(
  instances: string[],
  cwd: string,
  given: Split | undefined,
  earlier: RunRecord | undefined,
): { test: number[]; copies: number[]; warnings: string[] } {
  const real = (path: string): string => realPathFrom(cwd, path);
  const wereTest = new Set(earlier?.start.tuning?.test);
  const wasTest = new Map<string, boolean>();
  earlier?.instances.forEach(
    (path, index) => void wasTest.set(realPathFrom(earlier.plan.cwd, path), wereTest.has(index)),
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

  const named = new Set(given?.test.map(real));
  const paths = instances.map(real);
  const originals = findOriginals(paths);
  const indexesWhere = (fits: (path: string, index: number) => boolean | undefined): number[] =>
    range(paths.length).filter((index) => fits(paths[index], index));
  // `kept` are test instances already. More are picked among the `fresh` ones, whose contents no earlier invocation
  // had.
  const kept = indexesWhere((path) => (given ? named.has(path) : wasTest.get(path)));
  const known = new Set(indexesWhere((path) => wasTest.has(path)).map((index) => originals[index]));
  const fresh = given ? [] : indexesWhere((_, index) => originals[index] === index && !known.has(index));
  const wanted = Math.max(Math.floor(fresh.length / ONE_IN), FEWEST_TESTS - kept.length);
  const picked = known.size + fresh.length < 2 * FEWEST_TESTS ? [] : pickEvenly(fresh, Math.min(wanted, fresh.length));
  // A new copy of an instance goes to the side of its original.
  const contents = new Set([...kept, ...picked].map((index) => originals[index]));
  const test = given ? kept : indexesWhere((path, index) => wasTest.get(path) ?? contents.has(originals[index]));
  if (test.length === instances.length)
    throw new SolvepoolError("every instance is kept for the final test, so none is left for the search");

  const isTest = new Set(test);
  const firstWith = new Map(indexesWhere((_, index) => !isTest.has(index)).map((index) => [originals[index], index]));
  const copies = test.filter((index) => getOrAdd(firstWith, originals[index], () => index) !== index);
  for (const copy of given ? copies : []) {
    const twin = firstWith.get(originals[copy]) as number;
    if (!isTest.has(twin))
      throw new SolvepoolError(
        `--test: ${instances[copy]} is a copy of the training instance ${instances[twin]}; the final test needs instances that the search never sees`,
      );
  }
  const tooFew = `a final test needs ${FEWEST_TESTS} instances that the search never sees, and without one tune recommends the starting setting; give them with --test, or give ${2 * FEWEST_TESTS} different instances`;
  return { test, copies, warnings: compact(test.length - copies.length < FEWEST_TESTS && tooFew) };
}
