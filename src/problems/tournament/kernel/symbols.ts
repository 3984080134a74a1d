// The table's symbols, singly and 16 at a time.

export const DOT: i8 = 0x2e;
export const WIN: i8 = 0x57;
export const LOSS: i8 = 0x4c;
/** "W" and "L" differ in these bits, and so do "w" and "l". */
export const OTHER_SIDE: i8 = 0x1b;

/** "LlwW" */
export function symbolOf(points: i32): i32 {
  return 0x57776c4c >> (8 * points);
}

/** The four results differ in their bits 4 and 5. */
export function pointsOf(symbol: i32): i32 {
  return (0b10_01_11_00 >> ((symbol >> 3) & 6)) & 3;
}

export function areOpen(symbols: v128): v128 {
  return i8x16.eq(symbols, i8x16.splat(DOT));
}

/** The same games from the other side. A dot is first raised to the byte that flips back to a dot. */
export function mirrored(symbols: v128): v128 {
  return v128.xor(i8x16.max_u(symbols, i8x16.splat(DOT ^ OTHER_SIDE)), i8x16.splat(OTHER_SIDE));
}
