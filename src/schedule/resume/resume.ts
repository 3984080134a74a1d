// Sorts the results of earlier invocations: still true, to be judged again from what was stored, or to be run again.

import { sum } from "../../core/lists.ts";
import { NO_VARIANT, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { isSuccess, SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, said, someOf } from "../../core/words.ts";
import type { Item } from "../../engine/items.ts";
import { patternsFor, takesProblem } from "../../engine/protocol.ts";
import { beforeOptimum } from "../../engine/verdict-rules.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Course, Reuse } from "../../record/entries.ts";
import { KnownValues } from "../../record/known-values.ts";
import type { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";
import { courseKept } from "./course.ts";
import { History } from "./history.ts";
import { markOwnOutputs } from "./own-outputs.ts";
import { Review } from "./review.ts";

interface Resumption {
  reusable: ResultTable;
  /** The other results, which a later command may want. */
  carried: RunRecord[];
  toJudge: Item[];
  /** The instances whose answer by the oracle still holds. */
  oracleKept: Set<number>;
  /** The instances with a failure, whether that still holds or not. */
  failed: Set<number>;
  reuse: Reuse;
  course: Course | undefined;
  commandLines: string[][];
  warnings: string[];
  /** The first invocation's, so that reused and new answers share one tree. */
  answersRoot: string;
}

/** Less the metrics that the run no longer has. */
function withMetricsOf({ plan, variants }: Workload, result: Result): Result {
  const patterns = patternsFor(plan, variants[result.variant]);
  const { metrics, ownScore, values } = result.notes ?? {};
  const isWanted = (name: string): boolean =>
    STANDING_METRICS.includes(name) || (name === SCORE && !ownScore) || Object.hasOwn(patterns?.metrics ?? {}, name);
  if ([...Object.keys(metrics ?? {}), ...Object.keys(values ?? {})].every(isWanted)) return result;
  const wanted = <T>(all: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(all).filter(([name]) => isWanted(name)));
  const notes = {
    ...result.notes,
    metrics: wanted(metrics),
    ownScore: isWanted(SCORE) ? ownScore : undefined,
    values: wanted(values),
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
  const doubts = markOwnOutputs(history, workload);
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length);
  const known = workload.best && plan.objective && new KnownValues(workload.best, plan.objective);
  const toJudge: Item[] = [];
  const [redone, judgedAgain]: Record<string, number>[] = [{}, {}];
  const [oracleKept, failed] = [new Set<number>(), new Set<number>()];
  for (const row of latest.order) {
    const result = beforeOptimum(latest.read(row));
    const { instance, variant, seed, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !variants.some((spec) => takesProblem(spec, problem))) continue;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (variant !== NO_VARIANT && reusable.has({ instance, variant: NO_VARIANT })) continue;
    if (!isSuccess(result.verdict)) failed.add(instance);
    const origin = history.originOf(row);
    if (review.hasOracleAnswer(result, origin)) oracleKept.add(instance);
    // A failure outlives its oracle, and must not vouch for that one's answer under the new plan.
    else if (result.notes?.oracleKept) result.notes = { ...result.notes, oracleKept: undefined };
    const { reason, earlier } = review.of(result, origin) ?? {};
    if (!origin.isLast && origin.variant && (earlier || reason === undefined)) review.stored.removeStrays(result);
    if (earlier && reason) {
      toJudge.push({ ...itemFor(instance), variants: [variant], seed, earlier });
      judgedAgain[reason] = (judgedAgain[reason] ?? 0) + 1;
    } else if (reason === undefined) {
      const reused = withMetricsOf(workload, review.inputs.restamped(result));
      reusable.put(known?.judged(reused) ?? reused);
    } else {
      const superseded =
        variant === NO_VARIANT &&
        variants.some((_, other) =>
          latest.has({ instance, variant: other, seed: plan.seeds && (plan.firstSeed ?? 1) }),
        );
      if (!superseded) redone[reason] = (redone[reason] ?? 0) + 1;
    }
  }
  const reuse = { reused: reusable.size, redone, ...(toJudge.length > 0 && { judgedAgain }) };
  return {
    reusable,
    carried: history.carried(reusable),
    toJudge,
    oracleKept,
    failed,
    reuse,
    course: workload.tuning && courseKept(history, workload, reuse),
    commandLines: history.commandLines,
    warnings: said(history.move, ...doubts, ...leftOutWarnings(history.leftOut)),
    answersRoot,
  };
}
