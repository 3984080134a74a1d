// One sentence for a ranking: who won, by how much, and whether the instances are enough to tell.
import { counted, grouped, listed, shortened } from "../core/words.ts";
import { formatRatio, formatTime, formatValue, toldApart } from "./sentences.ts";
import type { Ranking, RankingRow } from "./types.ts";

export interface Outcome {
  /** By rank, without the virtual best. */
  rows: RankingRow[];
  objective: Ranking["objective"];
  instances: number;
  disputes: number;
  /** The solvers with a wrong answer. */
  wrong: Set<string>;
  finished: boolean;
}

const NAMED = 3;

const nameOf = ({ solver }: RankingRow): string => shortened(solver, 100);

function namesOf(rows: RankingRow[]): string {
  const names = rows.slice(0, rows.length > NAMED ? NAMED - 1 : NAMED).map(nameOf);
  return listed(rows.length > NAMED ? [...names, counted(rows.length - names.length, "other")] : names);
}

function marginOf(first: RankingRow, second: RankingRow, { objective, wrong }: Outcome): string {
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

export function rankingSentence(outcome: Outcome): string {
  const { rows, objective, instances, disputes, finished } = outcome;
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
  if (second.rank === 1) {
    return `${namesOf(rows.filter(({ rank }) => rank === 1))} tie for first place, with ${own}; ${counted(instances, "instance")} cannot tell them apart.`;
  }
  const others = rows.slice(1);
  let verb = others.every(({ conclusion }) => conclusion === "worse") ? "wins over" : "leads";
  if (!finished) verb = "so far leads";
  const flaw = outcome.wrong.has(first.solver) ? ", but also gives wrong answers" : "";
  const margin = marginOf(first, second, outcome) + flaw;
  return `${nameOf(first)} ${verb} ${nameOf(second)}: it ${margin}; ${evidenceOf(others, instances)}.`;
}
