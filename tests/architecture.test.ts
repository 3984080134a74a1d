import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { VERDICTS } from "../src/core/verdict.ts";
import { BUILTIN_IDS, BUILTINS } from "../src/problems/index.ts";
import { ROOT } from "./support/paths.ts";

const LAYERS = [
  ["core"],
  ["problems"],
  ["engine", "stats"],
  ["record", "backends"],
  ["journal", "analysis"],
  ["plan"],
  ["schedule", "export"],
  ["commands"],
  ["cli", "index.ts"],
];

const sourceOf = (file: string) => readFileSync(join(ROOT, "src", file), "utf8");

/** Imports of types, and lazy ones, count too. */
const imports = new Map(
  glob.sync("**/*.ts", { cwd: join(ROOT, "src") }).map((file) => {
    const names = [...sourceOf(file).matchAll(/(?:from |import\(|import )"([^"]+)"/g)].map(([, name]) => name);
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

test("there is no import cycle", () => {
  const cycles: string[] = [];
  const cleared = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (path.includes(file) || cleared.has(file)) return;
    for (const other of local(file)) visit(other, [...path, file]);
    cleared.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  expect(cycles).toEqual([]);
});

const engineFiles = [...imports.keys()].filter((file) => folderOf(file) === "engine");

test("the engine names no built-in problem, no grid and no caller", () => {
  const solvers = Object.values(BUILTINS).flatMap((problem) => [...problem.solvers.keys()]);
  const banned = new RegExp(`${[...BUILTIN_IDS, ...solvers].join("|")}|grid|board|bench|stress|epoch|redis`, "gi");
  expect(engineFiles.length).toBeGreaterThan(10);
  expect(
    engineFiles.flatMap(
      (file) =>
        sourceOf(file)
          .match(banned)
          ?.map((word) => `${file}: ${word}`) ?? [],
    ),
  ).toEqual([]);
});

test("the built-in problems are reached only through their registry", () => {
  const reached = [...imports.keys()].filter((file) => folderOf(file) !== "problems").flatMap(local);
  expect(new Set(reached.filter((file) => folderOf(file) === "problems"))).toEqual(new Set(["problems/index.ts"]));
});

test("one file gives the verdicts, apart from a checker's own AC and WA", () => {
  const given = new RegExp(`(?<![=!]== )"(${VERDICTS.filter((verdict) => !/AC|WA/.test(verdict)).join("|")})"`);
  const deciding = [...imports.keys()].filter((file) => folderOf(file) !== "export" && given.test(sourceOf(file)));
  expect(deciding.sort()).toEqual(["core/verdict.ts", "engine/verdict-rules.ts"]);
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
    expect(imports.get(`problems/${problem}/check.kernel.ts`) ?? []).toEqual([]);
  },
);

const filesIn = (...folders: string[]) => [...imports.keys()].filter((file) => folders.includes(folderOf(file)));
const matching = (files: string[], pattern: RegExp) => files.filter((file) => pattern.test(sourceOf(file)));

test("only the driver feeds a backend", () => {
  const files = filesIn("schedule", "commands", "cli");
  expect(matching(files, /(backend|pool)\.run\(/)).toEqual(["schedule/driver.ts"]);
});

test("only cli prints", () => {
  const printing = matching([...imports.keys()], /process\.std(out|err)\.write|console\.\w+\(/);
  expect(new Set(printing.map(folderOf))).toEqual(new Set(["cli"]));
});

test("an analysis neither words anything nor touches a file, and an exporter writes none", () => {
  expect(filesIn("analysis").length).toBeGreaterThan(10);
  expect(matching(filesIn("analysis"), /core\/words|node:fs/)).toEqual([]);
  expect(matching(filesIn("export"), /writeWhole|writeFile/)).toEqual([]);
});

test("a renderer and the page know only the document", () => {
  const renderers = [...imports.keys()].filter((file) => /^export\/(render|page|document)\//.test(file));
  const others = renderers.flatMap(local).filter((file) => folderOf(file) !== "core" && !renderers.includes(file));
  // The page's file needs the path of its script, and the type of a file's contents.
  expect([renderers.length > 10, others]).toEqual([true, ["engine/package-files.ts", "journal/output-files.ts"]]);
});

test("only the upgrade of older formats searches a result's detail", () => {
  const searching = /detail\)?\??\.(startsWith|endsWith|includes|match)\(|\.(test|exec)\([\w.?]*detail\b/;
  const allowed = ["journal/upgrade.ts"];
  expect(matching([...imports.keys()], searching).sort()).toEqual(allowed);
});
