// The smaller neighbours of a board, for `stress`: with fewer rows and columns, or with fewer rooks.
import { everFinerSlices, range } from "../../core/lists.ts";
import { formatBoard } from "./generate.ts";
import { NO_ROOK, parseBoard } from "./parse.ts";
import { completeSmallest } from "./solvers/complete.ts";

/** Up to this n, every pair of one row and one column is tried for removal. */
const LARGEST_FOR_ALL_CUTS = 12;

function withoutLines(columnOf: number[], rows: number[], columns: number[]): Uint8Array {
  const [droppedRows, droppedColumns] = [new Set(rows), new Set(columns)];
  const keptColumns = range(columnOf.length).filter((column) => !droppedColumns.has(column));
  const renumbered = new Map(keptColumns.map((column, index) => [column, index]));
  const kept = columnOf.filter((_, row) => !droppedRows.has(row));
  return formatBoard(kept.map((column) => renumbered.get(column) ?? NO_ROOK));
}

export function* shrinkRooks(input: Uint8Array): Generator<Uint8Array> {
  const board = parseBoard(input);
  const given = [...board.columnOf];
  const solved = completeSmallest(board);
  const lines = range(board.n);
  if (board.n > 1) {
    // A row is removed together with its rook's column in the solution, so the other rooks keep their order.
    for (const rows of everFinerSlices(lines)) {
      const columns = rows.map((row) => solved[row]);
      yield withoutLines(given, rows, columns);
    }
  }
  for (const rows of everFinerSlices(lines.filter((row) => given[row] !== NO_ROOK))) {
    yield formatBoard(given.map((column, row) => (rows.includes(row) ? NO_ROOK : column)));
  }
  if (board.n > 1 && board.n <= LARGEST_FOR_ALL_CUTS) {
    for (const row of lines) for (const column of lines) yield withoutLines(given, [row], [column]);
  }
}
