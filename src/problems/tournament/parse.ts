// The fast parser: clean bytes to a season.
import { DOT, NEWLINE, SPACE } from "../../core/bytes.ts";
import { gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";

export const LARGEST_TABLE = 2000;

export interface Season {
  n: number;
  /** The n lines of the table, which a solver fills in and returns. */
  table: Uint8Array;
  totals: number[];
  /** Each team's points from decided games. */
  earned: Int32Array;
  /** Each team's number of open games. */
  left: Int32Array;
  /** A team's open games with later teams are `firstGame[team]` up to `firstGame[team + 1]`. */
  firstGame: Int32Array;
  /** For each open game, its later team. Valid until the next parse. */
  laterTeam: Uint16Array;
}

const [HASH, ...RESULTS] = Buffer.from("#LlwW");
const SYMBOL_OF = Uint8Array.from(RESULTS);

// One sum of weights holds both a team's points and, above them, its open games.
const OPEN_SHIFT = 13;
const OPEN = 1 << OPEN_SHIFT;
const WEIGHT = new Uint16Array(256).fill(100);
for (const [points, symbol] of RESULTS.entries()) WEIGHT[symbol] = points;
WEIGHT[DOT] = OPEN;

let gameMemory = new Uint16Array(0);

const MINUS = 0x2d;

export function parseTotals(input: Uint8Array, n: number): number[] {
  const totals: number[] = [];
  let at = gridEnd(n);
  for (let team = 0; team < n; team++) {
    const negative = input[at] === MINUS;
    const first = negative ? ++at : at;
    let total = 0;
    while (input[at] >= 0x30 && input[at] <= 0x39) total = total * 10 + input[at++] - 0x30;
    const padded = input[first] === 0x30 && (negative || at > first + 1);
    if (at === first || padded || input[at++] !== (team < n - 1 ? SPACE : NEWLINE)) throw NOT_CLEAN;
    totals.push(negative ? -total : total);
  }
  if (at !== input.length) throw NOT_CLEAN;
  return totals;
}

export function parseSeason(input: Uint8Array): Season {
  const n = requireCleanSize(input, LARGEST_TABLE);
  const table = new Uint8Array(input.subarray(gridStart(n), gridEnd(n)));
  if (gameMemory.length < (n * n) / 2) gameMemory = new Uint16Array(Math.ceil((n * n) / 2));
  const [laterTeam, weightOf] = [gameMemory, WEIGHT];
  const sums = new Int32Array(n);
  const firstGame = new Int32Array(n + 1);
  for (let team = 0, games = 0; team < n; team++) {
    const row = team * (n + 1);
    if (table[row + team] !== HASH || table[row + n] !== NEWLINE) throw NOT_CLEAN;
    let own = 0;
    let faults = 0;
    // Branch-free, since open and decided games alternate unpredictably.
    for (let other = team + 1, below = row + n + 1 + team; other < n; other++, below += n + 1) {
      const weight = weightOf[table[row + other]];
      const mirror = weightOf[table[below]];
      faults |= Math.imul(weight + mirror - 3, weight + mirror - 2 * OPEN);
      own += weight;
      sums[other] += mirror;
      laterTeam[games] = other;
      games += weight >> OPEN_SHIFT;
    }
    if (faults !== 0) throw NOT_CLEAN;
    sums[team] += own;
    firstGame[team + 1] = games;
  }
  const [earned, left] = [sums.map((sum) => sum & (OPEN - 1)), sums.map((sum) => sum >> OPEN_SHIFT)];
  return { n, table, totals: parseTotals(input, n), earned, left, firstGame, laterTeam };
}

export function settle({ n, table }: Season, team: number, other: number, points: number): void {
  table[team * (n + 1) + other] = SYMBOL_OF[points];
  table[other * (n + 1) + team] = SYMBOL_OF[3 - points];
}

/** Of a game that is decided or settled. */
export function pointsOf({ n, table }: Season, team: number, other: number): number {
  return WEIGHT[table[team * (n + 1) + other]];
}
