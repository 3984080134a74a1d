// Programs as people have them, with no wrapper script.
import { readdirSync, truncateSync } from "node:fs";
import { freemem } from "node:os";
import { describe, expect, test } from "vitest";
import { CLI, LIBRARY } from "../support/paths.ts";
import { echoTests, needs, RUNNERS, Sandbox } from "../support/sandbox.ts";

const GENERIC = "d --problem generic";

describe.each(RUNNERS)("with %s", (_, env) => {
  const run = (box: Sandbox, flags: string, ...commands: string[]) =>
    box.runWith(env, `${GENERIC} ${flags}`.trim(), ...commands.flatMap((command) => ["--cmd", command]));

  test("stdout and stderr are pipes, and stdin is a file that is not the user's", async () => {
    const box = new Sandbox({
      "d/1.in": "x\n",
      "d/1.ans": "a b x x",
      "s.sh": `echo a >/dev/stdout; echo b >/dev/stdout; echo c >/dev/stderr; echo d >/dev/stderr
        test -p /dev/stdout && test -f /dev/stdin && cat /dev/stdin /dev/stdin; echo spoilt >/dev/stdin`,
    });
    const { verdicts, out } = await run(box, "--label s", "sh s.sh", "sh s.sh");
    expect([verdicts, box.read(`${out}/logs/s/1.in.stderr`), box.read("d/1.in")]).toEqual([
      ["AC", "AC"],
      "c\nd\n",
      "x\n",
    ]);
  });

  test("output that a child writes just after the program's end is part of the answer", async () => {
    const box = new Sandbox({ ...echoTests(8), "s.sh": "exec > >(sleep 0.1; tee -a /dev/null); read n; echo $n" });
    const { rows } = await run(box, "", "bash s.sh");
    // Where the script waits for a core while its child sleeps, that much of the sleep is left out of its time.
    expect(rows.filter((row) => row.verdict !== "AC" || Number(row.solve_ms) < 50)).toEqual([]);
    expect(rows).toHaveLength(8);
  });

  test("long and short answers follow each other whole", async () => {
    const sizes = [300_000, 5, 65_536, 65_537, 0, 2_000_000, 70_000];
    const files = sizes.flatMap((size, n) => ["in", "ans"].map((kind) => [`d/${n}.${kind}`, `${n}`.repeat(size)]));
    const box = new Sandbox(Object.fromEntries(files));
    const { rows, out } = await run(box, "--jobs 1", "cat");
    expect(rows.map((row) => [row.verdict, box.read(`${out}/${row.answer}`).length])).toEqual(
      sizes.map((size) => ["AC", size]),
    );
  });

  test("{} ends in the instance's own name, which a shell never takes for code", async () => {
    const box = new Sandbox({
      "d/a b;touch hit.lp": "1",
      "d/p.lp": "2",
      "name.sh": 'ls "$(dirname "$1")"; touch "$1.sol"',
    });
    const { rows, out } = await run(box, "--include *.lp --jobs 1", "sh name.sh {}", "sh -c 'basename {}'");
    expect(rows.map((row) => box.read(`${out}/${row.answer}`))).toEqual([
      "a b;touch hit.lp\n",
      "a_b_touch_hit.lp\n",
      "p.lp\n",
      "p.lp\n",
    ]);
    expect(box.has("hit.lp")).toBe(false);
  });

  test("--ok-exit names all the exit codes of a normal end", async () => {
    const commands = [10, 20, 0].map((code) => `sh -c 'cat; exit ${code}'`);
    expect((await run(new Sandbox(echoTests(1)), "--ok-exit 10,20", ...commands)).verdicts).toEqual([
      "AC",
      "AC",
      "RTE",
    ]);
  });

  test("--private-dir gives each task an empty folder, from which the user's files are still found", async () => {
    const box = new Sandbox({
      ...echoTests(12),
      "s.sh":
        'test -z "$(ls -A)" && test "$PWD" = "$(pwd -P)" && test -f "$(echo "$1" | cut -d= -f2)" && test -d "$LIB" && mkdir x && cat >x/y && sleep 0.01 && cat x/y',
      "lib/a.cfg": "",
    });
    const { verdicts, stdout } = await run(box, "--private-dir --jobs 3", "LIB=./lib sh s.sh --with=lib/a.cfg");
    expect([new Set(verdicts), box.has("x")]).toEqual([new Set(["AC"]), false]);
    expect(stdout).not.toContain("--private-dir");
  });

  test("--input-file and --output-file are in the task's own folder, whatever the user's holds", async () => {
    const box = new Sandbox({ ...echoTests(2), "input.txt": "stale", "output.txt": "1" });
    const { rows } = await run(
      box,
      "--input-file input.txt --output-file output.txt --output-limit 1KB --jobs 1",
      "cp input.txt output.txt",
      "sh -c 'seq 9999; cat input.txt - >output.txt'",
      "cat input.txt",
      "sh -c 'yes >output.txt'",
    );
    expect(rows.map((row) => row.verdict)).toEqual(["AC", "AC", "WA", "OLE", "AC", "AC", "WA", "OLE"]);
    expect([rows[2].detail, box.read("output.txt")]).toEqual([
      expect.stringMatching(/^output\.txt.*no such file/),
      "1",
    ]);
  });

  test("--grace judges the answer of a program that stops when it is told to", { tags: "integration" }, async () => {
    const box = new Sandbox({
      ...echoTests(1),
      "anytime.sh": "trap 'sleep 0.2; echo 1; exit 0' TERM; while :; do sleep 0.05; done",
    });
    const { rows } = await run(
      box,
      "--timeout 500ms --grace 2s",
      "sh anytime.sh",
      "sh -c 'sh anytime.sh; true'",
      "sh -c 'echo 1; sleep 100'",
      "sleep 100",
      `sh -c 'trap "" TERM; echo 1; sleep 100'`,
    );
    expect(rows.map((row) => row.verdict)).toEqual(["AC", "AC", "AC", "TLE", "TLE"]);
    expect(Number(rows[0].solve_ms)).toBeGreaterThan(500);
    expect((await run(box, "--timeout 500ms", "sh anytime.sh")).verdicts).toEqual(["TLE"]);
  });

  test("logs keep the head and the tail of stderr, and the stdout of a task that crashed or was stopped", {
    tags: "integration",
  }, async () => {
    const box = new Sandbox({
      ...echoTests(5),
      "s.sh": `read n; case $n in
        1) echo 1;; 2) seq 100000 >&2; echo 2;; 3) echo why >&2; echo 0;; 4) seq 100000; exit 1;; 5) echo begun; sleep 100;; esac`,
    });
    const logs = (out: string) => readdirSync(box.path(`${out}/logs/s`)).sort();
    const { out } = await run(box, "--timeout 2s --label s", "sh s.sh");
    expect(logs(out)).toEqual(["2.in.stderr", "3.in.stderr", "4.in.stdout", "5.in.stdout"]);
    const whole = Array.from({ length: 100_000 }, (_, line) => `${line + 1}\n`).join("");
    const cut = `${whole.slice(0, 16_384)}\n[556,127 bytes left out]\n${whole.slice(-16_384)}`;
    expect(["2.in.stderr", "4.in.stdout", "5.in.stdout"].map((name) => box.read(`${out}/logs/s/${name}`))).toEqual([
      cut,
      cut,
      "begun\n",
    ]);
    const lean = await run(box, "--timeout 2s --no-answers --label s", "sh s.sh");
    expect(logs(lean.out)).toEqual(["3.in.stderr", "4.in.stdout", "5.in.stdout"]);
  });
});

