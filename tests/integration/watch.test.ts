/** @module-tag integration */
import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { echoTests, needs, processesWith, Sandbox, until } from "../support/sandbox.ts";

/** `after` makes a change, and gives what the next round prints. */
async function watching(box: Sandbox, words: string, ...more: string[]) {
  box.write({ "tmp/.keep": "" });
  const started = box.start([...`run d --problem generic --jobs 1 --watch ${words}`.split(" "), ...more], {
    env: { TMPDIR: box.path("tmp") },
  });
  const { output } = started;
  const after = async (change: () => unknown, last = /Watching/) => {
    Object.assign(output, { stdout: "", stderr: "" });
    change();
    await until("the round ends", () => last.test(output.stdout));
    return output.stdout + output.stderr;
  };
  return { ...started, after, first: await after(() => {}) };
}

const helper = (wrongOn: number) => `export const answer = (x: string): string => (+x === ${wrongOn} ? "0" : x);`;
const MAIN = { "s.ts": 'import { answer } from "./lib/answer"; export default answer;' };

test("it follows imports, instances and saves by renaming, runs failures first, and leaves nothing behind", async () => {
  const box = new Sandbox({
    ...echoTests(5),
    ...MAIN,
    "lib/answer.ts": helper(4),
    "other.mjs": "export default (x) => x;",
  });
  const { after, first, child, done } = await watching(box, "--solver s.ts --solver other.mjs");
  expect(first).toContain("9 of 10 tasks accepted");
  const renamed = await after(() => {
    box.write({ "lib/.answer.swp": helper(0) });
    renameSync(box.path("lib/answer.ts"), box.path("lib/answer.ts~"));
    renameSync(box.path("lib/.answer.swp"), box.path("lib/answer.ts"));
  });
  expect(renamed).toMatch(
    /lib\/answer\.ts changed\.\nAC d\/4\.in \(s\).*Reused 5 results; redid 5 .*All 10 tasks accepted/s,
  );
  expect(await after(() => box.write({ "lib/answer.ts": "export const (" }))).toMatch(/answer\.ts:1:\d+: Expected/);
  expect(await after(() => box.write({ "lib/answer.ts": 'export * from "./new/more";' }))).toContain(
    "cannot find ./new/more",
  );
  expect(await after(() => box.write({ "lib/new/more.ts": helper(2) }))).toContain("WA d/2.in (s)");
  expect(await after(() => box.write({ "d/2.ans": "0\n" }))).toContain("WA d/2.in (other)");
  expect(await after(() => box.write({ "d/deep/6.in": "6\n" }))).toMatch(
    /UNCHECKED d\/deep\/6\.in.*Reused 10 results/s,
  );
  expect(readdirSync(box.path("reports"))).toHaveLength(1);
  // Nothing of any round, but the scratch folder with the claims that all share.
  const kept = readdirSync(box.path("tmp"), { recursive: true, encoding: "utf8" }).map((path) => basename(path));
  expect(kept.filter((name) => !name.startsWith("solvepool-")).sort()).toEqual([".keep", "claims", "written"]);
  child.kill("SIGINT");
  expect((await done).code).toBe(130);
  await until("all is gone", () => processesWith(box.root).length + readdirSync(box.path("tmp")).length === 1);
});

test("in a project it follows the project file, and each round is set against the run before", async () => {
  const settings = (k: number) =>
    JSON.stringify({ paths: ["d"], solvers: ["s.mjs"], params: { k }, metrics: { c: true }, minimize: "c" });
  const solver = "export default (n, { params }) => ({ answer: n, metrics: { c: n * params.k } });";
  const box = new Sandbox({ ...echoTests(4), "s.mjs": solver, "solvepool.json": settings(2) });
  await box.cli("run");
  const { output } = box.start("run --jobs 1 --watch");
  await until("the first round ends", () => /has the same c.*Watching/s.test(output.stdout));
  box.write({ "solvepool.json": settings(1) });
  await until("the second round ends", () => /solvepool.json changed.*Watching/s.test(output.stdout));
  expect(output.stdout).toContain("4 new best values");
});

test("a save ends a round that hangs", async () => {
  const box = new Sandbox({ ...echoTests(2), ...MAIN, "lib/answer.ts": helper(0) });
  const { after } = await watching(box, "--solver s.ts --timeout 1h");
  const hanging = "export const answer = (x: string) => { while (+x === 2); return x; };";
  await after(() => box.write({ "lib/answer.ts": hanging }), /AC d\/1\.in/);
  expect(await after(() => box.write({ "lib/answer.ts": helper(9) }))).toContain("All 2 tasks accepted");
  await after(
    () => box.write({ "lib/answer.ts": `require("node:fs").writeFileSync("loading", ""); for (;;); ${helper(9)}` }),
    /changed/,
  );
  await until("it hangs while it loads", () => box.has("loading"));
  expect(await after(() => box.write({ "lib/answer.ts": helper(8) }))).toMatch(
    /^\nlib.answer.ts changed.*All 2 tasks accepted(?!.*cannot load)/s,
  );
});

test("it follows a header that is broken from the start, a checker, and the sources of --build", async (context) => {
  needs(context, "gcc", "git");
  const box = new Sandbox({
    ...echoTests(1),
    "check.sh": "exit 0",
    "s.c": '#include <stdio.h>\n#include "n.h"\nint main() { puts(N); }',
  });
  box.commit({ "n.h": "#error broken", "source.sh": "echo 1" });
  const { after, first } = await watching(
    box,
    "--solver s.c --cmd",
    "sh out.sh",
    "--checker",
    "testlib:sh check.sh",
    "--build",
    '(cat source.sh; echo "# $(date +%N)") > out.sh',
  );
  expect(first).toContain("s.c does not compile");
  expect(await after(() => box.write({ "n.h": '#define N "1"' }))).toContain("All 2 tasks accepted");
  expect(await after(() => box.write({ "source.sh": "exit 3" }))).toMatch(
    /^\nsource\.sh changed.*RTE d\/1\.in \(sh out\.sh\)/s,
  );
  expect(await after(() => box.write({ "check.sh": "exit 1" }))).toMatch(/^\ncheck\.sh changed.*WA d\/1\.in \(s\)/s);
});

test("a mistake in the command ends it", async () => {
  const { code, stderr } = await new Sandbox(echoTests(1)).start("run d --problem generic --solver nope.ts --watch")
    .done;
  expect([code, stderr]).toEqual([2, expect.stringContaining("nope.ts")]);
});

test("it follows a data file, and a link that is pointed elsewhere", async () => {
  const box = new Sandbox({
    ...echoTests(2),
    "s.sh": 'read n; echo $((n * $(cat "now/$(echo k).txt")))',
    "a/k.txt": "1",
    "b/k.txt": "1",
  });
  symlinkSync("a", box.path("now"));
  const { after } = await watching(box, "--cmd", "sh s.sh");
  expect(await after(() => box.write({ "a/k.txt": "2" }))).toMatch(/now\/k\.txt changed.*0 of 2 tasks/s);
  symlinkSync("b", box.path("next"));
  expect(await after(() => renameSync(box.path("next"), box.path("now")))).toContain("All 2 tasks accepted");
});
