// A document as text for a terminal. The answer comes last, where the eye is. Every text goes through `printable`, since
// names and reasons are users' text.

import { range, sum } from "../../core/lists.ts";
import { compact, printable } from "../../core/words.ts";
import {
  type Block,
  type Column,
  type Document,
  type Item,
  limitItems,
  limitRows,
  omissionNote,
  rowCount,
  type Sentence,
  sentenceText,
  splitColumns,
  type Table,
  type Tone,
  tableNotes,
} from "../document/document.ts";
import { cellSpans, columnTexts, headingTexts, isName, isNumeric, itemText, statusTone } from "../document/format.ts";

export interface Screen {
  width: number;
  hasColour: boolean;
}

const PLAIN_SCREEN: Screen = { width: 100, hasColour: false };

const MOST_ROWS = 20;
const MOST_ITEMS = 10;
const GAP = "  ";
/** A column of names or text is squeezed between these two widths. */
const WIDEST_COLUMN = 48;
const NARROWEST_COLUMN = 16;

const ANSI_COLOURS: Record<Tone, number> = { bad: 31, good: 32, wary: 33, notice: 36 };

const paint = (text: string, tone: Tone | undefined, { hasColour }: Screen): string =>
  hasColour && tone && text ? `\u001b[${ANSI_COLOURS[tone]}m${text}\u001b[39m` : text;

/** Breaks at spaces, but not between a figure and its unit. Only a word that is longer than a line is broken itself. */
function wrap(text: string, width: number, indent = ""): string[] {
  const lines: string[] = [];
  let rest = text;
  while (rest.length > width) {
    const spaces = [...rest.slice(0, width + 5).matchAll(/(?<=\S)(?:(?<!\d) | (?!(?:µs|ms|s|min)\b))/g)];
    const end = spaces.findLast(({ index }) => index <= width)?.index ?? width;
    lines.push(rest.slice(0, end));
    rest = indent + rest.slice(end).trimStart();
  }
  return [...lines, rest];
}

const proseLines = (text: string, { width }: Screen): string[] => wrap(printable(text), width, GAP);

interface FittedColumn extends Column {
  /** For each row, its lines. */
  lines: string[][];
  width: number;
}

function fitColumn(column: Column, room: number): FittedColumn {
  const lines = columnTexts(column, room, printable).map((text) =>
    column.type === "detail" ? wrap(text, room) : [text],
  );
  return { ...column, lines, width: Math.max(column.heading.length, ...lines.flat().map(({ length }) => length)) };
}

/** Makes room by leaving out optional columns from the left, and then by squeezing the widest names and texts. */
function fitColumns({ columns }: Table, width: number): FittedColumn[] {
  const headings = headingTexts(columns, NARROWEST_COLUMN, printable);
  const fitted = columns.map((column, index) => fitColumn({ ...column, heading: headings[index] }, WIDEST_COLUMN));
  const isTooWide = (): boolean => sum(fitted.map((column) => column.width + GAP.length)) - GAP.length > width;
  for (const optional of fitted.filter(({ isOptional }) => isOptional))
    if (isTooWide()) fitted.splice(fitted.indexOf(optional), 1);
  for (let room = WIDEST_COLUMN - 1; room >= NARROWEST_COLUMN && isTooWide(); room--) {
    for (const [index, column] of fitted.entries()) {
      const isFlexible = isName(column.type) || column.type === "text" || column.type === "detail";
      if (isFlexible && !column.isKeptWhole && column.width > room) fitted[index] = fitColumn(column, room);
    }
  }
  return fitted;
}

function gridLines(columns: FittedColumn[], rows: number, screen: Screen): string[] {
  const pad = ({ type, width }: FittedColumn, text: string, tone?: Tone): string => {
    const space = " ".repeat(width - text.length);
    return isNumeric(type) ? space + paint(text, tone, screen) : paint(text, tone, screen) + space;
  };
  const body = range(rows).flatMap((row) =>
    range(Math.max(...columns.map(({ lines }) => lines[row].length))).map((line) =>
      columns.map((column) =>
        pad(column, column.lines[row][line] ?? "", cellSpans(column.type, column.cells[row])[0]?.tone),
      ),
    ),
  );
  return [columns.map((column) => pad(column, column.heading)), ...body].map((cells) => cells.join(GAP).trimEnd());
}

export function tableLines(shown: Table, screen = PLAIN_SCREEN): string[] {
  const columns = fitColumns(shown, screen.width);
  const widths = columns.map(({ width }) => width + GAP.length);
  const grids = splitColumns(columns, widths, screen.width + GAP.length).flatMap((part, index) => [
    ...(index > 0 ? [""] : []),
    ...gridLines(
      part.map((column) => columns[column]),
      rowCount(shown),
      screen,
    ),
  ]);
  const prose = (texts: string[]): string[] => texts.flatMap((text) => proseLines(text, screen));
  return [...prose(compact(shown.title && `${shown.title}:`)), ...grids, ...prose(tableNotes(shown))];
}

function itemLines(item: Item, screen: Screen): string[] {
  const { status = "", command } = item;
  const [first, ...others] = proseLines(compact(status, itemText(item)).join(" "), screen);
  const opening = paint(status, statusTone(status), screen) + first.slice(status.length);
  return [opening, ...others, ...compact(command && printable(command))];
}

function blockLines(block: Block, screen: Screen): string[] {
  if (block.kind === "text") return proseLines(block.text, screen);
  if (block.kind === "table") return tableLines(limitRows(block, MOST_ROWS), screen);
  const shown = limitItems(block, MOST_ITEMS);
  const items = shown.items.flatMap((item) => itemLines(item, screen));
  return compact(shown.title && `${printable(shown.title)}:`, ...items, omissionNote(shown));
}

/** Joins paragraphs, each a list of lines, with an empty line between those that have any. */
const joinParagraphs = (all: string[][]): string =>
  `${all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;

/** For the commands that print no document. */
export const paragraphs = (...all: string[][]): string => joinParagraphs(all.map((lines) => lines.map(printable)));

export function terminalText(document: Document, screen = PLAIN_SCREEN): string {
  const { sections, warnings, files = [], context, answer, next } = document;
  const blocks = sections.flatMap((section) => section.blocks);
  const sentenceLines = (sentence: Sentence): string[] =>
    proseLines(sentenceText(sentence), screen).map((line) => paint(line, sentence.tone, screen));
  const warningLines = (warning: string): string[] => {
    const [first, ...others] = proseLines(`Warning: ${warning}`, screen);
    return [first.replace("Warning:", (word) => paint(word, "wary", screen)), ...others];
  };
  const body: string[][] = [];
  for (const [index, block] of blocks.entries()) {
    // Texts in a row make one paragraph.
    if (block.kind !== "text" || blocks[index - 1]?.kind !== "text") body.push([]);
    body[body.length - 1].push(...blockLines(block, screen));
  }
  return joinParagraphs([
    ...body,
    [...warnings.flatMap(warningLines), ...files.map(printable)],
    [...context, ...answer].flatMap(sentenceLines),
    next ? itemLines({ ...next, title: `${next.title}:` }, screen) : [],
  ]);
}
