// Each game appears in the table twice, once on each side of the diagonal. These passes transpose a block of 16 × 16
// cells, to compare it with the opposite block or to copy it there.
import { cellAt, n } from "./layout";
import { mirrored } from "./symbols";
import { firstLanes } from "./vectors";

const HALF_TRANSPOSED = memory.data(256, 16);
const TRANSPOSED = memory.data(256, 16);

function zipLow(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

function zipHigh(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

/**
 * Four rounds of zipping row k with row k + 8 transpose a block. This does two, for four rows that mix only together.
 */
function zipTwice(from: usize, step: i32, to: usize): void {
  const a = v128.load(from);
  const b = v128.load(from + step);
  const c = v128.load(from + 2 * step);
  const d = v128.load(from + 3 * step);
  const lowAC = zipLow(a, c);
  const lowBD = zipLow(b, d);
  const highAC = zipHigh(a, c);
  const highBD = zipHigh(b, d);
  v128.store(to, zipLow(lowAC, lowBD));
  v128.store(to, zipHigh(lowAC, lowBD), 16);
  v128.store(to, zipLow(highAC, highBD), 32);
  v128.store(to, zipHigh(highAC, highBD), 48);
}

function zipBlockTwice(from: usize, step: i32, to: usize): void {
  inline.always(zipTwice(from, 4 * step, to));
  inline.always(zipTwice(from + step, 4 * step, to + 64));
  inline.always(zipTwice(from + 2 * step, 4 * step, to + 128));
  inline.always(zipTwice(from + 3 * step, 4 * step, to + 192));
}

/** Writes the transpose of a block to TRANSPOSED. */
function transpose(block: usize, width: i32): void {
  inline.always(zipBlockTwice(block, width, HALF_TRANSPOSED));
  inline.always(zipBlockTwice(HALF_TRANSPOSED, 16, TRANSPOSED));
}

/** Whether the two cells of every game match. */
export function mirrorsAgree(): bool {
  const teams = n;
  const width = teams + 1;
  let differences = i8x16.splat(0);
  for (let top = 0; top < teams; top += 16) {
    const end = <usize>(16 * min(teams - top, 16));
    for (let side = 0; side <= top; side += 16) {
      transpose(cellAt(side, top), width);
      let row = cellAt(top, side);
      let offset: usize = 0;
      let inBlock = i8x16.splat(0);
      do {
        inBlock = v128.or(inBlock, v128.xor(v128.load(row), mirrored(v128.load(offset, TRANSPOSED))));
        row += width;
        offset += 16;
      } while (offset < end);
      differences = v128.or(differences, v128.and(inBlock, firstLanes(teams - side)));
    }
  }
  return !v128.any_true(differences);
}

/**
 * Copies each result from the row of the team that chose it to its opponent's row, and leaves dots on the diagonal.
 * `alsoUpwards` is needed if teams went out of order, so that some results were written below the diagonal.
 */
export function mirrorResults(alsoUpwards: bool): void {
  const teams = n;
  const width = teams + 1;
  for (let top = 0; top < teams; top += 16) {
    const end = <usize>(16 * min(teams - top, 16));
    const last = alsoUpwards ? teams - 1 : top;
    for (let side = 0; side <= last; side += 16) {
      transpose(cellAt(side, top), width);
      const inTable = firstLanes(teams - side);
      let row = cellAt(top, side);
      let offset: usize = 0;
      do {
        // A dot's byte is less than that of any result, so the maximum keeps whichever side has the result.
        v128.store(row, i8x16.max_u(v128.load(row), v128.and(mirrored(v128.load(offset, TRANSPOSED)), inTable)));
        row += width;
        offset += 16;
      } while (offset < end);
    }
  }
}
