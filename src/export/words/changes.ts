// What a change to the code has done, along commits or against a revision.

import type { Analysis } from "../../analysis/analyse.ts";
import { speedConclusion } from "../../analysis/benchmark.ts";
import { type Change, hasOtherAnswers } from "../../analysis/changes.ts";
import type { CommitLine, CommitPoint } from "../../analysis/commits.ts";
import { type Contrast, riseIn, speedupIn } from "../../analysis/contrast.ts";
import { REPEATED_TIME } from "../../analysis/measures.ts";
import { isSuccess } from "../../core/verdict.ts";
import { counted, listed, quotedLine, said, someOf } from "../../core/words.ts";
import type { CommitRow, ObjectiveFigure, RevisionChange } from "../types.ts";
import { contrastClause } from "./contrast.ts";
import { formatRatio, solvedIn } from "./figures.ts";
import { gateOutcomeOf, gateSentence } from "./gates.ts";

const COMMITS_NAMED = 20;

const countsOf = ({ changedVerdicts }: Change): Pick<RevisionChange, "newlySolved" | "newlyFailed"> => ({
  newlySolved: changedVerdicts.filter(([old, current]) => !isSuccess(old.verdict) && isSuccess(current.verdict)).length,
  newlyFailed: changedVerdicts.filter(([old, current]) => isSuccess(old.verdict) && !isSuccess(current.verdict)).length,
});

/** Single times are too rough to be the answer to a change. */
const repeatedTimeOf = ({ time }: Change): Contrast | undefined =>
  time.measure === REPEATED_TIME && time.tasks > 0 ? time : undefined;

function outcomeClauses(change: Change, withObjective = true): string[] {
  const { changedVerdicts, otherAnswers, lostValues, objective } = change;
  const { newlySolved, newlyFailed } = countsOf(change);
  const others = changedVerdicts.length - newlySolved - newlyFailed;
  return said(
    withObjective && contrastClause(objective),
    lostValues > 0 && `gives no ${objective?.measure.name} on ${counted(lostValues, "task")}`,
    newlyFailed > 0 && `newly fails ${counted(newlyFailed, "task")}`,
    newlySolved > 0 && `newly solves ${counted(newlySolved, "task")}`,
    others > 0 && `has another verdict on ${counted(others, "task")}`,
    hasOtherAnswers(change) && `answers ${counted(otherAnswers, "unchecked task")} differently`,
  );
}

/** It follows the solver's name. */
function changeClauses(change: Change): string {
  const { time, timeByGroup, tasks, changedVerdicts } = change;
  const slowerIn = [...timeByGroup].flatMap(([group, { conclusion }]) => (conclusion === "worse" ? group : []));
  if (tasks === 0) return "has no result to compare yet";
  return listed(
    said(
      contrastClause(repeatedTimeOf(change)),
      time.conclusion !== "worse" && slowerIn.length > 0 && `is slower in ${someOf(slowerIn, 3)}`,
      ...outcomeClauses(change),
      changedVerdicts.length === 0 && "has the same verdicts",
    ),
  );
}

export function objectiveFigureOf(contrast: Contrast): ObjectiveFigure {
  const { value: change, ...interval } = riseIn(contrast);
  return {
    change,
    isShare: contrast.sign !== 0,
    ...interval,
    conclusion: contrast.measure.direction && contrast.conclusion,
  };
}

export function revisionChangeOf(change: NonNullable<Analysis["changes"]>[0]): RevisionChange {
  const [{ solver, baseline, revision }, time] = [change, repeatedTimeOf(change)];
  const objective = change.objective && objectiveFigureOf(change.objective);
  return {
    ...{ solver, baseline, commit: revision.commit, ...speedupIn(time), ...countsOf(change), objective },
    conclusion: time ? speedConclusion(time) : null,
    objectiveChange: objective?.isShare ? objective.change : null,
  };
}

function remarkOn({ reason, isMissing, change, step, changesObjective }: CommitPoint): string {
  if (reason !== undefined) return isMissing ? "is not there yet" : "does not build";
  const speed =
    step &&
    (step.estimate > 0
      ? `takes ${formatRatio(Math.exp(step.estimate))} as long`
      : `is ${formatRatio(Math.exp(-step.estimate))} as fast`);
  const sure = step?.reason === undefined ? contrastClause(step) : `${speed}, as the commits around it confirm`;
  return listed(said(sure, ...(change ? outcomeClauses(change, changesObjective === true) : [])));
}

export function commitRowsOf({ record, solvers }: Analysis, { solver, points, overall }: CommitLine): CommitRow[] {
  return points.map((point) => {
    const { revision, variant, reason = null, speed, step, change, changesObjective } = point;
    const own = variant === undefined ? undefined : solvers.find((row) => row.solver === record.labelOf(variant));
    const kinds = {
      ...{ speed: step, objective: changesObjective },
      ...{ verdicts: change?.changedVerdicts.length, answers: change && hasOtherAnswers(change) },
    };
    return {
      ...{ solver, commit: revision.commit, shortHash: revision.name, subject: revision.subject, buildError: reason },
      ...{ tasks: own?.instances ?? 0, solved: own ? solvedIn(own.verdicts) : 0, medianMs: own?.medianMs ?? null },
      ...speedupIn(speed),
      mean: own?.metrics?.[overall?.objective?.measure.name ?? ""]?.mean ?? null,
      changed: (["speed", "objective", "verdicts", "answers"] as const).filter((kind) => kinds[kind]),
      remark: remarkOn(point),
    };
  });
}

function commitSentences({ solver, points, overall, resolution }: CommitLine): string[] {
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
    overall && `From ${built[0]} to ${built.at(-1)}, ${solver} ${changeClauses(overall)}.`,
    resolution !== undefined &&
      (resolution < 2
        ? `A commit that changed its speed by under ${Math.ceil(100 * (resolution - 1))}% may go unnamed.`
        : "The repeats are too few or too noisy to be sure of naming even a commit that halved its speed."),
  );
}

/** The answer to "did my change help?", where that was asked. */
export function changeSentences(analysis: Analysis): string[] {
  const { record, changes, commits = [], benchmark, ok } = analysis;
  const gate = gateOutcomeOf(analysis);
  const lacking = (changes && record.start.unbuilt) ?? [];
  return said(
    ...(changes ?? []).map((change) => `Against ${change.revision.name}, ${change.solver} ${changeClauses(change)}.`),
    ...lacking.map(({ name, solver }) => `Against ${name}, ${solver} is new, so it is only checked.`),
    ...commits.flatMap(commitSentences),
    !benchmark && commits.length > 0 && "Only bench names changes in speed.",
    gate &&
      (ok || gate.regressions.length > 0
        ? gateSentence(gate)
        : `The gate does not pass: the run ${record.finished ? "has failures" : "is unfinished"}.`),
  );
}
