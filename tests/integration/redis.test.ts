/** @module-tag integration */
import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { gzipSync } from "node:zlib";
import { Queue } from "bullmq";
import { expect, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { HIDES_SCRATCH, unobservable } from "../support/observed.ts";
import { CASES } from "../support/paths.ts";
import { freePort, startRedis, stop } from "../support/redis.ts";
import { echoTests, needs, Sandbox, SYSTEM_PYTHON, until } from "../support/sandbox.ts";

test("a remote run's folder is a local one's, with hosts, and nothing of it stays in Redis", async (context) => {
  const { box, url, worker, runKeys } = await cluster(context);
  box.withSamples();
  await Promise.all([worker(""), worker("")]);
  const words = `samples ${CASES} --solver all`;
  const [local, remote, other] = await Promise.all([
    box.run(words),
    box.run(`${words} --redis ${url}`),
    box.run(`samples --redis ${url}`),
  ]);
  const essence = ({ rows, out }: typeof local) =>
    rows.map((row) => ({
      ...row,
      solve_ms: "",
      check_ms: "",
      host: "",
      text: row.answer && box.read(`${out}/${row.answer}`),
    }));
  expect(essence(remote)).toEqual(essence(local));
  expect([other.code, new Set(remote.rows.map((row) => row.host))]).toEqual([0, new Set([hostname()])]);
  expect(JSON.parse(box.read(`${remote.out}/run.json`)).workers[0]).toMatchObject({
    host: hostname(),
    node: process.version,
  });
  expect(await runKeys()).toEqual([]);
});

test("with no worker a run says what it waits for, and workers may join and leave", async (context) => {
  const { box, run, worker, calls, expectWhole } = await cluster(context, 60);
  const { output, done } = box.start(run);
  await until("it says so", () => output.stderr.includes("waiting for a worker"));
  const first = await worker();
  await until("work has begun", () => calls().length > 3);
  first.child.kill("SIGTERM");
  await first.done;
  await worker();
  expect((await done).code).toBe(0);
  await expectWhole();
});

test("a chunk whose worker is killed, twice over, is taken over within 30 s each time", {
  tags: "soak",
}, async (context) => {
  const { box, run, worker, calls, release, expectWhole, runKeys } = await cluster(context, 1);
  box.write({ hold: "" });
  const { done } = box.start(run);
  for (const attempt of [1, 2, 3]) {
    const { child } = await worker();
    await until("the chunk is taken", () => calls().length === attempt, 30_000);
    if (attempt < 3) child.kill("SIGKILL");
  }
  release();
  expect((await done).code).toBe(0);
  await expectWhole();
  expect(await runKeys()).toEqual([]);
});

test("a chunk that a frozen worker also finishes is counted once", { tags: "soak" }, async (context) => {
  const { box, run, worker, calls, release, expectWhole } = await cluster(context, 3);
  box.write({ hold: "" });
  const frozen = await worker();
  const { done } = box.start(run);
  await until("a chunk is taken", () => calls().length === 1);
  frozen.child.kill("SIGSTOP");
  await worker("--solver mine.mjs --jobs 3");
  await until("it is delivered again", () => calls().length === 4, 30_000);
  frozen.child.kill("SIGCONT");
  release();
  expect((await done).code).toBe(0);
  await expectWhole();
  expect(box.journalled("o")).toBe(3);
});

test("a run survives a restart of Redis that loses its data", async (context) => {
  const { box, run, worker, restart, expectWhole } = await cluster(context, 80);
  await worker();
  const { done } = box.start(run);
  await until("some results are in", () => box.journalled("o") > 3);
  await restart();
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining("lost the connection") });
  await expectWhole();
});

test("a killed coordinator is resumed, and clears what it left", async (context) => {
  const { box, run, worker, expectWhole, runKeys } = await cluster(context, 80);
  await worker();
  const first = box.start(run);
  await until("some results are in", () => box.journalled("o") > 3);
  first.child.kill("SIGKILL");
  await first.done;
  expect((await box.cli(`${run} --resume`)).stdout).toMatch(/Reused [1-9]/);
  await expectWhole();
  expect(await runKeys()).toEqual([]);
});

