// Proofs of infeasibility. Each is recomputed from the instance, so a solver cannot pass off a false one.
import { InfeasibleInstanceError, withPicture } from "../../core/errors.ts";
import { sum } from "../../core/lists.ts";
import { type Cell, LARGEST_PICTURE } from "../../core/verdict.ts";
import { counted, formatThousands, nounWithNames } from "../../core/words.ts";
import { drawGrid, gridRows, gridStart } from "../clean-grid.ts";

/** With more teams than this, the message gives its reason before their list, which would otherwise bury it. */
const TEAMS_NAMED_FIRST = 10;

const SURE_POINTS = new Uint8Array(256);
for (const [points, symbol] of Buffer.from("LlwW").entries()) SURE_POINTS[symbol] = points;

const IS_OPEN = new Uint8Array(256);
IS_OPEN[".".charCodeAt(0)] = 1;

/** Throws unless each total is within reach and together they hand out every point. */
export function requirePlausibleTotals(totals: number[]): void {
  const n = totals.length;
  for (const [team, total] of totals.entries()) {
    if (total >= 0 && total <= 3 * (n - 1)) continue;
    const bound = total < 0 ? "cannot have fewer than 0 points" : `can have at most ${3 * (n - 1)} points`;
    const wanted = Number.isSafeInteger(total) ? `is ${total}` : "has over 15 digits";
    throw new InfeasibleInstanceError(`team ${team + 1} ${bound}, but its total ${wanted}`);
  }
  const given = (3 * n * (n - 1)) / 2;
  if (sum(totals) !== given) {
    throw new InfeasibleInstanceError(`the totals add up to ${sum(totals)}, but the games give ${given} points`);
  }
}

/**
 * Returns the error that proves that `teams` must collect more points than their totals allow. If the proof does not
 * hold, returns a plain Error, which blames the solver.
 */
export function proveOverfull(input: Uint8Array, totals: number[], teams: number[]): Error {
  const n = totals.length;
  let decided = 0;
  let openCells = 0;
  for (const team of teams) {
    const row = gridStart(n) + team * (n + 1);
    for (let opponent = 0; opponent < n; opponent++) decided += SURE_POINTS[input[row + opponent]];
    for (const opponent of teams) openCells += IS_OPEN[input[row + opponent]];
  }
  const games = openCells / 2;
  const allowed = sum(teams.map((team) => totals[team]));
  if (decided + 3 * games <= allowed) return new Error("the solver's proof of infeasibility does not hold");

  const numbers = teams.map((team) => team + 1);
  const sources = `${formatThousands(decided)} from decided games, ${formatThousands(3 * games)} from ${counted(games, "open game")} among them`;
  const claim =
    teams.length === 1
      ? `already has ${counted(decided, "point")}`
      : `must share ${counted(decided + 3 * games, "point")} (${sources})`;
  const who = nounWithNames("team", numbers);
  const reason = `${claim} but may have only ${formatThousands(allowed)}`;
  const error = new InfeasibleInstanceError(
    teams.length > TEAMS_NAMED_FIRST ? `${teams.length} teams ${reason}: ${who}` : `${who} ${reason}`,
  );
  if (n > LARGEST_PICTURE) return error;
  const marks = teams.flatMap((team) => teams.map((opponent): Cell => [team, opponent]));
  return withPicture(error, drawGrid("instance", gridRows(input), marks));
}
