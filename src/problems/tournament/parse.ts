// Reads a table: `parseSeason` takes clean bytes, and `tidyTournament` brings other forms to the clean one.
import { DOT, NEWLINE, SPACE } from "../../core/bytes.ts";
import { InvalidInstanceError, withPicture } from "../../core/errors.ts";
import type { Cell } from "../../core/verdict.ts";
import { counted, quoted } from "../../core/words.ts";
import { drawGrid, formatGrid, gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";
import { columnOfCell, errorAt, type GridFormat, type Line, lineTokens, TolerantReader } from "../tolerant-reader.ts";

export const LARGEST_TABLE = 2000;

export interface Season {
  n: number;
  /** The n lines of the table, which a solver fills in and returns. */
  table: Uint8Array;
  totals: number[];
  /** Each team's points from decided games. */
  earned: Int32Array;
  /** Each team's number of open games. */
  openGames: Int32Array;
  /** Open games are numbered. A team's games against later teams are `firstGame[team]` up to `firstGame[team + 1]`. */
  firstGame: Int32Array;
  /** For each open game, the later of its two teams. The array is valid until the next parse. */
  laterTeam: Uint16Array;
}

const [HASH, ...RESULTS] = Buffer.from("#LlwW");
const RESULT_SYMBOLS = Uint8Array.from(RESULTS);

// A symbol's weight is its points, or OPEN for an open game. So one sum holds a team's points in its low bits, and its
// number of open games above them. The two weights of a valid game add up to 3 or to 2 × OPEN.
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
  const laterTeam = gameMemory;
  const weights = WEIGHT;
  const sums = new Int32Array(n);
  const firstGame = new Int32Array(n + 1);
  for (let team = 0, games = 0; team < n; team++) {
    const row = team * (n + 1);
    if (table[row + team] !== HASH || table[row + n] !== NEWLINE) throw NOT_CLEAN;
    let rowSum = 0;
    let faults = 0;
    // This loop has no branch, since open and decided games alternate unpredictably.
    for (let opponent = team + 1, below = row + n + 1 + team; opponent < n; opponent++, below += n + 1) {
      const weight = weights[table[row + opponent]];
      const mirror = weights[table[below]];
      faults |= Math.imul(weight + mirror - 3, weight + mirror - 2 * OPEN);
      rowSum += weight;
      sums[opponent] += mirror;
      laterTeam[games] = opponent;
      games += weight >> OPEN_SHIFT;
    }
    if (faults !== 0) throw NOT_CLEAN;
    sums[team] += rowSum;
    firstGame[team + 1] = games;
  }
  const earned = sums.map((sum) => sum & (OPEN - 1));
  const openGames = sums.map((sum) => sum >> OPEN_SHIFT);
  return { n, table, totals: parseTotals(input, n), earned, openGames, firstGame, laterTeam };
}

/** Writes a game's result on both sides of the diagonal. `team` gets `points`, and its opponent the rest. */
export function settle({ n, table }: Season, team: number, opponent: number, points: number): void {
  table[team * (n + 1) + opponent] = RESULT_SYMBOLS[points];
  table[opponent * (n + 1) + team] = RESULT_SYMBOLS[3 - points];
}

/** The points that `team` has from its game against `opponent`, which must have a result. */
export function gamePoints({ n, table }: Season, team: number, opponent: number): number {
  return WEIGHT[table[team * (n + 1) + opponent]];
}

const FORMAT: GridFormat = { problem: "tournament", symbols: "WwlL.#", foldsCase: false, largest: LARGEST_TABLE };

/** A total is cut to this many digits. More would leave it just as far out of reach, and could fill the heap. */
const MAX_TOTAL_DIGITS = 40;

const MIRROR: Record<string, string> = { W: "L", w: "l", l: "w", L: "W", ".": "." };

function requireConsistent(rows: string[], lines: Line[]): void {
  const refuse = (cause: string, ...marks: Cell[]): never => {
    const [row, column] = marks[0];
    const error = errorAt(lines[row], columnOfCell(lines[row], column), cause);
    throw withPicture(error, drawGrid("instance", rows, marks));
  };
  for (const [team, row] of rows.entries()) {
    if (row[team] !== "#") refuse(`the diagonal must hold "#", not ${quoted(row[team])}`, [team, team]);
    const misplaced = row.indexOf("#") < team ? row.indexOf("#") : row.indexOf("#", team + 1);
    if (misplaced >= 0) refuse('"#" belongs on the diagonal only', [team, misplaced]);
    for (let opponent = 0; opponent < team; opponent++) {
      if (MIRROR[row[opponent]] === rows[opponent][team]) continue;
      const sides = `${rows[opponent][team]} on one side and ${row[opponent]} on the other`;
      refuse(`the game of teams ${opponent + 1} and ${team + 1} is ${sides}`, [team, opponent], [opponent, team]);
    }
  }
}

function readTotals(reader: TolerantReader, n: number): string[] {
  const totals: string[] = [];
  while (totals.length < n) {
    const line = reader.nextLine();
    if (!line) throw new InvalidInstanceError(`the table is followed by ${counted(totals.length, "total")}, not ${n}`);
    for (const token of lineTokens(line)) {
      if (totals.length === n) throw errorAt(line, token.index, `more than ${counted(n, "total")}`);
      if (!/^[+-]?\d+$/.test(token[0]))
        throw errorAt(line, token.index, `the total ${quoted(token[0])} is not an integer`);
      // A total is kept as text, since it may be too large for a number.
      const digits = token[0].slice(/^[+-]?0*/.exec(token[0])?.[0].length).slice(0, MAX_TOTAL_DIGITS);
      totals.push(digits === "" ? "0" : token[0].startsWith("-") ? `-${digits}` : digits);
    }
  }
  return totals;
}

/** Returns the clean form of a table as people save it, or throws the reason why it is invalid. */
export function tidyTournament(input: Uint8Array): Uint8Array {
  const reader = new TolerantReader(input);
  const { rows, lines } = reader.readGrid(FORMAT);
  requireConsistent(rows, lines);
  const totals = readTotals(reader, rows.length);
  reader.expectEnd();
  return formatGrid(rows, totals.join(" "));
}
