// A result with its names, as the library gives it and results.csv holds it.

import { metricOf, type Result } from "../core/result.ts";
import { SCORE, STANDING_METRICS } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { TaskResult } from "./types.ts";

/** The metrics that have a column after the last: the run's own, and a score that a checker gives. */
export function metricsOf({ plan, results, namedMetrics }: RunRecord): string[] {
  const { objective, checker } = plan;
  const scores = checker?.protocol === "score" || (objective?.name === SCORE && (!objective.ifScored || !checker));
  const given = [...results.metricNames].filter((name) => !STANDING_METRICS.includes(name)).sort();
  return [...new Set([...namedMetrics, ...(scores ? [SCORE] : []), ...given])];
}

/** Undefined for a run that is no search. */
export function phasesOf({ start: { tuning } }: RunRecord): ((result: Result) => "search" | "test") | undefined {
  const test = new Set(tuning?.test);
  return tuning && (({ instance }) => (test.has(instance) ? "test" : "search"));
}

/** While a run goes on, its units are not settled, and values are `asPrinted`. */
export function taskDescriber(record: RunRecord, asPrinted = false): (result: Result) => TaskResult {
  const [files, phaseOf] = [record.filesIn(""), phasesOf(record)];
  return (result) => {
    const {
      problem,
      n = null,
      bytes = null,
      inBounds = null,
      verdict,
      solveMs = null,
      checkMs = null,
      notes = {},
    } = result;
    const [name, params] = [record.nameOf(result), record.variants[result.variant]?.params];
    const metrics = asPrinted ? Object.entries(notes.metrics ?? {}) : record.metricsOf(result);
    const others = metrics.filter(([metric]) => !STANDING_METRICS.includes(metric));
    return {
      instance: name.instance,
      group: record.groupOf(result.instance),
      ...{ problem, n, bytes, inBounds, solver: name.solver, verdict, solveMs, checkMs },
      cpuMs: metricOf(result, "cpu_ms"),
      peakKb: metricOf(result, "peak_kb"),
      host: notes.host ?? "",
      answer: result.answered ? files.answerPath(name) : "",
      reference: notes.reference ?? "",
      detail: notes.detail ?? "",
      ...(params && { params }),
      ...(name.seed !== undefined && { seed: name.seed }),
      ...(notes.result !== undefined && { result: notes.result }),
      ...(phaseOf && { phase: phaseOf(result) }),
      ...(others.length > 0 && { metrics: Object.fromEntries(others) }),
    };
  };
}
