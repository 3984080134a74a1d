// painter WA: paints all its rows before any column.
export default function solve(input) {
  const rows = input.trim().split("\n").slice(1);
  const columns = rows.map((_, column) => rows.map((row) => row[column]).join(""));
  const onTop = [...columns.keys()].filter((column) => /^(S+|V+)$/.test(columns[column]));
  const strokes = rows.flatMap((row, index) => {
    const colour = [...row].find((_, column) => !onTop.includes(column));
    return colour && colour !== "." ? [[index + 1, colour]] : [];
  });
  strokes.push(...onTop.map((column) => ["ABCDEFGHI"[column], columns[column][0]]));
  return [0, 1].map((part) => strokes.map((stroke) => stroke[part]).join("")).join("\n");
}
