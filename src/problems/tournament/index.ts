// Tournament: decide the open games of a round robin so that every team reaches its total. Each game shares out three
// points, and "L", "l", "w" and "W" stand for 0 to 3 of them. README.md explains the solvers.
import { defineProblem, type Problem } from "../../core/problem.ts";
import { cleanSize, makeValidator } from "../clean-grid.ts";
import { kernelsAreAvailable } from "../kernels.ts";
import { checkTournament } from "./check.ts";
import { families } from "./generate.ts";
import { parseSeason, tidyTournament } from "./parse.ts";
import { shrinkTournament } from "./shrink.ts";
import { solveBitset } from "./solvers/bitset.ts";
import { solveDinic } from "./solvers/dinic.ts";
import { solveEdmondsKarp } from "./solvers/edmonds-karp.ts";
import { solvePushRelabel } from "./solvers/push-relabel.ts";
import { requireCleanByKernel, solveSimd } from "./solvers/simd.ts";

const CONTEST = { min: 2, max: 100 };

export const tournament: Problem = defineProblem({
  id: "tournament",
  data: "bytes",
  validate: makeValidator(kernelsAreAvailable() ? requireCleanByKernel : parseSeason, tidyTournament),
  size: cleanSize,
  inBounds(input) {
    const n = cleanSize(input);
    return n >= CONTEST.min && n <= CONTEST.max;
  },
  check: checkTournament,
  solvers: {
    ...(kernelsAreAvailable() ? { simd: solveSimd } : {}),
    bitset: solveBitset,
    dinic: solveDinic,
    "push-relabel": solvePushRelabel,
    "edmonds-karp": solveEdmondsKarp,
  },
  families,
  sizes: CONTEST,
  shrink: shrinkTournament,
});
