import { firstInteger } from "../../core/problem.ts";
import type { Checker, Judge } from "./judge.ts";
import { compareTokens, parseKattisFlags } from "./tokens.ts";

export function referenceChecker(kattisFlags?: Record<string, string[]>): Checker {
  return (_instance, output, { reference, testGroup }) => {
    if (!reference) return { verdict: "UNCHECKED", detail: "" };
    const rules = kattisFlags ? parseKattisFlags(flagsOfGroup(kattisFlags, testGroup)) : { caseSensitive: true };
    return compareTokens(output, reference, rules);
  };
}

/** The flags under "" are the package's own. */
export function flagsOfGroup(kattisFlags: Record<string, string[]>, testGroup = ""): string[] {
  return kattisFlags[Object.hasOwn(kattisFlags, testGroup) ? testGroup : ""];
}

/** A problem of which nothing is known: instances reach the solver untouched. */
export function genericJudge(id: string, kattisFlags?: Record<string, string[]>): Judge {
  return {
    admit: (input) => ({ problem: id, input, n: firstInteger(input), inBounds: undefined }),
    check: referenceChecker(kattisFlags),
    hasChecker: false,
  };
}
