// The kernel's memory. Rows are padded to whole vectors, and the table to a whole number of 16 × 16 blocks.

// A cell is the row team's points (0 to 3), with SETTLED added where the kernel chose them.
export const SETTLED: u8 = 4;
/** The padding is open too, but holds no team that waits. */
export const OPEN: u8 = 8;
export const DIAGONAL: u8 = 12;

const MOST_TEAMS = 2048;

/** i16 for each team: the points that it needs from its open games. */
export const NEED = memory.data(2 * MOST_TEAMS, 16);
/** i16 for each team: the points of its open games that it can do without. */
export const SPARE = memory.data(2 * MOST_TEAMS, 16);
/** i16 for each team: its need less its spare points. Once the guess is under way, only this is kept up. */
export const HUNGER = memory.data(2 * MOST_TEAMS, 16);
/** u8 for each team: 0xff until it has had its turn. */
export const WAITING = memory.data(MOST_TEAMS, 16);
/** i8 for each team: how far the level of the team in turn is above its hunger. */
export const DEPTHS = memory.data(MOST_TEAMS, 16);
/** i32 for each team: the points that it has too many. */
const EXCESS = memory.data(4 * MOST_TEAMS, 16);
/** One 16 × 16 block. */
export const BLOCK = memory.data(256, 16);
/** One bit row. */
export const REACHED = memory.data(MOST_TEAMS / 8, 16);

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
/** A bit row for each team. */
export let arcs: usize = 0;
/** A bit row for each distance, and two more. */
export let layers: usize = 0;

/** Divides the workspace, and returns where the text goes. It has room for the n line before it. */
export function prepare(workspace: usize, teams: i32, length: i32): usize {
  n = teams;
  stride = (n + 15) & ~15;
  rowBytes = ((n + 127) >> 7) << 4;
  textLength = length;
  cells = workspace;
  arcs = cells + stride * stride;
  layers = arcs + n * rowBytes;
  text = layers + (n + 2) * rowBytes + 16;
  return text;
}

export function cellAt(team: i32, other: i32): usize {
  return cells + team * stride + other;
}

export function excessOf(team: i32): i32 {
  return load<i32>(4 * team, EXCESS);
}

export function setExcess(team: i32, points: i32): void {
  store<i32>(4 * team, points, EXCESS);
}
