// Results keep each value as it was printed, with its unit. Reports need one unit for each column.
import { converted } from "../core/numbers.ts";
import { metricOf, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import type { ResultTable } from "./result-table.ts";

export interface ColumnUnit {
  /** Those that were printed. A value without one has the empty unit. */
  printed: string[];
  /** The only one, or ms for several units of time. Undefined where they cannot be converted. */
  unit: string | undefined;
}

const printedUnit = ({ notes }: Pick<Result, "notes">, name: string): string => notes?.values?.[name]?.unit ?? "";

export function commonUnit(units: Iterable<string>): ColumnUnit {
  const printed = [...new Set(units)].sort();
  const last = printed.at(-1) ?? "";
  if (printed.length < 2 || (printed.length === 2 && printed[0] === "" && converted(1, "", last)))
    return { printed: [last], unit: last };
  return { printed, unit: printed.every((unit) => converted(1, unit, "ms")) ? "ms" : undefined };
}

export class Units {
  /** For each metric that has a unit somewhere. */
  readonly columns = new Map<string, ColumnUnit>();

  constructor(results: ResultTable) {
    for (const name of results.namesWithUnits) {
      const [all, ofSolved] = [new Set<string>(), new Set<string>()];
      results.forEachNoted((result) => {
        if (metricOf(result, name) === null) return;
        all.add(printedUnit(result, name));
        if (isSuccess(result.verdict)) ofSolved.add(printedUnit(result, name));
      });
      // What a failed task printed is in no statistic, and stands in the way of none.
      this.columns.set(name, commonUnit(commonUnit(all).unit === undefined ? ofSolved : all));
    }
  }

  of(name: string): string | undefined {
    return this.columns.has(name) ? this.columns.get(name)?.unit : "";
  }

  /** For its cell: in the column's unit, or else as it was printed. */
  shown(result: Pick<Result, "notes">, name: string): number | null {
    return this.comparable(result, name) ?? metricOf(result, name);
  }

  /** For statistics and rankings. Null also where it cannot be given in that unit. */
  comparable(result: Pick<Result, "notes">, name: string, unit = this.of(name)): number | null {
    const value = metricOf(result, name);
    return value === null || unit === undefined ? null : (converted(value, printedUnit(result, name), unit) ?? null);
  }

  /** All of its metrics, as shown. */
  metricsOf(result: Pick<Result, "notes">): [string, number][] {
    return Object.keys(result.notes?.metrics ?? {}).map((name) => [name, this.shown(result, name) as number]);
  }
}
