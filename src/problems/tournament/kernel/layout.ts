// The kernel's memory. The instance's own text is the table: results are written over its dots.

export const MAX_TEAMS = 2048;

/** i16 for each team: the points that it needs from its open games. */
export const NEED = memory.data(2 * MAX_TEAMS, 16);
/** i16 for each team: the points of its open games that it can do without. After the guess, it holds the excess. */
export const SPARE = memory.data(2 * MAX_TEAMS, 16);
/** u8 for each team: 0xff if it has an open game and has not had its turn yet. */
export const WAITING = memory.data(MAX_TEAMS, 16);

export let n: i32 = 0;
/** The number of bytes in a bit row, which is a multiple of 16. */
export let rowBytes: i32 = 0;
export let textLength: i32 = 0;

/** A bit row for each team: its opponents in the open games. Its own bit and those from n on mean nothing. */
export let opponents: usize = 0;
/** Working memory, with room for three bit rows for each team and two more. */
export let scratch: usize = 0;
/** The instance's text below its n line. Passes over whole blocks also read up to 16 rows past the table. */
export let text: usize = 0;

/** Lays out the workspace, and returns where the text goes. There is room before the text for the n line. */
export function prepare(workspace: usize, teams: i32, length: i32): usize {
  n = teams;
  rowBytes = ((n + 127) >> 7) << 4;
  textLength = length;
  opponents = workspace;
  scratch = opponents + n * rowBytes;
  text = scratch + (3 * n + 2) * rowBytes + 16;
  return text;
}

export function cellAt(team: i32, opponent: i32): usize {
  return text + team * (n + 1) + opponent;
}

export function getNeed(team: i32): i32 {
  return load<i16>(2 * team, NEED);
}

export function getSpare(team: i32): i32 {
  return load<i16>(2 * team, SPARE);
}

export function setNeed(team: i32, points: i32): void {
  store<i16>(2 * team, points, NEED);
}

export function setSpare(team: i32, points: i32): void {
  store<i16>(2 * team, points, SPARE);
}
