import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { readRun } from "../../src/journal/read.ts";
import { prepareWorkload } from "../../src/plan/workload.ts";
import { follow, openRun, resultWith } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Cuts a journal at every `step`th byte, and around the end of each line. */
async function cutAndResume(step: number) {
  const box = new Sandbox({ "d/1.in": "1\nW\n", "d/é.in": "2\nW.\n..\n", "d/3.in": "2\nWW\n..\n", "o/.keep": "" });
  const workload = await prepareWorkload({ paths: ["d"], problem: "rooks", answers: false, cwd: box.root });
  const invoke = async () => {
    await follow(box, workload);
    const { results, instances, start } = readRun(box.path("o"));
    const rows = results.all().map(({ instance, verdict }) => `${instances[instance]} ${verdict}`);
    return { rows, reused: start.resumed?.reused ?? 0 };
  };
  const rows = ["d/1.in AC", "d/3.in INVALID", "d/é.in AC"];
  expect(await invoke()).toEqual({ rows, reused: 0 });

  const whole = readFileSync(box.path("o/journal.ndjson"));
  const counts = new Set<number>();
  for (let length = 0; length <= whole.length; length++) {
    if (length % step > 0 && !whole.subarray(length - 1, length + 1).includes("\n")) continue;
    const cut = whole.subarray(0, length);
    box.write({ "o/journal.ndjson": cut });
    const reused = box.journalled("o");
    expect(await invoke(), `cut at byte ${length}`).toEqual({ rows, reused });
    counts.add(reused);
  }
  expect(counts.size).toBeGreaterThan(2);
}

test("a journal that is cut resumes to one true row per task, and reuses every whole line", () => cutAndResume(37));

test("so does one that is cut at any byte", { tags: "soak" }, () => cutAndResume(1));

test("an instance is named before its result, wherever in a long list it stands", async () => {
  const box = new Sandbox({ "1.in": "1\nW\n", "o/.keep": "" });
  const instances = range(9000).map((k) => `${k}.in`);
  const workload = { ...(await prepareWorkload({ paths: ["1.in"], cwd: box.root })), instances };
  const run = openRun(box, workload);
  run.append({ type: "results", ...packResults([resultWith({ instance: 6000 })]) });
  const killed = readRun(box.path("o"));
  expect(killed.results.all().map(({ instance }) => killed.instances[instance])).toEqual(["6000.in"]);
  run.end(false);
  expect(readRun(box.path("o")).instances).toEqual(instances);
});
