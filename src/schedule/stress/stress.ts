// The schedule of `stress`. It finds a failure, makes sure of it, and shrinks it.

import type { Result } from "../../core/result.ts";
import { counted } from "../../core/words.ts";
import type { Recipe } from "../../engine/items.ts";
import type { ProblemParts } from "../../engine/parts.ts";
import { runTrial, type Setup, type Trial, type TrialDetails } from "../trial.ts";
import { generatorFailure } from "./generator-check.ts";
import { type Find, hunt, huntShorter, isCatch, isUsable } from "./hunt.ts";
import type { Space } from "./recipes.ts";
import { shrink } from "./shrink.ts";
import type { Stop } from "./stop.ts";

const SHORT_LIMIT_MS = 250;
/** Above this size, exceeding the short limit more likely means slow than hung. */
const LARGEST_SMALL = 30;
const REPEATS = 4;
const LEAST_SHRINK_MS = 5000;
const SHORTER_HUNT_MS = 5000;
const SHORTER_CHECKED = 3;
const SLOW_ORACLE_MS = 200;

export interface Catch {
  found: Trial;
  best: Trial;
  steps: number;
  /** Of `best`, where that is as it was generated. */
  recipe?: Recipe;
  stop: Stop;
}

export interface Setting extends Setup {
  problem: ProblemParts;
  shrinks: boolean;
  /** Whether to stop the growth of sizes where the oracle gets slow. */
  sparesOracle: boolean;
  timeMs: number;
  signal: AbortSignal;
  /** The status is asked for whenever it is shown. */
  onStatus(status: () => string): void;
}

export interface Tally {
  /** How many instances were tried, and of which n. */
  instances: number;
  sizes: Map<number, number>;
  /** Generated instances that were invalid, infeasible or out of bounds, and so prove nothing. */
  unusable: number;
  /** Those whose answer nothing checked, or a checker that may have missed its reference answer. */
  unchecked: number;
  /** What the contest's own judge would reject in an accepted answer. */
  objection?: string;
  /** A task that had another verdict in a used process. */
  changedAlone?: Result;
}

const unshrunk = (found: Trial, stop: Stop): Catch => ({ found, best: found, steps: 0, stop });

export class Stress {
  readonly tally: Tally = { instances: 0, sizes: new Map(), unusable: 0, unchecked: 0 };
  /** A reference answer holds for this instance alone, not for what it is shrunk to. */
  private start: { input: Uint8Array; details: TrialDetails } | undefined;
  private shortLimitMs = SHORT_LIMIT_MS;
  private quickestOracleMs = Number.POSITIVE_INFINITY;

  constructor(private readonly setting: Setting) {}

  async fromGenerated(space: Space): Promise<Catch | undefined> {
    const { plan, timeMs, sparesOracle, signal } = this.setting;
    // The clock starts once a thread has its solvers loaded.
    let endsAt = Number.POSITIVE_INFINITY;
    const hasTime = (): boolean => performance.now() < endsAt;
    const onResult = (result: Result, recipe: Recipe): void => {
      this.tally.objection ??= result.notes?.objection;
      if ((result.notes?.keepsState ?? result.verdict) !== result.verdict) this.tally.changedAlone ??= result;
      if (result.variant > 0) return;
      this.count(result, recipe);
      if (endsAt === Number.POSITIVE_INFINITY) endsAt = performance.now() + timeMs;
      if (sparesOracle && result.notes?.oracleMs) this.spare(space, recipe.n, result.notes.oracleMs);
    };
    for (let from = 0; hasTime() && !signal.aborted; ) {
      this.setting.onStatus(() => `hunting: ${counted(this.tally.instances, "instance")} tried`);
      const found = await hunt(this.limitedTo(this.shortLimitMs), { space, from, hasTime, onResult });
      if (!found) return undefined;
      const { result, recipe } = found;
      if (plan.generator && result.notes?.blame === "generator")
        throw generatorFailure(plan.generator, recipe, `${result.notes?.detail}`);
      const caught = result.verdict === "TLE" ? await this.pursueHang(found) : await this.pursue(found);
      if (caught?.stop === "no shrinker" && plan.generator)
        return this.shortestLike(
          { ...caught.best, recipe, result: { ...caught.best.result, instance: result.instance } },
          space,
        );
      if (caught) return { ...caught, recipe: caught.steps === 0 ? recipe : undefined };
      from = result.instance + 1;
    }
    return undefined;
  }

