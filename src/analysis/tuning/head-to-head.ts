// The model smooths, so it can prefer a neighbour of a sharp peak. Where results have no noise, they need no model.
import { groupBy, sum } from "../../core/lists.ts";
import type { Outcome } from "./outcomes.ts";

/** So many repeated meetings of two settings must all have ended like their first. */
const FEWEST_REMATCHES = 2;

/**
 * `ranked` has the variants from the best. If the leader's order against each other one is the same in all the rounds
 * that they share, whichever beat it by most takes its place, and is then looked at likewise.
 */
export function withWinnerFirst(ranked: number[], outcomes: Outcome[]): number[] {
  const byVariant = groupBy(outcomes, ({ variant }) => variant);
  const costOf = ({ end, cost }: Outcome): number => (end === "solved" ? (cost as number) : Number.MAX_VALUE);
  const leaders = ranked.slice(0, 1);
  for (let rematches = 0; leaders.length > 0; ) {
    const costs = new Map(byVariant.get(leaders[0])?.map((outcome) => [outcome.round, costOf(outcome)]));
    const meetings = ranked.flatMap((variant) => {
      const shared = (byVariant.get(variant) ?? []).filter(({ round }) => costs.has(round));
      const leads = shared.map((outcome) => (costs.get(outcome.round) as number) - costOf(outcome));
      return leads.length > 0 && variant !== leaders[0] ? { variant, leads, lead: sum(leads) / leads.length } : [];
    });
    rematches += sum(meetings.map(({ leads }) => leads.length - 1));
    const isMixed = meetings.some(({ leads }) => leads.some((lead) => lead > 0) && leads.some((lead) => lead < 0));
    const hasFailed = (variant: number): boolean =>
      Boolean(byVariant.get(variant)?.some(({ end }) => end === "failed"));
    const [winner] = meetings
      .filter(({ variant, lead }) => lead > 0 && !leaders.includes(variant) && !hasFailed(variant))
      .sort((a, b) => b.lead - a.lead);
    if (!winner || isMixed || rematches < FEWEST_REMATCHES) break;
    leaders.unshift(winner.variant);
  }
  return [...new Set([...leaders, ...ranked])];
}
