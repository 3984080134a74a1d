/** @module-tag integration */
// What the machine, a neighbour or an editor did is never a solver's fault.
import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { listThreads } from "../../src/engine/processes/proc.ts";
import { SAMPLE_INTERVAL_MS, TimeSampler } from "../../src/engine/processes/watch.ts";
import { CLI, LIBRARY } from "../support/paths.ts";
import { echoTests, needs, processesWith, RUNNERS, Sandbox, until } from "../support/sandbox.ts";
import { soakAfter } from "../support/soak.ts";

const GENERIC = "d --problem generic";

/** Prints its input after 300 ms of processor time. */
const BURNERS = {
  "s.c":
    '#include <stdio.h>\n#include <time.h>\nint main() { int n; scanf("%d", &n); while (clock() < 300000); printf("%d", n); }',
  "s.mjs":
    "export default (n) => { for (const start = process.cpuUsage(); ; ) { const { user, system } = process.cpuUsage(start); if (user + system > 3e5) return n; } };",
};

function onOneCore(): string[] {
  const core = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  return ["taskset", "-c", `${core}`];
}

/** Linux may share a core between process sessions first. A solver has its own, and so must each loop that is to match it. */
function crowdTheCore(box: Sandbox, loops: number): void {
  for (let loop = 0; loop < loops; loop++) box.spawn(["setsid", ...onOneCore(), "sh", "-c", "while :; do :; done"]);
}

soakAfter(1, [
  ["a program", ["--cmd", "./s"], {}],
  ["a program below a script", ["--cmd", "sh -c './s; true'"], {}],
  ["a program, with no launcher", ["--cmd", "./s"], RUNNERS[1][1]],
  ["a module", ["--solver", "s.mjs"], {}],
] as const)("%s that is starved of a core is not blamed for its waits", async ([, solver, env], context) => {
  needs(context, "gcc", "taskset");
  const box = new Sandbox({ ...echoTests(6), ...BURNERS });
  await box.spawn(["gcc", "s.c", "-o", "s"]).done;
  const words = `run ${GENERIC} --timeout 800ms --jobs 6 --json`.split(" ");
  const { stdout } = await box.spawn([...onOneCore(), process.execPath, CLI, ...words, ...solver], { env }).done;
  expect(JSON.parse(stdout)).toMatchObject({
    results: 6,
    verdicts: { AC: 6 },
  });
});

test.for([
  ["a solver", ["--cmd", "sh kill.sh"]],
  ["a build", ["--build", ". ./kill.sh", "--cmd", "cat"]],
] as const)("%s ends with a run that is killed just as it starts", async ([, words], context) => {
  needs(context, "taskset", "setsid");
  const seconds = `300.${randomInt(1e9)}`;
  const box = new Sandbox({ ...echoTests(1), "kill.sh": `kill -9 $PPID; exec sleep ${seconds}` });
  // The run then waits for the core while its child is already running.
  crowdTheCore(box, 1);
  const run = [...onOneCore(), process.execPath, CLI, "run", ...GENERIC.split(" "), ...words];
  for (let attempt = 0; attempt < 3; attempt++) {
    expect((await box.spawn(run, { env: RUNNERS[1][1] }).done).code).toBe(null);
  }
  await until("the child is gone", () => processesWith(seconds).length === 0, 10_000);
});

