// What a project's run says of its earlier runs: the change since the run before, the best values, and the worst tasks.

import type { Analysis } from "../../analysis/analyse.ts";
import type { PastFindings } from "../../analysis/past.ts";
import { taskDescriber } from "../../analysis/task-results.ts";
import type { WorstTask } from "../../analysis/worst.ts";
import { groupBy } from "../../core/lists.ts";
import { isSuccess } from "../../core/verdict.ts";
import { compact, counted, listed, quotedLine } from "../../core/words.ts";
import { judgeName } from "../../engine/protocol.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Sentence } from "../document/document.ts";
import { NUMBER_FORMATS } from "../document/format.ts";
import type { PastSummary, WorstTaskRow } from "../types.ts";
import { changeClauses, changeTone, objectiveFigure, verdictChanges } from "./changes.ts";
import type { SolverNamer } from "./names.ts";

const SOLVERS_NAMED = 3;
const INSTANCES_NAMED = 3;

export function runBeforeSentences({ record, past }: Analysis, name: SolverNamer): Sentence[] {
  const { changes = [], note } = past?.before ?? {};
  const before = `the run before${note ? ` (${quotedLine(note)})` : ""}`;
  return changes.slice(0, SOLVERS_NAMED).map((change): Sentence => {
    const { solver, baseline, tasks, solved } = change;
    const old = solver === baseline ? before : `${name(baseline)} in ${before}`;
    if (tasks === 0 && record.finished) return { text: `${name(solver)} has no task in common with ${old}.` };
    const isPartial = tasks > 0 && tasks < record.instanceCount * record.seeds.length;
    const scope = isPartial ? `, on the ${counted(solved.instances, "instance")} that both have` : "";
    return { text: `Against ${old}${scope}, ${name(solver)} ${changeClauses(change)}.`, tone: changeTone(change) };
  });
}

export function bestValueSentences({ past, record }: Analysis, name: SolverNamer): Sentence[] {
  if (!past) return [];
  const { runs, apart, changedFile, newBest, firstValues, leader } = past;
  const found = compact(
    (runs > 0 || firstValues === 0) && `${newBest > 0 ? counted(newBest, "new best value") : "no new best value"}`,
    firstValues > 0 && `the first value on ${counted(firstValues, "instance")}`,
  );
  const ratio = `${name(leader.solver)} is at ${NUMBER_FORMATS.relative(leader.relative ?? 0)} of the best values`;
  const judge = judgeName(record.plan);
  const other = changedFile ? `another version of the ${judge}'s ${changedFile}` : `another ${judge} or objective`;
  const texts = compact(
    `${ratio}, and the run has ${listed(found)}.`,
    // Once a run like this one exists, the change of checker or objective is no news.
    runs === 0 && apart > 0 && `${counted(apart, "earlier run does", "earlier runs do")} not count, for ${other}.`,
  );
  return texts.map((text) => ({ text }));
}

export function worstSentences({ record, past }: Analysis): Sentence[] {
  const byInstance = [...groupBy(past?.worst ?? [], ({ result }) => result.instance).values()];
  const named = byInstance.slice(0, INSTANCES_NAMED).map(([{ result, relative }]) => {
    const figure = isSuccess(result.verdict) ? NUMBER_FORMATS.relative(relative ?? 0) : result.verdict;
    return `${record.instances[result.instance]} (${figure})`;
  });
  return named.length > 0 ? [{ text: `The worst ${named.length > 1 ? "are" : "is"} ${listed(named)}.` }] : [];
}

export function worstRows(record: RunRecord, worst: WorstTask[]): WorstTaskRow[] {
  const describe = taskDescriber(record);
  return worst.map(({ result, ...figures }) => ({ ...describe(result), ...figures }));
}

export function pastSummary(record: RunRecord, past: PastFindings): PastSummary {
  const { before, leader, worst, changedFile: _, ...counts } = past;
  const changes = before?.changes.map((change) => ({
    solver: change.solver,
    baseline: change.baseline,
    ...verdictChanges(change),
    objective: change.objective && objectiveFigure(change.objective),
  }));
  return {
    ...counts,
    relative: leader.relative,
    before: before && changes ? { run: before.folder, note: before.note ?? null, changes } : null,
    worst: worstRows(record, worst),
  };
}
