// A model of what each setting costs, from all results so far.
//
// Costs are taken as ratios, and each is measured from the good ones of its round, which removes the instance's scale.
// Large gaps are then squeezed: a few dreadful settings would else hide the small differences among the good ones.

import { getOrAdd, groupBy, range } from "../../core/lists.ts";
import type { Value } from "../../core/space/expression.ts";
import { type Shares, type Space, sharesOf } from "../../core/space/space.ts";
import { ascending, mean, quantile, variance } from "../../stats/describe.ts";
import type { Interval } from "../../stats/intervals.ts";
import { FAR, type Observation, type Point } from "../../stats/regression/kernel.ts";
import type { KernelLearner } from "../../stats/regression/learning.ts";
import { Posterior } from "../../stats/regression/posterior.ts";
import type { Outcome } from "./outcomes.ts";

/** The quantile of a round's costs that the others are measured from. */
const MARK = 0.1;
/** In median gaps. */
const SQUEEZED_FROM = 3;
/** Beside that in a setting with one good task, which is 1. */
const INTEREST_IN_UNTRIED = 0.3;
/** What failing every task adds to a setting's place in the ranking, in deviations. */
const FAILURE_WEIGHT = 10;

export const pointAt = ({ parameters }: Space, shares: Shares): Point =>
  shares.map((share, axis) => {
    const parameter = parameters[axis];
    if (share === undefined) return -FAR;
    return parameter.kind === "choice" ? share * parameter.values.length * FAR : share;
  });

export const pointOf = (space: Space, values: readonly Value[]): Point => pointAt(space, sharesOf(space, values));

/** With this unit, asinh(cost / unit) is a logarithm, but for the costs near zero where they reach or cross it. */
function unitOf(costs: number[], isByRatio: boolean): number {
  const sizes = ascending(costs.map(Math.abs).filter((size) => size > 0));
  if (sizes.length === 0) return 1;
  return isByRatio ? sizes[0] / 1000 : quantile(sizes, 0.1);
}

/** Some solvers report the largest number that there is, where they have found nothing. */
const finite = (value: number): number => Math.min(Math.max(value, -1e300), 1e300);

export class CostModel {
  readonly posterior: Posterior;
  /** Whether the costs keep to one side of zero. */
  readonly isByRatio: boolean;
  /** For each variant: its tasks, those that it solved, and those that failed in a round where another did not. */
  readonly tasks: Int32Array;
  readonly solved: Int32Array;
  private readonly lost: Int32Array;
  /** For each variant, of its squeezed gaps. */
  private readonly totals: Float64Array;
  private readonly rounds: number;
  private readonly unit: number;
  /** A gap past this is squeezed. */
  private readonly usualGap: number;
  /** What turns a value of the posterior into a squeezed gap, and that into a cost. */
  private readonly deviation: number;
  private readonly offset: number;
  private readonly level: number;
  /** The gaps that were measured, for each variant. */
  private readonly gapsByVariant = new Map<number, number[]>();
  /** The least and the largest of all, and their standard deviation within one variant. */
  private readonly reach: Interval;
  private readonly noise: number;

