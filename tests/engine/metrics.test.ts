import { expect, test } from "vitest";
import { taskDescriber } from "../../src/analysis/task-results.ts";
import { replySchema } from "../../src/backends/redis/messages.ts";
import { packOutcome, unpackOutcome } from "../../src/backends/redis/serialize.ts";
import { rebuildReports } from "../../src/commands/reports.ts";
import { thisMachine } from "../../src/core/machine.ts";
import { packResults } from "../../src/core/result-columns.ts";
import type { Pipeline } from "../../src/engine/parts.ts";
import { genericParts } from "../../src/engine/problems/local.ts";
import { runTask } from "../../src/engine/task.ts";
import { prepareWorkload } from "../../src/plan/workload.ts";
import { NOTHING, openRun } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

test("numbers that a solver and a checker name reach the reports, through Redis's messages and the journal", async () => {
  const box = new Sandbox({ "d/1.in": "1\nW\n", "o/.keep": "" });
  const workload = await prepareWorkload({ paths: ["d"], problem: "rooks", cwd: box.root });
  const pipeline: Pipeline = {
    validator: genericParts("rooks").validator,
    solvers: new Map([[0, { solve: ({ input }) => ({ answers: [input], metrics: { steps: 12, cpu_ms: 1.5 } }) }]]),
    checker: { reference: "unused", check: () => ({ verdict: "AC", detail: "", metrics: { "=length": -0.25 } }) },
    limits: workload.plan.limits,
  };
  const outcome = await runTask(pipeline, Buffer.from("1"));
  const body = await packOutcome(
    { ...NOTHING, results: packResults([outcome.result]) },
    { planned: [], programs: [], reads: [] },
  );
  const sent = JSON.stringify({ ...body, run: "a", sitting: "b", chunk: 0, worker: "c", machine: thisMachine() });
  const reply = replySchema.parse(JSON.parse(sent));
  if (reply.outcome !== "done") throw new Error(reply.reason);
  const chunk = { plan: workload.plan, variants: new Map(workload.variants.entries()), items: [workload.itemFor(0)] };
  const received = await unpackOutcome(reply, chunk, 1);

  const run = openRun(box, workload);
  run.append({ type: "results", ...received.results });
  run.end(true);

  const { record } = rebuildReports(box.path("o"));
  expect(box.read("o/results.csv").split("\n")[0]).toMatch(/,detail,'=length,steps$/);
  expect(box.csv("o/results.csv")).toMatchObject([{ cpu_ms: "1.5000", peak_kb: "", steps: "12", "'=length": "-0.25" }]);
  expect(record.results.all().map(taskDescriber(record))).toMatchObject([
    { cpuMs: 1.5, metrics: { steps: 12, "=length": -0.25 } },
  ]);
});