  private count(result: Result, recipe: Recipe): void {
    const { tally, setting } = this;
    if (!isUsable(result)) return void tally.unusable++;
    // Of a program's instances, only the n that it was given is known to be a size.
    const n = setting.plan.generator ? recipe.n || undefined : (result.n ?? recipe.n);
    if (n !== undefined) tally.sizes.set(n, (tally.sizes.get(n) ?? 0) + 1);
    if (result.verdict === "UNCHECKED") tally.unchecked++;
    tally.instances++;
  }

  /** An oracle that is slow at every size, as one that takes long to start, is no reason to keep sizes small. */
  private spare({ sizes }: Space, n: number, oracleMs: number): void {
    this.quickestOracleMs = Math.min(this.quickestOracleMs, oracleMs);
    const isSlow = oracleMs > Math.max(SLOW_ORACLE_MS, 10 * this.quickestOracleMs);
    if (isSlow) sizes.max = Math.max(Math.min(sizes.max, n - 1), sizes.min);
  }

  /** What a program generates cannot be shrunk, so the hunt goes on briefly for a shorter instance that fails alike. */
  private async shortestLike(found: Find, space: Space): Promise<Catch> {
    const { signal, onStatus } = this.setting;
    onStatus(() => `looking for a shorter instance than ${counted(found.input.length, "byte")}`);
    const finds = await huntShorter(
      { ...this.limitedTo(this.shortLimitMs), signal: this.within(SHORTER_HUNT_MS) },
      found,
      space,
    );
    // Each check of a hang takes the full time limit.
    for (const find of finds.slice(0, found.result.verdict === "TLE" ? 1 : SHORTER_CHECKED)) {
      const best = await this.repeated(find);
      if (best && !signal.aborted) return { found, best, steps: 0, recipe: find.recipe, stop: "shortest seen" };
    }
    return { ...unshrunk(found, this.unlessInterrupted("shortest seen")), recipe: found.recipe };
  }

  /** The file's first failure at the full limit, or all its results if there is none. */
  async fromInstance(saved: Uint8Array, details: TrialDetails): Promise<Catch | Result[]> {
    const valid = await this.setting.problem.validator(saved, this.setting.plan.limits);
    const input = "input" in valid ? valid.input : saved;
    this.start = { input, details };
    const passed: Result[] = [];
    for (const variant of this.setting.variants.keys()) {
      const found = await this.trialOf(input, variant);
      if (!found) continue;
      if (found.result.verdict === "TLE") return this.shrinkHang(found);
      if (isCatch(found.result)) return this.pursue(found);
      passed.push(found.result);
    }
    return passed;
  }

  private within(ms: number): AbortSignal {
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    setTimeout(stop, Math.min(ms, 2 ** 31 - 1)).unref();
    this.setting.signal.addEventListener("abort", stop);
    if (this.setting.signal.aborted) stop();
    return limit.signal;
  }

  private limitedTo(timeoutMs: number): Setup {
    const { plan } = this.setting;
    const limits = { ...plan.limits, timeoutMs: Math.min(timeoutMs, plan.limits.timeoutMs) };
    return { ...this.setting, plan: { ...plan, limits, fullLimits: plan.limits } };
  }

  /** At the full limit. */
  private trialOf(input: Uint8Array, variant: number): Promise<Trial | undefined> {
    const details = input === this.start?.input ? this.start.details : { name: this.start?.details.name };
    return runTrial(this.setting, input, { ...details, variants: [variant] });
  }

