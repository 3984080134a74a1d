// Works backwards: a line whose visible squares have one colour can have been painted last, so peel it off.
// Peeling only hides squares, which never blocks another line, so the order does not matter. O(n²).

import { NEWLINE } from "../../../core/bytes.ts";
import { lowestBit } from "../../../core/lists.ts";
import { BLACK, crossing, type Floor, lineSymbol, parseFloor, type Stroke, WHITE } from "../parse.ts";
import { noLastStroke } from "../proof.ts";

export interface Peeling {
  /** In painting order. */
  strokes: Stroke[];
  /** A bit for each line left when paint is still showing; 0 when the floor is explained. */
  stuck: number;
}

/** `barred` has a bit for each line that may not be painted. */
export function peel({ n, black, white }: Floor, barred: number): Peeling {
  const strokes: Stroke[] = [];
  let remaining = (1 << (2 * n)) - 1;
  for (let before = 0; remaining !== before; ) {
    before = remaining;
    const columns = remaining & crossing(n, 0);
    // A column has one colour if all the rows that stay have it there.
    let blackColumns = columns & ~barred;
    let whiteColumns = blackColumns;
    for (let rows = remaining & crossing(n, n); rows !== 0 && columns !== 0; rows &= rows - 1) {
      const line = lowestBit(rows);
      const allBlack = (black[line] & columns) === columns;
      if ((allBlack || (white[line] & columns) === columns) && (barred & (1 << line)) === 0) {
        strokes.push({ line, colour: allBlack ? BLACK : WHITE });
        remaining ^= 1 << line;
      } else {
        blackColumns &= black[line];
        whiteColumns &= white[line];
      }
    }
    if ((remaining & crossing(n, n)) === 0) break;
    for (let even = blackColumns | whiteColumns; even !== 0; even &= even - 1) {
      const line = lowestBit(even);
      strokes.push({ line, colour: (blackColumns >> line) & 1 ? BLACK : WHITE });
      remaining ^= 1 << line;
    }
  }
  let showing = 0;
  for (let row = 0; row < n; row++) if ((remaining >> row) & 1) showing |= (black[row] | white[row]) & remaining;
  return { strokes: strokes.reverse(), stuck: showing === 0 ? 0 : remaining };
}

/**
 * The contest's judge rejects a stroke that changes nothing. A line gets one stroke, so that happens exactly
 * when every crossing line has been painted in its colour before it.
 */
function withoutIdle(n: number, strokes: Stroke[]): Stroke[] {
  let blackLines = 0;
  let whiteLines = 0;
  return strokes.filter(({ line, colour }) => {
    if ((crossing(n, line) & ~(colour === BLACK ? blackLines : whiteLines)) === 0) return false;
    if (colour === BLACK) blackLines |= 1 << line;
    else whiteLines |= 1 << line;
    return true;
  });
}

export function formatStrokes(n: number, strokes: Stroke[]): Uint8Array {
  const count = strokes.length;
  const output = new Uint8Array(2 * count + 2);
  for (let index = 0; index < count; index++) {
    output[index] = lineSymbol(n, strokes[index].line);
    output[count + 1 + index] = strokes[index].colour;
  }
  output[count] = NEWLINE;
  output[2 * count + 1] = NEWLINE;
  return output;
}

export function solvePeel(input: Uint8Array): Uint8Array {
  const floor = parseFloor(input);
  const { strokes, stuck } = peel(floor, 0);
  if (stuck !== 0) throw noLastStroke(input, stuck);
  return formatStrokes(floor.n, withoutIdle(floor.n, strokes));
}
