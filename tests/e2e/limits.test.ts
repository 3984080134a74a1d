// No input and no limit of the machine ends in a stack trace, or in a success that is none.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../../src/index.ts";
import { CLI, ROOT } from "../support/paths.ts";
import { echoTests, needs, Sandbox, until } from "../support/sandbox.ts";

const STACK = /internal error|^\s+at |Fatal/m;

test("a closed stderr and stdout do not stop a run", async () => {
  const box = new Sandbox().withSamples();
  const run = "solvepool run samples --out o 2>&1; echo $? > code";
  await box.shell(`{ sleep 0.2; ${run}; } | true`);
  expect([box.read("code"), box.csv("o/results.csv").length]).toEqual(["0\n", 8]);
  await box.shell("{ sleep 0.2; solvepool run nowhere 2>&1; echo $? > code; } | true");
  expect(box.read("code")).toBe("2\n");
  expect(await box.shell("solvepool list > /dev/full")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("full"),
  });
});

test.each([
  ["SIGUSR1", 130, false],
  ["SIGUSR2", 130, false],
  ["SIGHUP", 0, true],
])(
  "with no terminal, as under nohup, a run that gets %s ends with %i and its reports",
  async (signal, code, finished) => {
    const box = new Sandbox(echoTests(30));
    const { child, done } = box.start(["run", "d", "--cmd", "sh -c 'sleep 0.1; cat'", "--out", "o"]);
    await until("the run has begun", () => box.journalled("o") > 0);
    child.kill(signal);
    expect([(await done).code, box.has("o/report.html")]).toEqual([code, true]);
    expect(JSON.parse(box.read("o/run.json")).finished).toBe(finished);
  },
);

test("the hang-up of its terminal ends a run as Ctrl-C does", async (context) => {
  needs(context, "script");
  const box = new Sandbox(echoTests(200));
  const run = `exec "${process.execPath}" "${CLI}" run d --cmd 'sh -c "sleep 0.1; cat"' --out o`;
  const terminal = box.spawn(["script", "-qc", run, "/dev/null"]);
  await until("the run has begun", () => box.journalled("o") > 0);
  terminal.child.kill("SIGKILL");
  await until("the reports are written", () => JSON.parse(box.read("o/run.json")).wallMs !== null);
  expect([JSON.parse(box.read("o/run.json")).finished, box.has("o/report.html")]).toEqual([false, true]);
});

test("a terminal that goes away without a signal does not spoil the end of a run", async (context) => {
  needs(context, "script");
  const run = `"${process.execPath}" "${CLI}" run d --problem generic --cmd 'sh -c "sleep 0.1; cat"' --out o`;
  const box = new Sandbox({
    ...echoTests(30),
    "in.sh": `trap : HUP; ${run} 2> errors; echo $? > draft; mv draft code`,
  });
  // Without exec, dash stays as the terminal's leader, and its death sends the run a real hang-up.
  const terminal = box.spawn(["script", "-qc", "exec sh in.sh", "/dev/null"]);
  await until("the run has begun", () => box.journalled("o") > 0);
  terminal.child.kill("SIGKILL");
  await until("the run has ended", () => box.has("code"));
  expect([box.read("code"), box.has("o/report.html")]).toEqual(["0\n", true]);
  expect(box.read("errors")).not.toContain("stack");
});

test("a name that is not UTF-8 is refused with that cause, and one with a line break runs", async () => {
  const box = new Sandbox({ "d/\nx.in": "1\nW\n", "d/\ny/1.in": "1\nW\n" });
  const latin = (name: string) => Buffer.concat([Buffer.from(box.path("d")), Buffer.from(`/${name}`, "latin1")]);
  writeFileSync(latin("é.in"), "1\nW\n");
  for (const words of ["d", "d/**/*.in", "d --include *.in"]) {
    const { rows } = await box.run(`${words} --problem rooks`);
    expect(rows.map(({ verdict, detail }) => `${verdict} ${detail}`).sort()).toEqual([
      "AC ",
      "AC ",
      expect.stringMatching(/^INVALID .*not valid UTF-8/),
    ]);
  }
  mkdirSync(latin("à"));
  expect((await box.run("d")).stderr).toMatch(/cannot read the folder d\/.*not valid UTF-8/);
  expect((await box.shell("solvepool run d/$(printf '\\351').in")).stderr).toContain("not valid UTF-8");
});

