// The tournament solver in AssemblyScript, compiled to WebAssembly SIMD by the build. O(n²) but for the repair.
import { guessResults } from "./level";
import { repair } from "./repair";
import { mirrorSettled, readTable, readTotals, writeTable } from "./table";

export { prepare } from "./layout";
export { isStuck } from "./repair";

export const SOLVED = 0;
export const MALFORMED = 1;
const UNSOLVED = 2;

export function solve(): i32 {
  if (!readTable()) return MALFORMED;
  if (!readTotals()) return UNSOLVED;
  guessResults();
  mirrorSettled();
  if (!repair()) return UNSOLVED;
  writeTable();
  return SOLVED;
}
