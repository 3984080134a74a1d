// Splits a run among the jobs of `--slurm`: which shards have work left, and what each job's journal begins with.

import { appendFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { FailFastState } from "../../analysis/fail-fast.ts";
import { makeFolder } from "../../core/files.ts";
import { groupBy, range, sum } from "../../core/lists.ts";
import { takesProblem } from "../../engine/protocol.ts";
import { JOURNAL_FILE } from "../../journal/format.ts";
import { readJob } from "../../journal/job-journals.ts";
import { Journal } from "../../journal/write.ts";
import { shardSize } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Run } from "../run.ts";
import { jobFolder, logFile } from "./job-files.ts";

export class Split {
  constructor(private readonly count: number) {}

  /** Only a job times a benchmark's repeats, or finds the further commits that count. Those need one for each shard. */
  findShardsWithWork(record: RunRecord, folder: string): number[] {
    const stops = new FailFastState(record);
    const shards = new Set<number>();
    for (const instance of record.instances.keys()) {
      if (shards.has(this.shardOf(instance)) || record.hasAllResults(instance)) continue;
      if (record.pendingTasks(instance).some((task) => !stops.isStopped(task))) shards.add(this.shardOf(instance));
    }
    const isUnfinished = (shard: number): boolean => {
      const job = readJob(jobFolder(folder, shard), false);
      return job ? !job.finished : record.start.command === "bench" || record.request.commits !== undefined;
    };
    return range(this.count)
      .map((at) => at + 1)
      .filter((shard) => shards.has(shard) || isUnfinished(shard));
  }

  countTasks(record: RunRecord, shards: number[]): { total: number; done: number } {
    const { variants, seeds, instances } = record;
    const [problem = ""] = variants.flatMap((spec) => (spec.kind === "builtin" ? spec.problem : []));
    const each = seeds.length * variants.filter((spec) => takesProblem(spec, problem)).length;
    const open = sum(shards.map((index) => shardSize({ index, count: this.count, total: instances.length })));
    return { total: each * instances.length, done: each * (instances.length - open) };
  }

  /** Gives each shard an empty log, and a journal with its earlier results, unless it has them. */
  prepare({ record, carried }: Run, folder: string, shards: number[]): void {
    const shardByPath = new Map(
      (carried.length > 0 ? record.instances : []).map((path, instance) => [
        resolve(record.plan.cwd, path),
        this.shardOf(instance),
      ]),
    );
    const rowsByShard = [...carried, record].map((source) =>
      groupBy(source.results.sortedRows, (row) => {
        const { instance } = source.results.taskAt(row);
        return source === record
          ? this.shardOf(instance)
          : shardByPath.get(resolve(source.plan.cwd, source.instances[instance]));
      }),
    );
    makeFolder(folder);
    for (const shard of shards) {
      // A file that is there from the start shows its new contents at once, also on a network's disk.
      appendFileSync(logFile(folder, shard), "");
      makeFolder(jobFolder(folder, shard));
      if (existsSync(join(jobFolder(folder, shard), JOURNAL_FILE))) continue;
      const records = [...carried, record].flatMap((source, at) => {
        const rows = rowsByShard[at].get(shard) ?? [];
        return rows.length > 0 || source === record ? source.withRows(rows, { submission: undefined }) : [];
      });
      new Journal(jobFolder(folder, shard), records).close();
    }
  }

  private shardOf(instance: number): number {
    return (instance % this.count) + 1;
  }
}
