// The schedule of `tune`. It searches on the training instances, and then tests its best setting against the starting
// setting on the held-out instances. picker.ts chooses each task of the search.

import { currentFinalists, evaluateFinalTest } from "../../analysis/tuning/final-test.ts";
import {
  finalTestSeed,
  listedSeeds,
  START_VARIANT,
  tuningSpec,
  unseenInstances,
} from "../../analysis/tuning/outcomes.ts";
import { range } from "../../core/lists.ts";
import type { Budget } from "../../core/option-values.ts";
import type { Progress } from "../../core/progress.ts";
import type { Item } from "../../engine/items.ts";
import { oneByOne } from "../driver.ts";
import type { Run } from "../run.ts";
import type { SearchCounter } from "./counts.ts";
import { Picker } from "./picker.ts";

/** The search stops if this many tasks of an invocation fail before any task is solved. */
const MOST_FIRST_FAILURES = 20;

/** The model is fitted again when the results have grown by this factor, so that all fits take linear time. */
const REFIT_AFTER = 1.06;

/** Tasks longer than this are not queued ahead, since the gap between two of them is negligible. */
const LONGEST_QUEUED_MS = 2000;

/** How many tasks beyond the budget may check finalists in the rounds where other settings were wrong. */
const MOST_TASKS_PAST_BUDGET = 40;

