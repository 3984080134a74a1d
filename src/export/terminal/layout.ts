// Text for a terminal. Every line goes through `printable`, since names and reasons are users' text.

import { printable, said } from "../../core/words.ts";
import type { Table } from "../words/tables.ts";

export function tableLines({ caption, headings, rows, notes = [] }: Table): string[] {
  if (headings.length === 0) return [];
  const cells = [headings.map((heading) => heading.replace(/^>/, "")), ...rows].map((row) => row.map(printable));
  const widths = headings.map((_, at) => cells.reduce((most, row) => Math.max(most, row[at].length), 0));
  const padded = (cell: string, at: number): string =>
    headings[at].startsWith(">") ? cell.padStart(widths[at]) : cell.padEnd(widths[at]);
  return [...said(caption), ...cells.map((row) => row.map(padded).join("  ").trimEnd()), ...notes];
}

/** Paragraphs, with an empty line between those that have any lines. */
export function paragraphs(...all: string[][]): string {
  return `${all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join("\n"))
    .join("\n\n")}\n`;
}
