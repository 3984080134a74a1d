// Rooks: add rooks until the board has n that do not attack each other. Each empty row takes the rightmost free column.
import { asBuffer } from "../../core/bytes.ts";
import { defineProblem, type Problem } from "../../core/problem.ts";
import { cleanSize, gridStart, makeValidator } from "../clean-grid.ts";
import { kernelsAreAvailable } from "../kernels.ts";
import { checkRooks } from "./check.ts";
import { families } from "./generate.ts";
import { parseBoard, ROOK, tidyRooks } from "./parse.ts";
import { shrinkRooks } from "./shrink.ts";
import { solveNaive } from "./solvers/naive.ts";
import { solveScan } from "./solvers/scan.ts";
import { readBoardByKernel, solveSimdScan } from "./solvers/simd-scan.ts";

const CONTEST = { min: 2, max: 1000 };

/** The contest promises at least one rook and at least one empty row. */
function inBounds(input: Uint8Array): boolean {
  const n = cleanSize(input);
  if (n < CONTEST.min || n > CONTEST.max) return false;
  const bytes = asBuffer(input);
  for (let row = 0, start = gridStart(n); row < n; row++, start += n + 1) {
    const rook = bytes.indexOf(ROOK, start);
    if (rook < 0) return row > 0;
    if (rook > start + n) return true;
  }
  return false;
}

export const rooks: Problem = defineProblem({
  id: "rooks",
  data: "bytes",
  validate: makeValidator(kernelsAreAvailable() ? readBoardByKernel : parseBoard, tidyRooks),
  size: cleanSize,
  inBounds,
  check: checkRooks,
  solvers: { ...(kernelsAreAvailable() ? { "simd-scan": solveSimdScan } : {}), scan: solveScan, naive: solveNaive },
  families,
  sizes: CONTEST,
  shrink: shrinkRooks,
});
