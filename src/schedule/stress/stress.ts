// The schedule of `stress`. It finds a failure, makes sure that it repeats, and shrinks it. Hunting and shrinking use a
// short time limit so that hangs are cheap, and a hang is confirmed at the full limit before it is reported.

import type { Result } from "../../core/result.ts";
import { counted } from "../../core/words.ts";
import type { Recipe } from "../../engine/items.ts";
import type { ProblemParts } from "../../engine/parts.ts";
import { runTrial, type Trial, type TrialDetails, type TrialSetup } from "../trial.ts";
import { generatorFailure } from "./generator-check.ts";
import { type GeneratedFailure, hunt, huntShorter, isFault, isUsable, type RecipeSpace } from "./hunt.ts";
import { shrink } from "./shrink.ts";
import type { ShrinkStopReason } from "./stop.ts";

const SHORT_LIMIT_MS = 250;
/** Above this size, exceeding the short limit more likely means slow than hung. */
const LARGEST_SMALL = 30;
const REPEATS = 4;
const LEAST_SHRINK_MS = 5000;
const SHORTER_HUNT_MS = 5000;
const SHORTER_CHECKED = 3;
const SLOW_ORACLE_MS = 200;

/** A failure as it was found, and the smallest form that shrinking reached in so many steps. */
export interface CaughtFailure {
  found: Trial;
  best: Trial;
  steps: number;
  /** The recipe of `best`, if that instance is just as it was generated. */
  recipe?: Recipe;
  stop: ShrinkStopReason;
}

interface StressSettings extends TrialSetup {
  problem: ProblemParts;
  shrinks: boolean;
  /** Whether sizes stop growing once the oracle gets slow. */
  capsSizeForOracle: boolean;
  timeMs: number;
  signal: AbortSignal;
  /** Gets a function that gives the status text, which is called whenever the status is shown. */
  onStatus(status: () => string): void;
}

interface Tally {
  /** How many instances were tried. `sizes` counts them by n. */
  instances: number;
  sizes: Map<number, number>;
  /** Generated instances that were invalid, infeasible or out of bounds, and so prove nothing. */
  unusable: number;
  /** Instances whose answer nothing checked, or whose checker may have needed a reference answer. */
  unchecked: number;
  /** What the contest's own judge would reject in an accepted answer. */
  objection?: string;
  /** A task whose verdict in a used process differed from its verdict in a fresh process. */
  stateDependentResult?: Result;
}

const unshrunk = (found: Trial, stop: ShrinkStopReason): CaughtFailure => ({ found, best: found, steps: 0, stop });

export class Stress {
  readonly tally: Tally = { instances: 0, sizes: new Map(), unusable: 0, unchecked: 0 };
  /** The user's file. Its reference answer holds only for the file itself, and not for what it shrinks to. */
  private start: { input: Uint8Array; details: TrialDetails } | undefined;
  private shortLimitMs = SHORT_LIMIT_MS;
  private quickestOracleMs = Number.POSITIVE_INFINITY;

  constructor(private readonly settings: StressSettings) {}

  /** Hunts among generated instances. Returns undefined if none fails before the time is up. */
  async fromGenerated(space: RecipeSpace): Promise<CaughtFailure | undefined> {
    const { plan, timeMs, capsSizeForOracle, signal } = this.settings;
    // The clock starts once a thread has its solvers loaded.
    let endsAt = Number.POSITIVE_INFINITY;
    const hasTime = (): boolean => performance.now() < endsAt;
    const onResult = (result: Result, recipe: Recipe): void => {
      this.tally.objection ??= result.notes?.objection;
      if ((result.notes?.keepsState ?? result.verdict) !== result.verdict) this.tally.stateDependentResult ??= result;
      if (result.variant > 0) return;
      this.count(result, recipe);
      if (endsAt === Number.POSITIVE_INFINITY) endsAt = performance.now() + timeMs;
      if (capsSizeForOracle && result.notes?.oracleMs)
        this.capSizeIfOracleIsSlow(space, recipe.n, result.notes.oracleMs);
    };
    for (let from = 0; hasTime() && !signal.aborted; ) {
      this.settings.onStatus(() => `hunting: ${counted(this.tally.instances, "instance")} tried`);
      const found = await hunt(this.limitedTo(this.shortLimitMs), { space, from, hasTime, onResult });
      if (!found) return undefined;
      const { result, recipe } = found;
      if (plan.generator && result.notes?.blame === "generator")
        throw generatorFailure(plan.generator, recipe, `${result.notes?.detail}`);
      const caught =
        result.verdict === "TLE" ? await this.investigateTimeout(found) : await this.reproduceAndShrink(found);
      if (caught?.stop === "no shrinker" && plan.generator)
        return this.findShortestAlike(
          { ...caught.best, recipe, result: { ...caught.best.result, instance: result.instance } },
          space,
        );
      if (caught) return { ...caught, recipe: caught.steps === 0 ? recipe : undefined };
      from = result.instance + 1;
    }
    return undefined;
  }

