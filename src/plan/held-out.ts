// The instances that a search never sees, so that its final test is honest.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { groupBy, range } from "../core/lists.ts";
import { createRandom } from "../core/random.ts";
import { counted, said } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";
import { digestFile } from "./fingerprint.ts";

const [ONE_IN, FEWEST_TO_SPLIT] = [5, 10];

/** Two files that are shorter can be equal by chance. */
const SHORTEST_COPY = 64;

/** Paths. */
interface Sides {
  training: string[];
  test: string[];
}

const realPathOf = (cwd: string, path: string): string =>
  attempt(() => realpathSync.native(resolve(cwd, path))) ?? resolve(cwd, path);

/** One of each five in a row, so that every group and size has its share. */
function everyFifth(instances: number[]): number[] {
  const random = createRandom(0);
  return range(Math.floor(instances.length / ONE_IN)).map((at) => instances[ONE_IN * at + random.int(0, ONE_IN - 1)]);
}

/** The test instances whose bytes are those of a training instance, each with that one. */
function copiesAmong({ training, test }: Sides, cwd: string): { paths: string[]; size: number }[] {
  const sizeOf = (path: string): number => statOf(resolve(cwd, path))?.size ?? -1;
  const digestOf = (path: string): string => attempt(() => digestFile(resolve(cwd, path))) ?? path;
  const bySize = groupBy(training, sizeOf);
  return [...groupBy(test, sizeOf)].flatMap(([size, own]) => {
    const known = new Map(bySize.get(size)?.map((path) => [digestOf(path), path]));
    const pairs = known.size > 0 ? own.map((path) => [path, known.get(digestOf(path))]) : [];
    return pairs.flatMap(([path, twin]) => (path && twin ? { paths: [path, twin], size } : []));
  });
}

/** Indexes into `instances`. On `--resume`, those of the `earlier` invocation keep their sides. */
export function holdOut(
  instances: string[],
  cwd: string,
  given: Sides | undefined,
  earlier: RunRecord | undefined,
): { test: number[]; warnings: string[] } {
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
  const those = (fits: (path: string) => boolean | undefined): number[] =>
    range(paths.length).filter((at) => fits(paths[at]));
  const fresh = instances.length >= FEWEST_TO_SPLIT ? everyFifth(those((path) => !wasTest.has(path))) : [];
  const test = new Set(given ? those((path) => named.has(path)) : [...those((path) => wasTest.get(path)), ...fresh]);
  if (test.size === instances.length)
    throw new SolvepoolError("every instance is kept for the final test, so none is left for the search");

  const sides = {
    test: instances.filter((_, at) => test.has(at)),
    training: instances.filter((_, at) => !test.has(at)),
  };
  const copies = copiesAmong(sides, cwd);
  const copy = given && copies.find(({ size }) => size >= SHORTEST_COPY);
  if (copy)
    throw new SolvepoolError(
      `--test: ${copy.paths[0]} is a copy of the training instance ${copy.paths[1]}; the final test needs instances that the search never sees`,
    );
  return {
    test: [...test].sort((a, b) => a - b),
    warnings: said(
      copies.length > 0 &&
        `${counted(copies.length, "test instance is", "test instances are")} the same as a training instance, such as ${copies[0].paths.join(" and ")}, so the final test may flatter the chosen setting`,
    ),
  };
}