test("a benchmark keeps all solvers of an instance on one worker", async (context) => {
  const { box, url, worker, calls } = await cluster(context, 4);
  const solvers = "--solver mine.mjs --solver mine.mjs";
  await Promise.all([worker(solvers), worker(solvers)]);
  expect((await box.cli(`bench d ${solvers} --repeat 3 --redis ${url} --out o`)).code).toBe(0);
  expect(box.csv("o/samples.csv")).toHaveLength(24);
  // The ordinary run and the look for remembered answers come before the repeats.
  const repeats = calls().slice(-Math.floor(calls().length / 2));
  expect(new Set(repeats).size).toBe(4);
});

test("a worker runs only what its own command line names", async (context) => {
  const { box, url, run, worker, expectWhole } = await cluster(context, 6);
  appendFileSync(box.path("w/mine.mjs"), "// another version");
  await worker();
  expect(await box.cli(run)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("another version of the solver mine"),
  });
  for (const words of [
    ["--cmd", "touch ../made"],
    ["--checker", "testlib:touch ../made"],
  ]) {
    expect(await box.run(`d --redis ${url}`, ...words)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("was not started with"),
    });
  }
  expect(box.has("made")).toBe(false);
  await worker("--solver ../mine.mjs");
  expect(await box.cli(`${run} --resume`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("going on without it"),
  });
  await expectWhole();
});

test("a worker objects to a malformed job or another version, and goes on", async (context) => {
  const { box, url, redis, worker } = await cluster(context, 1);
  await worker();
  const queue = new Queue("chunks", { connection: redis, prefix: "solvepool" });
  await redis.set("solvepool:run:a", "b");
  const order = {
    ...{
      run: "a",
      sitting: "b",
      chunk: 1,
      returnAnswers: false,
      limits: { timeoutMs: 1, memoryBytes: 1, outputBytes: 1 },
    },
    ...{ files: [{}], contents: { lengths: [0], base64: "" }, items: [{ instance: 0, file: 0 }], settings: {} },
    variants: [0],
    needs: {
      version: "99.0.0",
      problem: { kind: "generic", fingerprint: "" },
      solvers: [{ label: "", fingerprint: "", builtin: false }],
    },
  };
  await queue.add("chunk", "nonsense");
  for (const [data, reason] of [
    [order, "version 99.0.0"],
    [{ ...order, items: [{ instance: 0, file: "d/1.in" }] }, "cannot read the job"],
  ] as const) {
    await queue.add("chunk", data);
    expect((await redis.blpop("solvepool:run:a:replies", 30))?.[1]).toContain(reason);
  }
  expect((await box.run(`d --redis ${url}`)).code).toBe(0);
});

test("TLS and a password work through the URL, and the password is kept nowhere", async (context) => {
  needs(context, "openssl");
  const keys = new Sandbox();
  const [key, certificate] = [keys.path("key.pem"), keys.path("cert.pem")];
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, ...subject],
    { stdio: "ignore" },
  );
  const port = await freePort();
  const tls = [
    "--tls-port",
    `${port}`,
    "--tls-cert-file",
    certificate,
    "--tls-key-file",
    key,
    "--tls-auth-clients",
    "no",
  ];
  const { box, worker } = await cluster(context, 2, "--requirepass", "s3cret@x", ...tls);
  const url = `rediss://:s3cret%40x@127.0.0.1:${port}`;
  const env = { NODE_EXTRA_CA_CERTS: certificate };
  const { output } = await worker("", url, env);
  const given = await box.cli(`run d --redis=${url} --out o/given`, { env });
  const inherited = await box.cli("run d --out o/inherited --redis", { env: { ...env, SOLVEPOOL_REDIS_URL: url } });
  const wrong = await box.cli(`run d --redis ${url.replace("%40x", "")}`, { env });
  expect([given.code, inherited.code, wrong.code, wrong.stderr]).toEqual([
    0,
    0,
    2,
    expect.stringContaining("WRONGPASS"),
  ]);
  const files = readdirSync(box.path("o"), { recursive: true })
    .map((name) => `o/${name}`)
    .filter((name) => statSync(box.path(name)).isFile());
  expect(JSON.stringify([output, given, inherited, wrong, files.map((name) => box.read(name))])).not.toContain(
    "s3cret",
  );
});

