// With `--result`: where nothing else can say who is right, solvers check each other.
import { isSuccess } from "../core/verdict.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Disagreement } from "./types.ts";

const EXAMPLES = 10;

interface Disagreements {
  examples: Disagreement[];
  byProblem: Map<string, number>;
  /** How many instances have results of several solvers. */
  compared: number;
}

export function findDisagreements(record: RunRecord): Disagreements {
  const compared = new Set<number>();
  const examples: Disagreement[] = [];
  const byProblem = new Map<string, number>();
  let current = { instance: -1, first: -1, seen: new Set<string>(), results: [] as Disagreement["results"] };
  if (record.plan.patterns?.result === undefined) return { examples, byProblem, compared: 0 };
  record.results.forEachAnnotated(({ instance, solver, problem, verdict, extras = {} }) => {
    // A scorer never sees the reference answer.
    const isConfirmed =
      verdict === "AC" && extras.referenceStamp !== undefined && record.plan.checker?.protocol !== "score";
    if (!isSuccess(verdict) || extras.result === undefined || isConfirmed) return;
    if (instance !== current.instance) current = { instance, first: solver, seen: new Set(), results: [] };
    if (record.variantOf(solver) !== record.variantOf(current.first)) compared.add(instance);
    const result = extras.result.replace(/\s+/g, " ");
    if (current.seen.has(result)) return;
    const { label, seed } = record.plan.solvers[solver];
    current.seen.add(result);
    if (current.results.push({ solver: seed === undefined ? label : `${label} with seed ${seed}`, result }) !== 2)
      return;
    byProblem.set(problem, (byProblem.get(problem) ?? 0) + 1);
    if (examples.length < EXAMPLES) examples.push({ instance: record.instances[instance], results: current.results });
  });
  return { examples, byProblem, compared: compared.size };
}
