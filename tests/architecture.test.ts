import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { ROOT } from "./support/paths.ts";

const LAYERS = [
  ["core"],
  ["problems"],
  ["engine", "stats"],
  ["journal", "plan", "backends"],
  ["run", "report"],
  ["bench", "stress"],
  ["commands"],
  ["cli", "index.ts"],
];

const imports = new Map(
  glob.sync("**/*.ts", { cwd: join(ROOT, "src") }).map((file) => {
    const names = [...readFileSync(join(ROOT, "src", file), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(
      ([, name]) => name,
    );
    return [file, names.map((name) => (name.startsWith(".") ? `./${join(dirname(file), name)}` : name))];
  }),
);

const local = (file: string) =>
  (imports.get(file) ?? []).filter((name) => name.startsWith("./")).map((name) => name.slice(2));
const folderOf = (file: string) => file.split("/")[0];
const layerOf = (file: string) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

test("imports point one way", () => {
  const files = [...imports.keys()];
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  const upward = files.flatMap((file) =>
    local(file)
      .filter((other) => folderOf(other) !== folderOf(file) && layerOf(other) >= layerOf(file))
      .map((other) => `${file} → ${other}`),
  );
  expect(upward).toEqual([]);
});

test("problems know nothing of files, threads or packages", () => {
  const outside = [...imports]
    .filter(([file]) => folderOf(file) === "problems")
    .flatMap(([, names]) => names.filter((name) => !name.startsWith("./")));
  expect(outside).toEqual([]);
});

test.each(["tournament", "rooks", "painter"])(
  "the %s checker shares no logic with its solvers or their parser",
  (problem) => {
    const reached = new Set([`problems/${problem}/check.ts`]);
    for (const file of reached) for (const other of local(file)) reached.add(other);
    expect(reached.size).toBeGreaterThan(1);
    expect([...reached].filter((file) => file.startsWith(`problems/${problem}/`))).toEqual([
      `problems/${problem}/check.ts`,
    ]);
  },
);
