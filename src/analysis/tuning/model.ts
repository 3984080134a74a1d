// A model of what each setting costs, from all results so far.
//
// 1. Each cost becomes a logarithm, and its gap is its distance from the good costs of its round. That removes the
//    instance's scale.
// 2. Large gaps are squeezed, so that a few dreadful settings do not hide the small differences among the good ones.
// 3. A Gaussian process is fitted to the squeezed gaps. `costAt` undoes the first two steps.

import { getOrAdd, groupBy, range } from "../../core/lists.ts";
import type { Value } from "../../core/space/expression.ts";
import { type Shares, type Space, valuesToShares } from "../../core/space/space.ts";
import { mean, quantile, sortedAscending, variance } from "../../stats/describe.ts";
import type { Interval } from "../../stats/intervals.ts";
import { FAR_APART, type Observation, type Point } from "../../stats/regression/kernel.ts";
import type { KernelLearner } from "../../stats/regression/learning.ts";
import { Posterior } from "../../stats/regression/posterior.ts";
import type { Outcome } from "./outcomes.ts";

/** The quantile of a round's costs that the others are measured from. */
const MARK = 0.1;
/** Gaps are squeezed from this multiple of the median gap. */
const SQUEEZED_FROM = 3;
/** How much a close fit matters at an untried setting. At a setting with one good task, that weight is 1. */
const INTEREST_IN_UNTRIED = 0.3;
/** What failing every task adds to a setting's score in the ranking, in standard deviations. */
const FAILURE_WEIGHT = 10;

/** A setting's point for the kernel. Unordered choices lie FAR apart, and an inactive parameter FAR from any value. */
export const sharesToPoint = ({ parameters }: Space, shares: Shares): Point =>
  shares.map((share, axis) => {
    const parameter = parameters[axis];
    if (share === undefined) return -FAR_APART;
    return parameter.kind === "choice" ? share * parameter.values.length * FAR_APART : share;
  });

export const valuesToPoint = (space: Space, values: readonly Value[]): Point =>
  sharesToPoint(space, valuesToShares(space, values));

/** Picks a unit for which asinh(cost / unit) acts as a logarithm, except near zero if the costs reach or cross it. */
function chooseUnit(costs: number[], isByRatio: boolean): number {
  const sizes = sortedAscending(costs.map(Math.abs).filter((size) => size > 0));
  if (sizes.length === 0) return 1;
  return isByRatio ? sizes[0] / 1000 : quantile(sizes, 0.1);
}

/** Keeps a value from overflowing. Some solvers report the largest possible number when they have found nothing. */
const finite = (value: number): number => Math.min(Math.max(value, -1e300), 1e300);

export class CostModel {
  readonly posterior: Posterior;
  /** Whether the costs keep to one side of zero. */
  readonly isByRatio: boolean;
  /** For each variant, the number of its tasks, and of those that it solved. */
  readonly tasks: Int32Array;
  readonly solved: Int32Array;
  /** For each variant, the number of tasks that it failed in a round that another variant solved. */
  private readonly lost: Int32Array;
  /** For each variant, the sum of its squeezed gaps. */
  private readonly totals: Float64Array;
  private readonly rounds: number;
  private readonly unit: number;
  /** A gap past this is squeezed. */
  private readonly usualGap: number;
  /** Adding `offset` to a value of the posterior and multiplying by `deviation` gives a squeezed gap. */
  private readonly deviation: number;
  private readonly offset: number;
  /** The logarithm of a good cost on a typical instance. */
  private readonly level: number;
  /** The gaps that were measured, for each variant. */
  private readonly gapsByVariant = new Map<number, number[]>();
  /** The smallest and the largest of all gaps. */
  private readonly gapRange: Interval;
  /** The standard deviation of the gaps within one variant. */
  private readonly noise: number;

