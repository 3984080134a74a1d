/** @module-tag integration */
// A Redis that cannot do what is asked of it ends the run with the cause.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect } from "node:net";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { freePort } from "../support/redis.ts";
import { needs, Sandbox, until } from "../support/sandbox.ts";

const without = (command: string) => ["--user", "default", "on", "nopass", "~*", "&*", "+@all", `-${command}`];

test.for([
  ["too little memory for an answer", ["--maxmemory", "8mb"], "raise maxmemory"],
  ["too small a buffer for it", ["--client-query-buffer-limit", "2mb"], "client-query-buffer-limit"],
  ["no BZPOPMIN", without("bzpopmin"), "bzpopmin"],
  ["no RPUSH", without("rpush"), "Redis refuses a command"],
] as const)("with %s, both sides give the cause", async ([, options, cause], context) => {
  const { box, url } = await cluster(context, 0, ...options);
  const script = "echo >> ../log; cat ../big";
  box.write({ "1.in": "1", big: randomBytes(9e6), "s.sh": script, "w/s.sh": script });
  const words = ["--problem", "generic", "--cmd", "sh s.sh", "--redis", url];
  const run = box.start(["run", "1.in", ...words]);
  const worker = box.start(["worker", "--jobs", "1", ...words], { cwd: "w" });
  expect(await run.done).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  worker.child.kill("SIGINT");
  expect((await worker.done).stderr).toContain(cause);
  expect(box.read("log").length).toBeLessThan(2);
});

test("an instance too large for Redis is one row, which a local --resume mends", { tags: "soak" }, async (context) => {
  const { box, url, worker } = await cluster(context);
  const noise = Buffer.alloc(135 * 2 ** 20, randomBytes(2 ** 20));
  box.write({ "d/1.in": noise, "d/1.ans": noise, "d/2.in": "2", "d/2.ans": "2" });
  await worker("--cmd cat");
  const { rows, out } = await box.run(`d --problem generic --cmd cat --no-answers --redis ${url}`);
  expect(rows).toMatchObject([{ verdict: "INVALID", detail: expect.stringContaining("260 MiB") }, { verdict: "AC" }]);
  expect((await box.cli(`run --resume --out ${out}`)).stdout).toContain("All 2 tasks accepted");
});

test("cluster mode and a password that is not UTF-8 are refused by name", async (context) => {
  const nodes = new Sandbox().path("nodes.conf");
  const port = ["--cluster-port", `${await freePort()}`];
  const { box, url } = await cluster(context, 1, "--cluster-enabled", "yes", "--cluster-config-file", nodes, ...port);
  for (const command of ["run d", "worker"]) {
    for (const [address, cause] of [
      [url, "is in cluster mode"],
      [url.replace("//", "//:%E9@"), "percent-encoded as UTF-8"],
      [url.replace("//", "//:a@localhost:1/b@"), "percent-encoded as UTF-8"],
    ])
      expect(await box.cli(`${command} --redis ${address}`)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(cause),
      });
  }
});

test("rediss:// names its host to a proxy", async (context) => {
  needs(context, "openssl");
  const { box, url, worker } = await cluster(context, 2);
  const subject = "-subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert ${subject}`.split(" "), {
    cwd: box.root,
    stdio: "ignore",
  });
  const proxy = createServer({ key: box.read("key"), cert: box.read("cert") }, (socket) => {
    socket.on("error", () => {});
    if (socket.servername !== "localhost") return void socket.destroy();
    const server = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
    socket.pipe(server).pipe(socket);
  }).listen(0, "localhost");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  const [address, env] = [
    `rediss://localhost:${(proxy.address() as AddressInfo).port}`,
    { NODE_EXTRA_CA_CERTS: box.path("cert") },
  ];
  await worker("", address, env);
  expect((await box.runWith(env, `d --redis ${address}`)).verdicts).toEqual(["AC", "AC"]);
});

test("a Redis that falls silent is named by both sides, and a busy run prints nothing else", {
  tags: "soak",
}, async (context) => {
  const { box, run, worker, calls, release, signal, expectWhole } = await cluster(context, 30);
  box.write({ hold: "" });
  const sides = [await worker("--solver mine.mjs --jobs 6"), box.start(run)];
  await until("the work has begun", () => calls().length > 0);
  signal("SIGSTOP");
  await until("both say so", () => sides.every(({ output }) => output.stderr.includes("does not answer")));
  signal("SIGCONT");
  release();
  expect(await sides[1].done).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Warning") });
  await expectWhole();
});
