// Sets a project's run against its earlier runs: against the best value of each instance, and against the run before.
// The earlier runs are only digests, except the run before, which is compared task by task as `compare` would.

import { groupBy, range } from "../core/lists.ts";
import { hasRevisions } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { isBetter } from "../stats/ranking.ts";
import { type Change, computeChange, type Matchup, type Pair, risksAmong } from "./changes.ts";
import { differingFile } from "./judges.ts";
import type { Standings } from "./ranking.ts";
import { findDifference, InstanceIndex, type RunDigest, valuesFor } from "./run-digest.ts";
import type { RankingRow } from "./types.ts";
import { findWorstTasks, isBehind, type WorstTask } from "./worst.ts";

const WORST_KEPT = 10;

/** What the earlier runs hold for one run. */
export interface Past {
  /** How many of them have the run's checker and objective, and how many have an objective but are not comparable. */
  runs: number;
  apart: number;
  /** The checker's file in which the latest of those others differs, if it is one. */
  changedFile?: string;
  /** For each of the run's instances, the best value of the earlier runs, and of those with this one. NaN is none. */
  earlierBest: Float64Array;
  best: Float64Array;
  /** `partners` has, for each of this run's instances, the same instance in the run before, or -1. */
  before?: { folder: string; record: RunRecord; partners: number[] };
}

export interface PastFindings extends Pick<Past, "runs" | "apart" | "changedFile"> {
  /** On how many instances the run has beaten all earlier runs, and on how many it has the first value. */
  newBest: number;
  firstValues: number;
  /** The changes are in the order of the ranking. */
  before?: { folder: string; note?: string; matchups: Matchup[]; changes: Change[] };
  /** The first of the ranking that is no older revision, or else the first of all, and its tasks that trail most. */
  leader: RankingRow;
  worst: WorstTask[];
}

/** The labels of a run's solvers, without those of older revisions. */
export const workingLabels = ({ variants }: RunRecord): string[] =>
  variants.flatMap(({ label, revision }) => (revision ? [] : label));

/** A project's solvers pair by label. Two runs of one solver each pair in any case, as after its parameters changed. */
export function pairSolvers(old: string[], current: string[]): [old: string, current: string][] {
  if (old.length === 1 && current.length === 1) return [[old[0], current[0]]];
  return current.filter((label) => old.includes(label)).map((label) => [label, label]);
}

const digestLabels = ({ solvers }: RunDigest): string[] => [
  ...new Set(solvers.flatMap(({ solver, commit }) => (commit ? [] : solver))),
];

/** Copies within a run pair in their order, so that no task counts twice. */
export function findPartners(numbers: Int32Array, oldNumbers: Int32Array): number[] {
  const waiting = groupBy(range(oldNumbers.length), (instance) => oldNumbers[instance]);
  return Array.from(numbers, (number) => waiting.get(number)?.shift() ?? -1);
}

/**
 * `earlier` is oldest first. The run before is the project's latest finished run that has a solver and half of the
 * instances of this one, so that a quick try on a few is passed over. Failing that, one instance will do. `readRecord`
 * gives its record, or undefined if it has just been deleted.
 */
