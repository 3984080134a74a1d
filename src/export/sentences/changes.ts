// What a change to the code has done, along commits or against a revision.

import type { Analysis } from "../../analysis/analyse.ts";
import { speedConclusion } from "../../analysis/benchmark.ts";
import { type Change, hasDifferentAnswers } from "../../analysis/changes.ts";
import type { CommitLine, CommitPoint } from "../../analysis/commits.ts";
import { type Contrast, contrastRise, contrastSpeedup } from "../../analysis/contrast.ts";
import { SINGLE_TIME } from "../../analysis/measures.ts";
import { isSuccess } from "../../core/verdict.ts";
import { compact, counted, listed, listedBriefly, quotedLine } from "../../core/words.ts";
import type { Sentence, Tone } from "../document/document.ts";
import { formatRatio, formatShare } from "../document/format.ts";
import type { CommitRow, ObjectiveFigure, RevisionChange } from "../types.ts";
import { contrastClause, contrastTone } from "./contrast.ts";
import { gateSentence, runGateOutcome } from "./gates.ts";
import { type SolverNamer, solvedCount } from "./names.ts";

const COMMITS_NAMED = 20;

export const verdictChanges = ({ changedVerdicts }: Change): Pick<RevisionChange, "newlySolved" | "newlyFailed"> => ({
  newlySolved: changedVerdicts.filter(([old, current]) => !isSuccess(old.verdict) && isSuccess(current.verdict)).length,
  newlyFailed: changedVerdicts.filter(([old, current]) => isSuccess(old.verdict) && !isSuccess(current.verdict)).length,
});

/** The contrast in time, if it is from a benchmark. Single times are too rough to be the answer to a change. */
const repeatedTime = ({ time }: Change): Contrast | undefined =>
  time.measure !== SINGLE_TIME && time.tasks > 0 ? time : undefined;

function outcomeClauses(change: Change, withObjective = true): string[] {
  const { changedVerdicts, differentAnswers, lostValues, objective } = change;
  const { newlySolved, newlyFailed } = verdictChanges(change);
  const others = changedVerdicts.length - newlySolved - newlyFailed;
  return compact(
    withObjective && contrastClause(objective),
    lostValues > 0 && `gives no ${objective?.measure.name} on ${counted(lostValues, "task")}`,
    newlyFailed > 0 && `newly fails ${counted(newlyFailed, "task")}`,
    newlySolved > 0 && `newly solves ${counted(newlySolved, "task")}`,
    others > 0 && `has another verdict on ${counted(others, "task")}`,
    hasDifferentAnswers(change) && `answers ${counted(differentAnswers, "unchecked task")} differently`,
  );
}

/** The clauses that follow the solver's name. */
export function changeClauses(change: Change): string {
  const { time, timeByGroup, tasks, changedVerdicts } = change;
  const slowerIn = [...timeByGroup].flatMap(([group, contrast]) => (contrastTone(contrast) === "bad" ? group : []));
  if (tasks === 0) return "has no result to compare yet";
  return listed(
    compact(
      contrastClause(repeatedTime(change)),
      contrastTone(time) !== "bad" && slowerIn.length > 0 && `is slower in ${listedBriefly(slowerIn, 3)}`,
      ...outcomeClauses(change),
      changedVerdicts.length === 0 && "has the same verdicts",
    ),
  );
}

export function objectiveFigure(contrast: Contrast): ObjectiveFigure {
  const { value: change, ...interval } = contrastRise(contrast);
  return {
    change,
    isShare: contrast.sign !== 0,
    ...interval,
    conclusion: contrast.measure.direction && contrast.conclusion,
  };
}

export function revisionChange(change: NonNullable<Analysis["changes"]>[0]): RevisionChange {
  const time = repeatedTime(change);
  const objective = change.objective && objectiveFigure(change.objective);
  return {
    solver: change.solver,
    baseline: change.baseline,
    commit: change.revision.commit,
    ...contrastSpeedup(time),
    ...verdictChanges(change),
    objective,
    conclusion: time ? speedConclusion(time) : null,
    objectiveChange: objective?.isShare ? objective.change : null,
  };
}

/** The colour of a sentence about a change. `contrasts` are those that the sentence speaks of. */
export function changeTone(
  change: Change | undefined,
  contrasts = [change && repeatedTime(change), change?.objective],
): Tone | undefined {
  const { newlyFailed = 0, newlySolved = 0 } = change ? verdictChanges(change) : {};
  if (newlyFailed > 0) return "bad";
  return contrastTone(...contrasts) ?? (newlySolved > 0 ? "good" : undefined);
}

