// Proposes the setting that runs next. The first settings are random. After that, each is the lowest point of a surface
// drawn from the model (Thompson sampling), so a region gets tasks as long as it may hold the best setting. At the end
// of the budget, only the leaders race each other.

import { CostModel, valuesToPoint } from "../../analysis/tuning/model.ts";
import { type Outcome, START_VARIANT } from "../../analysis/tuning/outcomes.ts";
import { range } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import type { Space } from "../../core/space/space.ts";
import type { Point } from "../../stats/regression/kernel.ts";
import { KernelLearner } from "../../stats/regression/learning.ts";
import type { Surface } from "../../stats/regression/posterior.ts";
import { Moves } from "./moves.ts";

/** The share of the budget from which only the leaders run. */
const RACE_FROM = 0.9;
/** The opening phase of random settings ends at this share of the budget, or sooner. */
const RANDOM_UNTIL = 0.3;

/** The chance of a random setting after the opening phase. It falls to 0 as the budget runs out. */
const RANDOM_CHANCE = 0.12;
/**
 * The chance of trying the leader with one parameter moved far. It grows to this value as the budget is spent. Without
 * such checks, the search would cling to a lucky value of a parameter that does nothing, and report that it matters.
 */
const CHECK_CHANCE = 0.25;
/** How many of the best settings a descent may start from, besides the model's pivots. */
const STARTS = 30;
/** How many of the best settings race at the end. */
const RACERS = 6;
/**
 * How many untried settings join the model's points, so that it has uncertainty both near the leader and far from it.
 */
const PROBES = { near: 24, far: 16 };
/** How many steps the kernel's learning takes in each fit. A resumed search has much to catch up on. */
const STEPS = { usual: 4, catchingUp: 60 };

export class Proposals {
  model: CostModel | undefined;
  /** The variants that may be chosen, best first. */
  ranked: number[] = [];
  /** Each variant's values. `points` has the same settings in the model's coordinates. */
  private readonly settings: Value[][] = [];
  private readonly points: Point[] = [];
  private readonly variants = new Map<string, number>();
  private readonly learner: KernelLearner;
  private readonly moves: Moves;
  private results = 0;
  private checks = 0;
  private isRacing = false;

  constructor(
    private readonly space: Space,
    private readonly random: Random,
  ) {
    this.learner = new KernelLearner(space.parameters.length, random);
    this.moves = new Moves(space, random);
  }

  /** Adds the values of the run's next variant, and returns its index. */
  add(values: Value[]): number {
    const variant = this.settings.push(values) - 1;
    this.points.push(valuesToPoint(this.space, values));
    if (this.variantWith(values) === undefined) this.variants.set(JSON.stringify(values), variant);
    return variant;
  }

  variantWith(values: Value[]): number | undefined {
    return this.variants.get(JSON.stringify(values));
  }

  get leader(): number | undefined {
    return this.ranked[0];
  }

  reject(variant: number): void {
    this.ranked = this.ranked.filter((ranked) => ranked !== variant);
  }

  learnFrom(outcomes: Outcome[], wrong: { has(variant: number): boolean }): void {
    const untried = range(PROBES.far + PROBES.near).flatMap((at) => {
      const values =
        at < PROBES.far ? this.randomSetting() : this.moves.neighbour(this.settings[this.leader ?? START_VARIANT]);
      return values && this.variantWith(values) === undefined ? [valuesToPoint(this.space, values)] : [];
    });
    const steps = outcomes.length > 2 * this.results + 10 ? STEPS.catchingUp : STEPS.usual;
    this.model = new CostModel([...this.points, ...untried], outcomes, this.learner, steps);
    this.ranked = this.model.ranking(wrong);
    this.results = outcomes.length;
  }

  randomSetting(): Value[] {
    return this.moves.randomSetting(this.settings[START_VARIANT]);
  }

  /** Proposes a setting. `spent` is the share of the budget that is used up. */
  next(spent: number): Value[] {
    const { model, random, moves, settings, ranked } = this;
    const axes = this.space.parameters.length;
    const isEarly = this.results < 10 + 2 * axes && spent < RANDOM_UNTIL;
    if (!model || ranked.length < 2 || isEarly) return this.randomSetting();
    const { posterior } = model;
    const surface = posterior.draw(random);
    const steps = 10 * axes + 20;
    if (spent >= RACE_FROM && !this.isRacing) {
      this.isRacing = true;
      // The model's own best guess joins the race.
      return moves.downhill(settings[ranked[0]], posterior.mean, 5 * steps);
    }
    if (this.isRacing) return settings[sortByHeight(surface, ranked.slice(0, RACERS))[random.int(0, 1)]];
    if (random.next() < RANDOM_CHANCE * (1 - spent)) return this.randomSetting();
    const far = random.next() < CHECK_CHANCE * spent && moves.farAlong(settings[ranked[0]], this.checks++ % axes);
    if (far) return far;
    const [from] = sortByHeight(surface, [
      ...ranked.slice(0, STARTS),
      ...posterior.pivots.filter((at) => model.solved[at] > 0),
    ]);
    const lowest = moves.downhill(settings[from], surface, steps);
    // With few settings, the leader would otherwise run alone, and be compared with nothing.
    if (this.variantWith(lowest) !== this.leader || random.next() < 0.5) return lowest;
    return moves.lowestNeighbour(lowest, surface, 2 * axes + 4) ?? this.randomSetting();
  }
}

function sortByHeight(surface: Surface, variants: number[]): number[] {
  const heights = variants.map(surface.valueAt);
  return range(variants.length)
    .sort((a, b) => heights[a] - heights[b])
    .map((at) => variants[at]);
}
