// Picks a search's next task: first what it owes, and else a proposed setting, in a round where it can be compared.

import { objectiveOf } from "../../analysis/measures.ts";
import { withWinnerFirst } from "../../analysis/tuning/head-to-head.ts";
import {
  costOf,
  type Outcome,
  outcomesOf,
  START,
  searchResultsOf,
  testsIn,
  tuningOf,
} from "../../analysis/tuning/outcomes.ts";
import { listedSeedsOf } from "../../analysis/tuning/seeds.ts";
import { WrongAnswers } from "../../analysis/tuning/wrong-answers.ts";
import { range } from "../../core/lists.ts";
import { createRandom, deriveSeed } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import type { Value } from "../../core/space/expression.ts";
import { settingOf, valuesOf } from "../../core/space/space.ts";
import type { Item } from "../../engine/items.ts";
import { solverOf } from "../../engine/protocol.ts";
import type { Run } from "../run.ts";
import { Proposals } from "./proposals.ts";
import { type Round, Rounds } from "./rounds.ts";

/** A setting gets one more task for each so many that have run, which keeps a long search's variants few. */
const TASKS_PER_REPEAT = 2000;

/** For one task. Those after the model's are random. */
const MOST_PROPOSALS = { byModel: 10, inAll: 200 };

export class Picker {
  readonly proposals: Proposals;
  readonly wrong: WrongAnswers;
  /** How many tasks have their results. */
  done = 0;
  hasSolved = false;
  readonly rounds: Rounds;
  private repeat = { variant: START, left: 0 };

  constructor(private readonly run: Run) {
    const { record } = run;
    const { space, seed } = tuningOf(record);
    const results = searchResultsOf(record);
    const isTest = testsIn(record);
    const training = range(record.instances.length).filter((instance) => !isTest({ instance }));
    this.rounds = new Rounds(createRandom(seed).shuffle(training), seed, listedSeedsOf(record));
    this.proposals = new Proposals(space, createRandom(deriveSeed(seed, results.length)));
    this.wrong = new WrongAnswers(record);
    for (const { params = {} } of record.variants) this.proposals.add(valuesOf(space, params));
    for (const instance of training) if (record.isInvalid(instance)) this.rounds.drop(instance);
    for (const result of results) this.count(result);
    for (const variant of this.wrong.all.keys()) this.rounds.forgetTimesOf(variant);
  }

  /** For one that has turned out to be invalid. */
  drop(instance: number): void {
    this.rounds.drop(instance);
  }

  take(result: Result): void {
    this.count(result);
    for (const variant of [result.variant, ...this.wrong.add(result)].filter((own) => this.wrong.has(own))) {
      this.rounds.forgetTimesOf(variant);
      this.proposals.reject(variant);
    }
  }

  learn(): void {
    this.proposals.learnFrom(this.outcomes, this.wrong);
  }

  finalRanking(): number[] {
    return withWinnerFirst(this.proposals.ranked, this.outcomes);
  }

  /** Where others were wrong, and the variant has yet to run. */
  trapAheadOf(variant: number): Round | undefined {
    return this.wrong.has(variant) ? undefined : this.wrong.traps.find((round) => !this.rounds.has(round, variant));
  }

  trapFor(variant: number): Item | undefined {
    const trap = this.trapAheadOf(variant);
    return trap && this.itemFor(variant, trap);
  }

  /** `spent` is the share of the budget. Undefined when every setting that comes to mind has had every round. */
  async next(spent: number): Promise<Item | undefined> {
    const { rounds, proposals } = this;
    const first = !rounds.hasMet(START) && (rounds.emptiestFor(START) ?? rounds.another());
    const owed = first ? this.itemFor(START, first) : (this.trapFor(START) ?? this.trapFor(proposals.leader ?? START));
    if (owed) return owed;
    const opening = rounds.wantsAnother && this.openingByLeader();
    if (opening) return opening;
    for (let tries = 0; tries < MOST_PROPOSALS.inAll; tries++) {
      const item = this.place(await this.propose(spent, tries));
      if (item) return item;
    }
    return undefined;
  }

  private get outcomes(): Outcome[] {
    return outcomesOf(this.run.record, searchResultsOf(this.run.record), this.wrong);
  }

  private get seeksTime(): boolean {
    const objective = objectiveOf(this.run.record);
    return !objective || (objective.name === "cpu_ms" && objective.direction === "min");
  }

  private count(result: Result): void {
    this.done++;
    const cost = costOf(this.run.record, result);
    this.rounds.take(result, cost?.end === "solved" ? cost.cost : null);
    this.hasSolved ||= cost?.end === "solved";
  }

  /** Where time is sought, the first task of a round has no cap, so it should be a quick one. */
  private openingByLeader(): Item | undefined {
    const { leader } = this.proposals;
    if (!this.seeksTime || leader === undefined) return undefined;
    const round = this.rounds.another();
    return round && this.itemFor(leader, round);
  }

  private async propose(spent: number, tries: number): Promise<number> {
    const { proposals } = this;
    if (this.repeat.left > 0 && tries === 0) this.repeat.left--;
    else {
      const values = tries < MOST_PROPOSALS.byModel ? proposals.next(spent) : proposals.anywhere();
      this.repeat = { variant: await this.variantWith(values), left: Math.floor(this.done / TASKS_PER_REPEAT) };
    }
    return this.repeat.variant;
  }

  private async variantWith(values: Value[]): Promise<number> {
    const { run, proposals } = this;
    const known = proposals.variantWith(values);
    if (known !== undefined) return known;
    await run.addVariant(solverOf(run.record.variants[START]), settingOf(tuningOf(run.record).space, values));
    return proposals.add(values);
  }

  private place(variant: number): Item | undefined {
    const { rounds, proposals, seeksTime } = this;
    if (this.wrong.has(variant)) return undefined;
    // One that is proposed again may be chosen in the end.
    const trap = proposals.model?.tasks[variant] && this.trapFor(variant);
    if (trap) return trap;
    const round = (rounds.wantsAnother && rounds.another()) || rounds.emptiestFor(variant, seeksTime);
    if (round) return this.itemFor(variant, round, seeksTime && variant !== proposals.leader);
    const opening = this.openingByLeader();
    if (opening) return opening;
    const any = rounds.emptiestFor(variant) ?? rounds.another();
    return any && this.itemFor(variant, any);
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
}
