// All that the record of a search shows.
import { groupBy } from "../../core/lists.ts";
import { createRandom } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import { valuesOf } from "../../core/space/space.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { WrongAnswer } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { KernelLearner } from "../../stats/regression/learning.ts";
import { type Effect, effectsOf } from "./effects.ts";
import { type FinalTest, finalistsOf, finalTestOf } from "./final-test.ts";
import { CostModel, pointOf } from "./model.ts";
import { type Cost, costOf, outcomesOf, START, searchResultsOf, signOf, tuningOf } from "./outcomes.ts";
import { type Trap, WrongAnswers } from "./wrong-answers.ts";

const LEARNING_STEPS = 120;

export interface Trial {
  variant: number;
  tasks: number;
  solved: number;
  /** Of the objective on a typical training instance. Null for a setting that was wrong, or has solved nothing. */
  estimate: number | null;
}

export interface TuningFindings {
  /** Of the search alone. */
  spent: { tasks: number; failed: number; capped: number };
  /** The chosen setting first, and then from the best. */
  trials: Trial[];
  /** Each change of the leader, as the whole search sees it in the end. */
  course: { tasks: number; variant: number; estimate: number }[];
  /** Their costs are values of the objective. */
  effects: Effect[];
  /** One for each setting that gave any. */
  wrong: WrongAnswer[];
  /** An instance on which every setting was wrong. */
  suspect: number | undefined;
  /** Where the search has no result of any use: one of them. */
  hopeless: Result | undefined;
  /** One for each finalist, once the run is finished. */
  tests: FinalTest[];
  /** The setting to use. While the run is unfinished, the best so far. */
  chosen: number | undefined;
}

/** The start, unless the final test shows a gain over it, or the start itself is wrong or solves nothing there. */
function choose(record: RunRecord, tests: FinalTest[], ranked: number[], wrong: WrongAnswers): number | undefined {
  if (!record.finished) return record.leads.findLast(({ variant }) => !wrong.has(variant))?.variant ?? ranked[0];
  const [finalist, test] = [finalistsOf(record).at(-1)?.variant, tests.at(-1)];
  if (finalist === undefined) return undefined;
  const isStartSound = !finalTestOf(record, START, wrong).fault && (test !== undefined || ranked.includes(START));
  const showsGain = test?.conclusion === "better" || test?.conclusion === "solves more";
  if (!test?.fault && !wrong.has(finalist) && (showsGain || !isStartSound)) return finalist;
  return isStartSound ? START : undefined;
}

export function tuningFindingsOf(record: RunRecord): TuningFindings {
  const { space } = tuningOf(record);
  const { leads } = record;
  const sign = signOf(record);
  const results = searchResultsOf(record);
  const wrong = new WrongAnswers(record);
  const outcomes = outcomesOf(record, results, wrong);
  const settings = record.variants.map(({ params = {} }) => valuesOf(space, params));
  const learner = new KernelLearner(space.parameters.length, createRandom(1));
  const model = new CostModel(
    settings.map((values) => pointOf(space, values)),
    outcomes,
    learner,
    LEARNING_STEPS,
  );
  const ranked = model.ranking(wrong);
  const finalists = record.finished ? finalistsOf(record) : [];
  const tests = finalists.map(({ variant }) => finalTestOf(record, variant, wrong)).filter(({ tasks }) => tasks > 0);
  const chosen = choose(record, tests, ranked, wrong);

  const estimateOf = (variant: number): number => sign * model.estimateOf(variant);
  const places = new Map(ranked.map((variant, place) => [variant, variant === chosen ? -1 : place]));
  const trials = [...groupBy(results, ({ variant }) => variant)].map(
    ([variant, own]): Trial => ({
      variant,
      tasks: own.length,
      solved: own.filter(({ verdict }) => isSuccess(verdict)).length,
      estimate: model.solved[variant] > 0 ? estimateOf(variant) : null,
    }),
  );
  const changes = leads.filter(({ variant }, at) => variant !== leads[at - 1]?.variant || at === leads.length - 1);
  const best = [chosen ?? [], ranked].flat().map((variant) => settings[variant]);
  const effects = ranked.length > 1 ? effectsOf(space, model, best) : [];
  const ends = results.map((result) => costOf(record, result)?.end ?? "failed");
  const countOf = (wanted: Cost["end"]): number => ends.filter((end) => end === wanted).length;
  const isFatal = ({ instance, caught }: Trap): boolean =>
    caught > 2 && !results.some((own) => own.instance === instance && isSuccess(own.verdict));
  return {
    spent: { tasks: results.length, failed: countOf("failed"), capped: countOf("capped") },
    trials: trials.sort((a, b) => (places.get(a.variant) ?? ranked.length) - (places.get(b.variant) ?? ranked.length)),
    course: changes.map(({ tasks, variant }) => ({ tasks, variant, estimate: estimateOf(variant) })),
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
    suspect: wrong.traps.find(isFatal)?.instance,
    hopeless: countOf("solved") > 0 ? undefined : (results[0] ?? record.results.all()[0]),
    tests,
    chosen,
  };
}
