// The CSV files of `history`.

import type { RunSet } from "../../analysis/history.ts";
import { isTimeUnit } from "../../core/numbers.ts";
import type { HistoryReport } from "../types.ts";
import { computed, csvLines, exact } from "./cells.ts";
import { fieldsCsv } from "./tables.ts";

const FIELDS = [
  ...["run", "startedAt", "command", "commit", "dirty", "set", "problem", "solver", "tasks", "solved"],
  ...["medianMs", "totalMs", "par2Ms", "objective", "mean", "relative", "starved", "note"],
] as const;

export function historyCsv({ sets }: HistoryReport): string {
  const rows = sets.flatMap((set, index) =>
    set.rows.map((row) => ({
      ...row,
      set: index + 1,
      objective: set.objective?.name,
      mean: computed(row.mean),
      relative: computed(row.relative),
      underWay: row.underWay ?? false,
      starved: row.starved ?? false,
    })),
  );
  return fieldsCsv(
    [...FIELDS, ...(rows.some(({ underWay }) => underWay) ? (["underWay"] as const) : [])],
    rows.sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt)),
  );
}

/** best.csv, in the form that `--best` reads. Only a time needs its unit there. */
export function bestCsv({ best, unit }: RunSet): string {
  const rows = best.map(({ instance, value, run, solver }) => [
    /^[\w./]/.test(instance) ? instance : `./${instance}`,
    isTimeUnit(unit) ? `${value} ${unit}` : exact(value),
    run,
    solver,
  ]);
  return csvLines([["instance", "best", "run", "solver"], ...rows]);
}
