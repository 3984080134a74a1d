// rooks TLE: never ends when two opposite corners hold rooks and a third rook is there.
import solve from "../fixtures/rooks.mjs";

export default function hanging(input) {
  const rows = input.trim().split("\n").slice(1);
  while (rows[0].endsWith("W") && rows.at(-1).startsWith("W") && input.split("W").length > 3);
  return solve(input);
}
