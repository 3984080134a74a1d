/** @module-tag integration */
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { readRun } from "../../src/journal/read.ts";
import { CLI, ROOT } from "../support/paths.ts";
import { echoTests, needs, processesWith, Sandbox, until, unwrapped } from "../support/sandbox.ts";
import { SLURM_PROGRAMS, startSlurm } from "../support/slurm.ts";

const SLOW = { timeout: 300_000 };

/** It notes each start and end, and takes as long as the file `pause` says. At SIGTERM it gives a wrong answer at once. */
const SOLVER = `read n; echo "+ $n $SLURM_ARRAY_TASK_ID" >> "$NOTES"; trap 'echo 0; exit' TERM
sleep $(cat pause) & wait; echo "- $n $SLURM_ARRAY_TASK_ID" >> "$NOTES"; echo "on $n" >&2; echo $n`;

const RUN = ["run", "d", "--cmd", "sh s.sh"];

async function cluster(context: TestContext, instances: number, pause = 0, cores = 4) {
  needs(context, ...SLURM_PROGRAMS, "cc");
  const box = new Sandbox({ ...echoTests(instances), "s.sh": SOLVER, pause: `${pause}`, notes: "" });
  const slurm = await startSlurm(cores);
  onTestFinished(slurm.close);
  const env = { ...slurm.env, NOTES: box.path("notes") };
  const start = (words: string[], more = {}) => box.start(words, { env: { ...env, ...more } });
  const solvepool = async (words: string[], more = {}) => {
    const done = await start(words, more).done;
    return { ...done, stdout: unwrapped(done.stdout) };
  };
  const notes = (sign: string) =>
    box
      .read("notes")
      .split("\n")
      .filter((line) => line.startsWith(sign));
  const arrays = () => new Set(slurm.call("squeue", "-h", "-t", "all", "-o", "%F").split("\n")).size;
  const recorded = (out = "o") => (box.has(`${out}/journal.ndjson`) ? readRun(box.path(out)).results.size : 0);
  const requireAllAccepted = (out = "o") => {
    const rows = box.csv(`${out}/results.csv`);
    expect(rows.map(({ instance, verdict }) => `${instance} ${verdict}`)).toEqual(
      range(instances).map((at) => `d/${at + 1}.in AC`),
    );
    expect(rows.map(({ answer }) => Number(box.read(`${out}/${answer}`)))).toEqual(
      range(instances).map((at) => at + 1),
    );
  };
  const logs = (out = "o") => {
    const names = readdirSync(box.path(`${out}/slurm`), { recursive: true }).filter((name) => name.endsWith(".log"));
    return names.sort().map((name) => box.read(`${out}/slurm/${name}`));
  };
  return { box, slurm, env, start, solvepool, notes, arrays, recorded, requireAllAccepted, logs };
}

test("--slurm builds once, submits one array, and leaves a folder that resumes like any other", async (context) => {
  const { box, solvepool, arrays, requireAllAccepted, slurm } = await cluster(context, 7);
  box.write({ "echo.c": '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", n); }' });
  // The compiler works only outside a job, as on a cluster whose nodes have none.
  box.write({ cc: '#!/bin/sh\n[ -z "$SLURM_JOB_ID" ] && exec cc "$@"' }, 0o755);
  const env = { CC: box.path("cc") };
  const words = ["run", "d", "--solver", "echo.c", "--build", "echo x >> builds", "--slurm", "3", "--out", "o"];
  expect(await solvepool(words, env)).toMatchObject({ code: 0, stderr: expect.stringContaining("submitted 3 jobs") });
  requireAllAccepted();
  expect([arrays(), box.read("builds")]).toEqual([1, "x\n"]);
  expect(box.csv("o/results.csv").every(({ host, cpu_ms }) => host.startsWith(slurm.node) && cpu_ms)).toBe(true);

  const resume = async () => JSON.parse((await solvepool(["run", "--resume", "--out", "o", "--json"], env)).stdout);
  expect([await resume(), arrays()]).toMatchObject([{ ok: true, resumed: { reused: 7, redone: {} } }, 1]);
  // A new first instance moves all others to another shard.
  box.write({ "d/0.in": "0\n", "d/0.ans": "0\n", "d/5.ans": "6\n" });
  const times = () =>
    box
      .csv("o/results.csv")
      .slice(-7)
      .map(({ solve_ms }) => solve_ms);
  const before = times();
  expect(await resume()).toMatchObject({ results: 8, verdicts: { AC: 7, WA: 1 }, resumed: { reused: 6 } });
  expect([times(), slurm.queue("-t", "all").length]).toEqual([before, 5]);
});

