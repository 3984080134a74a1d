// Estimates each parameter's effect: what the model expects when that parameter alone moves away from the best setting.
import { range } from "../../core/lists.ts";
import { createRandom } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import {
  evaluateBounds,
  formatValue,
  isChoice,
  type Space,
  sharesToValues,
  shareToValue,
  valuesToShares,
} from "../../core/space/space.ts";
import { variance } from "../../stats/describe.ts";
import { type CostModel, valuesToPoint } from "./model.ts";

/** A range is cut into this many steps. */
const STEPS = 16;
/** The number of draws from the posterior, whose spread gives a curve's band. */
const DRAWS = 200;
/** The standard deviations that make an effect significant. The bar is high, since the largest difference is tested. */
const SIGNIFICANT_DEVIATIONS = 3;
/** An effect below this share of the largest is ignored. Without noise, the model is sure even of its small errors. */
const NEGLIGIBLE_SHARE = 0.05;

export interface Effect {
  /** The parameter's index in the space. */
  parameter: number;
  /** The expected cost at some of the parameter's values, with a 95% band for its difference from the lowest cost. */
  curve: { value: string; cost: number; low: number; high: number }[];
  /** By what share the curve's worst cost exceeds its best. It is null where costs reach or cross zero. */
  loss: number | null;
  /** Whether the effect is significant, and not negligible beside the largest effect. */
  matters: boolean;
}

/** Varies one parameter of `base`. Another parameter that becomes active by this gets its value from `fallback`. */
function settingsAlong(space: Space, axis: number, base: Value[], fallback: Value[]): Value[][] {
  const parameter = space.parameters[axis];
  const bounds = evaluateBounds(parameter, base) ?? [];
  const values = isChoice(parameter)
    ? parameter.values
    : range(STEPS + 1).map((step) => shareToValue(parameter, bounds, step / STEPS));
  const ordered = [...new Set([...values, base[axis]])].sort((a, b) =>
    isChoice(parameter) ? 0 : Number(a) - Number(b),
  );
  const shares = valuesToShares(space, base).map((share) => share ?? 0.5);
  return ordered.flatMap((value) => {
    const kept = base.map((current, index) => (index === axis ? value : (current ?? fallback[index])));
    // A range that depends on this parameter may no longer hold its value.
    const loose = kept.map((current, index) =>
      index === axis || isChoice(space.parameters[index]) ? current : undefined,
    );
    const setting = sharesToValues(space, shares, kept) ?? sharesToValues(space, shares, loose);
    return setting ? [setting] : [];
  });
}

/** `ranked` has the settings that have run, the best first. Returns the largest effect first. */
export function estimateEffects(space: Space, model: CostModel, ranked: Value[][]): Effect[] {
  const random = createRandom(1);
  const { posterior } = model;
  const centre = valuesToPoint(space, ranked[0]);
  const [expected, ...draws] = [posterior.mean, ...range(DRAWS).map(() => posterior.draw(random))].map((surface) =>
    surface.smoothPartAround(centre),
  );
  // Each parameter is varied from the best setting in which it is active.
  const bases = space.parameters.map((_, axis) => ranked.find((values) => values[axis] !== undefined));
  const fallback = bases.map((values, axis) => values?.[axis]);
  const effects = bases.flatMap((base, parameter) => {
    const settings = base ? settingsAlong(space, parameter, base, fallback) : [];
    if (settings.length < 2) return [];
    const points = settings.map((values) => valuesToPoint(space, values));
    const heights = points.map(expected);
    const drawn = draws.map((draw) => points.map(draw));
    const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
    const best = heights.indexOf(lowest);
    const deviations = heights.map((_, at) => Math.sqrt(variance(drawn.map((curve) => curve[at] - curve[best]))));
    const [least, most] = [model.costAt(lowest), model.costAt(highest)];
    return {
      parameter,
      curve: heights.map((height, at) => ({
        value: formatValue(settings[at][parameter]),
        cost: model.costAt(height),
        low: model.costAt(height - 2 * deviations[at]),
        high: model.costAt(height + 2 * deviations[at]),
      })),
      loss: model.isByRatio ? Math.min((most - least) / Math.abs(least), Number.MAX_VALUE) : null,
      size: highest - lowest,
      isSure: heights.some((height, at) => height - lowest > SIGNIFICANT_DEVIATIONS * deviations[at]),
    };
  });
  const largest = Math.max(...effects.map(({ size }) => size));
  return effects
    .sort((a, b) => b.size - a.size)
    .map(({ size, isSure, ...effect }) => ({ ...effect, matters: isSure && size >= NEGLIGIBLE_SHARE * largest }));
}
