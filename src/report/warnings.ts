// What the results say that their verdicts do not.
import { getOrAdd } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, SCORE, STANDING_METRICS } from "../core/verdict.ts";
import { counted, listed, quoted } from "../core/words.ts";
import type { Plan } from "../engine/protocol.ts";
import { REFERENCE_MISSING } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Stops } from "../journal/stops.ts";
import { contestObjection } from "../problems/index.ts";
import type { RunSummary } from "./types.ts";

const EXAMPLES = 3;

export function failureHints({ solvers }: Plan, { solver, verdict }: Pick<Result, "solver" | "verdict">): string[] {
  const spec = isSolverFault(verdict) ? solvers[solver] : undefined;
  return spec?.kind === "program" && spec.failureHint ? [`${spec.label} failed, and ${spec.failureHint}`] : [];
}

export function warningsOfResults(record: RunRecord): string[] {
  const [badReferences, withoutReference] = [new Set<string>(), new Set<string>()];
  const hints = new Set<string>();
  const objections = new Map<string, number[]>();
  const edited = new Map<string, number>();
  const starved = { retried: 0, forgiven: 0, stopped: 0 };
  record.results.forEachAnnotated(({ instance, solver, problem, verdict, extras = {} }) => {
    const objection = verdict === "AC" && contestObjection(problem, extras.detail);
    if (objection) getOrAdd(objections, `${record.labelOf(solver)} has ${objection}`, () => []).push(instance);
    if (extras.reference === "bad") badReferences.add(record.instances[instance]);
    if (extras.referenceMissing) withoutReference.add(record.instances[instance]);
    if (extras.edited) edited.set(extras.edited, (edited.get(extras.edited) ?? 0) + 1);
    if (extras.secondTry) starved.retried++;
    if (extras.starved) starved[verdict === "TLE" ? "stopped" : "forgiven"]++;
    for (const hint of failureHints(record.plan, { solver, verdict })) hints.add(hint);
  });
  const examples = listed([...badReferences].slice(0, EXAMPLES));
  const [example] = withoutReference;
  const warnings = [
    badReferences.size > 0 &&
      `the checker rejects ${counted(badReferences.size, "reference answer")}, such as that of ${examples}`,
    example && `on ${counted(withoutReference.size, "instance")}, such as ${example}, ${REFERENCE_MISSING}`,
    ...[...edited].map(
      ([path, count]) =>
        `${path} was edited during the run, so ${counted(count, "result")} may be another version's; --resume redoes them`,
    ),
    starved.retried > 0 &&
      `${counted(starved.retried, "task was", "tasks were")} starved of a core and tried again alone; fewer --jobs avoid that`,
    starved.forgiven > 0 &&
      `${counted(starved.forgiven, "task")} exceeded the time limit only by waiting for a core, which was not held against the solver`,
    starved.stopped > 0 &&
      `the machine was too busy to judge ${counted(starved.stopped, "task")} that got TLE; --resume redoes them`,
    ...[...objections].map(
      ([what, own]) =>
        `${what} in ${counted(own.length, "accepted answer")}, such as that to ${record.instances[own[0]]}; the contest's judge rejects those`,
    ),
    ...hints,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

export function warningsOfStops(record: RunRecord, stops: Stops, isRanked: boolean): string[] {
  const leftOut = new Map<number, number>();
  stops.forEachLeftOut((_, solver) =>
    leftOut.set(record.variantOf(solver), (leftOut.get(record.variantOf(solver)) ?? 0) + 1),
  );
  if (leftOut.size === 0) return [];
  const parts = [...leftOut].slice(0, EXAMPLES).map(([solver, count]) => {
    return `${counted(count, "task")} of ${record.labelOf(solver)} after ${record.instances[stops.firstFailures.get(solver) ?? 0]}`;
  });
  if (leftOut.size > EXAMPLES) parts.push(`those of ${counted(leftOut.size - EXAMPLES, "other solver")}`);
  return [`--fail-fast left out ${listed(parts)}${isRanked ? "; in the ranking they count as unsolved" : ""}`];
}

/** About results, scores and metrics. */
export function warningsOfMeasures(
  { plan, results }: RunRecord,
  { count, examples }: NonNullable<RunSummary["disagreements"]>,
): string[] {
  const declared = Object.keys(plan.patterns?.metrics ?? {});
  const [unread, unused] = [new Set<string>(), new Set<string>()];
  let ownScores = 0;
  results.forEachAnnotated(({ extras = {} }) => {
    for (const name of extras.unreadMetrics ?? []) unread.add(name);
    for (const name in extras.returned) if (!declared.includes(name)) unused.add(name);
    if (extras.ownScore) ownScores++;
  });
  const missing = declared.filter((name) => !results.metricNames.has(name) && !unread.has(name));
  const objective = plan.objective?.name;
  const [example] = examples;
  const claims = example?.results.slice(0, EXAMPLES).map(({ solver, result }) => `${solver} says ${quoted(result)}`);
  const warnings = [
    example &&
      `the results disagree on ${counted(count, "instance")}, such as ${example.instance}, where ${listed(claims)}`,
    ownScores > 0 &&
      `${counted(ownScores, "score is", "scores are")} the solver's own word, and UNCHECKED; a checker such as score:COMMAND would check them`,
    objective &&
      objective !== SCORE &&
      !STANDING_METRICS.includes(objective) &&
      `${objective} is the solvers' own word, which nothing has checked`,
    !objective &&
      results.metricNames.has(SCORE) &&
      "the scores are not ranked; say which way is better with --minimize score or --maximize score",
    missing.length > 0 && results.size > 0 && `no output had a match for the metric ${listed(missing)}`,
    unread.size > 0 && `some matches of the metric ${listed([...unread])} were no number, and are left empty`,
    unused.size > 0 && `a module returned ${listed([...unused].slice(0, 10))}, which only --metric NAME makes a column`,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

export function damageWarnings({ damage }: RunRecord, whose = "the"): string[] {
  return damage ? [`${whose} journal is damaged: ${damage}, so results may be missing; --resume mends that`] : [];
}
