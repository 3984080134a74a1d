// Turns a search's record into findings: the chosen setting, the others' estimates, and each parameter's effect.
import { groupBy } from "../../core/lists.ts";
import { createRandom } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import { settingToValues } from "../../core/space/space.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { WrongAnswer } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { KernelLearner } from "../../stats/regression/learning.ts";
import { type Effect, estimateEffects } from "./effects.ts";
import { currentFinalists, evaluateFinalTest, type FinalTest } from "./final-test.ts";
import { CostModel, valuesToPoint } from "./model.ts";
import {
  buildOutcomes,
  type Cost,
  objectiveSign,
  START_VARIANT,
  taskCost,
  trainingResults,
  tuningSpec,
} from "./outcomes.ts";
import { type Trap, WrongAnswers } from "./wrong-answers.ts";

const LEARNING_STEPS = 120;

/** A setting that the search tried. */
export interface Trial {
  variant: number;
  tasks: number;
  solved: number;
  /** The expected objective on a typical training instance, or null for a setting that was wrong or solved nothing. */
  estimate: number | null;
}

export interface TuningFindings {
  /** The tasks of the search, without those of the final test. */
  spent: { tasks: number; failed: number; capped: number };
  /** The chosen setting comes first, followed by the others from best to worst. */
  trials: Trial[];
  /** Each change of the leading setting, with an estimate that is based on the whole search. */
  leaderChanges: { tasks: number; variant: number; estimate: number }[];
  /** The costs in these curves have the objective's own sign. */
  effects: Effect[];
  /** The first wrong answer of each setting that gave any. */
  wrong: WrongAnswer[];
  /** An instance on which every setting was wrong. */
  suspectInstance: number | undefined;
  /** An example result, if the search solved no task at all. */
  unsolvedExample: Result | undefined;
  /** The final test of each finalist, once the run is finished. */
  tests: FinalTest[];
  /** The setting to use. While the run is unfinished, it is the best so far. */
  chosen: number | undefined;
}

/** Chooses the start, unless the final test shows a gain over it, or the start itself is wrong or solves nothing. */
function chooseSetting(
  record: RunRecord,
  tests: FinalTest[],
  ranked: number[],
  wrong: WrongAnswers,
): number | undefined {
  if (!record.finished) return record.leads.findLast(({ variant }) => !wrong.has(variant))?.variant ?? ranked[0];
  const finalist = currentFinalists(record).at(-1)?.variant;
  const test = tests.at(-1);
  if (finalist === undefined) return undefined;
  const isStartSound =
    !evaluateFinalTest(record, START_VARIANT, wrong).fault && (test !== undefined || ranked.includes(START_VARIANT));
  const showsGain = test?.conclusion === "better" || test?.conclusion === "solves more";
  if (!test?.fault && !wrong.has(finalist) && (showsGain || !isStartSound)) return finalist;
  return isStartSound ? START_VARIANT : undefined;
}

export function analyseTuning(record: RunRecord): TuningFindings {
  const { space } = tuningSpec(record);
  const { leads } = record;
  const sign = objectiveSign(record);
  const results = trainingResults(record);
  const wrong = new WrongAnswers(record);
  const outcomes = buildOutcomes(record, results, wrong);
  const settings = record.variants.map(({ params = {} }) => settingToValues(space, params));
  const learner = new KernelLearner(space.parameters.length, createRandom(1));
  const model = new CostModel(
    settings.map((values) => valuesToPoint(space, values)),
    outcomes,
    learner,
    LEARNING_STEPS,
  );
  const ranked = model.ranking(wrong);
  const finalists = record.finished ? currentFinalists(record) : [];
  const tests = finalists
    .map(({ variant }) => evaluateFinalTest(record, variant, wrong))
    .filter(({ tasks }) => tasks > 0);
  const chosen = chooseSetting(record, tests, ranked, wrong);

  const estimatedObjective = (variant: number): number => sign * model.estimateCost(variant);
  const places = new Map(ranked.map((variant, place) => [variant, variant === chosen ? -1 : place]));
  const trials = [...groupBy(results, ({ variant }) => variant)].map(
    ([variant, tasks]): Trial => ({
      variant,
      tasks: tasks.length,
      solved: tasks.filter(({ verdict }) => isSuccess(verdict)).length,
      estimate: model.solved[variant] > 0 ? estimatedObjective(variant) : null,
    }),
  );
  const leadChanges = leads.filter(({ variant }, at) => variant !== leads[at - 1]?.variant || at === leads.length - 1);
  const best = [chosen ?? [], ranked].flat().map((variant) => settings[variant]);
  const effects = ranked.length > 1 ? estimateEffects(space, model, best) : [];
  const ends = results.map((result) => taskCost(record, result)?.end ?? "failed");
  const countEnds = (wanted: Cost["end"]): number => ends.filter((end) => end === wanted).length;
  const isFatal = ({ instance, caught }: Trap): boolean =>
    caught > 2 && !results.some((result) => result.instance === instance && isSuccess(result.verdict));
  return {
    spent: { tasks: results.length, failed: countEnds("failed"), capped: countEnds("capped") },
    trials: trials.sort((a, b) => (places.get(a.variant) ?? ranked.length) - (places.get(b.variant) ?? ranked.length)),
    leaderChanges: leadChanges.map(({ tasks, variant }) => ({ tasks, variant, estimate: estimatedObjective(variant) })),
    effects: effects.map((effect) => ({
      ...effect,
      curve: effect.curve.map(({ value, cost, low, high }) => ({
        value,
        cost: sign * cost,
        low: sign * low,
        high: sign * high,
      })),
    })),
    wrong: [...wrong.all.values()],
    suspectInstance: wrong.traps.find(isFatal)?.instance,
    unsolvedExample: countEnds("solved") > 0 ? undefined : (results[0] ?? record.results.all()[0]),
    tests,
    chosen,
  };
}
