// Spends a search's budget, task by task.
import { objectiveOf } from "../../analysis/ranking.ts";
import {
  costOf,
  outcomesOf,
  START,
  searchResultsOf,
  testsIn,
  tuningOf,
  wrongAnswersOf,
} from "../../analysis/tuning/outcomes.ts";
import { range } from "../../core/lists.ts";
import { createRandom, deriveSeed } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import type { Value } from "../../core/space/expression.ts";
import { settingOf, valuesOf } from "../../core/space/space.ts";
import { type Item, solverOf } from "../../engine/protocol.ts";
import type { Tuning } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { oneByOne } from "../driver.ts";
import type { Run } from "../run.ts";
import { Proposals } from "./proposals.ts";
import { type Round, Rounds } from "./rounds.ts";

/** If so many tasks fail before any is solved, the search stops. */
export const MOST_FIRST_FAILURES = 20;

/** The model is fitted again when the results have grown by this factor, so that all fits take linear time. */
const REFIT_AFTER = 1.06;

/** A setting gets one more task for each so many that have run, which keeps a long search's variants few. */
const TASKS_PER_REPEAT = 2000;

/** Beside longer tasks, the wait for the next is too short to be worth a queue. */
const LONGEST_QUEUED_MS = 2000;

const MOST_PROPOSALS = 200;

export const listedSeedsOf = ({ plan, seeds }: RunRecord): number[] | undefined =>
  plan.seeds ? (seeds as number[]) : undefined;

export class Search {
  /** How many tasks have their results. */
  done = 0;
  private readonly tuning: Tuning;
  private readonly proposals: Proposals;
  private readonly rounds: Rounds;
  private readonly running = new Set<Promise<void>>();
  /** By `performance.now()`, as if the earlier invocations had only just run. */
  private readonly began: number;
  private fittedAt = 0;
  private hasSolved = false;
  private lastTaskMs = 0;
  private repeat = { variant: START, left: 0 };
  private failure: { error: unknown } | undefined;

  constructor(private readonly run: Run) {
    const { record } = run;
    const [results, isTest] = [searchResultsOf(record), testsIn(record)];
    this.tuning = tuningOf(record);
    const { space, seed } = this.tuning;
    const training = range(record.instances.length).filter((instance) => !isTest({ instance }));
    this.rounds = new Rounds(createRandom(seed).shuffle(training), seed, listedSeedsOf(record));
    this.proposals = new Proposals(space, createRandom(deriveSeed(seed, results.length)));
    this.began = performance.now() - (record.leads.at(-1)?.ms ?? 0);
    for (const { params = {} } of record.variants) this.proposals.add(valuesOf(space, params));
    for (const instance of training) if (record.isInvalid(instance)) this.rounds.drop(instance);
    for (const result of results) this.take(result);
  }

  /** Resolves when no task is under way. */
  async spendBudget(): Promise<void> {
    const { running, run } = this;
    const before = this.done;
    while (!run.driver.signal?.aborted && !this.failure) {
      const isOpen = this.spent < 1 && (this.hasSolved || this.done + running.size < MOST_FIRST_FAILURES);
      if (isOpen && this.done >= Math.max(this.fittedAt * REFIT_AFTER, this.fittedAt + 1)) this.fit();
      this.showProgress();
      const item = isOpen && running.size < this.room ? await this.nextItem() : undefined;
      if (item) this.send(item);
      else if (running.size > 0) await Promise.race(running);
      else break;
    }
    if (this.failure) throw this.failure.error;
    if (this.done > before) this.fit();
  }

  /** From the best. */
  candidates(): number[] {
    if (this.fittedAt < this.done) this.learn();
    const wrong = wrongAnswersOf(this.run.record);
    return this.proposals.ranked.filter((variant) => !wrong.has(variant));
  }

  /** With the tasks under way, as a share of the budget. */
  private get spent(): number {
    const { tasks, ms } = this.tuning.budget;
    return tasks === undefined ? (performance.now() - this.began) / ms : (this.done + this.running.size) / tasks;
  }

  /** A lone job has no queue, so that each task follows from all those before it, whatever the timing. */
  private get room(): number {
    const { jobs } = this.run.driver;
    return jobs > 1 && this.lastTaskMs < LONGEST_QUEUED_MS ? 2 * jobs : jobs;
  }

