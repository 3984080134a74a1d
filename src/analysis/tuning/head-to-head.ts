// Corrects the model's ranking by direct comparisons. The model smooths, so it can prefer a neighbour of a sharp peak.
// Where results have no noise, two settings that ran in the same round can be compared without a model.
import { groupBy, sum } from "../../core/lists.ts";
import { mean } from "../../stats/describe.ts";
import type { Outcome } from "./outcomes.ts";

/** How many of the best settings are examined for noise. */
const MOST_EXAMINED = 100;

/**
 * Results count as free of noise once the best settings have had this many rematches, counted from both sides, and no
 * rematch had another winner than the first meeting. With noise, about one rematch in three does.
 */
const FEWEST_REMATCHES = 20;

interface Meeting {
  rival: number;
  /** By how much the rival was better, in each round that both settings ran. */
  leads: number[];
}

const isMixed = ({ leads }: Meeting): boolean => leads.some((lead) => lead > 0) && leads.some((lead) => lead < 0);

/**
 * Reorders `ranked`, which has the best variant first. If results have no noise, the setting that beat the leader by
 * the most takes the lead, and this repeats until no new setting has beaten the leader.
 */
export function withWinnerFirst(ranked: number[], outcomes: Outcome[]): number[] {
  const byVariant = groupBy(outcomes, ({ variant }) => variant);
  const sound = ranked.filter((variant) => byVariant.get(variant)?.every(({ end }) => end === "solved"));
  const findMeetings = (variant: number): Meeting[] => {
    const costs = new Map(byVariant.get(variant)?.map(({ round, cost }) => [round, cost]));
    return sound.flatMap((rival) => {
      const shared = (byVariant.get(rival) ?? []).filter(({ round }) => (costs.get(round) ?? null) !== null);
      const leads = shared.map(({ round, cost }) => Number(costs.get(round)) - Number(cost));
      return leads.length > 0 && rival !== variant ? { rival, leads } : [];
    });
  };
  const meetings = sound.slice(0, MOST_EXAMINED).flatMap(findMeetings);
  if (meetings.some(isMixed) || sum(meetings.map(({ leads }) => leads.length - 1)) < FEWEST_REMATCHES) return ranked;
  const leaders = ranked.slice(0, 1);
  for (;;) {
    const [winner] = findMeetings(leaders[0])
      .filter(({ rival, leads }) => leads.every((lead) => lead > 0) && !leaders.includes(rival))
      .sort((a, b) => mean(b.leads) - mean(a.leads));
    if (!winner) return [...new Set([...leaders, ...ranked])];
    leaders.unshift(winner.rival);
  }
}
