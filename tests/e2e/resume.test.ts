import { appendFileSync, cpSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readRun } from "../../src/journal/read.ts";
import { CLI, ROOT } from "../support/paths.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const SLOW_RUN = "run d --solver edmonds-karp --solver simd --out o";

async function slowBatch(count = 50): Promise<Sandbox> {
  const box = new Sandbox();
  await box.cli(`gen tournament --n 45 --count ${count} --out d`);
  return box;
}

function expectWhole(box: Sandbox, tasks: number): void {
  const rows = box.csv("o/results.csv");
  expect(rows).toHaveLength(tasks);
  expect(new Set(rows.map((row) => `${row.instance} ${row.solver}`)).size).toBe(tasks);
  expect(rows.filter((row) => row.verdict !== "AC" || !box.read(`o/${row.answer}`).endsWith("\n"))).toEqual([]);
}

test("Ctrl-C reports what is finished and prints a command that resumes from anywhere", async () => {
  const box = await slowBatch();
  const { child, done } = box.start(SLOW_RUN);
  await until("some results are in", () => box.journalled("o") > 4);
  child.kill("SIGINT");
  const { code, stderr } = await done;
  const finished = box.csv("o/results.csv").length;
  expect([code, finished > 4 && finished < 100, JSON.parse(box.read("o/run.json")).finished]).toEqual([
    130,
    true,
    false,
  ]);
  const [, ...words] = (stderr.trim().split("\n").at(-1) ?? "").split(" ");
  expect((await box.cli(words, { cwd: "d" })).stdout).toContain(`Reused ${finished} results`);
  expectWhole(box, 100);
});

test("after kill -9 at any moment, --resume reuses what was journalled and ends with one row per task", {
  tags: "soak",
}, async () => {
  const box = await slowBatch(150);
  const killWhen = async (moment: () => Promise<unknown>) => {
    const { child, done } = box.start(`${SLOW_RUN} --resume`);
    await moment();
    child.kill("SIGKILL");
    await done;
  };
  await killWhen(() => until("some results are in", () => box.journalled("o") > 20));
  const before = readRun(box.path("o")).results.all();
  expect([before.length > 0, before.length < 300]).toEqual([true, true]);
  for (const delay of [50, 150, 250, 350, 450, 600]) await killWhen(() => sleep(delay));

  const { code, stdout } = await box.cli(`${SLOW_RUN} --resume --json`);
  expect([code, JSON.parse(stdout).resumed.reused >= before.length]).toEqual([0, true]);
  expectWhole(box, 300);
  // A task that ran again would have another time.
  const { results } = readRun(box.path("o"));
  expect(before.map((task) => results.get(task))).toEqual(before);
});

test("a run whose journal was cut can be resumed and reported", { tags: "integration" }, async () => {
  const box = new Sandbox().withSamples();
  await box.cli("run samples --out whole");
  const { length } = box.read("whole/journal.ndjson");
  for (const share of [0, 0.2, 0.6, 0.7, 0.8, 0.9, 0.999]) {
    rmSync(box.path("o"), { recursive: true, force: true });
    cpSync(box.path("whole"), box.path("o"), { recursive: true });
    truncateSync(box.path("o/journal.ndjson"), Math.floor(share * length));
    await box.cli("run samples --out o --resume");
    await box.cli("report o");
    expectWhole(box, 8);
  }
});

test("--resume redoes what has changed, and says why", async () => {
  const box = new Sandbox({
    "samples/rooks/5.in": "?",
    "mine.ts": 'export { default } from "./helper.mjs";',
  }).withSamples();
  cpSync(`${ROOT}/tests/fixtures/rooks.mjs`, box.path("helper.mjs"));
  const resume = async (more = "", cwd = ".") => {
    const words = `run samples/rooks --solver scan --solver mine.ts --out o --resume --json ${more}`.trim().split(" ");
    const moved = words.map((word) => (cwd !== "." && box.has(word) ? `../${word}` : word));
    return JSON.parse((await box.cli(moved, { cwd })).stdout).resumed;
  };
  await resume();
  expect(await resume("", "samples")).toEqual({ reused: 9, redone: {} });
  box.write({ "samples/rooks/5.in": "2\nW.\n..\n", "samples/rooks/2.ans": "wrong" });
  rmSync(box.path("o/answers/scan/1.in.out"));
  expect(await resume()).toEqual({
    reused: 5,
    redone: { "instance changed": 1, "answer file missing": 1 },
    judgedAgain: { "reference answer changed": 2 },
  });
  appendFileSync(box.path("helper.mjs"), "// edited\n");
  expect(await resume()).toEqual({ reused: 5, redone: { "solver changed: helper.mjs": 5 } });
  expect(await resume("--timeout 5s")).toEqual({ reused: 10, redone: {} });
  expect(await resume("--timeout 5s --checker testlib:true")).toEqual({
    reused: 0,
    redone: {},
    judgedAgain: { "checker changed": 10 },
  });
  expectWhole(box, 10);
});

