// A board as people save it, to its clean form or to the reason why it has none.
import { withPicture } from "../../core/errors.ts";
import type { Cell } from "../../core/verdict.ts";
import { drawGrid } from "../picture.ts";
import { columnOfCell, complaint, type GridFormat, SavedText } from "../saved-text.ts";
import { LARGEST_BOARD } from "./parse.ts";

const FORMAT: GridFormat = { problem: "rooks", symbols: ".W", foldsCase: true, largest: LARGEST_BOARD };

export function tidyRooks(input: Uint8Array): Uint8Array {
  const text = new SavedText(input);
  const { clean, rows, lines } = text.readGrid(FORMAT);
  text.expectEnd();
  const refuse = (rooks: string, first: Cell, second: Cell): never => {
    const line = lines[second[0]];
    const error = complaint(line, columnOfCell(line, second[1]), `the rooks in ${rooks}`);
    throw withPicture(error, drawGrid("instance", rows, [first, second]));
  };
  const rowOfColumn = new Map<number, number>();
  for (const [row, cells] of rows.entries()) {
    const column = cells.indexOf("W");
    if (column < 0) continue;
    const beside = cells.indexOf("W", column + 1);
    if (beside >= 0)
      refuse(`columns ${column + 1} and ${beside + 1} share row ${row + 1}`, [row, column], [row, beside]);
    const above = rowOfColumn.get(column);
    if (above !== undefined) {
      refuse(`rows ${above + 1} and ${row + 1} share column ${column + 1}`, [above, column], [row, column]);
    }
    rowOfColumn.set(column, row);
  }
  return clean;
}
