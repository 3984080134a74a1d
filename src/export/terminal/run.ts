// A run's report as text.

import { ALL_GROUPS, type Comparison, type GroupOutcomes, type SolverSummary } from "../../analysis/types.ts";
import { isGivenUp, isSuccess, VERDICTS } from "../../core/verdict.ts";
import { asPath, counted, grouped, listed, printable, said, shellLine, shortened, someOf } from "../../core/words.ts";
import type { RunView } from "../report.ts";
import type { Ranking, Report } from "../types.ts";
import { formatExponent, formatValue, groupNamer, leadingRows, notAccepted } from "../words/figures.ts";
import * as columns from "../words/tables.ts";
import { paragraphs, SOLVER, shortLabel, table, taskLabel } from "./layout.ts";

const FAILURES_SHOWN = 5;
const GROUP_CHARACTERS = 120;
const SOLVERS_SHOWN = 20;
const MOST_COMPARISON_ROWS = 24;

const PROBLEM: columns.Column<{ problem: string }> = ["problem", ({ problem }) => problem];
const CONCLUSION: columns.Column<{ conclusion: string | null }> = ["conclusion", ({ conclusion }) => conclusion ?? ""];

function rankingTable({ objective, rows }: Ranking): string[] {
  const { problemColumn, RANK, rankingColumns } = columns;
  return table(rows, [problemColumn(rows), RANK, SOLVER, ...rankingColumns(objective), CONCLUSION]);
}

function solverTable(solvers: SolverSummary[]): string[] {
  const means = Object.keys(solvers[0]?.metrics ?? {}).map(
    (name): columns.Column<SolverSummary> => [`>mean ${name}`, ({ metrics }) => formatValue(metrics?.[name].mean)],
  );
  const lines = table(solvers, [
    PROBLEM,
    SOLVER,
    ...columns.SOLVED_COLUMNS,
    [">n", ({ nMin, nMax }) => (nMin === null ? "" : nMin === nMax ? `${nMin}` : `${nMin}–${nMax}`)],
    ...columns.TIME_COLUMNS,
    ...means,
    ["other than AC", ({ verdicts }) => notAccepted(verdicts).join(", ")],
  ]);
  const isPartial = solvers.some(
    ({ medianMs, instances, verdicts }) => medianMs !== null && verdicts.AC + verdicts.UNCHECKED < instances,
  );
  return isPartial ? [...lines, `The columns from median on ${columns.SOLVED_ONLY}.`] : lines;
}

export function comparisonTable(comparisons: Comparison[], partial = false): string[] {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const nameOf = groupNamer(comparisons.map(({ group }) => group));
  const byGroup = comparisons.length <= MOST_COMPARISON_ROWS && comparisons.length > 2 * overall.length;
  return table(byGroup ? comparisons : overall, [
    PROBLEM,
    SOLVER,
    ["group", ({ group }) => (byGroup ? nameOf(group) : "")],
    [">instances", ({ instances }) => (partial ? grouped(instances) : "")],
    ...columns.SPEEDUP_COLUMNS,
    CONCLUSION,
  ]);
}

function benchParagraphs({ comparisons = [], scaling = [], repeats = 0, epochs = 0, verdicts }: Report): string[][] {
  const rivals = comparisons.filter(({ solver, baseline }) => solver !== baseline);
  const baselines = listed([...new Set(rivals.map(({ baseline }) => baseline))]);
  const heading = `Against ${baselines}, from ${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}:`;
  const isPartial = VERDICTS.some((verdict) => isGivenUp(verdict) && verdicts[verdict] > 0);
  const fitted = scaling.filter(({ sizes }) => sizes > 1);
  return [
    rivals.length > 0 ? [heading, ...comparisonTable(rivals, isPartial)] : [],
    table(fitted, [PROBLEM, SOLVER, ["time grows as", formatExponent], ["note", ({ note }) => note]]),
  ];
}

