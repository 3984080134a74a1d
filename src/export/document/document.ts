// The one form of a report. A command's findings become a `Document` in sections/. The terminal, Markdown, LaTeX and the
// page each lay that out in render/, and know nothing of rankings or searches.
//
// A document is plain data, since the page carries it as JSON. A chart is a table whose columns have roles in a plot. So
// a format without pictures prints its figures, and the page offers them to a reader who cannot point.

import { range } from "../../core/lists.ts";
import type { Direction, Picture } from "../../core/verdict.ts";
import { compact, formatThousands } from "../../core/words.ts";

/** How much a document holds. A summary is for the terminal and Markdown, and a paper is for LaTeX. */
export type Extent = "summary" | "paper" | "page";

/** The meaning of a colour. `wary` is a fault of the input or the judge, and `notice` is no fault at all. */
export type Tone = "good" | "bad" | "wary" | "notice";

export interface Document {
  title: string;
  /** What the user asked for. It heads a page, and ends the terminal's text. */
  answer: Sentence[];
  /** How the work went, which stands beside the answer. */
  context: Sentence[];
  warnings: string[];
  sections: Section[];
  /** Lines that tell a terminal's reader which files were written. */
  files?: string[];
  /** The one command that the user most likely wants next. */
  next?: Item;
  /** The solvers that have a colour, in the order of the palette. */
  solvers?: string[];
  /** For links to instances: the way from the page to where their paths start, and a long folder that they all are in. */
  instances?: { home: string; root: string };
}

export interface Sentence {
  text: string;
  /** The evidence, which follows the text after a colon. A page shows it below its heading. */
  reason?: string;
  tone?: Tone;
}

export const sentenceText = ({ text, reason }: Sentence): string => (reason ? `${text}: ${reason}` : text);

export interface Section {
  /** The page's address names the section and its controls by this. */
  id: string;
  title: string;
  blocks: Block[];
}

export type Block = Table | List | { kind: "text"; text: string };

type Absent = false | undefined;

/** Takes each block as `condition && block`, and a string as a paragraph. A section without a block is left out. */
export function section(
  id: string,
  title: string,
  ...parts: (Block | string | Absent | (Block | string | Absent)[])[]
): Section[] {
  const blocks = parts.flat().flatMap((part): Block | [] => {
    if (typeof part === "string") return { kind: "text", text: part };
    return part || [];
  });
  return blocks.length > 0 ? [{ id, title, blocks }] : [];
}

/** A block that may show only some of what it stands for. */
interface Excerpt {
  title?: string;
  /** How many rows or items there are in all. */
  total: number;
  /** The file or the flag that has them all. */
  source?: string;
}

export interface List extends Excerpt {
  kind: "list";
  items: Item[];
}

/** A failed task, a rejected setting or a command: a line in the terminal, and a card on the page. */
export interface Item {
  status?: string;
  instance?: string;
  title?: string;
  /** The solvers that the item is about. */
  by?: string;
  text?: string;
  picture?: Picture;
  links?: Span[];
  note?: string;
  /** A command is for pasting, so no format shortens or wraps it. */
  command?: string;
}

export function list(items: Item[], excerpt: Partial<Excerpt> = {}): List | undefined {
  return items.length > 0 ? { kind: "list", items, total: items.length, ...excerpt } : undefined;
}

export type NumberType = "count" | "integer" | "value" | "time" | "share" | "gap" | "relative" | "ratio";

/**
 * A format that lacks room cuts `text`, wraps `detail`, and shortens a `name`, a `solver` or an `instance` to what tells
 * it from the others. A `status` is a verdict or a conclusion, and has a colour.
 */
export type ColumnType = NumberType | "text" | "detail" | "name" | "solver" | "instance" | "status";

/** A cell that says more than its column's type can. It is sorted and plotted by `value`, and shown as `text`. */
export interface Span {
  value?: number;
  text?: string;
  tone?: Tone;
  /** A path from the page. */
  link?: string;
  isBest?: boolean;
}

export interface Range {
  low: number;
  high: number;
  /** In place of "low to high". */
  text?: string;
}

/** In a column of numbers, a string is the verdict that stands in place of a number. */
export type Cell = null | string | number | Range | Span | Span[];

/**
 * What a column is to a plot. `series` gives a point its colour, and `line` says which points are joined, if not those of
 * a series. `range` and `middle` are drawn as bars. A `mark` highlights a point, in a way that its tone chooses.
 */
export type Role = "x" | "y" | "series" | "line" | "group" | "range" | "middle" | "mark";

export interface Column {
  heading: string;
  type: ColumnType;
  cells: Cell[];
  role?: Role;
  /** The heading is a solver's label, and is shortened like one. */
  isSolver?: boolean;
  /** The terminal leaves the column out where the table is too wide. */
  isOptional?: boolean;
  /** The terminal squeezes other columns instead, since this one's cells are for pasting. */
  isKeptWhole?: boolean;
  /** The values that a reader of the page can filter by, each with its label. */
  choices?: [value: string, label: string][];
}

