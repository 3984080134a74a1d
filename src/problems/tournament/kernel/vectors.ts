// Small operations that WebAssembly has no single instruction for.

/** Adds unsigned bytes into running 16-bit sums. */
export function accumulate(sums: v128, bytes: v128): v128 {
  return i16x8.add(sums, i16x8.extadd_pairwise_i8x16_u(bytes));
}

/** The sum of eight 16-bit lanes, which must be below 65,536. */
export function total(sums: v128): i32 {
  const folded = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
  return <i32>((folded * 0x0001000100010001) >>> 48);
}

/** Each byte becomes the sum of itself and all the bytes before it. */
export function runningSums(bytes: v128): v128 {
  let sums = i8x16.add(bytes, i64x2.shl(bytes, 8));
  sums = i8x16.add(sums, i64x2.shl(sums, 16));
  sums = i8x16.add(sums, i64x2.shl(sums, 32));
  return i8x16.add(sums, i8x16.swizzle(sums, i8x16(-1, -1, -1, -1, -1, -1, -1, -1, 7, 7, 7, 7, 7, 7, 7, 7)));
}

/** Adds 16 signed bytes to the 16 i16 values at `address`. */
export function addWidened(address: usize, bytes: v128): void {
  v128.store(address, i16x8.add(v128.load(address), i16x8.extend_low_i8x16_s(bytes)));
  v128.store(address, i16x8.add(v128.load(address, 16), i16x8.extend_high_i8x16_s(bytes)), 16);
}

function zipLow(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

function zipHigh(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

/** Two rounds of zipping row k with row k + 8, for the four rows that meet in them. Four rounds transpose a block. */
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

function zipBlockTwice(from: usize, fromStride: i32, to: usize): void {
  inline.always(zipTwice(from, 4 * fromStride, to));
  inline.always(zipTwice(from + fromStride, 4 * fromStride, to + 64));
  inline.always(zipTwice(from + 2 * fromStride, 4 * fromStride, to + 128));
  inline.always(zipTwice(from + 3 * fromStride, 4 * fromStride, to + 192));
}

const HALF_TRANSPOSED = memory.data(256, 16);

/** Writes the transpose of the 16 × 16 block at `from` to 256 bytes at `to`. */
export function transpose(from: usize, fromStride: i32, to: usize): void {
  inline.always(zipBlockTwice(from, fromStride, HALF_TRANSPOSED));
  inline.always(zipBlockTwice(HALF_TRANSPOSED, 16, to));
}
