// The checker's fast path, which only says whether an answer in clean form is right. It walks the instance and the
// answer together, and never builds the solution. It visits only the marks: the bytes that are not a dot in both, which
// in a right answer are each row's rook and its line end.

/** u8 for each column: 1 once a row above has its rook there. */
const USED = memory.data(10_000, 16);
/** i32 for each row of a strip: the offset of the answer's rook. */
const ROOKS = memory.data(4 * 256, 16);

/** The column of the last rook that the answer added. */
let lastAdded = 0;

function emptyIn(given: v128, answer: v128): v128 {
  const dots = i8x16.splat(0x2e);
  return v128.and(i8x16.eq(given, dots), i8x16.eq(answer, dots));
}

/** Whether the next 64 bytes hold a mark. */
function isMarked(given: usize, answer: usize): bool {
  const a = emptyIn(v128.load(given), v128.load(answer));
  const b = emptyIn(v128.load(given, 16), v128.load(answer, 16));
  const c = emptyIn(v128.load(given, 32), v128.load(answer, 32));
  const d = emptyIn(v128.load(given, 48), v128.load(answer, 48));
  return i8x16.bitmask(v128.and(v128.and(a, b), v128.and(c, d))) !== 0xffff;
}

/** A bit for each of the next 64 bytes, set where it is a mark. */
function marksIn(given: usize, answer: usize): u64 {
  const a = i8x16.bitmask(emptyIn(v128.load(given), v128.load(answer)));
  const b = i8x16.bitmask(emptyIn(v128.load(given, 16), v128.load(answer, 16)));
  const c = i8x16.bitmask(emptyIn(v128.load(given, 32), v128.load(answer, 32)));
  const d = i8x16.bitmask(emptyIn(v128.load(given, 48), v128.load(answer, 48)));
  return ~(<u64>(<u32>(a | (b << 16))) | ((<u64>(c | (d << 16))) << 32));
}

/** A bit for each of up to 64 pieces of 64 bytes, set where it holds a mark. A branch on each would be mispredicted. */
function markedPieces(given: usize, answer: usize, length: i32): u64 {
  let pieces: u64 = 0;
  let bit: u64 = 1;
  let at = 0;
  do {
    pieces |= select<u64>(bit, 0, inline.always(isMarked(given + at, answer + at)));
    bit <<= 1;
    at += 64;
  } while (at < length);
  return pieces;
}

/** Fills ROOKS, and returns whether each row has exactly one mark before its line end. */
function findRooks(given: usize, answer: usize, n: i32, rows: i32): bool {
  const size = rows * (n + 1);
  let row = 0;
  let end = n;
  let hasRook = false;
  for (let span = 0; span < size; span += 4096) {
    let pieces = markedPieces(given + span, answer + span, min(size - span, 4096));
    for (; pieces !== 0; pieces &= pieces - 1) {
      const piece = span + 64 * <i32>ctz(pieces);
      let marks = inline.always(marksIn(given + piece, answer + piece));
      do {
        const at = piece + <i32>ctz(marks);
        if (hasRook) {
          if (at !== end) return false;
          if (++row === rows) return true;
          end += n + 1;
        } else {
          if (at >= end) return false;
          store<i32>(4 * row, at, ROOKS);
        }
        hasRook = !hasRook;
        marks &= marks - 1;
      } while (marks !== 0);
    }
  }
  return false;
}

export function begin(n: i32): void {
  memory.fill(USED, 0, n);
  lastAdded = n;
}

/**
 * Checks the next strip of rows: each row has one rook, no column is used twice, every given rook stays, and each added
 * rook is left of the one added before. A strip has up to 64 KiB, and so at most 256 rows.
 */
export function acceptsRows(given: usize, answer: usize, n: i32, rows: i32): bool {
  if (!findRooks(given, answer, n, rows)) return false;
  let last = lastAdded;
  let faults = 0;
  for (let row = 0, start = 0; row < rows; row++, start += n + 1) {
    const rook = load<i32>(4 * row, ROOKS);
    const column = rook - start;
    const before = load<u8>(given + rook);
    const isAdded = <i32>(before === 0x2e) & <i32>(column < last);
    faults |= (load<u8>(given + start + n) ^ 0x0a) | (load<u8>(answer + start + n) ^ 0x0a);
    faults |= (load<u8>(answer + rook) ^ 0x57) | load<u8>(column, USED) | select(0, before ^ 0x57, isAdded);
    store<u8>(column, 1, USED);
    last = select(column, last, isAdded);
  }
  lastAdded = last;
  return faults === 0;
}
