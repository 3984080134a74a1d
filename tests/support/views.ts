// Runs with known figures, as the exporters get them.
import { analyse } from "../../src/analysis/analyse.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { viewOf } from "../../src/export/report.ts";
import { runText } from "../../src/export/terminal/run.ts";
import { madeUpRecord, resultWith } from "./runs.ts";

export const numbered = (count: number, folder = "d") => range(count).map((at) => `${folder}/${at}.in`);

/** `resultOf` gives a task's fields, or null for a task without a result. */
export function recordOf(instances: string[], labels: string[], resultOf, start = {}, plan = {}) {
  const record = madeUpRecord(instances, labels, start, plan);
  const results = instances.flatMap((_, instance) =>
    labels.flatMap((_, variant) => {
      const fields = resultOf(instance, variant);
      return fields ? resultWith({ instance, variant, notes: {}, ...fields }) : [];
    }),
  );
  record.apply({ type: "results", ...packResults(results) });
  for (const epoch of range(start.command === "bench" ? 6 : 0)) {
    const samples = results.map(({ instance, variant, solveMs }) => [instance, variant, epoch, 1e6 * solveMs, null, 0]);
    record.apply({ type: "epoch", samples, probeMs: 1 });
  }
  return record;
}

export function viewFor(...given: Parameters<typeof recordOf>) {
  const view = viewOf("o", analyse(recordOf(...given)));
  return { ...view, text: runText(view), warnings: view.report.warnings.join("\n") };
}
