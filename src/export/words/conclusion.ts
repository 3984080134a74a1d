// What a run comes to, in a few sentences.

import type { Analysis } from "../../analysis/analyse.ts";
import type { Race } from "../../analysis/benchmark.ts";
import { ALL_GROUPS, type Comparison } from "../../analysis/types.ts";
import { formatDuration } from "../../core/units.ts";
import { counted, grouped, listed, said, someOf } from "../../core/words.ts";
import { changeSentences } from "./changes.ts";
import { against, formatTime, labelWithFile, notAccepted, stateOf } from "./figures.ts";
import { type RankingSentence, wholeSentence } from "./ranking.ts";

export interface Conclusion {
  /** With revisions or a gate. These come first. */
  changes: string[];
  opening: string[];
  /** Empty also for a benchmark that is only about speed, which ends in its speed-ups. */
  ranking: RankingSentence[];
}

function ofVerdicts({ record, verdicts }: Analysis): string {
  const [{ finished, end }, { size }] = [record, record.results];
  const time = end ? ` in ${formatDuration(end.wallMs)}` : "";
  const { AC: accepted, UNCHECKED: unchecked } = verdicts;
  const failed = notAccepted({ ...verdicts, UNCHECKED: 0 });
  const others = failed.length > 0 ? `, with ${listed(failed)}` : "";
  const [count, outcome] = [accepted + unchecked, unchecked > 0 ? "solved" : "accepted"];
  const checked =
    unchecked === 0
      ? ""
      : accepted === 0
        ? "; no answer could be checked"
        : `; ${grouped(accepted)} accepted, and ${grouped(unchecked)} could not be checked`;
  const share = `${grouped(count)} of ${counted(size, "task")} ${outcome}`;
  if (!finished) return `The run is ${stateOf(record)}: ${share} so far${others}${checked}.`;
  const all = `${size === 1 ? "The one task" : `All ${counted(size, "task")}`} ${outcome}`;
  return `${count === size ? all : share}${time}${others}${checked}.`;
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
function ofRace({ record, solvers }: Analysis, race: Race, partial: boolean, files: Record<string, string>): string {
  const { problem, entrants, comparisons, lead, leastTotal } = race;
  const nameOf = (label: string): string => labelWithFile(label, files);
  const withNames = (all: Comparison[]): Comparison[] =>
    all.map((row) => ({ ...row, solver: nameOf(row.solver), baseline: nameOf(row.baseline) }));
  const rows = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const named = (verbs: string[], some: { solver: string }[]): string | false =>
    some.length > 0 && `${someOf(some.map(({ solver }) => nameOf(solver)))} ${verbs[some.length > 1 ? 1 : 0]}`;
  const timed = rows.find(({ speedup }) => speedup !== null);
  const alone = solvers.find((row) => row.problem === problem && row.solver === timed?.solver);
  const median = `takes ${formatTime(alone?.medianMs ?? null)} on the median ${partial ? "solved " : ""}instance`;
  const disqualified = rows.filter(({ conclusion }) => conclusion === "disqualified");
  const untimed = rows.filter(({ speedup, conclusion }) => speedup === null && conclusion !== "disqualified");
  const remembering = entrants.filter(({ variant }) => record.remembering.has(variant));
  const clauses = said(
    ...(lead.length > 0
      ? leadClauses(withNames(lead), withNames(rows), partial)
      : [named([median], timed ? [timed] : [])]),
    leastTotal &&
      `by total time, in which the slowest instances weigh most, ${nameOf(leastTotal.solver)} would come first, with ${formatTime(leastTotal.ms)} against ${formatTime(leastTotal.leadersMs)}`,
    named(["seems to remember its answers", "seem to remember their answers"], remembering),
    named(["was not timed", "were not timed"], untimed),
    named(["is disqualified", "are disqualified"], disqualified),
  );
  return `On ${problem}, ${clauses.join("; ")}.`;
}

/** All in one, as `--json` has it. */
export const sentencesOf = ({ changes, opening, ranking }: Conclusion): string[] => [
  ...changes,
  ...opening,
  ...ranking.map(wholeSentence),
];

export function conclusionOf(
  analysis: Analysis,
  ranking: RankingSentence[],
  files: Record<string, string>,
): Conclusion {
  return { changes: changeSentences(analysis), ...standingOf(analysis, ranking, files) };
}

function standingOf(
  analysis: Analysis,
  ranking: RankingSentence[],
  files: Record<string, string>,
): Omit<Conclusion, "changes"> {
  const { record, benchmark, standings, changes, commits } = analysis;
  // The changes say who is faster, unless there are other solvers too.
  if (commits || (benchmark && changes?.length === record.variants.length - 1))
    return { opening: [ofVerdicts(analysis)], ranking: !commits && standings?.objective ? ranking : [] };
  if (!benchmark || standings?.contests.some(({ rows }) => rows[0].rank === null))
    return { opening: [ofVerdicts(analysis)], ranking };
  const partial = record.start.allowTimeouts === true;
  const races = benchmark.races.map((race) => ofRace(analysis, race, partial, files));
  const opening = record.finished && races.length > 0 ? races : [ofVerdicts(analysis), ...races];
  const isRankedOtherwise = standings?.isBySpeedup === false;
  if (isRankedOtherwise) opening[0] = `In ${standings.objective ? "time alone" : "wall time"}: ${opening[0]}`;
  return { opening, ranking: partial || isRankedOtherwise ? ranking : [] };
}
