// Answers that nothing checked: how to have them checked, and whether the solvers at least agree on them.

import { SCORE } from "../core/verdict.ts";
import { counted } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";

export const HOW_TO_CHECK = "put reference answers such as 1.ans beside 1.in, or give --oracle or --checker";

/** Answers are meant to differ where they are ranked by a value, and `--result` has a comparison of its own. */
export function differingAnswerWarnings(record: RunRecord): string[] {
  const { plan, results, instances } = record;
  if (plan.patterns?.result !== undefined || plan.objective || results.metricNames.has(SCORE)) return [];
  let first = { instance: -1, solver: -1, digest: 0, differs: false };
  let [count, example] = [0, ""];
  results.forEachAnnotated(({ instance, solver, extras: { answerDigest: digest } = {} }) => {
    if (digest === undefined) return;
    if (instance !== first.instance) first = { instance, solver, digest, differs: false };
    if (first.differs || digest === first.digest || record.variantOf(solver) === record.variantOf(first.solver)) return;
    first.differs = true;
    if (count++ === 0)
      example = `${record.labelOf(first.solver)} and ${record.labelOf(solver)} on ${instances[instance]}`;
  });
  if (count === 0) return [];
  const exactly = plan.tokens?.tolerance === undefined ? "" : " (without the tolerance)";
  return [
    `the solvers' answers differ${exactly} on ${counted(count, "instance")} where nothing checks them, such as those of ${example}; ` +
      "if only one answer is right, a solver is wrong",
  ];
}
