import { expect, test } from "vitest";
import { replySchema } from "../../src/backends/redis/messages.ts";
import { packOutcome, unpackOutcome } from "../../src/backends/redis/serialize.ts";
import { thisMachine } from "../../src/core/machine.ts";
import { encodeResults } from "../../src/core/result.ts";
import type { Pipeline } from "../../src/engine/parts.ts";
import { genericParts } from "../../src/engine/problems/generic.ts";
import { runTask } from "../../src/engine/task.ts";
import { readRun } from "../../src/journal/read.ts";
import { taskDescriber } from "../../src/report/columns.ts";
import { ResultPass } from "../../src/report/result-pass.ts";
import { Invocation } from "../../src/run/invocation.ts";
import { prepare } from "../../src/run/prepare.ts";
import { Sandbox } from "../support/sandbox.ts";
import { thisThread } from "../support/this-thread.ts";

test("numbers that a solver and a checker name reach the reports, through Redis's messages and the journal", async () => {
  const box = new Sandbox({ "d/1.in": "1\nW\n", "o/.keep": "" });
  const workload = await prepare({ paths: ["d"], problem: "rooks", cwd: box.root });
  const pipeline: Pipeline = {
    validator: genericParts("rooks").validator,
    solvers: [{ solve: ({ input }) => ({ answers: [input], metrics: { steps: 12, cpu_ms: 1.5 } }) }],
    checker: { reference: "unused", check: () => ({ verdict: "AC", detail: "", metrics: { "=length": -0.25 } }) },
    limits: workload.plan.limits,
  };
  const outcome = await runTask(pipeline, { instance: 0, content: { bytes: Buffer.from("1") } });
  const results = encodeResults(outcome ? [outcome.result] : []);

  const body = await packOutcome({
    results,
    answers: [],
    logs: [],
    oracleAnswers: [],
    passedOver: [],
    rest: [],
    starved: [],
    busyMs: 1,
    waitedMs: 0,
  });
  const sent = JSON.stringify({ ...body, run: "a", sitting: "b", chunk: 0, worker: "c", machine: thisMachine() });
  const reply = replySchema.parse(JSON.parse(sent));
  if (reply.outcome !== "done") throw new Error(reply.reason);
  const received = await unpackOutcome(reply, { plan: workload.plan, items: [workload.itemFor(0)] }, 1);

  const opening = { command: "run" as const, commandLine: [], request: {}, resume: false, startedAt: new Date() };
  const invocation = new Invocation(box.path("o"), workload, opening);
  invocation.journal.appendResults(received.results);
  invocation.end(true, thisThread);

  const record = readRun(box.path("o"));
  new ResultPass(box.path("o"), record).finish();
  expect(box.read("o/results.csv").split("\n")[0]).toMatch(/,detail,'=length,steps$/);
  expect(box.csv("o/results.csv")).toMatchObject([{ cpu_ms: "1.5000", peak_kb: "", steps: "12", "'=length": "-0.25" }]);
  expect(record.results.filter(() => true).map(taskDescriber(record))).toMatchObject([
    { cpuMs: 1.5, metrics: { steps: 12, "=length": -0.25 } },
  ]);
});
