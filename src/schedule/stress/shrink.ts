import { digest } from "../../core/digest.ts";
import type { ProblemParts } from "../../engine/parts.ts";
import { runTrial, type Setup, type Trial } from "../trial.ts";

export interface Shrinking {
  problem: ProblemParts;
  /** Of the file that it started from. */
  name?: string;
  onStep(best: Trial): void;
}

/** Moves to the first smaller neighbour that fails in the same way, until there is none or the signal fires. */
export async function shrink(
  setup: Setup,
  start: Trial,
  { problem, name, onStep }: Shrinking,
): Promise<{ best: Trial; steps: number }> {
  // Also ends the circles of a user's shrinker whose neighbours are not all smaller.
  const seen = new Set([digest(start.input)]);
  const improve = async ({ input, result }: Trial): Promise<Trial | undefined> => {
    // A generator may print an instance in another form than the clean one, which a shrinker needs.
    const clean = await problem.validator(input, setup.plan.limits);
    for await (const neighbour of problem.shrinker?.("input" in clean ? clean.input : input) ?? []) {
      if (setup.signal?.aborted) return undefined;
      const identity = digest(neighbour);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const valid = await problem.validator(neighbour, setup.plan.limits);
      // A user's own file may start outside the contest's bounds; once inside, it stays.
      if ("failure" in valid || (valid.inBounds === false && result.inBounds !== false)) continue;
      const trial = await runTrial(setup, valid.input, { variants: [result.variant], name });
      if (trial?.result.verdict === result.verdict) return trial;
    }
    return undefined;
  };
  let best = start;
  for (let steps = 0; ; steps++) {
    const smaller = await improve(best);
    if (!smaller) return { best, steps };
    best = smaller;
    onStep(best);
  }
}
