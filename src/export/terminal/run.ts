// A run's report as text.

import { join } from "node:path";
import type { GroupOutcomes } from "../../analysis/types.ts";
import { counted, grouped, listed, said, someOf } from "../../core/words.ts";
import { showCommand } from "../replay.ts";
import type { RunView } from "../report.ts";
import type { Report } from "../types.ts";
import { groupNamer, leadingRows, shortLabel } from "../words/figures.ts";
import { failureLine, failureLines, runTables, SOLVERS_SHOWN } from "../words/run-tables.ts";
import type { SearchWords } from "../words/tuning.ts";
import { paragraphs, tableLines } from "./layout.ts";
import { listLines } from "./summary.ts";

const GROUP_CHARACTERS = 120;
const SEARCH_FAILURES_SHOWN = 3;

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

function showLines({ out, failures: [first], solvers, disagreements }: Report): string[] {
  if (first) return ["To look at the first failure:", showCommand(out, first, solvers.length > 1)];
  return disagreements?.count ? ["To look at the first disagreement:", showCommand(out)] : [];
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

function reportLines({ out, ranking, comparisons, search }: Report): string[] {
  const summary = search ? "trials.csv" : comparisons ? "comparison.csv" : ranking ? "ranking.csv" : "summary.csv";
  return [
    `Reports: ${out}`,
    `Open ${join(out, "report.html")} for the charts; ${summary} and results.csv beside it have the figures.`,
  ];
}

/** The command to paste comes last. */
function searchText({ report, tuning }: RunView, { tables, lists, sentences }: SearchWords): string {
  const usage = report.best ? lists.slice(-1) : [];
  // The lists have the wrong answers.
  const failures = tuning?.hopeless ? [] : report.failures.filter(({ verdict }) => verdict !== "WA");
  return paragraphs(
    ...tables.map(tableLines),
    failures.slice(0, SEARCH_FAILURES_SHOWN).map(failureLine),
    ...lists.filter((list) => !usage.includes(list)).map(listLines),
    noteLines(report),
    [...sentences, ...reportLines(report)],
    ...usage.map(listLines),
  );
}

export function runText(run: RunView): string {
  const { report, conclusion, search } = run;
  if (search) return searchText(run, search);
  const ranked = conclusion.ranking.length > 0 && report.ranking?.conclusion;
  return paragraphs(
    ...runTables(run).map(tableLines),
    failureLines(report),
    groupLines(report, report.commits ? [] : leadingRows(report, SOLVERS_SHOWN)(report.groups)),
    noteLines(report),
    [...said(conclusion.opening.join(" "), ranked), ...conclusion.changes, ...reportLines(report)],
    showLines(report),
  );
}
