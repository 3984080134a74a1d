// The page's script. It lays out the document's sections below the heading, which is in the HTML already.

import type { Picture } from "../../core/verdict.ts";
import { type Block, type Item, omissionNote, type Section, type Table, tableNotes } from "../document/document.ts";
import { statusTone } from "../document/format.ts";
import { chartContent, pairsContent } from "./chart.ts";
import { badge, type Child, command, detail, element, instanceLink, note, report } from "./dom.ts";
import { cellContent, tableElement } from "./table.ts";

function pictureElement({ caption, rows, marks }: Picture): HTMLElement {
  const marked = new Set(marks.map(String));
  const squares = rows.flatMap((cells, row) =>
    [...cells].map((symbol, column) =>
      element(marked.has(`${row},${column}`) ? "span.marked" : "span", symbol === "." ? "·" : symbol),
    ),
  );
  const grid = element("div.grid", ...squares);
  grid.style.gridTemplateColumns = `repeat(${rows.length}, minmax(0, 22px))`;
  return element("figure", grid, element("figcaption.muted", `the ${caption}`));
}

function itemCard(item: Item): HTMLElement {
  const { status, instance, title, by, text, picture, links } = item;
  const name = element("strong", instance === undefined ? title : instanceLink(instance));
  return element(
    "article.card",
    element("p", status && badge({ text: status, tone: statusTone(status) }), status && " ", name),
    note(by),
    text && detail(text),
    picture && pictureElement(picture),
    links && element("p.links", ...cellContent({ type: "text", cells: [links] }, 0)),
    note(item.note),
    item.command && command(item.command),
  );
}

function tableCard(shown: Table, key: string): HTMLElement {
  const title = shown.title && element("h3", shown.title);
  if (shown.pairs) return element("div.card", ...pairsContent(shown, shown.pairs, key));
  if (shown.plot) return element("div.card.half", title, ...chartContent(shown, key));
  return element("div.card", title, tableElement(shown, key), note(tableNotes(shown).join(" ")));
}

function blockElement(block: Block, key: string): Child {
  if (block.kind === "text") return element("p", block.text);
  if (block.kind === "table") return tableCard(block, key);
  const cards = element("div.cards", ...block.items.map(itemCard));
  return element("div", block.title && element("h3", block.title), cards, note(omissionNote(block)));
}

function sectionElement({ id, title, blocks }: Section): HTMLElement {
  const content = blocks.map((block, index) => blockElement(block, index === 0 ? id : `${id}.${index}`));
  return Object.assign(element("section", element("h2", title), element("div.blocks", ...content)), { id });
}

const { sections, warnings, instances, next } = report;
const links = sections.map(({ id, title }) => Object.assign(element("a", title), { href: `#${id}` }));
const content = [
  Object.assign(element("nav", ...links), { ariaLabel: "Sections" }),
  note(instances?.root && `The instances are in ${instances.root}`),
  ...warnings.map((warning) => element("p.warning", element("strong", "Warning: "), warning)),
  next && Object.assign(itemCard(next), { id: "next" }),
  ...sections.map(sectionElement),
];
document.querySelector("main")?.append(...content.filter((part) => part instanceof Node));
