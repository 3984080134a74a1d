// The settings that may never be chosen, and the tasks that showed them up. Under `--result`, the start stands in for a
// missing reference answer.
import { getOrAdd } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { WrongAnswer } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { isConfirmed, resultOf, resultsAgree } from "../disagreements.ts";
import { START, testsIn, tuningOf } from "./outcomes.ts";

/** A fault that shows on any instance would else cost each leader a task on every one. */
const MOST_TRAPS = 8;

/** A training task on which settings were wrong, or differed. */
export interface Trap {
  instance: number;
  seed: number;
  caught: number;
}

export class WrongAnswers {
  /** The first of each variant. */
  readonly all = new Map<number, WrongAnswer>();
  private readonly trapOn = new Map<number, Trap>();
  /** For each instance, the start's result, or until then the results that wait for it. */
  private readonly said = new Map<number, Result[]>();
  private readonly agree: (a: Result, b: Result) => boolean;
  private readonly isTest: (task: Result) => boolean;

  constructor(private readonly record: RunRecord) {
    this.agree = resultsAgree(record.plan);
    this.isTest = testsIn(record);
    for (const own of tuningOf(record).wrongElsewhere ?? []) this.all.set(own.variant, own);
    for (let row = 0; row < record.results.rows; row++) this.add(record.results.read(row));
  }

  has(variant: number): boolean {
    return this.all.has(variant);
  }

  /** Those that have caught the most settings. */
  get traps(): Trap[] {
    return [...this.trapOn.values()].sort((a, b) => b.caught - a.caught).slice(0, MOST_TRAPS);
  }

  /** Gives the variants that it shows to be wrong. */
  add(result: Result): number[] {
    const { instance, variant, verdict, notes } = result;
    if (verdict === "WA") return [this.reject(result, { detail: notes?.detail })];
    if (!isSuccess(verdict) || notes?.result === undefined || isConfirmed(this.record.plan, result)) return [];
    const earlier = getOrAdd(this.said, instance, () => []);
    const [first = result] = earlier;
    if (first.variant === START && first !== result) return this.heldAgainst(first, [result]);
    if (variant === START) return this.heldAgainst(result, earlier.splice(0, earlier.length, result));
    if (!this.agree(first, result)) this.setTrap(result);
    earlier.push(result);
    return [];
  }

  private heldAgainst(start: Result, others: Result[]): number[] {
    return others
      .filter((own) => own.variant !== START && !this.agree(own, start))
      .map((own) => this.reject(own, { results: [resultOf(own), resultOf(start)] }));
  }

  private reject(result: Result, facts: Pick<WrongAnswer, "detail" | "results">): number {
    const { instance, variant, seed } = result;
    getOrAdd(this.all, variant, () => ({ variant, path: this.record.instances[instance], seed, ...facts }));
    this.setTrap(result);
    return variant;
  }

  private setTrap(result: Result): void {
    const { instance, seed = 0 } = result;
    if (!this.isTest(result)) getOrAdd(this.trapOn, instance, () => ({ instance, seed, caught: 0 })).caught++;
  }
}
