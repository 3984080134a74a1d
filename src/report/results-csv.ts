import { join } from "node:path";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../journal/record.ts";
import { Draft } from "../journal/whole-file.ts";
import { type Column, columnsOf } from "./columns.ts";
import { csvNumber, csvText } from "./csv.ts";

const FLUSH_CHARACTERS = 1 << 16;

/** A smaller run is written at its end. */
const INSTANCES_AT_ONCE = 1000;

const namesOf = (columns: Column[]): string => columns.map(({ name }) => csvText(name)).join(",");

/** results.csv. A run may have its finished rows written while the threads work on the others. */
export class ResultsCsv {
  private readonly path: string;
  private readonly record: RunRecord;
  private begun: { draft: Draft; columns: Column[]; instances: number } | undefined;
  private settled = 0;

  constructor(folder: string, record: RunRecord) {
    this.path = join(folder, "results.csv");
    this.record = record;
  }

  /** Only where a result, once given, stays. */
  catchUp(): void {
    while (this.record.isSettled(this.settled)) this.settled++;
    if (this.settled - (this.begun?.instances ?? 0) >= INSTANCES_AT_ONCE) this.writeUpTo(this.settled);
  }

  finish(): void {
    // A later result may have brought a new column.
    if (this.begun && namesOf(this.begun.columns) !== namesOf(columnsOf(this.record))) this.discard();
    this.writeUpTo(this.record.start.instances).commit();
    this.begun = undefined;
  }

  discard(): void {
    this.begun?.draft.discard();
    this.begun = undefined;
  }

  private writeUpTo(end: number): Draft {
    let text = "";
    if (!this.begun) {
      this.begun = { draft: new Draft(this.path), columns: columnsOf(this.record), instances: 0 };
      text = `${namesOf(this.begun.columns)}\n`;
    }
    const { draft, columns, instances } = this.begun;
    const lineOf = lineMaker(columns);
    try {
      const write = (result: Result): void => {
        text += lineOf(result);
        if (text.length < FLUSH_CHARACTERS) return;
        draft.append(text);
        text = "";
      };
      this.record.forEachReported(write, instances, end);
      draft.append(text);
    } catch (error) {
      this.discard();
      throw error;
    }
    this.begun.instances = end;
    return draft;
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
      const cell = typeof value === "number" ? csvNumber(value) : csvText(`${value ?? ""}`);
      cells[at] = cell + (at + 1 < columns.length ? "," : "\n");
      line += stretch(start, at) + cells[at];
      for (let earlier = 0; earlier <= at; earlier++) if (ends[earlier] > at) ends[earlier] = 0;
      start = at + 1;
    }
    return line + stretch(start, columns.length);
  };
}
