// A generator that is a program. Its stdout is the instance.
import type { Limits } from "../../core/options.ts";
import type { Recipe } from "../items.ts";
import type { Generator } from "../parts.ts";
import { runnerFor } from "../processes/execute.ts";
import { type GeneratorSpec, type Plan, rewriteCommand, SEED_PLACEHOLDER, SIZE_PLACEHOLDER } from "../protocol.ts";
import { programSolver } from "../solvers/program.ts";
import { LARGEST_FILE } from "./file.ts";

const NO_INPUT = { problem: "", input: new Uint8Array(0), n: undefined, inBounds: undefined };

export function fillRecipePlaceholders(text: string, { n, seed }: Recipe): string {
  return text.replaceAll(SEED_PLACEHOLDER, `${seed}`).replaceAll(SIZE_PLACEHOLDER, `${n}`);
}

export function programGenerator(spec: GeneratorSpec, plan: Plan, baseLimits: Limits): Generator {
  const limits = { ...baseLimits, outputBytes: plan.inputBytes ?? LARGEST_FILE };
  const planWithoutPatterns = { ...plan, patterns: undefined };
  return {
    async generate(recipe, startBy) {
      const command = rewriteCommand(spec.command, (word) => fillRecipePlaceholders(word, recipe));
      const program = programSolver({ ...spec, kind: "program", command }, planWithoutPatterns);
      const { answers, failure } = await program.solve(NO_INPUT, { limits, startBy });
      return failure
        ? { refusal: failure.detail, generatorFailure: failure.kind }
        : { bytes: new Uint8Array(answers[0]) };
    },
    close: () => runnerFor(plan).close(),
  };
}
