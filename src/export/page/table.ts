// The page's one table. A long one sorts, filters and shows its rows a few at a time, and keeps all that in the address.

import { range } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { counted, formatThousands } from "../../core/words.ts";
import { type Column, rowCount, type Table } from "../document/document.ts";
import { cellSpans, cellText, headingTexts, isNumeric } from "../document/format.ts";
import { bindToAddress, recall, remember } from "./address.ts";
import { badge, type Child, choice, detail, element, instanceLink, link, solverName, userName } from "./dom.ts";

const ROWS_AT_FIRST = 15;
/** Laying out thousands of rows takes a second, so a new order starts with no more than these. */
const ROWS_AFTER_SORTING = 60;
const LONGEST_HEADING = 32;

export function cellContent({ type, cells }: Pick<Column, "type" | "cells">, row: number): Child[] {
  return cellSpans(type, cells[row]).map((span) => {
    if (span.link !== undefined) return link(span.link, type === "name" ? userName(span.text) : span.text);
    if (span.tone || type === "status") return badge(span);
    if (type === "solver") return solverName(span.text);
    if (type === "instance") return instanceLink(span.text);
    if (type === "name") return userName(span.text);
    return type === "detail" ? detail(span.text) : span.text;
  });
}

/** In a wrapped row each cell shows its heading itself, which it takes from an attribute. */
function cellElement(tag: "td" | "th", { type }: Column, heading: string, ...content: Child[]): HTMLElement {
  const node = element(`${tag}.${isNumeric(type) ? "number" : `of-${type}`}`, ...content);
  node.dataset.heading = heading;
  return node;
}

/** Numbers come first, then text such as a verdict, and empty cells last, in either direction. */
function sortedRows({ type, cells }: Column, direction: number): number[] {
  const keys = cells.map((cell) => cellSpans(type, cell).map(({ value, text }) => value ?? text)[0]);
  const kind = (key: (typeof keys)[0]): number => ["number", "string", "undefined"].indexOf(typeof key);
  return range(cells.length).sort((first, second) => {
    const [a, b] = [keys[first], keys[second]];
    if (a === undefined || kind(a) !== kind(b)) return kind(a) - kind(b);
    return (
      direction * (typeof a === "string" ? naturalOrder(a, `${b}`) : Number(a > Number(b)) - Number(a < Number(b)))
    );
  });
}

/** A search box, and a select for each column that has choices. */
function filterControls({ columns }: Table, key: string): { fields: HTMLElement[]; accepts(row: number): boolean } {
  const box = Object.assign(element<HTMLInputElement>("input"), {
    type: "search",
    placeholder: "Filter the rows",
    ariaLabel: "Filter the rows",
  });
  bindToAddress(key, box);
  const selects = columns.flatMap((column) =>
    column.choices ? { column, ...choice(key, column.heading, [["", "any"], ...column.choices]) } : [],
  );
  const statuses = columns.find(({ type, choices }) => type === "status" && choices);
  const searched = columns.filter(({ type }) => !isNumeric(type));
  const texts: string[] = [];
  const searchText = (row: number): string => {
    const label = statuses?.choices?.find(([value]) => value === statuses.cells[row])?.[1].replace(/ \([\d,]+\)$/, "");
    texts[row] ??= [...searched.map(({ type, cells }) => cellText(type, cells[row])), label].join(" ").toLowerCase();
    return texts[row];
  };
  // A word that is a status matches only that status, since AC is no part of "each".
  const matches = (row: number, word: string): boolean => {
    const status = statuses?.choices?.find(([value]) => value.toLowerCase() === word);
    return status ? statuses?.cells[row] === status[0] : searchText(row).includes(word);
  };
  return {
    fields: [box, ...selects.map(({ field }) => field)],
    accepts: (row) =>
      selects.every(({ column, select }) => select.value === "" || select.value === column.cells[row]) &&
      box.value
        .toLowerCase()
        .split(/\s+/)
        .every((word) => word === "" || matches(row, word)),
  };
}

