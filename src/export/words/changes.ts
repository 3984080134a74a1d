// What a change to the code has done, along commits or against a revision.

import type { Analysis } from "../../analysis/analyse.ts";
import { type Change, hasOtherAnswers } from "../../analysis/changes.ts";
import type { CommitLine, CommitPoint } from "../../analysis/commits.ts";
import { ratioOf } from "../../analysis/comparisons.ts";
import type { Comparison } from "../../analysis/types.ts";
import { isSuccess } from "../../core/verdict.ts";
import { counted, listed, quotedLine, said, someOf } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { NOISE_MARGIN } from "../../stats/speedup.ts";
import type { CommitRow, RevisionChange } from "../types.ts";
import { changeInWords } from "./comparison.ts";
import { formatInterval, formatRatio, solvedIn } from "./figures.ts";
import { gateSentence } from "./gates.ts";

const COMMITS_NAMED = 20;

function speedClause(row: Pick<Comparison, "speedup" | "ciLow" | "ciHigh" | "conclusion">): string {
  const { speedup, ciLow, ciHigh, conclusion } = row;
  if (speedup === null || ciLow === null || ciHigh === null) return "has too few repeats to compare its speed";
  if (conclusion === "tie") return `is as fast, within ${100 * NOISE_MARGIN}%`;
  if (conclusion === "faster") return `is ${formatRatio(speedup)} as fast (${formatInterval(row)})`;
  if (conclusion !== "slower") return `shows no sure change in speed (${formatInterval(row)} as fast)`;
  return `takes ${formatRatio(1 / speedup)} as long (${formatInterval({ ciLow: 1 / ciHigh, ciHigh: 1 / ciLow })})`;
}

function countsOf({ changedVerdicts }: Change): Pick<RevisionChange, "newlySolved" | "newlyFailed"> {
  return {
    newlySolved: changedVerdicts.filter((own) => !isSuccess(own.old) && isSuccess(own.new)).length,
    newlyFailed: changedVerdicts.filter((own) => isSuccess(own.old) && !isSuccess(own.new)).length,
  };
}

function verdictClauses(change: Change): string[] {
  const { newlySolved, newlyFailed } = countsOf(change);
  const others = change.changedVerdicts.length - newlySolved - newlyFailed;
  return said(
    newlyFailed > 0 && `newly fails ${counted(newlyFailed, "task")}`,
    newlySolved > 0 && `newly solves ${counted(newlySolved, "task")}`,
    others > 0 && `has another verdict on ${counted(others, "task")}`,
    hasOtherAnswers(change) && `answers ${counted(change.uncheckedChanges, "unchecked task")} differently`,
  );
}

function objectiveClauses({ objective }: Change): string[] {
  const [row] = objective?.rows ?? [];
  if (!objective || !row) return [];
  return said(
    row.change === 0 && `has the same ${objective.name}`,
    Boolean(row.change) && `has a ${objective.name} that is ${changeInWords(objective, row)}`,
    row.lostValues > 0 && `gives no ${objective.name} on ${counted(row.lostValues, "task")}`,
  );
}

/** It follows the solver's name. */
function changeClauses({ remembering }: RunRecord, change: Change): string {
  const { times, pairs, changedVerdicts } = change;
  const [overall, ...byGroup] = times.map(({ row }) => row);
  const slowerIn = byGroup.filter(({ conclusion }) => conclusion === "slower").map(({ group }) => group);
  if (pairs.length === 0) return "has no result to compare yet";
  return listed(
    said(
      overall && speedClause(overall),
      overall?.conclusion !== "slower" && slowerIn.length > 0 && `is slower in ${someOf(slowerIn, 3)}`,
      remembering.has(change.current) && "seems to remember its answers",
      ...objectiveClauses(change),
      ...verdictClauses(change),
      changedVerdicts.length === 0 && "has the same verdicts",
    ),
  );
}

export function revisionChangeOf(record: RunRecord, change: Change): RevisionChange {
  const { speedup = null, ciLow = null, ciHigh = null, conclusion = null } = change.times[0]?.row ?? {};
  return {
    ...{ solver: record.labelOf(change.current), baseline: record.labelOf(change.old) },
    commit: `${record.variants[change.old].revision?.commit}`,
    ...{ speedup, ciLow, ciHigh, conclusion, ...countsOf(change) },
    objectiveChange: change.objective?.rows[0]?.change ?? null,
  };
}

function remarkOn({ reason, change, step, changesObjective }: CommitPoint): string {
  if (reason !== undefined) return "does not build";
  return listed(
    said(
      step && speedClause({ ...ratioOf(step), conclusion: step.value > 0 ? "faster" : "slower" }),
      ...(change && changesObjective ? objectiveClauses(change) : []),
      ...(change ? verdictClauses(change) : []),
    ),
  );
}

export function commitRowsOf({ record, solvers }: Analysis, { solver, points, overall }: CommitLine): CommitRow[] {
  return points.map((point) => {
    const { revision, variant, reason = null, speed, step, change, changesObjective } = point;
    const own = variant === undefined ? undefined : solvers.find((row) => row.solver === record.labelOf(variant));
    const kinds = {
      speed: step,
      objective: changesObjective,
      verdicts: change?.changedVerdicts.length,
      answers: change && hasOtherAnswers(change),
    };
    return {
      ...{ solver, commit: revision.commit, shortHash: revision.name, subject: revision.subject, buildError: reason },
      tasks: own?.instances ?? 0,
      solved: own ? solvedIn(own.verdicts) : 0,
      medianMs: own?.medianMs ?? null,
      ...ratioOf(speed),
      mean: own?.metrics?.[overall?.objective?.name ?? ""]?.mean ?? null,
      changed: (["speed", "objective", "verdicts", "answers"] as const).filter((kind) => kinds[kind]),
      remark: remarkOn(point),
    };
  });
}

function commitSentences(record: RunRecord, { solver, points, overall, resolution }: CommitLine): string[] {
  const named = points.filter((point) => remarkOn(point) !== "");
  const built = points.filter(({ variant }) => variant !== undefined).map(({ revision }) => revision.name);
  if (!overall && named.length === 0) return [`No commit after ${built[0]} changed ${solver}.`];
  return said(
    ...named
      .slice(0, COMMITS_NAMED)
      .map(
        (point) => `At ${point.revision.name}, ${quotedLine(point.revision.subject)}, ${solver} ${remarkOn(point)}.`,
      ),
    named.length > COMMITS_NAMED && `The table names ${counted(named.length - COMMITS_NAMED, "more commit")}.`,
    named.length === 0 &&
      `None of ${counted(points.length - 1, "commit")} is shown to have made a difference to ${solver}.`,
    overall && `From ${built[0]} to ${built.at(-1)}, ${solver} ${changeClauses(record, overall)}.`,
    resolution !== undefined &&
      (resolution < 2
        ? `A commit that changed its speed by under ${Math.ceil(100 * (resolution - 1))}% may go unnamed.`
        : "The repeats are too few or too noisy to be sure of naming even a commit that halved its speed."),
  );
}

/** The answer to "did my change help?", where that was asked. */
export function changeSentences(analysis: Analysis): string[] {
  const { record, changes = [], commits = [], benchmark } = analysis;
  return said(
    ...changes.map(
      (change) =>
        `Against ${record.variants[change.old].revision?.name}, ${record.labelOf(change.current)} ${changeClauses(record, change)}.`,
    ),
    ...commits.flatMap((line) => commitSentences(record, line)),
    !benchmark && commits.length > 0 && "Only bench names changes in speed.",
    gateSentence(analysis),
  );
}