/** A repository whose solver pauses for `ms` at HEAD, and three times as long today. Its compiler notes each call. */
async function repository(context: TestContext, instances: number, ms: number, cores?: number) {
  const tested = await cluster(context, instances, 0, cores);
  const { box } = tested;
  const source = (pause: number) =>
    `#include <stdio.h>\n#include <unistd.h>\nint main() { usleep(${1000 * pause}); putchar(getchar()); }`;
  const tools = new Sandbox({ calls: "" });
  const note = `case "$*" in *s.c*) echo "\${SLURM_JOB_ID:+job}" >> ${tools.path("calls")};; esac`;
  tools.write({ cc: `#!/bin/sh\n${note}\nexec cc "$@"` }, 0o755);
  box.commit({ "s.c": source(ms), ".gitignore": "o*\nsolver\nnotes\n" });
  box.write({ "s.c": source(3 * ms) });
  const buildsInJobs = () => tools.read("calls").match(/job/g)?.length ?? 0;
  return { ...tested, tools, buildsInJobs, compiler: { CC: tools.path("cc") } };
}

/** With -g, each copy's folder is in the program. */
const BUILT = ["--build", "$CC -g s.c -o solver", "--cmd", "./solver", "--against", "HEAD"];

test("a benchmark's gate is judged on the whole, also in jobs that cannot see the cache", SLOW, async (context) => {
  const { box, tools, solvepool, compiler, buildsInJobs } = await repository(context, 4, 20);
  const flags = ["--slurm", "2", "--sbatch", `--export=ALL,XDG_CACHE_HOME=${tools.path("cache")}`, "--out", "o"];
  const done = await solvepool(
    ["bench", "d", ...BUILT, "--repeat", "8", "--fail-slower", "20%", ...flags, "--json"],
    compiler,
  );
  expect([done.code, JSON.parse(done.stdout || "{}"), done.stderr]).toMatchObject([
    1,
    { finished: true, epochs: 8, regressions: [expect.stringContaining("as long")] },
    expect.anything(),
  ]);
  expect([box.csv("o/samples.csv").length, buildsInJobs()]).toEqual([64, 4]);
});

test.for([[BUILT], [["--solver", "s.c", "--against", "HEAD"]]])(
  "jobs build no revision with %j, and their results are kept when they are requeued or resumed",
  SLOW,
  async ([solver], context) => {
    const { box, start, slurm, solvepool, compiler, buildsInJobs } = await repository(context, 8, 200, 2);
    const { done } = start(["run", "d", ...solver, "--slurm", "2", "--out", "o"], compiler);
    const times = () =>
      readRun(box.path("o"))
        .results.all()
        .map(({ solveMs }) => solveMs);
    await until("some tasks are done", () => box.has("o/journal.ndjson") && times().length >= 2);
    const early = times();
    slurm.call("scontrol", "requeue", "1");
    expect(await done).toMatchObject({ code: 0 });
    expect(times()).toEqual(expect.arrayContaining(early));
    box.write({ "d/9.in": "9\n", "d/9.ans": "9\n" });
    const before = times();
    const { stdout } = await solvepool(["run", "--resume", "--out", "o", "--json"], compiler);
    expect([JSON.parse(stdout), buildsInJobs()]).toMatchObject([{ ok: true, results: 18, resumed: { reused: 16 } }, 0]);
    expect(times()).toEqual(expect.arrayContaining(before));
  },
);

test("no other run changes the copies of jobs that wait, and --resume builds after them", SLOW, async (context) => {
  const { box, start, slurm, solvepool, compiler } = await repository(context, 2, 1);
  const { child, done } = start(["run", "d", ...BUILT, "--slurm", "2", "--sbatch", "--hold", "--out", "o"], compiler);
  await until("the jobs wait", () => slurm.queue().length === 2);
  child.kill("SIGKILL");
  await done;
  box.write({ "s.c": "int main() {}" });
  expect((await solvepool(["run", "d", ...BUILT, "--out", "other"], compiler)).code).toBe(1);
  slurm.call("scontrol", "release", "1_1");
  await until("one job has ended", () => slurm.queue().length === 1);
  const verdicts = async (words: string[]) =>
    JSON.parse((await solvepool([...words, "--json"], compiler)).stdout).verdicts;
  expect(await verdicts(["report", "o"])).toMatchObject({ AC: 2, WA: 0 });
  const resumed = start(["run", "--resume", "--out", "o", "--sbatch", "-p main", "--json"], compiler);
  await new Promise((resolve) => resumed.child.stderr.once("data", resolve));
  slurm.call("scontrol", "release", "1_2");
  expect(JSON.parse((await resumed.done).stdout).verdicts).toMatchObject({ AC: 2, WA: 2 });
});