/** Spends a search's budget task by task, and then names the finalists. */
class Search {
  private readonly picker: Picker;
  private readonly budget: Budget;
  private readonly running = new Set<Promise<void>>();
  /** When the search began, by `performance.now()`, as if the earlier invocations had run just before this one. */
  private readonly began: number;
  private fittedAt = 0;
  private lastTaskMs = 0;
  private pastBudget = 0;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly run: Run,
    private readonly counter?: SearchCounter,
  ) {
    this.picker = new Picker(run);
    this.budget = tuningSpec(run.record).budget;
    this.began = performance.now() - (run.record.leads.at(-1)?.ms ?? 0);
  }

  /** How many tasks have their results. */
  get done(): number {
    return this.picker.done;
  }

  get repeatsCanDiffer(): boolean {
    return this.picker.rounds.repeatsCanDiffer;
  }

  /** Runs tasks until the budget is spent, and resolves when none is under way. */
  async spendBudget(): Promise<void> {
    const { running, picker } = this;
    const before = this.done;
    while (!this.isAborted && !this.failure) {
      const isOpen = this.spent < 1 && (picker.hasSolved || this.done - before + running.size < MOST_FIRST_FAILURES);
      if (isOpen && this.done >= Math.max(this.fittedAt * REFIT_AFTER, this.fittedAt + 1)) this.fit();
      this.showProgress();
      const item = isOpen && running.size < this.maxRunning ? await picker.next(this.spent) : undefined;
      if (item) this.send(item);
      else if (running.size > 0) await Promise.race(running);
      else break;
    }
    if (this.failure) throw this.failure.error;
    if (this.done > before) this.fit();
  }

  /** The best setting that is not among the `earlier` finalists, and is right where other settings were wrong. */
  async nextFinalist(earlier: number[]): Promise<number | undefined> {
    if (this.fittedAt === 0) this.picker.learn();
    this.fittedAt = this.done;
    // Under --result, other settings' results are compared with the start's, so the start runs the traps first.
    await this.passesTraps(START_VARIANT);
    for (const variant of this.picker.finalRanking()) {
      if (this.pastBudget >= MOST_TASKS_PAST_BUDGET && this.picker.pendingTrap(variant)) continue;
      if (!earlier.includes(variant) && (await this.passesTraps(variant))) return variant;
    }
    return undefined;
  }

  private get isAborted(): boolean {
    return this.run.driver.signal?.aborted === true;
  }

  /** The share of the budget that is used up, counting the tasks under way. */
  private get spent(): number {
    const { tasks, ms } = this.budget;
    return tasks === undefined ? (performance.now() - this.began) / ms : (this.done + this.running.size) / tasks;
  }

  /** How many tasks may be under way. One job gets no queue, so that its tasks do not depend on timing. */
  private get maxRunning(): number {
    const { jobs } = this.run.driver;
    // A count needs a core as its task does, and is not observed, so nothing would keep two from one scratch file.
    if (this.counter) return this.run.record.files.overwritten ? 1 : jobs;
    return jobs > 1 && this.lastTaskMs < LONGEST_QUEUED_MS ? 2 * jobs : jobs;
  }

  /** Runs the variant in every round where another setting was wrong, and says whether it gave no wrong answer. */
  private async passesTraps(variant: number): Promise<boolean> {
    for (let item = this.picker.trapItem(variant); item && !this.isAborted; item = this.picker.trapItem(variant)) {
      this.pastBudget++;
      await this.solve(item);
    }
    return !this.isAborted && !this.picker.wrong.has(variant);
  }

  private fit(): void {
    this.picker.learn();
    this.fittedAt = this.done;
    const { leader, model } = this.picker.proposals;
    // No setting can lead until the starting setting has a result to compare with.
    if (leader !== undefined && model?.tasks[START_VARIANT])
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
    const start = model.isByRatio && model.solved[START_VARIANT] > 0 && model.estimateCost(START_VARIANT);
    const gain = start ? (start - model.estimateCost(leader)) / Math.abs(start) : null;
    return { params: { ...this.run.record.variants[leader].params }, gain };
  }

  private async solve(item: Item): Promise<void> {
    const { instance, seed, variants: [variant] = [] } = item;
    await this.run.solve({ next: oneByOne([item]) });
    const solved = this.counter && this.run.record.results.get({ instance, variant, seed });
    if (solved) await this.counter?.count(solved);
    const result = this.run.record.results.get({ instance, variant, seed });
    if (result) this.picker.take(result);
    else this.picker.rounds.drop(instance);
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

/** A finalist that fails the test makes way for the next, up to this many. */
const MOST_FINALISTS = 3;

/** Few test instances get more seeds, until the test has this share of the search's tasks. */
const TEST_SHARE = 0.1;
const MOST_SEEDS = 10;

/**
 * The test aims for this many pairs even after a short search, so that the noise of single tasks does not hide a gain.
 */
const FEWEST_PAIRS = 8;

/** The final test's pending items, in turns. Each turn runs every test instance with another seed. */
function testItems({ record, workload }: Run, finalist: number, search: Search): Item[][] {
  const test = unseenInstances(record);
  const fitting = Math.floor((TEST_SHARE * search.done) / 2 / test.length);
  const turns = Math.min(
    Math.max(fitting, Math.ceil(FEWEST_PAIRS / test.length)),
    listedSeeds(record)?.length ?? MOST_SEEDS,
    search.repeatsCanDiffer ? MOST_SEEDS : 1,
  );
  return range(turns).map((turn) =>
    test.flatMap((instance, place) => {
      const seed = finalTestSeed(record, place, turn);
      const open = [...new Set([START_VARIANT, finalist])].filter(
        (variant) => !record.results.has({ instance, variant, seed }),
      );
      // The order alternates, since the first setting meets cold caches, and the second finds what the first has
      // cached.
      const variants = (place + turn) % 2 ? open : open.reverse();
      return open.length > 0 && !record.isInvalid(instance) ? { ...workload.itemFor(instance), variants, seed } : [];
    }),
  );
}

async function searchAndTestWith(run: Run, counter?: SearchCounter): Promise<void> {
  const { record, driver } = run;
  await counter?.countRest();
  const search = new Search(run, counter);
  await search.spendBudget();
  const finalists = currentFinalists(record).map(({ variant }) => variant);
  for (let at = 0; at < MOST_FINALISTS && !driver.signal?.aborted; at++) {
    if (at === finalists.length) {
      const variant = await search.nextFinalist(finalists);
      if (variant === undefined) return;
      finalists.push(variant);
      run.append({ type: "lead", variant, tasks: search.done, ms: record.leads.at(-1)?.ms ?? 0, isFinal: true });
    }
    if (unseenInstances(record).length === 0) return;
    // The first turn ends before the others begin, so that it shows the settings on instances that are new to them.
    const [first, ...later] = testItems(run, finalists[at], search);
    for (const items of [first, later.flat()])
      await run.solve({ next: oneByOne(items), count: { unit: "rounds of the final test", total: items.length } });
    await counter?.countRest();
    if (!evaluateFinalTest(record, finalists[at]).fault) return;
  }
}

export async function searchAndTest(run: Run): Promise<void> {
  const counter = run.record.plan.counter && new (await import("./counts.ts")).SearchCounter(run);
  await searchAndTestWith(run, counter).finally(() => counter?.close());
}
