// The one rule for writing, through each command that writes.
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const RUN = "run d --cmd cat --metric cost --minimize cost";
const project = () => new Sandbox({ "d/1.xml": "cost = 1", "d/2.xml": "cost = 2" });

test.each([
  ["history o --out mine", "best.csv"],
  ["compare o o --out mine", "comparison.json"],
  ["report o --figures mine", "cactus.svg"],
  ["gen rooks --n 5 --family sparse --out mine", "rooks-sparse-n5-s1-1.in"],
  [`${RUN} --out mine --resume`, "journal.ndjson"],
])("%s replaces its own %s, and not the user's", async (words, name) => {
  const box = project();
  await box.cli(`${RUN} --out o`);
  for (const _ of [1, 2]) expect((await box.cli(words)).code).toBe(0);
  expect((await box.shell(`test -f mine/${name} && rm -r mine`)).code).toBe(0);
  box.write({ [`mine/${name}`]: "mine" });
  expect([await box.cli(words), box.read(`mine/${name}`)]).toMatchObject([
    { code: 2, stderr: expect.stringContaining(name) },
    "mine",
  ]);
});

test("a best.csv that the user has added to is the user's", async () => {
  const box = project();
  await box.cli(`${RUN} --out o`);
  await box.cli("history o --out h");
  box.write({ "h/best.csv": `${box.read("h/best.csv")}other,17,paper,\n` });
  expect([(await box.cli("history o --out h")).code, box.read("h/best.csv")]).toEqual([
    2,
    expect.stringContaining("17"),
  ]);
});

test("an export goes through a link and keeps a file's mode, and never replaces an input", async () => {
  const box = project().write({ "real.md": "old" });
  symlinkSync("real.md", box.path("link.md"));
  symlinkSync("d/1.xml", box.path("input.md"));
  chmodSync(box.path("real.md"), 0o600);
  await box.cli(`${RUN} --out o --export link.md`);
  expect([lstatSync(box.path("link.md")).isSymbolicLink(), statSync(box.path("real.md")).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
  expect(box.read("real.md")).toContain("cost");
  for (const words of [RUN, "report o", "compare o o", "history o"])
    expect((await box.cli(`${words} --export input.md`)).stderr).toContain("is an input");
  expect(box.read("d/1.xml")).toBe("cost = 1");
});

test("a batch file replaces what its generator made before, and not what was edited", async () => {
  const problem = (text: string) => ({ "p.mjs": `export default { families: { f: () => "${text}" } };` });
  const box = new Sandbox({ "b.json": '{"problem": "p.mjs", "generate": [{"problem": "p.mjs", "sizes": [1]}]}' });
  const path = "generated/b/p/f/p-f-n1-s1-1.in";
  for (const text of ["1", "2"]) {
    await box.write(problem(text)).run("b.json --cmd cat");
    expect(box.read(path)).toBe(text);
  }
  expect((await box.write({ [path]: "mine" }).run("b.json --cmd cat")).stderr).toContain("move it away");
});
