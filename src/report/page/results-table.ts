import { naturalOrder } from "../../core/natural-order.ts";
import { counted, grouped } from "../../core/words.ts";
import { formatTime, formatValue } from "../sentences.ts";
import type { PageRow } from "./data.ts";
import { badge, cell, element } from "./dom.ts";

const ROWS_AT_A_TIME = 25;

type Value = string | number | null;

type Column = [heading: string, read: (row: PageRow) => Value, show?: (row: PageRow) => Node | string];

function columnsFor(rows: PageRow[], metrics: string[]): Column[] {
  const ifAny = (column: Column): Column[] => (rows.some((row) => column[1](row) !== null) ? [column] : []);
  const metricOf = ({ metrics: own = {} }: PageRow, name: string): number | null =>
    Object.hasOwn(own, name) ? own[name] : null;
  return [
    ["instance", (row) => row.instance],
    ["problem", (row) => row.problem],
    ["solver", (row) => row.solver],
    ...ifAny([">seed", (row) => row.seed ?? null]),
    ["verdict", (row) => row.verdict, (row) => badge(row.verdict)],
    [">n", (row) => row.n],
    [">time", (row) => row.solveMs, (row) => formatTime(row.solveMs)],
    ...ifAny(["result", (row) => row.result ?? null]),
    ...metrics.map(
      (name): Column => [`>${name}`, (row) => metricOf(row, name), (row) => formatValue(metricOf(row, name))],
    ),
    ["detail", (row) => row.detail, (row) => row.detail && element("div.detail", row.detail)],
  ];
}

/** Empty cells come last, either way round. */
function ordering(read: Column[1], direction: number): (a: PageRow, b: PageRow) => number {
  return (one, other) => {
    const [a, b] = [read(one), read(other)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "number" ? a - Number(b) : naturalOrder(String(a), String(b)));
  };
}

export function resultsTable(allRows: PageRow[], metrics: string[]): HTMLElement {
  const columns = columnsFor(allRows, metrics);
  let rows = allRows;
  let limit = ROWS_AT_A_TIME;
  const placeholder = "Filter by name, solver, verdict or reason";
  const filter = Object.assign(element<HTMLInputElement>("input"), {
    type: "search",
    placeholder,
    ariaLabel: placeholder,
  });
  const count = element("span.muted");
  const body = element("tbody");
  const more = element("button.more", "Show more");

  const render = (): void => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => {
      const text = `${row.instance} ${row.problem} ${row.solver} ${row.verdict} ${row.detail}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const shown = matching.slice(0, limit);
    body.replaceChildren(
      ...shown.map((row) =>
        element(
          "tr",
          ...columns.map(([heading, read, show]) => cell("td", heading, show?.(row) ?? `${read(row) ?? ""}`)),
        ),
      ),
    );
    count.textContent = `${grouped(shown.length)} of ${counted(matching.length, "row")}`;
    more.hidden = shown.length === matching.length;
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
  filter.oninput = render;
  more.onclick = () => {
    limit *= 4;
    render();
  };
  render();
  const table = element("table", element("thead", element("tr", ...headings)), body);
  return element("div", element("div.controls", filter, count), element("div.scroll", table), more);
}
