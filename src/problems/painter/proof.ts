// The proof of infeasibility. It is recomputed from the instance, so a solver cannot pass off a false one.
import { InfeasibleInstanceError, withPicture } from "../../core/errors.ts";
import { range } from "../../core/lists.ts";
import type { Cell } from "../../core/verdict.ts";
import { listed, nounWithNames } from "../../core/words.ts";
import { drawGrid, gridRows } from "../clean-grid.ts";
import { lineSymbol } from "./parse.ts";

/**
 * Returns the error that proves that no line in the set `lines` can have been painted last. If the proof does not hold,
 * returns a plain Error, which blames the solver.
 */
export function proveNoLastStroke(input: Uint8Array, lines: number): Error {
  const grid = gridRows(input);
  const n = grid.length;
  const chosen = range(2 * n).filter((line) => (lines >> line) & 1);
  const rows = chosen.filter((line) => line < n);
  const columns = chosen.filter((line) => line >= n);
  const visibleSquares = (line: number): string =>
    (line < n ? columns.map((column) => grid[line][column - n]) : rows.map((row) => grid[row][line - n])).join("");
  const crossings = rows.flatMap((row) => columns.map((column): Cell => [row, column - n]));
  const painted = crossings.find(([row, column]) => grid[row][column] !== ".");
  if (!painted || chosen.some((line) => /^(S+|V+)$/.test(visibleSquares(line)))) {
    return new Error("the solver's proof of infeasibility does not hold");
  }

  const symbol = (line: number): string => String.fromCharCode(lineSymbol(n, line));
  const describe = (subset: number[]): string => {
    const kinds = { row: subset.filter((line) => line < n), column: subset.filter((line) => line >= n) };
    const present = Object.entries(kinds).filter(([, members]) => members.length > 0);
    return listed(present.map(([kind, members]) => nounWithNames(kind, members.map(symbol))));
  };
  const gapped = chosen.filter((line) => visibleSquares(line).includes("."));
  const mixed = chosen.filter((line) => !gapped.includes(line));
  const reasons = [
    mixed.length > 0 && `${describe(mixed)} ${mixed.length > 1 ? "are" : "is"} not one colour`,
    gapped.length > 0 && `${describe(gapped)} ${gapped.length > 1 ? "each hold" : "holds"} an unpainted square`,
  ];
  const square = symbol(n + painted[1]) + symbol(painted[0]);
  const proof =
    `square ${square} is painted, yet within the crossings of ${describe(rows)} with ${describe(columns)} ` +
    `no row or column can have been painted last: ${reasons.filter(Boolean).join("; ")}`;
  return withPicture(new InfeasibleInstanceError(proof), drawGrid("instance", grid, crossings));
}
