// Text to cells and back, 16 at a time, with full validation on the way in.
import { BLOCK, cellAt, DIAGONAL, NEED, n, OPEN, SPARE, stride, text, textLength } from "./layout";
import { addWidened, transpose } from "./vectors";

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const HASH: u8 = 0x23;
const DOT: u8 = 0x2e;

/** "LlwWLlwW.", then "#" at DIAGONAL. */
function symbolsOf(cells: v128): v128 {
  return i8x16.swizzle(i8x16(76, 108, 119, 87, 76, 108, 119, 87, 46, 0, 0, 0, 35, 0, 0, 0), cells);
}

/** The five symbols differ in their bits 3 to 6. Any other byte gives a cell of another symbol. */
function cellsOf(symbols: v128): v128 {
  const hash = v128.and(i16x8.shr_u(symbols, 3), i8x16.splat(15));
  return i8x16.swizzle(i8x16(0, 0, 0, 0, 0, 8, 0, 0, 0, 0, 3, 0, 0, 1, 2, 0), hash);
}

/** Checks the line ends and the diagonal, and opens the diagonal so that any other "#" is a stray symbol. */
function readFrame(): bool {
  const teams = n;
  for (let team = 0, row = text; team < teams; team++, row += teams + 1) {
    if (load<u8>(row + teams) !== NEWLINE || load<u8>(row + team) !== HASH) return false;
    store<u8>(row + team, DOT);
  }
  return true;
}

/**
 * Returns the stray symbols. A team's games are counted down its column, where one addition serves 16 teams: a cell
 * there holds the p points of its opponent, so it earned 3 − p.
 */
function readBlock(top: i32, side: i32): v128 {
  const width = n + 1;
  const step = stride;
  const rows = min(n - top, 16);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const beyond = i8x16.ge_s(lanes, i8x16.splat(<i8>min(n - side, 16)));
  const padding = v128.and(beyond, i8x16.splat(OPEN));
  let from = text + top * width + side;
  let to = cellAt(top, side);
  const end = to + rows * step;
  let strays = i8x16.splat(0);
  let conceded = i8x16.splat(0);
  let both = i8x16.splat(0);
  do {
    const symbols = v128.load(from);
    const cells = cellsOf(symbols);
    strays = v128.or(strays, v128.xor(symbols, symbolsOf(cells)));
    conceded = i8x16.add(conceded, v128.and(cells, i8x16.splat(3)));
    both = i8x16.add(both, cells);
    v128.store(to, i8x16.max_u(cells, padding));
    from += width;
    to += step;
  } while (to < end);
  const games = i16x8.shr_u(i8x16.sub(both, conceded), 3);
  // Of the 3 × rows points at stake, the team has earned or can still earn all but those conceded.
  const possible = i8x16.sub(i8x16.splat(<i8>(3 * rows)), conceded);
  addWidened(SPARE + 2 * side, possible);
  addWidened(NEED + 2 * side, i8x16.sub(i8x16.add(games, i8x16.add(games, games)), possible));
  return v128.andnot(strays, beyond);
}

function readBlocks(): bool {
  for (let side = 0; side < stride; side += 8) {
    v128.store(2 * side, i16x8.splat(0), NEED);
    // The diagonal is read as an open game.
    v128.store(2 * side, i16x8.splat(-3), SPARE);
  }
  let strays = i8x16.splat(0);
  for (let top = 0; top < stride; top += 16) {
    for (let side = 0; side < stride; side += 16) strays = v128.or(strays, readBlock(top, side));
  }
  memory.fill(cellAt(n, 0), OPEN, (stride - n) * stride);
  return !v128.any_true(strays);
}

/** Flipping the two low bits mirrors a result, and only raises OPEN and DIAGONAL. */
function mirroredRow(offset: usize): v128 {
  return v128.xor(v128.load(offset, BLOCK), i8x16.splat(3));
}

function disagreement(row: usize, offset: usize): v128 {
  return v128.xor(i8x16.min_u(mirroredRow(offset), i8x16.splat(OPEN)), v128.load(row));
}

function mirrorsAgree(): bool {
  const step = stride;
  let differences = i8x16.splat(0);
  for (let top = 0; top < step; top += 16) {
    for (let side = top; side < step; side += 16) {
      transpose(cellAt(side, top), step, BLOCK);
      let row = cellAt(top, side);
      let offset: usize = 0;
      do {
        differences = v128.or(differences, v128.or(disagreement(row, offset), disagreement(row + step, offset + 16)));
        row += 2 * step;
        offset += 32;
      } while (offset < 256);
    }
  }
  return !v128.any_true(differences);
}

export function readTable(): bool {
  if (!readFrame() || !readBlocks() || !mirrorsAgree()) return false;
  const step = stride + 1;
  for (let cell = cellAt(0, 0), end = cellAt(n, n); cell < end; cell += step) store<u8>(cell, DIAGONAL);
  return true;
}

/** Whether the totals are in clean form, each within reach, and add up. The host words any objection. */
export function readTotals(): bool {
  const teams = n;
  const end = text + textLength;
  store<u8>(end, 0);
  let at = text + teams * (teams + 1);
  let sum = 0;
  for (let team = 0; team < teams; team++) {
    let points = <u32>load<u8>(at++) - 0x30;
    if (points > 9) return false;
    for (let digit = <u32>load<u8>(at) - 0x30; digit <= 9; digit = <u32>load<u8>(++at) - 0x30) {
      if (points === 0 || points > 9999) return false;
      points = points * 10 + digit;
    }
    if (<i32>points > 3 * (teams - 1) || load<u8>(at++) !== (team < teams - 1 ? SPACE : NEWLINE)) return false;
    store<i16>(2 * team, <i32>load<i16>(2 * team, NEED) + points, NEED);
    store<i16>(2 * team, <i32>load<i16>(2 * team, SPARE) - points, SPARE);
    sum += points;
  }
  return at === end && 2 * sum === 3 * teams * (teams - 1);
}

/** Of the two sides of a game, the lower is the settled one. */
function mergeRow(row: usize, offset: usize): void {
  v128.store(row, i8x16.min_u(v128.load(row), mirroredRow(offset)));
}

/** Copies each settled game from the row of the team that chose it to its opponent's row. */
export function mirrorSettled(): void {
  const step = stride;
  for (let top = 0; top < step; top += 16) {
    for (let side = 0; side < step; side += 16) {
      transpose(cellAt(side, top), step, BLOCK);
      let row = cellAt(top, side);
      let offset: usize = 0;
      do {
        mergeRow(row, offset);
        mergeRow(row + step, offset + 16);
        row += 2 * step;
        offset += 32;
      } while (offset < 256);
    }
  }
}

export function writeTable(): void {
  const teams = n;
  const end = cellAt(teams, 0);
  const step = stride;
  let source = cellAt(0, 0);
  let row = text;
  do {
    let at = 0;
    do {
      v128.store(row + at, symbolsOf(v128.load(source + at)));
      at += 16;
    } while (at < teams);
    store<u8>(row + teams, NEWLINE);
    row += teams + 1;
    source += step;
  } while (source < end);
}