test("a huge line is refused, and a huge untidy board is solved", { tags: "soak" }, async () => {
  const row = `${".".repeat(7000)}\r\n`;
  const board = Buffer.from(`7000\r\nw${row.repeat(7000).slice(1)}`);
  const box = new Sandbox({
    "d/1.in": Buffer.concat([Buffer.from("7000\n"), Buffer.alloc(60e6, ". ")]),
    "d/2.in": board,
    "d/3.in": Buffer.concat([Buffer.from("Brädet\n"), board]),
    "d/4.in": Buffer.alloc(20e6, "x\n"),
    "d/5.in": `${generate({ problem: "tournament", n: 50 }).replace(/.*\n$/, "")}${`${"9".repeat(1e6)}\n`.repeat(50)}`,
  });
  const { rows } = await box.run("d --no-answers --jobs 1");
  expect(rows.map(({ verdict, detail }) => `${verdict} ${detail}`)).toEqual([
    "INVALID line 2 is longer than 4 MiB",
    "AC ",
    "AC ",
    "INVALID the file has more than 1,000,000 lines",
    "INFEASIBLE team 1 can have at most 147 points, but its total has over 15 digits",
  ]);
});

test.each([8_000_000, 16_000_000])(
  "under ulimit -v %i the plain solvers take over, and the run says so",
  async (kb) => {
    const box = new Sandbox().withSamples();
    const cause = expect.stringContaining("cannot reserve its memory under this ulimit -v");
    expect(await box.shell(`ulimit -v ${kb}; solvepool run samples --out o`)).toMatchObject({
      code: 0,
      stdout: cause,
    });
    expect(box.csv("o/summary.csv").map(({ solver }) => solver)).toEqual(expect.arrayContaining(["bitset", "scan"]));
    expect(await box.shell(`ulimit -v ${kb}; solvepool run samples --solver simd`)).toMatchObject({
      code: 2,
      stderr: cause,
    });
    expect((await box.shell(`ulimit -v ${kb}; solvepool run samples --jobs 99`)).stderr).toContain("lower --jobs");
  },
);

test.each([24, 32, 36, 40])("under ulimit -n %i a run succeeds or names that limit", async (files) => {
  const box = new Sandbox({ ...echoTests(4), "m.ts": "export default (text: string) => text;" });
  const { code, stdout, stderr } = await box.shell(
    `ulimit -n ${files}; solvepool run d --problem generic --solver m.ts --cmd cat`,
  );
  expect(stderr).not.toMatch(STACK);
  expect(`${code} ${code === 0 ? stdout : stderr}`).toMatch(/^0 .*All 8 tasks accepted|^2 .*ulimit -n/s);
});

test("where the cache cannot be written, nothing is left behind", async (context) => {
  needs(context, "gcc");
  const box = new Sandbox({ ...echoTests(1), "tmp/.keep": "", home: "", "m.ts": "export default (t: string) => t;" });
  const env = { XDG_CACHE_HOME: box.path("home/cache"), TMPDIR: box.path("tmp") };
  const { stdout } = await box.start("run d --problem generic --solver m.ts --cmd cat", { env }).done;
  expect(stdout).toContain("All 2 tasks accepted");
  await until("the folders are gone", () => readdirSync(box.path("tmp")).length === 1, 5000);
});

test("a batch file may have comments and trailing commas, and a mistake is given by its line", async () => {
  const box = new Sandbox({
    "good.json": '// Rooks.\r\n{ /* all */ "paths": ["samples//rooks",], }',
    "bad.json": '{\n  "paths": ["samples"]\n  "timeout": "1s"\n}',
  }).withSamples();
  expect((await box.run("good.json")).code).toBe(0);
  expect((await box.run("bad.json")).stderr).toContain("bad.json: it is not JSON at line 3, column 3: comma expected");
});

test("the page has the notice of every package that it bundles", async () => {
  const box = new Sandbox().withSamples();
  const page = box.read(`${(await box.run("samples")).out}/report.html`);
  for (const name of ["@observablehq/plot", "d3-geo", "d3-scale-chromatic", "d3-array"])
    expect(page).toContain(readFileSync(`${ROOT}/node_modules/${name}/LICENSE`, "utf8").trim());
});
