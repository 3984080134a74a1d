// Picks a search's next task. Required tasks come first: the starting setting's first task, and the traps of the start
// and the leader. A trap is a round in which a setting was wrong, or two settings disagreed. Otherwise the task is a
// proposed setting, in a round where it can be compared with others.

import { runObjective } from "../../analysis/measures.ts";
import { withWinnerFirst } from "../../analysis/tuning/head-to-head.ts";
import {
  buildOutcomes,
  listedSeeds,
  type Outcome,
  START_VARIANT,
  taskCost,
  testInstancePredicate,
  trainingResults,
  tuningSpec,
} from "../../analysis/tuning/outcomes.ts";
import { WrongAnswers } from "../../analysis/tuning/wrong-answers.ts";
import { range } from "../../core/lists.ts";
import { createRandom, deriveSeed } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import type { Value } from "../../core/space/expression.ts";
import { settingToValues, valuesToSetting } from "../../core/space/space.ts";
import type { Item } from "../../engine/items.ts";
import { baseSolverLabel } from "../../engine/protocol.ts";
import type { Run } from "../run.ts";
import { Proposals } from "./proposals.ts";
import { type Round, Rounds } from "./rounds.ts";

/** A proposal runs one more task for every so many that have run, which keeps a long search's variants few. */
const TASKS_PER_REPEAT = 2000;

/** How many proposals are tried for one task. After those from the model, the rest are random. */
const MOST_PROPOSALS = { byModel: 10, inAll: 200 };

export class Picker {
  readonly proposals: Proposals;
  readonly wrong: WrongAnswers;
  /** How many tasks have their results. */
  done = 0;
  hasSolved = false;
  readonly rounds: Rounds;
  private repeat = { variant: START_VARIANT, left: 0 };

  constructor(private readonly run: Run) {
    const { record } = run;
    const { space, seed } = tuningSpec(record);
    const results = trainingResults(record);
    const isTest = testInstancePredicate(record);
    const training = range(record.instances.length).filter((instance) => !isTest({ instance }));
    this.rounds = new Rounds(createRandom(seed).shuffle(training), seed, listedSeeds(record));
    this.proposals = new Proposals(space, createRandom(deriveSeed(seed, results.length)));
    this.wrong = new WrongAnswers(record);
    for (const { params = {} } of record.variants) this.proposals.add(settingToValues(space, params));
    for (const instance of training) if (record.isInvalid(instance)) this.rounds.drop(instance);
    for (const result of results) this.count(result);
    for (const variant of this.wrong.all.keys()) this.rounds.forgetTimes(variant);
  }

  take(result: Result): void {
    this.count(result);
    for (const variant of [result.variant, ...this.wrong.add(result)].filter((suspect) => this.wrong.has(suspect))) {
      this.rounds.forgetTimes(variant);
      this.proposals.reject(variant);
    }
  }

  learn(): void {
    this.proposals.learnFrom(this.outcomes, this.wrong);
  }

  finalRanking(): number[] {
    return withWinnerFirst(this.proposals.ranked, this.outcomes);
  }

  /** A trap that the variant has yet to run. A variant that is known to be wrong has none. */
  pendingTrap(variant: number): Round | undefined {
    return this.wrong.has(variant) ? undefined : this.wrong.traps.find((round) => !this.rounds.has(round, variant));
  }

  trapItem(variant: number): Item | undefined {
    const trap = this.pendingTrap(variant);
    return trap && this.itemFor(variant, trap);
  }

  /** `spent` is the used share of the budget. Returns undefined when every proposed setting has had every round. */
  async next(spent: number): Promise<Item | undefined> {
    const { rounds, proposals } = this;
    const first = !rounds.hasRun(START_VARIANT) && (rounds.emptiestFor(START_VARIANT) ?? rounds.nextNewRound());
    const required = first
      ? this.itemFor(START_VARIANT, first)
      : (this.trapItem(START_VARIANT) ?? this.trapItem(proposals.leader ?? START_VARIANT));
    if (required) return required;
    const opening = rounds.wantsNewRound && this.openRoundWithLeader();
    if (opening) return opening;
    for (let tries = 0; tries < MOST_PROPOSALS.inAll; tries++) {
      const item = this.assignRound(await this.propose(spent, tries));
      if (item) return item;
    }
    return undefined;
  }

  private get outcomes(): Outcome[] {
    return buildOutcomes(this.run.record, trainingResults(this.run.record), this.wrong);
  }

  /** Whether the objective is speed, so that slow tasks can be stopped early. */
  private get optimizesSpeed(): boolean {
    const { record } = this.run;
    const objective = runObjective(record);
    return (
      !objective || record.plan.counter !== undefined || (objective.name === "cpu_ms" && objective.direction === "min")
    );
  }

  private count(result: Result): void {
    this.done++;
    const cost = taskCost(this.run.record, result);
    this.rounds.take(result, cost?.end === "solved" ? cost.cost : null);
    this.hasSolved ||= cost?.end === "solved";
  }

  /** In a search for speed, a round's first task has no cap, so the leader opens the round, as it should be quick. */
  private openRoundWithLeader(): Item | undefined {
    const { leader } = this.proposals;
    if (!this.optimizesSpeed || leader === undefined) return undefined;
    const round = this.rounds.nextNewRound();
    return round && this.itemFor(leader, round);
  }

  private async propose(spent: number, tries: number): Promise<number> {
    const { proposals } = this;
    if (this.repeat.left > 0 && tries === 0) this.repeat.left--;
    else {
      const values = tries < MOST_PROPOSALS.byModel ? proposals.next(spent) : proposals.randomSetting();
      this.repeat = { variant: await this.variantWith(values), left: Math.floor(this.done / TASKS_PER_REPEAT) };
    }
    return this.repeat.variant;
  }

  private async variantWith(values: Value[]): Promise<number> {
    const { run, proposals } = this;
    const known = proposals.variantWith(values);
    if (known !== undefined) return known;
    await run.addVariant(
      baseSolverLabel(run.record.variants[START_VARIANT]),
      valuesToSetting(tuningSpec(run.record).space, values),
    );
    return proposals.add(values);
  }

  /** Finds a round for the variant. Returns undefined if the variant is wrong, or has had every round. */
  private assignRound(variant: number): Item | undefined {
    const { rounds, proposals, optimizesSpeed } = this;
    if (this.wrong.has(variant)) return undefined;
    // A setting that is proposed again may win in the end, so it must pass the traps.
    const trap = proposals.model?.tasks[variant] && this.trapItem(variant);
    if (trap) return trap;
    const round = (rounds.wantsNewRound && rounds.nextNewRound()) || rounds.emptiestFor(variant, optimizesSpeed);
    if (round) return this.itemFor(variant, round, optimizesSpeed && variant !== proposals.leader);
    const opening = this.openRoundWithLeader();
    if (opening) return opening;
    const anyRound = rounds.emptiestFor(variant) ?? rounds.nextNewRound();
    return anyRound && this.itemFor(variant, anyRound);
  }

  private itemFor(variant: number, round: Round, mayCap = false): Item {
    const { workload, record } = this.run;
    const spec = record.variants[variant];
    // With --grace, reaching a limit asks the program for its answer, so a cap would change that answer.
    const capMs = mayCap && !(spec.kind === "program" && spec.settings?.graceMs) ? this.rounds.capMs(round) : undefined;
    this.rounds.enter(round, variant);
    const item = { ...workload.itemFor(round.instance), variants: [variant], seed: round.seed };
    return capMs !== undefined && capMs < record.plan.limits.timeoutMs ? { ...item, capMs } : item;
  }
}