test("a module's log is its own task's, among many that are queued", async () => {
  const box = new Sandbox({
    ...echoTests(400),
    "m.mjs":
      "export default (n) => { if (n % 100 === 0) console.error(+n); if (+n === 300) process.exit(1); return n; };",
  });
  const { rows, out } = await box.run(`${GENERIC} --solver m.mjs`);
  expect(rows.filter((row) => row.verdict !== "AC")).toMatchObject([{ instance: "d/300.in", verdict: "RTE" }]);
  expect(readdirSync(box.path(`${out}/logs/m`)).map((name) => [name, box.read(`${out}/logs/m/${name}`)])).toEqual(
    [100, 200, 300, 400].map((n) => [`${n}.in.stderr`, `${n}\n`]),
  );
});

test("with --private-dir, a Python module is found", async (context) => {
  needs(context, "python3");
  const box = new Sandbox({ ...echoTests(1), "pkg/__main__.py": "print(1)" });
  expect((await box.run(`${GENERIC} --private-dir`, "--cmd", "python3 -m pkg")).verdicts).toEqual(["AC"]);
});

test.each(["<in.txt", "2>&1", ">o", "|sort", "a;", "x&&y", "&"])("%s is refused unless it is quoted", async (word) => {
  const box = new Sandbox({ "d/1.in": "", "d/1.ans": word });
  const [bare, quoted] = await Promise.all([word, `'${word}'`].map((own) => box.run(GENERIC, "--cmd", `echo ${own}`)));
  expect([bare.verdicts, quoted.verdicts]).toEqual([[], ["AC"]]);
  expect(bare.stderr).toContain(`use sh -c 'echo ${word}'`);
  expect(quoted.stdout).not.toContain("Warning");
});

