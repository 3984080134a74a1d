// Where one solver beats another: the reader chooses the two, and the measure.

import type { InstanceCell } from "../../../analysis/by-instance.ts";
import { TIME } from "../../../core/column-names.ts";
import { counted, grouped } from "../../../core/words.ts";
import { formatRatio } from "../../words/figures.ts";
import type { Duel, Measure } from "./data.ts";
import { type Child, card, choice, element, instanceLink, note, responsive, type Whereabouts } from "./dom.ts";
import { duelChart, isNumber, textOf } from "./duel-chart.ts";
import { distinctLabels } from "./labels.ts";
import { type Looks, solverName } from "./palette.ts";
import { verdictBadge } from "./results-table.ts";
import { type Column, type Filter, sortableTable, textFilter } from "./sortable.ts";

interface Row {
  instance: string;
  cells: [InstanceCell, InstanceCell];
  /** Above 1, the first solver is ahead. It is infinite, or 0, where only one of them solved the instance. */
  ratio: number | null;
}

/** Without a direction, "ahead" is higher. Negative values compare by size, and there is no ratio across zero or with it. */
function ratioOf([first, second]: Row["cells"], isLowerAhead: boolean): number | null {
  if (first === null || second === null || (!isNumber(first) && !isNumber(second))) return null;
  if (!isNumber(first) || !isNumber(second)) return isNumber(first) ? Number.POSITIVE_INFINITY : 0;
  if (first === second) return 1;
  if (first * second <= 0) return null;
  return isLowerAhead === first > 0 ? second / first : first / second;
}

function formatGap(ratio: number | null): string {
  if (ratio === 0 || ratio === Number.POSITIVE_INFINITY) return ratio === 0 ? "only the second" : "only the first";
  return ratio !== null && ratio !== 1 && Math.abs(ratio - 1) < 0.1
    ? `${ratio.toFixed(Math.abs(ratio - 1) < 0.001 ? 5 : 3)}×`
    : formatRatio(ratio);
}

const leadWord = ({ name, direction }: Measure): string => (name === TIME ? "faster" : direction ? "better" : "higher");

function summaryOf({ solvers, onlySolved, total }: Duel, measure: Measure, pair: number[], looks: Looks): Child[] {
  const { direction, lower } = measure;
  return [pair, pair.toReversed()].map(([own, other]) => {
    const ahead = direction === "min" ? lower[own][other] : lower[other][own];
    const only = onlySolved[own][other] > 0 ? `, and alone solves ${grouped(onlySolved[own][other])} more` : "";
    const claim = ` is ${leadWord(measure)} on ${grouped(ahead)} of ${counted(total, "instance")}${only}.`;
    return element("p", solverName(solvers[own], looks), claim);
  });
}

function view(
  duel: Duel,
  measure: Measure,
  pair: number[],
  looks: Looks,
  whereabouts: Whereabouts,
  filter: Filter<Row>,
): Child[] {
  if (pair[0] === pair[1]) return [element("p", "Choose two different solvers.")];
  const solvers = pair.map((solver) => duel.solvers[solver]);
  const isLowerAhead = measure.direction === "min";
  const text = textOf(measure);
  const rows = duel.instances.map((instance, at): Row => {
    const cells: Row["cells"] = [measure.cells[pair[0]][at], measure.cells[pair[1]][at]];
    return { instance, cells, ratio: ratioOf(cells, isLowerAhead) };
  });
  const labels = distinctLabels(solvers, 32);
  const sideColumn = (side: number): Column<Row> => [
    `>${labels[side]}`,
    ({ cells }) => cells[side],
    ({ cells: { [side]: cell } }) =>
      isNumber(cell) ? text(cell) : (cell ?? undefined) && verdictBadge(cell as Exclude<InstanceCell, number | null>),
  ];
  const columns: Column<Row>[] = [
    ["instance", ({ instance }) => instance, ({ instance }) => instanceLink(instance, whereabouts)],
    sideColumn(0),
    sideColumn(1),
    [">ratio", ({ ratio }) => ratio, ({ ratio }) => formatGap(ratio)],
  ];
  const valueless = rows.filter(({ cells }) => cells.includes(null)).length;
  const { title, draw } = duelChart(duel, measure, pair);
  return [
    ...summaryOf(duel, measure, pair, looks),
    note(`A point has the colour of the solver that is ${leadWord(measure)}. A ratio above 1 means that the first is.`),
    valueless > 0 && note(`The chart leaves out ${counted(valueless, "instance")} on which one of them has no value.`),
    note(duel.note),
    responsive(`${title}; the table has the figures`, (width) => draw(looks, width)),
    sortableTable(rows, columns, filter, ">ratio"),
  ];
}

export function duelCard(duel: Duel, looks: Looks, whereabouts: Whereabouts, key: string): HTMLElement {
  const labels = distinctLabels(duel.solvers, 60).map((label, at) => [`${at}`, label]);
  const measures = duel.measures.map(({ name: own }, at) => [`${at}`, own === TIME ? "time" : own]);
  const choices = [choice(key, "first", labels), choice(key, "second", labels, 1), choice(key, "measure", measures)];
  const leftOut = duel.total - duel.instances.length;
  const filter: Filter<Row> = {
    ...textFilter("Filter by name", ({ instance }: Row) => instance, key),
    remark: () => (leftOut > 0 ? `; results.csv also has the ${counted(leftOut, "instance")} left out here` : ""),
  };
  const body = element("div");
  const render = (): void => {
    const [first, second, measure] = choices.map(({ select }) => Number(select.value));
    body.replaceChildren(
      element("div", ...view(duel, duel.measures[measure], [first, second], looks, whereabouts, filter)),
    );
  };
  render();
  const controls = Object.assign(element("div.controls", ...choices.map(({ field }) => field)), { onchange: render });
  return card("", controls, body);
}
