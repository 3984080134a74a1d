// Where a setting runs next. A round is an instance with a seed, and settings are compared only within rounds. Few of
// them give many comparisons, and many keep the search from fitting single instances, so their number grows slowly.
import { seedOf } from "../../analysis/tuning/seeds.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { ascending, quantile } from "../../stats/describe.ts";

export interface Round {
  instance: number;
  seed: number;
}

interface OpenRound extends Round {
  /** Those that have been sent to it. */
  variants: Set<number>;
  /** Of the variants that solved it. */
  logTimes: Map<number, number>;
  results: number;
}

/** After n tasks there are n to this power. */
const GROWTH = 0.6;

/** Times vary from seed to seed, and stopping a module costs a new process. */
const CAP = { timesGood: 4, slackMs: 50 };

/** Each costs the whole time limit where the instance is too hard for every setting. */
const MOST_UNCAPPED = 3;

/** After so many repeats of a setting on an instance that all gave the same value, the solver counts as deterministic. */
const REPEATS_TO_BE_SURE = 12;

const keyOf = ({ instance, seed }: Round): string => `${instance} ${seed}`;

/** It gives a cap, or else nothing has solved it, and so any setting can still win there. */
const isReadyForTiming = ({ logTimes, results, variants }: OpenRound): boolean =>
  logTimes.size > 0 || (results > 0 && variants.size < MOST_UNCAPPED);

export class Rounds {
  private readonly open = new Map<string, OpenRound>();
  private readonly unusable = new Set<number>();
  /** By instance and variant: the first value, or null while there is none. */
  private readonly values = new Map<string, number | null>();
  private sameRepeats = 0;
  private hasVaried = false;
  private tasks = 0;
  private offered = 0;

  /** `instances` are in the order in which they are to be used. */
  constructor(
    private readonly instances: number[],
    private readonly searchSeed: number,
    private readonly listed?: number[],
  ) {}

  /** Notes a task that is sent, or was in an earlier invocation. */
  enter({ instance, seed }: Round, variant: number): OpenRound {
    const round = getOrAdd(this.open, keyOf({ instance, seed }), () => ({
      instance,
      seed,
      variants: new Set<number>(),
      logTimes: new Map<number, number>(),
      results: 0,
    }));
    if (!round.variants.has(variant)) this.tasks++;
    round.variants.add(variant);
    getOrAdd(this.values, `${instance} ${variant}`, () => null);
    return round;
  }

  /** `value` is that of a solved task. */
  take({ instance, seed = 0, variant, verdict, solveMs = 0, notes }: Result, value: number | null): void {
    const round = this.enter({ instance, seed }, variant);
    const first = this.values.get(`${instance} ${variant}`) ?? null;
    if (first === null) this.values.set(`${instance} ${variant}`, value);
    else if (first === value) this.sameRepeats++;
    else this.hasVaried = true;
    round.results++;
    if (isSuccess(verdict)) round.logTimes.set(variant, Math.log1p(Math.max(solveMs, notes?.metrics?.cpu_ms ?? 0)));
  }

  get repeatsCanDiffer(): boolean {
    return this.hasVaried || this.sameRepeats < REPEATS_TO_BE_SURE;
  }

  /** A setting that is quick by being wrong must not cap the others. */
  forgetTimesOf(variant: number): void {
    for (const { logTimes } of this.open.values()) logTimes.delete(variant);
  }

  /** Whether the variant has been sent there, or need not be. */
  has(round: Round, variant: number): boolean {
    return this.unusable.has(round.instance) || this.open.get(keyOf(round))?.variants.has(variant) === true;
  }

  drop(instance: number): void {
    this.unusable.add(instance);
  }

  /** Whether it has had a task on an instance that is of use. */
  hasMet(variant: number): boolean {
    for (const { instance, variants } of this.open.values())
      if (variants.has(variant) && !this.unusable.has(instance)) return true;
    return false;
  }

  get wantsAnother(): boolean {
    return this.open.size < Math.max(Math.floor(this.tasks ** GROWTH), 1);
  }

  /** Undefined where there is none left. */
  another(): Round | undefined {
    const { instances, listed, unusable } = this;
    const end = instances.length * (this.repeatsCanDiffer ? (listed?.length ?? Number.POSITIVE_INFINITY) : 1);
    for (; this.offered < end && unusable.size < instances.length; this.offered++) {
      const [place, turn] = [this.offered % instances.length, Math.floor(this.offered / instances.length)];
      const round = { instance: instances[place], seed: seedOf(this.searchSeed, listed, place, turn) };
      if (!unusable.has(round.instance) && !this.open.has(keyOf(round))) return round;
    }
    return undefined;
  }

  /** The open round with the fewest tasks, of those that the variant has not had. With `timed`, one that is ready for that. */
  emptiestFor(variant: number, timed = false): Round | undefined {
    let best: OpenRound | undefined;
    for (const round of this.open.values()) {
      if ((best && round.variants.size >= best.variants.size) || (timed && !isReadyForTiming(round))) continue;
      const isRepeat = this.repeatsCanDiffer
        ? round.variants.has(variant)
        : this.values.has(`${round.instance} ${variant}`);
      if (!isRepeat && !this.unusable.has(round.instance)) best = round;
    }
    return best;
  }

  /** When a task in it can no longer win, by the round's lower quartile. */
  capOf(round: Round): number | undefined {
    const times = this.open.get(keyOf(round))?.logTimes;
    if (!times?.size) return undefined;
    return Math.ceil(CAP.timesGood * Math.expm1(quantile(ascending([...times.values()]), 0.25)) + CAP.slackMs);
  }
}
