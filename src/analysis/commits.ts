// The analysis for `--commits`: follows each solver along its commits, and finds the commits at which its speed, its
// objective or its verdicts changed.
import { groupBy } from "../core/lists.ts";
import { baseSolverLabel, type Revision, type VariantSpec } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { findSteps } from "../stats/steps.ts";
import type { Change, VariantComparer } from "./changes.ts";
import { type Contrast, isUnchanged, significantSign } from "./contrast.ts";
import { COUNTED } from "./measures.ts";

export interface CommitPoint {
  revision: Revision;
  /** A commit that does not build has no variant, and `reason` says why. */
  variant?: number;
  reason?: string;
  /** The solver does not exist yet at this commit. */
  isMissing?: boolean;
  /** The change from the last earlier commit that builds. */
  change?: Change;
  /** The commit's time against that of the first commit that was timed. */
  speed?: Contrast;
  /** The commit's time against that of the previous timed commit. It is set only where the speed steps up or down. */
  step?: Contrast;
  changesObjective?: boolean;
}

export interface CommitLine {
  /** The solver's label, with its parameters. */
  solver: string;
  points: CommitPoint[];
  /** The last commit against the first, if at least two commits build. */
  overall?: Change;
  /** The smallest ratio of times that would be detected as a step at a single commit. */
  resolution?: number;
}

/**
 * Returns a line of variants for each solver that has revisions, and for each setting of its parameters. A line has
 * the revisions in order, followed by the working tree's variant if the run has one.
 */
export function revisionLines({ variants }: RunRecord): number[][] {
  const lineKey = (spec: VariantSpec): string =>
    JSON.stringify([spec.revision?.solver ?? baseSolverLabel(spec), { ...spec.params, ...spec.revision?.inPlaceOf }]);
  const lines = groupBy(variants.keys(), (variant) => lineKey(variants[variant]));
  // A commit may have joined the run after a later one.
  const placeInLine = (variant: number): number => variants[variant].revision?.place ?? Number.MAX_SAFE_INTEGER;
  return [...lines.values()]
    .filter(([first]) => variants[first].revision)
    .map((line) => line.sort((a, b) => placeInLine(a) - placeInLine(b)));
}

/** `contrasts` have each point against the one before. Returns those at which the level steps, by their place. */
function findStepsIn(contrasts: Contrast[]): { steps: Map<number, Contrast>; smallest: number } {
  const table: number[][] = [];
  for (const { trials } of contrasts) table.push(trials.map((log, epoch) => log + (table.at(-1)?.[epoch] ?? 0)));
  const { steps, smallest } = findSteps(table, contrasts[0].measure === COUNTED);
  const sure = [...steps].filter(([place, sign]) => {
    const { flaw, estimate, measure } = contrasts[place];
    return !flaw && sign * estimate > Math.log1p(measure.margin);
  });
  return { steps: new Map(sure.map(([place]) => [place, contrasts[place]])), smallest };
}

/**
 * Fills in each point's `speed` and `step`, and returns the line's resolution. Each commit is compared with the
 * previous timed commit on the tasks that they share, so a commit that solves fewer tasks can still be placed.
 */
function fillInSpeeds(comparer: VariantComparer, points: (CommitPoint & { variant: number })[]): number | undefined {
  const { samples, speeds } = comparer.record;
  const timed: { point: (typeof points)[0]; time: Contrast }[] = [];
  for (const point of speeds.epochs > 1 ? points : []) {
    const { time } = comparer.between((timed.at(-1)?.point ?? point).variant, point.variant);
    if (time.tasks === 0) continue;
    timed.push({ point, time });
    point.speed = comparer.between(timed[0].point.variant, point.variant).time;
  }
  if (timed.length < 2) return undefined;
  const { steps, smallest } = findStepsIn(timed.map(({ time }) => time));
  // A step in time is named too, unless the counts step the same way.
  const clocks = samples.epochs > 1 ? timed.flatMap(({ time }) => time.clock ?? []) : [];
  for (const [place, clock] of clocks.length > 0 ? findStepsIn(clocks).steps : [])
    if (clock.estimate * (steps.get(place)?.estimate ?? 0) <= 0) steps.set(place, clock);
  for (const [place, step] of steps) timed[place].point.step = step;
  return Math.exp(smallest);
}

export function buildCommitLines(comparer: VariantComparer): CommitLine[] {
  const { variants, start } = comparer.record;
  return revisionLines(comparer.record).map((line) => {
    const changes = line.map((variant, at) => (at > 0 ? comparer.between(line[at - 1], variant) : undefined));
    // A solver that gave the same values at two commits is deterministic, so any difference counts. For other solvers
    // a difference must be significant, or any commit could be named by chance.
    const isDeterministic = changes.some((change) => change?.objective && isUnchanged(change.objective));
    const changesObjective = ({ objective, lostValues }: Change): boolean => {
      if (lostValues > 0) return true;
      if (!isDeterministic) return significantSign(objective, line.length - 1) !== 0;
      return objective !== undefined && objective.tasks > 0 && !isUnchanged(objective);
    };
    const built = changes.map((change, at) => ({
      variant: line[at],
      revision: variants[line[at]].revision as Revision,
      change,
      changesObjective: change && changesObjective(change),
    }));
    const first = variants[line[0]];
    const { solver } = built[0].revision;
    const unbuilt = (start.unbuilt ?? []).filter((revision) => revision.solver === solver);
    // The line is named by the values that all its commits have.
    const shared = Object.entries(first.params ?? {}).flatMap(([name, value]) =>
      line.every((variant) => variants[variant].params?.[name] === value) ? `${name}=${value}` : [],
    );
    return {
      solver: shared.length > 0 ? `${solver}[${shared.join(",")}]` : solver,
      points: [
        ...built,
        ...unbuilt.map((revision) => ({ revision, reason: revision.reason, isMissing: revision.isMissing })),
      ].sort((a, b) => a.revision.place - b.revision.place),
      overall: line.length > 1 ? comparer.between(line[0], line[line.length - 1]) : undefined,
      resolution: fillInSpeeds(comparer, built),
    };
  });
}
