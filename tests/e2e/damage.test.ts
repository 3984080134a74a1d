// Run folders that were damaged, touched or moved.
import { cpSync, readdirSync, renameSync, utimesSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/paths.ts";
import { echoTests, runWithOneJob, Sandbox, unwrapped } from "../support/sandbox.ts";

runWithOneJob();

const JOURNAL = "o/journal.ndjson";
const RUN = "run d --problem generic --cmd cat --jobs 1 --out o";

async function json(box: Sandbox, words: string, cwd = ".") {
  const { code, stdout, stderr } = await box.cli(`${words} --json`, { cwd });
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

const DAMAGED = { finished: false, ok: false, warnings: expect.arrayContaining([expect.stringContaining("damaged")]) };

test.each([
  ["a quote", '"cells"', '?cells"'],
  ["a result", /(?<="cells":")./, "B"],
  ["the start", '"label":"cat"', '"label":"bat"'],
])("damage to %s is named by every command, and --resume mends it", async (_, old, broken) => {
  const box = new Sandbox({ ...echoTests(3), "d/3.ans": "4" });
  await box.cli(RUN);
  await box.cli("run --resume --out o");
  cpSync(box.path("o"), box.path("whole"), { recursive: true });
  box.write({ [JOURNAL]: box.read(JOURNAL).replace(old, broken) });
  expect(await json(box, "report o")).toMatchObject({ code: 1, ...DAMAGED });
  expect((await box.cli("show o")).stderr).toContain("the journal is damaged");
  const resumed = await json(box, "run --resume --out o");
  expect(resumed).toMatchObject({ code: 1, finished: true, verdicts: { AC: 2, WA: 1 }, warnings: [] });
  expect((await json(box, "compare whole o")).changedVerdicts).toEqual([]);
});

test("a gate does not pass a damaged benchmark", async () => {
  const box = new Sandbox().withSamples();
  await box.cli("bench samples/rooks --repeat 4 --out o");
  box.write({ "old/journal.ndjson": box.read(JOURNAL).replace(/.*"epoch".*\n/, "") });
  expect(await json(box, "compare old o --fail-slower 900%")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("the old run is damaged"),
  });
});

test("where both copies of the start are lost, the error gives the command", async () => {
  const box = new Sandbox(echoTests(2));
  await box.cli(RUN);
  box.write({ [JOURNAL]: box.read(JOURNAL).replaceAll('"format"', '"formal"') });
  for (const words of ["report o", "run --resume --out o"])
    expect(await box.cli(words)).toMatchObject({ code: 2, stderr: expect.stringContaining(`solvepool ${RUN}`) });
  expect(await json(box, `${RUN} --resume`)).toMatchObject({ code: 0, results: 2, warnings: [] });
});

test.each([
  ["a line is gone", (text) => text.replace(/.*"WA".*\n/, "")],
  ["a verdict is none", (text) => text.replace('"WA"', '"WB"')],
  ["a later start is unreadable", (text) => text + text.replace('"plan":', '"plan";')],
  [
    "a later start lacks a key",
    (text) => text + text.replace('"solvers":[{"kind"', '"solvems":[{"kind"').replace('"limits"', '"limbts"'),
  ],
])("a journal of release 0.1.0 is known to be damaged when %s", { tags: "integration" }, async (_, damage) => {
  const box = new Sandbox();
  cpSync(join(ROOT, "tests/released/0.1.0"), box.root, { recursive: true });
  const before = box
    .csv("runs/own/results.csv")
    .map(({ instance, solver, verdict }) => ({ instance, solver, verdict }));
  box.write({ "runs/own/journal.ndjson": damage(box.read("runs/own/journal.ndjson")) });
  expect(await json(box, "report runs/own")).toMatchObject({ code: 1, ...DAMAGED });
  expect(await json(box, "run --resume --out runs/own")).toMatchObject({ finished: true });
  expect(box.csv("runs/own/results.csv")).toMatchObject(before);
});

test("an answer or an oracle's answer that was overwritten after the run is not reused", async () => {
  const box = new Sandbox({ "d/1.in": "1", "d/2.in": "2" });
  await box.cli(`${RUN} --oracle cat`);
  const oracle = readdirSync(box.path("o/answers")).find((name) => name.startsWith("@"));
  box.write({ "o/answers/cat/1.in.out": "7", [`o/answers/${oracle}/1.in.out`]: "7" });
  expect(await json(box, "run --resume --out o")).toMatchObject({
    verdicts: { AC: 2 },
    resumed: { reused: 1, redone: { "answer file overwritten": 1 } },
  });
  expect(box.read("o/answers/cat/1.in.out")).toBe("1");
});

test("a kill while the journal is rewritten loses nothing", { tags: "soak" }, async () => {
  const box = new Sandbox();
  await box.cli("gen painter --n 3 --count 8000 --out d");
  await box.cli("run d --no-answers --out o");
  const before = box.read(JOURNAL);
  let caught = false;
  for (let tries = 0; tries < 10 && !caught; tries++) {
    box.write({ [JOURNAL]: before });
    const { child, done } = box.start("run --resume --out o");
    const watcher = watch(box.path("o"), (_, name) => name === ".journal.ndjson.draft" && child.kill("SIGKILL"));
    await done;
    watcher.close();
    caught = box.has("o/.journal.ndjson.draft");
  }
  expect([caught, box.read(JOURNAL) === before]).toEqual([true, true]);
  expect((await json(box, "run --resume --out o")).resumed).toEqual({ reused: 8000, redone: {} });
  expect(box.has("o/.journal.ndjson.draft")).toBe(false);
});

test.each([
  ["moved", "d", renameSync],
  ["copied", "d", (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true })],
  ["moved, with absolute paths", "$OLD/d", renameSync],
])("a project that was %s is resumed where it is now", async (how, paths, move) => {
  const box = new Sandbox();
  const files = {
    "d/1.in": "1",
    "d/1.ans": "1",
    "d/x/2.in": "2",
    "d/x/2.ans": "3",
    "m.mjs": "export default (t) => t",
  };
  box.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`old/${path}`, text])));
  box.write({ "old/p.sh": "#!/bin/sh\ncat" }, 0o755);
  // A copy keeps times only to the millisecond.
  for (const path of Object.keys(files)) utimesSync(box.path(`old/${path}`), 1_700_000_000, 1_700_000_000);
  const flags = "--problem generic --solver m.mjs --cmd ./p.sh --out reports/o";
  await box.cli(`run ${paths.replace("$OLD", box.path("old"))} ${flags}`, { cwd: "old" });
  move(box.path("old"), box.path("new"));
  if (how === "copied") box.write({ "old/d/1.in": "changed" });
  expect((await box.cli("show new/reports/o")).stdout).not.toMatch(/old|gone|cannot/);
  expect((await json(box, "run --resume --out new/reports/o")).resumed).toEqual({ reused: 4, redone: {} });
  box.write({ "new/d/4.in": "4" });
  expect((await json(box, `run d ${flags} --resume`, "new")).resumed).toEqual({ reused: 4, redone: {} });
  expect(readdirSync(box.path("new/reports/o/answers/m")).sort()).toEqual(["1.in.out", "4.in.out", "x"]);
});

