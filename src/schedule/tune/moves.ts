// Steps through a space: to anywhere, to a neighbour, and downhill.
import { pointOf } from "../../analysis/tuning/model.ts";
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
  neighbour(values: Value[]): Value[] | undefined {
    const { space, random } = this;
    const own = sharesOf(space, values);
    const [shares, kept] = [own.map((share) => share ?? random.next()), [...values]];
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

  /** Of so many neighbours. Undefined where none of them is another setting. */
  lowestBeside(from: Value[], surface: Surface, tries: number): Value[] | undefined {
    return this.walk(from, surface, tries, false);
  }

  downhill(from: Value[], surface: Surface, steps: number): Value[] {
    return this.walk(from, surface, steps, true) ?? from;
  }

  private walk(from: Value[], surface: Surface, steps: number, goesOn: boolean): Value[] | undefined {
    let [here, point] = [from, pointOf(this.space, from)];
    let heightAt = surface.around(point);
    let [best, lowest] = [undefined as Value[] | undefined, goesOn ? heightAt(point) : Number.POSITIVE_INFINITY];
    for (let step = 0; step < steps; step++) {
      const next = this.neighbour(here);
      if (!next || next.every((value, index) => value === here[index])) continue;
      point = pointOf(this.space, next);
      const height = heightAt(point);
      if (height >= lowest) continue;
      [best, lowest] = [next, height];
      if (goesOn) [here, heightAt] = [next, surface.around(point)];
    }
    return best;
  }
}
