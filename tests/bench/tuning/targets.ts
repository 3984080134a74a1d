// The programs that are tuned, and what a setting of one costs on instances that no tuner has seen.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "../../../src/core/digest.ts";
import { range } from "../../../src/core/lists.ts";
import type { TuneSummary } from "../../../src/export/types.ts";
import { meanLog } from "../../../src/stats/describe.ts";
import { DATA, freshOut, run, solvepool } from "../measure.ts";

/** The method was developed on the first three. Nothing in it is fitted to the others. */
export const TARGETS = ["anneal", "walk", "bowl", "colour", "evolve", "dispatch", "switches"];

const fileOf = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const TEST_SEEDS = range(100).map((at) => 1001 + at);

export type Target = ReturnType<typeof targetNamed>;

export function targetNamed(name: string) {
  const [source, space] = [fileOf(`${name}.cpp`), fileOf(`${name}.txt`)];
  const digest = sha256();
  for (const file of [source, space, fileOf("target.h")]) digest.update(readFileSync(file));
  const folder = join(DATA, `tune-${name}-${digest.digest("hex").slice(0, 8)}`);
  const [program, train, test] = [name, "train", "test"].map((inner) => join(folder, inner));
  if (!existsSync(join(test, `${TEST_SEEDS.at(-1)}.in`))) {
    for (const own of [train, test]) mkdirSync(own, { recursive: true });
    run(["g++", "-O2", "-std=c++17", "-static", source, "-o", program]);
    for (const seed of [...range(100).map((at) => at + 1), ...TEST_SEEDS])
      writeFileSync(join(seed > 100 ? test : train, `${seed}.in`), run([program, "gen", `${seed}`]));
  }
  /** The geometric mean over the test instances, each with its own number as the seed. */
  const costOf = (words: string[]): number => {
    const costs = TEST_SEEDS.map((seed) => {
      const input = readFileSync(join(test, `${seed}.in`));
      return Number(spawnSync(program, [`${seed}`, ...words], { input, encoding: "utf8" }).stdout.split("=")[1]);
    });
    return Math.exp(meanLog(costs));
  };
  return { name, folder, program, space, train, test, costOf };
}

export const tuneLine = ({ program, space, train, test }: Target, ...more: string[]): string[] =>
  solvepool(
    ...["tune", train, "--test", test, "--problem", "generic", "--cmd", `${program} {seed} {params}`, "--space", space],
    ...["--metric", "cost", "--minimize", "cost", "--out", freshOut(), ...more],
  );

export const tuned = (target: Target, ...more: string[]): TuneSummary =>
  JSON.parse(run(tuneLine(target, "--json", ...more)));
