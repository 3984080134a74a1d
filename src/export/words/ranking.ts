// One sentence for a ranking: who won, by how much, and whether the instances are enough to tell.

import type { ProblemRanking, Standings } from "../../analysis/ranking.ts";
import type { RankedBy, RankingRow } from "../../analysis/types.ts";
import { counted, grouped, listed, shortened } from "../../core/words.ts";
import { formatRatio, formatTime, formatValue, toldApart } from "./figures.ts";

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

const nameOf = ({ solver }: RankingRow): string => shortened(solver, 100);

function namesOf(rows: RankingRow[]): string {
  const names = rows.slice(0, rows.length > NAMED ? NAMED - 1 : NAMED).map(nameOf);
  return listed(rows.length > NAMED ? [...names, counted(rows.length - names.length, "other")] : names);
}

function marginOf(first: RankingRow, second: RankingRow, objective: RankedBy, wrong: Set<string>): string {
  const against = ([a, b]: string[]): string => `${a} against ${b}`;
  const solved = `solves ${grouped(first.solved)} of ${grouped(first.tasks)} against ${grouped(second.solved)}`;
  if (objective) {
    const relative = against(
      toldApart(first.relative, second.relative, (value, digits) => `${(100 * value).toFixed(digits)}%`),
    );
    const means = second.mean === null ? "" : ` (mean ${against([first.mean, second.mean].map(formatValue))})`;
    return `reaches ${relative} of the best ${objective.name}${means}${first.solved === second.solved ? "" : `, and ${solved}`}`;
  }
  if (wrong.has(second.solver) && !wrong.has(first.solver)) return `gives no wrong answer, and ${solved}`;
  if (first.solved !== second.solved) return solved;
  const ratio = (second.par2Ms ?? 0) / (first.par2Ms ?? 0);
  const times = against([first.par2Ms, second.par2Ms].map(formatTime));
  return `solves as many, with a PAR-2 time of ${times}${Number.isFinite(ratio) ? ` (${formatRatio(ratio)})` : ""}`;
}

function evidenceOf(others: RankingRow[], instances: number): string {
  const open = others.filter(({ conclusion }) => conclusion !== "worse");
  const subject = `${counted(instances, "instance")} ${instances === 1 ? "is" : "are"}`;
  if (open.length === 0) return `${subject} enough to tell`;
  return `${subject} not enough to tell${others.length > 1 ? ` it from ${namesOf(open)}` : ""}`;
}

function withoutMargin({ rows: all, instances, disputes }: ProblemRanking, objective: RankedBy): string | undefined {
  const rows = all.slice(0, -1);
  const [first, second] = rows;
  if (disputes > 0) return `No winner is named: the results disagree on ${counted(disputes, "instance")}.`;
  if (rows.every(({ solved }) => solved === 0)) return "No winner is named: no task was solved.";
  if (first.conclusion !== "best") {
    return `No winner is named: ${objective ? `no solved task gave a value of ${objective.name}` : "each solver that solved a task also gave a wrong answer"}.`;
  }
  const own = objective
    ? `a mean ${objective.name} of ${formatValue(first.mean)}`
    : `a PAR-2 time of ${formatTime(first.par2Ms)}`;
  if (!second)
    return `${nameOf(first)} solves ${grouped(first.solved)} of ${grouped(first.tasks)}, with ${own}, and has no rival.`;
  if (second.rank !== 1) return undefined;
  return `${namesOf(rows.filter(({ rank }) => rank === 1))} tie for first place, with ${own}; ${counted(instances, "instance")} cannot tell them apart.`;
}

export function rankingSentences({ objective, contests, isMixed }: Standings, finished: boolean): RankingSentence[] {
  return contests.map((contest) => {
    const { problem, rows, instances, wrong } = contest;
    const place = isMixed ? `On ${problem}: ` : "";
    const plain = withoutMargin(contest, objective);
    if (plain) return { claim: place + plain };
    const [first, ...others] = rows.slice(0, -1);
    let verb = others.every(({ conclusion }) => conclusion === "worse") ? "wins over" : "leads";
    if (!finished) verb = "so far leads";
    const flaw = wrong.has(first.solver) ? ", but also gives wrong answers" : "";
    return {
      claim: `${place}${nameOf(first)} ${verb} ${nameOf(others[0])}`,
      reason: `${marginOf(first, others[0], objective, wrong)}${flaw}; ${evidenceOf(others, instances)}.`,
    };
  });
}
