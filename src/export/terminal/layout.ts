// Text for a terminal. Every line goes through `printable`, since names and reasons are users' text.

import { printable, shortened } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";

/** A variant's values are at the end of its label, and must stay. */
export function shortLabel(label: string): string {
  const [, base = label, values = ""] = /^(.*?)(\[[\w.-]+=.*)$/s.exec(label) ?? [];
  return shortened(base, 40) + shortened(values, 60);
}

/** A heading that starts with ">" makes its column right-aligned. Empty columns are left out. */
export function table(headings: string[], rows: string[][]): string[] {
  const cells = [
    headings.map((heading) => heading.replace(/^>/, "")),
    ...rows.map((row) => row.map((cell) => printable(shortened(cell, 100)))),
  ];
  const columns = [...headings.keys()].filter((column) => rows.some((row) => row[column] !== ""));
  const widths = headings.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const padded = (cell: string, column: number): string =>
    headings[column].startsWith(">") ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.length === 0
    ? []
    : cells.map((row) =>
        columns
          .map((column) => padded(row[column], column))
          .join("  ")
          .trimEnd(),
      );
}

/** Paragraphs, with an empty line between those that have any lines. */
export function paragraphs(...all: string[][]): string {
  return `${all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join("\n"))
    .join("\n\n")}\n`;
}

/** "1.in (mine, seed 2)". */
export function taskLabel({ instance, solver, seed }: TaskName): string {
  return solver ? `${instance} (${solver}${seed === undefined ? "" : `, seed ${seed}`})` : instance;
}