test("two runs cannot write one folder, and a used one is refused", async () => {
  const box = await slowBatch();
  const first = box.start(SLOW_RUN);
  await until("the run has begun", () => box.journalled("o") > 0);
  first.child.kill("SIGSTOP");
  expect(await box.cli(`${SLOW_RUN} --resume`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("in use by another run"),
  });
  first.child.kill("SIGKILL");
  await first.done;
  expect(await box.cli(SLOW_RUN)).toMatchObject({ code: 2, stderr: expect.stringContaining("already holds a run") });
});

test("a full disk is a clear error, and the folder can be resumed", async () => {
  const box = new Sandbox().withSamples();
  await box.cli("run samples --out o");
  const answer = box.path("o/answers/simd-scan/rooks/2.in.out");
  rmSync(answer);
  symlinkSync("/dev/full", answer);
  utimesSync(box.path("samples/rooks/2.in"), 1, 1);
  const full = await box.cli("run samples --out o --resume");
  expect(full).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/2\.in\.out: the disk is full\n.*\nsolvepool run --resume/),
  });
  rmSync(answer);
  expect((await box.cli("run --resume --out o")).code).toBe(0);
  expectWhole(box, 8);
});

test("a journal that cannot grow is a clear error, and the folder can be resumed", async () => {
  const box = new Sandbox();
  await box.cli("gen painter --n 9 --count 1000 --out d");
  const limited = await box.spawn([
    "sh",
    "-c",
    'ulimit -f 130; exec "$@"',
    "sh",
    process.execPath,
    CLI,
    "run",
    "d",
    "--out",
    "o",
  ]).done;
  expect(limited).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot write o/journal.ndjson") });
  expect((await box.cli("run d --resume --out o")).stdout).toMatch(/Reused [1-9]/);
  expectWhole(box, 1000);
});

test("a journal of a later format is refused, not misread", async () => {
  const box = new Sandbox({ "o/journal.ndjson": '{"type":"start","format":5}\n' });
  expect(await box.cli("report o")).toMatchObject({ code: 2, stderr: expect.stringContaining("newer solvepool") });
});

test("an answer that an interrupted invocation overwrote is not reused", async () => {
  const box = new Sandbox({ "d/1.in": "1", "d/1.ans": "1", "mine.sh": "cat" });
  const words = [
    "run",
    "d",
    "--problem",
    "generic",
    "--label",
    "mine",
    "--cmd",
    "sh mine.sh",
    "--out",
    "o",
    "--resume",
  ];
  await box.cli(words);
  const { child, done } = box.write({ "mine.sh": "touch begun; sleep 100" }).start(words);
  await until("the edited solver runs", () => box.has("begun"));
  box.write({ "o/answers/mine/1.in.out": "half an answer" });
  child.kill("SIGKILL");
  await done;
  expect((await box.write({ "mine.sh": "cat" }).cli(words)).stdout).toContain("1 (answer file overwritten)");
  expect(box.read("o/answers/mine/1.in.out")).toBe("1");
});

test("a checker's failure is tried again, and a benchmark is not resumed as a run", async () => {
  const box = new Sandbox({ "d/1.in": "2\nW.\n..\n" });
  const words = ["d", "--checker", "testlib:sh -c 'ls ready || exit 3'", "--out", "o", "--resume"];
  expect((await box.cli(["run", ...words])).stdout).toContain("1 JE");
  expect((await box.write({ ready: "" }).cli(["run", ...words])).code).toBe(0);
  expect(await box.cli(["bench", ...words])).toMatchObject({ code: 2, stderr: expect.stringContaining("made by run") });
});

test("a failure that outlives its oracle does not bring that oracle's answer back", async () => {
  const box = new Sandbox({ "d/1.in": "1" });
  const env = { PATH: `${box.path("bin")}:${process.env.PATH}` };
  const resume = async (oracle: string, solver: string) => {
    box.write({ "bin/orc": `#!/bin/sh\n${oracle}`, mine: `#!/bin/sh\n${solver}` }, 0o755);
    await box.cli("run d --problem generic --cmd ./mine --oracle orc --out o --resume", { env });
    return box.csv("o/results.csv")[0].verdict;
  };
  expect([await resume("echo wrong", "false"), await resume("cat", "false")]).toEqual(["RTE", "RTE"]);
  await box.write({ mine: "#!/bin/sh\ncat" }).cli("run --resume --out o", { env });
  expect(box.csv("o/results.csv")[0].verdict).toBe("AC");
});
