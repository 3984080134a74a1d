// Spends a search's budget, task by task.

import { START, tuningOf } from "../../analysis/tuning/outcomes.ts";
import type { Budget } from "../../core/option-values.ts";
import type { Progress } from "../../core/progress.ts";
import type { Item } from "../../engine/items.ts";
import { oneByOne } from "../driver.ts";
import type { Run } from "../run.ts";
import { Picker } from "./picker.ts";

/** If so many tasks of an invocation fail before any is solved, the search stops. */
const MOST_FIRST_FAILURES = 20;

/** The model is fitted again when the results have grown by this factor, so that all fits take linear time. */
const REFIT_AFTER = 1.06;

/** Beside longer tasks, the wait for the next is too short to be worth a queue. */
const LONGEST_QUEUED_MS = 2000;

/** To check finalists where other settings were wrong. */
const MOST_TASKS_PAST_BUDGET = 40;

export class Search {
  private readonly picker: Picker;
  private readonly budget: Budget;
  private readonly running = new Set<Promise<void>>();
  /** By `performance.now()`, as if the earlier invocations had only just run. */
  private readonly began: number;
  private fittedAt = 0;
  private lastTaskMs = 0;
  private pastBudget = 0;
  private failure: { error: unknown } | undefined;

  constructor(private readonly run: Run) {
    this.picker = new Picker(run);
    this.budget = tuningOf(run.record).budget;
    this.began = performance.now() - (run.record.leads.at(-1)?.ms ?? 0);
  }

  /** How many tasks have their results. */
  get done(): number {
    return this.picker.done;
  }

  get repeatsCanDiffer(): boolean {
    return this.picker.rounds.repeatsCanDiffer;
  }

  /** Resolves when no task is under way. */
  async spendBudget(): Promise<void> {
    const { running, picker } = this;
    const before = this.done;
    while (!this.isAborted && !this.failure) {
      const isOpen = this.spent < 1 && (picker.hasSolved || this.done - before + running.size < MOST_FIRST_FAILURES);
      if (isOpen && this.done >= Math.max(this.fittedAt * REFIT_AFTER, this.fittedAt + 1)) this.fit();
      this.showProgress();
      const item = isOpen && running.size < this.room ? await picker.next(this.spent) : undefined;
      if (item) this.send(item);
      else if (running.size > 0) await Promise.race(running);
      else break;
    }
    if (this.failure) throw this.failure.error;
    if (this.done > before) this.fit();
  }

  /** The best setting, but for the `earlier` ones, that is right where others were wrong. */
  async nextFinalist(earlier: number[]): Promise<number | undefined> {
    if (this.fittedAt === 0) this.picker.learn();
    this.fittedAt = this.done;
    // Under --result, the others are held against it.
    await this.isRight(START);
    for (const variant of this.picker.finalRanking()) {
      if (this.pastBudget >= MOST_TASKS_PAST_BUDGET && this.picker.trapAheadOf(variant)) continue;
      if (!earlier.includes(variant) && (await this.isRight(variant))) return variant;
    }
    return undefined;
  }

  private get isAborted(): boolean {
    return this.run.driver.signal?.aborted === true;
  }

  /** With the tasks under way, as a share of the budget. */
  private get spent(): number {
    const { tasks, ms } = this.budget;
    return tasks === undefined ? (performance.now() - this.began) / ms : (this.done + this.running.size) / tasks;
  }

  /** A lone job has no queue, so that each task follows from all those before it, whatever the timing. */
  private get room(): number {
    const { jobs } = this.run.driver;
    return jobs > 1 && this.lastTaskMs < LONGEST_QUEUED_MS ? 2 * jobs : jobs;
  }

  private async isRight(variant: number): Promise<boolean> {
    for (let item = this.picker.trapFor(variant); item && !this.isAborted; item = this.picker.trapFor(variant)) {
      this.pastBudget++;
      await this.solve(item);
    }
    return !this.isAborted && !this.picker.wrong.has(variant);
  }

  private fit(): void {
    this.picker.learn();
    this.fittedAt = this.done;
    const { leader, model } = this.picker.proposals;
    // Until the start has its result, nothing has beaten it.
    if (leader !== undefined && model?.tasks[START])
      this.run.append({ type: "lead", variant: leader, tasks: this.done, ms: performance.now() - this.began });
  }

  private showProgress(): void {
    const { tasks, ms } = this.budget;
    const total = tasks ?? Math.ceil(ms / 1000);
    const done = Math.min(tasks === undefined ? Math.floor(this.spent * total) : this.done, total);
    this.run.driver.onProgress?.({ unit: tasks === undefined ? "seconds" : "tasks", done, total, best: this.best });
  }

  private get best(): Progress["best"] {
    const { model, leader } = this.picker.proposals;
    if (!model || leader === undefined) return undefined;
    const start = model.isByRatio && model.solved[START] > 0 && model.estimateOf(START);
    const gain = start ? (start - model.estimateOf(leader)) / Math.abs(start) : null;
    return { params: { ...this.run.record.variants[leader].params }, gain };
  }

  private async solve(item: Item): Promise<void> {
    const { instance, seed, variants: [variant] = [] } = item;
    await this.run.solve({ next: oneByOne([item]) });
    const result = this.run.record.results.get({ instance, variant, seed });
    if (result) this.picker.take(result);
    else this.picker.drop(instance);
    this.lastTaskMs = result?.solveMs ?? this.lastTaskMs;
  }

  private send(item: Item): void {
    const task = this.solve(item)
      .catch((error) => {
        this.failure ??= { error };
      })
      .then(() => void this.running.delete(task));
    this.running.add(task);
  }
}
