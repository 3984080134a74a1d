// Sorts the results of earlier invocations: still true, to be judged again from what was stored, or to be run again.
import { getOrAdd, sum } from "../../core/lists.ts";
import { NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../../core/result.ts";
import { SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, someOf } from "../../core/words.ts";
import { type Item, type Plan, takesProblem } from "../../engine/protocol.ts";
import type { Reuse } from "../../journal/format.ts";
import { ResultTable } from "../../journal/result-table.ts";
import type { Beginning } from "../../journal/write.ts";
import type { Workload } from "../prepare.ts";
import { History } from "./history.ts";
import { Review } from "./review.ts";

export interface Resumption {
  reusable: ResultTable;
  /** The other results, which a later command may want. */
  carried: Beginning[];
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
  const { metrics, ownScore, unreadMetrics } = result.extras ?? {};
  const isWanted = (name: string): boolean =>
    STANDING_METRICS.includes(name) || (name === SCORE && !ownScore) || Object.hasOwn(patterns?.metrics ?? {}, name);
  if ([...Object.keys(metrics ?? {}), ...(unreadMetrics ?? [])].every(isWanted)) return result;
  const extras = {
    ...result.extras,
    metrics: Object.fromEntries(Object.entries(metrics ?? {}).filter(([name]) => isWanted(name))),
    ownScore: isWanted(SCORE) ? ownScore : undefined,
    unreadMetrics: unreadMetrics?.filter(isWanted),
  };
  return { ...result, extras };
}

function leftOutWarnings(leftOut: Map<string, number>): string[] {
  if (leftOut.size === 0) return [];
  return [
    `this command leaves out ${counted(sum(leftOut.values()), "earlier result")} of ${someOf([...leftOut.keys()])}; to keep them in the reports, ` +
      "--resume with the earlier solvers, values and seeds beside the new ones, which does not run them again",
  ];
}

export function planResumption(folder: string, workload: Workload, keepsAnswers: boolean): Resumption | undefined {
  const { plan, instances, itemFor } = workload;
  const history = new History(folder, workload);
  const { latest } = history;
  if (history.invocations.length === 0 && !history.damage) return undefined;
  const answersRoot = history.invocations.at(0)?.answersRoot ?? workload.root;
  const review = new Review(folder, workload, keepsAnswers, answersRoot);
  const reusable = new ResultTable(instances.length, plan.solvers.length);
  const toJudge = new Map<number, Item & Required<Pick<Item, "solvers" | "earlier">>>();
  const [redone, judgedAgain]: Record<string, number>[] = [{}, {}];
  const oracleKept = new Set<number>();
  latest.forEach((result) => {
    const { instance, solver, problem } = result;
    if (problem !== UNKNOWN_PROBLEM && !plan.solvers.some((spec) => takesProblem(spec, problem))) return;
    // An instance that is invalid now has no tasks, whatever it had before.
    if (solver !== NO_SOLVER && reusable.get(instance, NO_SOLVER)) return;
    const origin = history.originOf(result);
    if (review.hasOracleAnswer(result, origin)) oracleKept.add(instance);
    const { reason, earlier } = review.of(result, origin) ?? {};
    if (reason === undefined) reusable.put(withMetricsOf(plan, result));
    else if (earlier) {
      const item = getOrAdd(toJudge, instance, () => ({ ...itemFor(instance), solvers: [], earlier: {} }));
      item.solvers.push(solver);
      item.earlier[solver] = earlier;
      judgedAgain[reason] = (judgedAgain[reason] ?? 0) + 1;
    } else {
      review.removeLogs(result);
      const superseded = solver === NO_SOLVER && plan.solvers.some((_, other) => latest.get(instance, other));
      if (!superseded) redone[reason] = (redone[reason] ?? 0) + 1;
    }
  });
  const reuse = { reused: reusable.size, redone, ...(toJudge.size > 0 && { judgedAgain }) };
  return {
    reusable,
    carried: history.carried(reusable),
    toJudge: [...toJudge.values()],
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
