// Sorts the results of earlier invocations: still true, to be judged again from what was stored, or to be run again.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { sum } from "../../core/lists.ts";
import { NO_VARIANT, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { isSuccess, SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, said, someOf } from "../../core/words.ts";
import type { Item } from "../../engine/items.ts";
import { patternsFor, takesProblem } from "../../engine/protocol.ts";
import { beforeOptimum } from "../../engine/verdict-rules.ts";
import { findProgram } from "../../plan/programs.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Course, Reuse } from "../../record/entries.ts";
import { KnownValues } from "../../record/known-values.ts";
import type { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";
import { courseKept } from "./course.ts";
import { History } from "./history.ts";
import { ReadReview } from "./reads.ts";
import { Review } from "./review.ts";

interface Resumption {
  reusable: ResultTable;
  /** The other results, which a later command may want. */
  carried: RunRecord[];
  toJudge: Item[];
  /** The instances whose answer by the oracle still holds, each with what the oracle read for it. */
  oracleKept: Map<number, string | undefined>;
  assumedSame: string[] | undefined;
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

const MOST_REASONS = 8;

/** Each task may have a file of its own, and then only the first few are named. */
function count(reasons: Record<string, number>, reason: string): void {
  const isTooMany = !(reason in reasons) && Object.keys(reasons).length >= MOST_REASONS;
  const key = isTooMany ? reason.replace(/: .*/s, ": other files") : reason;
  reasons[key] = (reasons[key] ?? 0) + 1;
}

/** A misspelt name would cost the results that it was to save. */
function requireKnownNames({ assumptions }: Workload, records: RunRecord[]): void {
  const isKnown = (name: string): boolean =>
    existsSync(name) ||
    name in process.env ||
    findProgram(name, ".") !== undefined ||
    records.some(
      ({ start, files }) =>
        name in (start.environment?.digests ?? {}) ||
        files.files.some((file) => file && isWithin(resolve(name), file[0])),
    );
  const unknown = assumptions.names.find((name) => !isKnown(name));
  if (unknown !== undefined)
    throw new SolvepoolError(`--assume-same ${unknown} names no file, program or variable, here or in the run`);
}

export function planResumption(
  folder: string,
  workload: Workload,
  keepsAnswers: boolean,
  isAskedHere: boolean,
): Resumption | undefined {
  const { plan, variants, instances, itemFor } = workload;
  const history = new History(folder, workload, isAskedHere);
  const { latest } = history;
  if (history.records.length === 0 && !history.damage) return undefined;
  const answersRoot = history.records.at(0)?.start.answersRoot ?? workload.root;
  requireKnownNames(workload, history.records);
  const reads = new ReadReview(workload, folder);
  const assumed = new Set([...(history.records.at(-1)?.start.assumedSame ?? []), ...workload.assumptions.names]);
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length);
  const known = workload.best && plan.objective && new KnownValues(workload.best, plan.objective);
  const toJudge: Item[] = [];
  const [redone, judgedAgain]: Record<string, number>[] = [{}, {}];
  const [oracleKept, failed] = [new Map<number, string | undefined>(), new Set<number>()];
  for (const row of latest.order) {
    const result = beforeOptimum(latest.read(row));
    const { instance, variant, seed, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !variants.some((spec) => takesProblem(spec, problem))) continue;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (variant !== NO_VARIANT && reusable.has({ instance, variant: NO_VARIANT })) continue;
    if (!isSuccess(result.verdict)) failed.add(instance);
    const origin = history.originOf(row);
    const { changes, read } = reads.of(result, origin);
    if (read || result.notes?.read) result.notes = { ...result.notes, read };
    if (review.hasOracleAnswer(result, origin, changes)) oracleKept.set(instance, read?.oracle);
    // A failure outlives its oracle, and must not vouch for that one's answer under the new plan.
    else if (result.notes?.oracleKept) result.notes = { ...result.notes, oracleKept: undefined };
    const { reason, earlier } = review.of(result, origin, changes) ?? {};
    if (!origin.isLast && origin.variant && (earlier || reason === undefined)) review.stored.removeStrays(result);
    if (earlier && reason) {
      toJudge.push({ ...itemFor(instance), variants: [variant], seed, earlier });
      count(judgedAgain, reason);
    } else if (reason === undefined) {
      const reused = withMetricsOf(workload, review.inputs.restamped(result));
      reusable.put(known?.judged(reused) ?? reused);
    } else {
      const superseded =
        variant === NO_VARIANT &&
        variants.some((_, other) =>
          latest.has({ instance, variant: other, seed: plan.seeds && (plan.firstSeed ?? 1) }),
        );
      if (!superseded) count(redone, reason);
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
    course: workload.tuning && courseKept(history, workload, reuse, reads),
    assumedSame: assumed.size > 0 ? [...assumed] : undefined,
    commandLines: history.commandLines,
    warnings: said(history.move, ...leftOutWarnings(history.leftOut)),
    answersRoot,
  };
}
