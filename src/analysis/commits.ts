// `--commits`: each solver along its commits, and those at which its speed, its objective or its verdicts changed.
import { groupBy } from "../core/lists.ts";
import { type Revision, solverOf, type VariantSpec } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { NOISE_MARGIN } from "../stats/intervals.ts";
import { stepsIn } from "../stats/steps.ts";
import type { Change, Changes } from "./changes.ts";
import { type Contrast, isUnchanged, sureSign } from "./contrast.ts";

export interface CommitPoint {
  revision: Revision;
  /** Missing where it does not build, and `reason` says why. */
  variant?: number;
  reason?: string;
  isMissing?: boolean;
  /** Against the last commit before it that builds. */
  change?: Change;
  /** Its time against that of the first commit that was timed, and against the last before it where it made a step. */
  speed?: Contrast;
  step?: Contrast;
  changesObjective?: boolean;
}

export interface CommitLine {
  /** With its parameters. */
  solver: string;
  points: CommitPoint[];
  /** The last commit against the first, where those are two. */
  overall?: Change;
  /** The least ratio that a single commit's step would need to be named. */
  resolution?: number;
}

/** For each solver that has revisions, and each setting of its parameters: those variants, and last the working tree's. */
export function linesOfRevisions({ variants }: RunRecord): number[][] {
  const keyOf = (spec: VariantSpec): string => JSON.stringify([spec.revision?.solver ?? solverOf(spec), spec.params]);
  const lines = groupBy(variants.keys(), (variant) => keyOf(variants[variant]));
  // A commit may have joined the run after a later one.
  const placeOf = (variant: number): number => variants[variant].revision?.place ?? Number.MAX_SAFE_INTEGER;
  return [...lines.values()]
    .filter(([first]) => variants[first].revision)
    .map((line) => line.sort((a, b) => placeOf(a) - placeOf(b)));
}

/** Each commit is set against the last that shares timed tasks with it, so one that solves fewer is still placed. */
function noteSpeeds(changes: Changes, points: (CommitPoint & { variant: number })[]): number | undefined {
  const timed: { point: (typeof points)[0]; time: Contrast; logTimes: number[] }[] = [];
  for (const point of changes.record.samples.epochs > 1 ? points : []) {
    const last = timed.at(-1);
    const { time } = changes.between((last?.point ?? point).variant, point.variant);
    if (time.tasks === 0) continue;
    timed.push({ point, time, logTimes: time.trials.map((log, epoch) => log + (last?.logTimes[epoch] ?? 0)) });
    point.speed = changes.between(timed[0].point.variant, point.variant).time;
  }
  if (timed.length < 2) return undefined;
  const { steps, smallest } = stepsIn(timed.map(({ logTimes }) => logTimes));
  for (const [place, sign] of steps) {
    const { point, time } = timed[place];
    if (!time.flaw && sign * time.estimate > Math.log1p(NOISE_MARGIN)) point.step = time;
  }
  return Math.exp(smallest);
}

export function commitLinesOf(changes: Changes): CommitLine[] {
  const { variants, start } = changes.record;
  return linesOfRevisions(changes.record).map((line) => {
    const steps = line.map((variant, at) => (at > 0 ? changes.between(line[at - 1], variant) : undefined));
    // A solver that gave the same values at two commits does not vary by itself. Else any commit could be named by chance.
    const isSame = ({ objective }: Change): boolean => !objective?.tasks || isUnchanged(objective);
    const isExact = steps.some((change) => change?.objective && isUnchanged(change.objective));
    const built = steps.map((change, at) => ({
      ...{ variant: line[at], revision: variants[line[at]].revision as Revision, change },
      changesObjective:
        change &&
        (change.lostValues > 0 || (isExact ? !isSame(change) : sureSign(change.objective, line.length - 1) !== 0)),
    }));
    const [first, { solver }] = [variants[line[0]], built[0].revision];
    const unbuilt = (start.unbuilt ?? []).filter((revision) => revision.solver === solver);
    return {
      solver: solver + first.label.slice(solverOf(first).length),
      points: [
        ...built,
        ...unbuilt.map((revision) => ({ revision, reason: revision.reason, isMissing: revision.isMissing })),
      ].sort((a, b) => a.revision.place - b.revision.place),
      overall: line.length > 1 ? changes.between(line[0], line[line.length - 1]) : undefined,
      resolution: noteSpeeds(changes, built),
    };
  });
}
