// The small parts that the page's tables, charts and cards share. They are built from nodes and never from markup, so
// users' text stays text.

import type { Document, Span } from "../document/document.ts";
import { bindToAddress } from "./address.ts";
import { GLYPHS, screenLook } from "./palette.ts";

/** The document that this page shows. */
export const report: Document = JSON.parse(document.getElementById("data")?.textContent ?? "");

export type Child = Node | string | false | undefined;

/** `tag` may carry classes, as in "div.card". */
export function element<Tag extends HTMLElement = HTMLElement>(tag: string, ...children: Child[]): Tag {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length > 0) node.className = classes.join(" ");
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node as Tag;
}

export const note = (text: string | false | undefined): Child => text && element("p.muted", text);

export const badge = ({ text, tone }: Span): HTMLElement => element(`span.badge.${tone ?? "plain"}`, text);

/** A user's name or path, which may break anywhere, and best after a slash or a comma. */
export function userName(text: string): HTMLElement {
  const node = element("span.name", ...text.split(/(?<=[/,[])/).flatMap((step) => [step, element("wbr")]));
  // A table would otherwise squeeze the name to one letter's width.
  node.style.setProperty("--least", `${Math.min(text.length, 14)}ch`);
  return node;
}

export const solverLook = (solver: string): ReturnType<typeof screenLook> =>
  screenLook(Math.max(report.solvers?.indexOf(solver) ?? 0, 0));

/** A solver's name after its colour, which is the same all over the page. */
export function solverName(solver: string): HTMLElement {
  const swatch = element("span.swatch");
  const { paint, shape } = solverLook(solver);
  swatch.style.color = paint;
  swatch.dataset.glyph = GLYPHS[shape];
  return element("span.solver", report.solvers?.includes(solver) && swatch, userName(solver));
}

export const link = (path: string, content: Child): HTMLElement =>
  Object.assign(element("a", content), { href: path.split("/").map(encodeURIComponent).join("/"), title: path });

export function instanceLink(path: string): HTMLElement {
  const { home = ".", root = "" } = report.instances ?? {};
  const shown = userName(path.startsWith(root) ? path.slice(root.length) : path);
  return Object.assign(link(path.startsWith("/") ? path : `${home}/${path}`, shown), {
    title: path,
    className: "instance",
  });
}

const LONGEST_UNFOLDED = 300;

/** A long text shows its first lines, and the rest on request. */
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

/** The button also selects the command, for a browser that keeps the page from the clipboard. */
export function command(text: string): HTMLElement {
  const line = element("pre", text);
  const button = Object.assign(element("button", "Copy"), { ariaLive: "polite" });
  button.onclick = async () => {
    getSelection()?.selectAllChildren(line);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  };
  button.onblur = () => {
    button.textContent = "Copy";
  };
  return element("div.command", line, button);
}

/** A select with its label. `options` are pairs of a value and its text. The address holds the choice under `key.label`. */
export function choice(
  key: string,
  label: string,
  options: string[][],
  selected = 0,
): { field: HTMLElement; select: HTMLSelectElement } {
  const select = element<HTMLSelectElement>("select", ...options.map(([value, text]) => new Option(text, value)));
  select.name = label;
  select.selectedIndex = selected;
  bindToAddress(`${key}.${label}`, select);
  return { field: element("label", element("span.muted", label), select), select };
}