  /** `points` are the variants', and perhaps more. The learner takes so many steps before its kernel is used. */
  constructor(points: Point[], outcomes: Outcome[], learner: KernelLearner, steps: number) {
    const valued = outcomes.filter((own): own is Outcome & { cost: number } => own.cost !== null);
    const costs = valued.map(({ cost }) => cost);
    this.isByRatio = costs.every((cost) => cost * Math.sign(costs[0]) > 0);
    this.unit = unitOf(costs, this.isByRatio);
    const logOf = (cost: number): number => Math.asinh(finite(cost / this.unit));
    const marks = new Map<number, number>();
    for (const [round, own] of groupBy(valued, ({ round }) => round))
      marks.set(round, quantile(ascending(own.map(({ cost }) => logOf(cost))), MARK));
    const gapOf = (round: number, cost: number): number => logOf(cost) - (marks.get(round) as number);
    // Smaller ones are errors of rounding.
    const gaps = ascending(valued.map(({ round, cost }) => gapOf(round, cost)).filter((gap) => gap > 1e-12));
    this.usualGap = gaps.length > 0 ? SQUEEZED_FROM * quantile(gaps, 0.5) : 1;
    for (const { variant, round, cost } of valued)
      getOrAdd(this.gapsByVariant, variant, () => []).push(gapOf(round, cost));
    this.reach = [valued.reduce((least, { round, cost }) => Math.min(least, gapOf(round, cost)), 0), gaps.at(-1) ?? 0];
    const repeated = [...this.gapsByVariant.values()].filter(({ length }) => length > 1);
    this.noise = repeated.length > 0 ? Math.sqrt(mean(repeated.map(variance))) : Number.POSITIVE_INFINITY;
    // A failure is clearly worse than any result.
    const failure = Math.asinh((gaps.at(-1) ?? 0) / this.usualGap) + 1;
    const squeezed = outcomes.map(({ round, cost }) =>
      cost === null ? failure : Math.asinh(gapOf(round, cost) / this.usualGap),
    );
    this.deviation = Math.sqrt(variance(squeezed)) || 1;
    const observations = outcomes.map(
      ({ variant, round }, at): Observation => ({ point: variant, block: round, value: squeezed[at] / this.deviation }),
    );

    [this.tasks, this.solved, this.lost] = range(3).map(() => new Int32Array(points.length));
    this.totals = new Float64Array(points.length);
    this.rounds = new Set(outcomes.map(({ round }) => round)).size;
    const solvable = new Set(outcomes.flatMap(({ round, end }) => (end === "solved" ? round : [])));
    const interest = points.map(() => INTEREST_IN_UNTRIED);
    for (const [at, { variant, round, end }] of outcomes.entries()) {
      if (this.tasks[variant]++ === 0) interest[variant] = 0;
      interest[variant] += Math.exp(-Math.max(squeezed[at], 0)) * this.tasks[variant];
      if (end === "solved") this.solved[variant]++;
      if (end === "failed" && solvable.has(round)) this.lost[variant]++;
      this.totals[variant] += squeezed[at];
    }
    this.posterior = new Posterior(learner.learn(observations, points, steps), points, observations, interest);
    this.offset = mean(observations.map(({ point, value }) => value - this.posterior.mean.of(point)));
    this.level = mean([...marks.values()]);
  }

  /**
   * On a typical instance, for a value of the posterior. Undoing the squeeze magnifies the model's errors, so the gap is
   * kept within what was measured.
   */
  costAt(value: number, [least, most] = this.reach): number {
    const gap = this.usualGap * Math.sinh((value + this.offset) * this.deviation);
    return finite(this.unit * Math.sinh(this.level + Math.min(Math.max(gap, least), most)));
  }

  /** Within two standard errors of the variant's own tasks. */
  estimateOf(variant: number): number {
    const gaps = this.gapsByVariant.get(variant);
    const near = (side: number): number => mean(gaps ?? []) + (2 * side * this.noise) / Math.sqrt(gaps?.length ?? 1);
    const bounds: Interval = gaps ? [Math.max(near(-1), this.reach[0]), Math.min(near(1), this.reach[1])] : this.reach;
    return this.costAt(this.posterior.mean.of(variant), bounds);
  }

  /** The variants that may be chosen, from the best. As in a ranking, a failure weighs more than the objective. */
  ranking(wrong: { has(variant: number): boolean }): number[] {
    const { posterior, tasks, solved, lost, totals } = this;
    const scores = range(tasks.length).map((at) => posterior.mean.of(at) + (FAILURE_WEIGHT * lost[at]) / tasks[at]);
    const ranked = range(tasks.length)
      .filter((variant) => solved[variant] > 0 && !wrong.has(variant))
      .sort((a, b) => scores[a] - scores[b]);
    // Those that have had every round need no model to be set against each other.
    const isWhole = (variant: number): boolean => tasks[variant] === this.rounds;
    const whole = ranked
      .filter(isWhole)
      .reverse()
      .sort((a, b) => lost[b] - lost[a] || totals[b] - totals[a]);
    return ranked.map((variant) => (isWhole(variant) ? (whole.pop() as number) : variant));
  }
}