function failureLines({ failures, verdicts }: Report): string[] {
  const total = VERDICTS.reduce((count, verdict) => count + (isSuccess(verdict) ? 0 : verdicts[verdict]), 0);
  const lines = failures
    .slice(0, FAILURES_SHOWN)
    .map(
      (task) =>
        `${task.verdict} ${taskLabel({ ...task, solver: shortLabel(task.solver) })}: ${shortened(task.detail, 300)}`,
    );
  return total > lines.length ? [...lines, `… and ${grouped(total - lines.length)} more in results.csv`] : lines;
}

function groupLines({ solvers }: Report, outcomes: GroupOutcomes[]): string[] {
  const nameOf = groupNamer(outcomes.flatMap(({ passed, failed, undecided }) => [passed, failed, undecided].flat()));
  const some = (groups: string[]): string => {
    const names = groups.map(nameOf);
    return someOf(names, Math.max(Math.floor((GROUP_CHARACTERS * names.length) / names.join(", ").length), 3));
  };
  const hasProblems = solvers.some(({ problem, solver }) => solver !== "" && problem !== outcomes[0]?.problem);
  return outcomes.map(({ problem, solver, passed, failed, undecided }) => {
    const all = counted(passed.length + failed.length + undecided.length, "group");
    // A long list of passed groups says less than the short one of the others.
    const isMost =
      passed.length > failed.length + undecided.length && passed.map(nameOf).join(", ").length > GROUP_CHARACTERS;
    const which = passed.length > 0 && !isMost ? `: ${some(passed)}` : "";
    return said(
      `${shortLabel(solver)}${hasProblems ? `, on ${problem},` : ""} passed ${grouped(passed.length)} of ${all}${which}`,
      failed.length > 0 && `failed: ${some(failed)}`,
      undecided.length > 0 && `not fully judged: ${some(undecided)}`,
    ).join("; ");
  });
}

/** `show` needs no more than the folder, which is all that it gets where a name cannot be printed as it is. */
function showLines({ out, failures: [first], solvers }: Report): string[] {
  if (!first) return [];
  const solver = solvers.length > 1 && first.solver !== "" ? ["--solver", first.solver] : [];
  const names = [asPath(first.instance), ...solver];
  const isPlain = names.every((name) => printable(name) === name && name.length <= 200);
  return ["To look at the first failure:", shellLine(["solvepool", "show", asPath(out), ...(isPlain ? names : [])])];
}

function noteLines({ resumed, passedOver, warnings }: Report): string[] {
  const notes = warnings.map((warning) => `Warning: ${warning}`);
  if (passedOver.count > 0) {
    const some = passedOver.count > passedOver.examples.length ? ", such as" : ":";
    notes.unshift(`Passed over ${counted(passedOver.count, "file")}${some} ${listed(passedOver.examples)}`);
  }
  if (resumed) {
    const part = (verb: string, counts: Record<string, number> = {}): string => {
      const reasons = Object.entries(counts).map(([reason, count]) => `${grouped(count)} (${reason})`);
      return reasons.length > 0 ? `; ${verb} ${listed(reasons)}` : "";
    };
    notes.unshift(
      `Reused ${counted(resumed.reused, "result")}${part("judged again", resumed.judgedAgain)}${part("redid", resumed.redone)}`,
    );
  }
  return notes;
}

export function runText({ report, conclusion }: RunView): string {
  const { ranking, solvers } = report;
  const leading = leadingRows(report, SOLVERS_SHOWN);
  const hidden = solvers.length - leading(solvers).length;
  const more = (file: string): string[] => (hidden > 0 ? [`… and ${grouped(hidden)} more in ${file}`] : []);
  const endsInRanking = ranking && conclusion.ranking.length > 0;
  return paragraphs(
    [...solverTable(leading(solvers)), ...more("summary.csv")],
    ...benchParagraphs({ ...report, comparisons: leading(report.comparisons), scaling: leading(report.scaling) }),
    failureLines(report),
    groupLines(report, leading(report.groups)),
    noteLines(report),
    endsInRanking ? [...rankingTable({ ...ranking, rows: leading(ranking.rows) }), ...more("ranking.csv")] : [],
    [conclusion.opening.join(" "), ...(endsInRanking ? [ranking.conclusion] : []), `Reports: ${report.out}`],
    showLines(report),
  );
}
