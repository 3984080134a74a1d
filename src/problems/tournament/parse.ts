// The fast parser: clean bytes to a season.
import { NEWLINE, SPACE } from "../../core/bytes.ts";
import { gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";

export const LARGEST_TABLE = 2000;

// A cell is the row team's points (0 to 3), with SETTLED added where a solver chose them.
export const SETTLED = 4;
export const OPEN = 8;
const DIAGONAL = 12;
const STRAY = 16;

export interface Season {
  n: number;
  /** n × n, row by row. */
  cells: Uint8Array;
  totals: number[];
  /** Each team's points from decided games. */
  earned: Int32Array;
  /** Each team's number of open games. */
  left: Int32Array;
}

const SYMBOLS = Buffer.from("LlwWLlwW....#");
const CELL_OF = new Uint8Array(256).fill(STRAY);
for (const cell of [0, 1, 2, 3, OPEN]) CELL_OF[SYMBOLS[cell]] = cell;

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
  const start = gridStart(n);
  const cells = new Uint8Array(n * n);
  const earned = new Int32Array(n);
  const left = new Int32Array(n);
  for (let team = 0; team < n; team++) {
    const row = start + team * (n + 1);
    if (input[row + team] !== SYMBOLS[DIAGONAL] || input[row + n] !== NEWLINE) throw NOT_CLEAN;
    cells[team * n + team] = DIAGONAL;
    let faults = 0;
    for (let other = team + 1; other < n; other++) {
      const cell = CELL_OF[input[row + other]];
      const mirror = CELL_OF[input[start + other * (n + 1) + team]];
      // Branch-free, since open and decided games alternate unpredictably.
      const open = (cell >> 3) & 1;
      faults |= ((cell | mirror) & STRAY) | (cell ^ mirror ^ (3 - 3 * open));
      cells[team * n + other] = cell;
      cells[other * n + team] = mirror;
      earned[team] += cell & 3;
      earned[other] += mirror & 3;
      left[team] += open;
      left[other] += open;
    }
    if (faults !== 0) throw NOT_CLEAN;
  }
  return { n, cells, totals: parseTotals(input, n), earned, left };
}

export function settle({ n, cells }: Season, team: number, other: number, points: number): void {
  cells[team * n + other] = SETTLED | points;
  cells[other * n + team] = SETTLED | (3 - points);
}

export function formatTable({ n, cells }: Season): Uint8Array {
  const output = new Uint8Array(n * (n + 1));
  for (let team = 0, from = 0, to = 0; team < n; team++) {
    for (let other = 0; other < n; other++) output[to++] = SYMBOLS[cells[from++]];
    output[to++] = NEWLINE;
  }
  return output;
}
