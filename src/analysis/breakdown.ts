// `--by`: a run's figures and contrasts, apart for each value or range of a feature. Among many parts, one would differ
// by chance. So all the parts that are shown together share the usual risk, and equal code has one named 1 time in 20.

import { groupBy, range, sum } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { type BreakdownSpec, parseBreakdown } from "../core/option-values.ts";
import type { Feature } from "../record/entries.ts";
import type { RunRecord } from "../record/record.ts";
import { type Change, computeChange, type Matchup, risksAmong } from "./changes.ts";
import { type Contrast, significantSign } from "./contrast.ts";
import { FailFastState } from "./fail-fast.ts";
import { runObjective, SINGLE_TIME } from "./measures.ts";
import { type Series, seriesByProblem } from "./series.ts";
import { computeTotals, findBestValues } from "./totals.ts";
import { NO_VALUE, type Totals } from "./types.ts";

/** A number with more values than this leaves too few instances to each, so it also gets an overview in ranges. */
const MOST_VALUES = 10;
const OVERVIEW_RANGES = 5;

/** The instances that have one value of a feature, or a value in one range. */
export interface Part {
  /** The value, or a range such as `10..19`. */
  value: string;
  instances: number[];
}

/** One solver in one part. */
export interface PartRow extends Totals {
  value: string;
  solver: string;
  instances: number;
  /** The solver against what it is compared with, in the objective or else in time. */
  change?: { baseline: string; contrast: Contrast; conclusion: Contrast["conclusion"] };
}

export interface Breakdown {
  feature: string;
  problem: string;
  /** An `overview` was not asked for. It stands in for the `detail` wherever room is short, and in conclusions. */
  kind: "plain" | "overview" | "detail";
  parts: Part[];
  rows: PartRow[];
}

type Value = Feature["values"][0];

/** Cuts groups into stretches of about equal size, and splits no group. */
function cutEvenly(groups: number[][], count: number): number[][][] {
  const stretches: number[][][] = [];
  let left = sum(groups.map(({ length }) => length));
  for (let first = 0; first < groups.length; ) {
    const toCome = count - stretches.length;
    let end = first + 1;
    let size = groups[first].length;
    // A group joins while that brings the stretch nearer to its share, and leaves a group for each later stretch.
    while (end <= groups.length - toCome && size + groups[end].length / 2 <= left / toCome)
      size += groups[end++].length;
    stretches.push(groups.slice(first, end));
    left -= size;
    first = end;
  }
  return stretches;
}

/** Numbers come first, then texts, and last the instances that lack a value. */
export function splitIntoParts(instances: number[], values: Value[], ranges?: number): Part[] {
  const byValue = groupBy(instances, (instance) => values[instance] ?? null);
  const all = [...byValue.keys()];
  const numbers = all.filter((value) => typeof value === "number").sort((a, b) => a - b);
  const texts = all.filter((value) => typeof value === "string").sort(naturalOrder);
  const groups = numbers.map((value) => byValue.get(value) ?? []);
  const stretches = cutEvenly(groups, Math.min(ranges ?? groups.length, groups.length)).map((stretch): Part => {
    const [low, high] = [stretch[0], stretch[stretch.length - 1]].map(([instance]) => values[instance]);
    return { value: low === high ? `${low}` : `${low}..${high}`, instances: stretch.flat().sort((a, b) => a - b) };
  });
  const others = [...texts, ...(byValue.has(null) ? [null] : [])];
  return [...stretches, ...others.map((value) => ({ value: value ?? NO_VALUE, instances: byValue.get(value) ?? [] }))];
}

function featureValues({ start, results, instanceCount }: RunRecord, feature: string): Value[] {
  const size = (instance: number): Value => results.read(results.instanceRows(instance)[0]).n ?? null;
  return (
    start.features?.find(({ name }) => name === feature)?.values ??
    range(instanceCount).map((instance) => (results.instanceProblem(instance) === undefined ? null : size(instance)))
  );
}

