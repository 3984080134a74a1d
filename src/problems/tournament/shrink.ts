// The smaller neighbours of a table, for `stress`: with fewer teams, or with fewer open games. They are all cut from
// one solution of the instance, so they are solvable.
import { toText } from "../../core/bytes.ts";
import { everFinerSlices, range, sum } from "../../core/lists.ts";
import type { Cell } from "../../core/verdict.ts";
import { formatGrid, gridRows } from "../clean-grid.ts";
import { solveBitset } from "./solvers/bitset.ts";

export function* shrinkTournament(input: Uint8Array): Generator<Uint8Array> {
  const given = gridRows(input);
  const solved = toText(solveBitset(input)).split("\n");
  const allTeams = range(given.length);
  const buildInstance = (teams: number[], table: ArrayLike<string>[]): Uint8Array => {
    const rows = teams.map((team) => teams.map((opponent) => table[team][opponent]).join(""));
    const totals = teams.map((team) => sum(teams.map((opponent) => "lwW".indexOf(solved[team][opponent]) + 1)));
    return formatGrid(rows, totals.join(" "));
  };

  for (const dropped of everFinerSlices(allTeams)) {
    const kept = allTeams.filter((team) => !dropped.includes(team));
    if (kept.length > 0) yield buildInstance(kept, given);
  }
  const openGames = allTeams.flatMap((team) =>
    allTeams
      .filter((opponent) => opponent > team && given[team][opponent] === ".")
      .map((opponent): Cell => [team, opponent]),
  );
  for (const played of everFinerSlices(openGames)) {
    const table = given.map((row) => [...row]);
    for (const [team, opponent] of played) {
      table[team][opponent] = solved[team][opponent];
      table[opponent][team] = solved[opponent][team];
    }
    yield buildInstance(allTeams, table);
  }
}
