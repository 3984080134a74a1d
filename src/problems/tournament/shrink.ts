// Neighbours are cut from one solution of the instance, so they are all solvable.
import { toText } from "../../core/bytes.ts";
import { everFinerSlices, range, sum } from "../../core/lists.ts";
import type { Cell } from "../../core/verdict.ts";
import { formatGrid, gridRows } from "../clean-grid.ts";
import { solveBitset } from "./solvers/bitset.ts";

export function* shrinkTournament(input: Uint8Array): Generator<Uint8Array> {
  const given = gridRows(input);
  const solved = toText(solveBitset(input)).split("\n");
  const everyone = range(given.length);
  const instanceOf = (teams: number[], table: ArrayLike<string>[]): Uint8Array => {
    const rows = teams.map((team) => teams.map((other) => table[team][other]).join(""));
    const totals = teams.map((team) => sum(teams.map((other) => "lwW".indexOf(solved[team][other]) + 1)));
    return formatGrid(rows, totals.join(" "));
  };

  for (const dropped of everFinerSlices(everyone)) {
    const kept = everyone.filter((team) => !dropped.includes(team));
    if (kept.length > 0) yield instanceOf(kept, given);
  }
  const openGames = everyone.flatMap((team) =>
    everyone.filter((other) => other > team && given[team][other] === ".").map((other): Cell => [team, other]),
  );
  for (const played of everFinerSlices(openGames)) {
    const table = given.map((row) => [...row]);
    for (const [team, other] of played) {
      table[team][other] = solved[team][other];
      table[other][team] = solved[other][team];
    }
    yield instanceOf(everyone, table);
  }
}
