// The latest result of each of a run's tasks, from all the invocations of its folder.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { getOrAdd } from "../../core/lists.ts";
import { NO_VARIANT, type Result } from "../../core/result.ts";
import { seedsOf, type VariantSpec } from "../../engine/protocol.ts";
import { JOURNAL_FILE } from "../../journal/format.ts";
import { followProject } from "../../journal/project.ts";
import { readInvocations } from "../../journal/read.ts";
import { prepareOlderForResume } from "../../journal/upgrade.ts";
import { stateOf } from "../../plan/read-set.ts";
import type { Workload } from "../../plan/workload.ts";
import type { RunStart } from "../../record/entries.ts";
import { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";

/** Where a result is from. */
export interface Origin {
  record: RunRecord;
  start: RunStart;
  variant: VariantSpec | undefined;
  /** An answer file that was written later is not this result's. */
  answersUntil: number;
  /** No later invocation can have run its task. */
  isLast: boolean;
}

/** A journal that is this much newer than its end has been copied, and its answers may have followed it. */
const COPIED_AFTER_MS = 2000;
const COPYING_MS = 60_000;

/** An answer is written before its result is journalled. */
function lastWriteOf(folder: string, { start, end }: RunRecord, hasMoved: boolean): number {
  const { mtimeMs } = statSync(join(folder, JOURNAL_FILE));
  const isLater = end !== undefined && mtimeMs > Date.parse(start.startedAt) + end.wallMs + COPIED_AFTER_MS;
  const isCopy = hasMoved || isLater;
  return mtimeMs + (isCopy ? COPYING_MS : 0);
}

export class History {
  /** Oldest first. */
  readonly records: RunRecord[];
  /** Numbered as in the new run. */
  readonly latest: ResultTable;
  /** The last invocation's results of variants and seeds that the new run lacks, counted by label. */
  readonly leftOut = new Map<string, number>();
  readonly damage: string | undefined;
  /** What there is to say of where the files are. */
  readonly move: string | undefined;
  /** For each row of `latest`, its invocation and its row there. */
  private readonly invocationOf: number[] = [];
  private readonly rowOf: number[] = [];
  /** Likewise for the latest results of tasks that are not in the new run, by their keys. */
  private readonly others = new Map<string, [invocation: number, row: number]>();
  private readonly answersUntil: number[];

  constructor(folder: string, workload: Workload, isAskedHere: boolean) {
    const { records, lacksLastStart } = readInvocations(folder);
    const { plan, instances } = workload;
    const instanceOf = new Map<string, number>();
    for (const [index, path] of instances.entries()) instanceOf.set(resolve(plan.cwd, path), index);
    this.records = records;
    this.latest = new ResultTable(instances.length);
    this.damage =
      records.findLast(({ damage }) => damage)?.damage ?? (lacksLastStart ? "its last command is lost" : undefined);
    this.move = records.map((record) => followProject(record, folder, isAskedHere)).at(-1);
    const { variants, recorder, assumptions } = workload;
    const today = {
      plan,
      variants,
      files: recorder.table,
      stateOf,
      isAssumed: (path: string) => assumptions.coversFile(path),
    };
    for (const record of records) prepareOlderForResume(record, today);
    for (const invocation of records.keys()) this.add(invocation, workload, instanceOf);
    this.answersUntil = records.map((record, at) => {
      const next = records[at + 1];
      return (
        record.start.answersUntil ??
        (next ? Date.parse(next.start.startedAt) : lastWriteOf(folder, record, this.move !== undefined))
      );
    });
  }

  /** Those of all the invocations, each once. */
  get commandLines(): string[][] {
    const all = [
      ...(this.records.at(-1)?.start.earlierCommandLines ?? []),
      ...this.records.map(({ start }) => start.commandLine),
    ];
    return [...new Map(all.map((words) => [words.join("\0"), words])).values()].filter(({ length }) => length > 0);
  }

  /** Of a row of `latest`. */
  originOf(row: number): Origin {
    const invocation = this.invocationOf[row];
    const record = this.records[invocation];
    const { start, variants, results } = record;
    const variant = variants[results.read(this.rowOf[row]).variant];
    return {
      record,
      start,
      variant,
      answersUntil: this.answersUntil[invocation],
      isLast: invocation === this.records.length - 1,
    };
  }

  /** The latest results of the tasks that are not in the new run. */
  setAside(): [RunRecord, Result][] {
    return [...this.others.values()].map(([at, row]) => [this.records[at], this.records[at].results.read(row)]);
  }

  /** All that a later resumption could still want, beside the results that the new invocation takes over. */
  carried(reused: ResultTable): RunRecord[] {
    const wanted: number[][] = this.records.map(() => []);
    for (const [invocation, row] of this.others.values()) wanted[invocation].push(row);
    for (const row of this.latest.order)
      if (!reused.has(this.latest.read(row))) wanted[this.invocationOf[row]].push(this.rowOf[row]);
    return this.records.flatMap(({ start, variants, instances, results, files }, invocation) => {
      const [kept, indexes] = [new ResultTable(), new Map<string, number>()];
      for (const result of wanted[invocation].map((row) => results.read(row)))
        kept.put({ ...result, instance: getOrAdd(indexes, instances[result.instance], () => indexes.size) });
      const changes = {
        instances: indexes.size,
        answersUntil: this.answersUntil[invocation],
        best: undefined,
        tuning: undefined,
        earlierCommandLines: undefined,
      };
      return kept.size > 0 ? new RunRecord({ ...start, ...changes }, variants, [...indexes.keys()], kept, files) : [];
    });
  }

  private add(invocation: number, { plan, variants, tuning }: Workload, instanceOf: Map<string, number>): void {
    const record = this.records[invocation];
    const indexOfKey = new Map(variants.map(({ key }, index) => [key, index]));
    // A search draws its own.
    const seeds = tuning && !plan.seeds ? undefined : new Set(seedsOf(plan));
    this.leftOut.clear();
    // A repeat can overturn a verdict, and that line may be the one that is lost.
    if (record.damage && record.start.command === "bench") return;
    for (const row of record.results.order) {
      const result = record.results.read(row);
      const spec = record.variants[result.variant];
      const path = resolve(record.plan.cwd, record.instances[result.instance]);
      const instance = instanceOf.get(path);
      const variant = spec ? ((seeds?.has(result.seed) ?? true) ? indexOfKey.get(spec.key) : undefined) : NO_VARIANT;
      if (instance !== undefined && variant !== undefined) {
        const latest = this.latest.put({ ...result, instance, variant });
        [this.invocationOf[latest], this.rowOf[latest]] = [invocation, row];
        continue;
      }
      this.others.set(`${spec?.key} ${result.seed} ${result.problem} ${path}`, [invocation, row]);
      if (variant === undefined) this.leftOut.set(spec.label, (this.leftOut.get(spec.label) ?? 0) + 1);
    }
  }
}
