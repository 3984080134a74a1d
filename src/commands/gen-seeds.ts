// `gen --cmd`: runs a generator once for each seed. It runs as a solver would, on an empty instance, so it gets all the
// cores, the limits and the care for scratch files. Its answers are the instances.

import { jobsWithCores, openPool } from "../backends/open.ts";
import { sameBytes } from "../core/bytes.ts";
import { SolvepoolError } from "../core/errors.ts";
import { parseSeedRange } from "../core/option-values.ts";
import type { CommandOptions } from "../core/options.ts";
import type { Progress, ProgressOptions } from "../core/progress.ts";
import { unpackResults } from "../core/result-columns.ts";
import { isSuccess } from "../core/verdict.ts";
import { counted } from "../core/words.ts";
import { SEED_PLACEHOLDER } from "../engine/protocol.ts";
import { saveInstance } from "../plan/generate.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { Driver } from "../schedule/driver.ts";
import { safeJobs, safePool } from "./unobserved-jobs.ts";

export interface SeedOptions extends CommandOptions<"gen">, ProgressOptions {
  onNotice(message: string): void;
}

/** If this many seeds all give one instance, the generator is taken to ignore its seed. */
const SEEDS_PROBED = 21;

type Take = (seed: number, instance: Uint8Array) => void;

class SeededGenerator {
  constructor(
    private readonly line: string,
    private readonly planned: Planned,
    private readonly driver: Driver,
  ) {}

  /** Runs `count` seeds from `first`, in any order. Throws as soon as one fails. */
  run(first: number, count: number, take: Take, progress?: Omit<Progress, "done">): Promise<void> {
    const { plan, variants } = this.planned;
    let next = first;
    return this.driver.run({
      variants,
      count: progress,
      settings: { plan, answers: "returned", try: "first" },
      next: () =>
        next < first + count ? { instance: 0, source: { bytes: new Uint8Array(0) }, seed: next++ } : undefined,
      take: ({ results, returned }) => {
        const answers = new Map(returned.map(({ row, answer }) => [row, answer]));
        for (const [row, { seed = first, verdict, notes }] of unpackResults(results).entries()) {
          const instance = answers.get(row);
          if (!isSuccess(verdict)) throw this.error(seed, `failed: ${notes?.detail}`);
          if (!instance?.length) throw this.error(seed, "printed nothing; its stdout must be the instance");
          take(seed, instance);
        }
      },
    });
  }

  /** Throws unless the instance follows from the seed: another seed gives another, and the same seed the same. */
  async requireSeedUsed(first: number, count: number): Promise<void> {
    const make = async (seed: number): Promise<Uint8Array> => {
      let made: Uint8Array = new Uint8Array(0);
      await this.run(seed, 1, (_, instance) => {
        made = instance;
      });
      return made;
    };
    const instance = await make(first);
    const probed = Math.min(count, SEEDS_PROBED);
    let varies = count === 1;
    for (let step = 1; step < probed && !varies; step++) varies = !sameBytes(instance, await make(first + step));
    const ignores = `the generator ${this.line} ignores its seed`;
    if (!varies) throw new SolvepoolError(`${ignores}: ${counted(probed, "seed")} gave the same instance`);
    // This comes last, so that a generator which goes by the clock's second cannot pass both checks.
    if (!sameBytes(instance, await make(first)))
      throw new SolvepoolError(
        `${ignores}: the seed ${first} gave two different instances; seed its random numbers with it`,
      );
  }

  private error(seed: number, what: string): SolvepoolError {
    return new SolvepoolError(`the generator ${this.line.replaceAll(SEED_PLACEHOLDER, `${seed}`)} ${what}`);
  }
}

/** Gives `take` each seed's instance, but none before the generator is seen to use its seed. Returns their number. */
async function generateBySeed(cmd: string, options: SeedOptions, take: Take): Promise<number> {
  const { seeds, onNotice, onProgress, timeoutMs, memoryBytes, outputBytes } = options;
  if (seeds === undefined) throw new SolvepoolError("--cmd needs --seeds, such as 0..99");
  if (!cmd.includes(SEED_PLACEHOLDER))
    throw new SolvepoolError(`the generator ${cmd} never gets its seed; put ${SEED_PLACEHOLDER} in it`);
  const { first, count } = parseSeedRange(seeds);
  const request = { problem: "generic", solvers: [{ cmd }], seeds: 1, cwd: process.cwd() };
  const planned = await makePlan({ ...request, timeoutMs, memoryBytes, outputBytes }, []);
  const jobs = Math.min(count, options.jobs ?? safeJobs(planned, jobsWithCores(undefined), onNotice));
  const pool = await openPool(jobs);
  try {
    const driver = new Driver(options.jobs === undefined ? safePool(pool, jobs, onNotice) : pool, { onProgress });
    const generator = new SeededGenerator(cmd, planned, driver);
    await generator.requireSeedUsed(first, count);
    await generator.run(first, count, take, { unit: "instances", total: count });
    return count;
  } finally {
    await pool.close();
  }
}

/** Returns the one instance for standard output. */
export async function generateForSeed(cmd: string, options: SeedOptions): Promise<Uint8Array> {
  if (parseSeedRange(options.seeds ?? 1).count > 1) throw new SolvepoolError("more than one instance needs --out");
  const made: Uint8Array[] = [];
  await generateBySeed(cmd, options, (_, instance) => made.push(instance));
  return made[0];
}

/** Saves each instance under its seed, as in `0042.in`. Returns how many it saved. */
export const generateSeedFiles = (cmd: string, options: SeedOptions, out: string): Promise<number> =>
  generateBySeed(cmd, options, (seed, bytes) => saveInstance(out, { name: `${`${seed}`.padStart(4, "0")}.in`, bytes }));
