// `--resume` sorts each earlier result: it is still true, it can be judged again from its stored output, or its task
// must run again. history.ts finds the latest results, and review.ts decides about each. The `*-changes.ts` files tell
// review.ts what has changed, and stored-output.ts what the run folder still has.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { relative, resolve } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { isFile } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";
import { isWithin } from "../../core/paths.ts";
import { INSTRUCTIONS, NO_VARIANT, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { isSuccess, RESOURCE_METRICS, SCORE } from "../../core/verdict.ts";
import { compact, counted, listedBriefly } from "../../core/words.ts";
import type { Item } from "../../engine/items.ts";
import { listSeeds, type Plan, patternsFor, takesProblem, type VariantSpec } from "../../engine/protocol.ts";
import { undoOptimum } from "../../engine/verdict-rules.ts";
import { findProgram } from "../../plan/programs.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Entry, Reuse, SearchProgress, Shard } from "../../record/entries.ts";
import { KnownValues } from "../../record/known-values.ts";
import type { RunRecord } from "../../record/record.ts";
import { ResultTable } from "../../record/result-table.ts";
import { History, type RunFolders } from "./history.ts";
import { PartComparison } from "./part-changes.ts";
import { Review } from "./review.ts";

interface Resumption {
  /** The results that are still true, numbered as in the new run. */
  reusable: ResultTable;
  /** Records with the results that are not reused, which a later command may still want. */
  carried: RunRecord[];
  toJudge: Item[];
  /** The instances whose oracle answer is still valid, each with what the oracle read for it. */
  oracleKept: Map<number, string | undefined>;
  assumedSame: string[] | undefined;
  /** The instances that had a failure, whether or not that result is reused. */
  failed: Set<number>;
  reuse: Reuse;
  searchProgress: SearchProgress | undefined;
  /** The timed repeats that still hold. */
  repeats: Entry[];
  commandLines: string[][];
  warnings: string[];
  /** The first invocation's root, so that reused and new answers share one tree. */
  answersRoot: string;
}

/** Drops from a result the metrics that the new run does not have. */
function dropUnusedMetrics({ plan, variants, tuning }: Workload, result: Result, before: Plan): Result {
  // A benchmark counts again, as it times again. A search keeps the counts that this processor gave.
  const keepsCount = tuning && plan.counter && plan.counter.processor === before.counter?.processor;
  const patterns = patternsFor(plan, variants[result.variant]);
  const { metrics, ownScore, values } = result.notes ?? {};
  const isWanted = (name: string): boolean =>
    RESOURCE_METRICS.includes(name) ||
    (name === INSTRUCTIONS && keepsCount) ||
    (name === SCORE && !ownScore) ||
    Object.hasOwn(patterns?.metrics ?? {}, name);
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
    `this command leaves out ${counted(sum(leftOut.values()), "earlier result")} of ${listedBriefly([...leftOut.keys()])}; to keep them in the reports, ` +
      "--resume with the earlier solvers, values and seeds beside the new ones, which does not run them again",
  ];
}

const MOST_REASONS = 8;

/** Counts a reason. Every task may name a different file, so after the first few the files are lumped together. */
function countReason(reasons: Record<string, number>, reason: string): void {
  const isTooMany = !(reason in reasons) && Object.keys(reasons).length >= MOST_REASONS;
  const key = isTooMany ? reason.replace(/: .*/s, ": other files") : reason;
  reasons[key] = (reasons[key] ?? 0) + 1;
}

/** Throws if `--assume-same` names something unknown, since a typo would lose the results that it was to save. */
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

