import type { Command } from "commander";
import { SolvepoolError } from "../core/errors.ts";
import { counted, grouped, listed, quoted, shortened } from "../core/words.ts";
import type { RunComparison, TaskName } from "../report/compare.ts";
import { EXIT, printResult } from "./console.ts";
import { addOutputFlags, examples, parserFor } from "./flags.ts";

interface CompareFlags {
  failSlower?: number;
  out?: string;
  json?: boolean;
}

const SHOWN = 10;

function parsePercentage(text: string): number {
  if (/^\d+(\.\d+)?%$/.test(text)) return Number.parseFloat(text) / 100;
  throw new SolvepoolError(`${quoted(text)} is not a percentage, such as 10%`);
}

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

async function compare(oldFolder: string, newFolder: string, { failSlower, out, json }: CompareFlags): Promise<void> {
  const comparison = (await import("../commands/folders.ts")).compareFolders(oldFolder, newFolder, out);
  const { slowdownsPast } = await import("../report/compare.ts");
  const { comparisonTable, page } = await import("../report/terminal.ts");
  const regressions: string[] = [];
  if (failSlower !== undefined) {
    const lost = comparison.changedVerdicts.filter(({ old }) => old === "AC").length;
    if (lost > 0) regressions.push(`${counted(lost, "task")} lost AC`);
    for (const { solver, group } of slowdownsPast(comparison, failSlower))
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
  else if (failSlower !== undefined && !comparison.benchmarks) {
    throw new SolvepoolError(
      "no AC was lost, but --fail-slower can judge times only in two bench folders, each with repeats",
    );
  }
}

export function addCompare(program: Command): void {
  const command = program
    .command("compare")
    .description("two run folders, side by side")
    .argument("<old>")
    .argument("<new>")
    .option(
      "--fail-slower <percent>",
      "exit with 1 on a lost AC or a significant slowdown past this",
      parserFor("--fail-slower", parsePercentage),
    )
    .option("--out <folder>", "write comparison.csv and comparison.json there");
  addOutputFlags(command)
    .addHelpText("after", examples("compare reports/main reports/branch --fail-slower 10%"))
    .action(compare);
}
