/** @module-tag integration */
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";
import { blocksIn, TOOL } from "../support/tutorial.ts";

/** A pull request, as a runner checks it out. The solver pauses for as long as a package says, which comes as a tarball. */
async function runWorkflow([script, pause]: string[]) {
  const workflow = blocksIn("docs/changes.md").find(({ language }) => language === "yaml");
  const [{ steps }] = Object.values(parse(workflow.text).jobs);
  const box = new Sandbox({ ...echoTests(2), Makefile: "solver: solver.sh\n\tinstall solver.sh solver\n" });
  const install = (version: string, seconds: string) =>
    box
      .write({ "out-pause/package.json": JSON.stringify({ name: "pause", version }), "out-pause/seconds": seconds })
      .shell("npm install --offline --package-lock-only ./$(npm pack --offline --silent ./out-pause)");
  box.write({ "package.json": '{ "devDependencies": { "solvepool": "file:tool" } }' }).write(TOOL, 0o755);
  await box.shell("mv d tests");
  await install("1.0.0", "0.2");
  box.commit({ "solver.sh": `#!/bin/sh\n${PAUSING}` });
  box.git("checkout", "--quiet", "-b", "proposal");
  if (pause) await install("2.0.0", pause);
  box.commit({ "solver.sh": `#!/bin/sh\n${script}` });
  box.git("checkout", "--quiet", "main");
  box.git("merge", "--quiet", "--no-ff", "-m", "Merge", "proposal");
  box.git("clone", "--quiet", `--depth=${steps[0].with["fetch-depth"]}`, `file://${box.root}`, "out");
  const env = { GITHUB_STEP_SUMMARY: box.path("summary"), npm_config_offline: "true" };
  const codes = [];
  for (const { run } of steps.filter((step) => step.run))
    codes.push((await box.spawn(["bash", "-ec", run], { cwd: "out", env }).done).code);
  return { codes, summary: box.read("summary"), hasJunit: box.has("out/junit.xml") };
}

const PAUSING = "sleep $(cat node_modules/pause/seconds); cat";

test("the workflow of changes.md passes a faster solver, and fails a wrong one and a slower dependency", async (context) => {
  needs(context, "git", "make");
  const failing = (summary: RegExp) => ({ codes: [0, 1, 0], summary: expect.stringMatching(summary), hasJunit: true });
  expect(await Promise.all([["sleep 0.05; cat"], ["echo 1"], [PAUSING, "0.6"]].map(runWorkflow))).toEqual([
    { codes: [0, 0, 0], summary: expect.stringMatching(/as fast .*The gate passes\./s), hasJunit: true },
    failing(/Regression: .\/solver no longer solves 1 task\./),
    failing(/Regression: .\/solver takes \S+ as long/),
  ]);
});

/** Each job has a checkout and a cache of its own. `lost` is a shard whose artefact never arrives. */
async function runMatrix({ seconds, lost }: { seconds: number; lost?: number }) {
  const workflow = blocksIn("docs/distributed.md").find(({ language }) => language === "yaml");
  const { shard, merge } = parse(workflow.text).jobs;
  const box = new Sandbox({ ...echoTests(6), Makefile: "solver: solver.sh\n\tinstall solver.sh solver\n" });
  box.write({ "package.json": '{ "devDependencies": { "solvepool": "file:tool" } }' }).write(TOOL, 0o755);
  await box.shell("mv d tests; npm install --offline --package-lock-only");
  for (const pause of [0.05, seconds]) box.commit({ "solver.sh": `#!/bin/sh\nsleep ${pause}; cat` });
  const runJob = async ({ steps }, cwd: string, index?: number) => {
    const env = {
      GITHUB_STEP_SUMMARY: box.path("summary"),
      npm_config_offline: "true",
      XDG_CACHE_HOME: box.path(`${cwd}-cache`),
    };
    const fill = (text: string) => text.replaceAll(/\$\{\{ matrix.shard }}/g, `${index}`);
    const codes = [];
    for (const { run, uses = "", with: given = {} } of steps) {
      if (uses.includes("checkout"))
        box.git("clone", "--quiet", `--depth=${given["fetch-depth"] ?? 1}`, `file://${box.root}`, cwd);
      if (uses.includes("upload") && index !== lost)
        cpSync(box.path(`${cwd}/${given.path}`), box.path(`out-store/${fill(given.name)}`), { recursive: true });
      if (uses.includes("download"))
        cpSync(box.path("out-store"), box.path(`${cwd}/${given.path}`), { recursive: true });
      if (run) codes.push((await box.spawn(["bash", "-ec", fill(run)], { cwd, env }).done).code);
    }
    return codes;
  };
  const shards = await Promise.all(shard.strategy.matrix.shard.map((index) => runJob(shard, `out-${index}`, index)));
  return { shards: shards.flat().join(""), merge: await runJob(merge, "out-merge"), summary: box.read("summary") };
}

test.for([
  { seconds: 0.01, code: 0, summary: /The gate passes\./ },
  { seconds: 0.15, code: 1, summary: /Regression: .\/solver takes \S+ as long/ },
  {
    seconds: 0.01,
    lost: 2,
    code: 2,
    summary: /The gate does not pass.*Shard 2\/3 is missing|Shard 2\/3 is missing.*The gate does not pass/s,
  },
])("the matrix of distributed.md exits with $code", async ({ code, summary, ...change }, context) => {
  needs(context, "git", "make");
  expect(await runMatrix(change)).toEqual({
    shards: "000000",
    merge: [0, code, 0],
    summary: expect.stringMatching(summary),
  });
});
