// The values of `--best`, and how far results are from them.

import { converted, isTimeUnit } from "../core/numbers.ts";
import { metricOf, type Result } from "../core/result.ts";
import { type Direction, isSuccess } from "../core/verdict.ts";
import { ofOptimum } from "../engine/verdict-rules.ts";
import type { BestValues } from "./entries.ts";
import type { Units } from "./units.ts";

export type Measured = Pick<Result, "instance" | "verdict" | "notes">;

/** In percent of the known value's size, and positive where it is worse. Nothing is a share of zero. */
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
  ) {
    this.listed = new Map(values.map((entry) => [entry[0], entry]));
  }

  /** In the objective's unit. Only a time needs its own: `784 MB` is what a solver means by 784. */
  of(instance: number, units: Units): number | undefined {
    const [{ name }, [, value, own = ""] = []] = [this.objective, this.listed.get(instance)];
    const unit = units.of(name);
    if (value === undefined || unit === undefined) return undefined;
    const isMixed = (units.columns.get(name)?.printed.length ?? 0) > 1;
    const isAsMeant = own === "" ? !isMixed : unit === "" && !isTimeUnit(own);
    return isAsMeant ? value : converted(value, own, unit);
  }

  /** The result, as a proven optimum leaves its verdict. A value is compared in the unit that it was printed in. */
  judged(result: Result): Result {
    const { name, direction } = this.objective;
    const [, listed, unit = "", isProven] = this.listed.get(result.instance) ?? [];
    const printed = result.notes?.values?.[name]?.unit ?? "";
    const optimum = isProven && listed !== undefined ? converted(listed, unit || printed, printed || unit) : undefined;
    if (optimum === undefined) return result;
    const rise = (metricOf(result, name) ?? Number.NaN) - optimum;
    return ofOptimum(result, optimum, direction === "min" ? -rise : rise);
  }

  gapOf(result: Measured, units: Units): number | null {
    const { name, direction } = this.objective;
    const [value, known] = [units.comparable(result, name), this.of(result.instance, units)];
    return isSuccess(result.verdict) && value !== null && known !== undefined
      ? gapPercent(value, known, direction)
      : null;
  }
}
