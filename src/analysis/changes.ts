// Compares a new side with an old one, task by task: the verdicts that changed, and a contrast in each measure.

import { groupBy } from "../core/lists.ts";
import { printedMetric, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { mean } from "../stats/describe.ts";
import { RISK } from "../stats/intervals.ts";
import { addReading, type Contrast, computeContrast, type Readings } from "./contrast.ts";
import { findCountFlaw, withClock } from "./counts.ts";
import { differentAnswersPredicate } from "./disagreements.ts";
import { haveSameJudge } from "./judges.ts";
import { COUNTED, objectiveMeasure, REPEATED_TIME, type ReadableMeasure, SINGLE_TIME, SOLVED } from "./measures.ts";
import { isStarved } from "./starvation.ts";
import type { Flaw } from "./types.ts";

export type Pair = [old: Result, current: Result];

/** A solver with what it is set against: the run and the label of the old side, and the tasks that both have. */
export interface Matchup extends Pick<Change, "solver" | "baseline"> {
  old: RunRecord;
  pairs: Pair[];
}

export interface Change {
  /** The labels of the new side and of the old. */
  solver: string;
  baseline: string;
  /** How many tasks both sides ran. */
  tasks: number;
  changedVerdicts: Pair[];
  /** How many tasks both sides solved with different answers, where no reference answer confirms the new one. */
  differentAnswers: number;
  /** How many tasks both sides solved, with a value of the objective on the old side only. */
  lostValues: number;
  solved: Contrast;
  /**
   * The contrast in speed: in time, or in instructions where both sides are from benchmarks that counted. It and the
   * following ones cover only the tasks that both sides solved.
   */
  time: Contrast;
  timeByGroup: Map<string, Contrast>;
  objective?: Contrast;
}

/** Whether the sides' answers differ, with no objective to say which is better. */
export const hasDifferentAnswers = ({ time }: Change): boolean => time.flaw === "answers differ";

/** The risk that each kind of interval misses the truth. Under a gate, many intervals share the usual risk. */
export type Risks = Record<"time" | "group" | "others", number>;

/** The risks for one of several tests that share the usual risk. */
export const risksAmong = (tests: number): Risks => ({ time: RISK / tests, group: RISK / tests, others: RISK / tests });

const USUAL_RISKS = risksAmong(1);

/** The log ratio of the times that two benchmarks took for the same fixed workload. It is NaN if either has none. */
const machineDrift = (old: RunRecord, current: RunRecord): number =>
  mean(current.samples.probeMs.map(Math.log)) - mean(old.samples.probeMs.map(Math.log));

/** `records` has the run of each side, which may be the same run twice. `time` replaces the usual measure of time. */
export function computeChange(
  records: RunRecord[],
  names: Pick<Change, "solver" | "baseline">,
  pairs: Pair[],
  {
    risks = USUAL_RISKS,
    time = records.every(({ samples }) => samples.epochs > 0) ? REPEATED_TIME : SINGLE_TIME,
    mayRemember = false,
  } = {},
): Change {
  const [oldRun, run] = records;
  const objective = objectiveMeasure(records);
  const solved = pairs.filter((pair) => pair.every(({ verdict }) => isSuccess(verdict)));
  const sides = (tasks: Pair[]): Result[][] => [0, 1].map((side) => tasks.map((pair) => pair[side]));
  const differentAnswers = solved.filter(differentAnswersPredicate(run)).length;
  const disputed = differentAnswers > 0 && !objective?.judgesAnswers ? "answers differ" : undefined;
  const flaw: Flaw | undefined = disputed ?? (sides(solved).some(isStarved) ? "starved" : undefined);
  const host = ({ notes }: Result): string | undefined => notes?.host ?? run.start.machine.host;
  // Solvers that `merge` has joined may never have met on one machine. Their times are then those of separate runs.
  const haveMet = run.start.command !== "run" || pairs.some(([old, current]) => host(old) === host(current));
  const isSeparate = oldRun !== run || !haveMet;

  const contrast = (measure: ReadableMeasure, tasks: Pair[], risk: number, more?: Partial<Readings>): Contrast => {
    const readings: Readings = { instances: [], values: [[], []], isSeparate, mayRemember, flaw, ...more };
    for (const [before, after] of tasks) {
      const [old, current] = [measure.read(oldRun, before), measure.read(run, after)];
      if (old !== null && current !== null) addReading(readings, after.instance, old, current);
    }
    return computeContrast(measure, readings, risk);
  };
  const timeContrast = (tasks: Pair[], risk: number): Contrast => {
    if (time !== REPEATED_TIME || tasks.length === 0) return contrast(time, tasks, risk);
    const [[old, current], onClock] = [false, true].map((withWaits) =>
      sides(tasks).map((results, side) => records[side].samples.logTimes(results, withWaits)),
    );
    // A conclusion must hold with the waits for a core and without them, so none rests on starved repeats.
    const waits = mean(current) - mean(old) - mean(onClock[1]) + mean(onClock[0]);
    const remembers = tasks[0].map(({ variant }, side) => records[side].memoizingVariants.has(variant));
    return contrast(time, tasks, risk, {
      epochs: [old, current],
      biases: [waits, machineDrift(oldRun, run) || 0],
      flaw: disputed ?? (remembers.includes(true) ? "remembers" : undefined),
    });
  };
  const countContrast = (all: Pair[], risk: number, clock: Contrast): Contrast => {
    // A search has no epochs, so its instances are the trials.
    const hasEpochs = time === REPEATED_TIME;
    const tasks = all.filter((pair) => !hasEpochs || pair.every((task, side) => records[side].counts.isComplete(task)));
    const [old, current] = sides(tasks).map((results, side) => records[side].counts.logTimes(results));
    const flaws = sides(tasks).map((results, side) => findCountFlaw(records[side], results));
    const counts = contrast(COUNTED, tasks, risk, {
      epochs: hasEpochs && tasks.length > 0 ? [old, current] : undefined,
      // Starvation does not change a count.
      flaw: (clock.flaw === "starved" ? undefined : clock.flaw) ?? flaws.find(Boolean),
    });
    return withClock(counts, clock);
  };
  const isCounted = time === REPEATED_TIME && records.every(({ plan }) => plan.counter);
  const speedContrast = (tasks: Pair[], risk: number): Contrast =>
    isCounted ? countContrast(tasks, risk, timeContrast(tasks, risk)) : timeContrast(tasks, risk);
  const isTimed = (pair: Pair): boolean => pair.every((task, side) => records[side].samples.isComplete(task));
  const timed = time === REPEATED_TIME ? solved.filter(isTimed) : solved;
  const groups = groupBy(time === REPEATED_TIME || oldRun !== run ? timed : [], ([, { instance }]) =>
    run.instanceGroup(instance),
  );
  const isOtherJudge = !haveSameJudge(oldRun, run);
  const hasValue = (result: Result): boolean => printedMetric(result, objective?.name ?? "") !== null;
  const speed = speedContrast(timed, risks.time);
  const objectiveContrast = (measure: ReadableMeasure): Contrast =>
    measure === COUNTED
      ? countContrast(solved, risks.others, speed)
      : contrast(measure, solved, risks.others, isOtherJudge ? { flaw: "checkers differ" } : {});
  return {
    ...names,
    tasks: pairs.length,
    differentAnswers,
    changedVerdicts: pairs.filter(([old, current]) => old.verdict !== current.verdict),
    lostValues: solved.filter(([old, current]) => hasValue(old) && !hasValue(current)).length,
    solved: contrast(SOLVED, pairs, risks.others, { flaw: undefined }),
    time: speed,
    timeByGroup: new Map(
      [...groups].map(([group, tasks]) => [group, speedContrast(tasks, groups.size > 1 ? risks.group : risks.time)]),
    ),
    objective: objective && objectiveContrast(objective),
  };
}

/** Compares the variants of one run. */
export class VariantComparer {
  constructor(
    readonly record: RunRecord,
    private readonly risks = USUAL_RISKS,
  ) {}

  /** The tasks that both variants have run, and that `includes` accepts. */
  pairs(old: number, current: number, includes: (task: Result) => boolean = () => true): Pair[] {
    const { record } = this;
    const pairs: Pair[] = [];
    for (let instance = 0; instance < record.instances.length; instance++) {
      for (const seed of record.seeds) {
        const after = record.results.get({ instance, variant: current, seed });
        const before = after && includes(after) && record.results.get({ instance, variant: old, seed });
        if (before) pairs.push([before, after]);
      }
    }
    return pairs;
  }

  between(old: number, current: number, includes?: (task: Result) => boolean, time?: ReadableMeasure): Change {
    const { record, risks } = this;
    const names = { solver: record.variantLabel(current), baseline: record.variantLabel(old) };
    return computeChange([record, record], names, this.pairs(old, current, includes), { risks, time });
  }
}
