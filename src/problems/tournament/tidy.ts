// A table as people save it, to its clean form or to the reason why it has none.
import { InvalidInstanceError, withPicture } from "../../core/errors.ts";
import type { Cell } from "../../core/verdict.ts";
import { counted, quoted } from "../../core/words.ts";
import { formatGrid } from "../clean-grid.ts";
import { drawGrid } from "../picture.ts";
import { columnOfCell, complaint, type GridFormat, type Line, SavedText, tokensOf } from "../saved-text.ts";
import { LARGEST_TABLE } from "./parse.ts";

const FORMAT: GridFormat = { problem: "tournament", symbols: "WwlL.#", foldsCase: false, largest: LARGEST_TABLE };

/** Further digits leave a total just as far out of reach, and could fill the heap. */
const LONGEST_TOTAL = 40;

const MIRROR: Record<string, string> = { W: "L", w: "l", l: "w", L: "W", ".": "." };

function requireConsistent(rows: string[], lines: Line[]): void {
  const refuse = (cause: string, ...marks: Cell[]): never => {
    const [row, column] = marks[0];
    const error = complaint(lines[row], columnOfCell(lines[row], column), cause);
    throw withPicture(error, drawGrid("instance", rows, marks));
  };
  for (const [team, row] of rows.entries()) {
    if (row[team] !== "#") refuse(`the diagonal must hold "#", not ${quoted(row[team])}`, [team, team]);
    const misplaced = row.indexOf("#") < team ? row.indexOf("#") : row.indexOf("#", team + 1);
    if (misplaced >= 0) refuse('"#" belongs on the diagonal only', [team, misplaced]);
    for (let other = 0; other < team; other++) {
      if (MIRROR[row[other]] === rows[other][team]) continue;
      const sides = `${rows[other][team]} on one side and ${row[other]} on the other`;
      refuse(`the game of teams ${other + 1} and ${team + 1} is ${sides}`, [team, other], [other, team]);
    }
  }
}

function readTotals(text: SavedText, n: number): string[] {
  const totals: string[] = [];
  while (totals.length < n) {
    const line = text.nextLine();
    if (!line) throw new InvalidInstanceError(`the table is followed by ${counted(totals.length, "total")}, not ${n}`);
    for (const token of tokensOf(line)) {
      if (totals.length === n) throw complaint(line, token.index, `more than ${counted(n, "total")}`);
      if (!/^[+-]?\d+$/.test(token[0]))
        throw complaint(line, token.index, `the total ${quoted(token[0])} is no integer`);
      // Kept as digits: a total may be too large for any number type.
      const digits = token[0].slice(/^[+-]?0*/.exec(token[0])?.[0].length).slice(0, LONGEST_TOTAL);
      totals.push(digits === "" ? "0" : token[0].startsWith("-") ? `-${digits}` : digits);
    }
  }
  return totals;
}

export function tidyTournament(input: Uint8Array): Uint8Array {
  const text = new SavedText(input);
  const { rows, lines } = text.readGrid(FORMAT);
  requireConsistent(rows, lines);
  const totals = readTotals(text, rows.length);
  text.expectEnd();
  return formatGrid(rows, totals.join(" "));
}
