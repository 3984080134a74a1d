// What the gates make of a run.
import type { Analysis } from "../../analysis/analyse.ts";
import { said } from "../../core/words.ts";
import type { RunSummary } from "../types.ts";
import { obstacleInWords, regressionClauses, regressionSentence, whyUntimed } from "./comparison.ts";

/** Undefined without a gate. `undecided` is said only of a run that has nothing else against it. */
export function gateOutcomeOf({
  commits = [],
  record,
  gates,
  ok,
}: Analysis): Pick<RunSummary, "regressions" | "undecided"> | undefined {
  if (!gates) return undefined;
  const regressions = gates.flatMap(({ change, regressions: found }) =>
    regressionClauses(found, change.objective).map((clause) =>
      gates.length > 1 && /^\d/.test(clause) ? `${clause} (${record.labelOf(change.current)})` : clause,
    ),
  );
  for (const { solver, points } of commits) {
    const { reason, revision } = points[points.length - 1];
    if (reason !== undefined) regressions.push(`${solver} does not build at ${revision.name}`);
  }
  if (regressions.length > 0 || !ok) return { regressions };
  const doubted = gates.find(({ obstacle }) => obstacle);
  if (!doubted?.obstacle)
    return { regressions, undecided: gates.length === 0 ? "the gate has no two solvers to compare" : undefined };
  const { obstacle, untimed, change } = doubted;
  const facts = { untimed: untimed.map(whyUntimed), objective: change.objective };
  return { regressions, undecided: obstacleInWords(obstacle, facts, "give it more --time, or a quieter machine") };
}

export function gateSentence(analysis: Analysis): string | undefined {
  const outcome = gateOutcomeOf(analysis);
  if (!outcome) return undefined;
  const { regressions = [], undecided } = outcome;
  if (regressions.length > 0) return regressionSentence(regressions);
  if (undecided) return `The gate is undecided: ${undecided}.`;
  if (!analysis.ok)
    return `The gate does not pass: the run ${analysis.record.finished ? "has failures" : "is unfinished"}.`;
  const [reason] = (analysis.gates ?? []).flatMap(({ hasNothingToBeat, change: { old, current } }) =>
    said(
      hasNothingToBeat &&
        (old === current ? "no earlier commit builds" : `${analysis.record.labelOf(old)} solved no task`),
    ),
  );
  return reason ? `The gate passes on verdicts alone, since ${reason}.` : "The gate passes.";
}
