// When a benchmark has had enough epochs: once its gate can decide, or else once its intervals are narrow.
import { VariantComparer } from "../../analysis/changes.ts";
import type { Contrast } from "../../analysis/contrast.ts";
import {
  applyRunGates,
  comparedVariants,
  createComparer,
  GATE_CHECK_EPOCHS,
  type GatedChange,
} from "../../analysis/gates.ts";
import { groupBy, range } from "../../core/lists.ts";
import type { Task } from "../../core/result.ts";
import type { RunRecord } from "../../record/record.ts";
import { confidenceInterval, estimateMean } from "../../stats/intervals.ts";

const STEADY_HALF_WIDTH = 0.015;
const FEWEST_STEADY = 6;
/** How many narrow intervals in a row it takes. The first may be narrow by luck, and would miss the truth too often. */
const IN_A_ROW = 5;

/** Whether the interval was narrow after each of the last few epochs. `trials` has a logarithm for each epoch. */
export const isSteady = (trials: number[]): boolean =>
  range(IN_A_ROW).every((back) => {
    const count = trials.length - back;
    return (
      count >= FEWEST_STEADY &&
      confidenceInterval({ ...estimateMean(trials.slice(0, count)), value: 0 })[1] <= STEADY_HALF_WIDTH
    );
  });

/** Whether each speed-up over the baseline is steady, overall and in each group, or else a lone variant's time. */
export function areEstimatesSteady(record: RunRecord, tasks: Task[]): boolean {
  const { samples, results, start } = record;
  if (samples.epochs < FEWEST_STEADY + IN_A_ROW - 1) return false;
  const complete = tasks.filter((task) => samples.isComplete(task));
  return [...groupBy(complete, ({ instance }) => results.instanceProblem(instance))].every(([problem, timed]) => {
    const variants = [...new Set(timed.map(({ variant }) => variant))].sort((a, b) => a - b);
    if (variants.length === 1) return isSteady(samples.logTimes(timed));
    const baseline = variants.find((variant) => record.variantLabel(variant) === start.baseline) ?? variants[0];
    return variants.every((variant) => {
      if (variant === baseline) return true;
      const { time, timeByGroup } = new VariantComparer(record).between(
        baseline,
        variant,
        (task) => task.problem === problem,
      );
      return [time, ...timeByGroup.values()].every(({ tasks, trials }) => tasks === 0 || isSteady(trials));
    });
  });
}

const gatedChanges = (record: RunRecord): GatedChange[] => applyRunGates(createComparer(record)) ?? [];

/** The contrasts that keep the gate undecided, and that more epochs would narrow. A regression leaves none. */
function undecidedContrasts(gated: GatedChange[]): Contrast[] {
  const rulings = gated.flatMap(({ rulings }) => rulings);
  if (gated.some(({ worseVerdicts }) => worseVerdicts.length > 0) || rulings.some(({ outcome }) => outcome === "past"))
    return [];
  return rulings.flatMap(({ gate, outcome, isSuspect, contrast }) =>
    gate === "failSlower" && (outcome === "undecided" || isSuspect) && contrast?.tasks && !contrast.flaw
      ? contrast
      : [],
  );
}

/** Whether the gate has found a regression, or more epochs could decide nothing. It looks only after certain epochs. */
export function hasGateDecided(record: RunRecord): boolean {
  const look = GATE_CHECK_EPOCHS.indexOf(record.samples.epochs);
  if (look < 0) return false;
  const gated = gatedChanges(record);
  // The first few times may agree by chance, which must not overrule a count.
  if (look === 0 && gated.some(({ rulings }) => rulings.some(({ isSuspect }) => isSuspect))) return false;
  return undecidedContrasts(gated).length === 0;
}

function speedContrasts(record: RunRecord): Contrast[] {
  const comparer = new VariantComparer(record);
  return comparedVariants(record).map(([old, current]) => comparer.between(old, current).time);
}

/** For times that only check the counts: whether each difference in time is either sure, or seems to be within noise. */
export const areTimesClear = (record: RunRecord): boolean =>
  GATE_CHECK_EPOCHS.includes(record.samples.epochs) &&
  speedContrasts(record).every(
    ({ clock }) => !clock?.reason || clock.flaw || !(Math.abs(clock.estimate) > Math.log1p(clock.measure.margin)),
  );

/** Whether more counts could decide the gate, or a comparison that has none. */
export function areCountsUndecided(record: RunRecord): boolean {
  if (record.request.failSlower !== undefined && !record.isPart)
    return undecidedContrasts(gatedChanges(record)).some(({ clock }) => clock);
  return speedContrasts(record).some(({ reason }) => reason === "noisy timings");
}
