/** Settles the open games in order. `choose` sees what each side still needs, and returns the first side's points. */
export function settleEach(input, choose) {
  const [, ...lines] = input.trim().split("\n");
  const totals = lines.pop().split(" ");
  const table = lines.map((line) => [...line]);
  const needs = table.map((row, team) =>
    row.reduce((need, cell) => need - "lwW".indexOf(cell) - 1, Number(totals[team])),
  );
  for (const [a, row] of table.entries()) {
    for (let b = row.indexOf("."); b >= 0; b = row.indexOf(".")) {
      const points = choose(needs[a], needs[b]);
      [table[a][b], table[b][a]] = ["LlwW"[points], "WwlL"[points]];
      needs[a] -= points;
      needs[b] -= 3 - points;
    }
  }
  return table.map((row) => row.join("")).join("\n");
}
