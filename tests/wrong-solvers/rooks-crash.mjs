// rooks RTE: crashes on three rooks in a falling diagonal line.
import solve from "../fixtures/rooks.mjs";

export default function crashing(input) {
  const columns = input.split("\n").map((row) => row.indexOf("W"));
  const inLine = (column, row) => column >= 0 && columns[row + 1] === column + 1 && columns[row + 2] === column + 2;
  return columns.some(inLine) ? columns.diagonal.length : solve(input);
}