const PHONE = matchMedia("(max-width: 700px)");

/** On a phone, and wherever a table is wider than the page, each row wraps, so that all its figures are in view. */
function fitTable(frame: Element): void {
  frame.classList.toggle("wrapped", PHONE.matches);
  if (frame.scrollWidth > frame.clientWidth) frame.classList.add("wrapped");
}

addEventListener("resize", () => document.querySelectorAll(".scroll").forEach(fitTable));

/** `key` names the table in the address. */
export function tableElement(shown: Table, key: string): HTMLElement {
  const { columns, browse, total, source } = shown;
  const headings = headingTexts(columns, LONGEST_HEADING, String);
  const rowElement = (row: number): HTMLElement =>
    element("tr", ...columns.map((column, at) => cellElement("td", column, headings[at], ...cellContent(column, row))));
  let rows = range(rowCount(shown));
  const body = element("tbody");
  const frame = element("div.scroll");
  const framed = (tag: string, headers: HTMLElement[]): HTMLElement => {
    frame.append(element(tag, element("thead", element("tr", ...headers)), body));
    // The table is on the page, and has a width, once its caller has returned.
    queueMicrotask(() => fitTable(frame));
    return frame;
  };
  if (!browse && rows.length <= ROWS_AT_FIRST) {
    body.append(...rows.map(rowElement));
    const headers = columns.map((column, at) => cellElement("th", column, headings[at], headings[at]));
    return framed("table.plain", headers);
  }

  const filter = filterControls(shown, key);
  const leftOut =
    total > rows.length ? `; ${source} also has the ${formatThousands(total - rows.length)} left out here` : "";
  const count = Object.assign(element("span.muted"), { role: "status" });
  const more = element("button.more", "Show more");
  let limit = Math.max(Number(recall(`${key}.rows`)) || 0, ROWS_AT_FIRST);
  const render = (): void => {
    const matching = rows.filter(filter.accepts);
    body.replaceChildren(...matching.slice(0, limit).map(rowElement));
    count.textContent = `${formatThousands(body.children.length)} of ${counted(matching.length, "row")}${leftOut}`;
    more.hidden = matching.length <= limit;
    fitTable(frame);
  };
  const showUpTo = (most: number): void => {
    limit = most;
    remember(`${key}.rows`, most > ROWS_AT_FIRST ? `${most}` : undefined);
    render();
  };
  const headers = columns.map((column, at) => cellElement("th", column, headings[at], element("button", headings[at])));
  const sortBy = (at: number, isAscending: boolean): void => {
    for (const header of headers) header.ariaSort = null;
    headers[at].ariaSort = isAscending ? "ascending" : "descending";
    rows = sortedRows(columns[at], isAscending ? 1 : -1);
  };
  for (const [at, header] of headers.entries()) {
    header.onclick = () => {
      const isAscending = header.ariaSort !== "ascending";
      sortBy(at, isAscending);
      remember(`${key}.sort`, `${isAscending ? "" : "-"}${at + 1}`);
      showUpTo(Math.min(limit, ROWS_AFTER_SORTING));
    };
  }
  more.onclick = () => {
    const firstNew = limit;
    showUpTo(4 * limit);
    // The button may be gone now, and the keyboard would then start again at the top of the page.
    Object.assign(body.children[firstNew] as HTMLElement, { tabIndex: -1 }).focus({ preventScroll: true });
  };
  const controls = element("div.controls", ...filter.fields, count);
  controls.oninput = () => showUpTo(ROWS_AT_FIRST);
  // The address counts columns from 1, and has a minus sign for a descending order.
  const order = Number(recall(`${key}.sort`) ?? 1 + columns.findIndex(({ heading }) => heading === browse?.sortedBy));
  if (columns[Math.abs(order) - 1]) sortBy(Math.abs(order) - 1, order > 0);
  render();
  return element("div", controls, framed("table", headers), more);
}
