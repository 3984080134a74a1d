import { join } from "node:path";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { columnsOf } from "./columns.ts";
import { csvNumber, csvText } from "./csv.ts";

const FLUSH_CHARACTERS = 1 << 16;

export function writeResultsCsv(folder: string, record: RunRecord): void {
  const columns = columnsOf(record);
  // Most cells repeat the one above, and are then not formatted again.
  const above: unknown[] = columns.map(() => undefined);
  const cells = columns.map(() => "");
  writeWhole(join(folder, "results.csv"), (append) => {
    let text = `${columns.map(({ name }) => csvText(name)).join(",")}\n`;
    record.forEachReported((result) => {
      for (let at = 0; at < columns.length; at++) {
        const value = columns[at].read(result);
        if (value === above[at]) continue;
        above[at] = value;
        cells[at] = typeof value === "number" ? csvNumber(value) : csvText(`${value ?? ""}`);
      }
      text += `${cells.join(",")}\n`;
      if (text.length < FLUSH_CHARACTERS) return;
      append(text);
      text = "";
    });
    append(text);
  });
}
