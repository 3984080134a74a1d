// What a run comes to, in a few sentences.
import type { Analysis } from "../../analysis/analyse.ts";
import type { Race } from "../../analysis/benchmark.ts";
import { ALL_GROUPS, type Comparison } from "../../analysis/types.ts";
import { formatDuration } from "../../core/units.ts";
import { counted, grouped, listed, said, someOf } from "../../core/words.ts";
import { against, formatTime, notAccepted } from "./figures.ts";
import type { RankingSentence } from "./ranking.ts";

export interface Conclusion {
  opening: string[];
  /** Empty also for a benchmark that is only about speed, which ends in its speed-ups. */
  ranking: RankingSentence[];
}

function ofVerdicts({ record, verdicts }: Analysis): string {
  const [{ finished, end }, { size }] = [record, record.results];
  const time = end ? ` in ${formatDuration(end.wallMs)}` : "";
  const others = notAccepted(verdicts);
  const share = `${grouped(verdicts.AC)} of ${counted(size, "task")} accepted`;
  const all = size === 1 ? "The one task" : `All ${counted(size, "task")}`;
  if (!finished) return `The run is unfinished: ${share} so far${others.length > 0 ? `, with ${listed(others)}` : ""}.`;
  if (verdicts.UNCHECKED === size) return `${all} gave an answer${time}, but no answer was checked.`;
  return others.length > 0 ? `${share}${time}, with ${listed(others)}.` : `${all} accepted${time}.`;
}

/** The winner against the runner-up, against the baseline, and where the order is the other way round. */
function leadClauses([lead, ...byGroup]: Comparison[], overall: Comparison[], partial: boolean): string[] {
  const over = ({ instances }: Comparison): string =>
    partial ? `over the ${counted(instances, "instance")} that both solved, ` : "";
  const own = overall.find(({ solver }) => solver === lead.solver) as Comparison;
  const isField = overall.filter(({ speedup }) => speedup !== null).length > 2;
  const reversed = byGroup
    .filter(({ conclusion }) => conclusion === "slower")
    .sort((a, b) => (a.speedup ?? 0) - (b.speedup ?? 0));
  return said(
    over(lead) + against({ ...lead, baseline: `${isField ? "the runner-up " : ""}${lead.baseline}` }),
    ![lead.solver, lead.baseline].includes(own.baseline) &&
      over(own) + against({ ...own, baseline: `the baseline ${own.baseline}` }),
    byGroup.length > 1 &&
      reversed.length > 0 &&
      `but ${lead.baseline} is faster than ${lead.solver} in ${grouped(reversed.length)} of ${counted(byGroup.length, "group")}, most in ${reversed[0].group}`,
  );
}

/** With `partial`, a solver need not have solved every instance. */
function ofRace(
  { record, solvers }: Analysis,
  { problem, entrants, comparisons, lead }: Race,
  partial: boolean,
): string {
  const rows = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const named = (verbs: string[], some: { solver: string }[]): string | false =>
    some.length > 0 && `${someOf(some.map(({ solver }) => solver))} ${verbs[some.length > 1 ? 1 : 0]}`;
  const timed = rows.find(({ speedup }) => speedup !== null);
  const alone = solvers.find((row) => row.problem === problem && row.solver === timed?.solver);
  const median = `takes ${formatTime(alone?.medianMs ?? null)} on the median ${partial ? "solved " : ""}instance`;
  const disqualified = rows.filter(({ conclusion }) => conclusion === "disqualified");
  const untimed = rows.filter(({ speedup, conclusion }) => speedup === null && conclusion !== "disqualified");
  const remembering = entrants.filter(({ variant }) => record.remembering.has(variant));
  const clauses = said(
    ...(lead.length > 0 ? leadClauses(lead, rows, partial) : [named([median], timed ? [timed] : [])]),
    named(["seems to remember its answers", "seem to remember their answers"], remembering),
    named(["was not timed", "were not timed"], untimed),
    named(["is disqualified", "are disqualified"], disqualified),
  );
  return `On ${problem}, ${clauses.join("; ")}.`;
}

export function conclusionOf(analysis: Analysis, ranking: RankingSentence[]): Conclusion {
  const { record, benchmark, standings, disagreements } = analysis;
  if (!benchmark || (standings && disagreements.count > 0)) return { opening: [ofVerdicts(analysis)], ranking };
  const partial = record.start.allowTimeouts === true;
  const races = benchmark.races.map((race) => ofRace(analysis, race, partial));
  const opening = record.finished && races.length > 0 ? races : [ofVerdicts(analysis), ...races];
  if (standings?.objective) opening[0] = `In time alone: ${opening[0]}`;
  return { opening, ranking: partial || standings?.objective ? ranking : [] };
}