/** Returns undefined if the folder has no earlier invocation. */
export function planResumption(
  folders: RunFolders,
  workload: Workload,
  keepsAnswers: boolean,
  namesInstances: boolean,
): Resumption | undefined {
  const { folder } = folders;
  const { plan, variants, instances, itemFor } = workload;
  const history = new History(folders, workload, namesInstances);
  const { latest } = history;
  if (history.records.length === 0 && !history.lacksLastStart) return undefined;
  const answersRoot = history.records.at(0)?.start.answersRoot ?? workload.root;
  requireKnownNames(workload, history.records);
  const parts = new PartComparison(workload, folder);
  const assumed = new Set([...(history.last?.start.assumedSame ?? []), ...workload.assumptions.names]);
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length);
  const known = workload.best && plan.objective && new KnownValues(workload.best, plan.objective);
  const toJudge: Item[] = [];
  const redone: Record<string, number> = {};
  const judgedAgain: Record<string, number> = {};
  const oracleKept = new Map<number, string | undefined>();
  const failed = new Set<number>();
  for (const row of latest.sortedRows) {
    const result = undoOptimum(latest.read(row));
    const { instance, variant, seed, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !variants.some((spec) => takesProblem(spec, problem))) continue;
    // An invalid instance has no tasks, whatever results it had before.
    if (variant !== NO_VARIANT && reusable.has({ instance, variant: NO_VARIANT })) continue;
    if (!isSuccess(result.verdict)) failed.add(instance);
    const origin = history.origin(row);
    const { changes, read } = parts.compare(result, origin);
    if (read || result.notes?.read) result.notes = { ...result.notes, read };
    if (review.hasOracleAnswer(result, origin, changes)) oracleKept.set(instance, read?.oracle);
    // A failure can be reused after the oracle has changed, and must not then vouch for the old oracle's answer.
    else if (result.notes?.oracleKept) result.notes = { ...result.notes, oracleKept: undefined };
    const { reason, earlier } = review.findStaleness(result, origin, changes) ?? {};
    if (!origin.isLast && origin.variant && (earlier || reason === undefined)) review.stored.removeStrays(result);
    if (earlier && reason) {
      toJudge.push({ ...itemFor(instance), variants: [variant], seed, earlier });
      countReason(judgedAgain, reason);
    } else if (reason === undefined) {
      const reused = dropUnusedMetrics(workload, review.inputs.restamped(result), origin.record.plan);
      // A shard may go on on another machine.
      if (origin.start.shard && origin.start.machine.host !== hostname())
        reused.notes = { host: origin.start.machine.host, ...reused.notes };
      reusable.put(known?.checkAgainstOptimum(reused) ?? reused);
    } else {
      // An old INVALID result is not counted as redone if the instance has had tasks since.
      const superseded =
        variant === NO_VARIANT &&
        variants.some((_, index) =>
          latest.has({ instance, variant: index, seed: plan.seeds && (plan.firstSeed ?? 1) }),
        );
      if (!superseded) countReason(redone, reason);
    }
  }
  const reuse = { reused: reusable.size, redone, ...(toJudge.length > 0 && { judgedAgain }) };
  return {
    reusable,
    carried: history.buildCarriedRecords(reusable),
    toJudge,
    oracleKept,
    failed,
    reuse,
    searchProgress: workload.tuning && keepSearchProgress(history, workload, reuse, parts),
    repeats: keepRepeats(history, workload, reuse),
    assumedSame: assumed.size > 0 ? [...assumed] : undefined,
    commandLines: history.commandLines,
    warnings: compact(history.moveNotice, ...leftOutWarnings(history.leftOut)),
    answersRoot,
  };
}

/** A benchmark times again, but a shard that was only cut short goes on, since its job may never have time for all. */
function keepRepeats({ last }: History, { shard, variants, plan }: Workload, reuse: Reuse): Entry[] {
  const describe = (...facts: [Shard | undefined, VariantSpec[], Plan]): string =>
    JSON.stringify([facts[0], facts[1].map(({ key }) => key), listSeeds(facts[2])]);
  if (!shard || !last || last.finished || last.damage || reuse.reused !== last.results.size) return [];
  if (describe(shard, variants, plan) !== describe(last.start.shard, last.variants, last.plan)) return [];
  const { rows, probeMs } = last.samples;
  return [
    ...rows.map((samples, epoch): Entry => ({ type: "epoch", samples, probeMs: probeMs[epoch] })),
    ...[...last.memoizingVariants].map((variant): Entry => ({ type: "remembers", variant })),
  ];
}

/** What a resumed search keeps: its leads that still hold, and wrong answers on instances that have left the run. */
function keepSearchProgress(
  history: History,
  { plan, variants }: Workload,
  reuse: Reuse,
  parts: PartComparison,
): SearchProgress {
  const { last } = history;
  const indexOfKey = new Map(variants.map(({ key }, index) => [key, index]));
  const judgedAgain = sum(Object.values(reuse.judgedAgain ?? {}));
  const isSameObjective = JSON.stringify(last?.plan.objective) === JSON.stringify(plan.objective);
  const isChanged = judgedAgain > 0 || Object.keys(reuse.redone).length > 0 || !isSameObjective;
  // A lead from after more tasks than are kept is dropped, which gives its time back to the budget.
  const leads = (last?.leads ?? []).flatMap(({ variant: earlier, tasks, ms, isFinal }) => {
    const variant = last && indexOfKey.get(last.variants[earlier]?.key);
    if (variant === undefined || tasks > reuse.reused + judgedAgain) return [];
    return { variant, tasks, ms, isFinal: isChanged ? undefined : isFinal };
  });
  const wrongElsewhere = history.resultsOutsideRun().flatMap(([record, result]) => {
    const { instance, variant: earlier, seed, verdict, notes } = result;
    const spec = record.variants[earlier];
    const path = resolve(record.plan.cwd, record.instances[instance]);
    const variant = verdict === "WA" ? indexOfKey.get(spec.key) : undefined;
    if (
      variant === undefined ||
      parts.compare({ ...result, variant }, { record, variant: spec }).changes.solver ||
      !isFile(path)
    )
      return [];
    return { variant, path: relative(plan.cwd, path), seed, detail: notes?.detail };
  });
  return { leads, wrongElsewhere };
}
