// JUnit's XML, as CI systems read it: a suite for each solver, a case for each task, and a suite for the gate.
import { failureTest } from "../analysis/analyse.ts";
import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, VERDICT_NAMES } from "../core/verdict.ts";
import { counted, listed, said, shortened, withSeed } from "../core/words.ts";
import type { RunRecord } from "../record/record.ts";
import type { RunView } from "./report.ts";
import type { RunSummary } from "./types.ts";

type Outcome = "failure" | "error" | "skipped";

export interface Case {
  suite: string;
  name: string;
  ms?: number;
  /** Without it, the case has passed, and `message` is a remark. */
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

function totalsOf(cases: Case[]): Record<string, string | number> {
  const count = (kind: Outcome): number => cases.filter(({ outcome }) => outcome === kind).length;
  const time = seconds(sum(cases.map(({ ms = 0 }) => ms)));
  return { tests: cases.length, failures: count("failure"), errors: count("error"), skipped: count("skipped"), time };
}

function caseText({ suite, name, ms = 0, outcome, type, message }: Case): string {
  const opening = `    <testcase${attributes({ classname: suite, name, time: seconds(ms) })}`;
  if (message === undefined) return `${opening}/>\n`;
  const [tag, own] = outcome
    ? [outcome, attributes({ message: shortened(message, 200), type: outcome === "skipped" ? undefined : type })]
    : ["system-out", ""];
  return `${opening}><${tag}${own}>${escaped(shortened(message, 2000))}</${tag}></testcase>\n`;
}

export function* junit(cases: Case[]): Generator<string> {
  const { skipped: _, ...totals } = totalsOf(cases);
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${attributes({ name: "solvepool", ...totals })}>\n`;
  for (const [name, own] of groupBy(cases, ({ suite }) => suite)) {
    yield `  <testsuite${attributes({ name, ...totalsOf(own) })}>\n${own.map(caseText).join("")}  </testsuite>\n`;
  }
  yield "</testsuites>\n";
}

/** A failure that does not count against the run is shown as skipped. */
function taskCases(record: RunRecord): Case[] {
  const [cases, counts] = [[] as Case[], failureTest(record)];
  const outcomeOf = (result: Result): Outcome | undefined => {
    if (isSuccess(result.verdict)) return undefined;
    return !counts(result) ? "skipped" : isSolverFault(result.verdict) ? "failure" : "error";
  };
  record.forEachReported((result) => {
    const [{ instance, solver, seed }, { verdict, solveMs, notes }] = [record.nameOf(result), result];
    const message = said(`${verdict}, ${VERDICT_NAMES[verdict]}`, notes?.detail).join(": ");
    cases.push({
      ...{ suite: solver || "(invalid instances)", name: withSeed(instance, seed), ms: solveMs },
      ...(verdict !== "AC" && { outcome: outcomeOf(result), type: verdict, message }),
    });
  });
  return cases;
}

const OWN_SUITE = "(solvepool)";

/** What no single task shows. `gate` is missing where none was asked for. */
export function casesOf(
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
  return [
    ...taskCases(record),
    ...(gate ? [{ suite: OWN_SUITE, name: "gate", ...verdict }] : []),
    ...(record.finished
      ? []
      : [
          {
            suite: OWN_SUITE,
            name: "finished",
            outcome: "error" as const,
            message: "the run is unfinished or damaged",
          },
        ]),
  ];
}

export function casesOfRun({ record, report, gates, disagreements: { count }, ok, tuning }: RunView): Case[] {
  if (tuning) {
    const outcome = tuning.chosen === undefined ? "failure" : undefined;
    return [
      ...casesOf(record, undefined),
      { suite: OWN_SUITE, name: "a setting is chosen", outcome, message: report.conclusion },
    ];
  }
  const message = `the solvers' results disagree on ${counted(count, "instance")}`;
  return [
    ...casesOf(record, gates && report, said(!ok && "the run has failures, or is unfinished")),
    ...(count > 0 ? [{ suite: OWN_SUITE, name: "results agree", outcome: "failure" as const, message }] : []),
  ];
}
