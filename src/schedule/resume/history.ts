// Finds the latest result of each task, among all the invocations in a run folder's journal.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { NO_VARIANT, type Result } from "../../core/result.ts";
import { listSeeds, type VariantSpec } from "../../engine/protocol.ts";
import { JOURNAL_FILE } from "../../journal/format.ts";
import { readInvocations } from "../../journal/invocations.ts";
import { listTrustedJobs, readJob } from "../../journal/job-journals.ts";
import { relocateRecord } from "../../journal/project.ts";
import { prepareOlderForResume } from "../../journal/upgrade.ts";
import { currentFileState } from "../../plan/read-set.ts";
import type { Workload } from "../../plan/workload.ts";
import type { RunStart } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";

/** The invocation and the variant that produced a result. */
export interface Origin {
  record: RunRecord;
  start: RunStart;
  variant: VariantSpec | undefined;
  /** An answer file that was written after this time does not belong to the result. */
  answersUntil: number;
  /** The invocation is the last, so no later invocation can have run the task. */
  isLast: boolean;
}

/** A journal that is this much newer than its invocation's end must be a copy. */
const COPIED_AFTER_MS = 2000;
/** In a copy, answers may be this much newer than the journal, since they may have been copied after it. */
const COPYING_MS = 60_000;

/** The latest time at which the last invocation can have written an answer. Answers are written before the journal. */
function lastAnswerTime(folder: string, { start, end }: RunRecord, hasMoved: boolean): number {
  const { mtimeMs } = statSync(join(folder, JOURNAL_FILE));
  const isLater = end !== undefined && mtimeMs > Date.parse(start.startedAt) + end.wallMs + COPIED_AFTER_MS;
  const isCopy = hasMoved || isLater;
  return mtimeMs + (isCopy ? COPYING_MS : 0);
}

/** The records of the jobs of an unfinished run under `--slurm`, whose results are not yet in the run's journal. */
function readJobRecords(folder: string, last: RunRecord | undefined): RunRecord[] {
  if (last?.start.submission === undefined || last.finished) return [];
  return listTrustedJobs(folder, last.start.submission).flatMap(([, jobFolder]) => {
    const record = readJob(jobFolder);
    if (!record?.start.shard) return [];
    record.start.answersUntil = lastAnswerTime(jobFolder, record, false);
    return record;
  });
}

/** Where a run keeps its files. A job of `--slurm` has a journal of its own, and shares the rest of the run folder. */
export interface RunFolders {
  folder: string;
  journalFolder: string;
}

export class History {
  /** Oldest first. The jobs of the last invocation come after it. */
  readonly records: RunRecord[];
  readonly last: RunRecord | undefined;
  /** The latest result of each of the new run's tasks, with the new run's indexes. */
  readonly latest: ResultTable;
  /** The last invocation's results of variants and seeds that the new run lacks, counted by label. */
  readonly leftOut = new Map<string, number>();
  /** Whether damage has lost the start of the journal's last invocation. */
  readonly lacksLastStart: boolean;
  /** A notice for the user, if the project has moved. */
  readonly moveNotice: string | undefined;
  /** For each row of `latest`, the invocation that it is from, and its row in that invocation. */
  private readonly sourceInvocations: number[] = [];
  private readonly sourceRows: number[] = [];
  /** By key, where the latest results are of the tasks that are not in the new run. */
  private readonly outsideRun = new Map<string, [invocation: number, row: number]>();
  private readonly answersUntil: number[];

