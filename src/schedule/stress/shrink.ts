// Shrinks a failing instance greedily, with the smaller neighbours that the problem's shrinker proposes.

import { digest } from "../../core/digest.ts";
import type { ProblemParts } from "../../engine/parts.ts";
import { runTrial, type Trial, type TrialSetup } from "../trial.ts";

interface ShrinkOptions {
  problem: ProblemParts;
  /** The name of the file that the failure came from. */
  name?: string;
  onStep(best: Trial): void;
}

/** Moves to the first smaller neighbour that fails in the same way, until there is none or the signal fires. */
export async function shrink(
  setup: TrialSetup,
  start: Trial,
  { problem, name, onStep }: ShrinkOptions,
): Promise<{ best: Trial; steps: number }> {
  // Skipping seen instances also prevents cycles, if a user's shrinker gives neighbours that are not smaller.
  const seen = new Set([digest(start.input)]);
  const improve = async ({ input, result }: Trial): Promise<Trial | undefined> => {
    // A shrinker needs an instance in its clean form, which a generator may not have printed.
    const clean = await problem.validator(input, setup.plan.limits);
    for await (const neighbour of problem.shrinker?.("input" in clean ? clean.input : input) ?? []) {
      if (setup.signal?.aborted) return undefined;
      const identity = digest(neighbour);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const valid = await problem.validator(neighbour, setup.plan.limits);
      // A user's file may start outside the contest's bounds. Once it has shrunk into them, it must stay inside.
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
