// What a program finds around it, and how it is watched and stopped.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { echoTests, needs, RUNNERS, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const GENERIC = "d --problem generic";

test("under --private-dir a search path still leads to its files, and a plain word stays a word", async () => {
  const box = new Sandbox({
    ...echoTests(1),
    "s.sh": 'test "$1 $MODE" = "fast fast" && test -f "$(echo "$PYTHONPATH" | cut -d: -f1)/m.py" && cat - "$2"',
    "lib/m.py": "",
    fast: "",
    empty: "",
  });
  const { verdicts } = await box.runWith(
    { PYTHONPATH: "lib:gone" },
    `${GENERIC} --private-dir --cmd`,
    "MODE=fast sh s.sh fast empty",
  );
  expect(verdicts).toEqual(["AC"]);
});

test("the files that share an instance's stem lie beside {}, and its answer does not", async () => {
  const box = new Sandbox({
    "d/x.cor": "1",
    "d/x.tim": "",
    "d/x.cor.meta": "",
    "d/x.ans": "x.cor x.cor.meta x.tim",
    "d/y.tim": "",
    "s.sh": 'ls "$(dirname "$1")"',
  });
  expect((await box.run("d/x.cor --problem generic --cmd", "sh s.sh {}")).verdicts).toEqual(["AC"]);
  expect(await box.cli(["solve", "d/x.cor", "--problem", "generic", "--cmd", "sh s.sh {}"])).toMatchObject({
    code: 0,
    stdout: "x.cor\nx.cor.meta\nx.tim\n",
  });
});

test.each([
  ["kattis", "", 42],
  ["testlib", " --private-dir", 0],
])("each check by a %s checker has a folder of its own%s", async (protocol, flag, accepts) => {
  const box = new Sandbox({ ...echoTests(4), "c.sh": `test ! -e scratch && touch scratch && exit ${accepts}` });
  const { verdicts } = await box.run(`${GENERIC} --cmd cat${flag} --checker`, `${protocol}:sh c.sh`);
  expect([new Set(verdicts), box.has("scratch")]).toEqual([new Set(["AC"]), false]);
});

test("a name in braces that nothing fills in is refused", async () => {
  const box = new Sandbox({ "d/1.in": "1" });
  const errorOf = async (flags: string, ...more: string[]) => (await box.run(`d ${flags}`, ...more)).stderr;
  expect(await errorOf("--param a=1 --cmd", "echo {a} '{print}' '$" + "{x}'")).toBe("");
  expect(await errorOf("--param alpa=1 --cmd", "echo {alpha}")).toMatch(/nothing fills \{alpha}.*did you mean alpa/);
  expect(await errorOf("--cmd", "echo {seed}")).toContain("--seeds fills it");
  expect(await errorOf("--seeds 1 --cmd cat --oracle", "echo {seed}")).toContain("nothing fills {seed}");
});

