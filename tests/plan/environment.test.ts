import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { changedVariables, digestEnvironment, IGNORED_VARIABLES } from "../../src/plan/environment.ts";
import { ROOT } from "../support/paths.ts";

afterEach(() => vi.unstubAllEnvs());

const stub = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
};

test("a variable that is changed, new or gone counts, unless a login, a terminal or a job sets it", () => {
  stub({ K: "1", GONE: "1", SAME: "1", API_TOKEN: "first", SSH_TTY: "1", SLURM_JOB_ID: "1", TERM: "a", TERMS: "1" });
  const before = digestEnvironment("/project");
  stub({
    K: "2",
    GONE: undefined,
    NEW: "",
    API_TOKEN: "second",
    SSH_TTY: "2",
    SLURM_JOB_ID: "2",
    TERM: "b",
    TERMS: "2",
  });
  expect(changedVariables(before, "/project").sort()).toEqual(["API_TOKEN", "GONE", "K", "NEW", "TERMS"]);
});

test("a path into the project moves with it, and two runs never have the same digest of a value", () => {
  stub({ PYTHONPATH: "/old/lib:/opt/lib" });
  const [before, again] = [digestEnvironment("/old"), digestEnvironment("/old")];
  stub({ PYTHONPATH: "/new/lib:/opt/lib" });
  expect([changedVariables(before, "/new"), changedVariables(before, "/old")]).toEqual([[], ["PYTHONPATH"]]);
  expect(before.digests.PYTHONPATH).not.toBe(again.digests.PYTHONPATH);
});

test("the docs list the variables that do not count", () => {
  const listed = /```text\n(_ PATH[^`]*)```/.exec(readFileSync(`${ROOT}/docs/reference/read-sets.md`, "utf8"))?.[1];
  expect(listed?.trim().split(/\s+/)).toEqual(IGNORED_VARIABLES);
});
