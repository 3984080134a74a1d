// Steps through a space: to anywhere, to a neighbour, and downhill.
import { pointAt } from "../../analysis/tuning/model.ts";
import type { Random } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import { isChoice, type Space, sharesOf, valuesAt } from "../../core/space/space.ts";
import type { Surface } from "../../stats/regression/posterior.ts";

const TRIES = 100;

export class Moves {
  constructor(
    private readonly space: Space,
    private readonly random: Random,
  ) {}

  /** Where nearly all is forbidden, it walks from a setting that is not. */
  anywhere(allowed: Value[]): Value[] {
    let walked = allowed;
    for (let tries = 0; tries < TRIES; tries++) {
      const drawn = valuesAt(this.space, allowed.map(this.random.next));
      if (drawn) return drawn;
      walked = this.neighbour(walked) ?? walked;
    }
    return walked;
  }

  /** With one parameter changed, or now and then more. Undefined where that is forbidden. */
  neighbour(values: Value[], own = sharesOf(this.space, values)): Value[] | undefined {
    const { space, random } = this;
    const shares = own.map((share) => share ?? random.next());
    const kept = values.slice();
    const active = space.order.filter((index) => own[index] !== undefined);
    do {
      const index = active[random.int(0, active.length - 1)];
      const step = (random.next() - 0.5) * 0.04 ** random.next();
      const jumps = isChoice(space.parameters[index]) || random.next() < 0.2;
      shares[index] = jumps ? random.next() : Math.min(Math.max(shares[index] + step, 0), 1);
      kept[index] = undefined;
    } while (random.next() < 0.4);
    // A value that has fallen out of a range which depends on another keeps its share of it.
    return valuesAt(space, shares, kept) ?? valuesAt(space, shares);
  }

  /** With one parameter at the far end of its range, or at another choice. Undefined where that cannot be. */
  farAlong(values: Value[], index: number): Value[] | undefined {
    if (values[index] === undefined) return undefined;
    const { space, random } = this;
    const shares = sharesOf(space, values).map((share) => share ?? random.next());
    const parameter = space.parameters[index];
    const count = isChoice(parameter) ? parameter.values.length : 0;
    shares[index] = count > 0 ? (shares[index] + random.int(1, count - 1) / count) % 1 : Number(shares[index] < 0.5);
    return valuesAt(space, shares, values.with(index, undefined));
  }

  /** Of so many neighbours. Undefined where none of them is another setting. */
  lowestBeside(from: Value[], surface: Surface, tries: number): Value[] | undefined {
    return this.walk(from, surface, tries, false);
  }

  downhill(from: Value[], surface: Surface, steps: number): Value[] {
    return this.walk(from, surface, steps, true) ?? from;
  }

  private walk(from: Value[], surface: Surface, steps: number, goesOn: boolean): Value[] | undefined {
    const { space } = this;
    let here = { values: from, shares: sharesOf(space, from) };
    const origin = pointAt(space, here.shares);
    let heightAt = surface.around(origin);
    let [best, lowest] = [undefined as Value[] | undefined, goesOn ? heightAt(origin) : Number.POSITIVE_INFINITY];
    for (let step = 0; step < steps; step++) {
      const values = this.neighbour(here.values, here.shares);
      if (!values || values.every((value, index) => value === here.values[index])) continue;
      const shares = sharesOf(space, values);
      const point = pointAt(space, shares);
      const height = heightAt(point);
      if (height >= lowest) continue;
      [best, lowest] = [values, height];
      if (goesOn) [here, heightAt] = [{ values, shares }, surface.around(point)];
    }
    return best;
  }
}