  private count(result: Result, recipe: Recipe): void {
    const { tally, settings } = this;
    if (!isUsable(result)) {
      tally.unusable++;
      return;
    }
    // For a program's instance, only the n that the program was given is known to be a size.
    const n = settings.plan.generator ? recipe.n || undefined : (result.n ?? recipe.n);
    if (n !== undefined) tally.sizes.set(n, (tally.sizes.get(n) ?? 0) + 1);
    if (result.verdict === "UNCHECKED") tally.unchecked++;
    tally.instances++;
  }

  /** Lowers the largest size when the oracle gets slow, unless the oracle is slow at every size. */
  private capSizeIfOracleIsSlow({ sizes }: RecipeSpace, n: number, oracleMs: number): void {
    this.quickestOracleMs = Math.min(this.quickestOracleMs, oracleMs);
    const isSlow = oracleMs > Math.max(SLOW_ORACLE_MS, 10 * this.quickestOracleMs);
    if (isSlow) sizes.max = Math.max(Math.min(sizes.max, n - 1), sizes.min);
  }

  /** A program's instance cannot be shrunk, so this hunts briefly for a shorter instance that fails in the same way. */
  private async findShortestAlike(found: GeneratedFailure, space: RecipeSpace): Promise<CaughtFailure> {
    const { signal, onStatus } = this.settings;
    onStatus(() => `looking for a shorter instance than ${counted(found.input.length, "byte")}`);
    const failures = await huntShorter(
      { ...this.limitedTo(this.shortLimitMs), signal: this.deadline(SHORTER_HUNT_MS) },
      found,
      space,
    );
    // Each check of a hang takes the full time limit.
    for (const failure of failures.slice(0, found.result.verdict === "TLE" ? 1 : SHORTER_CHECKED)) {
      const best = await this.reproduce(failure);
      if (best && !signal.aborted) return { found, best, steps: 0, recipe: failure.recipe, stop: "shortest seen" };
    }
    return { ...unshrunk(found, this.unlessInterrupted("shortest seen")), recipe: found.recipe };
  }

  /** Runs the user's file at the full limit. Returns its first failure, shrunk, or all its results if none fails. */
  async fromInstance(saved: Uint8Array, details: TrialDetails): Promise<CaughtFailure | Result[]> {
    const valid = await this.settings.problem.validator(saved, this.settings.plan.limits);
    const input = "input" in valid ? valid.input : saved;
    this.start = { input, details };
    const passed: Result[] = [];
    for (const variant of this.settings.variants.keys()) {
      const found = await this.runAtFullLimit(input, variant);
      if (!found) continue;
      if (found.result.verdict === "TLE") return this.shrinkHang(found);
      if (isFault(found.result)) return this.reproduceAndShrink(found);
      passed.push(found.result);
    }
    return passed;
  }

  /** A signal that fires after this time, or when the command is interrupted. */
  private deadline(ms: number): AbortSignal {
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    setTimeout(stop, Math.min(ms, 2 ** 31 - 1)).unref();
    this.settings.signal.addEventListener("abort", stop);
    if (this.settings.signal.aborted) stop();
    return limit.signal;
  }

  private limitedTo(timeoutMs: number): TrialSetup {
    const { plan } = this.settings;
    const limits = { ...plan.limits, timeoutMs: Math.min(timeoutMs, plan.limits.timeoutMs) };
    return { ...this.settings, plan: { ...plan, limits, fullLimits: plan.limits } };
  }

  /** Runs one variant on the input at the full time limit. */
  private runAtFullLimit(input: Uint8Array, variant: number): Promise<Trial | undefined> {
    const details = input === this.start?.input ? this.start.details : { name: this.start?.details.name };
    return runTrial(this.settings, input, { ...details, variants: [variant] });
  }