  private async shrinkFrom(found: Trial, limitMs = this.shortLimitMs): Promise<Catch> {
    const { problem, shrinks, timeMs, onStatus } = this.setting;
    if (!shrinks) return unshrunk(found, "no shrinker");
    const signal = this.within(Math.max(timeMs, LEAST_SHRINK_MS));
    const onStep = ({ result, input }: Trial): void =>
      onStatus(() => `shrinking a ${result.verdict}: n = ${result.n}, ${counted(input.length, "byte")}`);
    const shrinking = { problem, name: this.start?.details.name, onStep };
    const shrunk = await shrink({ ...this.limitedTo(limitMs), signal }, found, shrinking);
    return { found, ...shrunk, stop: this.unlessInterrupted(signal.aborted ? "out of time" : "minimal") };
  }

  private unlessInterrupted(stop: Stop): Stop {
    return this.setting.signal.aborted ? "interrupted" : stop;
  }

  /** The trial again, with its answer, if it fails in the same way every time. */
  private async repeated(trial: Trial): Promise<Trial | undefined> {
    let latest = trial;
    const { verdict, variant } = trial.result;
    for (let left = verdict === "WA" || verdict === "RTE" ? REPEATS : 1; left > 0; left--) {
      latest = (await this.trialOf(trial.input, variant)) ?? latest;
      if (latest.result.verdict !== verdict) return undefined;
    }
    return latest;
  }

  private async pursue(first: Trial): Promise<Catch> {
    if (first.result.notes?.blame === "oracle") return unshrunk(first, "not the solver's");
    const found = await this.repeated(first);
    if (!found) return unshrunk(first, "not repeatable");
    const tookMs = found.result.solveMs ?? ((found.result.n ?? 0) > LARGEST_SMALL ? Number.POSITIVE_INFINITY : 0);
    const limitMs =
      found.result.verdict === "MLE" || found.result.verdict === "OLE" ? Number.POSITIVE_INFINITY : 4 * tookMs;
    const caught = await this.shrinkFrom(found, Math.max(this.shortLimitMs, limitMs));
    return (await this.repeated(caught.best)) ? caught : { ...caught, stop: "not repeatable" };
  }

  /** The trial at the full limit, unless that is interrupted. When it passes there, the short limit was too short for this solver. */
  private async confirm(trial: Trial): Promise<Trial | undefined> {
    const { plan, onStatus } = this.setting;
    if (plan.limits.timeoutMs <= this.shortLimitMs) return trial;
    if (this.setting.signal.aborted) return undefined;
    onStatus(() => "confirming a hang at the full time limit");
    const full = await this.trialOf(trial.input, trial.result.variant);
    if (!full || isCatch(full.result)) return full;
    this.shortLimitMs = Math.max(this.shortLimitMs, 4 * (full.result.solveMs ?? 0));
    return undefined;
  }

  /** For a hang that is certain. What it shrinks to may be merely slow, and then the hang itself is kept. */
  private async shrinkHang(found: Trial): Promise<Catch> {
    const caught = await this.shrinkFrom(found);
    const best = caught.steps === 0 ? found : await this.confirm(caught.best);
    return best ? { ...caught, best } : unshrunk(found, this.unlessInterrupted("only slow"));
  }

  /** For a task that exceeded the short limit. Undefined when the solver was only slow. */
  private async pursueHang(suspect: Trial): Promise<Catch | undefined> {
    if ((suspect.result.n ?? 0) > LARGEST_SMALL) {
      const found = await this.confirm(suspect);
      return found && (found.result.verdict === "TLE" ? this.shrinkHang(found) : this.pursue(found));
    }
    const caught = await this.shrinkFrom(suspect);
    const best = await this.confirm(caught.best);
    if (best) return best.result.verdict === "TLE" ? { ...caught, best } : this.pursue(best);
    const found = caught.steps === 0 ? undefined : await this.confirm(suspect);
    return found && unshrunk(found, "only slow");
  }
}
