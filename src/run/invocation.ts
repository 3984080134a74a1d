// One invocation of `run` or `bench` on a folder: journals what can be reused, has the backend do the rest, and journals the end.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Backend } from "../backends/backend.ts";
import { defaultJobs, openPool } from "../backends/open.ts";
import { VERSION } from "../core/build.generated.ts";
import { thisMachine } from "../core/machine.ts";
import { decodeResults, encodeResults, fromRow, NO_SOLVER } from "../core/result.ts";
import { type AnswerFolder, type Item, oracleOf } from "../engine/protocol.ts";
import type { PassedOver, RunStart } from "../journal/format.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { Stops } from "../journal/stops.ts";
import { Journal } from "../journal/write.ts";
import { CodeWatch } from "../plan/code-watch.ts";
import { notePassedOver } from "./discover/discover.ts";
import { dispatch } from "./dispatch.ts";
import type { Observer } from "./observer.ts";
import { OracleAnswers } from "./oracle-answers.ts";
import type { Workload } from "./prepare.ts";
import { remainingItems, type Work } from "./remaining.ts";
import { planResumption } from "./resume/resume.ts";
import { SharedFolders } from "./shared-folders.ts";

export type Opening = Pick<RunStart, "command" | "commandLine" | "jobs" | "request"> & {
  resume: boolean;
  startedAt: Date;
};

export class Invocation {
  readonly journal: Journal;
  readonly code: CodeWatch;
  /** What the reports are to say, beyond what the results show. */
  readonly warnings: string[] = [];
  readonly oracleAnswers: OracleAnswers;
  private readonly stops: Stops;
  private readonly sharedFolders: SharedFolders | undefined;
  private readonly workload: Workload;
  private readonly files: AnswerFolder;
  private readonly keepsAnswers: boolean;
  private readonly toJudge: Item[];
  private readonly otherProblems: PassedOver = { count: 0, examples: [] };
  /** The instances that have no tasks. A sweep meets each of them many times. */
  private readonly withoutTasks = new Set<number>();

  constructor(folder: string, workload: Workload, { resume, startedAt, ...opening }: Opening) {
    const { plan, instances, request } = workload;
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
      folder: realpathSync(folder),
      answersRoot: earlier?.answersRoot ?? workload.root,
      baseline: workload.baseline,
      passedOver: workload.passedOver,
      resumed: earlier?.reuse,
      allowTimeouts: opening.command === "bench" ? request.allowTimeouts : undefined,
      failFast: request.failFast || undefined,
      settled: workload.settled,
      best: workload.best,
      warnings: [...workload.warnings, ...(earlier?.warnings ?? [])],
    };
    this.journal = new Journal(folder, { start, instances, results: earlier?.reusable }, earlier?.carried);
    this.toJudge = earlier?.toJudge ?? [];
    this.files = { runFolder: resolve(folder), root: start.answersRoot };
    this.stops = new Stops(this.journal.record);
    this.oracleAnswers = new OracleAnswers(workload, this.files);
    for (const instance of earlier?.oracleKept ?? []) this.oracleAnswers.note(instance);
    writeRunFile(folder, this.journal.record);
    // Remote workers run their own copies of the code, in their own folders.
    const isLocal = opening.jobs !== undefined;
    this.code = new CodeWatch(isLocal ? workload.watched : []);
    this.sharedFolders = isLocal ? new SharedFolders(plan, this.files.runFolder) : undefined;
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
    const local = this.journal.record.start.jobs === undefined ? await openPool(defaultJobs()) : backend;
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
    const { stops, oracleAnswers } = this;
    const { failFast, command } = this.journal.record.start;
    const hasOracle = oracleOf(plan) !== undefined;
    const mayStop = round !== undefined && failFast === true;
    const revise = (item: Item): Item | undefined => {
      const left = mayStop ? stops.narrowed(item) : item;
      return left && oracleAnswers.supply(left);
    };
    const starved: Item[] = [];
    let done = 0;
    onProgress?.({ unit, done, total });
    await dispatch({
      ...{ backend, items, signal, count: total, revise: mayStop || hasOracle ? revise : undefined },
      pace: round === "second" ? "alone" : mayStop ? "unqueued" : undefined,
      settings: {
        ...{ plan, logs: this.files, answers: this.keepsAnswers ? this.files : undefined, try: round },
        ...{ checkReferences: true, skipOtherProblems: true, digestAnswers: true, stopAtFault: mayStop },
        // A benchmark's repeats need them.
        keepOracle: hasOracle && (this.keepsAnswers || command === "bench"),
      },
      onOutcome: (outcome, itemsDone, sentAt) => {
        this.workload.oneProblem?.review(outcome.results);
        const rows = this.journal.appendResults(this.withEditsMarked(outcome.results, sentAt));
        for (const result of failFast || hasOracle ? rows.map(fromRow) : []) {
          stops.note(result);
          if (result.extras?.oracleKept) oracleAnswers.note(result.instance);
        }
        for (const instance of outcome.passedOver) {
          // Its own solver may be one that was stopped.
          if ([...stops.firstFailures.keys()].some((solver) => stops.isStopped(solver, instance))) continue;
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
}
