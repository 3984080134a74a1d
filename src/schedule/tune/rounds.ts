// Decides where a setting runs next. A round is an instance with a seed, and settings are compared only within rounds.
// Few rounds give many comparisons, while many rounds keep the search from overfitting, so their number grows slowly.

import { seedForTurn } from "../../analysis/tuning/outcomes.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import { quantile, sortedAscending } from "../../stats/describe.ts";

export interface Round {
  instance: number;
  seed: number;
}

interface OpenRound extends Round {
  /** The variants that have been sent to this round. */
  variants: Set<number>;
  /** The log time of each variant that solved this round. */
  logTimes: Map<number, number>;
  results: number;
}

/** After n tasks, the number of rounds is n to this power. */
const GROWTH = 0.6;

/** A task's cap is a multiple of a good time, plus slack: times vary by seed, and stopping a module costs a process. */
const CAP = { timesGood: 4, slackMs: 50 };

/** How many tasks an unsolved round gets. Each takes the whole time limit if the instance is too hard. */
const MOST_UNCAPPED = 3;

/** The solver counts as deterministic after this many repeats of a setting on an instance have given the same value. */
const REPEATS_TO_BE_SURE = 12;

const roundKey = ({ instance, seed }: Round): string => `${instance} ${seed}`;

/** Whether a search for speed may use the round: it has a time to cap by, or has had only a few tasks, all in vain. */
const isReadyForTiming = ({ logTimes, results, variants }: OpenRound): boolean =>
  logTimes.size > 0 || (results > 0 && variants.size < MOST_UNCAPPED);

export class Rounds {
  private readonly open = new Map<string, OpenRound>();
  private readonly unusable = new Set<number>();
  /** By instance and variant: the first solved task's value, or null while there is none. */
  private readonly values = new Map<string, number | null>();
  private sameRepeats = 0;
  private hasVaried = false;
  private tasks = 0;
  private offered = 0;

  /** `instances` are in the order in which they are to be used. */
  constructor(
    private readonly instances: number[],
    private readonly searchSeed: number,
    private readonly listedSeeds?: number[],
  ) {}

  /** Notes a task that is being sent, or that ran in an earlier invocation. */
  enter({ instance, seed }: Round, variant: number): OpenRound {
    const round = getOrAdd(this.open, roundKey({ instance, seed }), () => ({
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

  /** Notes a result. `value` is the task's cost if it was solved, and otherwise null. */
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
  forgetTimes(variant: number): void {
    for (const { logTimes } of this.open.values()) logTimes.delete(variant);
  }

  /** Whether the variant has been sent to the round, or need not be since the instance is invalid. */
  has(round: Round, variant: number): boolean {
    return this.unusable.has(round.instance) || this.open.get(roundKey(round))?.variants.has(variant) === true;
  }

  drop(instance: number): void {
    this.unusable.add(instance);
  }

  /** Whether the variant has had a task on a valid instance. */
  hasRun(variant: number): boolean {
    for (const { instance, variants } of this.open.values())
      if (variants.has(variant) && !this.unusable.has(instance)) return true;
    return false;
  }

  get wantsNewRound(): boolean {
    return this.open.size < Math.max(Math.floor(this.tasks ** GROWTH), 1);
  }

  /** The next round that is not open yet, or undefined if none is left. */
  nextNewRound(): Round | undefined {
    const { instances, listedSeeds, unusable } = this;
    const end = instances.length * (this.repeatsCanDiffer ? (listedSeeds?.length ?? Number.POSITIVE_INFINITY) : 1);
    for (; this.offered < end && unusable.size < instances.length; this.offered++) {
      const place = this.offered % instances.length;
      const turn = Math.floor(this.offered / instances.length);
      const round = { instance: instances[place], seed: seedForTurn(this.searchSeed, listedSeeds, place, turn) };
      if (!unusable.has(round.instance) && !this.open.has(roundKey(round))) return round;
    }
    return undefined;
  }

  /** The open round with the fewest tasks that the variant has not had. With `timed`, it must be ready for timing. */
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

  /** The time after which a task cannot win the round, from its lower quartile. Undefined until a task solves it. */
  capMs(round: Round): number | undefined {
    const times = this.open.get(roundKey(round))?.logTimes;
    if (!times?.size) return undefined;
    return Math.ceil(CAP.timesGood * Math.expm1(quantile(sortedAscending([...times.values()]), 0.25)) + CAP.slackMs);
  }
}
