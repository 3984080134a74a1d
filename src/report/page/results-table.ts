import { naturalOrder } from "../../core/natural-order.ts";
import { counted, grouped } from "../../core/words.ts";
import { formatTime } from "../sentences.ts";
import type { PageRow } from "./data.ts";
import { badge, cell, element } from "./dom.ts";

const ROWS_AT_A_TIME = 25;

const COLUMNS: [key: keyof PageRow, heading: string, show: (row: PageRow) => Node | string][] = [
  ["instance", "instance", (row) => row.instance],
  ["problem", "problem", (row) => row.problem],
  ["solver", "solver", (row) => row.solver],
  ["verdict", "verdict", (row) => badge(row.verdict)],
  ["n", ">n", (row) => String(row.n ?? "")],
  ["solveMs", ">time", (row) => formatTime(row.solveMs)],
  ["detail", "detail", (row) => row.detail && element("div.detail", row.detail)],
];

/** Empty cells come last, either way round. */
function ordering(key: keyof PageRow, direction: number): (a: PageRow, b: PageRow) => number {
  return ({ [key]: a }, { [key]: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "number" ? a - Number(b) : naturalOrder(String(a), String(b)));
  };
}

export function resultsTable(allRows: PageRow[]): HTMLElement {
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
      ...shown.map((row) => element("tr", ...COLUMNS.map(([, heading, show]) => cell("td", heading, show(row))))),
    );
    count.textContent = `${grouped(shown.length)} of ${counted(matching.length, "row")}`;
    more.hidden = shown.length === matching.length;
  };

  const headings = COLUMNS.map(([key, heading]) => {
    const header = cell("th", heading, element("button", heading.replace(/^>/, "")));
    header.onclick = () => {
      const ascending = header.ariaSort !== "ascending";
      for (const other of headings) other.ariaSort = null;
      header.ariaSort = ascending ? "ascending" : "descending";
      rows = allRows.toSorted(ordering(key, ascending ? 1 : -1));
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
