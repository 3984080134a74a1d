// The warnings about results, scores, metrics and best known values.

import type { Analysis } from "../../analysis/analyse.ts";
import type { Quoted } from "../../analysis/observations.ts";
import { metricOf } from "../../core/result.ts";
import { SCORE, STANDING_METRICS } from "../../core/verdict.ts";
import { counted, listed, quoted, quotedLine, said, someOf } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import type { ColumnUnit } from "../../record/units.ts";
import type { Disagreement } from "../types.ts";

const EXAMPLES = 3;

const unitsInWords = ({ printed }: ColumnUnit): string => someOf(printed.map((unit) => unit || "no unit"));

function example(record: RunRecord, { task, quote }: Quoted): string {
  const { instance, solver } = record.nameOf(task);
  return `such as ${quote === "" ? "that" : quotedLine(quote)} by ${solver} on ${instance}`;
}

function ofReading({ record, observations: { unread } }: Analysis): string[] {
  const missing = record.namedMetrics.filter((name) => !record.results.metricNames.has(name) && !unread.has(name));
  return said(
    missing.length > 0 &&
      record.results.size > 0 &&
      `no output had a match for the metric ${listed(missing)}; a bare name takes a line such as "${missing[0]} = 12", and --metric '${missing[0]}=Total: (\\S+)' one such as "Total: 12"`,
    ...[...unread].map(
      ([name, own]) =>
        `the metric ${name} is left empty in ${counted(own.count, "task")} that printed no number that can be read whole, ${example(record, own)}`,
    ),
    ...[...record.units.columns].map(
      ([name, column]) =>
        column.unit === undefined &&
        `${name} was printed in different units (${unitsInWords(column)}), which cannot be converted, so it has no statistics and is not ranked`,
    ),
  );
}

function ofObjective({ record, standings, observations: { scored } }: Analysis): string[] {
  const { objective, values } = standings ?? {};
  if (!objective || !values) return [];
  const { beaten, unconverted, withoutValue } = values;
  const [{ name }, [lacking]] = [objective, withoutValue];
  const unit = record.units.of(name);
  // Some scorers give -1 to a broken answer, which then wins where the lowest score does.
  const isOpen = name === SCORE && objective.direction === "min" && record.request.invalidScore === undefined;
  const odd = isOpen && (scored.has(1) || record.start.best?.some(([, value]) => value > 0)) && scored.get(-1);
  return said(
    beaten.length > 0 &&
      `the run beat the best known ${name} on ${counted(beaten.length, "instance")}, such as ${listed(beaten.slice(0, EXAMPLES))}`,
    unconverted > 0 &&
      unit !== undefined &&
      `${counted(unconverted, "best known value is", "best known values are")} left out: ${name} has ${unit ? `the unit ${unit}` : "no unit"}, and they have none that converts to it`,
    odd &&
      `a negative score, such as that of ${record.labelOf(odd.variant)} on ${record.instances[odd.instance]}, beats all positive ones; if the scorer means a rejection by it, add --invalid-score ${metricOf(odd, SCORE)}`,
    lacking &&
      `${counted(withoutValue.length, "solved task")} gave no ${name}, such as ${lacking.instance} by ${lacking.solver}, and each counts 0 in "relative"`,
  );
}

/** `disagreement` is the first. */
export function valueWarnings(analysis: Analysis, disagreement: Disagreement | undefined): string[] {
  const { plan, results } = analysis.record;
  const { ownScores } = analysis.observations;
  const objective = plan.objective?.name;
  const isUnchecked = objective !== undefined && ![SCORE, ...STANDING_METRICS].includes(objective);
  const claims = disagreement?.results
    .slice(0, EXAMPLES)
    .map(({ solver, result }) => `${solver} says ${quoted(result)}`);
  return said(
    claims &&
      `the results disagree on ${counted(analysis.disagreements.count, "instance")}, such as ${disagreement?.instance}, where ${listed(claims)}`,
    (ownScores > 0 || isUnchecked) &&
      `${isUnchecked ? objective : SCORE} is the solvers' own word, which nothing has checked; a checker such as score:COMMAND would`,
    !objective &&
      results.metricNames.has(SCORE) &&
      "the scores are not ranked; say which way is better with --minimize score or --maximize score",
    ...ofReading(analysis),
    ...ofObjective(analysis),
  );
}