test("a run folder that was moved alone keeps to its instances", async () => {
  const box = new Sandbox({ ...echoTests(2), "far/.keep": "" });
  await box.cli(RUN);
  renameSync(box.path("o"), box.path("far/o"));
  expect((await json(box, "run --resume --out o", "far")).resumed).toEqual({ reused: 2, redone: {} });
});

const SCRIPT = { "p/s.sh": "cat", "p/d/1.in": "1", "p/d/1.ans": "1", "p/d/2.in": "2", "p/d/2.ans": "2" };

test.each([
  [
    "its instances lie outside it",
    "mv p/d d; cd p; solvepool run $PWD/../d --problem generic --cmd 'sh s.sh' --out r/o",
    "",
  ],
  ["it lacks the first instance", "cd p; solvepool run d --problem generic --cmd 'sh s.sh' --out r/o", "rm d/1.*;"],
  [
    "its run folder has another name",
    "cd p; solvepool run d --problem generic --cmd 'sh s.sh' --out r/a",
    "mv r/a r/o;",
  ],
  ["the command has an absolute path", 'cd p; solvepool run d --problem generic --cmd "sh $PWD/s.sh" --out r/o', ""],
])("a copy of a project is resumed with its own solver where %s", async (_, first, then) => {
  const box = new Sandbox(SCRIPT);
  const { stdout } = await box.shell(
    `(${first}) > log; cp -a p q; cd q; echo "echo 0" > s.sh; ${then} solvepool run --resume --out r/o`,
  );
  expect(unwrapped(stdout)).toMatch(/its files are now taken from \S+q\n.*0 of \d tasks? accepted/s);
});

test("a run that lacks an instance is not taken for that of a similar project", async () => {
  const box = new Sandbox(SCRIPT);
  const script =
    "cp -a p q; cd p; echo false > s.sh; solvepool run d --problem generic --cmd 'sh s.sh' --out o > log; rm d/1.*";
  expect((await box.shell(`${script}; cd ../q; solvepool run --resume --out ../p/o`)).stdout).toMatch(
    /Reused 1 .*0 of 1 task/s,
  );
});

test("a project that was run from the folder above is followed too", async () => {
  const box = new Sandbox({ ...SCRIPT, "p/m.mjs": "export default (t) => t" });
  const script =
    "solvepool run p/d --problem generic --solver p/m.mjs --out p/o > log; mv p q; solvepool run --resume --out q/o";
  expect((await box.shell(script)).stdout).toContain("Reused 2 results\n");
});
