// Sorts the results of earlier invocations: still true, to be judged again from what was stored, or to be run again.

import { sum } from "../../core/lists.ts";
import { NO_VARIANT, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, someOf } from "../../core/words.ts";
import { type Item, type Plan, takesProblem } from "../../engine/protocol.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Reuse } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";
import { History } from "./history.ts";
import { Review } from "./review.ts";

export interface Resumption {
  reusable: ResultTable;
  /** The other results, which a later command may want. */
  carried: RunRecord[];
  toJudge: Item[];
  /** The instances whose answer by the oracle still holds. */
  oracleKept: Set<number>;
  reuse: Reuse;
  warnings: string[];
  /** The first invocation's, so that reused and new answers share one tree. */
  answersRoot: string;
}

/** Less the metrics that the run no longer has. */
function withMetricsOf({ patterns }: Plan, result: Result): Result {
  const { metrics, ownScore, unreadMetrics } = result.notes ?? {};
  const isWanted = (name: string): boolean =>
    STANDING_METRICS.includes(name) || (name === SCORE && !ownScore) || Object.hasOwn(patterns?.metrics ?? {}, name);
  if ([...Object.keys(metrics ?? {}), ...(unreadMetrics ?? [])].every(isWanted)) return result;
  const notes = {
    ...result.notes,
    metrics: Object.fromEntries(Object.entries(metrics ?? {}).filter(([name]) => isWanted(name))),
    ownScore: isWanted(SCORE) ? ownScore : undefined,
    unreadMetrics: unreadMetrics?.filter(isWanted),
  };
  return { ...result, notes };
}

function leftOutWarnings(leftOut: Map<string, number>): string[] {
  if (leftOut.size === 0) return [];
  return [
    `this command leaves out ${counted(sum(leftOut.values()), "earlier result")} of ${someOf([...leftOut.keys()])}; to keep them in the reports, ` +
      "--resume with the earlier solvers, values and seeds beside the new ones, which does not run them again",
  ];
}

export function planResumption(folder: string, workload: Workload, keepsAnswers: boolean): Resumption | undefined {
  const { plan, variants, instances, itemFor } = workload;
  const history = new History(folder, workload);
  const { latest } = history;
  if (history.records.length === 0 && !history.damage) return undefined;
  const answersRoot = history.records.at(0)?.start.answersRoot ?? workload.root;
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length);
  const toJudge: Item[] = [];
  const [redone, judgedAgain]: Record<string, number>[] = [{}, {}];
  const oracleKept = new Set<number>();
  for (const row of latest.order) {
    const result = latest.read(row);
    const { instance, variant, seed, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !variants.some((spec) => takesProblem(spec, problem))) continue;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (variant !== NO_VARIANT && reusable.has({ instance, variant: NO_VARIANT })) continue;
    const origin = history.originOf(row);
    if (review.hasOracleAnswer(result, origin)) oracleKept.add(instance);
    // A failure outlives its oracle, and must not vouch for that one's answer under the new plan.
    else if (result.notes?.oracleKept) result.notes = { ...result.notes, oracleKept: undefined };
    const { reason, earlier } = review.of(result, origin) ?? {};
    if (reason === undefined) reusable.put(withMetricsOf(plan, result));
    else if (earlier) {
      toJudge.push({ ...itemFor(instance), variants: [variant], seed, earlier });
      judgedAgain[reason] = (judgedAgain[reason] ?? 0) + 1;
    } else {
      review.removeLogs(result);
      const superseded =
        variant === NO_VARIANT &&
        variants.some((_, other) => latest.has({ instance, variant: other, seed: plan.seeds && 1 }));
      if (!superseded) redone[reason] = (redone[reason] ?? 0) + 1;
    }
  }
  const reuse = { reused: reusable.size, redone, ...(toJudge.length > 0 && { judgedAgain }) };
  return {
    reusable,
    carried: history.carried(reusable),
    toJudge,
    oracleKept,
    reuse,
    warnings: [
      ...(history.damage
        ? [`the journal was damaged: ${history.damage}; tasks whose results were lost ran again`]
        : []),
      ...(history.move ? [history.move] : []),
      ...leftOutWarnings(history.leftOut),
    ],
    answersRoot,
  };
}
