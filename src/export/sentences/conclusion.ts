// What a run comes to, in a few sentences.

import type { Analysis } from "../../analysis/analyse.ts";
import type { ProblemBenchmark } from "../../analysis/benchmark.ts";
import { requestedGates } from "../../analysis/gates.ts";
import { isScored } from "../../analysis/measures.ts";
import { ALL_GROUPS, type Comparison } from "../../analysis/types.ts";
import { compact, counted, formatThousands, listed, listedBriefly } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Sentence } from "../document/document.ts";
import { formatRatio, formatRatios, formatTime } from "../document/format.ts";
import { changeSentences } from "./changes.ts";
import { failureCounts, type SolverNamer, unfinishedState } from "./names.ts";
import { runBeforeSentences } from "./past.ts";

/** The first of `changes`, `ranking` and `outcome` that has a sentence is the answer. */
export interface Conclusion {
  /** What a change has done: to the code since a revision or the run before, or to the parameters in a search. */
  changes: Sentence[];
  /** Empty also for a benchmark that is only about speed, whose outcome names the fastest. */
  ranking: Sentence[];
  /** The verdicts, a benchmark's speed-ups, or the effort of a search. */
  outcome: Sentence[];
}

function verdictSentence({ record, verdicts, ok }: Analysis): Sentence {
  const { finished, end, results } = record;
  const { AC: accepted, UNCHECKED: unchecked } = verdicts;
  const failures = failureCounts(verdicts).map(({ text }) => text);
  const failed = failures.length > 0 ? `, with ${listed(failures)}` : "";
  let checked = "";
  if (unchecked > 0 && accepted === 0) checked = "; no answer could be checked";
  else if (unchecked > 0)
    checked = `; ${formatThousands(accepted)} accepted, and ${formatThousands(unchecked)} could not be checked`;
  const solved = accepted + unchecked;
  const verb = unchecked > 0 ? "solved" : "accepted";
  const share = `${formatThousands(solved)} of ${counted(results.size, "task")} ${verb}`;
  const lacking = record.lacking === undefined ? "" : ` ${record.lacking}`;
  if (!finished)
    return { text: `The run is ${unfinishedState(record)}: ${share} so far${failed}${checked}.${lacking}` };
  const all = `${results.size === 1 ? "The one task" : `All ${counted(results.size, "task")}`} ${verb}`;
  const time = end ? ` in ${formatTime(end.wallMs)}` : "";
  const text = `${solved === results.size ? all : share}${time}${failed}${checked}.`;
  return { text, tone: !ok ? "bad" : accepted === results.size ? "good" : undefined };
}

function speedClause({ solver, baseline, speedup, ciLow, ciHigh, conclusion }: Comparison): string {
  if (speedup === null) return `${solver} and ${baseline} were not timed on the same instances`;
  if (conclusion === "tie") return `${solver} ties with ${baseline}`;
  if ((conclusion !== "faster" && conclusion !== "slower") || ciLow === null || ciHigh === null)
    return `${solver} cannot be told apart from ${baseline} on this evidence`;
  return conclusion === "faster"
    ? `${solver} is ${formatRatio(speedup)} as fast as ${baseline} (${formatRatios(ciLow, ciHigh)})`
    : `${baseline} is ${formatRatio(1 / speedup)} as fast as ${solver} (${formatRatios(1 / ciHigh, 1 / ciLow)})`;
}

/** The winner against the runner-up, against the baseline, and in the groups where the order is the other way round. */
function leadClauses([lead, ...byGroup]: Comparison[], overall: Comparison[], isPartial: boolean): string[] {
  const scope = ({ instances }: Comparison): string =>
    isPartial ? `over the ${counted(instances, "instance")} that both solved, ` : "";
  const winner = overall.find(({ solver }) => solver === lead.solver) as Comparison;
  const hasThird = overall.filter(({ speedup }) => speedup !== null).length > 2;
  const reversed = byGroup
    .filter(({ conclusion }) => conclusion === "slower")
    .sort((a, b) => (a.speedup ?? 0) - (b.speedup ?? 0));
  return compact(
    scope(lead) + speedClause({ ...lead, baseline: `${hasThird ? "the runner-up " : ""}${lead.baseline}` }),
    ![lead.solver, lead.baseline].includes(winner.baseline) &&
      scope(winner) + speedClause({ ...winner, baseline: `the baseline ${winner.baseline}` }),
    byGroup.length > 1 &&
      reversed.length > 0 &&
      `but ${lead.baseline} is faster than ${lead.solver} in ${formatThousands(reversed.length)} of ${counted(byGroup.length, "group")}, most in ${reversed[0].group}`,
  );
}

