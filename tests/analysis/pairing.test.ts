import { expect, test } from "vitest";
import { pairRuns } from "../../src/analysis/compare.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

function runIn(cwd: string, instances: string[]) {
  const record = madeUpRecord(instances, ["a"], {}, { cwd });
  record.apply({ type: "results", ...packResults(instances.map((_, instance) => resultWith({ instance }))) });
  return record;
}

test.each([
  ["a folder is added", ["/p", "t/a/1.in"], ["/p", "t/b/1.in", "t/a/1.in"], [0, 1]],
  ["the added folder has the name of a test", ["/p", "t/a/a/1.in"], ["/p", "t/a/1.in", "t/a/a/1.in"], [0, 1]],
  ["the same files are named from elsewhere", ["/p", "t/a/1.in"], ["/p/t", "b/1.in", "/p/t/a/1.in"], [0, 1]],
  ["another checkout has one folder more", ["/p", "t/a/1.in"], ["/q", "t/b/1.in", "t/a/1.in"], [0, 1]],
  ["the folder was copied", ["/p", "old/2.in"], ["/p", "new/1.in", "new/2.in"], [0, 1]],
])("an instance pairs with itself alone when %s", (_, [oldCwd, ...old], [newCwd, ...current], expected) => {
  const { pairs, unpaired } = pairRuns(runIn(oldCwd, old), runIn(newCwd, current));
  expect(pairs.map((pair) => pair.map(({ result }) => result.instance))).toEqual([expected]);
  expect(unpaired.map((tasks) => tasks.length)).toEqual([0, 1]);
});
