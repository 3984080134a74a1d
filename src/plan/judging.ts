// How answers are compared with reference answers, and the oracle that gives those which are missing.

import { SolvepoolError } from "../core/errors.ts";
import { flagOf, type Request, TOKEN_OPTIONS, type TokenOptions } from "../core/options.ts";
import { listed } from "../core/words.ts";
import { PROTOCOLS } from "../engine/checkers/protocols.ts";
import { comparesTokens, oracleOf, type Plan } from "../engine/protocol.ts";

/** Undefined where all is as by default. */
export function tokenOptionsOf({ tolerance, ignoreCase, matchLines }: TokenOptions): TokenOptions | undefined {
  if (tolerance === undefined && !ignoreCase && !matchLines) return undefined;
  return { tolerance, ignoreCase: ignoreCase || undefined, matchLines: matchLines || undefined };
}

export function tokenFlagsIn(options: TokenOptions): string[] {
  const set = tokenOptionsOf(options) ?? {};
  return TOKEN_OPTIONS.filter(([key]) => set[key as keyof TokenOptions] !== undefined).map(([, own]) => flagOf(own));
}

function readsReference({ problem, checker }: Plan): boolean {
  if (checker) return (PROTOCOLS[checker.protocol].operands as string[]).includes("reference");
  return problem.kind === "module" ? problem.needsReference : problem.kind === "generic";
}

/** Refuses the flags that a checker would pass by, and warns of an oracle that nobody would ask. */
export function reviewJudging(plan: Plan, request: Request): string[] {
  const flags = listed(tokenFlagsIn(request));
  if (flags !== "" && !comparesTokens(plan)) {
    const isUnnamed = plan.problem.id === undefined && !plan.checker;
    const cause = isUnnamed ? "add --problem generic" : "here a checker decides";
    throw new SolvepoolError(`only the comparison with reference answers can take ${flags}: ${cause}`);
  }
  return oracleOf(plan) && !readsReference(plan)
    ? ["the checker reads no reference answer, so --oracle has no effect"]
    : [];
}
