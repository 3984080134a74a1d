// What the model expects of each parameter, when it alone moves away from the best setting.
import { range } from "../../core/lists.ts";
import { createRandom } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import { boundsOf, isChoice, type Space, sharesOf, textOfValue, valueAt, valuesAt } from "../../core/space/space.ts";
import { variance } from "../../stats/describe.ts";
import { type CostModel, pointOf } from "./model.ts";

const [STEPS, DRAWS] = [16, 200];
/** In standard deviations. It is high, since the largest of many differences is tested. */
const SURE = 3;
/** Of the largest effect. Without noise, the model is sure even of its own small errors. */
const NEGLIGIBLE = 0.05;

export interface Effect {
  /** Its index in the space. */
  parameter: number;
  /** The expected cost at some of its values, with a 95% band for how that differs from the lowest. */
  curve: { value: string; cost: number; low: number; high: number }[];
  /** By how much the worst of them is worse than the best, as a share. Null where costs reach or cross zero. */
  loss: number | null;
  /** Whether the results show that. */
  matters: boolean;
}

/** A parameter that comes into play gets its value in the best setting that has it. */
function settingsAlong(space: Space, axis: number, base: Value[], fallback: Value[]): Value[][] {
  const [parameter, own] = [space.parameters[axis], sharesOf(space, base)];
  const bounds = boundsOf(parameter, base) ?? [];
  const values = isChoice(parameter)
    ? parameter.values
    : range(STEPS + 1).map((step) => valueAt(parameter, bounds, step / STEPS));
  const ordered = [...new Set([...values, base[axis]])].sort((a, b) =>
    isChoice(parameter) ? 0 : Number(a) - Number(b),
  );
  const shares = own.map((share) => share ?? 0.5);
  return ordered.flatMap((value) => {
    const kept = base.map((other, index) => (index === axis ? value : (other ?? fallback[index])));
    // A range that depends on this parameter may no longer hold its value.
    const loose = kept.map((other, index) => (index === axis || isChoice(space.parameters[index]) ? other : undefined));
    const setting = valuesAt(space, shares, kept) ?? valuesAt(space, shares, loose);
    return setting ? [setting] : [];
  });
}

/** `ranked` has the settings that have run, from the best. The largest effect comes first. */
export function effectsOf(space: Space, model: CostModel, ranked: Value[][]): Effect[] {
  const [random, { posterior }, centre] = [createRandom(1), model, pointOf(space, ranked[0])];
  const [expected, ...draws] = [posterior.mean, ...range(DRAWS).map(() => posterior.draw(random))].map((own) =>
    own.around(centre),
  );
  const bases = space.parameters.map((_, axis) => ranked.find((values) => values[axis] !== undefined));
  const fallback = bases.map((values, axis) => values?.[axis]);
  const effects = bases.flatMap((base, parameter) => {
    const settings = base ? settingsAlong(space, parameter, base, fallback) : [];
    if (settings.length < 2) return [];
    const points = settings.map((values) => pointOf(space, values));
    const [heights, drawn] = [points.map(expected), draws.map((draw) => points.map(draw))];
    const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
    const best = heights.indexOf(lowest);
    const doubts = heights.map((_, at) => Math.sqrt(variance(drawn.map((own) => own[at] - own[best]))));
    const [least, most] = [model.costAt(lowest), model.costAt(highest)];
    return {
      parameter,
      curve: heights.map((height, at) => ({
        value: textOfValue(settings[at][parameter]),
        cost: model.costAt(height),
        low: model.costAt(height - 2 * doubts[at]),
        high: model.costAt(height + 2 * doubts[at]),
      })),
      loss: model.isByRatio ? Math.min((most - least) / Math.abs(least), Number.MAX_VALUE) : null,
      size: highest - lowest,
      isSure: heights.some((height, at) => height - lowest > SURE * doubts[at]),
    };
  });
  const largest = Math.max(...effects.map(({ size }) => size));
  return effects
    .sort((a, b) => b.size - a.size)
    .map(({ size, isSure, ...effect }) => ({ ...effect, matters: isSure && size >= NEGLIGIBLE * largest }));
}