/** A step that is sure only in the light of the commits around it has no interval of its own. */
function stepClause(step: Contrast): string | undefined {
  if (step.reason === undefined || step.clock) return contrastClause(step);
  const ratio = formatRatio(Math.exp(Math.abs(step.estimate)));
  return `${step.estimate > 0 ? `takes ${ratio} as long` : `is ${ratio} as fast`}, as the commits around it confirm`;
}

/** What a commit changed, or "" where nothing is shown. */
function commitRemark({ reason, isMissing, change, step, changesObjective }: CommitPoint): string {
  if (reason !== undefined) return isMissing ? "is not there yet" : "does not build";
  return listed(
    compact(step && stepClause(step), ...(change ? outcomeClauses(change, changesObjective === true) : [])),
  );
}

export function commitRows({ record, solvers }: Analysis, { solver, points, overall }: CommitLine): CommitRow[] {
  return points.map((point) => {
    const { revision, variant, reason = null, speed, step, change, changesObjective } = point;
    const summary =
      variant === undefined ? undefined : solvers.find((row) => row.solver === record.variantLabel(variant));
    const changed = {
      speed: step,
      objective: changesObjective,
      verdicts: change?.changedVerdicts.length,
      answers: change && hasDifferentAnswers(change),
    };
    return {
      solver,
      commit: revision.commit,
      shortHash: revision.name,
      subject: revision.subject,
      buildError: reason,
      tasks: summary?.instances ?? 0,
      solved: summary ? solvedCount(summary.verdicts) : 0,
      medianMs: summary?.medianMs ?? null,
      ...contrastSpeedup(speed),
      mean: summary?.metrics?.[overall?.objective?.measure.name ?? ""]?.mean ?? null,
      changed: (["speed", "objective", "verdicts", "answers"] as const).filter((kind) => changed[kind]),
      remark: commitRemark(point),
    };
  });
}

function commitSentences({ solver, points, overall, resolution }: CommitLine): Sentence[] {
  const named = points.filter((point) => commitRemark(point) !== "");
  const built = points.filter(({ variant }) => variant !== undefined).map(({ revision }) => revision.name);
  if (!overall && named.length === 0) return [{ text: `No commit after ${built[0]} changed ${solver}.` }];
  const sentences = named.slice(0, COMMITS_NAMED).map((point): Sentence => {
    const { revision, change, step, changesObjective } = point;
    return {
      text: `At ${revision.name}, ${quotedLine(revision.subject)}, ${solver} ${commitRemark(point)}.`,
      tone: changeTone(change, [step, changesObjective ? change?.objective : undefined]),
    };
  });
  if (named.length > COMMITS_NAMED)
    sentences.push({ text: `The page's table names ${counted(named.length - COMMITS_NAMED, "more commit")}.` });
  if (named.length === 0)
    sentences.push({
      text: `None of ${counted(points.length - 1, "commit")} is shown to have made a difference to ${solver}.`,
    });
  if (overall)
    sentences.push({
      text: `From ${built[0]} to ${built.at(-1)}, ${solver} ${changeClauses(overall)}.`,
      tone: changeTone(overall),
    });
  if (resolution !== undefined)
    sentences.push({
      text:
        resolution < 2
          ? `A commit that changed its speed by under ${resolution < 1.009 ? formatShare(resolution - 1) : `${Math.ceil(100 * (resolution - 1))}%`} may go unnamed.`
          : "The repeats are too few or too noisy to be sure of naming even a commit that halved its speed.",
    });
  return sentences;
}

/** The answer to "did my change help?", where that was asked. */
export function changeSentences(analysis: Analysis, name: SolverNamer): Sentence[] {
  const { record, changes, commits = [], benchmark, ok } = analysis;
  const sentences = (changes ?? []).map(
    (change): Sentence => ({
      text: `Against ${change.revision.name}, ${name(change.solver)} ${changeClauses(change)}.`,
      tone: changeTone(change),
    }),
  );
  for (const revision of (changes && record.start.unbuilt) ?? [])
    sentences.push({ text: `Against ${revision.name}, ${revision.solver} is new, so it is only checked.` });
  sentences.push(...commits.flatMap(commitSentences));
  if (!benchmark && commits.length > 0) sentences.push({ text: "Only bench names changes in speed." });
  const gate = runGateOutcome(analysis);
  if (gate && (ok || gate.regressions.length > 0)) sentences.push(gateSentence(gate));
  else if (gate) {
    const cause = record.finished ? "has failures" : "is unfinished";
    sentences.push({ text: `The gate does not pass: the run ${cause}.`, tone: "bad" });
  }
  return sentences;
}
