// Tells the built-in problems apart by their symbols.
import { DOT, NEWLINE } from "../core/bytes.ts";
import { InvalidInstanceError } from "../core/errors.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { quoted } from "../core/words.ts";
import { cleanSize, gridStart } from "./clean-grid.ts";
import { LARGEST_FLOOR } from "./painter/parse.ts";
import { lineCells, nonBlankLines, TolerantReader } from "./tolerant-reader.ts";

export type BuiltinId = "tournament" | "rooks" | "painter";

const [HASH, ROOK] = Buffer.from("#W");

/** Guesses the problem from the first symbols. The guess is right if that problem's fast parser accepts the input. */
export function guessProblem(input: Uint8Array): BuiltinId | undefined {
  const n = cleanSize(input);
  if (n === 0) return undefined;
  const start = gridStart(n);
  if (input[start] === HASH) return "tournament";
  if (n > LARGEST_FLOOR) return "rooks";
  let at = start;
  let symbol: number | undefined;
  do symbol = at < input.length ? input[at++] : undefined;
  while (symbol === DOT || symbol === NEWLINE);
  if (symbol === undefined) return undefined;
  return symbol === ROOK ? "rooks" : "painter";
}

const ROWS_SAMPLED = 32;
const CELLS_SAMPLED = 10_000;

/** Recognises a file in any form by counting the symbols in its first rows, so that damage does not mislead it. */
export function recogniseProblem(input: Uint8Array): BuiltinId {
  const reader = new TolerantReader(input);
  const n = Number(lineCells(reader.sizeLine));
  const rows: string[] = [];
  for (let line = reader.nextLine(); line && rows.length < Math.min(n, ROWS_SAMPLED); line = reader.nextLine()) {
    rows.push(lineCells({ ...line, text: line.text.slice(0, 10 * CELLS_SAMPLED) }).slice(0, CELLS_SAMPLED));
  }
  const where = `line ${reader.sizeLine.number}`;
  if (n < 1) throw new InvalidInstanceError(`${where}: n must be at least 1`);
  if (rows.length === 0) throw new InvalidInstanceError(`${where} gives n, but no grid follows`);

  const cells = rows.join("");
  const count = (symbols: RegExp): number => cells.length - cells.replace(symbols, "").length;
  // "W" is also a result in a tournament, but only "#" and "L" tell that problem from rooks.
  const results = count(/[#l]/gi);
  const rooks = count(/w/gi);
  const paint = count(/[sv]/gi);
  const dots = count(/\./g);
  const isMostlyForeign = 2 * (results + rooks + paint + dots) < cells.length;
  const startsWithNumbers = /^[\d.+-]*\d[\d.+-]*$/.test(rows[0]) && dots < n - 1;
  if (isMostlyForeign || startsWithNumbers) {
    throw new InvalidInstanceError(
      `${quoted(rows[0])} after ${where} is not a row of tournament, rooks or painter; for other problems use --problem`,
    );
  }
  if (2 * results >= rows.length && results >= paint) return "tournament";
  if (paint > rooks) return "painter";
  if (rooks > 0 || n > LARGEST_FLOOR) return "rooks";
  throw new InvalidInstanceError("a grid with no rook and no paint could be rooks or painter: name it with --problem");
}

export function tryRecognise(input: Uint8Array): BuiltinId | undefined {
  try {
    return recogniseProblem(input);
  } catch (error) {
    if (error instanceof InvalidInstanceError) return undefined;
    throw error;
  }
}

/** Whether the head of a file has an `n` line with a row of grid symbols below it. */
export function startsLikeBuiltin(head: Uint8Array): boolean {
  let afterSize = false;
  for (const line of nonBlankLines(decodeSavedText(head))) {
    const cells = lineCells(line);
    if (afterSize) return /^[#.wlsv]+$/i.test(cells);
    afterSize = /^\d+$/.test(cells);
  }
  return false;
}
