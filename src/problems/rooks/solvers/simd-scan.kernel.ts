// Reads a board in one pass, 128 squares at a time, and validates it: all but the rooks and the line ends are dots.

const LARGEST_BOARD = 10_000;
const NO_ROOK = -1;

/** i32 for each row: the column of its rook. */
export const COLUMN_OF = memory.data(4 * LARGEST_BOARD, 16);
/** u8 for each column: 1 if it holds a rook. */
export const TAKEN = memory.data(LARGEST_BOARD, 16);

function dotsAt(at: usize): v128 {
  return i8x16.eq(v128.load(at), i8x16.splat(0x2e));
}

function dotBits(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const low = i8x16.bitmask(first) | (i8x16.bitmask(second) << 16);
  const high = i8x16.bitmask(third) | (i8x16.bitmask(fourth) << 16);
  return <u64>(<u32>low) | ((<u64>high) << 32);
}

/** The first byte from `start` on that is no dot. There must be one. */
function skipDots(start: usize): usize {
  let at = start - 128;
  let a: v128, b: v128, c: v128, d: v128, e: v128, f: v128, g: v128, h: v128, all: v128;
  do {
    at += 128;
    a = dotsAt(at);
    b = dotsAt(at + 16);
    c = dotsAt(at + 32);
    d = dotsAt(at + 48);
    e = dotsAt(at + 64);
    f = dotsAt(at + 80);
    g = dotsAt(at + 96);
    h = dotsAt(at + 112);
    all = v128.and(v128.and(v128.and(a, b), v128.and(c, d)), v128.and(v128.and(e, f), v128.and(g, h)));
  } while (i8x16.bitmask(all) === 0xffff);
  const first = ctz(~inline.always(dotBits(a, b, c, d)));
  return at + <usize>(first + select<u64>(ctz(~inline.always(dotBits(e, f, g, h))), 0, first === 64));
}

/** Reads the rows from `top` up to `bottom`, which begin at `text`, and says whether they are valid. */
export function readRows(text: usize, n: i32, top: i32, bottom: i32): bool {
  if (top === 0) memory.fill(TAKEN, 0, n);
  for (let row = top, start = text; row < bottom; row++, start += n + 1) {
    const end = start + n;
    if (load<u8>(end) !== 0x0a) return false;
    let column = NO_ROOK;
    const found = inline.always(skipDots(start));
    if (found !== end) {
      column = <i32>(found - start);
      if (load<u8>(found) !== 0x57 || load<u8>(column, TAKEN) !== 0) return false;
      if (inline.always(skipDots(found + 1)) !== end) return false;
      store<u8>(column, 1, TAKEN);
    }
    store<i32>(4 * row, column, COLUMN_OF);
  }
  return true;
}
