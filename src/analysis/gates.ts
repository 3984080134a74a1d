// The gates `--fail-slower` and `--fail-worse` share one rule. A gate passes when the whole interval is within the
// threshold, fails when the whole interval is past it, and is undecided otherwise. So code past the threshold passes
// at most 1 time in 40, and equal code fails no more often.
import { parsePercent } from "../core/option-values.ts";
import { hasRevisions, type Request } from "../core/options.ts";
import { isGivenUp, isSolverFault, isSuccess } from "../core/verdict.ts";
import { takesProblem } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { RISK } from "../stats/intervals.ts";
import { type Change, type Pair, type Risks, VariantComparer } from "./changes.ts";
import { revisionLines } from "./commits.ts";
import { type Contrast, contrastGain } from "./contrast.ts";
import { MARGIN_OF_SINGLE_TIMES } from "./measures.ts";

/** The gates' thresholds as shares, so that 10% is 0.1. At least one is set. */
export type Gates = Partial<Record<"failSlower" | "failWorse", number>>;

export function requestedGates(options: Pick<Request, keyof Gates>): Gates | undefined {
  const given = (["failSlower", "failWorse"] as const).flatMap((key) =>
    options[key] === undefined ? [] : [[key, parsePercent(options[key]) / 100]],
  );
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** A benchmark checks its gate after these epochs and at its end. Each check may err, so they share the risk. */
export const GATE_CHECK_EPOCHS = [3, 6, 12, 24, 48, 96];

/** Splits the usual risk among all the gates' tests: over changes, measures, groups and repeated checks. */
export function gateRisks({ failSlower, failWorse }: Gates, run: RunRecord, changes: number, checks = 1): Risks {
  const groups = new Set(run.instances.map((_, instance) => run.instanceGroup(instance))).size;
  let measures = failWorse === undefined ? 0 : 1;
  // The time over all groups counts as one measure, and the times within the groups as another.
  if (failSlower !== undefined) measures += groups > 1 ? 2 : 1;
  const risk = RISK / Math.max(changes, 1) / measures;
  return { time: risk / checks, group: risk / checks / groups, others: risk };
}

/** One contrast against its threshold. */
export interface Ruling {
  gate: keyof Gates;
  threshold: number;
  /** The contrast is undefined for `--fail-worse` in a run that has no objective. */
  contrast: Contrast | undefined;
  group?: string;
  /** The contrast is of the times beside a count, and they show a slowdown or hint at one. */
  isSuspect?: boolean;
  outcome: "within" | "past" | "undecided";
}

function applyThreshold(gate: keyof Gates, threshold: number, contrast: Contrast | undefined, group?: string): Ruling {
  const ruling = { gate, threshold, contrast, group };
  if (!contrast?.measure.direction || contrast.flaw) return { ...ruling, outcome: "undecided" };
  const { value, ciLow, ciHigh } = contrastGain(contrast);
  const allowed = -threshold * contrast.scale;
  if (ciHigh !== null && ciHigh < allowed) return { ...ruling, outcome: "past" };
  // A group has fewer instances, so its interval is wider. It blocks a pass only if its estimate is past the threshold.
  const worst = group === undefined ? ciLow : value;
  return { ...ruling, outcome: worst !== null && worst >= allowed ? "within" : "undecided" };
}

/** Suspect times block a pass below this p-value, or this far past the threshold. Noisy CI must seldom meet either. */
const BLOCKING = { pValue: 0.002, excess: 0.2 };

/**
 * The ruling on the times of counted tasks, which need not prove anything. They fail the gate if they surely show a
 * slowdown past the threshold. They are suspect if their estimate is past it by more than noise and drift, and then block
 * a pass unless chance explains them well.
 */
function applyToClock(threshold: number, clock: Contrast, group?: string): Ruling {
  const { estimate, drift, measure, interval, pValue } = clock;
  const ruling = applyThreshold("failSlower", Math.max(threshold, measure.margin), clock, group);
  if (ruling.outcome === "past") return { ...ruling, isSuspect: true };
  const excess = Math.expm1(estimate - (drift ?? 0)) - threshold;
  const isSuspect = excess > (group === undefined && drift === undefined ? measure.margin : MARGIN_OF_SINGLE_TIMES);
  const blocks = isSuspect && (!interval || pValue < BLOCKING.pValue || excess > BLOCKING.excess);
  return { ...ruling, isSuspect, outcome: blocks ? "undecided" : "within" };
}

/** Orders verdicts from the worst: a fault, a limit or a spoiled task, an unchecked answer, an accepted answer. */
function verdictRank({ verdict }: Pair[0]): number {
  if (verdict === "AC") return 3;
  if (isSuccess(verdict)) return 2;
  return isGivenUp(verdict) || !isSolverFault(verdict) ? 1 : 0;
}

export interface GatedChange {
  change: Change;
  worseVerdicts: Pair[];
  /** The first ruling covers all groups. */
  rulings: Ruling[];
}

export function applyGates(change: Change, { failSlower, failWorse }: Gates): GatedChange {
  const times = [[undefined, change.time] as const, ...(change.timeByGroup.size > 1 ? change.timeByGroup : [])];
  return {
    change,
    worseVerdicts: change.changedVerdicts.filter(([old, current]) => verdictRank(current) < verdictRank(old)),
    rulings: [
      ...(failSlower === undefined
        ? []
        : times.flatMap(([group, time]) => {
            const ruling = applyThreshold("failSlower", failSlower, time, group);
            return time.clock && ruling.outcome !== "past"
              ? [ruling, applyToClock(failSlower, time.clock, group)]
              : ruling;
          })),
      ...(failWorse === undefined ? [] : [applyThreshold("failWorse", failWorse, change.objective)]),
    ],
  };
}

/** The variants that a run's gates and breakdowns compare: each solver with its first revision, or else with the baseline. */
export function comparedVariants(record: RunRecord): [old: number, current: number][] {
  const { variants, start, request } = record;
  const baseline = Math.max(variants.map(({ label }) => label).indexOf(start.baseline ?? ""), 0);
  const baselineFor = (problem: string): number =>
    takesProblem(variants[baseline], problem) ? baseline : variants.findIndex((spec) => takesProblem(spec, problem));
  const pairs = hasRevisions(request)
    ? revisionLines(record).map((line) => [line[0], line[line.length - 1]])
    : variants.map((spec, variant) => [spec.kind === "builtin" ? baselineFor(spec.problem) : baseline, variant]);
  return pairs.filter((pair): pair is [number, number] => pair[0] !== pair[1]);
}

/** Creates a run's comparer. All its intervals have the gates' risks, so a change reads the same in every output. */
export function createComparer(record: RunRecord): VariantComparer {
  const gates = requestedGates(record.request);
  const checks = record.request.repeat === undefined ? GATE_CHECK_EPOCHS.length + 1 : 1;
  return new VariantComparer(record, gates && gateRisks(gates, record, comparedVariants(record).length, checks));
}

/** Applies a run's gates to its variants. Returns undefined without a gate, and for a shard, whose merge is judged. */
export function applyRunGates(comparer: VariantComparer): GatedChange[] | undefined {
  const gates = requestedGates(comparer.record.request);
  if (comparer.record.isPart) return undefined;
  return (
    gates &&
    comparedVariants(comparer.record).map(([old, current]) => applyGates(comparer.between(old, current), gates))
  );
}