function benchmarkSentence({ record, solvers }: Analysis, race: ProblemBenchmark, name: SolverNamer): Sentence {
  const { problem, entrants, comparisons, lead, leastTotal } = race;
  // Under --allow-timeouts, a solver need not have solved every instance.
  const isPartial = record.start.allowTimeouts === true;
  const withNames = (rows: Comparison[]): Comparison[] =>
    rows.map((row) => ({ ...row, solver: name(row.solver), baseline: name(row.baseline) }));
  const clause = (rows: { solver: string }[], singular: string, plural: string): string | false =>
    rows.length > 0 &&
    `${listedBriefly(rows.map(({ solver }) => name(solver)))} ${rows.length > 1 ? plural : singular}`;
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const timed = overall.find(({ speedup }) => speedup !== null);
  const alone = solvers.find((row) => row.problem === problem && row.solver === timed?.solver);
  const median = `${formatTime(alone?.medianMs)} on the median ${isPartial ? "solved " : ""}instance`;
  const disqualified = overall.filter(({ conclusion }) => conclusion === "disqualified");
  const untimed = overall.filter(({ speedup, conclusion }) => speedup === null && conclusion !== "disqualified");
  const remembering = entrants.filter(({ variant }) => record.memoizingVariants.has(variant));
  const clauses = compact(
    ...(lead.length > 0 ? leadClauses(withNames(lead), withNames(overall), isPartial) : []),
    lead.length === 0 && timed && `${name(timed.solver)} takes ${median}`,
    leastTotal &&
      `by total time, in which the slowest instances weigh most, ${name(leastTotal.solver)} would come first, with ${formatTime(leastTotal.ms)} against ${formatTime(leastTotal.leadersMs)}`,
    clause(remembering, "seems to remember its answers", "seem to remember their answers"),
    clause(untimed, "was not timed", "were not timed"),
    clause(disqualified, "is disqualified", "are disqualified"),
  );
  return { text: `On ${problem}, ${clauses.join("; ")}.` };
}

/** A project's one solver against one revision. The sentence on that change says all that a ranking or speed-ups would. */
export const isOneChangeInProject = ({ past, changes, record }: Analysis): boolean =>
  past !== undefined && changes?.length === 1 && record.variants.length === 2;

/** `ranking` has the sentences of the ranking, which are kept only where they add to the others. */
export function runConclusion(analysis: Analysis, ranking: Sentence[], name: SolverNamer): Conclusion {
  const { record, benchmark, standings, commits } = analysis;
  const changes = [...runBeforeSentences(analysis, name), ...changeSentences(analysis, name)];
  const verdicts = verdictSentence(analysis);
  if (commits || isOneChangeInProject(analysis)) return { changes, ranking: [], outcome: [verdicts] };
  // The changes say who is faster, unless there are other solvers too.
  if (benchmark && analysis.changes?.length === record.variants.length - 1)
    return { changes, ranking: standings?.objective ? ranking : [], outcome: [verdicts] };
  // Scores without a direction are ranked by time, which answers nothing that was asked.
  if (!benchmark && !standings?.objective && isScored(record)) return { changes, ranking: [], outcome: [verdicts] };
  // A ranking words a small difference in instructions, which a ratio would round away.
  if (!benchmark || record.plan.counter || standings?.rankings.some(({ rows }) => rows[0].rank === null))
    return { changes, ranking, outcome: [verdicts] };
  const speeds = benchmark.problems.map((race) => benchmarkSentence(analysis, race, name));
  const outcome = record.finished && speeds.length > 0 ? speeds : [verdicts, ...speeds];
  const isRankedOtherwise = standings?.isBySpeedup === false;
  if (isRankedOtherwise) outcome[0].text = `In ${standings.objective ? "time alone" : "wall time"}: ${outcome[0].text}`;
  return { changes, ranking: record.start.allowTimeouts || isRankedOtherwise ? ranking : [], outcome };
}

/** Keeps a shard's findings from being read as those of the whole run. */
export function shardSentences({ start: { shard }, isPart, instanceCount, request }: RunRecord): Sentence[] {
  if (!shard || !isPart) return [];
  const share = `${formatThousands(instanceCount)} of the ${counted(shard.total, "instance")}`;
  const gate = requestedGates(request) ? ", and judges the gate" : "";
  return [{ text: `This is shard ${shard.index}/${shard.count}, with ${share}; merge joins the shards${gate}.` }];
}
