// The checker's quick path: whether an answer in clean form is right. It walks the instance and the answer together,
// from one square that is not empty in both to the next, and never builds the solution.

/** u8 for each column: 1 once a row above has its rook there. */
const USED = memory.data(10_000, 16);

let lastAdded = 0;

function marksAt(given: usize, answer: usize): v128 {
  const dots = i8x16.splat(0x2e);
  return v128.or(v128.xor(v128.load(given), dots), v128.xor(v128.load(answer), dots));
}

function emptyBits(marks: v128, shift: u64): u64 {
  return (<u64>i8x16.bitmask(i8x16.eq(marks, i8x16.splat(0)))) << shift;
}

/** The first offset from `from` on where either board holds something. The instance's line end is one. */
function nextMark(given: usize, answer: usize, from: i32): i32 {
  let at = from - 64;
  let a: v128, b: v128, c: v128, d: v128;
  do {
    at += 64;
    a = marksAt(given + at, answer + at);
    b = marksAt(given + at + 16, answer + at + 16);
    c = marksAt(given + at + 32, answer + at + 32);
    d = marksAt(given + at + 48, answer + at + 48);
  } while (!v128.any_true(v128.or(v128.or(a, b), v128.or(c, d))));
  return at + <i32>ctz(~(emptyBits(a, 0) | emptyBits(b, 16) | emptyBits(c, 32) | emptyBits(d, 48)));
}

export function begin(n: i32): void {
  memory.fill(USED, 0, n);
  lastAdded = n;
}

/** Each row has one rook, in a column of its own. A given rook stays, and the added ones descend to the left. */
export function acceptsRows(given: usize, answer: usize, n: i32, rows: i32): bool {
  for (let start = 0; start < rows * (n + 1); start += n + 1) {
    const end = start + n;
    if (load<u8>(given + end) !== 0x0a || load<u8>(answer + end) !== 0x0a) return false;
    const rook = inline.always(nextMark(given, answer, start));
    const column = rook - start;
    if (load<u8>(answer + rook) !== 0x57 || load<u8>(column, USED) !== 0) return false;
    if (inline.always(nextMark(given, answer, rook + 1)) !== end) return false;
    store<u8>(column, 1, USED);
    if (load<u8>(given + rook) === 0x57) continue;
    if (load<u8>(given + rook) !== 0x2e || column >= lastAdded) return false;
    lastAdded = column;
  }
  return true;
}
