// Results keep each value as it was printed, with its unit. This file converts them to one unit for each column.

import { convertUnit } from "../core/numbers.ts";
import { printedMetric, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import type { ResultTable } from "./result-table.ts";

export interface ColumnUnit {
  /** The units that were printed. A value without a unit counts as having the empty unit. */
  printed: string[];
  /**
   * The column's unit: the only printed unit, or ms for several units of time. Undefined if they cannot be converted.
   */
  unit: string | undefined;
}

const printedUnit = ({ notes }: Pick<Result, "notes">, name: string): string => notes?.values?.[name]?.unit ?? "";

export function commonUnit(units: Iterable<string>): ColumnUnit {
  const printed = [...new Set(units)].sort();
  const last = printed.at(-1) ?? "";
  if (printed.length < 2 || (printed.length === 2 && printed[0] === "" && convertUnit(1, "", last)))
    return { printed: [last], unit: last };
  return { printed, unit: printed.every((unit) => convertUnit(1, unit, "ms")) ? "ms" : undefined };
}

export class Units {
  /** The unit of each metric that some result printed with a unit. */
  readonly columns = new Map<string, ColumnUnit>();

  constructor(results: ResultTable) {
    for (const name of results.namesWithUnits) {
      const allUnits = new Set<string>();
      const solvedUnits = new Set<string>();
      results.forEachWithNotes((result) => {
        if (printedMetric(result, name) === null) return;
        allUnits.add(printedUnit(result, name));
        if (isSuccess(result.verdict)) solvedUnits.add(printedUnit(result, name));
      });
      // A failed task's value is in no statistic, so its unit is ignored if it conflicts with the others.
      this.columns.set(name, commonUnit(commonUnit(allUnits).unit === undefined ? solvedUnits : allUnits));
    }
  }

  /** A metric's unit. It is empty if none was printed, and undefined if the printed units cannot be converted. */
  columnUnit(name: string): string | undefined {
    return this.columns.has(name) ? this.columns.get(name)?.unit : "";
  }

  /** A metric's value for display: in the column's unit if possible, or else as it was printed. */
  displayValue(result: Pick<Result, "notes">, name: string): number | null {
    return this.comparableValue(result, name) ?? printedMetric(result, name);
  }

  /** A metric's value for statistics and rankings. Null if it is missing, or cannot be converted to the unit. */
  comparableValue(result: Pick<Result, "notes">, name: string, unit = this.columnUnit(name)): number | null {
    const value = printedMetric(result, name);
    return value === null || unit === undefined ? null : (convertUnit(value, printedUnit(result, name), unit) ?? null);
  }

  /** All of a result's metrics, with their values for display. */
  displayMetrics(result: Pick<Result, "notes">): [string, number][] {
    return Object.keys(result.notes?.metrics ?? {}).map((name) => [name, this.displayValue(result, name) as number]);
  }
}
