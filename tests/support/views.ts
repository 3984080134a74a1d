// Runs with known figures, as the exporters get them.
import { analyse } from "../../src/analysis/analyse.ts";
import { compareRuns } from "../../src/analysis/compare.ts";
import { requestedGates } from "../../src/analysis/gates.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { isSuccess } from "../../src/core/verdict.ts";
import { terminalText } from "../../src/export/render/terminal.ts";
import { runView } from "../../src/export/report.ts";
import { runDocument } from "../../src/export/sections/run.ts";
import { comparisonView } from "../../src/export/sentences/comparison.ts";
import { madeUpRecord, resultWith } from "./runs.ts";
import { unwrapped } from "./sandbox.ts";

export const numbered = (count: number, folder = "d") => range(count).map((at) => `${folder}/${at}.in`);

export const normal = (random) => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

export const lowest = (name: string) => ({ objective: { name, direction: "min" } });

/** `resultOf` gives a task's fields, or null for a task without a result. A benchmark gets `epochs`, with times by `repeatMs`. */
export function recordOf(instances: string[], labels: string[], resultOf, start = {}, plan = {}, timing = {}) {
  const { epochs = 6, repeatMs = ({ solveMs }) => solveMs, probeMs = () => 1 } = timing;
  const record = madeUpRecord(instances, labels, start, plan);
  const results = instances.flatMap((_, instance) =>
    labels.flatMap((_, variant) => {
      const fields = resultOf(instance, variant);
      return fields ? resultWith({ instance, variant, notes: {}, ...fields }) : [];
    }),
  );
  record.apply({ type: "results", ...packResults(results) });
  for (const epoch of range(start.command === "bench" ? epochs : 0)) {
    const samples = results
      .filter(({ verdict }) => isSuccess(verdict))
      .map((result) => {
        const [ms, waitedMs = 0] = [repeatMs(result, epoch)].flat();
        return [result.instance, result.variant, epoch, 1e6 * ms, null, 0, 1e6 * waitedMs];
      });
    record.apply({ type: "epoch", samples, probeMs: probeMs(epoch) });
  }
  return record;
}

export function viewFor(...given: Parameters<typeof recordOf>) {
  const view = runView("o", analyse(recordOf(...given)));
  const screen = terminalText(runDocument(view, "summary"));
  return { ...view, screen, text: unwrapped(screen), warnings: view.report.warnings.join("\n") };
}

/** The rows of a document's table or chart that has this title, or else of a section's first, as cells by heading. */
export function rowsIn(view, name: string, extent = "page") {
  const { sections } = runDocument(view, extent);
  const tables = sections.flatMap(({ id, blocks }) =>
    blocks.flatMap((block) => (block.columns ? { id, ...block } : [])),
  );
  const { columns } = tables.find(({ title }) => title?.startsWith(name)) ?? tables.find(({ id }) => id === name);
  return columns[0].cells.map((_, row) =>
    Object.fromEntries(columns.map(({ heading, cells }) => [heading, cells[row]])),
  );
}

export const exitCodeOf = ({ regressions, undecided, ok = true }) =>
  undecided ? 2 : regressions.length > 0 || !ok ? 1 : 0;

/** What `compare --json` prints, with its exit code. */
export function compared(old, current, options = {}) {
  const gates = requestedGates(options);
  const { report } = comparisonView(compareRuns(old, current, gates), ["old", "new"], gates);
  return { ...report, code: exitCodeOf(report) };
}
