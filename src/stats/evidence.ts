// Whether the instances show that one solver is worse than the first of a ranking, and if not, why not.
import { median } from "./describe.ts";
import { signedRankChance } from "./signed-rank.ts";

/** The chance that any of a run's equal solvers is called worse. */
const RISK = 0.05;

export type Doubt = "nothing in common" | "too few instances" | "within the margin" | "mixed results" | "noisy timings";

/** By how much the leader is ahead, for each instance on which the two differ. */
export interface Leads {
  /** How many instances both ran. */
  shared: number;
  /** In the objective, or in the logarithm of the time. */
  measured: number[];
  /** In the share of the tasks that were solved. */
  solved: number[];
}

/**
 * Undefined where the other solver is surely worse. The leader was picked from all, so the risk is shared among all
 * ordered pairs of solvers, and between the two tests. A lead up to `margin` is no evidence.
 */
export function doubtAbout({ shared, measured, solved }: Leads, solvers: number, margin: number): Doubt | undefined {
  const risk = RISK / (solvers * (solvers - 1) * (solved.length > 0 ? 2 : 1));
  const shows = (leads: number[]): boolean => signedRankChance(leads) <= risk;
  if (shows(measured.map((lead) => lead - margin)) || shows(solved)) return undefined;
  if (shared === 0) return "nothing in common";
  // Not even a lead on every one of them would do.
  if (2 ** -Math.max(measured.length, solved.length) > risk) return "too few instances";
  const isSmall = shows(measured) || Math.abs(median(measured)) <= margin;
  return margin > 0 && isSmall ? "within the margin" : "mixed results";
}