function partitions(record: RunRecord, { feature, ranges }: BreakdownSpec, problem: string): Omit<Breakdown, "rows">[] {
  const values = featureValues(record, feature);
  const instances = range(record.instanceCount).filter(
    (instance) => record.results.instanceProblem(instance) === problem && !record.isInvalid(instance),
  );
  const parts = splitIntoParts(instances, values, ranges);
  const numbers = new Set(instances.map((instance) => values[instance]).filter((value) => typeof value === "number"));
  if (ranges !== undefined || numbers.size <= MOST_VALUES) return [{ feature, problem, kind: "plain", parts }];
  return [
    { feature, problem, kind: "overview", parts: splitIntoParts(instances, values, OVERVIEW_RANGES) },
    { feature, problem, kind: "detail", parts },
  ];
}

/** Solving more or fewer tasks decides too. A gain in the measure does not count where fewer tasks are solved. */
function conclude({ solved }: Change, contrast: Contrast): Contrast["conclusion"] {
  const [bySolved, byMeasure] = [solved, contrast].map((some) => significantSign(some));
  if (contrast.flaw || byMeasure * solved.estimate < 0) return "inconclusive";
  if (bySolved + byMeasure !== 0) return bySolved + byMeasure > 0 ? "better" : "worse";
  return contrast.conclusion === "tie" && !solved.estimate ? "tie" : "inconclusive";
}

/** Returns the matchup's change in each of the parts. `tests` is the number of tests that share the risk. */
function changesByPart(record: RunRecord, matchup: Matchup, parts: Part[], tests: number): PartRow["change"][] {
  const { old, solver, baseline } = matchup;
  const byInstance = groupBy(matchup.pairs, ([, { instance }]) => instance);
  const options = { risks: risksAmong(tests), time: record.isRankedByCpu ? SINGLE_TIME : undefined };
  return parts.map(({ instances }) => {
    const pairs = instances.flatMap((instance) => byInstance.get(instance) ?? []);
    if (pairs.length === 0) return undefined;
    const change = computeChange([old, record], { solver, baseline }, pairs, options);
    const contrast = change.objective?.measure.direction ? change.objective : change.time;
    return { baseline, contrast, conclusion: conclude(change, contrast) };
  });
}

/** A matchup is tested in its measure, and also in what is solved if any verdict has changed. */
const testsIn = ({ pairs }: Matchup): number =>
  pairs.some(([old, current]) => old.verdict !== current.verdict) ? 2 : 1;

export function breakDown(record: RunRecord, series: Series[], matchups: Matchup[]): Breakdown[] {
  const specs = [...new Set([record.request.by ?? []].flat())].map(parseBreakdown);
  const problems = seriesByProblem(series);
  const objective = runObjective(record);
  const best = objective ? findBestValues(record, objective).best : undefined;
  const failFast = new FailFastState(record);
  const all = specs.flatMap((spec) => [...problems.keys()].flatMap((problem) => partitions(record, spec, problem)));
  const matchupsOn = (problem: string): Matchup[] =>
    matchups.filter(({ pairs }) => pairs.some(([, task]) => task.problem === problem));
  const countTests = (some: typeof all): number =>
    sum(some.map(({ parts, problem }) => parts.length * sum(matchupsOn(problem).map(testsIn))));
  const shown = all.filter(({ kind }) => kind !== "detail");
  return all.map((partition) => {
    const { parts, problem, kind } = partition;
    const entrants = problems.get(problem) ?? [];
    const tests = countTests(kind === "detail" ? all : shown);
    const changes = new Map(
      matchupsOn(problem).map((matchup) => [matchup.solver, changesByPart(record, matchup, parts, tests)]),
    );
    // Without a rival or a known value, every task is its own best.
    const hasYardstick = entrants.length > 1 || record.knownValues !== undefined;
    const rows = parts.flatMap(({ value, instances }, part) => {
      const { totals } = computeTotals(record, entrants, failFast, best, instances);
      return entrants.map(
        ({ solver }, at): PartRow => ({
          ...totals[at],
          relative: hasYardstick ? totals[at].relative : null,
          value,
          solver,
          instances: instances.length,
          change: changes.get(solver)?.[part],
        }),
      );
    });
    return { ...partition, rows };
  });
}