export interface Plot {
  /** `lanes` has a band for each group, and in it a lane for each series. `scatter` sets two solvers against each other. */
  shape: "lines" | "band" | "steps" | "lanes" | "scatter";
  /** By default an axis is logarithmic where its values span a wide range. */
  scales?: { x?: "log" | "linear"; y?: "log" | "linear" };
  /** Values that the axis of the measure must reach, besides those of the points. */
  includes?: number[];
  /** A line across the plot at a value of the measure. `margin` widens it to a band, as a share. */
  reference?: { value: number; label?: string; margin?: number };
  /** Which way is better in a scatter plot. */
  direction?: Direction;
  /** The file that `--figures` draws the plot in. */
  file?: string;
}

/** Lets the reader choose two solvers and a measure. After its first column, the table has each measure of each solver. */
export interface Pairs {
  solvers: string[];
  /** `lower[a][b]` counts all the instances on which solver a has a lower value than solver b. */
  measures: { name: string; direction?: Direction; lower: number[][] }[];
  /** `onlySolved[a][b]` counts all the instances that solver a solved and solver b failed. */
  onlySolved: number[][];
  /** The measure that `--figures` draws. */
  printedMeasure: number;
}

export interface Table extends Excerpt {
  kind: "table";
  columns: Column[];
  notes: string[];
  /** For each row. A format that has no room for all rows keeps the lowest, and by default the first. */
  importance?: number[];
  /** In words, which rows are kept where some are left out. */
  sample?: string;
  /** Gives the page's table its controls however short it is. `sortedBy` is the heading that orders it at first. */
  browse?: { sortedBy?: string };
  plot?: Plot;
  pairs?: Pairs;
}

interface ColumnOptions extends Omit<Column, "heading" | "type" | "cells"> {
  /** Explains the column, below the table. */
  note?: string | false;
}

export type ColumnSpec<Row> = [
  heading: string,
  type: ColumnType,
  cell: (row: Row, index: number) => Cell | undefined,
  options?: ColumnOptions,
];

interface TableOptions<Row> extends Partial<Omit<Table, "kind" | "columns" | "notes" | "importance">> {
  notes?: (string | Absent)[];
  importance?(row: Row, index: number): number;
}

/** A column without any value is left out, and so is a table without a row or a plot without a point. */
export function table<Row>(
  rows: Row[],
  specs: (ColumnSpec<Row> | Absent)[],
  { notes = [], importance, ...options }: TableOptions<Row> = {},
): Table | undefined {
  const columns: Column[] = [];
  const columnNotes: string[] = [];
  for (const spec of specs) {
    if (!spec) continue;
    const [heading, type, cell, { note, ...columnOptions } = {}] = spec;
    const cells = rows.map((row, index) => cell(row, index) ?? null);
    if (cells.some((value) => value !== null && value !== "")) {
      columns.push({ heading, type, cells, ...columnOptions });
      if (note) columnNotes.push(note);
    } else if (columnOptions.role === "x" || columnOptions.role === "y") return undefined;
  }
  if (columns.length === 0) return undefined;
  return {
    kind: "table",
    columns,
    total: rows.length,
    notes: [...new Set([...columnNotes, ...compact(...notes)])],
    importance: importance && rows.map(importance),
    ...options,
  };
}

export const rowCount = ({ columns }: Table): number => columns[0].cells.length;

export const columnWithRole = ({ columns }: Table, role: Role): Column | undefined =>
  columns.find((column) => column.role === role);

/** `rows` are indexes. */
export function withRows(whole: Table, rows: number[]): Table {
  return {
    ...whole,
    columns: whole.columns.map((column) => ({ ...column, cells: rows.map((row) => column.cells[row]) })),
    importance: whole.importance && rows.map((row) => whole.importance?.[row] ?? 0),
  };
}

/** The one way in which a format fits a table to its room: the most important rows stay, in their order. */
export function limitRows(whole: Table, most: number): Table {
  if (rowCount(whole) <= most) return whole;
  const { importance } = whole;
  const rows = range(rowCount(whole));
  if (importance) rows.sort((a, b) => importance[a] - importance[b]);
  const kept = rows.slice(0, most).sort((a, b) => a - b);
  return withRows(whole, kept);
}

export const limitItems = (whole: List, most: number): List => ({ ...whole, items: whole.items.slice(0, most) });

/** Says what a table or a list leaves out, if anything. */
export function omissionNote(block: Table | List): string | undefined {
  const shown = block.kind === "table" ? rowCount(block) : block.items.length;
  if (shown >= block.total) return undefined;
  const where = block.source ? ` in ${block.source}` : "";
  const sample =
    block.kind === "table" && block.sample ? `. The ${formatThousands(shown)} here are ${block.sample}.` : "";
  return `… and ${formatThousands(block.total - shown)} more${where}${sample}`;
}

/** The lines below a table. */
export const tableNotes = (shown: Table): string[] => compact(omissionNote(shown), ...shown.notes);

/**
 * Splits a table that is wider than `room` into parts, as lists of column indexes. Each part repeats the columns up to
 * the first one that names a row. `widths` include the gap after each column.
 */
export function splitColumns(columns: Column[], widths: number[], room: number): number[][] {
  const naming = columns.findIndex(({ type }) => ["name", "solver", "instance"].includes(type));
  const keys = range(Math.max(naming, 0) + 1);
  const parts = [[...keys]];
  for (let column = keys.length; column < columns.length; column++) {
    const last = parts[parts.length - 1];
    const width = [...last, column].reduce((total, index) => total + widths[index], 0);
    if (width > room && last.length > keys.length) parts.push([...keys, column]);
    else last.push(column);
  }
  return parts;
}
