// Shards: how well the jobs of `--slurm` scale, and what a very large `merge` costs.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { readRun } from "../../src/journal/read.ts";
import { Journal } from "../../src/journal/write.ts";
import { RunRecord } from "../../src/record/record.ts";
import { startSlurm } from "../support/slurm.ts";
import { DATA, freshOut, run, show, solvepool, target, timeMs } from "./measure.ts";

function echoInstances(count: number): string {
  const name = `echo-${count}`;
  mkdirSync(join(DATA, name), { recursive: true });
  for (const n of range(count))
    for (const extension of ["in", "ans"]) writeFileSync(join(DATA, name, `${n}.${extension}`), `${n}\n`);
  return name;
}

export async function slurm(): Promise<void> {
  const cluster = await startSlurm(8);
  process.env.SLURM_CONF = cluster.env.SLURM_CONF;
  try {
    const words = ["run", echoInstances(400), "--cmd", "sh -c 'sleep 1; cat'", "--sbatch", "-c 1"];
    const [one, eight] = ["1", "8"].map((jobs) => timeMs(solvepool(...words, "--slurm", jobs, "--out", freshOut())));
    show({ "400 tasks of 1 s in one job": one, "in eight": eight });
    target("eight jobs against one", one / eight, "at least", 6);
  } finally {
    await cluster.close();
  }
}

const PARTS = 1000;
const TASKS = 1000;

/** A million real tasks would take an hour, so each part is one real shard's journal under other names. */
function manyParts(keepsAnswers: boolean): string {
  const name = keepsAnswers ? "parts-with-answers" : "parts";
  if (existsSync(join(DATA, name, "done"))) return name;
  const flags = ["--cmd", "cat", "--shard", "1/1", ...(keepsAnswers ? [] : ["--no-answers"])];
  run(solvepool("run", echoInstances(TASKS), ...flags, "--out", freshOut()));
  const { start, variants, results, files, end } = readRun(join(DATA, "out"));
  freshOut(name);
  for (const part of range(PARTS)) {
    const folder = join(DATA, name, `${part + 1}`);
    const shard = { ...start.shard, index: part + 1, count: PARTS, total: PARTS * TASKS };
    const instances = range(TASKS).map((at) => `echo-${TASKS}/${part + PARTS * at}.in`);
    const record = new RunRecord({ ...start, shard }, variants, instances, results, files);
    mkdirSync(folder, { recursive: true });
    const journal = new Journal(folder, [record]);
    journal.append({ type: "end", ...end });
    journal.close();
    const taskFiles = record.taskFiles(folder);
    for (const instance of keepsAnswers ? instances : [])
      taskFiles.write(taskFiles.answerPath({ instance, solver: "cat" }), Buffer.from("1\n"));
  }
  writeFileSync(join(DATA, name, "done"), "");
  run(["sync"]);
  return name;
}

export function merge(): void {
  for (const keepsAnswers of [false, true]) {
    const words = solvepool("merge", manyParts(keepsAnswers), "--out", freshOut());
    const seconds = timeMs(["/usr/bin/time", "-f", "%M", "-o", "peak", ...words]) / 1000;
    const what = `1,000 parts with a million tasks, ${keepsAnswers ? "each with an answer file" : "without answers"}`;
    target(what, seconds, "at most", 30, " s");
    target("its peak memory", Number(readFileSync(join(DATA, "peak"), "utf8")) / 1024, "at most", 1000, " MB");
  }
  freshOut();
}