test("a copy of the instances is known by its digests, and every command of the run is kept", async () => {
  const box = new Sandbox({ ...echoTests(2), "s.sh": 'echo ran >> "$(echo "$1" | cut -d= -f2)"; sleep 0.01; cat' });
  const first = ["run", ...GENERIC.split(" "), "--cmd", "sh s.sh --log=s.log", "--no-answers", "--out", "o"];
  await box.cli(first);
  for (const [from, to] of [
    ["d", "e"],
    ["e", "d"],
  ])
    cpSync(box.path(from), box.path(to), { recursive: true });
  const resumed = async () => JSON.parse((await box.cli("run --resume --out o --json")).stdout).resumed;
  expect(await resumed()).toEqual({ reused: 2, redone: {} });
  box.write({ "d/1.in": "7\n" });
  expect(await resumed()).toEqual({ reused: 1, redone: { "instance changed": 1 } });
  expect(JSON.parse(box.read("o/run.json")).earlierCommandLines[0]).toContain("--no-answers");
  expect(box.read("o/report.html")).toMatch(/An earlier command","command":"solvepool run [^"]*--no-answers/);
});

test("an archive with other bytes than zeros after its data is invalid", async (context) => {
  needs(context, "gzip", "bzip2");
  const [gz, bz2] = [gzipSync("1\n"), execFileSync("bzip2", { input: "1\n" })];
  const tails = {
    "1.in.gz": [gz, "junk"],
    "2.in.gz": [gz, "\0\0", gz],
    "3.in.bz2": [bz2, "junk", bz2],
    "4.in.gz": [gz, "\0\0"],
  };
  const box = new Sandbox();
  for (const [name, parts] of Object.entries(tails))
    box.write({ [`d/${name}`]: Buffer.concat(parts.map((part) => Buffer.from(part))), [`d/${name[0]}.ans`]: "1" });
  expect((await box.run("d --cmd cat")).verdicts).toEqual(["INVALID", "INVALID", "INVALID", "AC"]);
});

const C =
  "#include <pthread.h>\n#include <signal.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n#include <unistd.h>\n";

describe.each(RUNNERS)("with %s", (_, env) => {
  async function built(context, source: string, words: string, files = echoTests(1)) {
    needs(context, "gcc");
    const box = new Sandbox({ ...files, "s.c": C + source });
    await box.shell("gcc s.c -o s -pthread");
    return box.runWith(env, `${GENERIC} --cmd ./s ${words}`.trim());
  }

  test("under --grace, what a solver printed before SIGTERM ended it counts only if it is seen to be an answer", async () => {
    const box = new Sandbox({
      "d/1.in": "1",
      "d/2.in": "2",
      "d/2.ans": "2",
      "d/3.in": "3",
      "d/3.ans": "0",
      "s.sh": "cat; exec sleep 9",
    });
    const { verdicts } = await box.runWith(env, `${GENERIC} --timeout 1s --grace 5s --jobs 3 --cmd`, "sh s.sh");
    expect(verdicts).toEqual(["TLE", "AC", "TLE"]);
  });

  test("under --grace, a solver below `timeout` gets SIGTERM", async (context) => {
    needs(context, "timeout");
    const box = new Sandbox({
      ...echoTests(1),
      "s.sh": "timeout 20 sh inner.sh; true",
      // `timeout` passes its own signal on, so the script may get two.
      "inner.sh": `trap 'trap "" TERM; echo 1; exit' TERM; while :; do sleep 0.02; done`,
    });
    expect((await box.runWith(env, `${GENERIC} --timeout 1s --grace 5s --cmd`, "sh s.sh")).verdicts).toEqual(["AC"]);
  });

  test("memory is watched after the main thread has ended", async (context) => {
    const source =
      "void *eat(void *x) { usleep(50000); memset(malloc(1 << 27), 1, 1 << 27); sleep(60); }\nint main() { pthread_t t; pthread_create(&t, 0, eat, 0); pthread_exit(0); }";
    expect((await built(context, source, "--memory 64MB --timeout 30s")).verdicts).toEqual(["MLE"]);
  });

  test("a solver with several threads that meets the time limit is told of --cores", async (context) => {
    const source =
      "void *spin(void *x) { for (;;); }\nint main() { pthread_t t; for (int i = 0; i < 3; i++) pthread_create(&t, 0, spin, 0); spin(0); }";
    const { stdout } = await built(context, source, "--timeout 600ms --jobs 2");
    expect(stdout).toMatch(/would keep about \d cores busy.*--cores \d/s);
  });
});

test("the time of a child counts though its parent ignores SIGCHLD", async (context) => {
  needs(context, "gcc");
  const source =
    "int main() { signal(SIGCHLD, SIG_IGN); if (!fork()) { while (clock() < CLOCKS_PER_SEC / 4); _exit(0); } wait(0); }";
  const { rows } = await new Sandbox({ "d/1.in": "1", "s.c": `${C}#include <sys/wait.h>\n${source}` }).run(
    `${GENERIC} --solver s.c`,
  );
  expect(Number(rows[0].cpu_ms)).toBeGreaterThan(100);
});
