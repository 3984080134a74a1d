// Small operations that WebAssembly has no single instruction for.

/** Adds unsigned bytes into running 16-bit sums. */
export function accumulate(sums: v128, bytes: v128): v128 {
  return i16x8.add(sums, i16x8.extadd_pairwise_i8x16_u(bytes));
}

/** The sum of eight 16-bit lanes, which must be below 65,536. */
export function sumLanes(sums: v128): i32 {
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

export function laneNumbers(): v128 {
  return i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

/** A mask of the first `count` lanes. */
export function firstLanes(count: i32): v128 {
  return i8x16.lt_s(laneNumbers(), i8x16.splat(<i8>min(count, 16)));
}

/** Subtracts 16 signed bytes from the 16 i16 values at `address`. */
export function subtractWidened(address: usize, bytes: v128): void {
  v128.store(address, i16x8.sub(v128.load(address), i16x8.extend_low_i8x16_s(bytes)));
  v128.store(address, i16x8.sub(v128.load(address, 16), i16x8.extend_high_i8x16_s(bytes)), 16);
}