test("--resume does not follow jobs whose revision is now another commit with the same code", async (context) => {
  const { box, start, slurm, solvepool } = await repository(context, 2, 1);
  box.commit({ README: "old" });
  const words = [
    "run",
    "d",
    "--solver",
    "s.c",
    "--against",
    "HEAD",
    "--slurm",
    "2",
    "--sbatch",
    "--hold",
    "--out",
    "o",
  ];
  const { child, done } = start(words);
  await until("the jobs wait", () => slurm.queue().length === 2);
  child.kill("SIGKILL");
  await done;
  box.commit({ README: "new" });
  expect((await solvepool(["run", "--resume", "--out", "o"])).stderr).toContain("Slurm still has jobs for o");
});

test("--commits finds the same commits in the jobs, also when it is resumed", async (context) => {
  const { box, solvepool } = await cluster(context, 2);
  box.commit({ "s.sh": ". ./lib.sh", "lib.sh": "cat" });
  for (const line of ["echo 0", "exec cat"]) box.commit({ "lib.sh": line });
  for (const words of [
    [...RUN, "--commits", "HEAD~2..HEAD", "--slurm", "2"],
    ["run", "--resume"],
  ]) {
    const { commits } = JSON.parse((await solvepool([...words, "--out", "o", "--json"])).stdout);
    expect(commits.map(({ solved }) => solved)).toEqual([2, 0, 2]);
  }
});

test.for([
  { flags: ["--sbatch", "-c 1"], most: 1 },
  { flags: ["--sbatch", "-c 3"], most: 3 },
  { flags: ["--sbatch", "-c 2", "--jobs", "4"], most: 2 },
  { flags: ["--sbatch", "-c 4 --mem 1G", "--memory", "400MB"], most: 2 },
  { flags: ["--sbatch", "-c 4 --mem-per-cpu 200M", "--memory", "400MB"], most: 1 },
])("a job with $flags runs $most tasks at once", async ({ flags, most }, context) => {
  const { solvepool, notes } = await cluster(context, 2 * most + 1, 1);
  expect((await solvepool([...RUN, "--slurm", "1", ...flags, "--out", "o"])).code).toBe(0);
  let running = 0;
  expect(Math.max(...notes("").map((line) => (running += line.startsWith("+") ? 1 : -1)))).toBe(most);
});

type Cluster = Awaited<ReturnType<typeof cluster>>;

const INTERRUPTIONS: Record<string, (cluster: Cluster) => unknown> = {
  "is preempted": ({ slurm }) =>
    slurm.call("sbatch", "-p", "urgent", "-c", "2", "-o", "/dev/null", "--wrap", "sleep 1"),
  "loses its node": ({ slurm }) => {
    slurm.call("scontrol", "update", `nodename=${slurm.node}`, "state=down", "reason=test");
    slurm.call("scontrol", "update", `nodename=${slurm.node}`, "state=resume");
  },
  "is killed outright": ({ box }) => {
    for (const pid of processesWith(`slurm-job.js\0${box.root}`)) process.kill(Number(pid), "SIGKILL");
  },
};

test.for(Object.keys(INTERRUPTIONS))("a job that %s goes on where it stopped", SLOW, async (event, context) => {
  const tested = await cluster(context, 16, 0.6, 2);
  const { start, notes, recorded, requireAllAccepted, logs } = tested;
  const { done } = start([...RUN, "--slurm", "2", "--out", "o"]);
  await until("some tasks are done", () => recorded() >= 6);
  INTERRUPTIONS[event](tested);
  expect((await done).code).toBe(0);
  requireAllAccepted();
  expect(logs().map((log) => log.match(/starts on/g).length)).toEqual([2, 2]);
  // Each job loses the task that was under way, and perhaps one that had just ended.
  expect(notes("+").length).toBeLessThanOrEqual(16 + 4);
});

