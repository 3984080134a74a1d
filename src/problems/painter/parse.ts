// Reads a floor: `parseFloor` turns clean bytes into bit masks, and `tidyPainter` brings other forms to the clean one.
import { DOT, NEWLINE } from "../../core/bytes.ts";
import { gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";
import { type GridFormat, TolerantReader } from "../tolerant-reader.ts";

export const LARGEST_FLOOR = 9;
export const BLACK = 0x53;
export const WHITE = 0x56;

/**
 * A line is a row or a column: lines 0 to n − 1 are the rows, and n to 2n − 1 the columns. A set of lines is a mask
 * with one bit for each. `black[row]` and `white[row]` are the sets of columns that have that colour in the row.
 */
export interface Floor {
  n: number;
  black: number[];
  white: number[];
}

export interface Stroke {
  line: number;
  colour: number;
}

const NO_SQUARES: number[] = Array.from({ length: LARGEST_FLOOR }, () => 0);

const STRAY = 4;
/** For each byte: 0 for a dot, 1 for black, 2 for white, and STRAY for anything else. */
const KINDS = new Uint8Array(256).fill(STRAY);
KINDS[DOT] = 0;
KINDS[BLACK] = 1;
KINDS[WHITE] = 2;

/** The set of lines that cross `line`. Line 0 gives all the columns, and line n all the rows. */
export function crossingLines(n: number, line: number): number {
  return ((1 << n) - 1) << (line < n ? n : 0);
}

export function parseFloor(input: Uint8Array): Floor {
  const n = requireCleanSize(input, LARGEST_FLOOR);
  if (input.length !== gridEnd(n)) throw NOT_CLEAN;
  const black = NO_SQUARES.slice();
  const white = NO_SQUARES.slice();
  const kinds = KINDS;
  let strays = 0;
  // The inner loop has no branch, since the colours follow no pattern that the processor could predict.
  for (let row = 0, at = gridStart(n); row < n; row++) {
    let blackInRow = 0;
    let whiteInRow = 0;
    for (let column = n; column < 2 * n; column++) {
      const kind = kinds[input[at++]];
      strays |= kind;
      blackInRow |= (kind & 1) << column;
      whiteInRow |= (kind >> 1) << column;
    }
    black[row] = blackInRow;
    white[row] = whiteInRow;
    if (input[at++] !== NEWLINE || strays >= STRAY) throw NOT_CLEAN;
  }
  return { n, black, white };
}

/** The character code of "1" to "9" for a row, and of "A" to "I" for a column. */
export function lineSymbol(n: number, line: number): number {
  return line < n ? 0x31 + line : 0x41 + line - n;
}

const FORMAT: GridFormat = {
  problem: "painter",
  symbols: ".SV",
  foldsCase: true,
  largest: LARGEST_FLOOR,
  limitReason: "the stroke notation ends at n = 9",
};

/** Returns the clean form of a floor as people save it, or throws the reason why it is invalid. */
export function tidyPainter(input: Uint8Array): Uint8Array {
  const reader = new TolerantReader(input);
  const { clean } = reader.readGrid(FORMAT);
  reader.expectEnd();
  return clean;
}
