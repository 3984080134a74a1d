import { SolvepoolError } from "../core/errors.ts";
import { counted, grouped, listed, shortened } from "../core/words.ts";
import type { RunComparison, TaskName } from "../report/compare.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

const SHOWN = 10;

const nameOf = ({ instance, solver }: TaskName): string => (solver ? `${instance} (${solver})` : instance);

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
  { failSlowerPercent, out, json }: Flags<"compare">,
  [oldFolder, newFolder]: string[],
): Promise<void> {
  const comparison = (await import("../commands/folders.ts")).compareFolders(oldFolder, newFolder, out);
  const { slowdownsPast } = await import("../report/compare.ts");
  const { comparisonTable, page } = await import("../report/terminal.ts");
  const regressions: string[] = [];
  if (failSlowerPercent !== undefined) {
    const lost = comparison.changedVerdicts.filter(({ old }) => old === "AC").length;
    if (lost > 0) regressions.push(`${counted(lost, "task")} lost AC`);
    for (const { solver, group } of slowdownsPast(comparison, failSlowerPercent / 100))
      regressions.push(`${solver} is slower on ${group}`);
  }
  const closing =
    regressions.length > 0
      ? `Regression: ${listed(regressions.slice(0, SHOWN))}.`
      : `${counted(comparison.paired, "task")} paired.`;
  const warnings = comparison.warnings.map((warning) => `Warning: ${warning}`);
  const times = ["The new run against the old:", ...comparisonTable(comparison.comparisons)];
  printResult({ ...comparison, regressions }, json, () => page(times, ...differences(comparison), warnings, [closing]));
  if (regressions.length > 0) process.exitCode = EXIT.found;
  else if (failSlowerPercent !== undefined && !comparison.benchmarks) {
    throw new SolvepoolError(
      "no AC was lost, but --fail-slower can judge times only in two bench folders, each with repeats",
    );
  }
}

export const compare: CommandDefinition<"compare"> = {
  name: "compare",
  description: "two run folders, side by side",
  operands: [
    ["<old>", "the run folder to compare with"],
    ["<new>", "the run folder to judge"],
  ],
  examples: ["compare reports/main reports/branch --fail-slower 10%"],
  act: compareAndPrint,
};