test("a job that is suspended blames no task for the pause", async (context) => {
  const { start, slurm, notes, requireAllAccepted } = await cluster(context, 2, 1.5);
  const { done } = start([...RUN, "--timeout", "1900ms", "--slurm", "1", "--out", "o"]);
  await until("a task runs", () => notes("+").length > 0);
  slurm.call("scontrol", "suspend", "1_1");
  await sleep(4000);
  slurm.call("scontrol", "resume", "1_1");
  await done;
  requireAllAccepted();
});

test("a job has itself requeued before its time limit, with no submitting process", SLOW, async (context) => {
  const { start, slurm, solvepool, arrays, recorded, requireAllAccepted, logs } = await cluster(context, 29, 2);
  const { child, done } = start([...RUN, "--slurm", "1", "--sbatch", "-t 1", "--out", "o"]);
  await until("a task is done", () => recorded() > 0);
  child.kill("SIGKILL");
  await done;
  await until("the job has ended", async () => (await sleep(1000)) ?? slurm.queue().length === 0, 240_000);
  expect(logs()[0]).toMatch(/time limit is near.*starts on/s);
  expect((await solvepool(["report", "o"])).stdout).toContain("Its jobs have ended, and --resume concludes it.");
  expect([(await solvepool(["run", "--resume", "--out", "o"])).code, arrays()]).toEqual([0, 1]);
  requireAllAccepted();
});

test("a benchmark's job keeps its epochs when it is requeued", SLOW, async (context) => {
  const { box, start, slurm, notes } = await cluster(context, 1, 0.4);
  const { done } = start([...RUN.with(0, "bench"), "--repeat", "8", "--slurm", "1", "--out", "o"]);
  await until("some epochs are done", () => box.has("o/journal.ndjson") && readRun(box.path("o")).samples.epochs >= 4);
  slurm.call("scontrol", "requeue", slurm.queue()[0].split(" ")[0]);
  expect((await done).code).toBe(0);
  expect(
    box
      .csv("o/samples.csv")
      .map(({ round }) => round)
      .join(""),
  ).toBe("12345678");
  // An epoch has a warm-up and a repeat, and each try begins with a pilot epoch.
  expect(notes("+").length).toBeLessThanOrEqual(1 + 2 * (8 + 2 + 1));
});

test(
  "a job that fails again and again is reported with its log, and the other shards finish",
  SLOW,
  async (context) => {
    const { box, solvepool, requireAllAccepted } = await cluster(context, 4);
    box.write({
      "crash.cjs":
        'if (process.env.SLURM_ARRAY_TASK_ID === "2" && require("fs").existsSync("broken")) throw "no licence";',
      broken: "",
    });
    const env = { NODE_OPTIONS: `--require ${box.path("crash.cjs")}` };
    const { code, stderr } = await solvepool([...RUN, "--slurm", "2", "--out", "o"], env);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/shard 2\/2 got no further in 3 tries.*FAILED.*2\.log ends:.*no licence.*--resume/s),
    ]);
    expect(box.csv("o/results.csv").map(({ instance }) => instance)).toEqual(["d/1.in", "d/3.in"]);
    rmSync(box.path("broken"));
    expect((await solvepool(["run", "--resume", "--out", "o"], env)).stderr).toContain("submitted 1 job as");
    requireAllAccepted();
  },
);

test("Ctrl-C cancels the jobs and reports what is done, and report works meanwhile", async (context) => {
  const { box, start, slurm, solvepool, recorded, requireAllAccepted, notes } = await cluster(context, 18, 0.6, 2);
  const { child, done } = start([...RUN, "--slurm", "3", "--out", "o"]);
  await until("some tasks are done", () => recorded() >= 2);
  expect((await solvepool(["report", "o"])).stdout).toMatch(/under way: (\d+) of \1 tasks accepted so far/);
  child.kill("SIGINT");
  const { code, stdout } = await done;
  expect([code, slurm.queue(), unwrapped(stdout)]).toEqual([
    130,
    [],
    expect.stringMatching(/unfinished: (\d+) of \1 tasks/),
  ]);
  const kept = box.csv("o/results.csv").length;
  const started = notes("+").length;
  expect((await solvepool(["run", "--resume", "--out", "o"])).code).toBe(0);
  expect(notes("+").length - started).toBe(18 - kept);
  requireAllAccepted();
});