describe.each(RUNNERS)("with %s", (_, env) => {
  test("a solver that is slow or asleep gets no second try", async () => {
    const box = new Sandbox({
      ...echoTests(1),
      "m.mjs":
        'import fs from "node:fs"; export default () => { fs.appendFileSync("tries", "m\\n"); return new Promise(() => {}); };',
    });
    const commands = ["--cmd", "sh -c 'echo asleep >>tries; sleep 100'", "--solver", "m.mjs"];
    const { verdicts, stdout } = await box.runWith(env, `${GENERIC} --timeout 1s --jobs 1`, ...commands);
    const tries = box.read("tries").trim().split("\n").sort();
    expect([verdicts, tries, stdout.includes("starved")]).toEqual([["TLE", "TLE"], ["asleep", "m"], false]);
  });

  test("memory that processes share counts once, and what each has of its own adds up", async (context) => {
    needs(context, "gcc");
    const box = new Sandbox({
      "d/1.in": "100 0",
      "d/2.in": "0 30",
      "d/3.in": "0 80",
      "d/4.in": "150 -1",
      "s.c": `#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/wait.h>\n#include <unistd.h>
        void touch(size_t mb) { memset(malloc(mb << 20 | 1), 1, mb << 20); }
        int main() { int shared, own; scanf("%d %d", &shared, &own); touch(shared);
          if (own < 0) { if (!vfork()) usleep(500000), _exit(0); return 0; }
          for (int i = 0; i < 4; i++) if (!fork()) return touch(own), sleep(2), 0;
          while (wait(0) > 0); }`,
    });
    await box.spawn(["gcc", "s.c", "-o", "s"]).done;
    const { rows, verdicts } = await box.runWith(env, `${GENERIC} --cmd ./s --memory 256MB --jobs 3`);
    expect(verdicts).toEqual(["UNCHECKED", "UNCHECKED", "MLE", "UNCHECKED"]);
    if (env.CC) return;
    const [shared, own, over] = rows.map((row) => Number(row.peak_kb) / 1024);
    expect([Math.floor(shared / 20), Math.floor(own / 20), over > 256]).toEqual([5, 6, true]);
  });

  test("no more than --jobs solvers run at once, of whatever kinds", {
    tags: env.CC ? "soak" : [],
  }, async () => {
    const box = new Sandbox({
      ...echoTests(150),
      "m.mjs": `import fs from "node:fs"; export default (n) => { fs.appendFileSync("log", "(");
        for (const end = performance.now() + 0.5; performance.now() < end; ); fs.appendFileSync("log", ")"); return n; };`,
      "s.sh": 'printf "(" >>log; read n; echo $n; printf ")" >>log',
    });
    const { code } = await box.runWith(
      env,
      `${GENERIC} --jobs 1 --solver m.mjs --solver m.mjs --checker testlib:true`,
      "--cmd",
      "sh s.sh",
    );
    // The module's 16th, 256th and two last tasks run in a fresh process too.
    expect([code, box.read("log")]).toEqual([0, "()".repeat(450 + 4)]);
  });
});

test("among queued programs, a fault costs one task, even where it kills the launcher", async (context) => {
  needs(context, "gcc");
  const box = new Sandbox({
    ...echoTests(300),
    "s.sh":
      "read n; echo $n >>log; case $n in 100) kill -9 $PPID; sleep 100;; 150) sleep 100;; 200) exit 3;; esac; echo $n",
  });
  const { rows } = await box.run(`${GENERIC} --timeout 1s`, "--cmd", "sh s.sh");
  expect(rows.filter((row) => row.verdict !== "AC").map((row) => `${row.n} ${row.verdict}`)).toEqual([
    "100 RTE",
    "150 TLE",
    "200 RTE",
  ]);
  expect([rows.length, box.read("log").trim().split("\n").length]).toEqual([300, 300]);
});

test("a built-in's answers stay its own while they wait for an outside checker", async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 6 --count 200 --out d");
  const [plain, checked] = await Promise.all([box.run("d"), box.run("d --checker testlib:true")]);
  const answers = ({ rows, out }: typeof plain) => rows.map((row) => box.read(`${out}/${row.answer}`));
  expect([answers(checked), new Set(answers(plain)).size > 100]).toEqual([answers(plain), true]);
});

test("bench says so when it shares its core", async (context) => {
  needs(context, "gcc", "taskset", "setsid");
  const box = new Sandbox({ ...echoTests(1), "s.c": BURNERS["s.c"].replace("300000", "50000") });
  crowdTheCore(box, 2);
  const { stdout } = await box.spawn([
    ...onOneCore(),
    process.execPath,
    CLI,
    ...`bench ${GENERIC} --solver s.c --repeat 3`.split(" "),
  ]).done;
  expect(stdout).toMatch(/the repeats were starved: they waited for a core for \d\d% of their time/);
});

test.for(["s.c", "s.mjs"])(
  "waits for a core are no part of the time of %s, and the run says that it was starved",
  async (solver, context) => {
    needs(context, "gcc", "taskset", "setsid");
    const box = new Sandbox({ ...echoTests(3), ...BURNERS });
    crowdTheCore(box, 3);
    const words = `run ${GENERIC} --solver ${solver} --jobs 1 --out o`.split(" ");
    expect((await box.spawn([...onOneCore(), process.execPath, CLI, ...words]).done).stdout).toContain(
      "the run was starved",
    );
    const ratios = box.csv("o/results.csv").map(({ solve_ms, cpu_ms }) => solve_ms / cpu_ms);
    expect(ratios).toEqual([0, 1, 2].map(() => expect.closeTo(1, 0)));
  },
);

