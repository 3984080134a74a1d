// A run's report as text.

import { join } from "node:path";
import type { RankingRow } from "../../analysis/types.ts";
import { ALL_GROUPS, type Comparison, type GroupOutcomes, type SolverSummary } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { isGivenUp, isSuccess, VERDICTS } from "../../core/verdict.ts";
import { asPath, counted, grouped, listed, printable, said, shellLine, shortened, someOf } from "../../core/words.ts";
import type { RunView } from "../report.ts";
import type { Report } from "../types.ts";
import { formatExponent, formatValue, groupNamer, labelWithFile, leadingRows, notAccepted } from "../words/figures.ts";
import * as columns from "../words/tables.ts";
import { paragraphs, SOLVER, shortLabel, table, taskLabel } from "./layout.ts";

const FAILURES_SHOWN = 5;
const GROUP_CHARACTERS = 120;
const SOLVERS_SHOWN = 20;
const MOST_COMPARISON_ROWS = 24;

const PROBLEM: columns.Column<{ problem: string }> = ["problem", ({ problem }) => problem];
const CONCLUSION: columns.Column<{ conclusion: string | null }> = ["conclusion", ({ conclusion }) => conclusion ?? ""];

/** A solver's row of the summary, of the ranking, or of both. */
interface Row {
  problem: string;
  solver: string;
  summary?: SolverSummary;
  standing?: RankingRow;
}

