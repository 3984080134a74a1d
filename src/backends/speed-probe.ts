// A fixed piece of work whose time shows how fast the machine is at the moment. Stored benchmarks are compared
// through it, so it must never change.
import { performance } from "node:perf_hooks";

const WORDS = 1 << 14;
const STEPS = 100_000;
const TRIALS = 9;

const table = new Int32Array(WORDS);

/**
 * Mixes arithmetic, unpredictable branches and scattered memory access, with enough independent work to fill a core.
 */
function work(): void {
  table.fill(1);
  for (let step = 0, a = 1, b = 2; step < STEPS; step++) {
    a = (Math.imul(a, 1664525) + 1013904223) | 0;
    b ^= b << 13;
    b ^= b >>> 17;
    b ^= b << 5;
    table[a >>> 18] += table[b >>> 18] ^ step;
    if ((b & 15) === 0) table[step & (WORDS - 1)] ^= a;
  }
}

export function timeSpeedProbe(): number {
  const times: number[] = [];
  for (let trial = 0; trial < TRIALS; trial++) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  // The result is the median of the last five trials. The earlier ones warm up the compiler.
  return times.slice(-5).sort((a, b) => a - b)[2];
}
