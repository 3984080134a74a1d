// One invocation of `run` or `bench` on a folder: journals what can be reused, has the backend do the rest, and journals the end.

import { resolve } from "node:path";
import type { Backend } from "../backends/backend.ts";
import { VERSION } from "../core/build.generated.ts";
import { commonFolder } from "../core/common-folder.ts";
import { thisMachine } from "../core/machine.ts";
import { encodeResults, fromRow, NO_SOLVER, type Result } from "../core/result.ts";
import { type Item, takesProblem } from "../engine/protocol.ts";
import type { PassedOver, RunStart } from "../journal/format.ts";
import type { ResultTable } from "../journal/result-table.ts";
import { writeRunFile } from "../journal/run-file.ts";
import { Journal } from "../journal/write.ts";
import { notePassedOver } from "./discover/discover.ts";
import { dispatch } from "./dispatch.ts";
import type { Observer } from "./observer.ts";
import type { Workload } from "./prepare.ts";
import { findEarlier } from "./resume.ts";

export type Opening = Pick<RunStart, "command" | "commandLine" | "jobs" | "request"> & {
  resume: boolean;
  startedAt: Date;
};

const ROWS_PER_LINE = 1000;

export class Invocation {
  readonly journal: Journal;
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
      answersRoot: earlier?.answersRoot ?? commonFolder(plan.cwd, instances),
      baseline: request.baseline,
      passedOver: workload.passedOver,
      resumed: earlier?.reuse,
      warnings: workload.warnings,
    };
    this.journal = new Journal(folder, start, instances);
    if (earlier) this.journalAll(earlier.reusable);
    writeRunFile(folder, this.journal.record);
  }

  async solveRemaining(backend: Backend, { signal, onProgress, onResults }: Observer): Promise<void> {
    const { plan, instances, itemFor } = this.workload;
    const { start } = this.journal.record;
    const unfinished = start.resumed?.reused ? this.unfinishedItems() : undefined;
    const total = unfinished?.length ?? instances.length;
    function* everyItem(): Generator<Item> {
      for (let instance = 0; instance < instances.length; instance++) yield itemFor(instance);
    }
    const answers = this.keepsAnswers ? { runFolder: this.folder, root: start.answersRoot } : undefined;
    let done = 0;
    onProgress?.({ unit: "instances", done, total });
    await dispatch({
      backend,
      settings: { plan, answers, checkReferences: true, skipOtherProblems: true },
      items: unfinished?.values() ?? everyItem(),
      count: total,
      signal,
      onOutcome: (outcome, itemsDone) => {
        const rows = this.journal.appendResults(outcome.results);
        for (const instance of outcome.passedOver) notePassedOver(this.otherProblems, instances[instance]);
        done += itemsDone;
        onResults?.(rows.map(fromRow));
        onProgress?.({ unit: "instances", done, total });
      },
    });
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
      });
    } finally {
      this.journal.close();
    }
  }

  private journalAll(results: ResultTable): void {
    let line: Result[] = [];
    results.forEach((result) => {
      if (line.push(result) < ROWS_PER_LINE) return;
      this.journal.appendResults(encodeResults(line));
      line = [];
    });
    this.journal.appendResults(encodeResults(line));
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
