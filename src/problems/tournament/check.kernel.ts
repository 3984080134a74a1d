// The checker's fast path, which only says whether an answer in clean form is right. It works on the text, and shares
// no code with the solver's kernel. The instance is known to be valid, so its "#" and line ends are in place.

/** A transposed block of 16 × 16 cells. */
const COLUMNS = memory.data(256, 16);
/** The same block, halfway through its transposition. */
const PAIRS = memory.data(256, 16);

function laneNumbers(): v128 {
  return i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

function is(bytes: v128, symbol: i8): v128 {
  return i8x16.eq(bytes, i8x16.splat(symbol));
}

/** Whether each row keeps the decided games, decides the open ones, and adds up to its total. */
function rowsHold(given: usize, answer: usize, n: i32): bool {
  const width = n + 1;
  let totalAt = given + n * width;
  let faults = i8x16.splat(0);
  let row = 0;
  do {
    let sums = i8x16.splat(0);
    let at = row;
    // The line end is compared like any other cell. The bytes after it are masked out.
    const end = row + width;
    do {
      const inRow = i8x16.lt_s(laneNumbers(), i8x16.splat(<i8>min(end - at, 16)));
      const before = v128.load(given + at);
      const after = v128.load(answer + at);
      const lowerCase = v128.or(after, i8x16.splat(0x20));
      const won = is(lowerCase, 0x77);
      const open = is(before, 0x2e);
      const isValid = v128.bitselect(v128.or(won, is(lowerCase, 0x6c)), i8x16.eq(before, after), open);
      faults = v128.or(faults, v128.andnot(inRow, isValid));
      // A true comparison is −1: two points for a win, and one more for "W" and for "l".
      const points = i8x16.add(i8x16.add(won, won), v128.or(is(after, 0x57), is(after, 0x6c)));
      sums = i16x8.sub(sums, i16x8.extadd_pairwise_i8x16_s(v128.and(points, inRow)));
      at += 16;
    } while (at < end);
    const halves = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
    const quarters = <u32>halves + <u32>(halves >>> 32);
    let total: u32 = 0;
    for (let symbol = <u32>load<u8>(totalAt++); symbol > 0x20; symbol = <u32>load<u8>(totalAt++)) {
      if (symbol < 0x30 || total > 9999) return false;
      total = 10 * total + symbol - 0x30;
    }
    if (total !== (quarters & 0xffff) + (quarters >>> 16)) return false;
    row = end;
  } while (row < n * width);
  return !v128.any_true(faults);
}

/** The first half of a transposition: turns four rows into four vectors that each hold four of their columns. */
function gatherFour(from: usize, width: i32, to: usize): void {
  const a = v128.load(from);
  const b = v128.load(from + width);
  const c = v128.load(from + 2 * width);
  const d = v128.load(from + 3 * width);
  const leftAB = i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const leftCD = i8x16.shuffle(c, d, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const rightAB = i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  const rightCD = i8x16.shuffle(c, d, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  v128.store(to, i16x8.shuffle(leftAB, leftCD, 0, 8, 1, 9, 2, 10, 3, 11));
  v128.store(to, i16x8.shuffle(leftAB, leftCD, 4, 12, 5, 13, 6, 14, 7, 15), 64);
  v128.store(to, i16x8.shuffle(rightAB, rightCD, 0, 8, 1, 9, 2, 10, 3, 11), 128);
  v128.store(to, i16x8.shuffle(rightAB, rightCD, 4, 12, 5, 13, 6, 14, 7, 15), 192);
}

/**
 * The second half of a transposition: turns the four vectors that hold the same four columns into one for each column.
 */
function joinFour(offset: usize): void {
  const a = v128.load(offset, PAIRS);
  const b = v128.load(offset, PAIRS + 16);
  const c = v128.load(offset, PAIRS + 32);
  const d = v128.load(offset, PAIRS + 48);
  const firstAB = i32x4.shuffle(a, b, 0, 4, 1, 5);
  const firstCD = i32x4.shuffle(c, d, 0, 4, 1, 5);
  const lastAB = i32x4.shuffle(a, b, 2, 6, 3, 7);
  const lastCD = i32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(offset, i64x2.shuffle(firstAB, firstCD, 0, 2), COLUMNS);
  v128.store(offset, i64x2.shuffle(firstAB, firstCD, 1, 3), COLUMNS + 16);
  v128.store(offset, i64x2.shuffle(lastAB, lastCD, 0, 2), COLUMNS + 32);
  v128.store(offset, i64x2.shuffle(lastAB, lastCD, 1, 3), COLUMNS + 48);
}

/** Whether each game above the diagonal has the opposite result below it. "W" ^ "L" and "w" ^ "l" are both 0x1b. */
function gamesHold(answer: usize, n: i32): bool {
  const width = n + 1;
  let faults = i8x16.splat(0);
  for (let top = 0; top < n; top += 16) {
    for (let side = top; side < n; side += 16) {
      const below = answer + side * width + top;
      for (let k = 0; k < 4; k++) gatherFour(below + 4 * k * width, width, PAIRS + 16 * k);
      for (let k = 0; k < 4; k++) joinFour(64 * k);
      let row = answer + top * width + side;
      let diagonal = i8x16.splat(side === top ? 0 : -16);
      let wrong = i8x16.splat(0);
      let offset: usize = 0;
      do {
        const difference = v128.xor(v128.xor(v128.load(row), v128.load(offset, COLUMNS)), i8x16.splat(0x1b));
        wrong = v128.or(wrong, v128.and(difference, i8x16.gt_s(laneNumbers(), diagonal)));
        diagonal = i8x16.add(diagonal, i8x16.splat(1));
        row += width;
        offset += 16;
      } while (offset < 256);
      faults = v128.or(faults, v128.and(wrong, i8x16.lt_s(laneNumbers(), i8x16.splat(<i8>min(n - side, 16)))));
    }
  }
  return !v128.any_true(faults);
}

/** `given` is the instance below its n line, and `answer` has n lines of n + 1 bytes. */
export function accepts(given: usize, answer: usize, n: i32): bool {
  return rowsHold(given, answer, n) && gamesHold(answer, n);
}
