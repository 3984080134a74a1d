// Turns a result into a `TaskResult`, which has names in place of indexes. The library and results.csv use that form.

import { printedMetric, type Result } from "../core/result.ts";
import { RESOURCE_METRICS, SCORE } from "../core/verdict.ts";
import { scoringProgram } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import type { TaskResult } from "./types.ts";

/** The metrics with extra columns in results.csv: those that the run names, the score, and any that solvers gave. */
export function extraMetricNames({ plan, results, namedMetrics }: RunRecord): string[] {
  const { objective } = plan;
  const checker = scoringProgram(plan);
  const hasScore = checker?.protocol === "score" || (objective?.name === SCORE && (!objective.ifScored || !checker));
  const given = [...results.metricNames].filter((name) => !RESOURCE_METRICS.includes(name)).sort();
  return [...new Set([...namedMetrics, ...(hasScore ? [SCORE] : []), ...given])];
}

/** Returns a function that gives a result's phase in a search, or undefined for a run that is no search. */
export function phaseLookup({ start: { tuning } }: RunRecord): ((result: Result) => "search" | "test") | undefined {
  const test = new Set(tuning?.test);
  return tuning && (({ instance }) => (test.has(instance) ? "test" : "search"));
}

/** Returns the converter. `asPrinted` keeps metrics as printed, for a live run whose units are not settled yet. */
export function taskDescriber(record: RunRecord, asPrinted = false): (result: Result) => TaskResult {
  const files = record.taskFiles("");
  const findPhase = phaseLookup(record);
  const { features } = record.start;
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
    const name = record.taskName(result);
    const params = record.variants[result.variant]?.params;
    const metrics = asPrinted ? Object.entries(notes.metrics ?? {}) : record.reportedMetrics(result);
    const extraMetrics = metrics.filter(([metric]) => !RESOURCE_METRICS.includes(metric));
    return {
      instance: name.instance,
      group: record.instanceGroup(result.instance),
      problem,
      n,
      bytes,
      inBounds,
      solver: name.solver,
      verdict,
      solveMs,
      checkMs,
      cpuMs: printedMetric(result, "cpu_ms"),
      peakKb: printedMetric(result, "peak_kb"),
      host: notes.host ?? "",
      answer: result.answered ? files.answerPath(name) : "",
      reference: notes.reference ?? "",
      detail: notes.detail ?? "",
      ...(params && { params }),
      ...(name.seed !== undefined && { seed: name.seed }),
      ...(notes.result !== undefined && { result: notes.result }),
      ...(findPhase && { phase: findPhase(result) }),
      ...(extraMetrics.length > 0 && { metrics: Object.fromEntries(extraMetrics) }),
      ...(features?.length && {
        features: Object.fromEntries(features.map(({ name, values }) => [name, values[result.instance]])),
      }),
    };
  };
}
