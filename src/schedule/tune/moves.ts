// The random moves that a search makes through its space: to any setting, to a neighbour, and downhill on a surface.

import { sharesToPoint } from "../../analysis/tuning/model.ts";
import type { Random } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import { isChoice, type Space, sharesToValues, valuesToShares } from "../../core/space/space.ts";
import type { Surface } from "../../stats/regression/posterior.ts";

const TRIES = 100;

export class Moves {
  constructor(
    private readonly space: Space,
    private readonly random: Random,
  ) {}

  /**
   * A random setting. If nearly all settings are forbidden, it is found by a random walk from the `allowed` setting.
   */
  randomSetting(allowed: Value[]): Value[] {
    let walked = allowed;
    for (let tries = 0; tries < TRIES; tries++) {
      const drawn = sharesToValues(this.space, allowed.map(this.random.next));
      if (drawn) return drawn;
      walked = this.neighbour(walked) ?? walked;
    }
    return walked;
  }

  /** A setting with one parameter changed, or now and then several. Undefined if that setting is forbidden. */
  neighbour(values: Value[], currentShares = valuesToShares(this.space, values)): Value[] | undefined {
    const { space, random } = this;
    const shares = currentShares.map((share) => share ?? random.next());
    const kept = values.slice();
    const active = space.order.filter((index) => currentShares[index] !== undefined);
    do {
      const index = active[random.int(0, active.length - 1)];
      const step = (random.next() - 0.5) * 0.04 ** random.next();
      const jumps = isChoice(space.parameters[index]) || random.next() < 0.2;
      shares[index] = jumps ? random.next() : Math.min(Math.max(shares[index] + step, 0), 1);
      kept[index] = undefined;
    } while (random.next() < 0.4);
    // A kept value may fall out of a range that depends on a changed one. It then keeps its share of the range instead.
    return sharesToValues(space, shares, kept) ?? sharesToValues(space, shares);
  }

  /**
   * The setting with one parameter at the far end of its range, or at another choice. Undefined if that is impossible.
   */
  farAlong(values: Value[], index: number): Value[] | undefined {
    if (values[index] === undefined) return undefined;
    const { space, random } = this;
    const shares = valuesToShares(space, values).map((share) => share ?? random.next());
    const parameter = space.parameters[index];
    const count = isChoice(parameter) ? parameter.values.length : 0;
    shares[index] = count > 0 ? (shares[index] + random.int(1, count - 1) / count) % 1 : Number(shares[index] < 0.5);
    return sharesToValues(space, shares, values.with(index, undefined));
  }

  /** The lowest of so many random neighbours. Undefined if none of them is a different setting. */
  lowestNeighbour(from: Value[], surface: Surface, tries: number): Value[] | undefined {
    return this.walk(from, surface, tries, false);
  }

  downhill(from: Value[], surface: Surface, steps: number): Value[] {
    return this.walk(from, surface, steps, true) ?? from;
  }

  /** Tries random neighbours, and returns the lowest. With `descends`, it moves to each neighbour that is lower. */
  private walk(from: Value[], surface: Surface, steps: number, descends: boolean): Value[] | undefined {
    const { space } = this;
    let here = { values: from, shares: valuesToShares(space, from) };
    const origin = sharesToPoint(space, here.shares);
    let heightAt = surface.smoothPartAround(origin);
    let best: Value[] | undefined;
    let lowest = descends ? heightAt(origin) : Number.POSITIVE_INFINITY;
    for (let step = 0; step < steps; step++) {
      const values = this.neighbour(here.values, here.shares);
      if (!values || values.every((value, index) => value === here.values[index])) continue;
      const shares = valuesToShares(space, values);
      const point = sharesToPoint(space, shares);
      const height = heightAt(point);
      if (height >= lowest) continue;
      best = values;
      lowest = height;
      if (descends) {
        here = { values, shares };
        heightAt = surface.smoothPartAround(point);
      }
    }
    return best;
  }
}
