// A table that sorts, filters and shows its rows a few at a time.

import { naturalOrder } from "../../../core/natural-order.ts";
import { counted, grouped } from "../../../core/words.ts";
import { outOf } from "../../words/tables.ts";
import { recalled, remember, remembered } from "./address.ts";
import { type Child, cell, element, folded } from "./dom.ts";

const ROWS_AT_A_TIME = 15;

type Value = string | number | null | undefined;

/** It sorts by what it reads. One without a value in any row is left out. */
export type Column<Row> = [heading: string, read: (row: Row) => Value, show?: (row: Row) => Child];

export interface Filter<Row> {
  /** Under this, the address holds the table's text, order and length. */
  key?: string;
  /** Their fields. Any input to one filters again. */
  controls: HTMLElement[];
  accepts(row: Row): boolean;
  /** Follows the count of rows. */
  remark?(matching: number): string;
}

const kindOf = (value: Value): number => (typeof value === "number" ? 0 : typeof value === "string" ? 1 : 2);

/** Numbers come first, then text such as a verdict, and empty cells last, either way round. */
function ordering<Row>(read: Column<Row>[1], direction: number): (a: Row, b: Row) => number {
  return (one, other) => {
    const [a, b] = [read(one) ?? null, read(other) ?? null];
    if (a === null || kindOf(a) !== kindOf(b)) return kindOf(a) - kindOf(b);
    return (
      direction *
      (typeof a === "number" && typeof b === "number" ? Number(a > b) - Number(a < b) : naturalOrder(`${a}`, `${b}`))
    );
  };
}

export function searchBox(placeholder: string, key?: string): { box: HTMLInputElement; words(): string[] } {
  const box = Object.assign(element<HTMLInputElement>("input"), {
    type: "search",
    placeholder,
    ariaLabel: placeholder,
  });
  return { box: remembered(key, box), words: () => box.value.toLowerCase().split(/\s+/) };
}

export function textFilter<Row>(placeholder: string, textOf: (row: Row) => string, key?: string): Filter<Row> {
  const { box, words } = searchBox(placeholder, key);
  return { key, controls: [box], accepts: (row) => words().every((word) => textOf(row).toLowerCase().includes(word)) };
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
  const [sortKey, limitKey] = ["sort", "rows"].map((part) => filter.key && `${filter.key}.${part}`);
  let limit = Math.max(Number(recalled(limitKey)) || 0, ROWS_AT_A_TIME);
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
  const headings = columns.map(([heading]) => cell("th", heading, element("button", heading.replace(/^>/, ""))));
  const sortBy = (at: number, ascending: boolean): void => {
    for (const other of headings) other.ariaSort = null;
    headings[at].ariaSort = ascending ? "ascending" : "descending";
    rows = allRows.toSorted(ordering(columns[at][1], ascending ? 1 : -1));
  };
  for (const [at, header] of headings.entries()) {
    header.onclick = () => {
      const ascending = header.ariaSort !== "ascending";
      sortBy(at, ascending);
      remember(sortKey, `${ascending ? "" : "-"}${at + 1}`);
      render();
    };
  }
  const showUpTo = (count: number): void => {
    limit = count;
    remember(limitKey, count > ROWS_AT_A_TIME ? `${count}` : undefined);
    render();
  };
  more.onclick = () => {
    const firstNew = limit;
    showUpTo(4 * limit);
    // The button may be gone, and the keyboard would else start again at the top.
    Object.assign(body.children[firstNew] as HTMLElement, { tabIndex: -1 }).focus({ preventScroll: true });
  };
  // Laying out a thousand rows for each key would make typing slow.
  const oninput = (): void => showUpTo(ROWS_AT_A_TIME);
  const controls = Object.assign(element("div.controls", ...filter.controls, count), { oninput });
  const order = Number(recalled(sortKey) ?? 1 + columns.findIndex(([heading]) => heading === sortedBy));
  if (columns[Math.abs(order) - 1]) sortBy(Math.abs(order) - 1, order > 0);
  render();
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