test("--input-limit raises the limit on an instance's size, and --resume redoes only what that changes", async () => {
  const box = new Sandbox({ ...echoTests(1), "d/1.ans": "2", "d/big.in": "", "d/big.ans": `${2 ** 28 + 1}` });
  truncateSync(box.path("d/big.in"), 2 ** 28 + 1);
  const resume = async (...flags: string[]) =>
    JSON.parse(
      (await box.cli(["run", ...GENERIC.split(" "), "--cmd", "wc -c", "--out", "o", "--resume", "--json", ...flags]))
        .stdout,
    );
  expect((await resume()).failures).toMatchObject([
    { verdict: "INVALID", detail: expect.stringContaining("--input-limit") },
  ]);
  expect(await resume("--input-limit", "300MB")).toMatchObject({ ok: true, resumed: { reused: 1 } });
  expect(await resume()).toMatchObject({ verdicts: { AC: 1, INVALID: 1 }, results: 2, resumed: { reused: 2 } });
});

test(
  "an instance of the full 2 GB reaches a program and a module whole",
  { tags: "soak" },
  async (context) => {
    if (Math.min(freemem(), process.constrainedMemory() || freemem()) < 12 * 2 ** 30)
      context.skip("needs 12 GB of free memory");
    const box = new Sandbox({
      "d/1.in": "",
      "d/1.ans": `${2 ** 31}`,
      "m.mjs": "export const solveBytes = (input) => String(input.length);",
    });
    truncateSync(box.path("d/1.in"), 2 ** 31);
    const { verdicts } = await box.run(
      `${GENERIC} --input-limit 2GB --memory 8GB --timeout 100s --jobs 1 --solver m.mjs`,
      "--cmd",
      "wc -c",
    );
    expect(verdicts).toEqual(["AC", "AC"]);
  },
  300_000,
);

test("a batch file gives one solver flags of its own, and they count in --resume", async () => {
  const solvers = [
    { label: "sat", cmd: "sh -c 'cat; echo said >&2; exit 10'", okExit: [10, 20] },
    { label: "files", cmd: "cp a b", inputFile: "a", outputFile: "b", grace: "1s" },
    { label: "plain", cmd: "cat" },
  ];
  const box = new Sandbox({ ...echoTests(2), "b.json": JSON.stringify({ paths: ["d"], problem: "generic", solvers }) });
  const resume = async (flags = "") => JSON.parse((await box.cli(`run b.json --out o --resume --json${flags}`)).stdout);
  expect((await resume()).verdicts.AC).toBe(6);
  expect((await resume(" --ok-exit 0")).resumed).toEqual({ reused: 6, redone: {} });
  expect((await resume(" --ok-exit 0,1")).resumed).toEqual({ reused: 6, redone: {} });
  expect((await resume()).resumed).toEqual({ reused: 2, redone: { "the program's flags changed": 4 } });
  expect(box.has("o/logs/sat/1.in.stderr")).toBe(true);
  solvers[0].cmd = "sh -c 'cat; exit 20'";
  box.write({ "b.json": JSON.stringify({ paths: ["d"], problem: "generic", solvers }) });
  expect([(await resume()).ok, box.has("o/logs/sat/1.in.stderr")]).toEqual([true, false]);
});

