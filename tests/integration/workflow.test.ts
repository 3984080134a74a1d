/** @module-tag integration */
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