test("a Redis that is unreachable, or that may evict jobs, is refused", async (context) => {
  const { box, url } = await cluster(context, 1, "--maxmemory-policy", "allkeys-lru");
  for (const command of ["run d", "worker"]) {
    expect(await box.cli(`${command} --redis ${url}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("allkeys-lru"),
    });
    expect(await box.cli(`${command} --redis redis://127.0.0.1:${await freePort()}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("ECONNREFUSED"),
    });
  }
});

test("a worker whose solver is edited leaves, and gives no result under the old fingerprint", async (context) => {
  const { box, run, worker, expectWhole } = await cluster(context, 6);
  const stale = await worker();
  box.write({ "w/mine.mjs": 'export default () => "";' });
  const { done } = box.start(run);
  expect(await stale.done).toMatchObject({ code: 2, stderr: expect.stringContaining("has changed since") });
  await worker("--solver ../mine.mjs");
  expect((await done).code).toBe(0);
  await expectWhole();
});

test("beside a worker that does not match, a run outlasts the death of the one that does", {
  tags: "soak",
}, async (context) => {
  const { box, run, worker, redis, expectWhole, runKeys } = await cluster(context, 80);
  const [able] = await Promise.all([worker(), worker("--jobs 4")]);
  const { done, output } = box.start(run);
  await until("some results are in", () => box.journalled("o") > 3);
  able.child.kill("SIGKILL");
  await until("the run waits", () => output.stderr.includes("waiting for a worker"));
  await worker();
  expect((await done).code).toBe(0);
  await expectWhole();
  expect(await runKeys()).toEqual([]);
  expect(await redis.keys("solvepool:chunks-*:meta")).toHaveLength(2);
});

