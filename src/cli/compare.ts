import { SolvepoolError } from "../core/errors.ts";
import { counted, grouped, listed, shortened } from "../core/words.ts";
import type { RunComparison, TaskName } from "../report/compare.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

const SHOWN = 10;

const nameOf = ({ instance, solver, seed }: TaskName): string =>
  solver ? `${instance} (${solver}${seed === undefined ? "" : `, seed ${seed}`})` : instance;

function listing<T>(heading: string, items: T[], show: (item: T) => string): string[] {
  const more = items.length > SHOWN ? [`  … and ${grouped(items.length - SHOWN)} more; --json lists them all`] : [];
  return items.length === 0
    ? []
    : [`${heading}: ${grouped(items.length)}`, ...items.slice(0, SHOWN).map((item) => `  ${show(item)}`), ...more];
}

function differences({ changedVerdicts, onlyInOld, onlyInNew }: RunComparison): string[][] {
  return [
    listing("Changed verdicts", changedVerdicts, (change) =>
      `${nameOf(change)}: ${change.old} → ${change.new} ${shortened(change.detail, 120)}`.trimEnd(),
    ),
    listing("Only in the old run", onlyInOld, nameOf),
    listing("Only in the new run", onlyInNew, nameOf),
  ];
}

async function compareAndPrint(
  { failSlowerPercent, failWorsePercent, out, json }: Flags<"compare">,
  [oldFolder, newFolder]: string[],
): Promise<void> {
  const comparison = (await import("../commands/folders.ts")).compareFolders(oldFolder, newFolder, out);
  const { objectiveClauses, objectiveTable, regressionsOf, whyUngated } = await import("../report/gates.ts");
  const { comparisonTable, page } = await import("../report/terminal.ts");
  const gates = { slowerPercent: failSlowerPercent, worsePercent: failWorsePercent };
  const regressions = regressionsOf(comparison, gates);
  const { length: missing } = comparison.onlyInOld;
  const unjudged = missing > 0 ? `, and ${grouped(missing)} of the old run left unjudged` : "";
  const closing =
    regressions.length > 0
      ? `Regression: ${listed(regressions.slice(0, SHOWN))}.`
      : `${[`${counted(comparison.paired, "task")} paired${unjudged}`, ...objectiveClauses(comparison).slice(0, SHOWN)].join("; ")}.`;
  const warnings = comparison.warnings.map((warning) => `Warning: ${warning}`);
  const times = ["The new run against the old:", ...comparisonTable(comparison.comparisons)];
  const text = (): string => page(objectiveTable(comparison), times, ...differences(comparison), warnings, [closing]);
  printResult({ ...comparison, regressions }, json, text);
  const obstacle = whyUngated(comparison, gates);
  if (regressions.length > 0) process.exitCode = EXIT.found;
  else if (obstacle) throw new SolvepoolError(obstacle);
}

export const compare: CommandDefinition<"compare"> = {
  name: "compare",
  description: "two run folders, side by side",
  operands: [
    ["<old>", "the run folder to compare with"],
    ["<new>", "the run folder to judge"],
  ],
  examples: [
    "compare reports/main reports/branch --fail-slower 10%",
    "compare reports/main reports/branch --fail-worse 1%",
  ],
  act: compareAndPrint,
};
