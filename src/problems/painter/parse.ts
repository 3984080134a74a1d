// The fast parser: clean bytes to bit masks.
import { DOT, NEWLINE } from "../../core/bytes.ts";
import { gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";

export const LARGEST_FLOOR = 9;
export const BLACK = 0x53;
export const WHITE = 0x56;

/**
 * Lines 0 to n − 1 are the rows and n to 2n − 1 the columns. For each row, `black` and `white` have the bit of
 * every column that meets it in that colour.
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
/** For each byte: bit 0 if it is black, and bit 1 if it is white. */
const KINDS = new Uint8Array(256).fill(STRAY);
[KINDS[DOT], KINDS[BLACK], KINDS[WHITE]] = [0, 1, 2];

/** The bits of all the lines that cross `line`. */
export function crossing(n: number, line: number): number {
  return ((1 << n) - 1) << (line < n ? n : 0);
}

export function parseFloor(input: Uint8Array): Floor {
  const n = requireCleanSize(input, LARGEST_FLOOR);
  if (input.length !== gridEnd(n)) throw NOT_CLEAN;
  const black = NO_SQUARES.slice();
  const white = NO_SQUARES.slice();
  const kinds = KINDS;
  let strays = 0;
  // Branch-free, since the colours follow no pattern.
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