test("programs run on a worker as they do here, with only the worker's own file names", async (context) => {
  const { box, url } = await cluster(context);
  const script = 'basename "$1" >&2; test -z "$(ls -A | grep -v in.txt)" && cp in.txt out.txt; exit 10';
  box.write({ ...echoTests(3), "s.sh": script, "w/s.sh": script });
  const words = ["--problem", "generic", "--label", "s", "--cmd", "sh s.sh {}", "--output-file", "out.txt"];
  const { child, output } = box.start(["worker", "--redis", url, ...words, "--input-file", "in.txt"], { cwd: "w" });
  await until("the worker is up", () => output.stderr.includes("serving"));
  const run = (...flags: string[]) => box.run(`d --redis ${url} --ok-exit 10 --grace 1s`, ...words, ...flags);

  const { verdicts, out } = await run("--input-file", "in.txt");
  expect([verdicts, box.read(`${out}/logs/s/2.in.stderr`)]).toEqual([["AC", "AC", "AC"], "2.in\n"]);
  expect(await run("--input-file", "other.txt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not started with --input-file other.txt"),
  });
  expect(await run("--input-limit", "1GB")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--input-limit can be at most"),
  });

  expect(
    (
      await box.cli([
        "bench",
        "d",
        "--redis",
        url,
        "--repeat",
        "4",
        ...words,
        "--ok-exit",
        "10",
        "--input-file",
        "in.txt",
      ])
    ).code,
  ).toBe(0);
  const zombies = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/stat`, "utf8").includes(`) Z ${child.pid} `);
      } catch {
        return false;
      }
    });
  await until("the worker has no zombie", () => zombies().length === 0, 5000);
});

test("a remote sweep is a local one, within the worker's own values and expressions", async (context) => {
  const { box, url, worker } = await cluster(context);
  const solver = 'echo "r $(cat "$1")"; echo k = $2$3 >&2';
  box.write({
    "s.sh": solver,
    "w/s.sh": solver,
    "d/1.in.gz": gzipSync("5"),
    "d/1.ans.gz": gzipSync("5"),
    "d/2.in.gz": "junk",
  });
  const own = ["--cmd", "sh s.sh {} {v} {seed}", "--result", "r (\\d)", "--metric", "k"];
  await worker([...own, "--param", "v=3,2,1", "--metric", "other=^r (.)"]);
  const words = "d --problem generic --decompress --seeds 2 --minimize k --param v=1,2";
  const [local, remote] = [await box.run(words, ...own), await box.run(`${words} --redis ${url}`, ...own)];
  const essence = ({ rows }) => rows.map(({ solve_ms, check_ms, cpu_ms, peak_kb, host, ...row }) => row);
  expect(essence(remote)).toEqual(essence(local));
  expect(remote.rows.map(({ verdict, k }) => `${verdict} ${k}`)).toEqual([
    "AC 11",
    "AC 12",
    "AC 21",
    "AC 22",
    "INVALID ",
  ]);

  const resumed = await box.cli(`run --resume --out ${remote.out} --redis ${url} --metric new=^r.(.)`);
  expect(resumed.stdout).toContain("Reused 1 result; judged again 4 (metrics changed)");
  for (const [more, cause] of [
    ["--param v=4", "was not started with the solver sh s.sh {} {v} {seed}[v=4]"],
    ["--metric other=(.)", "was not started with --metric other='(.)'"],
    ["--size (.)", "was not started with --size '(.)'"],
  ]) {
    expect(await box.run(`${words} --redis ${url} ${more}`, ...own)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
  }
});

test("a remote run judges as a local one, with only the worker's own oracle", async (context) => {
  const { box, url, worker } = await cluster(context);
  const oracle = 'export default (n) => n / 3 + " OK";';
  box.write({ "third.mjs": oracle, "w/third.mjs": oracle, "other.mjs": "export default () => '';" });
  box.write(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`d/${n}.in`, `${n}`])));
  const own = ["--label", "a", "--cmd", `awk '{ printf "%.7f ok", $1 == 3 ? 0 : $1 / 3 }'`];
  await worker([...own, "--oracle", "third.mjs"]);
  const words = "d --problem generic --oracle third.mjs --tolerance 1e-6 --ignore-case --match-lines --fail-fast";
  const [local, remote] = [
    await box.run(`${words} --jobs 1`, ...own),
    await box.run(`${words} --redis ${url}`, ...own),
  ];
  expect([local.verdicts, remote.verdicts.slice(0, 3)]).toEqual([0, 1].map(() => ["AC", "AC", "WA"]));
  expect(remote.stdout).toContain("--fail-fast left out");
  expect((await box.cli(`show ${remote.out}`)).stdout).toMatch(/0.0000000 ok +\| 1: 1 OK/);
  expect(await box.run(`d --problem generic --oracle other.mjs --redis ${url}`, ...own)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("was not started with the run's --oracle"),
  });
});

test.for([
  [[], "?keyPrefix=a:", "has a keyPrefix"],
  [["--requirepass", "x"], "", "it needs a password"],
  [["--user", "default", "on", "nopass", "~*", "&*", "+@all", "-info"], "", "may not run INFO"],
])("a Redis with %j and the URL's end %j is refused with the cause", async ([options, query, cause], context) => {
  needs(context, "redis-server");
  const port = await freePort();
  const server = await startRedis(port, ...options);
  context.onTestFinished(() => stop(server));
  const { code, stderr } = await new Sandbox().withSamples().run(`samples --redis redis://127.0.0.1:${port}${query}`);
  expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^solvepool: [^\\n]*${cause}[^\\n]*\\n$`))]);
});

test("a worker is matched by what its solver reads in the project, and by nothing else there", async (context) => {
  const { box, url, worker } = await cluster(context);
  const script = "read n; echo $((n * $(cat data/k))) | tee -a log.txt";
  box.write({ "d/1.in": "1", "d/1.ans": "2", "s.sh": script, "data/k": "2", "w/s.sh": script, "w/data/k": "3" });
  box.write({ "v/s.sh": script, "v/data/k": "2", "v/README.md": "its own", "v/log.txt": "its own" });
  const offer = ["--problem", "generic", "--cmd", "sh s.sh log.txt"];
  const resume = () => box.json(["run", "d", ...offer, "--redis", url, "--out", "o", "--resume"]);
  await worker(offer);
  expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining("has another version of data/k") });
  const fitting = box.start(["worker", "--redis", url, ...offer], { cwd: "v" });
  await until("the worker is up", () => fitting.output.stderr.includes("serving"));
  expect(await resume()).toMatchObject({ code: 0, verdicts: { AC: 1 } });
  expect(JSON.parse(box.read("o/run.json")).programs).toContainEqual(
    expect.objectContaining({ path: expect.stringMatching(/\/tee$/), host: hostname(), usedBy: ["sh s.sh log.txt"] }),
  );
  box.write({ "data/k": "3" });
  expect(await resume()).toMatchObject({ verdicts: { WA: 1 }, resumed: { redone: { "solver changed: data/k": 1 } } });
});

test("a worker that cannot observe is matched by the files that both have, and any edit redoes its results", async (context) => {
  needs(context, "gcc");
  const { box, url } = await cluster(context);
  const script = "read n; echo $((n * $(cat k))) | tee -a log.txt";
  box.write({ "p/d/1.in": "1", "p/d/1.ans": "2", "p/s.sh": script, "p/k": "2", "p/log.txt": "" });
  box.write({ "v/s.sh": script, "v/k": "2", "v/README.md": "its own", "v/log.txt": "its own" });
  const offer = ["--problem", "generic", "--cmd", "sh s.sh"];
  const resume = () => box.json(["run", "d", ...offer, "--redis", url, "--out", "o", "--resume"], { cwd: "p" });
  const worker = unobservable(box)(["worker", "--redis", url, ...offer], { cwd: "v" });
  await until("the worker is up", () => worker.output.stderr.includes("serving"));
  expect([await resume(), await resume()]).toMatchObject([{ verdicts: { AC: 1 } }, { resumed: { reused: 1 } }]);
  box.write({ "p/k": "3", "v/k": "3" });
  expect(await resume()).toMatchObject({ verdicts: { WA: 1 }, resumed: { redone: { "solver changed: k": 1 } } });
  box.write({ "p/k": "2" });
  expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining("has another version of k") });
});

test("a table that a worker's task makes need not be the coordinator's", async (context) => {
  const { box, url, worker } = await cluster(context);
  const script = "read n; [ -f table ] || echo 2 > table; echo $((n * $(cat table)))";
  box.write({ "s.sh": script, "w/s.sh": script });
  for (const n of [1, 2, 3, 4]) box.write({ [`d/${n}.in`]: `${n}`, [`d/${n}.ans`]: `${2 * n}` });
  const offer = ["--problem", "generic", "--cmd", "sh s.sh"];
  await worker(offer);
  expect(await box.json(["run", "d", ...offer, "--redis", url])).toMatchObject({ code: 0, verdicts: { AC: 4 } });
});

test("tasks take turns on a worker once their program turns out not to run under the observer", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const { box, url } = await cluster(context);
  box.write({ "s.py": HIDES_SCRATCH, "v/s.py": HIDES_SCRATCH });
  for (let n = 1; n <= 8; n++) box.write({ [`d/${n}.in`]: `${n}`, [`d/${n}.ans`]: `${2 * n}` });
  const offer = ["--problem", "generic", "--cmd", `${SYSTEM_PYTHON} s.py`];
  const worker = box.start(["worker", "--redis", url, ...offer], { cwd: "v" });
  await until("the worker is up", () => worker.output.stderr.includes("serving"));
  expect(await box.json(["run", "d", ...offer, "--redis", url])).toMatchObject({ code: 0, verdicts: { AC: 8 } });
});
