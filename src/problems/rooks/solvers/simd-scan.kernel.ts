// Reads and validates a board, in which every byte but the rooks and the line ends must be a dot. A search that stops
// at each rook would be mispredicted in every row. So the kernel first notes which of 64 blocks hold anything but dots,
// and then reads only those blocks.

const LARGEST_BOARD = 10_000;
const NO_ROOK = -1;
const BLOCK = 128;

/** i32 for each row: the column of its rook. */
export const COLUMN_OF = memory.data(4 * LARGEST_BOARD, 16);
/** u8 for each column: 1 if it holds a rook. An empty row writes to index NO_ROOK, in the padding before the array. */
export const TAKEN = memory.data(16 + LARGEST_BOARD, 16) + 16;

function areDots(squares: v128): v128 {
  return i8x16.eq(squares, i8x16.splat(0x2e));
}

function bothDots(first: v128, second: v128): v128 {
  return v128.and(areDots(first), areDots(second));
}

function isEmpty(block: usize): bool {
  const a = bothDots(v128.load(block), v128.load(block, 16));
  const b = bothDots(v128.load(block, 32), v128.load(block, 48));
  const c = bothDots(v128.load(block, 64), v128.load(block, 80));
  const d = bothDots(v128.load(block, 96), v128.load(block, 112));
  return i8x16.bitmask(v128.and(v128.and(a, b), v128.and(c, d))) === 0xffff;
}

/** A bit for each of the next 64 bytes, set where it is not a dot. */
function marksIn(at: usize): u64 {
  const low = i8x16.bitmask(areDots(v128.load(at))) | (i8x16.bitmask(areDots(v128.load(at, 16))) << 16);
  const high = i8x16.bitmask(areDots(v128.load(at, 32))) | (i8x16.bitmask(areDots(v128.load(at, 48))) << 16);
  return ~(<u64>(<u32>low) | ((<u64>high) << 32));
}

/** A bit for each of up to 64 blocks, set where it holds anything but dots. */
function blocksInUse(start: usize, end: usize): u64 {
  let used: u64 = 0;
  let bit: u64 = 1;
  let block = start;
  do {
    used |= select<u64>(0, bit, inline.always(isEmpty(block)));
    bit <<= 1;
    block += BLOCK;
  } while (block < end);
  return used;
}

/**
 * Reads the rows from `top` up to `bottom`, which begin at `text`. Returns whether all are clean, with at most one
 * rook.
 */
export function readRows(text: usize, n: i32, top: i32, bottom: i32): bool {
  if (top === 0) memory.fill(TAKEN, 0, (n + 15) & ~15);
  const end = text + (bottom - top) * (n + 1);
  let row = top;
  let lineEnd = text + n;
  let column = NO_ROOK;
  for (let start = text & ~63; start < end; start += 64 * BLOCK) {
    for (let used = blocksInUse(start, min(start + 64 * BLOCK, end)); used !== 0; used &= used - 1) {
      const block = start + BLOCK * <usize>ctz(used);
      let low = inline.always(marksIn(block));
      let high = inline.always(marksIn(block + 64));
      do {
        const at = block + <usize>(ctz(low) + select<u64>(ctz(high), 0, low === 0));
        high &= high - <u64>(low === 0);
        low &= low - 1;
        if (at >= lineEnd) {
          if (load<u8>(lineEnd) !== 0x0a) return false;
          store<i32>(4 * row, column, COLUMN_OF);
          store<u8>(TAKEN + column, 1);
          if (++row === bottom) return true;
          lineEnd += n + 1;
          column = NO_ROOK;
        } else if (at >= text) {
          if (load<u8>(at) !== 0x57) return false;
          if (column !== NO_ROOK) return false;
          column = <i32>(at - lineEnd) + n;
        }
      } while ((low | high) !== 0);
    }
  }
  return false;
}

/** Call this after the last rows. Returns whether no two rooks share a column, by counting rooks and taken columns. */
export function columnsDiffer(n: i32): bool {
  let rooks = 0;
  for (let row = 0; row < n; row++) rooks += <i32>(load<i32>(4 * row, COLUMN_OF) !== NO_ROOK);
  for (let column = 0; column < n; column += 8) rooks -= <i32>popcnt(load<u64>(column, TAKEN));
  return rooks === 0;
}
