// One invocation of `run` or `bench` on a folder: journals what can be reused, has the backend do the rest, and journals the end.

import { resolve } from "node:path";
import type { Backend } from "../backends/backend.ts";
import { openBackend } from "../backends/open.ts";
import { VERSION } from "../core/build.generated.ts";
import { thisMachine, usableCores } from "../core/machine.ts";
import { decodeResults, encodeResults, fromRow, NO_SOLVER, type Result } from "../core/result.ts";
import type { Item } from "../engine/protocol.ts";
import type { PassedOver, RunStart } from "../journal/format.ts";
import type { ResultTable } from "../journal/result-table.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { Journal } from "../journal/write.ts";
import { CodeWatch } from "../plan/code-watch.ts";
import { notePassedOver } from "./discover/discover.ts";
import { dispatch } from "./dispatch.ts";
import type { Observer } from "./observer.ts";
import type { Workload } from "./prepare.ts";
import { remainingItems, type Work } from "./remaining.ts";
import { planResumption } from "./resume/resume.ts";
import { SharedFolders } from "./shared-folders.ts";

export type Opening = Pick<RunStart, "command" | "commandLine" | "jobs" | "request"> & {
  resume: boolean;
  startedAt: Date;
};

const ROWS_PER_LINE = 1000;

export class Invocation {
  readonly journal: Journal;
  readonly code: CodeWatch;
  /** What the reports are to say, beyond what the results show. */
  readonly warnings: string[] = [];
  private readonly sharedFolders: SharedFolders | undefined;
  private readonly workload: Workload;
  private readonly folder: string;
  private readonly keepsAnswers: boolean;
  private readonly toJudge: Item[];
  private readonly otherProblems: PassedOver = { count: 0, examples: [] };
  /** The instances that have no tasks. A sweep meets each of them many times. */
  private readonly withoutTasks = new Set<number>();

  constructor(folder: string, workload: Workload, { resume, startedAt, ...opening }: Opening) {
    const { plan, instances, request } = workload;
    this.folder = resolve(folder);
    this.workload = workload;
    this.keepsAnswers = opening.command === "run" && request.answers !== false;
    const earlier = resume ? planResumption(folder, workload, this.keepsAnswers) : undefined;
    const start: RunStart = {
      ...opening,
      version: VERSION,
      startedAt: startedAt.toISOString(),
      machine: thisMachine(),
      plan,
      instances: instances.length,
      answersRoot: earlier?.answersRoot ?? workload.root,
      baseline: workload.baseline,
      passedOver: workload.passedOver,
      resumed: earlier?.reuse,
      allowTimeouts: opening.command === "bench" ? request.allowTimeouts : undefined,
      best: workload.best,
      warnings: [...workload.warnings, ...(earlier?.warnings ?? [])],
    };
    this.journal = new Journal(folder, start, instances);
    if (earlier) this.journalAll(earlier.reusable);
    this.toJudge = earlier?.toJudge ?? [];
    writeRunFile(folder, this.journal.record);
    // Remote workers run their own copies of the code, in their own folders.
    const isLocal = opening.jobs !== undefined;
    this.code = new CodeWatch(isLocal ? workload.watched : []);
    this.sharedFolders = isLocal ? new SharedFolders(plan, this.folder) : undefined;
  }

  async solveRemaining(backend: Backend, observer: Observer): Promise<void> {
    if (this.toJudge.length > 0) await this.judgeAgain(backend, observer);
    const remaining = remainingItems(this.workload, this.journal.record.results);
    const starved = await this.work(remaining, "first", backend, observer);
    if (starved.length === 0) return;
    await this.work(
      { items: starved.values(), total: starved.length, unit: "starved tasks" },
      "second",
      backend,
      observer,
    );
  }

  /** Always on this machine, which has the stored answers. */
  private async judgeAgain(backend: Backend, observer: Observer): Promise<void> {
    const local = this.journal.record.start.jobs === undefined ? await openBackend(usableCores()) : backend;
    const items = this.toJudge.splice(0);
    try {
      await this.work(
        { items: items.values(), total: items.length, unit: "instances judged again" },
        undefined,
        local,
        observer,
      );
    } finally {
      if (local !== backend) await local.close();
    }
  }

  /** Returns the tasks that were starved of a core. Without a round, no solver runs. */
  private async work(
    { items, total, unit }: Work,
    round: "first" | "second" | undefined,
    backend: Backend,
    { signal, onProgress, onResults }: Observer,
  ): Promise<Item[]> {
    const { plan, instances } = this.workload;
    const logs = round && { runFolder: this.folder, root: this.journal.record.start.answersRoot };
    const answers = this.keepsAnswers ? logs : undefined;
    const starved: Item[] = [];
    let done = 0;
    onProgress?.({ unit, done, total });
    await dispatch({
      ...{ backend, items, signal, count: total, alone: round === "second" },
      settings: { plan, answers, logs, checkReferences: true, skipOtherProblems: true, try: round },
      onOutcome: (outcome, itemsDone, sentAt) => {
        this.workload.oneProblem?.review(outcome.results);
        const rows = this.journal.appendResults(this.withEditsMarked(outcome.results, sentAt));
        for (const instance of outcome.passedOver) {
          if (this.isNews(instance)) notePassedOver(this.otherProblems, instances[instance]);
        }
        for (const item of outcome.starved) starved.push(item);
        done += itemsDone;
        onResults?.(rows.map(fromRow).filter(({ instance, solver }) => solver !== NO_SOLVER || this.isNews(instance)));
        onProgress?.({ unit, done, total });
      },
    });
    return starved;
  }

  private isNews(instanceWithoutTasks: number): boolean {
    return this.withoutTasks.size < this.withoutTasks.add(instanceWithoutTasks).size;
  }

  private withEditsMarked(encoded: string, since: number): string {
    const edits = this.code.editedSince(since);
    if (edits.length === 0) return encoded;
    const results = decodeResults(encoded);
    for (const result of results) {
      const edit = edits.find(({ solver = result.solver }) => solver === result.solver);
      if (edit) result.extras = { ...result.extras, edited: edit.path };
    }
    return encodeResults(results);
  }

  end(finished: boolean, backend: Backend): void {
    const wallMs = Date.now() - Date.parse(this.journal.record.start.startedAt);
    try {
      this.journal.append({
        type: "end",
        finished,
        wallMs,
        otherProblems: this.otherProblems,
        workers: backend.workers ?? [],
        warnings: [...this.warnings, ...(this.sharedFolders?.warnings(this.journal.record) ?? [])],
      });
    } finally {
      this.journal.close();
    }
  }

  private journalAll(results: ResultTable): void {
    let line: Result[] = [];
    results.forEach((result) => {
      if (line.push(result) < ROWS_PER_LINE) return;
      this.journal.appendReused(line);
      line = [];
    });
    this.journal.appendReused(line);
  }
}
