// One invocation of `run` or `bench` on a folder: journals what can be reused, has the backend do the rest, and journals the end.

import { resolve } from "node:path";
import type { Backend } from "../backends/backend.ts";
import { VERSION } from "../core/build.generated.ts";
import { thisMachine } from "../core/machine.ts";
import { decodeResults, encodeResults, fromRow, NO_SOLVER, type Result } from "../core/result.ts";
import { type Item, takesProblem } from "../engine/protocol.ts";
import type { PassedOver, RunStart } from "../journal/format.ts";
import type { ResultTable } from "../journal/result-table.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { Journal } from "../journal/write.ts";
import { CodeWatch } from "../plan/code-watch.ts";
import { notePassedOver } from "./discover/discover.ts";
import { dispatch } from "./dispatch.ts";
import type { Observer } from "./observer.ts";
import type { Workload } from "./prepare.ts";
import { findEarlier } from "./resume.ts";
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
  private readonly otherProblems: PassedOver = { count: 0, examples: [] };

  constructor(folder: string, workload: Workload, { resume, startedAt, ...opening }: Opening) {
    const { plan, instances, request } = workload;
    this.folder = resolve(folder);
    this.workload = workload;
    this.keepsAnswers = opening.command === "run" && request.answers !== false;
    const earlier = resume ? findEarlier(folder, workload, this.keepsAnswers) : undefined;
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
      warnings: workload.warnings,
    };
    this.journal = new Journal(folder, start, instances);
    if (earlier) this.journalAll(earlier.reusable);
    writeRunFile(folder, this.journal.record);
    // Remote workers run their own copies of the code, in their own folders.
    const isLocal = opening.jobs !== undefined;
    this.code = new CodeWatch(isLocal ? workload.watched : []);
    this.sharedFolders = isLocal ? new SharedFolders(plan, this.folder) : undefined;
  }

  async solveRemaining(backend: Backend, observer: Observer): Promise<void> {
    const { instances, itemFor } = this.workload;
    const unfinished = this.journal.record.start.resumed?.reused ? this.unfinishedItems() : undefined;
    function* everyItem(): Generator<Item> {
      for (let instance = 0; instance < instances.length; instance++) yield itemFor(instance);
    }
    const count = unfinished?.length ?? instances.length;
    const starved = await this.solve(unfinished?.values() ?? everyItem(), count, "first", backend, observer);
    if (starved.length > 0) await this.solve(starved.values(), starved.length, "second", backend, observer);
  }

  /** Returns the tasks that were starved of a core. */
  private async solve(
    items: Iterator<Item>,
    total: number,
    round: "first" | "second",
    backend: Backend,
    { signal, onProgress, onResults }: Observer,
  ): Promise<Item[]> {
    const { plan, instances } = this.workload;
    const logs = { runFolder: this.folder, root: this.journal.record.start.answersRoot };
    const answers = this.keepsAnswers ? logs : undefined;
    const unit = round === "first" ? "instances" : "starved tasks";
    const starved: Item[] = [];
    let done = 0;
    onProgress?.({ unit, done, total });
    await dispatch({
      ...{ backend, items, signal, count: total, alone: round === "second" },
      settings: { plan, answers, logs, checkReferences: true, skipOtherProblems: true, try: round },
      onOutcome: (outcome, itemsDone, sentAt) => {
        this.workload.oneProblem?.review(outcome.results);
        const rows = this.journal.appendResults(this.withEditsMarked(outcome.results, sentAt));
        for (const instance of outcome.passedOver) notePassedOver(this.otherProblems, instances[instance]);
        for (const item of outcome.starved) starved.push(item);
        done += itemsDone;
        onResults?.(rows.map(fromRow));
        onProgress?.({ unit, done, total });
      },
    });
    return starved;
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

  private unfinishedItems(): Item[] {
    const { plan, instances, itemFor } = this.workload;
    const { results } = this.journal.record;
    const everySolver = [...plan.solvers.keys()];
    const items: Item[] = [];
    for (let instance = 0; instance < instances.length; instance++) {
      if (results.get(instance, NO_SOLVER)) continue;
      const kept = everySolver.map((solver) => results.get(instance, solver));
      const problem = kept.find((result) => result !== undefined)?.problem;
      const solvers = everySolver.filter(
        (solver) => !kept[solver] && takesProblem(plan.solvers[solver], problem ?? ""),
      );
      if (problem === undefined) items.push(itemFor(instance));
      else if (solvers.length > 0) items.push({ ...itemFor(instance), solvers });
    }
    return items;
  }
}