describe("a solver that never sleeps is not stopped for its time in the middle of a long wait for a core", () => {
  // With the lowest priority, for its session too, it waits for some hundred milliseconds at a time.
  const YIELDING = {
    "s.sh": "echo 19 > /proc/self/autogroup; echo ready; while :; do :; done",
  };
  const yielding = () => ["setsid", "-w", ...onOneCore(), "nice", "-n", "19", "sh", "s.sh"];

  test("by the launcher", async (context) => {
    needs(context, "gcc", "taskset", "setsid");
    const box = new Sandbox({ ...echoTests(1), ...YIELDING });
    crowdTheCore(box, 2);
    const { rows } = await box.run(`${GENERIC} --timeout 200ms --jobs 1 --cmd`, yielding().join(" "));
    expect(rows).toMatchObject([{ verdict: "TLE", detail: expect.stringContaining("for a core") }]);
  });

  test("by a thread", async (context) => {
    needs(context, "taskset", "setsid");
    const box = new Sandbox(YIELDING);
    const { child, output } = box.spawn(yielding());
    await until("it is ready", () => output.stdout);
    crowdTheCore(box, 2);
    const threads = listThreads(child.pid);
    const watch = new TimeSampler(performance.now(), threads);
    do watch.sample(await sleep(SAMPLE_INTERVAL_MS, threads));
    while (!watch.overrun(200));
    expect(watch.overrun(200)).toBe("starvation");
  });
});

test("the observer's waits for a core are no part of a program's time, and its sleep is", async (context) => {
  needs(context, "gcc", "taskset", "setsid");
  const box = new Sandbox({
    "d/1.in": "3000 0",
    "d/2.in": "0 500",
    "s.c": `#include <stdio.h>\n#include <unistd.h>
      int main() { int calls, ms; scanf("%d %d", &calls, &ms); while (calls--) access("missing", F_OK); usleep(1000 * ms); }`,
  });
  await box.spawn(["gcc", "s.c", "-o", "s"]).done;
  crowdTheCore(box, 8);
  await box.spawn([...onOneCore(), process.execPath, CLI, ...`run ${GENERIC} --cmd ./s --jobs 1 --out o`.split(" ")])
    .done;
  const [calling, sleeping] = box.csv("o/results.csv");
  expect(calling.solve_ms / calling.cpu_ms).toBeLessThan(8);
  expect(Number(sleeping.solve_ms)).toBeGreaterThan(350);
});

test.for([
  ["--cmd", "sh s.sh"],
  ["--solver", "s.mjs"],
])("a job that is suspended as a whole does not count that for %s", async (solver) => {
  const box = new Sandbox({
    ...echoTests(1),
    "s.sh": "echo $$ $PPID > begun; sleep 0.3; sleep 0.3; cat",
    "s.mjs": `import { writeFileSync } from "node:fs";
      export default (x) => { writeFileSync("begun", process.pid + "\\n"); for (const end = performance.now() + 600; performance.now() < end; ); return x; };`,
  });
  const { child, done } = box.start([...`run ${GENERIC} --jobs 1 --out o`.split(" "), ...solver]);
  await until("the solver runs", () => box.has("begun") && box.read("begun").endsWith("\n"));
  const pids = `${child.pid} ${box.read("begun").trim()}`;
  await box.shell(`kill -STOP ${pids}; sleep 4; kill -CONT ${pids}`);
  await done;
  expect(box.csv("o/results.csv")).toMatchObject([{ verdict: "AC", solve_ms: expect.toSatisfy((ms) => ms < 3000) }]);
});

test("a built-in's task is timed again after Ctrl-Z", { tags: "soak" }, async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 80 --count 40 --out d");
  const { child, done } = box.start("run d --solver edmonds-karp --timeout 100s --out o");
  await until("the run has begun", () => box.journalled("o") > 0);
  child.kill("SIGSTOP");
  await sleep(5000);
  // Else no task was under way, and there is nothing to see.
  expect(box.journalled("o")).toBeLessThan(38);
  child.kill("SIGCONT");
  const { code } = await done;
  const rows = box.csv("o/results.csv");
  expect([code, rows.map((row) => row.verdict)]).toEqual([0, Array(40).fill("AC")]);
  // A time with the pause taken off, or none at all, would be far from those of the other instances.
  const times = rows.map((row) => Number(row.solve_ms)).sort((a, b) => a - b);
  expect([times[0] > times[20] / 20, times[39] < 2500]).toEqual([true, true]);
});

/** On the third instance it says so, and waits. */
const WAITS = 'read n; echo >>"$1"; if [ $n = 3 ]; then touch waiting; while [ ! -e go ]; do sleep 0.05; done; fi';