  private take(result: Result): void {
    this.done++;
    this.rounds.take(result);
    this.hasSolved ||= costOf(this.run.record, result)?.hasFailed === false;
  }

  private learn(): void {
    const { record } = this.run;
    this.proposals.learnFrom(outcomesOf(record, searchResultsOf(record)), wrongAnswersOf(record));
    this.fittedAt = this.done;
  }

  private fit(): void {
    this.learn();
    const {
      ranked: [variant],
      model,
    } = this.proposals;
    // Until the start has its result, nothing has beaten it.
    if (variant !== undefined && model?.tasks[START])
      this.run.append({ type: "lead", variant, tasks: this.done, ms: performance.now() - this.began });
  }

  private showProgress(): void {
    const { model, ranked, leader } = this.proposals;
    const { tasks, ms } = this.tuning.budget;
    const start = model?.isByRatio && model.unfailed[START] > 0 ? model.estimateOf(START) : undefined;
    const gain = model && start ? (start - model.estimateOf(leader)) / Math.abs(start) : null;
    const best = ranked.length > 0 ? { params: { ...this.run.record.variants[leader].params }, gain } : undefined;
    const total = tasks ?? Math.ceil(ms / 1000);
    const done = Math.min(tasks === undefined ? Math.floor(this.spent * total) : this.done, total);
    this.run.driver.onProgress?.({ unit: tasks === undefined ? "seconds" : "tasks", done, total, best });
  }

  private async variantWith(values: Value[]): Promise<number> {
    const { run, proposals, tuning } = this;
    const known = proposals.variantWith(values);
    if (known !== undefined) return known;
    await run.addVariant(solverOf(run.record.variants[START]), settingOf(tuning.space, values));
    return proposals.add(values);
  }

  /** Undefined when every setting that comes to mind has had every round. */
  private async nextItem(): Promise<Item | undefined> {
    const { rounds, proposals, spent } = this;
    const objective = objectiveOf(this.run.record);
    const isTimed = !objective || (objective.name === "cpu_ms" && objective.direction === "min");
    const fresh = rounds.wantsAnother ? rounds.another() : undefined;
    const first = !rounds.hasMet(START) && (fresh ?? rounds.emptiestFor(START) ?? rounds.another());
    if (first) return this.itemFor(START, first);
    // The first task of a round has no cap, so it should be a quick one.
    if (fresh && isTimed) return this.itemFor(proposals.leader, fresh);
    for (let tries = 0; tries < MOST_PROPOSALS; tries++) {
      if (this.repeat.left-- <= 0 || tries > 0) {
        const variant = await this.variantWith(tries < 10 ? proposals.next(spent) : proposals.anywhere());
        this.repeat = { variant, left: Math.floor(this.done / TASKS_PER_REPEAT) };
      }
      const { variant } = this.repeat;
      const open = fresh ?? rounds.emptiestFor(variant, isTimed);
      if (open) return this.itemFor(variant, open, isTimed && variant !== proposals.leader);
      const next = isTimed && this.hasSolved && rounds.another();
      if (next) return this.itemFor(proposals.leader, next);
      const any = rounds.emptiestFor(variant) ?? rounds.another();
      if (any) return this.itemFor(variant, any);
    }
    return undefined;
  }

  private itemFor(variant: number, round: Round, mayCap = false): Item {
    const { workload, record } = this.run;
    const spec = record.variants[variant];
    // With --grace, a limit asks for an answer.
    const capMs = mayCap && !(spec.kind === "program" && spec.settings?.graceMs) ? this.rounds.capOf(round) : undefined;
    this.rounds.enter(round, variant);
    const item = { ...workload.itemFor(round.instance), variants: [variant], seed: round.seed };
    return capMs !== undefined && capMs < record.plan.limits.timeoutMs ? { ...item, capMs } : item;
  }

  private send(item: Item): void {
    const { run, running } = this;
    const { instance, seed, variants: [variant] = [] } = item;
    const task = run
      .solve({ next: oneByOne([item]) })
      .then(() => {
        const result = run.record.results.get({ instance, variant, seed });
        if (result) this.take(result);
        else this.rounds.drop(instance);
        this.lastTaskMs = result?.solveMs ?? this.lastTaskMs;
      })
      .catch((error) => {
        this.failure ??= { error };
      })
      .then(() => void running.delete(task));
    running.add(task);
  }
}
