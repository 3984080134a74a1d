// One view of a table with `pairs`: two of its solvers in one measure, as a scatter plot. The page makes it for the
// reader's choice, and `--figures` for the first two solvers.

import { range } from "../../core/lists.ts";
import { counted, formatThousands } from "../../core/words.ts";
import { type Cell, type Column, type Pairs, rowCount, type Table, table } from "./document.ts";
import { formatRatio } from "./format.ts";

const pairColumns = ({ columns }: Table, { solvers }: Pairs, pair: number[], measure: number): Column[] =>
  pair.map((solver) => columns[1 + measure * solvers.length + solver]);

const hasValue = ({ cells }: Column): boolean => cells.some((cell) => typeof cell === "number");

/** The indexes of the measures in which both solvers have a value. The first measure is always among them. */
export function sharedMeasures(whole: Table, pairs: Pairs, pair: number[]): number[] {
  return range(pairs.measures.length).filter(
    (measure) => measure === 0 || pairColumns(whole, pairs, pair, measure).every(hasValue),
  );
}

/** Above 1 where the first is ahead. Negative values compare by size, and there is no ratio across zero or with it. */
function ratioCell(first: Cell, second: Cell, isLowerAhead: boolean): Cell {
  if (first === null || second === null) return null;
  if (typeof first !== "number") return typeof second === "number" ? { value: 0, text: "only the second" } : null;
  if (typeof second !== "number") return { value: Number.MAX_VALUE, text: "only the first" };
  if (first === second) return 1;
  if (first * second <= 0) return null;
  const value = isLowerAhead === first > 0 ? second / first : first / second;
  const distance = Math.abs(value - 1);
  return { value, text: distance < 0.1 ? `${value.toFixed(distance < 0.001 ? 5 : 3)}×` : formatRatio(value) };
}

/** `counts` has a sentence for each of the two solvers. There is no chart where they have no values to draw. */
export function pairView(
  whole: Table,
  pairs: Pairs,
  pair: number[],
  measure: number,
): { chart?: Table; counts: string[] } {
  const { name, direction, lower } = pairs.measures[measure];
  const [first, second] = pairColumns(whole, pairs, pair, measure);
  const ahead = name === "time" ? "faster" : direction ? "better" : "higher";
  const counts = [pair, pair.toReversed()].map(([solver, rival]) => {
    const wins = direction === "min" ? lower[solver][rival] : lower[rival][solver];
    const alone = pairs.onlySolved[solver][rival];
    const more = alone > 0 ? `, and alone solves ${formatThousands(alone)} more` : "";
    return `${pairs.solvers[solver]} is ${ahead} on ${formatThousands(wins)} of ${counted(whole.total, "instance")}${more}.`;
  });
  if (!hasValue(first) && !hasValue(second)) return { counts };
  const rows = range(rowCount(whole));
  const valueless = rows.filter((row) => first.cells[row] === null || second.cells[row] === null).length;
  const chart = table(
    rows,
    [
      ["instance", "instance", (row) => whole.columns[0].cells[row]],
      [first.heading, first.type, (row) => first.cells[row], { role: "x", isSolver: true }],
      [second.heading, second.type, (row) => second.cells[row], { role: "y", isSolver: true }],
      ["ratio", "ratio", (row) => ratioCell(first.cells[row], second.cells[row], direction === "min")],
    ],
    {
      title: `${name} on each instance`,
      total: whole.total,
      source: whole.source,
      sample: whole.sample,
      plot: { shape: "scatter", direction, file: "scatter.svg" },
      browse: { sortedBy: "ratio" },
      notes: [
        `A point has the colour of the solver that is ${ahead}. A ratio above 1 means that the first is ${ahead}.`,
        valueless > 0 && `The chart leaves out ${counted(valueless, "instance")} on which one of them has no value.`,
        ...whole.notes,
      ],
    },
  );
  return { chart, counts };
}
