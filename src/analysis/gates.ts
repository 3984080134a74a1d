// One rule for every gate: it passes when the whole interval is within the threshold, fails when the whole interval is
// past it, and is else undecided. So code past the threshold passes at most 1 time in 40, and equal code fails no more often.
import { percentOf } from "../core/option-values.ts";
import { hasRevisions, type Request } from "../core/options.ts";
import { isGivenUp, isSolverFault, isSuccess } from "../core/verdict.ts";
import { takesProblem } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { RISK } from "../stats/intervals.ts";
import { type Change, Changes, type Pair, type Risks } from "./changes.ts";
import { linesOfRevisions } from "./commits.ts";
import { type Contrast, gainIn } from "./contrast.ts";

/** Thresholds, as shares. At least one is set. */
export type Gates = Partial<Record<"failSlower" | "failWorse", number>>;

export function gatesOf(options: Pick<Request, keyof Gates>): Gates | undefined {
  const given = (["failSlower", "failWorse"] as const).flatMap((key) =>
    options[key] === undefined ? [] : [[key, percentOf(options[key]) / 100]],
  );
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** A benchmark asks its gate after these epochs, and at its end. Each look is a chance to err, and gets a share of the risk. */
export const LOOKS = [3, 6, 12, 24, 48, 96];

/** The usual risk, shared among all that a gate holds to a threshold: its changes, their measures and the groups. */
export function risksUnder({ failSlower, failWorse }: Gates, run: RunRecord, changes: number, looks = 1): Risks {
  const groups = new Set(run.instances.map((_, instance) => run.groupOf(instance))).size;
  const measures = (failSlower === undefined ? 0 : groups > 1 ? 2 : 1) + (failWorse === undefined ? 0 : 1);
  const risk = RISK / Math.max(changes, 1) / measures;
  return { time: risk / looks, group: risk / looks / groups, others: risk };
}

/** One contrast against its threshold. */
export interface Ruling {
  gate: keyof Gates;
  threshold: number;
  /** Missing where the run has no objective. */
  contrast: Contrast | undefined;
  group?: string;
  outcome: "within" | "past" | "undecided";
}

function rule(gate: keyof Gates, threshold: number, contrast: Contrast | undefined, group?: string): Ruling {
  const ruling = { gate, threshold, contrast, group };
  if (!contrast?.measure.direction || contrast.flaw) return { ...ruling, outcome: "undecided" };
  const [{ value, ciLow, ciHigh }, allowed] = [gainIn(contrast), -threshold * contrast.scale];
  if (ciHigh !== null && ciHigh < allowed) return { ...ruling, outcome: "past" };
  // A group has fewer instances, so its interval is wider. It stands in the way only while its estimate is past.
  const worst = group === undefined ? ciLow : value;
  return { ...ruling, outcome: worst !== null && worst >= allowed ? "within" : "undecided" };
}

/** From the worst: a fault, giving up, an answer, an accepted one. */
const standingOf = ({ verdict }: Pair[0]): number =>
  verdict === "AC" ? 3 : isSuccess(verdict) ? 2 : isGivenUp(verdict) || !isSolverFault(verdict) ? 1 : 0;

export interface GatedChange {
  change: Change;
  worseVerdicts: Pair[];
  /** The first is over all groups. */
  rulings: Ruling[];
}

export function gated(change: Change, { failSlower, failWorse }: Gates): GatedChange {
  const times = [[undefined, change.time] as const, ...(change.timeByGroup.size > 1 ? change.timeByGroup : [])];
  return {
    change,
    worseVerdicts: change.changedVerdicts.filter(([old, current]) => standingOf(current) < standingOf(old)),
    rulings: [
      ...(failSlower === undefined ? [] : times.map(([group, time]) => rule("failSlower", failSlower, time, group))),
      ...(failWorse === undefined ? [] : [rule("failWorse", failWorse, change.objective)]),
    ],
  };
}

/** Within a run, each solver is held against its own first revision, or else against the baseline. */
function gatedPairs(record: RunRecord): [old: number, current: number][] {
  const { variants, start, request } = record;
  const baseline = Math.max(variants.map(({ label }) => label).indexOf(start.baseline ?? ""), 0);
  const baselineFor = (problem: string): number =>
    takesProblem(variants[baseline], problem) ? baseline : variants.findIndex((spec) => takesProblem(spec, problem));
  const pairs = hasRevisions(request)
    ? linesOfRevisions(record).map((line) => [line[0], line[line.length - 1]])
    : variants.map((spec, variant) => [spec.kind === "builtin" ? baselineFor(spec.problem) : baseline, variant]);
  return pairs.filter((pair): pair is [number, number] => pair[0] !== pair[1]);
}

/** All the intervals of a run have its gate's risks, so that a change has one figure in every output. */
export function changesWithin(record: RunRecord): Changes {
  const gates = gatesOf(record.request);
  const looks = record.request.repeat === undefined ? LOOKS.length + 1 : 1;
  return new Changes(record, gates && risksUnder(gates, record, gatedPairs(record).length, looks));
}

/** Undefined without a gate. */
export function gatedWithin(changes: Changes): GatedChange[] | undefined {
  const gates = gatesOf(changes.record.request);
  return gates && gatedPairs(changes.record).map(([old, current]) => gated(changes.between(old, current), gates));
}
