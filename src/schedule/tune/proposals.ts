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

const E = (name: string, value: number): number => Number(process.env[name] ?? value);

/** As shares of the budget. */
export const RACE_FROM = E("RACE", 0.9);
const RANDOM_UNTIL = 0.3;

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
  private polished = 0;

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

  get leader(): number {
    return this.ranked[0] ?? START;
  }

  learnFrom(outcomes: Outcome[], wrong: { has(variant: number): boolean }): void {
    // Among the points, these let the model doubt what has not been tried near the leader.
    const untried = range(E("PROBES", 24) + E("PA", 0)).flatMap((at) => {
      const values = at < E("PA", 0) ? this.anywhere() : this.moves.neighbour(this.settings[this.leader]);
      return values && this.variantWith(values) === undefined ? pointOf(this.space, values) : [];
    });
    // A resumed search has much to catch up on.
    const steps = outcomes.length > 2 * this.results + 10 ? 60 : E("ST", 6);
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
    const isEarly = this.results < E("N0", 10) + E("N1", 2) * axes && spent < RANDOM_UNTIL;
    if (!model || ranked.length < 2 || isEarly) return this.anywhere();
    const { posterior } = model;
    const [surface, steps] = [posterior.draw(random, spent < RACE_FROM ? E("SP", 1) : 1), E("HC", 10) * axes + 20];
    if (spent >= RACE_FROM) {
      if (this.polished++ % E("POL", 1e9) === 0)
        return moves.downhill(settings[this.leader], posterior.mean, 5 * steps);
      const [first, second] = byHeight(surface, ranked.slice(0, E("FIN", 6)));
      return settings[random.next() < 0.5 ? first : second];
    }
    if (random.next() < E("RND", 0.05) * (1 - spent)) return this.anywhere();
    const [from] = byHeight(surface, [
      ...ranked.slice(0, 30),
      ...posterior.pivots.filter((at) => model.unfailed[at] > 0),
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
