import { join } from "node:path";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../journal/record.ts";
import { Draft } from "../journal/whole-file.ts";
import { type Column, columnsOf } from "./columns.ts";
import { csvNumber, csvText, Exact } from "./csv.ts";

const FLUSH_CHARACTERS = 1 << 16;

const namesOf = (columns: Column[]): string => columns.map(({ name }) => csvText(name)).join(",");

/** results.csv, row by row, with the columns that the record has so far. */
export class ResultsCsv {
  private readonly draft: Draft;
  private readonly header: string;
  private readonly lineOf: (result: Result) => string;
  private text: string;

  constructor(folder: string, record: RunRecord) {
    const columns = columnsOf(record);
    this.draft = new Draft(join(folder, "results.csv"));
    this.header = namesOf(columns);
    this.lineOf = lineMaker(columns);
    this.text = `${this.header}\n`;
  }

  hasColumnsOf(record: RunRecord): boolean {
    return this.header === namesOf(columnsOf(record));
  }

  add(result: Result): void {
    this.text += this.lineOf(result);
    if (this.text.length < FLUSH_CHARACTERS) return;
    this.draft.append(this.text);
    this.text = "";
  }

  commit(): void {
    this.draft.append(this.text);
    this.draft.commit();
  }

  discard(): void {
    this.draft.discard();
  }
}

/** Most cells repeat the one above. A stretch of such cells is formatted and joined only once. */
function lineMaker(columns: Column[]): (result: Result) => string {
  const above: unknown[] = columns.map(() => undefined);
  const cells = columns.map(() => "");
  /** The stretch that last began at each column, and the column after it. */
  const stretches = columns.map(() => "");
  const ends = columns.map(() => 0);
  const stretch = (start: number, end: number): string => {
    if (start === end) return "";
    if (ends[start] !== end) {
      stretches[start] = cells.slice(start, end).join("");
      ends[start] = end;
    }
    return stretches[start];
  };
  return (result) => {
    let line = "";
    let start = 0;
    for (let at = 0; at < columns.length; at++) {
      const value = columns[at].read(result);
      if (value === above[at]) continue;
      above[at] = value;
      const cell =
        typeof value === "number" ? csvNumber(value) : value instanceof Exact ? value.text : csvText(`${value ?? ""}`);
      cells[at] = cell + (at + 1 < columns.length ? "," : "\n");
      line += stretch(start, at) + cells[at];
      for (let earlier = 0; earlier <= at; earlier++) if (ends[earlier] > at) ends[earlier] = 0;
      start = at + 1;
    }
    return line + stretch(start, columns.length);
  };
}