  /** `points` has each variant's point, and perhaps untried ones after them. The learner first takes `steps` steps. */
  constructor(points: Point[], outcomes: Outcome[], learner: KernelLearner, steps: number) {
    const valued = outcomes.filter((outcome): outcome is Outcome & { cost: number } => outcome.cost !== null);
    const costs = valued.map(({ cost }) => cost);
    this.isByRatio = costs.every((cost) => cost * Math.sign(costs[0]) > 0);
    this.unit = chooseUnit(costs, this.isByRatio);
    const logCost = (cost: number): number => Math.asinh(finite(cost / this.unit));
    const marks = new Map<number, number>();
    for (const [round, inRound] of groupBy(valued, ({ round }) => round))
      marks.set(round, quantile(sortedAscending(inRound.map(({ cost }) => logCost(cost))), MARK));
    const gapFromMark = (round: number, cost: number): number => logCost(cost) - (marks.get(round) as number);
    // A gap below 1e-12 is a rounding error.
    const gaps = sortedAscending(
      valued.map(({ round, cost }) => gapFromMark(round, cost)).filter((gap) => gap > 1e-12),
    );
    this.usualGap = gaps.length > 0 ? SQUEEZED_FROM * quantile(gaps, 0.5) : 1;
    for (const { variant, round, cost } of valued)
      getOrAdd(this.gapsByVariant, variant, () => []).push(gapFromMark(round, cost));
    this.gapRange = [
      valued.reduce((least, { round, cost }) => Math.min(least, gapFromMark(round, cost)), 0),
      gaps.at(-1) ?? 0,
    ];
    const repeated = [...this.gapsByVariant.values()].filter(({ length }) => length > 1);
    this.noise = repeated.length > 0 ? Math.sqrt(mean(repeated.map(variance))) : Number.POSITIVE_INFINITY;
    // A failure is clearly worse than any result.
    const failure = Math.asinh((gaps.at(-1) ?? 0) / this.usualGap) + 1;
    const squeezed = outcomes.map(({ round, cost }) =>
      cost === null ? failure : Math.asinh(gapFromMark(round, cost) / this.usualGap),
    );
    this.deviation = Math.sqrt(variance(squeezed)) || 1;
    const observations = outcomes.map(
      ({ variant, round }, at): Observation => ({ point: variant, block: round, value: squeezed[at] / this.deviation }),
    );

    this.tasks = new Int32Array(points.length);
    this.solved = new Int32Array(points.length);
    this.lost = new Int32Array(points.length);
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
    this.offset = mean(observations.map(({ point, value }) => value - this.posterior.mean.valueAt(point)));
    this.level = mean([...marks.values()]);
  }

  /**
   * Turns a value of the posterior into a cost on a typical instance. Undoing the squeeze magnifies the model's errors,
   * so the gap is kept within the range that was measured.
   */
  costAt(value: number, [least, most] = this.gapRange): number {
    const gap = this.usualGap * Math.sinh((value + this.offset) * this.deviation);
    return finite(this.unit * Math.sinh(this.level + Math.min(Math.max(gap, least), most)));
  }

  /** A variant's cost on a typical instance, kept within two standard errors of the mean of the variant's tasks. */
  estimateCost(variant: number): number {
    const gaps = this.gapsByVariant.get(variant);
    const near = (side: number): number => mean(gaps ?? []) + (2 * side * this.noise) / Math.sqrt(gaps?.length ?? 1);
    const bounds: Interval = gaps
      ? [Math.max(near(-1), this.gapRange[0]), Math.min(near(1), this.gapRange[1])]
      : this.gapRange;
    return this.costAt(this.posterior.mean.valueAt(variant), bounds);
  }

  /** The variants that may be chosen, the best first. As in a run's ranking, a failure outweighs the objective. */
  ranking(wrong: { has(variant: number): boolean }): number[] {
    const { posterior, tasks, solved, lost, totals } = this;
    const scores = range(tasks.length).map(
      (at) => posterior.mean.valueAt(at) + (FAILURE_WEIGHT * lost[at]) / tasks[at],
    );
    const ranked = range(tasks.length)
      .filter((variant) => solved[variant] > 0 && !wrong.has(variant))
      .sort((a, b) => scores[a] - scores[b]);
    // Variants that ran in every round can be compared directly, so they trade places among themselves by their totals.
    const isWhole = (variant: number): boolean => tasks[variant] === this.rounds;
    const whole = ranked
      .filter(isWhole)
      .reverse()
      .sort((a, b) => lost[b] - lost[a] || totals[b] - totals[a]);
    return ranked.map((variant) => (isWhole(variant) ? (whole.pop() as number) : variant));
  }
}
