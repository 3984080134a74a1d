// Which setting runs next. The first are random. Then each is the lowest point of a surface that is drawn from the model
// (Thompson sampling), so a region gets tasks as long as it may hold the best setting. In the end only the leaders run.
import { CostModel, pointOf } from "../../analysis/tuning/model.ts";
import { type Outcome, START } from "../../analysis/tuning/outcomes.ts";
import { range } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import type { Space } from "../../core/space/space.ts";
import type { Point } from "../../stats/regression/kernel.ts";
import { KernelLearner } from "../../stats/regression/learning.ts";
import type { Surface } from "../../stats/regression/posterior.ts";
import { Moves } from "./moves.ts";

/** As shares of the budget. */
const RACE_FROM = 0.9;
const RANDOM_UNTIL = 0.3;

/** The chance of a random setting later on. It falls to 0 with the budget that is left. */
const STRAY_CHANCE = 0.12;
/**
 * The chance of the leader with one parameter moved far, which grows to this. Without such checks, the search would
 * cling to a lucky value of a parameter that does nothing, and report that it matters.
 */
const CHECK_CHANCE = 0.25;
/** The settings that a descent may start from, besides the model's pivots, and those that race in the end. */
const [STARTS, RACERS] = [30, 6];
/** Untried settings among the model's points, which let it doubt what lies near the leader and far from it. */
const PROBES = { near: 24, far: 16 };
/** Of the kernel's learning. A resumed search has much to catch up on. */
const STEPS = { usual: 4, catchingUp: 60 };

export class Proposals {
  model: CostModel | undefined;
  /** The variants that may be chosen, from the best. */
  ranked: number[] = [];
  /** For each variant. */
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

  /** Notes the run's next variant. */
  add(values: Value[]): number {
    const variant = this.settings.push(values) - 1;
    this.points.push(pointOf(this.space, values));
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
    this.ranked = this.ranked.filter((other) => other !== variant);
  }

  learnFrom(outcomes: Outcome[], wrong: { has(variant: number): boolean }): void {
    const untried = range(PROBES.far + PROBES.near).flatMap((at) => {
      const values = at < PROBES.far ? this.anywhere() : this.moves.neighbour(this.settings[this.leader ?? START]);
      return values && this.variantWith(values) === undefined ? [pointOf(this.space, values)] : [];
    });
    const steps = outcomes.length > 2 * this.results + 10 ? STEPS.catchingUp : STEPS.usual;
    this.model = new CostModel([...this.points, ...untried], outcomes, this.learner, steps);
    this.ranked = this.model.ranking(wrong);
    this.results = outcomes.length;
  }

  anywhere(): Value[] {
    return this.moves.anywhere(this.settings[START]);
  }

  /** `spent` is the share of the budget. */
  next(spent: number): Value[] {
    const { model, random, moves, settings, ranked } = this;
    const axes = this.space.parameters.length;
    const isEarly = this.results < 10 + 2 * axes && spent < RANDOM_UNTIL;
    if (!model || ranked.length < 2 || isEarly) return this.anywhere();
    const { posterior } = model;
    const [surface, steps] = [posterior.draw(random), 10 * axes + 20];
    if (spent >= RACE_FROM && !this.isRacing) {
      this.isRacing = true;
      // The model's own best guess joins the race.
      return moves.downhill(settings[ranked[0]], posterior.mean, 5 * steps);
    }
    if (this.isRacing) return settings[byHeight(surface, ranked.slice(0, RACERS))[random.int(0, 1)]];
    if (random.next() < STRAY_CHANCE * (1 - spent)) return this.anywhere();
    const far = random.next() < CHECK_CHANCE * spent && moves.farAlong(settings[ranked[0]], this.checks++ % axes);
    if (far) return far;
    const [from] = byHeight(surface, [
      ...ranked.slice(0, STARTS),
      ...posterior.pivots.filter((at) => model.solved[at] > 0),
    ]);
    const lowest = moves.downhill(settings[from], surface, steps);
    // Where there are few settings, the leader would else run alone, and be compared with nothing.
    if (this.variantWith(lowest) !== this.leader || random.next() < 0.5) return lowest;
    return moves.lowestBeside(lowest, surface, 2 * axes + 4) ?? this.anywhere();
  }
}

function byHeight(surface: Surface, variants: number[]): number[] {
  const heights = variants.map(surface.of);
  return range(variants.length)
    .sort((a, b) => heights[a] - heights[b])
    .map((at) => variants[at]);
}
