// A table that sorts, filters and shows its rows a few at a time.
import { naturalOrder } from "../../../core/natural-order.ts";
import { counted, grouped } from "../../../core/words.ts";
import { outOf } from "../../words/tables.ts";
import { type Child, cell, element, folded } from "./dom.ts";

const ROWS_AT_A_TIME = 15;

type Value = string | number | null | undefined;

/** It sorts by what it reads. One without a value in any row is left out. */
export type Column<Row> = [heading: string, read: (row: Row) => Value, show?: (row: Row) => Child];

export interface Filter<Row> {
  /** Their fields. Any input to one filters again. */
  controls: HTMLElement[];
  accepts(row: Row): boolean;
  /** Follows the count of rows. */
  remark?(matching: number): string;
}

/** Empty cells come last, either way round. */
function ordering<Row>(read: Column<Row>[1], direction: number): (a: Row, b: Row) => number {
  return (one, other) => {
    const [a, b] = [read(one) ?? null, read(other) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
      direction *
      (typeof a === "number" && typeof b === "number" ? Number(a > b) - Number(a < b) : naturalOrder(`${a}`, `${b}`))
    );
  };
}

export function searchBox(placeholder: string): { box: HTMLInputElement; words(): string[] } {
  const box = Object.assign(element<HTMLInputElement>("input"), {
    type: "search",
    placeholder,
    ariaLabel: placeholder,
  });
  return { box, words: () => box.value.toLowerCase().split(/\s+/) };
}

export function textFilter<Row>(placeholder: string, textOf: (row: Row) => string): Filter<Row> {
  const { box, words } = searchBox(placeholder);
  return { controls: [box], accepts: (row) => words().every((word) => textOf(row).toLowerCase().includes(word)) };
}

/** `sortedBy` is the heading of the column that sorts it at first. */
export function sortableTable<Row>(
  allRows: Row[],
  allColumns: Column<Row>[],
  filter: Filter<Row>,
  sortedBy?: string,
): HTMLElement {
  const columns = allColumns.filter(([, read]) => allRows.some((row) => (read(row) ?? "") !== ""));
  let rows = allRows;
  let limit = ROWS_AT_A_TIME;
  const count = Object.assign(element("span.muted"), { role: "status" });
  const body = element("tbody");
  const more = element("button.more", "Show more");
  const cellsOf = (row: Row): HTMLElement[] =>
    columns.map(([heading, read, show]) => cell("td", heading, show ? show(row) : `${read(row) ?? ""}`));
  const render = (): void => {
    const matching = rows.filter(filter.accepts);
    body.replaceChildren(...matching.slice(0, limit).map((row) => element("tr", ...cellsOf(row))));
    count.textContent = `${grouped(body.children.length)} of ${counted(matching.length, "row")}${filter.remark?.(matching.length) ?? ""}`;
    more.hidden = matching.length <= limit;
  };
  const headings = columns.map(([heading, read]) => {
    const header = cell("th", heading, element("button", heading.replace(/^>/, "")));
    header.onclick = () => {
      const ascending = header.ariaSort !== "ascending";
      for (const other of headings) other.ariaSort = null;
      header.ariaSort = ascending ? "ascending" : "descending";
      rows = allRows.toSorted(ordering(read, ascending ? 1 : -1));
      render();
    };
    return header;
  });
  more.onclick = () => {
    const firstNew = limit;
    limit *= 4;
    render();
    // The button may be gone, and the keyboard would else start again at the top.
    Object.assign(body.children[firstNew] as HTMLElement, { tabIndex: -1 }).focus({ preventScroll: true });
  };
  const controls = Object.assign(element("div.controls", ...filter.controls, count), { oninput: render });
  render();
  headings[columns.findIndex(([heading]) => heading === sortedBy)]?.click();
  const whole = element("table", element("thead", element("tr", ...headings)), body);
  return element("div", controls, element("div.scroll", whole), more);
}

export function numberColumn<Row>(
  heading: string,
  read: (row: Row) => number | null | undefined,
  format: (value?: number | null) => string,
): Column<Row> {
  return [`>${heading}`, read, (row) => format(read(row))];
}

export const SOLVED: Column<{ solved: number; tasks: number }> = [
  ">solved",
  ({ solved, tasks }) => solved / tasks,
  ({ solved, tasks }) => outOf(solved, tasks),
];

/** A chart's points, for those who cannot point at them. The first column is the solver's. */
export function chartFigures<Row>(points: Row[], columns: Column<Row>[], sortedBy?: string): HTMLElement {
  const filter = textFilter("Filter by solver", (point: Row) => `${columns[0][1](point)}`);
  return folded("The figures", () => sortableTable(points, columns, filter, sortedBy));
}
