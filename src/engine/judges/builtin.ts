import { InfeasibleInstanceError, InvalidInstanceError, messageOf, pictureOf } from "../../core/errors.ts";
import { BUILTINS, builtinProblem } from "../../problems/index.ts";
import { type BuiltinId, guessProblem, recogniseProblem, tryRecognise } from "../../problems/recognise.ts";
import { generateBytes } from "../../problems/single.ts";
import { infeasibility } from "../runners.ts";
import { type Instance, type Judge, type Refusal, UNKNOWN_PROBLEM } from "./judge.ts";

function describe(problem: BuiltinId, input: Uint8Array): Instance {
  return { problem, input, n: BUILTINS[problem].size(input), inBounds: BUILTINS[problem].inBounds?.(input) };
}

/** Spares a clean file the slower recognition. */
function isClean(problem: BuiltinId, input: Uint8Array): boolean {
  try {
    return BUILTINS[problem].clean(input) === input;
  } catch {
    return false;
  }
}

function solveByDefault({ problem, input }: Instance): Uint8Array | InfeasibleInstanceError | undefined {
  try {
    return builtinProblem(problem).solvers.values().next().value?.(input);
  } catch (error) {
    if (error instanceof InfeasibleInstanceError) return error;
    throw error;
  }
}

/** `named` claims the files that are not recognised as another problem. */
export function builtinJudge(named: BuiltinId | undefined): Judge {
  return {
    presume(bytes) {
      const guess = guessProblem(bytes);
      return guess && describe(guess, bytes);
    },
    admit(bytes): Instance | Refusal {
      const guess = guessProblem(bytes);
      if (guess && isClean(guess, bytes)) return describe(guess, bytes);
      let problem: BuiltinId | undefined;
      try {
        problem = named ? (tryRecognise(bytes) ?? named) : recogniseProblem(bytes);
        return describe(problem, BUILTINS[problem].clean(bytes));
      } catch (error) {
        if (!(error instanceof InvalidInstanceError)) throw error;
        const refusal = { verdict: "INVALID" as const, detail: error.message, picture: pictureOf(error) };
        return { problem: problem ?? UNKNOWN_PROBLEM, refusal };
      }
    },
    disprove(instance) {
      const outcome = solveByDefault(instance);
      return outcome instanceof InfeasibleInstanceError ? infeasibility(outcome) : undefined;
    },
    rightAnswer(instance) {
      const outcome = solveByDefault(instance);
      return outcome instanceof Uint8Array ? new Uint8Array(outcome) : undefined;
    },
    disprovesQuickly: true,
    check({ problem, input }, output) {
      try {
        return BUILTINS[problem as BuiltinId].check?.(input, output) ?? { verdict: "UNCHECKED", detail: "" };
      } catch (error) {
        return { verdict: "JE", detail: `the checker failed: ${messageOf(error)}` };
      }
    },
    hasChecker: true,
    generate: named && ((recipe) => generateBytes({ problem: named, ...recipe })),
    shrink: named && BUILTINS[named].shrink,
  };
}
