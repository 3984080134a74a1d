// Elements are built from nodes and never from markup, so users' text stays text.

import { type PlotOptions, plot } from "@observablehq/plot";
import type { Column } from "../../words/tables.ts";
import { remembered } from "./address.ts";

export type Child = Node | string | false | undefined;

/** `tag` may carry classes, as in "div.card". */
export function element<Tag extends HTMLElement = HTMLElement>(tag: string, ...children: Child[]): Tag {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length > 0) node.className = classes.join(" ");
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node as Tag;
}

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return Object.assign(element("section", element("h2", title), ...children), { id });
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return element("div.card", title && element("h3", title), ...children);
}

export function badge(text: string | null, kind = text): Child {
  return text ? element(`span.badge.${kind?.toLowerCase()}`, text) : "";
}

export function note(text: string | false | undefined): Child {
  return text && element("p.muted", text);
}

/** A user's name or path, which may break anywhere, and best after a slash or a comma. */
export function name(text: string): HTMLElement {
  const node = element("span.name", ...text.split(/(?<=[/,[])/).flatMap((step) => [step, element("wbr")]));
  // A table would else squeeze it to one letter's width.
  node.style.setProperty("--least", `${Math.min(text.length, 14)}ch`);
  return node;
}

/** Where the instances are. See `PageData`. */
export interface Whereabouts {
  root: string;
  home: string;
}

export const linkTo = (path: string, content: Child): HTMLElement =>
  Object.assign(element("a", content), { href: path.split("/").map(encodeURIComponent).join("/"), title: path });

export function instanceLink(path: string, { root, home }: Whereabouts): HTMLElement {
  const link = linkTo(
    path.startsWith("/") ? path : `${home}/${path}`,
    name(path.startsWith(root) ? path.slice(root.length) : path),
  );
  return Object.assign(link, { title: path, className: "instance" });
}

const LONGEST_UNFOLDED = 300;

/** A long one shows its first lines, and the rest on request. */
export function detail(text: string): HTMLElement {
  const whole = element("div.detail", text);
  if (text.length <= LONGEST_UNFOLDED) return whole;
  const toggle = element("button.unfold", "Show all");
  whole.classList.add("folded");
  toggle.onclick = () => {
    toggle.textContent = whole.classList.toggle("folded") ? "Show all" : "Show less";
  };
  return element("div", whole, toggle);
}

/** On a phone, each cell shows its heading itself. */
export function cell(tag: "td" | "th", heading: string, content: Child): HTMLElement {
  const node = element(heading.startsWith(">") ? `${tag}.number` : tag, content);
  node.dataset.heading = heading.replace(/^>/, "");
  return node;
}

export function table<Row>(rows: Row[], all: Column<Row, Child>[]): HTMLElement {
  const columns = all.filter(([, cellOf]) => rows.some(cellOf));
  const head = element("tr", ...columns.map(([heading]) => cell("th", heading, heading.replace(/^>/, ""))));
  const body = rows.map((row) =>
    element("tr", ...columns.map(([heading, cellOf]) => cell("td", heading, cellOf(row)))),
  );
  return element("div.scroll", element("table.plain", element("thead", head), element("tbody", ...body)));
}

/** The address holds it under the key and the label. */
export function choice(
  key: string,
  label: string,
  options: string[][],
  first = 0,
): { field: HTMLElement; select: HTMLSelectElement } {
  const select = element<HTMLSelectElement>("select", ...options.map(([value, text]) => new Option(text, value)));
  select.name = label;
  select.selectedIndex = first;
  remembered(`${key}.${label}`, select);
  return { field: element("label", element("span.muted", label), select), select };
}

/** Its content is made when it is first opened. */
export function folded(summary: string, content: () => Node): HTMLElement {
  const details = element("details", element("summary", summary));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/** Draws again whenever its width changes. `label` is for those who cannot see it. */
export function responsive(label: string, draw: (width: number) => PlotOptions): HTMLElement {
  const frame = Object.assign(element("div.chart"), { role: "img", ariaLabel: label });
  let drawnAt = 0;
  new ResizeObserver(() => {
    if (frame.clientWidth === drawnAt || frame.clientWidth === 0) return;
    drawnAt = frame.clientWidth;
    requestAnimationFrame(() => frame.replaceChildren(plot(draw(drawnAt))));
  }).observe(frame);
  return frame;
}
