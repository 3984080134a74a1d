// A document in GitHub's Markdown, short enough for a comment on a pull request.

import { range } from "../../core/lists.ts";
import { compact, formatThousands, printable, shortened } from "../../core/words.ts";
import {
  type Block,
  type Document,
  type Item,
  type List,
  limitItems,
  limitRows,
  list,
  omissionNote,
  rowCount,
  sentenceText,
  type Table,
  tableNotes,
} from "../document/document.ts";
import { columnTexts, headingTexts, isNumeric, itemText } from "../document/format.ts";

/** A comment on GitHub holds 65,536 characters. */
const MOST_BYTES = 60_000;
const MOST_ROWS = 64;
const MOST_ITEMS = 12;
const LONGEST_CELL = 100;
const LONGEST_LINE = 500;
const LONGEST_COMMAND = 8000;

/** Text that GitHub would turn into a link, a mention or an emoji. No escape prevents that, and only a code span does. */
const LINKABLE = /[\w.+/-]*(?:@|#(?=\d)|:\/\/|www\.|\bGH-(?=\d)|:(?=[\w+-]+:)(?!\d))(?:[\w.+/:@#~^-]*[\w/~^])?/;
const MARKUP = /[\\`*[\]<>&|~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/u;
const SPECIAL = new RegExp(`(${LINKABLE.source})|${MARKUP.source}`, "giu");
const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "`": "&#96;" };

/** Escapes users' text for use within a line. Two code spans that touch are joined. */
function inline(given: string): string {
  const text = printable(shortened(given, LONGEST_LINE)).trim();
  return text
    .replace(SPECIAL, (found, linkable) => (linkable ? `\`${found}\`` : (ENTITIES[found] ?? `\\${found}`)))
    .replaceAll("``", "");
}

/** Escapes text that starts a line, where a sign or a number could also open a heading or a list. */
const line = (text: string): string => inline(text).replace(/^(\d+(?=[.)](?: |$)))?([#+=-]|(?<=\d)[.)])/, "$1\\$2");

function tableParagraphs(shown: Table): string[] {
  const { columns, title } = shown;
  const texts = columns.map((column) => columnTexts(column, LONGEST_CELL, printable).map(inline));
  const rows = [
    headingTexts(columns, LONGEST_CELL, printable).map(inline),
    columns.map(({ type }) => (isNumeric(type) ? "--:" : "---")),
    ...range(rowCount(shown)).map((row) => texts.map((cells) => cells[row])),
  ];
  const grid = rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  return compact(title && line(`${title}:`), grid, ...tableNotes(shown).map(line));
}

function commandBlock({ command }: Item): string | undefined {
  if (!command || command.length > LONGEST_COMMAND) return undefined;
  const fence = "`".repeat(Math.max(2, ...(command.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}sh\n${printable(command)}\n${fence}`;
}

function listParagraphs(shown: List): string[] {
  const items = shown.items.map((item) =>
    compact(`- ${line(compact(item.status, itemText(item)).join(" "))}`, commandBlock(item)).join("\n"),
  );
  return compact(shown.title && `**${inline(shown.title)}**`, items.join("\n"), omissionNote(shown));
}

function blockParagraphs(block: Block, most: number): string[] {
  if (block.kind === "text") return [line(block.text)];
  return block.kind === "table"
    ? tableParagraphs(limitRows(block, most))
    : listParagraphs(limitItems(block, Math.min(most, MOST_ITEMS)));
}

/** `most` bounds the sentences, the blocks and the rows of each, and is halved until the text fits. */
export function markdown(document: Document, most = MOST_ROWS): string {
  const { answer, context, sections, warnings, next } = document;
  const sentences = [...answer, ...context];
  const blocks = sections.flatMap((section) => section.blocks);
  const warningList = list(
    warnings.map((title) => ({ title })),
    { title: "Warnings" },
  );
  const more = ({ length }: unknown[], noun: string): string | false =>
    length > most && `… and ${formatThousands(length - most)} more ${noun}`;
  const text = compact(
    ...sentences.slice(0, most).map((sentence) => line(sentenceText(sentence))),
    more(sentences, "sentences"),
    ...blocks.slice(0, most).flatMap((block) => blockParagraphs(block, most)),
    more(blocks, "parts"),
    ...(warningList ? blockParagraphs(warningList, most) : []),
    next && `**${inline(`${next.title}:`)}**`,
    next && commandBlock(next),
  ).join("\n\n");
  return Buffer.byteLength(text) > MOST_BYTES && most > 1 ? markdown(document, most >> 1) : `${text}\n`;
}
