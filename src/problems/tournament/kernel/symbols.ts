// The table's symbols, singly and 16 at a time.

export const DOT: i8 = 0x2e;
export const WIN: i8 = 0x57;
export const LOSS: i8 = 0x4c;
/** "W" and "L" differ in these bits, and so do "w" and "l". */
export const OTHER_SIDE: i8 = 0x1b;

/** The symbol for 0 to 3 points, in the low byte. The constant's bytes spell "LlwW". */
export function pointsToSymbol(points: i32): i32 {
  return 0x57776c4c >> (8 * points);
}

/** The points of a result's symbol, looked up by its bits 4 and 5, in which the four results differ. */
export function symbolToPoints(symbol: i32): i32 {
  return (0b10_01_11_00 >> ((symbol >> 3) & 6)) & 3;
}

export function areOpen(symbols: v128): v128 {
  return i8x16.eq(symbols, i8x16.splat(DOT));
}

/** The same games as the opponents see them. A dot is first raised to the byte that the flip turns back into a dot. */
export function mirrored(symbols: v128): v128 {
  return v128.xor(i8x16.max_u(symbols, i8x16.splat(DOT ^ OTHER_SIDE)), i8x16.splat(OTHER_SIDE));
}