  private async shrinkFrom(found: Trial, limitMs = this.shortLimitMs): Promise<CaughtFailure> {
    const { problem, shrinks, timeMs, onStatus } = this.settings;
    if (!shrinks) return unshrunk(found, "no shrinker");
    const signal = this.deadline(Math.max(timeMs, LEAST_SHRINK_MS));
    const onStep = ({ result, input }: Trial): void =>
      onStatus(() => `shrinking a ${result.verdict}: n = ${result.n}, ${counted(input.length, "byte")}`);
    const shrinking = { problem, name: this.start?.details.name, onStep };
    const shrunk = await shrink({ ...this.limitedTo(limitMs), signal }, found, shrinking);
    return { found, ...shrunk, stop: this.unlessInterrupted(signal.aborted ? "out of time" : "minimal") };
  }

  private unlessInterrupted(stop: ShrinkStopReason): ShrinkStopReason {
    return this.settings.signal.aborted ? "interrupted" : stop;
  }

  /** Runs a trial again. Returns the last run, with its answer, if it failed in the same way every time. */
  private async reproduce(trial: Trial): Promise<Trial | undefined> {
    let latest = trial;
    const { verdict, variant } = trial.result;
    for (let left = verdict === "WA" || verdict === "RTE" ? REPEATS : 1; left > 0; left--) {
      latest = (await this.runAtFullLimit(trial.input, variant)) ?? latest;
      if (latest.result.verdict !== verdict) return undefined;
    }
    return latest;
  }

  /** Makes sure that a failure other than a hang repeats, and shrinks it. */
  private async reproduceAndShrink(first: Trial): Promise<CaughtFailure> {
    if (first.result.notes?.blame === "oracle") return unshrunk(first, "not the solver's");
    const found = await this.reproduce(first);
    if (!found) return unshrunk(first, "not repeatable");
    const tookMs = found.result.solveMs ?? ((found.result.n ?? 0) > LARGEST_SMALL ? Number.POSITIVE_INFINITY : 0);
    const limitMs =
      found.result.verdict === "MLE" || found.result.verdict === "OLE" ? Number.POSITIVE_INFINITY : 4 * tookMs;
    const caught = await this.shrinkFrom(found, Math.max(this.shortLimitMs, limitMs));
    return (await this.reproduce(caught.best)) ? caught : { ...caught, stop: "not repeatable" };
  }

  /**
   * Runs a suspected hang at the full limit. Returns undefined if that is interrupted, or if it passes. A pass shows
   * that the short limit is too short for this solver, so the limit is raised.
   */
  private async confirmHang(trial: Trial): Promise<Trial | undefined> {
    const { plan, onStatus } = this.settings;
    if (plan.limits.timeoutMs <= this.shortLimitMs) return trial;
    if (this.settings.signal.aborted) return undefined;
    onStatus(() => "confirming a hang at the full time limit");
    const full = await this.runAtFullLimit(trial.input, trial.result.variant);
    if (!full || isFault(full.result)) return full;
    this.shortLimitMs = Math.max(this.shortLimitMs, 4 * (full.result.solveMs ?? 0));
    return undefined;
  }

  /** Shrinks a confirmed hang. If the shrunk instance is merely slow, the original is kept. */
  private async shrinkHang(found: Trial): Promise<CaughtFailure> {
    const caught = await this.shrinkFrom(found);
    const best = caught.steps === 0 ? found : await this.confirmHang(caught.best);
    return best ? { ...caught, best } : unshrunk(found, this.unlessInterrupted("only slow"));
  }

  /** Follows up a task that exceeded the short limit. Returns undefined if the solver was only slow. */
  private async investigateTimeout(suspect: Trial): Promise<CaughtFailure | undefined> {
    if ((suspect.result.n ?? 0) > LARGEST_SMALL) {
      const found = await this.confirmHang(suspect);
      return found && (found.result.verdict === "TLE" ? this.shrinkHang(found) : this.reproduceAndShrink(found));
    }
    const caught = await this.shrinkFrom(suspect);
    const best = await this.confirmHang(caught.best);
    if (best) return best.result.verdict === "TLE" ? { ...caught, best } : this.reproduceAndShrink(best);
    const found = caught.steps === 0 ? undefined : await this.confirmHang(suspect);
    return found && unshrunk(found, "only slow");
  }
}
