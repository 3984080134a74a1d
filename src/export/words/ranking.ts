// One sentence for a ranking: who won, by how much, and whether the instances are enough to tell.

import type { Duel, ProblemRanking, Standings } from "../../analysis/ranking.ts";
import type { NoWinner, RankedBy, RankingRow } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { counted, grouped, listed, said, shortened } from "../../core/words.ts";
import { contrastClause, FLAWS } from "./contrast.ts";
import { formatShare, formatTime, formatValue, labelWithFile } from "./figures.ts";

/** The page shows the claim as its heading, and the reason below. */
export interface RankingSentence {
  /** Without a reason, it is the whole sentence. */
  claim: string;
  /** It never starts with a solver's name, so it may get a capital. */
  reason?: string;
}

export const wholeSentence = ({ claim, reason }: RankingSentence): string => (reason ? `${claim}: ${reason}` : claim);

/** With its label as it is shown. */
type Row = RankingRow & { duel: Duel };

const NAMED = 3;

const NO_WINNER: Record<NoWinner, (contest: ProblemRanking, objective?: string) => string> = {
  "results disagree": ({ disputes }) => `the results disagree on ${counted(disputes, "instance")}`,
  "answers differ": () => FLAWS["answers differ"].join("; "),
  starved: () => FLAWS.starved.join("; "),
  "nothing solved": () => "no task was solved",
  "units differ": (_, objective) => `the units of ${objective} differ, and cannot be converted`,
  "no values": (_, objective) => `no solved task gave a value of ${objective}`,
  "no right solver": () => "each solver that solved a task also gave a wrong answer",
};

function namesOf(rows: RankingRow[]): string {
  const names = rows.slice(0, rows.length > NAMED ? NAMED - 1 : NAMED).map(({ solver }) => solver);
  return listed(rows.length > NAMED ? [...names, counted(rows.length - names.length, "other")] : names);
}

function leadOf(first: Row, second: Row): string[] {
  const [old, current] = second.duel.isFirstNew ? [second, first] : [first, second];
  const figure = contrastClause(second.duel.contrast);
  return said(
    (first.solved !== second.solved || !figure) &&
      `it solves ${grouped(first.solved)} of ${grouped(first.tasks)} against ${grouped(second.solved)}`,
    figure && `against ${old.solver}, ${current.solver} ${figure}`,
    first.reason === "wrong answers" && `but ${first.solver} also gives wrong answers`,
  );
}

/** A clause for each reason why others are not surely worse. */
function evidenceOf(first: Row, others: Row[]): string[] {
  const isWrong = ({ reason, conclusion }: Row): boolean => reason === "wrong answers" && conclusion === "worse";
  if (others.every(isWrong) && !first.reason)
    return [`${namesOf(others)} ${others.length > 1 ? "give" : "gives"} wrong answers`];
  const open = others.filter(({ conclusion }) => conclusion !== "worse");
  return [...groupBy(open, ({ duel }) => duel.doubt)].map(([reason, rows]) => {
    const [{ contrast, instances, won, lost }, names] = [rows[0].duel, namesOf(rows)];
    const from = others.length > 1 ? ` it from ${names}` : "";
    if (reason === "nothing in common") return `no instance has a figure for both ${first.solver} and ${names}`;
    if (reason === "within the margin")
      return `the lead over ${names} is within the margin of ${formatShare(contrast.measure.margin)}, in which noise can decide`;
    if (reason === "noisy timings") return `the timings are too noisy to tell${from}`;
    if (reason === "measures disagree")
      return `the measures disagree: ${first.solver} ranks first by its total, but ${rows[0].solver} is better on ${grouped(won)} of the ${counted(won + lost, "instance")} on which they differ`;
    return `${reason === "mixed results" ? "the results are mixed, and " : ""}${counted(instances, "instance is", "instances are")} not enough to tell${from}`;
  });
}

function withoutLead(contest: ProblemRanking, rows: Row[], objective: RankedBy): string | undefined {
  const [first, second] = rows;
  if (contest.noWinner) return `No winner is named: ${NO_WINNER[contest.noWinner](contest, objective?.name)}.`;
  const own = objective
    ? `a mean ${objective.name} of ${formatValue(first.mean)}`
    : `a PAR-2 time of ${formatTime(first.par2Ms)}`;
  if (!second)
    return `${first.solver} solves ${grouped(first.solved)} of ${grouped(first.tasks)}, with ${own}, and has no rival.`;
  return second.rank === 1
    ? `${namesOf(rows.filter(({ rank }) => rank === 1))} tie for first place, with ${own}.`
    : undefined;
}

/** `files` are those of `labelWithFile`. */
export function rankingSentences(
  { objective, contests, isMixed }: Standings,
  finished: boolean,
  files: Record<string, string>,
): RankingSentence[] {
  return contests.map((contest) => {
    const rows = contest.rows.slice(0, -1).map(
      (row): Row => ({
        ...row,
        duel: contest.duels.get(row.solver) as Duel,
        solver: shortened(labelWithFile(row.solver, files), 100),
      }),
    );
    const [place, plain] = [isMixed ? `On ${contest.problem}: ` : "", withoutLead(contest, rows, objective)];
    if (plain) return { claim: place + plain };
    const [first, ...others] = rows;
    const verb = !finished
      ? "so far leads"
      : others.every(({ conclusion }) => conclusion === "worse")
        ? "wins over"
        : "leads";
    return {
      claim: `${place}${first.solver} ${verb} ${others[0].solver}`,
      reason: `${[...leadOf(first, others[0]), ...evidenceOf(first, others)].join("; ")}.`,
    };
  });
}
