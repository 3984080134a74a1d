// Text for a terminal. Every line goes through `printable`, since names and reasons are users' text.

import { printable, shortened } from "../../core/words.ts";
import type { TaskName } from "../../engine/task-files.ts";
import type { Column } from "../words/tables.ts";

/** A variant's values are at the end of its label, and must stay. */
export function shortLabel(label: string): string {
  const [, base = label, values = ""] = /^(.*?)(\[[\w.-]+=.*)$/s.exec(label) ?? [];
  return shortened(base, 40) + shortened(values, 60);
}

export function table<Row>(rows: Row[], columns: Column<Row>[]): string[] {
  const padded = columns.flatMap(([heading, cellOf]) => {
    const cells = rows.map((row) => printable(shortened(cellOf(row), 100)));
    if (cells.every((cell) => cell === "")) return [];
    cells.unshift(heading.replace(/^>/, ""));
    const width = Math.max(...cells.map(({ length }) => length));
    return [cells.map((cell) => (heading.startsWith(">") ? cell.padStart(width) : cell.padEnd(width)))];
  });
  const lines = padded[0]?.map((_, line) => padded.map((cells) => cells[line]).join("  "));
  return lines?.map((line) => line.trimEnd()) ?? [];
}

export const SOLVER: Column<{ solver: string }> = ["solver", ({ solver }) => shortLabel(solver)];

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