  constructor({ folder, journalFolder }: RunFolders, workload: Workload, namesInstances: boolean) {
    const { records: own, lacksLastStart } = readInvocations(journalFolder);
    this.last = own.at(-1);
    const records = [...own, ...readJobRecords(journalFolder, this.last)];
    const { plan, instances } = workload;
    const instanceIndexes = new Map<string, number>();
    for (const [index, path] of instances.entries()) instanceIndexes.set(resolve(plan.cwd, path), index);
    this.records = records;
    this.latest = new ResultTable(instances.length);
    this.lacksLastStart = lacksLastStart;
    this.moveNotice = records.map((record) => relocateRecord(record, folder, namesInstances)).at(-1);
    const { variants, recorder, assumptions } = workload;
    const today = {
      plan,
      variants,
      files: recorder.table,
      stateOf: currentFileState,
      isAssumed: (path: string) => assumptions.coversFile(path),
    };
    for (const record of records) prepareOlderForResume(record, today);
    for (const invocation of records.keys()) this.add(invocation, workload, instanceIndexes);
    this.answersUntil = records.map((record, at) => {
      const next = own[at + 1];
      return (
        record.start.answersUntil ??
        (next ? Date.parse(next.start.startedAt) : lastAnswerTime(journalFolder, record, this.moveNotice !== undefined))
      );
    });
  }

  /** The distinct command lines of all the invocations. */
  get commandLines(): string[][] {
    const all = [
      ...(this.last?.start.earlierCommandLines ?? []),
      ...this.records.map(({ start }) => start.commandLine),
    ];
    return [...new Map(all.map((words) => [words.join("\0"), words])).values()].filter(({ length }) => length > 0);
  }

  /** The origin of a row of `latest`. */
  origin(row: number): Origin {
    const invocation = this.sourceInvocations[row];
    const record = this.records[invocation];
    const { start, variants, results } = record;
    const variant = variants[results.read(this.sourceRows[row]).variant];
    return {
      record,
      start,
      variant,
      answersUntil: this.answersUntil[invocation],
      isLast: invocation >= this.records.indexOf(this.last as RunRecord),
    };
  }

  /** The latest results of the tasks that are not in the new run. */
  resultsOutsideRun(): [RunRecord, Result][] {
    return [...this.outsideRun.values()].map(([at, row]) => [this.records[at], this.records[at].results.read(row)]);
  }

  /** Builds records with the results that the new invocation does not reuse, but a later `--resume` might. */
  buildCarriedRecords(reused: ResultTable): RunRecord[] {
    const wanted: number[][] = this.records.map(() => []);
    for (const [invocation, row] of this.outsideRun.values()) wanted[invocation].push(row);
    for (const row of this.latest.sortedRows)
      if (!reused.has(this.latest.read(row))) wanted[this.sourceInvocations[row]].push(this.sourceRows[row]);
    return this.records.flatMap((record, invocation) =>
      wanted[invocation].length > 0
        ? record.withRows(wanted[invocation], { answersUntil: this.answersUntil[invocation] })
        : [],
    );
  }

  private add(invocation: number, { plan, variants, tuning }: Workload, instanceIndexes: Map<string, number>): void {
    const record = this.records[invocation];
    const indexOfKey = new Map(variants.map(({ key }, index) => [key, index]));
    // A search without `--seeds` draws its seeds, so a result with any seed is of use.
    const seeds = tuning && !plan.seeds ? undefined : new Set(listSeeds(plan));
    if (record === this.last) this.leftOut.clear();
    // No result of a damaged benchmark is trusted: a lost line may have held a repeat that overturned a verdict.
    if (record.damage && record.start.command === "bench") return;
    for (const row of record.results.sortedRows) {
      const result = record.results.read(row);
      const spec = record.variants[result.variant];
      const path = resolve(record.plan.cwd, record.instances[result.instance]);
      const instance = instanceIndexes.get(path);
      let variant: number | undefined = NO_VARIANT;
      if (spec) variant = !seeds || seeds.has(result.seed) ? indexOfKey.get(spec.key) : undefined;
      if (instance !== undefined && variant !== undefined) {
        const latest = this.latest.put({ ...result, instance, variant });
        this.sourceInvocations[latest] = invocation;
        this.sourceRows[latest] = row;
        continue;
      }
      this.outsideRun.set(`${spec?.key} ${result.seed} ${result.problem} ${path}`, [invocation, row]);
      if (variant === undefined) this.leftOut.set(spec.label, (this.leftOut.get(spec.label) ?? 0) + 1);
    }
  }
}