test.for(["SIGKILL", "SIGTERM"])("after %s the jobs go on, and --resume follows them", async (signal, context) => {
  const { start, solvepool, arrays, recorded, requireAllAccepted, notes } = await cluster(context, 18, 1, 2);
  const { child, done } = start([...RUN, "--slurm", "3", "--out", "o"]);
  await until("a task is done", () => recorded() > 0);
  child.kill(signal);
  await done;
  for (const other of [[...RUN, "--slurm", "3", "--timeout", "9s"], RUN])
    expect((await solvepool([...other, "--resume", "--out", "o"])).stderr).toMatch(/Slurm still has jobs.*scancel \d+/);
  expect(await solvepool(["run", "--resume", "--out", "o"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("following"),
  });
  expect([arrays(), notes("+").length]).toEqual([1, 18]);
  requireAllAccepted();
});

test("--resume beside jobs refuses other variables, cancels nothing if Slurm refuses it, and builds after them", async (context) => {
  const { box, start, slurm, solvepool, recorded } = await cluster(context, 9, 5);
  box.write({ "source.sh": SOLVER });
  const { child, done } = start([...RUN, "--build", "cp source.sh s.sh", "--slurm", "3", "--out", "o"]);
  await until("the jobs run", () => slurm.queue("-t", "R").length === 3);
  child.kill("SIGKILL");
  await done;
  const resume = ["run", "--resume", "--out", "o"];
  expect((await solvepool(resume, { LEVEL: "2" })).stderr).toContain("submitted with another $LEVEL");
  slurm.call("scancel", "1_3");
  await until("one job is gone", () => slurm.queue().length === 2);
  expect((await solvepool([...resume, "--sbatch", "-p nowhere"])).stderr).toContain("Slurm refused");
  expect(slurm.queue().length).toBe(2);
  box.write({ "source.sh": "echo wrong" });
  expect(JSON.parse((await solvepool([...resume, "--sbatch", "-p main", "--json"])).stdout).verdicts).toMatchObject({
    AC: 0,
    WA: 9,
  });
  expect(recorded()).toBe(9);
});

test("jobs that someone cancels are not submitted again, and the run can be finished without Slurm", async (context) => {
  const { start, slurm, solvepool, arrays, recorded, requireAllAccepted } = await cluster(context, 12, 0.5, 1);
  const { done } = start([...RUN, "--slurm", "3", "--out", "o"]);
  await until("a task is done", () => recorded() > 0);
  slurm.call("scancel", "--me");
  expect([await done, arrays()]).toMatchObject([{ code: 2, stderr: expect.stringContaining("was cancelled") }, 1]);
  const kept = recorded();
  expect(JSON.parse((await solvepool([...RUN, "--resume", "--out", "o", "--json"])).stdout).resumed.reused).toBe(kept);
  requireAllAccepted();
});

test("jobs whose tasks write one scratch file are stopped, and none of their results counts", async (context) => {
  const { solvepool, recorded, requireAllAccepted } = await cluster(context, 6);
  const words = ["run", "d", "--cmd", "sh -c 'cat > scratch; sleep 0.3; cat scratch'", "--slurm", "2", "--out", "o"];
  expect(await solvepool(words)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/same scratch.*--private-dir/),
  });
  expect(recorded()).toBe(0);
  expect((await solvepool(["run", "--resume", "--private-dir", "--out", "o"])).code).toBe(0);
  requireAllAccepted();
});

test("an instance that changes while the jobs wait is noticed, and --resume goes on with their results", async (context) => {
  const { box, start, solvepool, recorded, requireAllAccepted } = await cluster(context, 4, 0, 1);
  const { done } = start([...RUN, "--slurm", "2", "--sbatch", "--begin now+3", "--out", "o"]);
  await until("the run has begun", () => box.has("o/slurm"));
  box.write({ "d/1.in": "1\n\n" });
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining("differ in their instances") });
  expect(recorded()).toBe(4);
  expect(await solvepool(["run", "--resume", "--out", "o"])).toMatchObject({ code: 0, stderr: "" });
  requireAllAccepted();
});

