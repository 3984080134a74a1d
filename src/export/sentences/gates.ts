// The words for a gate, which is `--fail-slower` or `--fail-worse`: the regressions that it found, or else why it cannot
// decide. analysis/gates.ts has made its rulings.
import type { Analysis } from "../../analysis/analyse.ts";
import { contrastGain } from "../../analysis/contrast.ts";
import type { GatedChange, Ruling } from "../../analysis/gates.ts";
import { OPTIONS } from "../../core/option-table.ts";
import { flagName } from "../../core/options.ts";
import { isSuccess } from "../../core/verdict.ts";
import { compact, counted, listedBriefly } from "../../core/words.ts";
import type { Sentence } from "../document/document.ts";
import { formatShare } from "../document/format.ts";
import type { RunSummary } from "../types.ts";
import { contrastClause, FLAWS, formatGain } from "./contrast.ts";

export type GateOutcome = Required<Pick<RunSummary, "regressions">> & Pick<RunSummary, "undecided">;

const MOST_CLAUSES = 10;

const rulingSubject = (solver: string, { group }: Ruling): string =>
  group === undefined ? solver : `${solver} on ${group}`;

function listRegressions({ change, worseVerdicts, rulings }: GatedChange): string[] {
  const { solver, lostValues, objective } = change;
  const unsolved = worseVerdicts.filter(([old, current]) => isSuccess(old.verdict) && !isSuccess(current.verdict));
  const others = worseVerdicts.filter(([old, current]) => !isSuccess(old.verdict) || isSuccess(current.verdict));
  return compact(
    unsolved.length > 0 && `${solver} no longer solves ${counted(unsolved.length, "task")}`,
    others.length > 0 &&
      `${solver} has a worse verdict on ${counted(others.length, "task")}, such as ${others[0][1].verdict} for ${others[0][0].verdict}`,
    lostValues > 0 &&
      rulings.some(({ gate }) => gate === "failWorse") &&
      `${solver} gives no ${objective?.measure.name} on ${counted(lostValues, "task")}`,
    ...rulings.map((ruling) => {
      const { outcome, contrast, threshold } = ruling;
      if (outcome !== "past" || !contrast) return undefined;
      const subject = rulingSubject(solver, ruling);
      // A threshold may be below the margin of noise. `contrastClause` would then call this regression no sure change.
      return contrast.conclusion === "worse" || contrast.clock
        ? `${subject} ${contrastClause(contrast)}`
        : `${subject} is past the threshold of ${formatShare(threshold)} in ${contrast.measure.name}`;
    }),
  );
}

/** `timeAdvice` tells the user how this benchmark would get narrower intervals. */
function whyUndecided({ solver, baseline, time }: GatedChange["change"], ruling: Ruling, timeAdvice: string): string {
  const { gate, contrast, threshold } = ruling;
  const opening = `${flagName(OPTIONS[gate])} cannot judge ${rulingSubject(solver, ruling)}`;
  if (!contrast?.measure.direction)
    return "--fail-worse needs an objective, the same on both sides; --resume with --minimize or --maximize gives one";
  const { measure, flaw, tasks, instances, scale } = contrast;
  const { value, ciLow } = contrastGain(contrast);
  const isTime = gate === "failSlower";
  if (measure.unit === undefined) return `${opening}: the units of ${measure.name} differ; print it in one unit`;
  if (tasks === 0)
    return `${opening}: no task has a ${isTime ? (time.clock ? "count" : "time") : measure.name} on both sides, so there is nothing to compare; see why ${baseline === solver ? "one run" : baseline} has none`;
  if (flaw) return `${opening}, since ${FLAWS[flaw].join("; ")}`;
  if (ruling.isSuspect)
    return `${opening}: its times suggest a slowdown of ${formatGain(contrast, value ?? 0)}, which no count can rule out; ${timeAdvice}`;
  if (ciLow === null)
    return `${opening}: ${isTime ? `an interval needs more repeats; ${timeAdvice}` : `${counted(instances, "instance is", "instances are")} too few for an interval; add more`}`;
  const moreData = measure.drifts
    ? "compare both sides in one run, on more instances"
    : "add instances, or --seeds for a random solver";
  const speedAdvice = contrast.clock ? "its counts vary, so give it a fixed seed, or more --time" : timeAdvice;
  const loss = `${isTime ? "a slowdown" : `a loss in ${measure.name}`} of ${formatGain(contrast, ciLow)}`;
  return `${opening}: the interval allows ${loss}, and the threshold is ${formatGain(contrast, threshold * scale)}; ${isTime ? speedAdvice : moreData}`;
}

/** `found` has further regressions, and `obstacle` a further reason why the gate cannot decide. */
export function gateOutcome(gated: GatedChange[], timeAdvice: string, found: string[], obstacle?: string): GateOutcome {
  const regressions = [...gated.flatMap(listRegressions), ...found];
  const [undecided] = compact(
    obstacle,
    gated.length === 0 && "the gate has nothing to compare; it needs a solver that both sides have",
    ...gated.flatMap(({ change, rulings }) => [
      ...rulings.map((ruling) => ruling.outcome === "undecided" && whyUndecided(change, ruling, timeAdvice)),
      change.differentAnswers > 0 &&
        rulings.every(({ gate }) => gate === "failSlower") &&
        `--fail-slower cannot judge ${change.solver}, since ${FLAWS["answers differ"].join("; ")}, or add --fail-worse`,
    ]),
  );
  return regressions.length > 0 ? { regressions } : { regressions, undecided };
}

/** Call this only for a run that is in order or has regressions, since it takes any other outcome for a pass. */
export function gateSentence({ regressions, undecided }: GateOutcome): Sentence {
  if (regressions.length > 0) return { text: `Regression: ${listedBriefly(regressions, MOST_CLAUSES)}.`, tone: "bad" };
  if (undecided) return { text: `The gate is undecided: ${undecided}.`, tone: "wary" };
  return { text: "The gate passes.", tone: "good" };
}

/** Undefined for a run without a gate. A run with failures exits with 1 anyway, so its gate is not called undecided. */
export function runGateOutcome({ commits = [], gates, ok, record }: Analysis): GateOutcome | undefined {
  if (!gates) return undefined;
  const broken = commits.flatMap(({ solver, points }) =>
    points
      .slice(-1)
      .flatMap(({ reason, revision }) => (reason === undefined ? [] : `${solver} does not build at ${revision.name}`)),
  );
  // A solver that builds at one commit only has nothing to be compared with. That is no obstacle if it is simply new.
  const unmatched = commits.find(({ overall, points }) => !overall && !points[0].isMissing);
  const timeAdvice = `give it ${record.request.repeat === undefined ? "more --time" : "a --time in place of --repeat"}, or a quieter machine`;
  const outcome = gateOutcome(
    gates,
    timeAdvice,
    broken,
    unmatched && `${unmatched.solver} builds at no earlier commit; choose a range from one that builds`,
  );
  if (record.lacking !== undefined && outcome.regressions.length === 0)
    return { regressions: [], undecided: "the run is unfinished" };
  return ok ? outcome : { regressions: outcome.regressions };
}
