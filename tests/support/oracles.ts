// Brute force, straight from the rules.
import { range } from "../../src/core/lists.ts";

export function* words(alphabet: string, length: number): Generator<string> {
  if (length === 0) yield "";
  else for (const rest of words(alphabet, length - 1)) for (const symbol of alphabet) yield rest + symbol;
}

export function* permutations(items: number[]): Generator<number[]> {
  if (items.length === 0) yield [];
  for (const [index, item] of items.entries())
    for (const rest of permutations(items.toSpliced(index, 1))) yield [item, ...rest];
}

export const rowsOf = (cells: string, n: number): string[] => range(n).map((row) => cells.slice(row * n, row * n + n));

export const gridText = (rows: string[]): string => `${rows.length}\n${rows.join("\n")}\n`;

/** A table from its upper triangle, read row by row. */
export function tableOf(upper: string, n: number): string[] {
  const table = range(n).map(() => new Array(n).fill("#"));
  let at = 0;
  for (let a = 0; a < n; a++) {
    for (let b = a + 1; b < n; b++) [table[a][b], table[b][a]] = [upper[at], "WwlL."["LlwW.".indexOf(upper[at++])]];
  }
  return table.map((row) => row.join(""));
}

export const totalsOf = (rows: string[]): number[] =>
  rows.map((row) => [...row].reduce((sum, cell) => sum + "lwW".indexOf(cell) + 1, 0));

/** The totals of every way to finish a table. */
export function reachableTotals(upper: string, n: number): Set<string> {
  const open = upper.split(".").length - 1;
  return new Set(
    [...words("LlwW", open)].map((results) => {
      const queue = [...results];
      return totalsOf(
        tableOf(
          upper.replaceAll(".", () => queue.pop() ?? ""),
          n,
        ),
      ).join(" ");
    }),
  );
}

/** Whether a proof of infeasibility, as the user reads it, is true of the instance. */
export function tournamentProofHolds(proof: string, rows: string[], totals: number[]): boolean {
  const n = rows.length;
  if (proof.startsWith("the totals add up")) return totals.reduce((a, b) => a + b) !== (3 * n * (n - 1)) / 2;
  const teams = (/(?:^|: )teams? ([\d, and]+)/.exec(proof)?.[1].match(/\d+/g) ?? []).map(
    (number) => Number(number) - 1,
  );
  if (proof.includes("at most")) return totals[teams[0]] > 3 * (n - 1);
  if (proof.includes("fewer than 0")) return totals[teams[0]] < 0;
  const earned = totalsOf(rows);
  let surplus = 0;
  for (const a of teams) surplus += earned[a] - totals[a] + 1.5 * teams.filter((b) => rows[a][b] === ".").length;
  return surplus > 0;
}

export function smallestBoard(rows: string[]): string | undefined {
  const n = rows.length;
  const boards = [...permutations(range(n))]
    .map((columns) => columns.map((column) => `${".".repeat(column)}W${".".repeat(n - column - 1)}`))
    .filter((board) => rows.every((row, index) => !row.includes("W") || row === board[index]));
  return boards.map((board) => `${board.join("\n")}\n`).sort()[0];
}

/** Every floor that can be painted, with its fewest strokes, by breadth-first search. */
export function paintableFloors(n: number): Map<string, number> {
  const fewest = new Map<string, number>();
  let states = new Set([`${".".repeat(n * n)} 0`]);
  for (let strokes = 0; states.size > 0; strokes++) {
    const next = new Set<string>();
    for (const [floor, used] of [...states].map((state) => state.split(" "))) {
      if (!fewest.has(floor)) fewest.set(floor, strokes);
      for (const line of range(2 * n).filter((line) => !((Number(used) >> line) & 1))) {
        for (const colour of "SV") {
          const painted = [...floor].map((old, at) =>
            (line < n ? Math.floor(at / n) : n + (at % n)) === line ? colour : old,
          );
          next.add(`${painted.join("")} ${Number(used) | (1 << line)}`);
        }
      }
    }
    states = next;
  }
  return fewest;
}

export function painterProofHolds(proof: string, grid: string[]): boolean {
  const [, rowNames, columnNames] = /crossings of rows? (.*) with columns? (.*) no row/.exec(proof) ?? [];
  const rows = (rowNames.match(/\d/g) ?? []).map((name) => Number(name) - 1);
  const columns = (columnNames.match(/[A-I]/g) ?? []).map((name) => name.charCodeAt(0) - 65);
  const lines = [
    ...rows.map((r) => columns.map((c) => grid[r][c])),
    ...columns.map((c) => rows.map((r) => grid[r][c])),
  ].map((line) => line.join(""));
  return lines.some((line) => /[SV]/.test(line)) && lines.every((line) => !/^(S+|V+)$/.test(line));
}
