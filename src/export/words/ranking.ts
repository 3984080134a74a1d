// One sentence for a ranking: who won, by how much, and whether the instances are enough to tell.

import type { ProblemRanking, Standings } from "../../analysis/ranking.ts";
import type { RankedBy, RankingRow } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { counted, grouped, listed, shortened } from "../../core/words.ts";
import type { NoWinner } from "../../stats/ranking.ts";
import { formatRatio, formatTime, formatValue, labelWithFile, toldApart, valuesToldApart } from "./figures.ts";

/** The page shows the claim as its heading, and the reason below. */
export interface RankingSentence {
  /** Without a reason, it is the whole sentence. */
  claim: string;
  /** It follows "it". */
  reason?: string;
}

export const wholeSentence = ({ claim, reason }: RankingSentence): string =>
  reason ? `${claim}: it ${reason}` : claim;

const NAMED = 3;

const NO_WINNER: Record<NoWinner, (contest: ProblemRanking, objective?: string) => string> = {
  "results disagree": ({ disputes }) => `the results disagree on ${counted(disputes, "instance")}`,
  "nothing solved": () => "no task was solved",
  "units differ": (_, objective) => `the units of ${objective} differ, and cannot be converted`,
  "no values": (_, objective) => `no solved task gave a value of ${objective}`,
  "no right solver": () => "each solver that solved a task also gave a wrong answer",
};

function namesOf(rows: RankingRow[]): string {
  const names = rows.slice(0, rows.length > NAMED ? NAMED - 1 : NAMED).map(({ solver }) => solver);
  return listed(rows.length > NAMED ? [...names, counted(rows.length - names.length, "other")] : names);
}

const against = ([a, b]: string[]): string => `${a} against ${b}`;

function marginOf({ rows: [first, second], meansDiffer, lead }: ProblemRanking, objective: RankedBy): string {
  const solved = `solves ${grouped(first.solved)} of ${grouped(first.tasks)} against ${grouped(second.solved)}`;
  if (objective) {
    const relative = against(
      toldApart(first.relative, second.relative, (value, digits) => `${(100 * value).toFixed(digits)}%`),
    );
    const means =
      second.mean === null
        ? ""
        : ` (mean ${against(valuesToldApart(first.mean, second.mean))}${meansDiffer ? ", over different tasks" : ""})`;
    return `reaches ${relative} of the best ${objective.name}${means}${first.solved === second.solved ? "" : `, and ${solved}`}`;
  }
  if (second.reason === "wrong answers" && first.reason !== "wrong answers")
    return `gives no wrong answer, and ${solved}`;
  if (first.solved !== second.solved) return solved;
  if (lead) return `solves as many, and is ${formatRatio(lead.speedup)} as fast on the average instance`;
  const ratio = (second.par2Ms ?? 0) / (first.par2Ms ?? 0);
  const times = against([first.par2Ms, second.par2Ms].map(formatTime));
  return `solves as many, with a PAR-2 time of ${times}${Number.isFinite(ratio) ? ` (${formatRatio(ratio)})` : ""}`;
}

/** A clause for each reason why others are not surely worse. */
function evidenceOf({ rows, instances, lead }: ProblemRanking, margin: number): string {
  const others = rows.slice(1, -1);
  const open = others.filter(({ conclusion }) => conclusion !== "worse");
  const subject = `${counted(instances, "instance")} ${instances === 1 ? "is" : "are"}`;
  const wrong = others.filter(({ reason, conclusion }) => reason === "wrong answers" && conclusion === "worse");
  if (wrong.length === others.length && rows[0].reason === undefined)
    return `${namesOf(wrong)} ${wrong.length > 1 ? "give" : "gives"} wrong answers`;
  if (open.length === 0) return `${lead ? "the repeats are" : subject} enough to tell`;
  const clauses = [...groupBy(open, ({ reason }) => reason)].map(([reason, own]) => {
    const [from, over] = ["it from", "over"].map((word) => (others.length > 1 ? ` ${word} ${namesOf(own)}` : ""));
    if (reason === "nothing in common")
      return `it has no instance in common with ${namesOf(own)}, so nothing can be compared`;
    if (reason === "within the margin")
      return `its usual lead${over} is within the margin of ${Math.round(100 * margin)}%, in which noise can decide`;
    if (reason === "noisy timings") return `the timings are too noisy to tell${from}`;
    return `${reason === "mixed results" ? "the results are mixed, and " : ""}${subject} not enough to tell${from}`;
  });
  return clauses.join("; ");
}

function withoutMargin(contest: ProblemRanking, objective: RankedBy): string | undefined {
  const { instances, noWinner } = contest;
  const rows = contest.rows.slice(0, -1);
  const [first, second] = rows;
  if (noWinner) return `No winner is named: ${NO_WINNER[noWinner](contest, objective?.name)}.`;
  const own = objective
    ? `a mean ${objective.name} of ${formatValue(first.mean)}`
    : `a PAR-2 time of ${formatTime(first.par2Ms)}`;
  if (!second)
    return `${first.solver} solves ${grouped(first.solved)} of ${grouped(first.tasks)}, with ${own}, and has no rival.`;
  if (second.rank !== 1) return undefined;
  return `${namesOf(rows.filter(({ rank }) => rank === 1))} tie for first place, with ${own}; ${counted(instances, "instance")} cannot tell them apart.`;
}

/** `files` are those of `labelWithFile`. */
export function rankingSentences(
  { objective, contests, isMixed, margin }: Standings,
  finished: boolean,
  files: Record<string, string>,
): RankingSentence[] {
  return contests.map((given) => {
    const rows = given.rows.map((row) => ({ ...row, solver: shortened(labelWithFile(row.solver, files), 100) }));
    const contest = { ...given, rows };
    const place = isMixed ? `On ${contest.problem}: ` : "";
    const plain = withoutMargin(contest, objective);
    if (plain) return { claim: place + plain };
    const [first, second] = rows;
    let verb = rows.some(({ conclusion }) => conclusion === "inconclusive") ? "leads" : "wins over";
    if (!finished) verb = "so far leads";
    const flaw = first.reason === "wrong answers" ? ", but also gives wrong answers" : "";
    return {
      claim: `${place}${first.solver} ${verb} ${second.solver}`,
      reason: `${marginOf(contest, objective)}${flaw}; ${evidenceOf(contest, margin)}.`,
    };
  });
}