test("users' words stay text", async (context) => {
  const { box, solvepool, slurm, requireAllAccepted } = await cluster(context, 2);
  const text = "a'b\"; touch pwned $(touch pwned) `touch pwned` %j\n#SBATCH --hold";
  const words = [...RUN, "--note", text, "--slurm", "2", "--sbatch", "-J 'x; touch pwned' --comment=$(touch_pwned)"];
  expect((await solvepool([...words, "--out", text])).code).toBe(0);
  requireAllAccepted(text);
  expect(slurm.call("squeue", "-h", "-t", "all", "-o", "%j %k")).toContain("x; touch pwned $(touch_pwned)");
  expect(box.has("pwned")).toBe(false);
});

test("what Slurm cannot do gets a clear error, and a refused submission leaves no run", async (context) => {
  const { box, solvepool, slurm } = await cluster(context, 30);
  const errorOf = async (...flags: string[]) => {
    const { code, stderr } = await solvepool([...RUN, ...flags, "--out", "o"]);
    expect(code).toBe(2);
    return stderr;
  };
  expect(await errorOf("--slurm", "2", "--sbatch", "-p nowhere")).toMatch(
    /Slurm refused the jobs: .*invalid partition/,
  );
  expect(await errorOf("--slurm", "21")).toContain("MaxArraySize allows 20 shards at most");
  expect(await errorOf("--slurm", "31")).toContain("31 shards of only 30 instances");
  expect([box.has("o/journal.ndjson"), slurm.queue("-t", "all")]).toEqual([false, []]);
  expect(await errorOf("--slurm", "2", "--sbatch", "--mem 500M")).toMatch(
    /too little .* lower --memory, or put --mem 2208M/,
  );
  expect(slurm.queue()).toEqual([]);
});

test("a folder that the nodes cannot see is named", async (context) => {
  const { box, env, slurm } = await cluster(context, 2);
  if (spawnSync("unshare", ["--mount", "true"]).status !== 0) needs(context, "the-right-to-mount");
  box.write({ "local/.keep": "" });
  const script = 'mount -t tmpfs none local && exec "$@"';
  const words = [
    "unshare",
    "--mount",
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    CLI,
    ...RUN,
    "--slurm",
    "2",
    "--out",
    "local/o",
  ];
  expect(await box.spawn(words, { env }).done).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/nodes cannot see or write \S*local\/o/),
  });
  expect(slurm.queue()).toEqual([]);
});

test("the library submits a batch file's jobs, and tells of the progress and of each result", async (context) => {
  const { box, env } = await cluster(context, 6, 1);
  box.write({
    "b.json": JSON.stringify({
      paths: ["d"],
      solvers: [{ cmd: "sh s.sh" }],
      slurm: 2,
      sbatch: "-p long",
      feature: "N",
    }),
    "main.mjs": `import { runBatch } from "${pathToFileURL(`${ROOT}/dist/index.js`)}";
const [counts, results] = [new Set(), []];
const { ok } = await runBatch({ paths: ["b.json"], onProgress: ({ done }) => counts.add(done), onResult: (row) => results.push(row) });
console.log(ok, counts.size > 2, results.length);`,
  });
  expect((await box.spawn([process.execPath, "main.mjs"], { env }).done).stdout).toBe("true true 6\n");
});

test("a shard goes on on another machine, whose system files differ, and each result keeps its host", async (context) => {
  needs(context, "cc");
  if (spawnSync("unshare", ["--uts", "true"]).status !== 0) needs(context, "the-right-to-name-a-host");
  const box = new Sandbox({ ...echoTests(4), "project/s.sh": "cat ../usr/lib/version >&2; cat" });
  const runOn = async (host: string, ...flags: string[]) => {
    box.write({ "usr/lib/version": host });
    const words = [
      process.execPath,
      CLI,
      "run",
      box.path("d"),
      "--cmd",
      "sh s.sh",
      "--resume",
      "--out",
      "part",
      "--json",
      ...flags,
    ];
    const { stdout } = await box.spawn(
      ["unshare", "--uts", "sh", "-c", `hostname ${host}; exec "$@"`, "sh", ...words],
      { cwd: "project" },
    ).done;
    return JSON.parse(stdout).resumed;
  };
  await runOn("first", "--shard", "1/1", "--exclude", "4.in");
  expect(await runOn("second", "--shard", "1/1")).toEqual({ reused: 3, redone: {} });
  await box.cli("merge project/part --out all");
  expect(box.csv("all/results.csv").map(({ host }) => host)).toEqual(["first", "first", "first", "second"]);
  box.write({ "project/s.sh": "cat" });
  expect((await runOn("third", "--shard", "1/1")).reused).toBe(0);
});
