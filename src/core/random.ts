/** Seeded random numbers: the same sequence on every machine. */
export interface Random {
  /** A number from 0 up to, but not including, 1. */
  next(): number;
  /** An integer from `min` to `max`, both included. */
  int(min: number, max: number): number;
  /** Shuffles in place, and returns the array. */
  shuffle<T>(items: T[]): T[];
}

/** MurmurHash3's finaliser, which mixes the bits of a 32-bit integer. */
function scramble(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}

const GOLDEN_STEP = 0x9e3779b9;

/** Mixes several integers into one 32-bit seed. */
export function deriveSeed(...parts: number[]): number {
  let seed = 0;
  for (const part of parts) seed = scramble(scramble(seed + GOLDEN_STEP + Math.floor(part / 2 ** 32)) ^ part);
  return seed;
}

export function createRandom(seed: number): Random {
  let state = deriveSeed(seed);
  const next = (): number => {
    state = (state + GOLDEN_STEP) | 0;
    return scramble(state) / 2 ** 32;
  };
  const int = (min: number, max: number): number => min + Math.floor(next() * (max - min + 1));
  const shuffle = <T>(items: T[]): T[] => {
    for (let last = items.length - 1; last > 0; last--) {
      const picked = int(0, last);
      [items[last], items[picked]] = [items[picked], items[last]];
    }
    return items;
  };
  return { next, int, shuffle };
}
