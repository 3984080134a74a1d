// It has no tag, and runs alone: beside other tests, its solvers would be starved, and it would print other conclusions.
import { expect, test } from "vitest";
import { needs, Sandbox } from "../support/sandbox.ts";
import { followTutorial, TOOL } from "../support/tutorial.ts";

test("the tutorial works as it stands, with the output that it and the README show", {
  timeout: 300_000,
}, (context) => {
  needs(context, "git");
  const box = new Sandbox({ "project/.keep": "" }).write(TOOL, 0o755);
  const env = { npm_config_offline: "true", XDG_CACHE_HOME: box.path("cache") };
  expect(followTutorial(box.path("project"), box.path("tool"), env)).toBe(8);
});
