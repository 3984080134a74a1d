// JUnit's XML, as CI systems read it: a suite for each solver, a case for each task, and a suite for the gate.
import { failurePredicate } from "../analysis/analyse.ts";
import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, VERDICT_NAMES } from "../core/verdict.ts";
import { compact, counted, formatThousands, listed, shortened, withSeed } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";
import type { RunView } from "./report.ts";
import type { HistoryReport, RunSummary } from "./types.ts";

type Outcome = "failure" | "error" | "skipped";

export interface Case {
  suite: string;
  name: string;
  ms?: number;
  /** A case without an outcome has passed, and its `message` is then a remark. */
  outcome?: Outcome;
  type?: string;
  message?: string;
}

/** XML 1.0 has no way to write the other control characters, or half of a surrogate pair. */
function escaped(text: string): string {
  return text.replace(/[&<>"\p{Cc}\p{Cs}\ufffe\uffff]/gu, (character) => {
    const code = character.charCodeAt(0);
    return `&<>"\t\n\r`.includes(character) ? `&#${code};` : `\\u{${code.toString(16)}}`;
  });
}

function attributes(values: Record<string, string | number | undefined>): string {
  const set = Object.entries(values).filter(([, value]) => value !== undefined);
  return set.map(([name, value]) => ` ${name}="${escaped(`${value}`)}"`).join("");
}

const seconds = (ms: number): string => (ms / 1000).toFixed(6);

function caseTotals(cases: Case[]): Record<string, string | number> {
  const count = (kind: Outcome): number => cases.filter(({ outcome }) => outcome === kind).length;
  const time = seconds(sum(cases.map(({ ms = 0 }) => ms)));
  return { tests: cases.length, failures: count("failure"), errors: count("error"), skipped: count("skipped"), time };
}

function caseText({ suite, name, ms = 0, outcome, type, message }: Case): string {
  const opening = `    <testcase${attributes({ classname: suite, name, time: seconds(ms) })}`;
  if (message === undefined) return `${opening}/>\n`;
  const tag = outcome ?? "system-out";
  const summary = { message: shortened(message, 200), type: outcome === "skipped" ? undefined : type };
  return `${opening}><${tag}${outcome ? attributes(summary) : ""}>${escaped(shortened(message, 2000))}</${tag}></testcase>\n`;
}

export function* junit(cases: Case[]): Generator<string> {
  const { skipped: _, ...totals } = caseTotals(cases);
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${attributes({ name: "solvepool", ...totals })}>\n`;
  for (const [name, members] of groupBy(cases, ({ suite }) => suite)) {
    yield `  <testsuite${attributes({ name, ...caseTotals(members) })}>\n${members.map(caseText).join("")}  </testsuite>\n`;
  }
  yield "</testsuites>\n";
}

/** A failure that does not count against the run is shown as skipped. */
function taskCases(record: RunRecord): Case[] {
  const cases: Case[] = [];
  const counts = failurePredicate(record);
  const taskOutcome = (result: Result): Outcome | undefined => {
    if (isSuccess(result.verdict)) return undefined;
    return !counts(result) ? "skipped" : isSolverFault(result.verdict) ? "failure" : "error";
  };
  record.forEachReported((result) => {
    const { instance, solver, seed } = record.taskName(result);
    const { verdict, solveMs, notes } = result;
    const message = compact(`${verdict}, ${VERDICT_NAMES[verdict]}`, notes?.detail).join(": ");
    cases.push({
      suite: solver || "(invalid instances)",
      name: withSeed(instance, seed),
      ms: solveMs,
      ...(verdict !== "AC" && { outcome: taskOutcome(result), type: verdict, message }),
    });
  });
  return cases;
}

/** The suite for what no single task shows. */
const RUN_SUITE = "(solvepool)";

/** The cases of the tasks, of the gate if one was asked for, and of a run that is unfinished. `faults` fail the gate. */
export function recordCases(
  record: RunRecord,
  gate: Pick<RunSummary, "regressions" | "undecided"> | undefined,
  faults: string[] = [],
): Case[] {
  const { regressions = [], undecided } = gate ?? {};
  const failed = [...regressions, ...faults];
  const verdict: Partial<Case> =
    failed.length > 0
      ? { outcome: "failure", message: listed(failed) }
      : { outcome: undecided === undefined ? undefined : "error", message: undecided };
  const cases = taskCases(record);
  if (gate) cases.push({ suite: RUN_SUITE, name: "gate", ...verdict });
  if (!record.finished)
    cases.push({ suite: RUN_SUITE, name: "finished", outcome: "error", message: "the run is unfinished or damaged" });
  return cases;
}

export function runCases({ record, report, gates, disagreements: { count }, ok, tuning }: RunView): Case[] {
  if (tuning) {
    const outcome = tuning.chosen === undefined ? "failure" : undefined;
    return [
      ...recordCases(record, undefined),
      { suite: RUN_SUITE, name: "a setting is chosen", outcome, message: report.conclusion },
    ];
  }
  const message = `the solvers' results disagree on ${counted(count, "instance")}`;
  return [
    ...recordCases(record, gates && report, compact(!ok && "the run has failures, or is unfinished")),
    ...(count > 0 ? [{ suite: RUN_SUITE, name: "results agree", outcome: "failure" as const, message }] : []),
  ];
}

/** A history has a case for each run, since its tasks would be too many. */
export function historyCases({ sets, leftOut }: HistoryReport): Case[] {
  const runs = sets.flatMap(({ rows }) => rows);
  return [
    ...runs.map(({ solver, run, problem, solved, tasks, totalMs, underWay }): Case => {
      const message = `${formatThousands(solved)} of ${counted(tasks, "task")} solved${underWay ? " so far; the run is under way" : ""}`;
      return {
        suite: solver,
        name: `${run} (${problem})`,
        ms: totalMs ?? 0,
        ...(underWay && { outcome: "skipped", message }),
        ...(solved < tasks && { outcome: "failure", message }),
      };
    }),
    ...leftOut.map(
      ({ folder, reason }): Case => ({ suite: "(left out)", name: folder, outcome: "error", message: reason }),
    ),
  ];
}
