// Tracks the settings that gave a wrong answer and so may never be chosen, and the tasks that exposed them. Under
// `--result`, the starting setting's result stands in for a missing reference answer.
import { getOrAdd } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { WrongAnswer } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { agreementPredicate, capturedResult, isConfirmed } from "../disagreements.ts";
import { START_VARIANT, testInstancePredicate, tuningSpec } from "./outcomes.ts";

/** Each leader must run every trap. Without a limit, a fault that shows on any instance would make each a trap. */
const MOST_TRAPS = 8;

/** A training task on which settings were wrong or disagreed. `caught` counts how often that happened. */
export interface Trap {
  instance: number;
  seed: number;
  caught: number;
}

export class WrongAnswers {
  /** The first wrong answer of each variant. */
  readonly all = new Map<number, WrongAnswer>();
  private readonly trapByInstance = new Map<number, Trap>();
  /** For each instance, the start's result. Until that arrives, the list has the results that wait to be compared. */
  private readonly resultsByInstance = new Map<number, Result[]>();
  private readonly agree: (a: Result, b: Result) => boolean;
  private readonly isTest: (task: Result) => boolean;

  constructor(private readonly record: RunRecord) {
    this.agree = agreementPredicate(record.plan);
    this.isTest = testInstancePredicate(record);
    for (const answer of tuningSpec(record).wrongElsewhere ?? []) this.all.set(answer.variant, answer);
    for (let row = 0; row < record.results.rowCount; row++) this.add(record.results.read(row));
  }

  has(variant: number): boolean {
    return this.all.has(variant);
  }

  /** The traps that have caught the most settings. */
  get traps(): Trap[] {
    return [...this.trapByInstance.values()].sort((a, b) => b.caught - a.caught).slice(0, MOST_TRAPS);
  }

  /** Takes in a result, and returns the variants that it shows to be wrong. */
  add(result: Result): number[] {
    const { instance, variant, verdict, notes } = result;
    if (verdict === "WA") return [this.reject(result, { detail: notes?.detail })];
    if (!isSuccess(verdict) || notes?.result === undefined || isConfirmed(this.record.plan, result)) return [];
    const earlier = getOrAdd(this.resultsByInstance, instance, () => []);
    const [first = result] = earlier;
    if (first.variant === START_VARIANT && first !== result) return this.rejectDiffering(first, [result]);
    if (variant === START_VARIANT) return this.rejectDiffering(result, earlier.splice(0, earlier.length, result));
    if (!this.agree(first, result)) this.setTrap(result);
    earlier.push(result);
    return [];
  }

  private rejectDiffering(start: Result, results: Result[]): number[] {
    return results
      .filter((result) => result.variant !== START_VARIANT && !this.agree(result, start))
      .map((result) => this.reject(result, { results: [capturedResult(result), capturedResult(start)] }));
  }

  private reject(result: Result, facts: Pick<WrongAnswer, "detail" | "results">): number {
    const { instance, variant, seed } = result;
    getOrAdd(this.all, variant, () => ({ variant, path: this.record.instances[instance], seed, ...facts }));
    this.setTrap(result);
    return variant;
  }

  private setTrap(result: Result): void {
    const { instance, seed = 0 } = result;
    if (!this.isTest(result)) getOrAdd(this.trapByInstance, instance, () => ({ instance, seed, caught: 0 })).caught++;
  }
}