export function gatherPast(
  run: RunDigest,
  earlier: RunDigest[],
  readRecord: (folder: string) => RunRecord | undefined,
): Past {
  const { direction = "max" } = run.objective ?? {};
  const comparable = earlier.filter((other) => findDifference(run, other) === undefined);
  const index = new InstanceIndex();
  const numbers = index.add(run.instances);
  const byNumber = new Float64Array(numbers.length).fill(Number.NaN);
  const addValues = (other: RunDigest): void => {
    const found = index.find(other.instances);
    for (const digest of other.solvers) {
      const values = valuesFor(run, other, digest);
      for (let task = 0; task < values.length; task++) {
        const number = found[digest.instances[task]];
        if (number >= 0 && (Number.isNaN(byNumber[number]) || isBetter(values[task], byNumber[number], direction)))
          byNumber[number] = values[task];
      }
    }
  };
  const bestSoFar = (): Float64Array => Float64Array.from(numbers, (number) => byNumber[number]);
  comparable.forEach(addValues);
  const earlierBest = bestSoFar();
  addValues(run);
  const candidates = comparable.filter(
    (other) =>
      other.isProject &&
      !other.whyUnlisted &&
      !other.isUnderWay &&
      pairSolvers(digestLabels(other), digestLabels(run)).length > 0,
  );
  const latestSharing = (fewest: number): RunDigest | undefined =>
    candidates.findLast(
      (other) => findPartners(numbers, index.find(other.instances)).filter((at) => at >= 0).length >= fewest,
    );
  const previous = latestSharing(numbers.length / 2) ?? latestSharing(1);
  const record = previous && readRecord(previous.folder);
  const apart = earlier.filter((other) => other.objective && other.solvers.length > 0 && findDifference(run, other));
  return {
    runs: comparable.length,
    apart: apart.length,
    changedFile: apart.length > 0 ? differingFile(run.judge, apart[apart.length - 1].judge) : undefined,
    earlierBest,
    best: bestSoFar(),
    before: record && {
      folder: previous.folder,
      record,
      partners: findPartners(numbers, index.find(previous.instances)),
    },
  };
}

function matchWithRunBefore(record: RunRecord, { record: old, partners }: NonNullable<Past["before"]>): Matchup[] {
  const variantsByLabel = (run: RunRecord): Map<string, number> =>
    new Map(run.variants.map(({ label }, variant) => [label, variant]));
  const [before, after] = [old, record].map(variantsByLabel);
  // An instance's seeds are averaged, so where the runs have none in common, they can pair in their order.
  const hasSharedSeed = record.seeds.some((seed) => old.seeds.includes(seed));
  const oldSeeds = hasSharedSeed ? record.seeds : record.seeds.map((_, at) => old.seeds[at % old.seeds.length]);
  return pairSolvers(workingLabels(old), workingLabels(record)).map(([baseline, solver]) => {
    const pairs = partners.flatMap((partner, instance) =>
      record.seeds.map((seed, at) => [
        partner >= 0 && old.results.get({ instance: partner, variant: before.get(baseline) ?? 0, seed: oldSeeds[at] }),
        record.results.get({ instance, variant: after.get(solver) ?? 0, seed }),
      ]),
    );
    return { solver, baseline, old, pairs: pairs.filter((pair): pair is Pair => pair.every(Boolean)) };
  });
}

function compareWithRunBefore(
  record: RunRecord,
  before: NonNullable<Past["before"]>,
  standings: Standings,
): PastFindings["before"] {
  const ranked = standings.rankings.flatMap(({ rows }) => rows.map(({ solver }) => solver));
  const matchups = matchWithRunBefore(record, before).sort(
    (a, b) => ranked.indexOf(a.solver) - ranked.indexOf(b.solver),
  );
  const risks = risksAmong(matchups.length);
  const changes = matchups.map(({ old, pairs, solver, baseline }) =>
    computeChange([old, record], { solver, baseline }, pairs, { risks }),
  );
  return { folder: before.folder, note: before.record.request.note, matchups, changes };
}

/** A run with revisions is asked about those, so it is not also compared with the run before. */
export function compareWithPast(record: RunRecord, past: Past, standings: Standings): PastFindings {
  const { runs, apart, changedFile, earlierBest, best, before } = past;
  const raised = earlierBest.filter((value, instance) => !Number.isNaN(best[instance]) && value !== best[instance]);
  const [{ rows }] = standings.rankings;
  const working = workingLabels(record);
  const leader = rows.find(({ solver }) => working.includes(solver)) ?? rows[0];
  const isLeaders = ({ variant }: Result): boolean => record.variantLabel(variant) === leader.solver;
  const firstValues = raised.filter(Number.isNaN).length;
  return {
    runs,
    apart,
    changedFile,
    newBest: raised.length - firstValues,
    firstValues,
    before: before && !hasRevisions(record.request) ? compareWithRunBefore(record, before, standings) : undefined,
    leader,
    worst: findWorstTasks(record, WORST_KEPT, isLeaders).filter(isBehind),
  };
}
