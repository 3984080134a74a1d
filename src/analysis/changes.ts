// One variant against another of the same run, task by task: what a change to the code has done.
import { groupBy } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { solverOf, type VariantSpec } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { conclude, logSpeedup } from "../stats/speedup.ts";
import { changedVerdictsIn, otherResultsIn, type VerdictChange } from "./compare.ts";
import { compareObjectives, type ObjectiveChange } from "./compare-objective.ts";
import type { TimeChange } from "./compare-times.ts";
import { countInstances, ratioOf, withGroups } from "./comparisons.ts";
import { bothSolved, type NamedResult, type Pair } from "./pairing.ts";

export interface Change {
  /** Indexes of variants. */
  old: number;
  current: number;
  /** The tasks that both ran, and those of them that both solved. */
  pairs: Pair[];
  solved: Pair[];
  changedVerdicts: VerdictChange[];
  /** Over all groups, and then in each of several. Empty unless both were timed on some task. */
  times: TimeChange[];
  objective?: ObjectiveChange;
  /** How many tasks have another result or answer, where nothing has checked it. */
  uncheckedChanges: number;
}

/** With an objective, answers are meant to differ. */
export const hasOtherAnswers = ({ objective, uncheckedChanges }: Change): boolean => !objective && uncheckedChanges > 0;

/** Compares any two variants of a record. */
export class Changes {
  private readonly results: Map<number, NamedResult[]>;

  constructor(private readonly record: RunRecord) {
    const named = record.results.all().map((result) => ({ ...record.nameOf(result), result }));
    this.results = groupBy(named, ({ result }) => result.variant);
  }

  resultsOf(variant: number): Result[] {
    return this.results.get(variant)?.map(({ result }) => result) ?? [];
  }

  between(old: number, current: number): Change {
    const { record, results } = this;
    const keyOf = ({ result }: NamedResult): string => `${result.instance} ${result.seed}`;
    const before = new Map(results.get(old)?.map((task) => [keyOf(task), task]));
    const pairs = (results.get(current) ?? []).flatMap((task): Pair[] => {
      const other = before.get(keyOf(task));
      return other ? [[{ ...other, solver: task.solver }, task]] : [];
    });
    const solved = pairs.filter(bothSolved);
    const objective = compareObjectives(record, record, pairs);
    const otherAnswers =
      objective || record.readsResults
        ? otherResultsIn(record, pairs)
        : solved.filter(([a, b]) => a.result.notes?.answerDigest !== b.result.notes?.answerDigest);
    return {
      ...{ old, current, pairs, solved, objective },
      changedVerdicts: changedVerdictsIn(pairs),
      times: this.timesOf(solved),
      uncheckedChanges: otherAnswers.filter(([, { result }]) => result.verdict === "UNCHECKED").length,
    };
  }

  private timesOf(solved: Pair[]): TimeChange[] {
    const { record } = this;
    const timed = timedPairs(record, solved);
    if (timed.length === 0) return [];
    const parts = withGroups(timed, ([{ result }]) => record.groupOf(result.instance));
    return parts.slice(0, parts.length > 2 ? undefined : 1).map(([group, own]) => {
      const [old, current] = [0, 1].map((side) => own.map((pair) => pair[side].result));
      const estimate = logSpeedup(record.samples.logTimes(old), record.samples.logTimes(current));
      const [baseline, solver] = [old, current].map(([{ variant }]) => record.labelOf(variant));
      const names = { problem: current[0].problem, group, solver, baseline, instances: countInstances(current) };
      return {
        row: { ...names, ...ratioOf(estimate), conclusion: conclude(estimate) },
        // The two took turns, so no drift lies between them.
        drifting: { estimate, atLeast: estimate.interval?.[0] ?? Number.NEGATIVE_INFINITY, ifAllDrift: estimate.value },
      };
    });
  }
}

export const timedPairs = ({ samples }: RunRecord, solved: Pair[]): Pair[] =>
  solved.filter((pair) => pair.every(({ result }) => samples.isComplete(result)));

/** For each solver that has revisions, and each setting of its parameters: those variants, and last the working tree's. */
export function linesOfRevisions({ variants }: RunRecord): number[][] {
  const keyOf = (spec: VariantSpec): string => JSON.stringify([spec.revision?.solver ?? solverOf(spec), spec.params]);
  const lines = groupBy(variants.keys(), (variant) => keyOf(variants[variant]));
  return [...lines.values()].filter(([first]) => variants[first].revision);
}
