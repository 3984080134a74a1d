// Reports as text. Every line goes through `printable`, since names and reasons are users' text.
import { isSuccess, VERDICTS } from "../core/verdict.ts";
import { counted, grouped, listed, printable, shortened } from "../core/words.ts";
import { failureCounts, formatExponent, formatInterval, formatRatio, formatTime, groupNamer } from "./sentences.ts";
import { ALL_GROUPS, type Comparison, type Report, type SolverSummary } from "./types.ts";

const FAILURES_SHOWN = 5;
const MOST_COMPARISON_ROWS = 24;

/** A heading that starts with ">" makes its column right-aligned. Empty columns are left out. */
export function table(headings: string[], rows: string[][]): string[] {
  const cells = [
    headings.map((heading) => heading.replace(/^>/, "")),
    ...rows.map((row) => row.map((cell) => printable(shortened(cell, 100)))),
  ];
  const columns = [...headings.keys()].filter((column) => rows.some((row) => row[column] !== ""));
  const widths = headings.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const padded = (cell: string, column: number): string =>
    headings[column].startsWith(">") ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.length === 0
    ? []
    : cells.map((row) =>
        columns
          .map((column) => padded(row[column], column))
          .join("  ")
          .trimEnd(),
      );
}

/** Paragraphs, with an empty line between those that have any lines. */
export function page(...paragraphs: string[][]): string {
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join("\n"))
    .join("\n\n")}\n`;
}

function solverTable(solvers: SolverSummary[]): string[] {
  const sizes = ({ nMin, nMax }: SolverSummary): string =>
    nMin === null ? "" : nMin === nMax ? `${nMin}` : `${nMin}–${nMax}`;
  return table(
    ["problem", "solver", ">tasks", ">AC", ">n", ">median", ">p95", ">max", ">total", "failed"],
    solvers.map((row) => [
      row.problem,
      shortened(row.solver, 40),
      grouped(row.instances),
      grouped(row.verdicts.AC),
      sizes(row),
      ...[row.medianMs, row.p95Ms, row.maxMs, row.totalMs].map(formatTime),
      failureCounts(row.verdicts).join(", "),
    ]),
  );
}

export function comparisonTable(comparisons: Comparison[]): string[] {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const nameOf = groupNamer(comparisons.map(({ group }) => group));
  const byGroup = comparisons.length <= MOST_COMPARISON_ROWS && comparisons.length > 2 * overall.length;
  return table(
    ["problem", "solver", "group", ">speed-up", "95% interval", "conclusion"],
    (byGroup ? comparisons : overall).map((row) => [
      row.problem,
      shortened(row.solver, 40),
      byGroup ? nameOf(row.group) : "",
      formatRatio(row.speedup),
      formatInterval(row),
      row.conclusion,
    ]),
  );
}

function benchParagraphs({ comparisons = [], scaling = [], repeats = 0, epochs = 0 }: Report): string[][] {
  const rivals = comparisons.filter(({ solver, baseline }) => solver !== baseline);
  const baselines = listed([...new Set(rivals.map(({ baseline }) => baseline))]);
  const heading = `Against ${baselines}, from ${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}:`;
  const fitted = scaling.filter(({ sizes }) => sizes > 1);
  return [
    rivals.length > 0 ? [heading, ...comparisonTable(rivals)] : [],
    table(
      ["problem", "solver", "time grows as", "note"],
      fitted.map((row) => [row.problem, row.solver, formatExponent(row), row.note]),
    ),
  ];
}

function failureLines({ failures, verdicts }: Report): string[] {
  const total = VERDICTS.reduce((count, verdict) => count + (isSuccess(verdict) ? 0 : verdicts[verdict]), 0);
  const lines = failures.slice(0, FAILURES_SHOWN).map(({ verdict, instance, solver, detail }) => {
    return `${verdict} ${instance}${solver && ` (${shortened(solver, 40)})`}: ${shortened(detail, 300)}`;
  });
  return total > lines.length ? [...lines, `… and ${grouped(total - lines.length)} more in results.csv`] : lines;
}

function noteLines({ resumed, passedOver, warnings }: Report): string[] {
  const notes = warnings.map((warning) => `Warning: ${warning}`);
  if (passedOver.count > 0) {
    const some = passedOver.count > passedOver.examples.length ? ", such as" : ":";
    notes.unshift(`Passed over ${counted(passedOver.count, "file")}${some} ${listed(passedOver.examples)}`);
  }
  if (resumed) {
    const redone = Object.entries(resumed.redone).map(([reason, count]) => `${grouped(count)} (${reason})`);
    notes.unshift(`Reused ${counted(resumed.reused, "result")}${redone.length > 0 ? `; redid ${listed(redone)}` : ""}`);
  }
  return notes;
}

export function formatReport(report: Report): string {
  const closing = [report.conclusion, `Reports: ${report.out}`];
  return page(
    solverTable(report.solvers),
    ...benchParagraphs(report),
    failureLines(report),
    noteLines(report),
    closing,
  );
}