test("bench, solve, stress and the library take the flags too", { tags: "integration" }, async () => {
  const box = new Sandbox({ ...echoTests(1), "s.sh": "cp a b; exit 10" });
  const flags = [
    "--problem",
    "generic",
    "--cmd",
    "sh s.sh",
    ...["--input-file", "a", "--output-file", "b", "--ok-exit", "10"],
  ];
  expect((await box.cli(["bench", "d", "--repeat", "2", ...flags])).code).toBe(0);
  expect(await box.cli(["solve", "d/1.in", ...flags])).toEqual({ code: 0, stdout: "1\n", stderr: "" });
  expect((await box.cli(["solve", "d/1.in", "--problem", "generic", "--cmd", "basename {}"])).stdout).toBe("1.in\n");

  const hunt = JSON.parse((await box.cli(["stress", "--json", "--out", "f", ...flags.with(1, "rooks")])).stdout);
  const replayed = await box.spawn(["sh", "-c", hunt.replay.replace("solvepool", `node ${CLI}`)]).done;
  expect([hunt.failure.verdict, replayed.stdout]).toEqual(["WA", expect.stringContaining("1 WA")]);

  const { runBatch } = await import(LIBRARY);
  const options = {
    paths: [box.path("d")],
    problem: "generic",
    solvers: [{ cmd: "sh s.sh", cwd: box.root, okExit: [10] }],
  };
  expect((await runBatch({ ...options, inputFile: "a", outputFile: "b", out: box.path("lib") })).verdicts.AC).toBe(1);
  await expect(runBatch({ ...options, inputFile: "../a" })).rejects.toThrow("inputFile");
  await expect(runBatch({ ...options, inputBytes: 2 ** 32 })).rejects.toThrow("inputBytes");
});

test.each([
  ["--cmd cat --ok-exit 256", "not an exit code"],
  ["--cmd cat --input-file a/b", "with no folder"],
  ["--cmd cat --output-file ..", "with no folder"],
  ["--cmd cat --input-limit 3GB", "over 2GB"],
  ["--solver m.mjs --private-dir", "only a program can take --private-dir"],
  ["b.json", "m is not a program, so it cannot take --grace"],
])("%s is refused", async (flags, message) => {
  const box = new Sandbox({
    ...echoTests(1),
    "m.mjs": "export default String;",
    "b.json": '{"solvers":[{"solver":"m.mjs","grace":"1s"}]}',
  });
  expect(await box.run(`${GENERIC} ${flags}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a source file as a command's first word is built, unless it runs by its #! line", async (context) => {
  needs(context, "gcc", "python3");
  const box = new Sandbox({ ...echoTests(1), "say.py": "import sys; print(sys.argv[1])" }).write(
    {
      "say.c": "#include <stdio.h>\nint main(int count, char **words) { puts(words[count - 1]); }",
      "shell.py": "#!/bin/sh\necho $1",
      "check.c": "int main() { return 0; }",
    },
    0o755,
  );
  const commands = ["say.c --iters 1", "./say.c 1", "say.py 1", "./shell.py 1"].flatMap((command) => [
    "--cmd",
    command,
  ]);
  expect((await box.run(GENERIC, ...commands)).verdicts).toEqual(["AC", "AC", "AC", "AC"]);
  expect((await box.run(`${GENERIC} --cmd true --checker testlib:./check.c`)).verdicts).toEqual(["AC"]);
});

test("a stray instance of another problem in a large folder is passed over, and counted", {
  tags: "soak",
}, async () => {
  const box = new Sandbox({ "d/1b.in": "2\nSS\nSS\n", "m.mjs": 'export default () => "W";' });
  box.write(Object.fromEntries(Array.from({ length: 6000 }, (_, n) => [`d/${n + 1}.in`, "1\nW\n"])));
  expect(await box.cli("run d --solver m.mjs --no-answers --out o")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Passed over 1 file: d/1b.in"),
  });
  const summary = JSON.parse((await box.cli("run --resume --out o --problem rooks --json")).stdout);
  expect(summary).toMatchObject({ ok: true, results: 6000, resumed: { redone: {} } });
});
