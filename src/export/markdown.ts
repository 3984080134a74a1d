// A summary in GitHub's Markdown, short enough for a comment on a pull request.

import { grouped, printable, said, shortened } from "../core/words.ts";
import type { Summary } from "./summary.ts";
import type { List, Table } from "./words/tables.ts";

/** A comment holds 65,536 characters. */
const MOST_BYTES = 60_000;
const [MOST_ROWS, MOST_ITEMS, LONGEST_LINE, LONGEST_COMMAND] = [64, 12, 500, 8000];

/** No escape keeps a forge from making a link, a mention or an emoji of these. Only a code span does. */
const LINKABLE = /[\w.+/-]*(?:@|#(?=\d)|:\/\/|www\.|\bGH-(?=\d)|:(?=[\w+-]+:)(?!\d))(?:[\w.+/:@#~^-]*[\w/~^])?/;
const MARKUP = /[\\`*[\]<>&|~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/u;
const SPECIAL = new RegExp(`(${LINKABLE.source})|${MARKUP.source}`, "giu");
const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "`": "&#96;" };

/** Two spans that touch become one. */
function inline(given: string): string {
  const text = printable(shortened(given, LONGEST_LINE)).trim();
  return text
    .replace(SPECIAL, (found, linkable) => (linkable ? `\`${found}\`` : (ENTITIES[found] ?? `\\${found}`)))
    .replaceAll("``", "");
}

/** At the start of a line, more has a meaning. */
const line = (text: string): string => inline(text).replace(/^(\d+(?=[.)](?: |$)))?([#+=-]|(?<=\d)[.)])/, "$1\\$2");

function tableText({ caption, headings, rows, notes = [] }: Table, mostRows: number): string[] {
  if (headings.length === 0) return [];
  const rowText = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const lines = [
    headings.map((heading) => inline(heading.replace(/^>/, ""))),
    headings.map((heading) => (heading.startsWith(">") ? "--:" : "---")),
    ...rows.slice(0, mostRows).map((cells) => cells.map(inline)),
  ];
  const more = rows.length > mostRows && `… and ${grouped(rows.length - mostRows)} more rows`;
  return said(caption && line(caption), lines.map(rowText).join("\n"), more, ...notes.map(line));
}

function listText({ heading, items, command }: List, mostItems: number): string[] {
  const more = items.length > mostItems && `… and ${grouped(items.length - mostItems)} more`;
  const lines = said(...items.slice(0, mostItems), more).map((item) => `- ${line(item)}`);
  if (items.length === 0 && !command) return [];
  const fence = "`".repeat(Math.max(2, ...(command?.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const block = command && command.length <= LONGEST_COMMAND && `${fence}sh\n${printable(command)}\n${fence}`;
  return said(`**${inline(heading)}**`, lines.join("\n"), block);
}

export function markdown(summary: Summary, most = MOST_ROWS): string {
  const { conclusion, tables, lists, warnings } = summary;
  const cut = (count: number, noun: string): string[] =>
    said(count > most && `… and ${grouped(count - most)} more ${noun}`);
  const text = [
    ...conclusion.slice(0, most).map(line),
    ...cut(conclusion.length, "sentences"),
    ...tables.slice(0, most).flatMap((table) => tableText(table, most)),
    ...cut(tables.length, "tables"),
    ...[...lists, { heading: "Warnings", items: warnings }].flatMap((list) =>
      listText(list, Math.min(most, MOST_ITEMS)),
    ),
  ].join("\n\n");
  return Buffer.byteLength(text) > MOST_BYTES && most > 1 ? markdown(summary, most >> 1) : `${text}\n`;
}
