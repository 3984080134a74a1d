// The sections of a search.

import { grouped } from "../../../core/words.ts";
import { formatShare } from "../../words/figures.ts";
import type { Column, List, Table } from "../../words/tables.ts";
import { cardOf, type Figure } from "./charts.ts";
import type { SearchData } from "./data.ts";
import { badge, type Child, card, element, name, note, responsive, section, table } from "./dom.ts";
import { looksOf } from "./palette.ts";
import { courseChart, estimateOf, parameterCharts } from "./search-charts.ts";
import { numberColumn, SOLVED, sortableTable, textFilter } from "./sortable.ts";

function tableCard({ caption = "", headings, rows, notes = [] }: Table): Child {
  const columns = headings.map((heading, at): Column<string[], Child> => [heading, (row) => row[at] && name(row[at])]);
  return rows.length > 0 && card(caption.replace(/:$/, ""), table(rows, columns), ...notes.map(note));
}

const listCard = ({ heading, items, command }: List): Child =>
  (items.length > 0 || command) &&
  card(
    heading.replace(/:$/, ""),
    ...items.map((item) => element("p.detail", item)),
    command && element("pre.command", command),
  );

function courseSection(search: SearchData, figure: Figure, better: string): HTMLElement | false {
  const title = "The best setting against the budget";
  const remark = `${better} Each value is what the whole search estimates for the setting that led then, on a typical training instance. Only the final test says what was gained.`;
  const chart = responsive(title, (width) => courseChart(search, figure, width));
  return search.course.length > 0 && section("course", "The search", card(title, note(remark), chart));
}

function mattersCard({ parameters, parametersNote }: SearchData): HTMLElement {
  const largest = Math.max(...parameters.map(({ effect }) => effect ?? 0));
  const barOf = ({ effect }: SearchData["parameters"][0]): Child => {
    const bar = element("span.bar");
    bar.style.setProperty("--share", `${(effect ?? 0) / largest}`);
    return effect !== null && largest > 0 && bar;
  };
  const effects = table(parameters, [
    ["parameter", (row) => name(row.name)],
    ["matters", ({ matters }) => (matters ? badge("matters", "best") : badge("no effect shown", "tie"))],
    [">effect", ({ effect }) => formatShare(effect)],
    ["size", barOf],
  ]);
  const remark =
    "A parameter matters where the results show that moving it alone, from the best setting, changes the objective. A larger budget shows smaller effects.";
  return card("Which parameters matter", note(remark), effects, note(parametersNote));
}

function parametersSection(search: SearchData, better: string): HTMLElement | false {
  const cards = parameterCharts(search).map((chart) => cardOf(chart, looksOf([])));
  const remark = `${better} Each chart moves one parameter, and keeps the others as in the best setting, which has a ring. The band is the 95% range of the difference from the best value.`;
  return (
    cards.length > 0 &&
    section("parameters", "Parameters", mattersCard(search), note(remark), element("div.columns", ...cards))
  );
}

function trialsSection({ trials, trialsNote }: SearchData, figure: Figure): HTMLElement | false {
  const filter = textFilter(
    "Filter by value or status",
    ({ setting, status }: SearchData["trials"][0]) => `${setting} ${status}`,
    "trials",
  );
  const rows = sortableTable(
    trials,
    [
      ["setting", ({ setting }) => setting, ({ setting }) => element("div.detail", setting)],
      ["status", ({ status }) => status],
      [">tasks", ({ tasks }) => tasks, ({ tasks }) => grouped(tasks)],
      SOLVED,
      numberColumn(figure.label, ({ estimate }) => estimate, figure.text),
    ],
    filter,
  );
  return trials.length > 0 && section("trials", "Settings tried", note(trialsNote), card("", rows));
}

export function searchSections(search: SearchData): (HTMLElement | false)[] {
  const { objective, tables, lists } = search;
  const figure = estimateOf(search);
  const better = `${objective?.direction === "max" ? "Higher" : "Lower"} is better.`;
  const cards = [...tables.toReversed().map(tableCard), ...lists.toReversed().map(listCard)];
  return [
    cards.some(Boolean) && section("result", "The result", ...cards),
    courseSection(search, figure, better),
    parametersSection(search, better),
    trialsSection(search, figure),
  ];
}
