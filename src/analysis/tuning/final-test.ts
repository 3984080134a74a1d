// The final test: a finalist against the start, on the same unseen instances and seeds. The instance is the unit of
// evidence, since a solver that ignores its seed would only repeat itself.
import { sum } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import { STANDING_METRICS } from "../../core/verdict.ts";
import type { Lead } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { mean } from "../../stats/describe.ts";
import { type Estimate, estimateMean } from "../../stats/intervals.ts";
import { signedRankChance } from "../../stats/signed-rank.ts";
import { NOISE_MARGIN } from "../../stats/speedup.ts";
import { objectiveOf } from "../ranking.ts";
import { costOf, START, signOf, tuningOf } from "./outcomes.ts";
import { WrongAnswers } from "./wrong-answers.ts";

/**
 * Together, the most that a false gain is claimed. Student's interval alone is too sure of a few instances whose costs
 * take few values, so a test that assumes nothing must agree.
 */
const [RISK_BY_COST, RISK_BY_SOLVED] = [0.04, 0.01];
const RISK_OF_REJECTING = 0.05;

export type Fault = "wrong answer" | "nothing solved" | "solves fewer";

export interface Side {
  solved: number;
  /** Of the objective, over the tasks that have it for both. Geometric where the gain is a share. */
  mean: number | null;
}

export interface FinalTest {
  variant: number;
  /** The instances with a value for both settings, and the tasks that each setting ran. */
  instances: number;
  tasks: number;
  own: Side;
  start: Side;
  /** Positive is better. It is a share of the start's value, or a difference where values reach or cross zero. */
  gain: Estimate | undefined;
  isShare: boolean;
  /** A smaller gain is within the noise of measuring. */
  margin: number;
  conclusion: "better" | "solves more" | "worse" | "inconclusive";
  /** Why it does not pass, and a failure that shows it. */
  fault: { kind: Fault; task?: Result } | undefined;
}

type Task = Result & { cost: number | null; hasFailed: boolean };
type Pair = [own: Task, start: Task];

/** For each instance. */
function pairsOf(record: RunRecord, variant: number): Pair[][] {
  const taskOf = (result: Result | undefined): Task[] => {
    const own = result && costOf(record, result);
    return own ? [{ ...result, cost: own.cost, hasFailed: own.end !== "solved" }] : [];
  };
  return tuningOf(record).test.map((instance) => {
    const own = record.results.rowsOf(instance).filter((row) => record.results.columns.variant[row] === variant);
    const pairs = own
      .map((row) => record.results.read(row))
      .map((result) => [result, record.results.get({ ...result, variant: START })].flatMap(taskOf));
    return pairs.filter((pair): pair is Pair => pair.length === 2);
  });
}

/** `costs` has the pairs of each instance. */
function gainIn(costs: number[][][]): Pick<FinalTest, "gain" | "isShare"> & { means?: number[]; gaps: number[] } {
  if (costs.length === 0) return { gain: undefined, isShare: true, gaps: [] };
  const sign = Math.sign(costs[0][0][0]);
  const isShare = costs.flat(2).every((cost) => cost * sign > 0);
  const scaled = (cost: number): number => (isShare ? sign * Math.log(sign * cost) : cost);
  const [own, start] = [0, 1].map((side) => costs.map((pairs) => mean(pairs.map((pair) => scaled(pair[side])))));
  const { value, interval } = estimateMean(start.map((level, at) => level - own[at]));
  const gainOf = (gap: number): number => (isShare ? -sign * Math.expm1(-sign * gap) : gap) || 0;
  return {
    gain: { value: gainOf(value), interval: interval && [gainOf(interval[0]), gainOf(interval[1])] },
    isShare,
    gaps: costs.flat().map((pair) => scaled(pair[1]) - scaled(pair[0])),
    means: [own, start].map((levels) => (isShare ? sign * Math.exp(sign * mean(levels)) : mean(levels))),
  };
}

function faultIn(pairs: Pair[], leads: number[]): FinalTest["fault"] {
  if (pairs.length > 0 && pairs.every(([own]) => own.hasFailed)) return { kind: "nothing solved", task: pairs[0][0] };
  // Where the start fails too, a few failures more may be chance.
  const isChance =
    pairs.some(([, start]) => start.hasFailed) && signedRankChance(leads.map((lead) => -lead)) > RISK_OF_REJECTING;
  if (sum(leads) >= 0 || isChance) return undefined;
  return { kind: "solves fewer", task: pairs.find(([own, start]) => own.hasFailed && !start.hasFailed)?.[0] };
}

export function finalTestOf(record: RunRecord, variant: number, wrong = new WrongAnswers(record)): FinalTest {
  const byInstance = pairsOf(record, variant);
  const costs = byInstance
    .map((pairs) => pairs.map((pair) => pair.flatMap(({ cost }) => cost ?? [])).filter(({ length }) => length === 2))
    .filter(({ length }) => length > 0);
  const { gain, isShare, means, gaps } = gainIn(costs);
  const solvedIn = (pairs: Pair[], side: number): number => pairs.filter((pair) => !pair[side].hasFailed).length;
  const [pairs, leads] = [byInstance.flat(), byInstance.map((own) => solvedIn(own, 0) - solvedIn(own, 1))];
  const [own, start] = [0, 1].map((side) => ({
    solved: solvedIn(pairs, side),
    mean: means ? signOf(record) * means[side] : null,
  }));

  const name = objectiveOf(record)?.name;
  const margin = isShare && (name === undefined || STANDING_METRICS.includes(name)) ? NOISE_MARGIN : 0;
  const [low, high] = gain?.interval ?? [0, 0];
  const side = low > margin ? 1 : high < -margin ? -1 : 0;
  const isSure = signedRankChance(gaps.map((gap) => side * gap)) <= RISK_BY_COST;
  let conclusion: FinalTest["conclusion"] = !isSure ? "inconclusive" : side > 0 ? "better" : "worse";
  if (conclusion !== "better" && signedRankChance(leads) <= RISK_BY_SOLVED) conclusion = "solves more";
  const fault = wrong.has(variant) ? { kind: "wrong answer" as const } : faultIn(pairs, leads);
  return {
    variant,
    instances: costs.length,
    tasks: pairs.length,
    own,
    start,
    gain,
    isShare,
    margin,
    conclusion,
    fault,
  };
}

/** Those that have gone to the final test since the search last spent of its budget, in order. */
export function finalistsOf({ leads }: RunRecord): Lead[] {
  return leads.slice(leads.findLastIndex((lead) => !lead.isFinal) + 1);
}
