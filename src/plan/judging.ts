// How answers are compared with reference answers.

import { SolvepoolError } from "../core/errors.ts";
import { flagOf, type Request, TOKEN_OPTIONS, type TokenOptions } from "../core/options.ts";
import { listed } from "../core/words.ts";
import { PROTOCOLS } from "../engine/checkers/protocols.ts";
import { comparesTokens, type Plan } from "../engine/protocol.ts";

/** Undefined where all is as by default. */
export function tokenOptionsOf({ tolerance, ignoreCase, matchLines }: TokenOptions): TokenOptions | undefined {
  if (tolerance === undefined && !ignoreCase && !matchLines) return undefined;
  return { tolerance, ignoreCase: ignoreCase || undefined, matchLines: matchLines || undefined };
}

function tokenFlagsIn(options: TokenOptions): string[] {
  const set = tokenOptionsOf(options) ?? {};
  return TOKEN_OPTIONS.filter(([key]) => set[key as keyof TokenOptions] !== undefined).map(([, own]) => flagOf(own));
}

export function readsReference({ problem, checker }: Plan): boolean {
  if (checker) return (PROTOCOLS[checker.protocol].operands as string[]).includes("reference");
  return problem.kind === "module" ? problem.needsReference : problem.kind === "generic";
}

/** Refuses the flags that a checker would pass by. */
export function requireComparisonForFlags(plan: Plan, request: Request): void {
  const flags = listed(tokenFlagsIn(request));
  if (flags === "" || comparesTokens(plan)) return;
  const cause = plan.problem.id === undefined && !plan.checker ? "add --problem generic" : "here a checker decides";
  throw new SolvepoolError(`only the comparison with reference answers can take ${flags}: ${cause}`);
}
