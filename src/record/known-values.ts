// The best known values, from `--best` and from a project's runs, and how far results are from them.

import { convertUnit, isTimeUnit } from "../core/numbers.ts";
import { printedMetric, type Result } from "../core/result.ts";
import { type Direction, isSuccess } from "../core/verdict.ts";
import { applyOptimum } from "../engine/verdict-rules.ts";
import { isBetter } from "../stats/ranking.ts";
import type { BestValues } from "./entries.ts";
import type { Units } from "./units.ts";

export type Measured = Pick<Result, "instance" | "verdict" | "notes">;

/** The gap in percent of the known value, positive if `value` is worse. Null if it would be a percentage of zero. */
export function gapPercent(value: number, known: number, direction: Direction): number | null {
  if (value === known) return 0;
  const gap = (100 * (direction === "min" ? value - known : known - value)) / Math.abs(known);
  return Number.isFinite(gap) ? Number(gap.toPrecision(12)) : null;
}

export class KnownValues {
  private readonly listed: Map<number, BestValues[0]>;

  constructor(
    values: BestValues,
    private readonly objective: { name: string; direction: Direction },
    /** For each instance, the best value of a project's runs, or NaN. */
    private readonly fromRuns?: Float64Array,
  ) {
    this.listed = new Map(values.map((entry) => [entry[0], entry]));
  }

  /** The better of the listed value and that of the runs. Only a wrong answer can beat a proven optimum. */
  knownValue(instance: number, units: Units): number | undefined {
    const listed = this.listedValue(instance, units);
    const reached = this.fromRuns?.[instance] ?? Number.NaN;
    if (Number.isNaN(reached)) return listed;
    const [, , , isProven] = this.listed.get(instance) ?? [];
    return listed === undefined || (!isProven && isBetter(reached, listed, this.objective.direction))
      ? reached
      : listed;
  }

  /**
   * An instance's value in `--best`, in the objective's unit. If the solver prints no unit, a listed unit is ignored unless
   * it is a unit of time: `784 MB` is what a solver means by 784.
   */
  listedValue(instance: number, units: Units): number | undefined {
    const { name } = this.objective;
    const [, value, listedUnit = ""] = this.listed.get(instance) ?? [];
    const unit = units.columnUnit(name);
    if (value === undefined || unit === undefined) return undefined;
    const isMixed = (units.columns.get(name)?.printed.length ?? 0) > 1;
    const needsNoConversion = listedUnit === "" ? !isMixed : unit === "" && !isTimeUnit(listedUnit);
    return needsNoConversion ? value : convertUnit(value, listedUnit, unit);
  }

  /** Turns a result that beats a proven optimum into a `WA`. The values are compared in the result's printed unit. */
  checkAgainstOptimum(result: Result): Result {
    const { name, direction } = this.objective;
    const [, listed, unit = "", isProven] = this.listed.get(result.instance) ?? [];
    const printed = result.notes?.values?.[name]?.unit ?? "";
    const optimum =
      isProven && listed !== undefined ? convertUnit(listed, unit || printed, printed || unit) : undefined;
    if (optimum === undefined) return result;
    const excess = (printedMetric(result, name) ?? Number.NaN) - optimum;
    return applyOptimum(result, optimum, direction === "min" ? -excess : excess);
  }

  gap(result: Measured, units: Units): number | null {
    const { name, direction } = this.objective;
    const value = units.comparableValue(result, name);
    const known = this.knownValue(result.instance, units);
    return isSuccess(result.verdict) && value !== null && known !== undefined
      ? gapPercent(value, known, direction)
      : null;
  }
}
