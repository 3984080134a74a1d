// Works backwards: a line whose visible squares have one colour can have been painted last, so peel it off.
// Peeling only hides squares, which never blocks another line, so the order does not matter. O(n²).

import { NEWLINE } from "../../../core/bytes.ts";
import { lowestBit } from "../../../core/lists.ts";
import { BLACK, crossingLines, type Floor, lineSymbol, parseFloor, type Stroke, WHITE } from "../parse.ts";
import { proveNoLastStroke } from "../proof.ts";

export interface Peeling {
  /** The strokes, in the order in which they are painted. */
  strokes: Stroke[];
  /** The set of lines that could not be peeled while paint still shows, or 0 if the strokes explain the whole floor. */
  stuck: number;
}

/** `barred` is the set of lines that may not be painted. */
export function peel({ n, black, white }: Floor, barred: number): Peeling {
  const strokes: Stroke[] = [];
  let remaining = (1 << (2 * n)) - 1;
  for (let before = 0; remaining !== before; ) {
    before = remaining;
    const columns = remaining & crossingLines(n, 0);
    // A column can be peeled if it has the same colour in all the rows that remain.
    let blackColumns = columns & ~barred;
    let whiteColumns = blackColumns;
    for (let rows = remaining & crossingLines(n, n); rows !== 0 && columns !== 0; rows &= rows - 1) {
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
    if ((remaining & crossingLines(n, n)) === 0) break;
    for (let uniform = blackColumns | whiteColumns; uniform !== 0; uniform &= uniform - 1) {
      const line = lowestBit(uniform);
      strokes.push({ line, colour: (blackColumns >> line) & 1 ? BLACK : WHITE });
      remaining ^= 1 << line;
    }
  }
  let showing = 0;
  for (let row = 0; row < n; row++) if ((remaining >> row) & 1) showing |= (black[row] | white[row]) & remaining;
  return { strokes: strokes.reverse(), stuck: showing === 0 ? 0 : remaining };
}

/**
 * Drops the strokes that change nothing, which the contest's judge rejects. A line gets only one stroke, so a stroke
 * changes nothing exactly when every crossing line was painted in the same colour before it.
 */
function withoutIdleStrokes(n: number, strokes: Stroke[]): Stroke[] {
  let blackLines = 0;
  let whiteLines = 0;
  return strokes.filter(({ line, colour }) => {
    if ((crossingLines(n, line) & ~(colour === BLACK ? blackLines : whiteLines)) === 0) return false;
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
  if (stuck !== 0) throw proveNoLastStroke(input, stuck);
  return formatStrokes(floor.n, withoutIdleStrokes(floor.n, strokes));
}
