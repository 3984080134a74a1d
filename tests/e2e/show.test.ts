import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { CLI } from "../support/paths.ts";
import { echoTests, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const RUN = "run d --problem generic --out o";

const shown = async (box: Sandbox, words = "") => (await box.cli(`show o ${words}`.trim())).stdout;

/** Runs the last line of the text as a shell would, from another folder. */
async function replayed(box: Sandbox, words = "") {
  box
    .write({ "elsewhere/.keep": "" })
    .write({ "bin/solvepool": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@" --json` }, 0o755);
  const { stdout } = await box.cli(`show ../o ${words}`.trim(), { cwd: "elsewhere" });
  const env = { PATH: `${box.path("bin")}:${process.env.PATH}` };
  return JSON.parse(
    (await box.spawn(["sh", "-c", `${stdout.trim().split("\n").at(-1)}`], { cwd: "elsewhere", env }).done).stdout,
  );
}

test("the first failure is shown with all that its author needs", async () => {
  const box = new Sandbox({
    ...echoTests(12),
    "d/7.in": "1 2\n3 4\n",
    "d/7.ans": "1 2\n3 5\n",
    "d/9.ans": "0",
    "a.sh": "cat; echo thinking >&2",
  });
  await box.cli([...RUN.split(" "), "--label", "a", "--cmd", "sh a.sh"]);
  const { code, stdout } = await box.cli("show o");
  expect([code, stdout.replace(/\(a\): .*/, "(a)")]).toEqual([
    0,
    `WA d/7.in (a)
token 4, on line 2, is "4", should be "5"

Instance (8 B):
  1 2
  3 4

Answer (8 B): o/answers/a/7.in.out
Reference answer (8 B): d/7.ans

Their first difference:
  answer | reference answer
  1: 1 2 | 1: 1 2
  2: 3 4 | 2: 3 5
       ^ |      ^

stderr: o/logs/a/7.in.stderr
  thinking

1 other task failed too; an instance's name and --solver choose among them.

To replay it:
solvepool run d/7.in --problem generic --cmd 'sh a.sh'
`,
  ]);
});

test("part of a name is enough, and a whole name comes first", async () => {
  const box = new Sandbox({ ...echoTests(12), "d/11.ans": "0", "d/big-one.in": "1" });
  await box.cli(`${RUN} --label old --cmd cat --label older --cmd true`);
  const heads = {
    "1 --solver old": "AC d/1.in (old)",
    "1.in": "WA d/1.in (older)",
    [box.path("d/2.in")]: "WA d/2.in",
    "big --solver der": "UNCHECKED d/big-one.in (older)",
    "--solver old": "WA d/11.in (old)",
  };
  for (const [words, head] of Object.entries(heads)) expect((await shown(box, words)).slice(0, head.length)).toBe(head);
  expect(await box.cli("show o 99")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no instance like 99; it has d/1.in"),
  });
  expect(await box.cli("show o --solver new")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("it has old and older"),
  });
  expect(await box.cli("show d")).toMatchObject({ code: 2, stderr: expect.stringContaining("not a run folder") });
});

test.each([
  ["on many lines", "\n", /^ +600001: 600000 +\| +600001: 600000x$/m],
  ["on one line", " ", /^ +1: …[\d ]* 599999 600000 600001 .*\| 1: ….* 600000x 600001 /m],
])("a long answer %s is cut to its first difference, and escapes stay text", async (_, separator, row) => {
  const numbers = range(1_000_000).join(separator);
  const box = new Sandbox({
    "d/1.in": `${numbers}\x1b[2J`,
    "d/1.ans": numbers.replace("600000", "600000x"),
    "a.sh": "cat; printf '\\033[2J' >&2",
  });
  await box.cli([...RUN.split(" "), "--cmd", "sh a.sh"]);
  const text = await shown(box);
  expect(text).toMatch(row);
  expect([
    text.split("\n").length < 50,
    text.split("\n").filter((line) => line.length > 100),
    text.includes("\x1b"),
  ]).toEqual([true, [], false]);
});

test("the difference that is shown is the one that the comparison minded", async () => {
  const box = new Sandbox({
    "d/1.in.gz": gzipSync("0.3333333\nyes\n7\n"),
    "d/1.ans.gz": gzipSync("0.333333333\nYES\n8\n"),
  });
  await box.cli(`${RUN} --cmd cat --tolerance 1e-6 --ignore-case --decompress`);
  expect(await shown(box)).toMatch(/Instance \(16 B\):\n {2}0.3333333\n.* 3: 7 +\| 3: 8\n +\^/s);
  expect((await replayed(box)).failures).toMatchObject([{ detail: expect.stringContaining("token 3") }]);
});

test("what was not kept, has changed or is gone is said", async () => {
  const box = new Sandbox({ "d/1.in": "1", "d/1.ans": "2" });
  await box.cli(`${RUN} --cmd cat --no-answers`);
  expect(await shown(box)).toMatch(/The run kept no answer \(--no-answers\).*Reference answer.*\n {2}2\n/s);
  rmSync(box.path("o"), { recursive: true });
  await box.cli(`${RUN} --cmd cat`);
  expect(await shown(box)).not.toMatch(/changed|no longer/);
  box.write({ "d/1.in": "11", "d/1.ans": "22" });
  expect(await shown(box)).toMatch(
    /The instance has changed since the run.*The reference answer has changed since the run/s,
  );
  for (const path of ["d", "o/answers"]) rmSync(box.path(path), { recursive: true });
  expect(await shown(box)).toMatch(
    /The instance is no longer at.*The answer is no longer at.*reference answer is no longer there/s,
  );
});

test("a crash, an invalid instance and a run without failures are shown too", async () => {
  const box = new Sandbox({
    "d/1.in": "2\nW.\n..\n",
    "d/2.in": "2\nW.\n.\n",
    "a.sh": "echo half; echo boom >&2; exit 3",
  });
  await box.cli(["run", "d", "--cmd", "sh a.sh", "--out", "o"]);
  expect(await shown(box)).toMatch(/^RTE .*exit code 3.*The solver gave no answer.*stderr: .*boom.*stdout: .*half/s);
  expect(await shown(box, "2")).toMatch(/^INVALID d\/2.in\nline 3.*Instance/s);
  await box.cli("run d/1.in --out fine");
  expect(await box.cli("show fine")).toMatchObject({
    code: 0,
    stdout: "No task has failed. To see one, name its instance.\n",
  });
});

test("the oracle's answer is shown, and a batch file's variant is replayed from anywhere", async () => {
  const batch = {
    paths: ["../d"],
    problem: "generic",
    oracle: "same.mjs",
    seeds: 3,
    params: { k: [1, 2] },
    solvers: [{ cmd: "sh a.sh {k} {seed}", okExit: [7] }],
  };
  const box = new Sandbox({
    "d/1.in": "5",
    "b/batch.json": JSON.stringify(batch),
    "b/same.mjs": "export default (x) => x;",
    "b/a.sh": "[ $1$2 = 23 ] && echo 6 || cat; exit 7",
  });
  await box.cli("run b/batch.json --out o");
  expect(await shown(box)).toMatch(/^WA d\/1.in \(.*\[k=2], seed 3\).*the oracle's answer\n {2}1: 6 +\| 1: 5/s);
  expect(await replayed(box)).toMatchObject({ results: 1, failures: [{ verdict: "WA" }] });
  expect(await replayed(box, "1 --solver k=1")).toMatchObject({ results: 1, ok: true });

  box.write({ "mine.sh": "echo $1" });
  await box.cli(["run", "b/batch.json", "--cmd", "sh mine.sh {k}", "--out", "o", "--resume"]);
  expect((await replayed(box)).failures).toMatchObject([{ detail: expect.stringContaining('is "1", should be "5"') }]);
});
