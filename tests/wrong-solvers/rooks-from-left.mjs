// rooks WA: fills the free columns from the left, which gives the largest board.
export default function solve(input) {
  const rows = input.trim().split("\n").slice(1);
  const free = [...rows.keys()].filter((column) => rows.every((row) => row[column] === "."));
  return rows.map((row) => (row.includes("W") ? row : [...row].with(free.shift(), "W").join(""))).join("\n");
}
