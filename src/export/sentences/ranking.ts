// One sentence for each ranking: who won, by how much, and whether the instances are enough to tell.

import type { Duel, ProblemRanking, Standings } from "../../analysis/ranking.ts";
import type { NoWinner, RankedBy, RankingRow } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { compact, counted, formatThousands, listed } from "../../core/words.ts";
import type { Sentence } from "../document/document.ts";
import { formatShare, formatTime, formatValue } from "../document/format.ts";
import { contrastClause, FLAWS } from "./contrast.ts";
import type { SolverNamer } from "./names.ts";

/** A row with its duel against the first. Its `solver` is the name that a sentence uses. */
type Row = RankingRow & { duel: Duel };

const MOST_NAMED = 3;

const WHY_NO_WINNER: Record<NoWinner, (ranking: ProblemRanking, objective?: string) => string> = {
  "results disagree": ({ disputes }) => `the results disagree on ${counted(disputes, "instance")}`,
  "answers differ": () => FLAWS["answers differ"].join("; "),
  starved: () => FLAWS.starved.join("; "),
  "nothing solved": () => "no task was solved",
  "units differ": (_, objective) => `the units of ${objective} differ, and cannot be converted`,
  "no values": (_, objective) => `no solved task gave a value of ${objective}`,
  "no right solver": () => "each solver that solved a task also gave a wrong answer",
};

function listSolvers(rows: RankingRow[]): string {
  const names = rows.slice(0, rows.length > MOST_NAMED ? MOST_NAMED - 1 : MOST_NAMED).map(({ solver }) => solver);
  return listed(rows.length > MOST_NAMED ? [...names, counted(rows.length - names.length, "other")] : names);
}

/** The figure is always that of the later solver against the earlier, as in every other output. */
function leadClauses(first: Row, second: Row): string[] {
  const figure = contrastClause(second.duel.contrast);
  return compact(
    (first.solved !== second.solved || !figure) &&
      `it solves ${formatThousands(first.solved)} of ${formatThousands(first.tasks)} against ${formatThousands(second.solved)}`,
    figure && `${second.duel.isFirstNew ? "it" : second.solver} ${figure}`,
    first.reason === "wrong answers" && `but ${first.solver} also gives wrong answers`,
  );
}

/** A clause for each reason why other solvers are not surely worse than the first. */
function doubtClauses(first: Row, others: Row[]): string[] {
  const isWrong = ({ reason, conclusion }: Row): boolean => reason === "wrong answers" && conclusion === "worse";
  if (others.every(isWrong) && !first.reason)
    return [`${listSolvers(others)} ${others.length > 1 ? "give" : "gives"} wrong answers`];
  const open = others.filter(({ conclusion }) => conclusion !== "worse");
  return [...groupBy(open, ({ duel }) => duel.doubt)].map(([reason, rows]) => {
    const { contrast, instances, won, lost } = rows[0].duel;
    const names = listSolvers(rows);
    const from = rows.length > 1 || rows[0] !== others[0] ? ` it from ${names}` : "";
    if (reason === "nothing in common") return `no instance has a figure for both ${first.solver} and ${names}`;
    if (reason === "within the margin")
      return `the lead over ${names} is within the margin of ${formatShare(contrast.measure.margin)}, in which noise can decide`;
    if (reason === "noisy timings") return `the ${contrast.clock ? "counts" : "timings"} are too noisy to tell${from}`;
    if (reason === "times disagree") return `the times and the counts disagree about ${names}`;
    // The lead over the second has named the flaw's cause already.
    if (contrast.flaw)
      return from ? `${names} cannot be judged, since ${FLAWS[contrast.flaw].join("; ")}` : FLAWS[contrast.flaw][1];
    if (reason === "measures disagree")
      return `the measures disagree: ${first.solver} ranks first on the whole, but ${rows[0].solver} is better on ${formatThousands(won)} of the ${counted(won + lost, "instance")} on which they differ`;
    return `${reason === "mixed results" ? "the results are mixed, and " : ""}${counted(instances, "instance is", "instances are")} not enough to tell${from}`;
  });
}

/** The sentence for a solver that ran alone, for a tie, and for a ranking without a winner. Otherwise undefined. */
function leaderlessText(ranking: ProblemRanking, rows: Row[], objective: RankedBy): string | undefined {
  const [first, second] = rows;
  const cause = ranking.noWinner && WHY_NO_WINNER[ranking.noWinner](ranking, objective?.name);
  if (cause)
    return second ? `No winner is named: ${cause}.` : `${first.solver} has no mean ${objective?.name}: ${cause}.`;
  const figure = objective
    ? `a mean ${objective.name} of ${formatValue(first.mean)}`
    : `a PAR-2 time of ${formatTime(first.par2Ms)}`;
  if (!second)
    return `${first.solver} solves ${formatThousands(first.solved)} of ${formatThousands(first.tasks)}, with ${figure}.`;
  if (second.rank !== 1) return undefined;
  return `${listSolvers(rows.filter(({ rank }) => rank === 1))} tie for first place, with ${figure}.`;
}

export function rankingSentences(standings: Standings, isFinished: boolean, name: SolverNamer): Sentence[] {
  return standings.rankings.map((ranking) => {
    // The last row is the virtual best.
    const rows = ranking.rows
      .slice(0, -1)
      .map((row): Row => ({ ...row, duel: ranking.duels.get(row.solver) as Duel, solver: name(row.solver) }));
    const place = standings.hasSeveralProblems ? `On ${ranking.problem}: ` : "";
    const leaderless = leaderlessText(ranking, rows, standings.objective);
    if (leaderless) return { text: place + leaderless };
    const [first, ...others] = rows;
    const wins = isFinished && others.every(({ conclusion }) => conclusion === "worse");
    const verb = wins ? "wins over" : `${isFinished ? "" : "so far "}leads`;
    return {
      text: `${place}${first.solver} ${verb} ${others[0].solver}`,
      reason: `${[...leadClauses(first, others[0]), ...doubtClauses(first, others)].join("; ")}.`,
    };
  });
}