test("a script that is edited under a run starts it again, and only that solver's results are redone", async () => {
  const box = new Sandbox({ ...echoTests(5), "s.sh": `${WAITS}; echo $n\n` });
  const { done } = box.start([
    "run",
    ...`${GENERIC} --jobs 1 --out o --json --cmd cat --cmd`.split(" "),
    "sh s.sh /dev/null",
  ]);
  await until("it waits", () => box.has("waiting") && box.journalled("o") > 0);
  box.write({ "s.sh": `${WAITS}; echo 00\n`, go: "" });
  const { stdout, stderr } = await done;
  const { finished, verdicts, resumed } = JSON.parse(stdout);
  expect([finished, verdicts.AC, verdicts.WA, Object.keys(resumed.redone)]).toEqual([
    true,
    5,
    5,
    ["solver changed: s.sh"],
  ]);
  expect([resumed.reused > 0, stderr]).toEqual([true, expect.stringMatching(/s\.sh changed .* starts again/)]);
});

test("a log that the command names is not taken for edited code", async () => {
  const box = new Sandbox({ ...echoTests(2), "s.sh": `${WAITS}; echo $n` }).write({ "run.log": "" }, 0o755);
  const { code, stdout } = await box.run(GENERIC, "--cmd", "sh s.sh run.log");
  expect([code, stdout.includes("Reused")]).toEqual([0, false]);
});

test("bench keeps no repeat from before an edit", async () => {
  const box = new Sandbox({ ...echoTests(1), "s.sh": "cat" });
  const { done } = box.start(["bench", ...GENERIC.split(" "), "--cmd", "sh s.sh", "--repeat", "8", "--out", "o"]);
  await until(
    "an epoch is over",
    () => box.has("o/journal.ndjson") && box.read("o/journal.ndjson").includes('"epoch"'),
  );
  box.write({ "s.sh": "sleep 0.2; cat" });
  expect((await done).stdout).toContain("redid 1 (solver changed: s.sh)");
  const times = box.csv("o/samples.csv").map((row) => Number(row.solve_ms));
  expect([times.length > 0, times.filter((ms) => ms < 100)]).toEqual([true, []]);
});

test("the library gathers no children, dead or alive, and no open files", { tags: "soak" }, async () => {
  const box = new Sandbox({
    ...echoTests(4),
    "m.mjs": "export default (n) => n;",
    "main.mjs": `import fs from "node:fs"; import { runBatch } from ${JSON.stringify(LIBRARY)};
      const counts = [];
      for (let round = 0; round < 6; round++) {
        const stop = new AbortController();
        const solvers = ["m.mjs", { cmd: round % 2 ? "cat" : "sh -c 'read n; [ $n = 1 ] || sleep 100'" }];
        await runBatch({ paths: ["d"], problem: "generic", solvers, signal: stop.signal, onResult: () => round % 2 || stop.abort() });
        const stats = fs.readdirSync("/proc").flatMap((pid) => { try { return fs.readFileSync("/proc/" + pid + "/stat", "utf8"); } catch { return []; } });
        counts.push([stats.filter((stat) => stat.split(") ").at(-1).split(" ")[1] == process.pid).length, fs.readdirSync("/proc/self/fd").length]);
      }
      console.log(JSON.stringify(counts));`,
  });
  const counts = JSON.parse((await box.spawn([process.execPath, "main.mjs"]).done).stdout);
  // The one that stays is the main thread's supervisor.
  expect(counts).toEqual(new Array(6).fill([1, counts[0][1]]));
});

test("an abort that meets the threads while they read and write leaves no file open", { tags: "soak" }, async () => {
  const box = new Sandbox({
    ...Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`d/${index}.in`, "1\nW\n"])),
    "main.mjs": `import fs from "node:fs"; import { runBatch } from ${JSON.stringify(LIBRARY)};
      for (let round = 0; round < 40; round++) {
        const stop = new AbortController();
        await runBatch({ paths: ["d"], out: "o" + round, signal: stop.signal, onResult: () => stop.abort() });
      }
      const open = fs.readdirSync("/proc/self/fd").flatMap((fd) => { try { return fs.readlinkSync("/proc/self/fd/" + fd); } catch { return []; } });
      console.log(JSON.stringify(open.filter((path) => path.startsWith(process.cwd()))));`,
  });
  expect(await box.spawn([process.execPath, "main.mjs"]).done).toMatchObject({ code: 0, stdout: "[]\n" });
});