function rowsOf(solvers: SolverSummary[], standings: RankingRow[]): Row[] {
  const keyOf = ({ problem, solver }: Row): string => `${problem}\0${solver}`;
  const rows = new Map<string, Row>(standings.map((standing) => [keyOf(standing), { ...standing, standing }]));
  for (const summary of solvers) rows.set(keyOf(summary), { ...summary, ...rows.get(keyOf(summary)), summary });
  return [...groupBy(rows.values(), ({ problem }) => problem)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .flatMap(([, own]) => own);
}

/** The times come first, and then what the solvers are ranked by. */
function solverTable({ solvers, ranking, solverFiles }: Report): string[] {
  const ofSummary = ([heading, cellOf]: columns.Column<SolverSummary>): columns.Column<Row> => [
    heading,
    ({ summary }) => (summary ? cellOf(summary) : ""),
  ];
  const ofStanding = ([heading, cellOf]: columns.Column<RankingRow>): columns.Column<Row> => [
    heading,
    ({ standing }) => (standing ? cellOf(standing) : ""),
  ];
  const objective = ranking?.objective ?? null;
  const [solved, onlyIt, par2, ...byObjective] = columns.rankingColumns(objective);
  const either = (own: columns.Column<SolverSummary>, ranked: columns.Column<RankingRow>): columns.Column<Row> => [
    own[0],
    (row) => ofStanding(ranked)[1](row) || ofSummary(own)[1](row),
  ];
  const means = Object.keys(solvers[0]?.metrics ?? {}).flatMap((name): columns.Column<SolverSummary>[] =>
    name === objective?.name ? [] : [[`>mean ${name}`, ({ metrics }) => formatValue(metrics?.[name].mean)]],
  );
  const isPartial = solvers.some(
    ({ medianMs, instances, verdicts }) => medianMs !== null && verdicts.AC + verdicts.UNCHECKED < instances,
  );
  const hasPar2 =
    ranking !== undefined || solvers.some(({ par2Ms, meanMs }) => par2Ms !== null && (isPartial || meanMs === null));
  const lines = table(rowsOf(solvers, ranking?.rows ?? []), [
    PROBLEM,
    ofStanding(columns.RANK),
    ["solver", ({ solver }) => solverCell(solver, solverFiles)],
    either(columns.SOLVED, solved),
    ofSummary([">n", ({ nMin, nMax }) => (nMin === null ? "" : nMin === nMax ? `${nMin}` : `${nMin}–${nMax}`)]),
    ...columns.TIME_COLUMNS.map(ofSummary),
    ...(hasPar2 ? [either(columns.PAR_2, par2)] : []),
    ...means.map(ofSummary),
    ...[...byObjective, ...(ranking?.rows.some(({ onlySolver }) => onlySolver) ? [onlyIt] : [])].map(ofStanding),
    ofSummary(["other than AC", ({ verdicts }) => notAccepted(verdicts).join(", ")]),
    ofStanding(["conclusion", columns.shownConclusion]),
    ofStanding(columns.REASON),
  ]);
  return lines.concat(
    said(
      isPartial && `Median, p95, max, total and any mean ${columns.SOLVED_ONLY}.`,
      hasPar2 && columns.ABOUT_PAR_2,
      objective !== null && columns.ABOUT_RELATIVE,
      ranking?.meansDiffer && columns.MEANS_DIFFER,
    ),
  );
}

const solverCell = (label: string, files: Report["solverFiles"]): string =>
  shortLabel(label) + labelWithFile(label, files).slice(label.length);

export function comparisonTable(comparisons: Comparison[], partial = false, files?: Report["solverFiles"]): string[] {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const nameOf = groupNamer(comparisons.map(({ group }) => group));
  const byGroup = comparisons.length <= MOST_COMPARISON_ROWS && comparisons.length > 2 * overall.length;
  return table(byGroup ? comparisons : overall, [
    PROBLEM,
    ["solver", ({ solver }) => solverCell(solver, files)],
    ["group", ({ group }) => (byGroup ? nameOf(group) : "")],
    [">instances", ({ instances }) => (partial ? grouped(instances) : "")],
    ...columns.SPEEDUP_COLUMNS,
    CONCLUSION,
  ]);
}

function benchParagraphs({
  comparisons = [],
  scaling = [],
  repeats = 0,
  epochs = 0,
  verdicts,
  solverFiles,
}: Report): string[][] {
  const rivals = comparisons.filter(({ solver, baseline }) => solver !== baseline);
  const baselines = listed([...new Set(rivals.map(({ baseline }) => labelWithFile(baseline, solverFiles)))]);
  const heading = `Against ${baselines}, from ${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}:`;
  const isPartial = VERDICTS.some((verdict) => isGivenUp(verdict) && verdicts[verdict] > 0);
  const fitted = scaling.filter(({ sizes }) => sizes > 1);
  return [
    rivals.length > 0 ? [heading, ...comparisonTable(rivals, isPartial, solverFiles)] : [],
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
function showLines({ out, failures: [first], solvers, disagreements }: Report): string[] {
  if (!first)
    return disagreements?.count
      ? ["To look at the first disagreement:", shellLine(["solvepool", "show", asPath(out)])]
      : [];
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

function reportLines({ out, ranking, comparisons }: Report): string[] {
  const summary = comparisons ? "comparison.csv" : ranking ? "ranking.csv" : "summary.csv";
  return [
    `Reports: ${out}`,
    `Open ${join(out, "report.html")} for the charts; ${summary} and results.csv beside it have the figures.`,
  ];
}

export function runText({ report, conclusion }: RunView): string {
  const leading = leadingRows(report, SOLVERS_SHOWN);
  const solvers = leading(report.solvers);
  const hidden = report.solvers.length - solvers.length;
  const ranking =
    report.ranking && conclusion.ranking.length > 0
      ? { ...report.ranking, rows: leading(report.ranking.rows) }
      : undefined;
  return paragraphs(
    [
      ...solverTable({ ...report, solvers, ranking }),
      ...said(hidden > 0 && `… and ${grouped(hidden)} more in ${ranking ? "ranking" : "summary"}.csv`),
    ],
    ...benchParagraphs({ ...report, comparisons: leading(report.comparisons), scaling: leading(report.scaling) }),
    failureLines(report),
    groupLines(report, leading(report.groups)),
    noteLines(report),
    [...said(conclusion.opening.join(" "), ranking?.conclusion), ...reportLines(report)],
    showLines(report),
  );
}
