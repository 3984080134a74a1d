// Text to cells and back, 16 at a time, with full validation on the way in.
import { block, cellAt, hunger, left, n, OPEN, stride, text, textLength, VOID } from "./layout";
import { accumulate, total, transpose } from "./vectors";

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const HASH: u8 = 0x23;
const DOT: u8 = 0x2e;

/** "LlwWLlwW.", then "#" at VOID. */
function symbolsOf(cells: v128): v128 {
  return i8x16.swizzle(i8x16(76, 108, 119, 87, 76, 108, 119, 87, 46, 0, 0, 0, 35, 0, 0, 0), cells);
}

/** The five symbols differ in the xor of their nibbles. Any other byte gives a cell of another symbol. */
function cellsOf(symbols: v128): v128 {
  const hash = v128.and(v128.xor(symbols, i16x8.shr_u(symbols, 4)), i8x16.splat(15));
  return i8x16.swizzle(i8x16(2, 0, 3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 8, 0, 0, 0), hash);
}

/** Checks the line ends and the diagonal, and opens the diagonal so that any other "#" is a stray symbol. */
function readFrame(): bool {
  for (let team = 0; team < n; team++) {
    const row = text + team * (n + 1);
    if (load<u8>(row + n) !== NEWLINE || load<u8>(row + team) !== HASH) return false;
    store<u8>(row + team, DOT);
  }
  return true;
}

function readRows(): bool {
  const last = stride - 16;
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const inRow = i8x16.lt_s(lanes, i8x16.splat(<i8>(n - last)));
  let strays = i8x16.splat(0);
  for (let team = 0; team < n; team++) {
    const row = text + team * (n + 1);
    const target = cellAt(team, 0);
    let points = i8x16.splat(0);
    let both = i8x16.splat(0);
    for (let at = 0; at < stride; at += 16) {
      const symbols = v128.load(row + at);
      let cells = cellsOf(symbols);
      let wrong = v128.xor(symbols, symbolsOf(cells));
      if (at === last) {
        cells = v128.and(cells, inRow);
        wrong = v128.and(wrong, inRow);
      }
      strays = v128.or(strays, wrong);
      points = accumulate(points, v128.and(cells, i8x16.splat(3)));
      both = accumulate(both, cells);
      v128.store(target + at, cells);
    }
    v128.store(target + last, v128.bitselect(v128.load(target + last), i8x16.splat(VOID), inRow));
    store<u8>(target + team, VOID);
    const earned = total(points);
    const games = (total(both) - earned) / OPEN - 1;
    store<i16>(left + 2 * team, games);
    store<i16>(hunger + 2 * team, -2 * earned - 3 * games);
  }
  memory.fill(cellAt(n, 0), VOID, (stride - n) * stride);
  return !v128.any_true(strays);
}

function mirrorsAgree(): bool {
  const mirrorOf = i8x16(3, 2, 1, 0, 0, 0, 0, 0, 8, 0, 0, 0, 12, 0, 0, 0);
  let differences = i8x16.splat(0);
  for (let top = 0; top < stride; top += 16) {
    for (let side = top; side < stride; side += 16) {
      transpose(cellAt(side, top), stride, block);
      for (let k = 0; k < 16; k++) {
        const expected = i8x16.swizzle(mirrorOf, v128.load(block + 16 * k));
        differences = v128.or(differences, v128.xor(expected, v128.load(cellAt(top + k, side))));
      }
    }
  }
  return !v128.any_true(differences);
}

export function readTable(): bool {
  return readFrame() && readRows() && mirrorsAgree();
}

/** Whether the totals are in clean form, each within reach, and add up. The host words any objection. */
export function readTotals(): bool {
  const end = text + textLength;
  store<u8>(end, 0);
  let at = text + n * (n + 1);
  let sum = 0;
  for (let team = 0; team < n; team++) {
    let points = <u32>load<u8>(at++) - 0x30;
    if (points > 9) return false;
    for (let digit = <u32>load<u8>(at) - 0x30; digit <= 9; digit = <u32>load<u8>(++at) - 0x30) {
      if (points === 0 || points > 9999) return false;
      points = points * 10 + digit;
    }
    if (<i32>points > 3 * (n - 1) || load<u8>(at++) !== (team < n - 1 ? SPACE : NEWLINE)) return false;
    store<i16>(hunger + 2 * team, <i32>load<i16>(hunger + 2 * team) + 2 * points);
    sum += points;
  }
  return at === end && 2 * sum === 3 * n * (n - 1);
}

function mirrorBlock(top: i32, side: i32): void {
  transpose(cellAt(side, top), stride, block);
  for (let k = 0; k < 16; k++) {
    // Flipping the points mirrors a result, and only raises OPEN and VOID, so the minimum is the settled side.
    const mirrored = v128.xor(v128.load(block + 16 * k), i8x16.splat(3));
    v128.store(cellAt(top + k, side), i8x16.min_u(v128.load(cellAt(top + k, side)), mirrored));
  }
}

/** Copies each settled game from the row of the team that chose it to its opponent's row. */
export function mirrorSettled(): void {
  for (let top = 0; top < stride; top += 16) {
    for (let side = 0; side < stride; side += 16) mirrorBlock(top, side);
  }
}

export function writeTable(): void {
  for (let team = 0; team < n; team++) {
    const row = text + team * (n + 1);
    const source = cellAt(team, 0);
    for (let at = 0; at < n; at += 16) v128.store(row + at, symbolsOf(v128.load(source + at)));
    store<u8>(row + n, NEWLINE);
  }
}
