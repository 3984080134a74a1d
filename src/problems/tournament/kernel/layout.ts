// The kernel's memory. Rows are padded to whole vectors, and the table to a whole number of 16 × 16 blocks.

// A cell is the row team's points (0 to 3), with SETTLED added where the kernel chose them.
export const SETTLED: u8 = 4;
export const OPEN: u8 = 8;
/** The diagonal and the padding. */
export const VOID: u8 = 12;

export let n: i32 = 0;
/** n, rounded up to a multiple of 16. */
export let stride: i32 = 0;
/** Bytes in a bit row, a multiple of 16. */
export let rowBytes: i32 = 0;
export let textLength: i32 = 0;

/** The instance below its n line; the answer is written over it. */
export let text: usize = 0;
/** u8, stride × stride. */
export let cells: usize = 0;
/** i16 for each team: twice what it still needs, less 3 for each open game. */
export let hunger: usize = 0;
/** i16 for each team: its open games. */
export let left: usize = 0;
/** u8 for each team: 0xff until it has had its turn. */
export let waiting: usize = 0;
/** i8 for each team: how far the level of the team in turn is above its hunger. */
export let depths: usize = 0;
/** i32 for each team: the points that it has too many. */
export let excess: usize = 0;
/** One 16 × 16 block. */
export let block: usize = 0;
/** A bit row for each team. */
export let arcs: usize = 0;
/** A bit row for each distance, and two more. */
export let layers: usize = 0;
export let reached: usize = 0;

let used: usize = 0;

/** With room on both sides for a vector that overhangs. */
function reserve(bytes: i32): usize {
  const start = (used + 16 + 63) & ~63;
  used = start + bytes + 16;
  return start;
}

export function prepare(teams: i32, length: i32): usize {
  n = teams;
  stride = (n + 15) & ~15;
  rowBytes = ((n + 127) >> 7) << 4;
  textLength = length;
  used = __heap_base;
  hunger = reserve(2 * stride);
  left = reserve(2 * stride);
  waiting = reserve(stride);
  depths = reserve(stride);
  excess = reserve(4 * stride);
  block = reserve(256);
  reached = reserve(rowBytes);
  arcs = reserve(n * rowBytes);
  layers = reserve((n + 2) * rowBytes);
  cells = reserve(stride * stride);
  text = reserve(length);
  const missingPages = <i32>(used >> 16) + 1 - memory.size();
  if (missingPages > 0 && memory.grow(missingPages) < 0) unreachable();
  return text;
}

export function cellAt(team: i32, other: i32): usize {
  return cells + team * stride + other;
}

export function excessOf(team: i32): i32 {
  return load<i32>(excess + 4 * team);
}

export function setExcess(team: i32, points: i32): void {
  store<i32>(excess + 4 * team, points);
}
