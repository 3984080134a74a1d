// by-instance.csv: the solvers side by side.
import type { Analysis } from "../../analysis/analyse.ts";
import { buildInstanceColumns, type InstanceCell, instanceCell } from "../../analysis/by-instance.ts";
import { rankedMeasure, runObjective } from "../../analysis/measures.ts";
import { seriesByProblem } from "../../analysis/series.ts";
import { groupBy } from "../../core/lists.ts";
import { computed, csvCell, csvLines, freeNames } from "./cells.ts";

const INSTANCE = "instance";
const CHARACTERS_AT_ONCE = 1 << 16;

function* byInstanceLines({ record, series: all }: Analysis): Generator<string> {
  const series = [...seriesByProblem(all).values()].flat();
  const columns = buildInstanceColumns(record, series, [rankedMeasure(record).name]);
  // A solver that takes several problems has a series for each.
  const solvers = groupBy(columns.keys(), (at) => series[at].solver);
  const hasObjective = runObjective(record) !== null;
  let text = csvLines([[INSTANCE, ...freeNames([...solvers.keys()], [INSTANCE])]]);
  for (let instance = 0; instance < record.instances.length; instance++) {
    if (record.results.instanceProblem(instance) === undefined) continue;
    const isInvalid = record.isInvalid(instance);
    text += csvCell(record.instances[instance]);
    for (const indexes of solvers.values()) {
      let cell: InstanceCell = isInvalid ? "INVALID" : null;
      for (const index of indexes) cell ??= instanceCell(columns[index], instance);
      text += `,${csvCell(hasObjective && typeof cell === "number" ? computed(cell) : cell)}`;
    }
    text += "\n";
    if (text.length < CHARACTERS_AT_ONCE) continue;
    yield text;
    text = "";
  }
  yield text;
}

export function byInstanceCsv(run: Analysis): Iterable<string> | undefined {
  const hasRivals = [...seriesByProblem(run.series).values()].some(({ length }) => length > 1);
  return hasRivals && !run.tuning ? byInstanceLines(run) : undefined;
}
