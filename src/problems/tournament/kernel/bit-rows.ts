// A bit row is a set of teams, with one bit for each team.
import { MAX_TEAMS, n, rowBytes } from "./layout";

export const MAX_ROW_BYTES = MAX_TEAMS / 8;

export function hasBit(row: usize, bit: i32): bool {
  return ((load<u64>(row + ((bit >> 6) << 3)) >> bit) & 1) !== 0;
}

export function setBit(row: usize, bit: i32): void {
  const word = row + ((bit >> 6) << 3);
  store<u64>(word, load<u64>(word) | ((<u64>1) << bit));
}

/** Clears the bit if `condition` holds, without a branch. */
export function clearBitIf(row: usize, bit: i32, condition: bool): void {
  const word = row + ((bit >> 6) << 3);
  store<u64>(word, load<u64>(word) & ~((<u64>condition) << bit));
}

export function clearBit(row: usize, bit: i32): void {
  inline.always(clearBitIf(row, bit, true));
}

export function setAllTeams(row: usize): void {
  for (let word = 0; word < rowBytes; word += 8) {
    const teams = max(n - 8 * word, 0);
    store<u64>(row + word, teams < 64 ? ((<u64>1) << teams) - 1 : -1);
  }
}
